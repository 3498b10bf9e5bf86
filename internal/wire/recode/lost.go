package recode

import (
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// lostField returns the path, with a leading dot, to a field that is set in m and
// not in back. It returns "" if there is none. A binding drops a field whole, so
// the values need not be compared.
func lostField(m, back protoreflect.Message) string {
	fields := m.Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		if !m.Has(field) {
			continue
		}
		if !back.Has(field) {
			return "." + string(field.Name())
		}
		if path := lostWithin(field, m.Get(field), back.Get(field)); path != "" {
			return "." + string(field.Name()) + path
		}
	}
	kept := map[protowire.Number]bool{}
	for _, number := range unknownNumbers(back) {
		kept[number] = true
	}
	for _, number := range unknownNumbers(m) {
		if !kept[number] {
			return fmt.Sprintf(".(field %d)", number)
		}
	}
	return ""
}

// lostWithin is lostField for the messages that a field holds.
func lostWithin(field protoreflect.FieldDescriptor, v, back protoreflect.Value) string {
	switch {
	case field.Message() == nil, field.IsMap():
		return ""
	case !field.IsList():
		return lostField(v.Message(), back.Message())
	}
	for i := range min(v.List().Len(), back.List().Len()) {
		if path := lostField(v.List().Get(i).Message(), back.List().Get(i).Message()); path != "" {
			return fmt.Sprintf("[%d]%s", i, path)
		}
	}
	return ""
}

func unknownNumbers(m protoreflect.Message) []protowire.Number {
	var numbers []protowire.Number
	for data := m.GetUnknown(); len(data) > 0; {
		number, _, size := protowire.ConsumeField(data)
		if size < 0 {
			break
		}
		numbers = append(numbers, number)
		data = data[size:]
	}
	return numbers
}
