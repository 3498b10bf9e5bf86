package recode

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/protoadapt"
)

// A Message is a pointer to a message of any Go binding.
type Message = protoadapt.MessageV1

// selfCoding is what gogo/protobuf generates. protobuf-go cannot reflect on
// such a message, since its fields need not be pointers.
type selfCoding interface {
	Marshal() ([]byte, error)
	Unmarshal([]byte) error
}

// Foreign copies src to dst, which is empty. They are the same message of
// Mesos, in any two bindings. If dst cannot hold all of a protobuf-go src, that
// is an error.
func Foreign(dst, src Message) error {
	if v := reflect.ValueOf(src); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		return errors.New("the message is nil")
	}
	if from, to := nameOf(src), nameOf(dst); neutral.Replace(from) != neutral.Replace(to) {
		return fmt.Errorf("%s and %s are different messages", from, to)
	}
	if err := transfer(dst, src); err != nil {
		return err
	}
	original, reflective := src.(proto.Message)
	if _, keepsUnknown := dst.(proto.Message); keepsUnknown || !reflective {
		return nil
	}
	back := original.ProtoReflect().New()
	if err := transfer(protoadapt.MessageV1Of(back.Interface()), dst); err != nil {
		return err
	}
	if path := lostField(original.ProtoReflect(), back); path != "" {
		return fmt.Errorf("that type has no room for %s", path[1:])
	}
	return nil
}

// neutral makes a message's name the same in every binding and version.
var neutral = strings.NewReplacer("Slave", "Agent", "_", "", ".", "")

func nameOf(m Message) string {
	if m, ok := m.(proto.Message); ok {
		d := m.ProtoReflect().Descriptor()
		return strings.TrimPrefix(string(d.FullName()), string(d.ParentFile().Package())+".")
	}
	return reflect.Indirect(reflect.ValueOf(m)).Type().Name()
}

func transfer(dst, src Message) (err error) {
	var data []byte
	if m, ok := src.(selfCoding); ok {
		data, err = m.Marshal()
	} else {
		data, err = proto.MarshalOptions{AllowPartial: true}.Marshal(protoadapt.MessageV2Of(src))
	}
	if err != nil {
		return err
	}
	if m, ok := dst.(selfCoding); ok {
		return m.Unmarshal(data)
	}
	return proto.UnmarshalOptions{AllowPartial: true}.Unmarshal(data, protoadapt.MessageV2Of(dst))
}
