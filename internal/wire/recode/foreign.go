package recode

import (
	"errors"
	"fmt"
	"path"
	"reflect"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/protoadapt"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/allot/allot/internal/wire/versions"
)

// A Message is a pointer to a message of any Go binding.
type Message = protoadapt.MessageV1

// selfCoding is what gogo/protobuf generates. protobuf-go cannot reflect on
// such a message, since its fields need not be pointers.
type selfCoding interface {
	Marshal() ([]byte, error)
	Unmarshal([]byte) error
}

// selfDescribing is a message of an older binding that carries its descriptor.
type selfDescribing interface {
	Descriptor() ([]byte, []int)
}

// Foreign copies src to dst, which is empty. They are the same message of
// Mesos, in any two bindings. If dst cannot hold all of a protobuf-go src, that
// is an error.
func Foreign(dst, src Message) error {
	if isNil(src) {
		return errors.New("the message is nil")
	}
	from, to := nameOf(src), nameOf(dst)
	if comparableName(from) != comparableName(to) {
		return fmt.Errorf("%s and %s are different messages", from, to)
	}
	if err := transfer(dst, src); err != nil {
		return err
	}

	// A binding other than protobuf-go may drop the fields that it does not know.
	// Copying back shows whether it has.
	original, canCompare := src.(proto.Message)
	_, keepsUnknownFields := dst.(proto.Message)
	if keepsUnknownFields || !canCompare {
		return nil
	}
	back := original.ProtoReflect().New()
	if err := transfer(protoadapt.MessageV1Of(back.Interface()), dst); err != nil {
		return err
	}
	if lost := lostField(original.ProtoReflect(), back); lost != "" {
		return fmt.Errorf("that type has no room for %s", lost[1:])
	}
	return nil
}

func isNil(m Message) bool {
	value := reflect.ValueOf(m)
	return !value.IsValid() || value.Kind() == reflect.Pointer && value.IsNil()
}

// nameOf returns the name that v1 gives a message's type, such as Offer or master.Call.
func nameOf(m Message) string {
	if m, ok := m.(proto.Message); ok {
		return versions.MessageName(m.ProtoReflect().Descriptor())
	}
	if _, ok := m.(selfDescribing); ok {
		return versions.MessageName(descriptorOf(m))
	}
	goType := reflect.Indirect(reflect.ValueOf(m)).Type()
	name := strings.ReplaceAll(goType.Name(), "_", ".")
	return versions.InV1(versions.Qualify(path.Base(goType.PkgPath()), name))
}

// comparableName makes a message's name the same in every binding.
func comparableName(name string) string {
	return strings.ReplaceAll(name, ".", "")
}

// transfer fills dst from the bytes of src.
func transfer(dst, src Message) error {
	data, err := marshal(src)
	if err != nil {
		return err
	}
	if versions.BytesDiffer(nameOf(src)) {
		data, err = versions.Rewrite(data, descriptorOf(src), descriptorOf(dst))
		if err != nil {
			return err
		}
	}
	if m, ok := dst.(selfCoding); ok {
		return m.Unmarshal(data)
	}
	return proto.UnmarshalOptions{AllowPartial: true}.Unmarshal(data, protoadapt.MessageV2Of(dst))
}

func marshal(m Message) ([]byte, error) {
	if m, ok := m.(selfCoding); ok {
		return m.Marshal()
	}
	return proto.MarshalOptions{AllowPartial: true}.Marshal(protoadapt.MessageV2Of(m))
}

func descriptorOf(m Message) protoreflect.MessageDescriptor {
	return protoadapt.MessageV2Of(m).ProtoReflect().Descriptor()
}
