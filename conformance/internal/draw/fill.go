package draw

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/allot/allot/conformance/internal/messages"
)

// A filler sets the fields of any message, from its descriptor. Its values are
// unlike each other and unlike the defaults, so that a field which is lost or
// taken for another shows.
type filler struct {
	// random, if set, leaves out half of the fields, and mixes in zeros and defaults.
	random *rand.Rand
	count  int
}

// fieldsOf returns the fields of a message. From one of Mesos's it leaves out
// Clusterd's, which a right port of Mesos would drop.
func fieldsOf(message protoreflect.MessageDescriptor) []protoreflect.FieldDescriptor {
	var fields []protoreflect.FieldDescriptor
	inMesos := messages.InMesos(message)
	for i := range message.Fields().Len() {
		if field := message.Fields().Get(i); !inMesos || messages.InMesos(field) {
			fields = append(fields, field)
		}
	}
	return fields
}

// valuesOf is like fieldsOf, for the values of an enum.
func valuesOf(field protoreflect.FieldDescriptor) []protoreflect.EnumValueDescriptor {
	var values []protoreflect.EnumValueDescriptor
	for i := range field.Enum().Values().Len() {
		if value := field.Enum().Values().Get(i); !messages.InMesos(field) || messages.InMesos(value) {
			values = append(values, value)
		}
	}
	return values
}

func (f *filler) oneIn(draws int) bool { return f.random != nil && f.random.IntN(draws) == 0 }

// fill sets a message's fields, and so on within it for depth levels. Below that
// it sets only those that are required.
func (f *filler) fill(message protoreflect.Message, depth int) {
	for _, field := range fieldsOf(message.Descriptor()) {
		if field.Cardinality() == protoreflect.Required || depth >= 0 && !f.oneIn(2) {
			f.set(message, field, depth)
		}
	}
}

func (f *filler) set(message protoreflect.Message, field protoreflect.FieldDescriptor, depth int) {
	switch {
	case field.IsMap():
		entries := message.Mutable(field).Map()
		for range min(depth+1, 2) {
			key := f.value(field.MapKey(), field.MapKey().Default(), depth).MapKey()
			entries.Set(key, f.value(field.MapValue(), entries.NewValue(), depth))
		}
	case field.IsList():
		list := message.Mutable(field).List()
		list.Append(f.value(field, list.NewElement(), depth))
		// A list that goes x, y, x shows a program that sorts it or drops its repeats.
		if depth > 0 && !f.oneIn(2) {
			list.Append(f.value(field, list.NewElement(), 0))
			list.Append(list.Get(0))
		}
	default:
		message.Set(field, f.value(field, message.NewField(field), depth))
	}
}

// value returns a value for a field. blank is a new one, which is the default of a scalar.
func (f *filler) value(field protoreflect.FieldDescriptor, blank protoreflect.Value, depth int) protoreflect.Value {
	if field.Message() != nil {
		f.fill(blank.Message(), depth-1)
		return blank
	}
	if f.oneIn(5) {
		return blank
	}
	f.count++
	if f.random != nil {
		f.count += f.random.IntN(100)
	}
	return f.scalar(field, blank)
}

// scalar makes texts that JSON must escape, and numbers that need all their bits.
func (f *filler) scalar(field protoreflect.FieldDescriptor, blank protoreflect.Value) protoreflect.Value {
	n := f.count
	// A length of time has to fit 64 bits as nanoseconds, and its nanos a second.
	isDuration := field.ContainingMessage().FullName() == "google.protobuf.Duration"
	switch old := blank.Interface().(type) {
	case bool:
		return protoreflect.ValueOfBool(!old)
	case protoreflect.EnumNumber:
		values := valuesOf(field)
		if len(values) > 1 {
			values = slices.DeleteFunc(values, func(value protoreflect.EnumValueDescriptor) bool { return value.Number() == old })
		}
		return protoreflect.ValueOfEnum(values[n%len(values)].Number())
	case string:
		words := []string{"a", " Node-1.example ", `a "b" \c`, "zürich", "a\tb\n", "<🙂>"}
		return protoreflect.ValueOfString(fmt.Sprint(n, words[n%len(words)]))
	case []byte:
		return protoreflect.ValueOfBytes([]byte{0xfb, 0xff, 0, byte(n)})
	case float64:
		return protoreflect.ValueOfFloat64(float64(n) + 1.0/3)
	case float32:
		return protoreflect.ValueOfFloat32(float32(n) + 0.5)
	case uint32:
		return protoreflect.ValueOfUint32(math.MaxUint32 - uint32(n))
	case uint64:
		return protoreflect.ValueOfUint64(math.MaxUint64 - uint64(n))
	case int32:
		if isDuration {
			return protoreflect.ValueOfInt32(int32(n))
		}
		return protoreflect.ValueOfInt32(math.MinInt32 + int32(n))
	}
	if isDuration {
		return protoreflect.ValueOfInt64(int64(n))
	}
	return protoreflect.ValueOfInt64(math.MinInt64 + int64(n))
}
