// Package sample gives tests messages in which every field is set, whatever their type.
package sample

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// Types returns the linked message types of one version, such as "v1", in order of name.
func Types(version string) []protoreflect.MessageType {
	var types []protoreflect.MessageType
	for messageType := range protoregistry.GlobalTypes.RangeMessages {
		if strings.HasPrefix(string(messageType.Descriptor().FullName()), "allot."+version+".") {
			types = append(types, messageType)
		}
	}
	slices.SortFunc(types, func(a, b protoreflect.MessageType) int {
		return strings.Compare(string(a.Descriptor().FullName()), string(b.Descriptor().FullName()))
	})
	return types
}

// Full returns a message with every field set, and so on within it for depth
// levels. Below that it sets only the required fields. No two values are alike
// where their type allows. A oneof and an enum have one choice each, which
// changes with variant.
func Full(messageType protoreflect.MessageType, depth, variant int) proto.Message {
	message := messageType.New()
	f := filler{variant: variant}
	f.fill(message, depth)
	return message.Interface()
}

type filler struct {
	variant int
	// count is how many values have been made.
	count int
}

func (f *filler) fill(message protoreflect.Message, depth int) {
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		switch {
		case depth < 0 && field.Cardinality() != protoreflect.Required:
		case !f.isChosen(field):
		case field.IsMap():
			entries := message.Mutable(field).Map()
			key := f.value(field.MapKey(), protoreflect.Value{}, depth).MapKey()
			entries.Set(key, f.value(field.MapValue(), entries.NewValue(), depth))
		case field.IsList():
			list := message.Mutable(field).List()
			list.Append(f.value(field, list.NewElement(), depth))
		default:
			message.Set(field, f.value(field, message.NewField(field), depth))
		}
	}
}

// isChosen is false for all but one field of a oneof.
func (f *filler) isChosen(field protoreflect.FieldDescriptor) bool {
	oneof := field.ContainingOneof()
	return oneof == nil || oneof.Fields().Get(f.variant%oneof.Fields().Len()) == field
}

// value returns a value for a field. empty is a new one, which matters for a message.
func (f *filler) value(field protoreflect.FieldDescriptor, empty protoreflect.Value, depth int) protoreflect.Value {
	if field.Message() != nil {
		f.fill(empty.Message(), depth-1)
		return empty
	}
	f.count++
	// A length of time has to fit 64 bits as nanoseconds, and its nanos a second.
	if field.ContainingMessage().FullName() == "google.protobuf.Duration" {
		return small(field.Kind(), f.count)
	}
	return f.scalar(field)
}

func small(kind protoreflect.Kind, n int) protoreflect.Value {
	if kind == protoreflect.Int32Kind {
		return protoreflect.ValueOfInt32(int32(n))
	}
	return protoreflect.ValueOfInt64(int64(n))
}

// scalar makes integers that a float cannot hold, and text that JSON must escape.
func (f *filler) scalar(field protoreflect.FieldDescriptor) protoreflect.Value {
	n := f.count
	switch field.Kind() {
	case protoreflect.BoolKind:
		return protoreflect.ValueOfBool((n+f.variant)%2 == 0)
	case protoreflect.EnumKind:
		values := field.Enum().Values()
		return protoreflect.ValueOfEnum(values.Get((f.variant + 1) % values.Len()).Number())
	case protoreflect.StringKind:
		return protoreflect.ValueOfString(fmt.Sprintf("é\"\n%d", n))
	case protoreflect.BytesKind:
		return protoreflect.ValueOfBytes([]byte{0, 0xff, byte(n)})
	case protoreflect.DoubleKind:
		return protoreflect.ValueOfFloat64(float64(n) + 0.1)
	case protoreflect.FloatKind:
		return protoreflect.ValueOfFloat32(float32(n) + 0.5)
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		return protoreflect.ValueOfInt32(math.MinInt32 + int32(n))
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return protoreflect.ValueOfUint32(math.MaxUint32 - uint32(n))
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return protoreflect.ValueOfUint64(math.MaxUint64 - uint64(n))
	}
	return protoreflect.ValueOfInt64(math.MinInt64 + int64(n))
}
