package mesosjson

import (
	"slices"
	"strings"
	"unicode"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/allot/allot/internal/wire/jsondoc"
	"github.com/allot/allot/internal/wire/versions"
)

// Decode reads an object into message, which must be empty. Fields and enum
// values may have the names of either protocol version.
//
// It skips unknown keys, and unknown names for an optional enum, and returns
// their paths from the object down. The error is that of the object's input.
func Decode(object jsondoc.Value, message proto.Message) (skipped []string, err error) {
	var d decoder
	d.message(object, message.ProtoReflect())
	return d.skipped, object.Err()
}

// DecodeExact is [Decode] as a master does it: a key counts only if it is the very
// name of a field of message, so one in camel case or of the other version is skipped.
// So is an enum value of the other version, and one given by number is an error. A
// lone value passes for a list, and any number for an integer.
func DecodeExact(object jsondoc.Value, message proto.Message) error {
	d := decoder{exact: true}
	d.message(object, message.ProtoReflect())
	return object.Err()
}

// DecodeReply is [Decode] for what a master of a later release may send. An unknown
// name for a required or repeated enum becomes [UnnamedValue], so that it stops
// nothing and does not pass for the default.
func DecodeReply(object jsondoc.Value, message proto.Message) error {
	d := decoder{keepUnnamed: true}
	d.message(object, message.ProtoReflect())
	return object.Err()
}

// UnnamedValue is a number that no enum of the protocol has a name for.
const UnnamedValue protoreflect.EnumNumber = -1

// DecodeEach reads an array of objects and passes each, as a new T, to use. An
// error from use ends the reading, and gains the item's place.
func DecodeEach[T any, P interface {
	*T
	proto.Message
}](array jsondoc.Value, use func(P) error) error {
	for item := range array.Items() {
		message := P(new(T))
		if _, err := Decode(item, message); err != nil {
			return err
		}
		if err := use(message); err != nil {
			item.Fail(err)
		}
	}
	return array.Err()
}

// A decoder reports its errors to the values that it reads.
type decoder struct {
	trail
	depth int  // It counts the messages that enclose the current one.
	exact bool // It reads as a master does.
	// keepUnnamed reads an unknown name as UnnamedValue, where it cannot be left out.
	keepUnnamed bool
}

func (d *decoder) message(object jsondoc.Value, message protoreflect.Message) {
	switch {
	case d.depth > jsondoc.MaxMessageDepth:
		object.Fail(errTooDeep)
	case !object.IsObject():
		object.Expected("an object")
	}
	fields := message.Descriptor().Fields()
	seen := make([]protoreflect.FieldNumber, 0, 16)
	for key, value := range object.Members() {
		d.enter(jsondoc.Key(key))
		field := d.findField(fields, key)
		switch {
		case field == nil:
			d.skip()
		case slices.Contains(seen, field.Number()):
			value.Failf("the field is given twice")
		case value.IsNull():
			seen = append(seen, field.Number())
		case field.ContainingOneof() != nil && message.WhichOneof(field.ContainingOneof()) != nil:
			value.Failf("only one field of %s may be given", field.ContainingOneof().Name())
		default:
			seen = append(seen, field.Number())
			d.field(value, message, field)
		}
		d.leave()
	}
	required := message.Descriptor().RequiredNumbers()
	for i := range required.Len() {
		if field := fields.ByNumber(required.Get(i)); !message.Has(field) {
			object.Fail(missingField(field))
		}
	}
}

// findField returns the field that either protocol version calls key, or nil.
func (d *decoder) findField(fields protoreflect.FieldDescriptors, key string) protoreflect.FieldDescriptor {
	if field := fields.ByName(protoreflect.Name(key)); field != nil || d.exact {
		return field
	}
	if field := fields.ByJSONName(key); field != nil {
		return field
	}
	return fields.ByName(protoreflect.Name(versions.OtherFieldName(snakeCase(key))))
}

