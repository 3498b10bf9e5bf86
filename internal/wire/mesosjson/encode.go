package mesosjson

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/allot/allot/internal/wire/jsondoc"
)

// Append appends message as compact JSON, with the fields that are set in the
// order of their declaration.
//
// Mesos's JSON can hold neither an unknown field nor an enum value that has no
// name, so it skips those and returns their paths. That of an unknown field ends
// in its number, as in launch.task_infos[0].#7. A required field is never
// skipped, so there a value with no name is an error.
func Append(b []byte, message proto.Message) (data []byte, skipped []string, err error) {
	e := encoder{out: b}
	e.message(message.ProtoReflect())
	if e.err != nil {
		return nil, nil, e.err
	}
	return e.out, e.skipped, nil
}

// An encoder keeps its first error, after which its output means nothing.
type encoder struct {
	trail
	depth int // It counts the messages that enclose the current one.
	out   []byte
	err   error
}

func (e *encoder) fail(cause error) {
	if e.err == nil {
		e.err = &jsondoc.Error{Path: slices.Clone(e.path), Err: cause}
	}
}

func (e *encoder) write(text string) { e.out = append(e.out, text...) }

// separate puts a comma before a member or an item, unless it is the first.
func (e *encoder) separate() {
	if last := e.out[len(e.out)-1]; last != '{' && last != '[' {
		e.write(",")
	}
}

func (e *encoder) message(message protoreflect.Message) {
	if e.depth > jsondoc.MaxMessageDepth {
		e.fail(errTooDeep)
		return
	}
	e.write("{")
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		if message.Has(field) {
			e.enter(jsondoc.Key(string(field.Name())))
			e.field(field, message.Get(field))
			e.leave()
		} else if field.Cardinality() == protoreflect.Required {
			e.fail(missingField(field))
		}
	}
	e.write("}")
	e.skipUnknownFields(message.GetUnknown())
}

func (e *encoder) skipUnknownFields(data []byte) {
	var previous protowire.Number
	for len(data) > 0 {
		number, _, size := protowire.ConsumeField(data)
		if size < 0 {
			e.fail(fmt.Errorf("unknown fields are malformed: %w", protowire.ParseError(size)))
			return
		}
		if number != previous {
			e.enter(jsondoc.Key(fmt.Sprintf("#%d", number)))
			e.skip()
			e.leave()
		}
		previous = number
		data = data[size:]
	}
}

// canWrite reports whether JSON can hold one value of a field. If it cannot, the
// value has been skipped.
func (e *encoder) canWrite(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
	if field.Enum() == nil || field.Enum().Values().ByNumber(value.Enum()) != nil {
		return true
	}
	if field.Cardinality() == protoreflect.Required {
		e.fail(fmt.Errorf("the required field has the value %d, which has no name", value.Enum()))
	}
	e.skip()
	return false
}

func (e *encoder) field(field protoreflect.FieldDescriptor, value protoreflect.Value) {
	if field.Cardinality() != protoreflect.Repeated && !e.canWrite(field, value) {
		return
	}
	e.separate()
	e.write(`"`)
	e.write(string(field.Name()))
	e.write(`":`)
	switch {
	case field.IsMap():
		e.entries(field.MapValue(), value.Map())
	case field.IsList():
		e.items(field, value.List())
	default:
		e.value(field, value)
	}
}

func (e *encoder) items(field protoreflect.FieldDescriptor, list protoreflect.List) {
	e.write("[")
	for i := range list.Len() {
		e.enter(jsondoc.Index(i))
		if item := list.Get(i); e.canWrite(field, item) {
			e.separate()
			e.value(field, item)
		}
		e.leave()
	}
	e.write("]")
}

func (e *encoder) entries(valueField protoreflect.FieldDescriptor, entries protoreflect.Map) {
	var keys []protoreflect.MapKey
	for key := range entries.Range {
		keys = append(keys, key)
	}
	slices.SortFunc(keys, func(a, b protoreflect.MapKey) int { return strings.Compare(a.String(), b.String()) })
	e.write("{")
	for _, key := range keys {
		e.enter(jsondoc.Key(key.String()))
		if value := entries.Get(key); e.canWrite(valueField, value) {
			e.separate()
			e.text(key.String())
			e.write(":")
			e.value(valueField, value)
		}
		e.leave()
	}
	e.write("}")
}

func (e *encoder) value(field protoreflect.FieldDescriptor, value protoreflect.Value) {
	switch field.Kind() {
	case protoreflect.MessageKind, protoreflect.GroupKind:
		e.depth++
		e.message(value.Message())
		e.depth--
	case protoreflect.StringKind:
		e.text(value.String())
	case protoreflect.BytesKind:
		marshal(e, append([]byte{}, value.Bytes()...)) // A nil slice would be null.
	case protoreflect.DoubleKind, protoreflect.FloatKind:
		e.float(value.Float())
	case protoreflect.EnumKind:
		e.text(string(field.Enum().Values().ByNumber(value.Enum()).Name()))
	default: // It is an integer or a bool.
		e.write(value.String())
	}
}

func (e *encoder) text(text string) {
	if !utf8.ValidString(text) {
		e.fail(errors.New("the text is not UTF-8, so JSON cannot hold it"))
	}
	marshal(e, text)
}

func (e *encoder) float(number float64) {
	switch {
	case math.IsNaN(number):
		e.text("NaN")
	case math.IsInf(number, 1):
		e.text("Infinity")
	case math.IsInf(number, -1):
		e.text("-Infinity")
	default:
		marshal(e, number)
	}
}

func marshal[T string | []byte | float64](e *encoder, value T) {
	data, err := json.Marshal(value)
	if err != nil {
		e.fail(err)
	}
	e.out = append(e.out, data...)
}
