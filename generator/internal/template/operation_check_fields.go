package sdk

// This file has what a master's parser demands of any message, before its rules run.

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/allot/allot/gen/v1"
)

// checkRequiredFields names the first required field that a call lacks, at any depth.
func checkRequiredFields(accept *pb.Call_Accept) error {
	// This test is quick, but does not say where the field is.
	if accept == nil || proto.CheckInitialized(accept) == nil {
		return nil
	}
	return protorange.Options{Stable: true}.Range(accept.ProtoReflect(), func(v protopath.Values) error {
		message, isMessage := v.Index(-1).Value.Interface().(protoreflect.Message)
		if !isMessage {
			return nil
		}
		fields := message.Descriptor().Fields()
		for i := range fields.Len() {
			field := fields.Get(i)
			if field.Cardinality() == protoreflect.Required && !message.Has(field) {
				return refuse(CauseMissingField, "the call lacks the required field accept%v.%s", v.Path[1:], field.Name())
			}
		}
		return nil
	}, nil)
}

// isSet reports whether a master finds an optional enum set. It drops a value
// that has no name.
func isSet[E protoreflect.Enum](value *E) bool {
	return value != nil && (*value).Descriptor().Values().ByNumber((*value).Number()) != nil
}

// lacksBodyFor refuses a message that lacks the field that its type names.
func lacksBodyFor(cause Cause, t fmt.Stringer) error {
	return refuse(cause, "the type %v needs the field %s", t, strings.ToLower(t.String()))
}
