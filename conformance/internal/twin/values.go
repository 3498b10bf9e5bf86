package twin

import (
	"reflect"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// least returns the value with nothing in it. blank is a new value of the
// field's type, and a message gets only the fields that it requires.
func least(field protoreflect.FieldDescriptor, blank protoreflect.Value) protoreflect.Value {
	if field.Message() == nil {
		return blank
	}
	fields := field.Message().Fields()
	for i := range fields.Len() {
		if inner := fields.Get(i); inner.Cardinality() == protoreflect.Required {
			blank.Message().Set(inner, example(inner, blank.Message().NewField(inner)))
		}
	}
	return blank
}

// withBlankText is like least, but the message's first text is there and empty.
// A program that flattens a message into its texts takes that for no message.
func withBlankText(field protoreflect.FieldDescriptor, blank protoreflect.Value) protoreflect.Value {
	value := least(field, blank)
	value.Message().Set(textsOf(field.Message())[0], protoreflect.ValueOfString(""))
	return value
}

// textsOf returns the fields of a message that hold one string.
func textsOf(message protoreflect.MessageDescriptor) []protoreflect.FieldDescriptor {
	var texts []protoreflect.FieldDescriptor
	for i := range message.Fields().Len() {
		if field := message.Fields().Get(i); field.Kind() == protoreflect.StringKind && !field.IsList() {
			texts = append(texts, field)
		}
	}
	return texts
}

// example returns a value for a field that is unset.
func example(field protoreflect.FieldDescriptor, blank protoreflect.Value) protoreflect.Value {
	switch {
	case field.Message() != nil:
		return least(field, blank)
	case field.Kind() == protoreflect.StringKind:
		return protoreflect.ValueOfString(field.TextName())
	case field.Enum() != nil && field.Enum().Values().Len() == 1:
		return protoreflect.ValueOfEnum(field.Enum().Values().Get(0).Number())
	}
	return otherValues(field, blank)[0].b
}

// A valuePair is two values for one field.
type valuePair struct {
	change Change
	a, b   protoreflect.Value
}

// otherValues returns pairs of values that are like the given one, which is no message.
func otherValues(field protoreflect.FieldDescriptor, value protoreflect.Value) []valuePair {
	switch old := value.Interface().(type) {
	case string:
		return otherTexts(old)
	case []byte:
		return []valuePair{{Value, value, protoreflect.ValueOfBytes(append(slices.Clone(old), 'x'))}}
	case bool:
		return []valuePair{{Value, value, protoreflect.ValueOfBool(!old)}}
	case protoreflect.EnumNumber:
		var pairs []valuePair
		for i := range field.Enum().Values().Len() {
			if number := field.Enum().Values().Get(i).Number(); number != old {
				pairs = append(pairs, valuePair{Value, value, protoreflect.ValueOfEnum(number)})
			}
		}
		return pairs
	}
	number := func(n int) protoreflect.Value {
		return protoreflect.ValueOf(reflect.ValueOf(n).Convert(reflect.TypeOf(value.Interface())).Interface())
	}
	if value.Equal(number(1)) {
		return []valuePair{{Value, value, number(2)}}
	}
	return []valuePair{{Value, value, number(1)}}
}

func otherTexts(text string) []valuePair {
	pair := func(change Change, a, b string) valuePair {
		return valuePair{change, protoreflect.ValueOfString(a), protoreflect.ValueOfString(b)}
	}
	pairs := []valuePair{
		pair(Value, text, text+"x"),
		pair("blank", text, ""),
		pair("case", text, strings.ToUpper(text)),
		pair("space", text, text+" "),
		pair("slash", text, text+"/"),
		pair("accent", text+"\u00e9", text+"e\u0301"),
		pair("long", text+strings.Repeat("x", 300)+"a", text+strings.Repeat("x", 300)+"b"),
	}
	// Below another reservation, the only other valid role is one nearer to the top.
	if last := strings.LastIndex(text, "/"); last > 0 {
		pairs = append(pairs, pair(Value, text, text[:last]))
	}
	return pairs
}

var listEdits = []struct {
	change Change
	apply  func([]protoreflect.Value) []protoreflect.Value
}{
	{Absent, func(items []protoreflect.Value) []protoreflect.Value { return items[1:] }},
	{Absent, func(items []protoreflect.Value) []protoreflect.Value { return items[:len(items)-1] }},
	{"repeated", func(items []protoreflect.Value) []protoreflect.Value { return append(items, items[0]) }},
	{"reversed", func(items []protoreflect.Value) []protoreflect.Value {
		slices.Reverse(items)
		return items
	}},
}

// labelPairs are lists of labels that a map, a set or a joined text would get
// wrong. Where one of a pair repeats a whole label, the other has another length,
// since only there do Mesos and allot agree.
var labelPairs = []struct {
	change Change
	a, b   string
}{
	{"one-key", "k=1;k=2", "k=1"},
	{"one-key", "k=1;k=2", "k=2"},
	{"one-key", "k=1;k=2", "k=2;k=1"},
	{"one-key", "k=1;k=2", "k=1;k=3"},
	{"one-key", "k=1;k=3", "k=2;k=3"},
	{"repeated", "k=1;k=1", "k=1;k=1;k=1"},
	{"crossed", "j=1;k=2", "j=2;k=1"},
	{"rotated", "i=1;j=2;k=3", "j=2;k=3;i=1"},
	{"reversed", "k=1;K=1", "K=1;k=1"},
	{"joined", "j=1;k=2", "j=1, k: 2"},
	{"joined", "j=1;k=2", "j=1,k=2"},
}