// snakeCase undoes protobuf's JSON spelling of a field's name.
func snakeCase(key string) string {
	if !strings.ContainsFunc(key, unicode.IsUpper) {
		return key
	}
	var name strings.Builder
	for _, char := range key {
		if unicode.IsUpper(char) {
			name.WriteByte('_')
		}
		name.WriteRune(unicode.ToLower(char))
	}
	return name.String()
}

func (d *decoder) field(value jsondoc.Value, message protoreflect.Message, field protoreflect.FieldDescriptor) {
	switch {
	case field.IsMap():
		d.entries(value, field, message.Mutable(field).Map())
	case field.IsList():
		d.items(value, field, message.Mutable(field).List())
	default:
		decoded := d.value(value, field, func() protoreflect.Value { return message.NewField(field) })
		if decoded.IsValid() {
			message.Set(field, decoded)
		}
	}
}

func (d *decoder) items(array jsondoc.Value, field protoreflect.FieldDescriptor, list protoreflect.List) {
	items := array.Items()
	if d.exact && !array.IsArray() {
		items = slices.Values([]jsondoc.Value{array})
	}
	index := 0
	for item := range items {
		d.enter(jsondoc.Index(index))
		if decoded := d.value(item, field, list.NewElement); decoded.IsValid() {
			list.Append(decoded)
		}
		d.leave()
		index++
	}
}

func (d *decoder) entries(object jsondoc.Value, field protoreflect.FieldDescriptor, entries protoreflect.Map) {
	for text, value := range object.Members() {
		key, wanted := parseScalar(text, field.MapKey().Kind())
		if !key.IsValid() {
			value.Failf("the key is not %s", wanted)
			return
		}
		if entries.Has(key.MapKey()) {
			value.Failf("the key is given twice")
			return
		}
		d.enter(jsondoc.Key(text))
		if decoded := d.value(value, field.MapValue(), entries.NewValue); decoded.IsValid() {
			entries.Set(key.MapKey(), decoded)
		}
		d.leave()
	}
}

// value reads one value of a field. The result is invalid if it is skipped or malformed.
func (d *decoder) value(value jsondoc.Value, field protoreflect.FieldDescriptor, newMessage func() protoreflect.Value) protoreflect.Value {
	switch {
	case field.Enum() != nil && value.IsString():
		return d.enumByName(value, field)
	case field.Enum() != nil && d.exact:
		value.Expected("an enum value's name")
		return protoreflect.Value{}
	case field.Message() == nil:
		return d.scalar(value, field.Kind())
	}
	decoded := newMessage()
	if !d.exact && versions.IsDuration(field) && d.otherDuration(value, decoded.Message()) {
		return decoded
	}
	d.depth++
	d.message(value, decoded.Message())
	d.depth--
	return decoded
}

func (d *decoder) scalar(value jsondoc.Value, kind protoreflect.Kind) protoreflect.Value {
	if d.exact {
		if number := castInteger(value, kind); number.IsValid() {
			return number
		}
	}
	return decodeScalar(value, kind)
}

func (d *decoder) enumByName(value jsondoc.Value, field protoreflect.FieldDescriptor) protoreflect.Value {
	values := field.Enum().Values()
	known := values.ByName(protoreflect.Name(value.Text()))
	if known == nil && !d.exact {
		known = values.ByName(protoreflect.Name(versions.OtherValueName(value.Text())))
	}
	if known != nil {
		return protoreflect.ValueOfEnum(known.Number())
	}
	if d.keepUnnamed && field.Cardinality() != protoreflect.Optional {
		return protoreflect.ValueOfEnum(UnnamedValue)
	}
	if field.Cardinality() == protoreflect.Required {
		names := make([]string, values.Len())
		for i := range names {
			names[i] = string(values.Get(i).Name())
		}
		value.Expected("one of " + strings.Join(names, ", "))
	}
	d.skip()
	return protoreflect.Value{}
}
