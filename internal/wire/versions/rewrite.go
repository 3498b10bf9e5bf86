package versions

import (
	"fmt"
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// A move says that what v0 keeps under one field number, v1 keeps under another.
type move struct {
	// field is the name of a field that both versions have. It is empty if one
	// version carries the data as an unknown field.
	field  protoreflect.Name
	v0, v1 protowire.Number
}

// A layout is one version's way of turning a message into bytes.
type layout int

const (
	// eitherLayout is that of a message whose bytes suit both versions.
	eitherLayout layout = iota
	v0Layout
	v1Layout
)

// BytesDiffer reports whether the message that v1 calls name has, at any depth,
// a field whose number or type differs between the versions.
func BytesDiffer(name string) bool {
	_, listed := moves[name]
	return listed
}

// Rewrite turns data, the bytes of a message described by from, into the bytes
// of the same message as to describes it. Each may be of either version and of
// any binding. If they lay out their fields alike, it returns data itself.
func Rewrite(data []byte, from, to protoreflect.MessageDescriptor) ([]byte, error) {
	source := layoutOf(from, map[string]bool{})
	target := layoutOf(to, map[string]bool{})
	if source == target || source == eitherLayout || target == eitherLayout {
		return data, nil
	}
	return rewrite(data, from, target)
}

// rewrite lays out a message, and those within it, for target.
func rewrite(data []byte, message protoreflect.MessageDescriptor, target layout) ([]byte, error) {
	ownMoves := moves[MessageName(message)]
	var result []byte
	for field, err := range wireFields(data) {
		if err != nil {
			return nil, err
		}
		known := message.Fields().ByNumber(field.number)
		if known != nil && known.Message() != nil && field.wireType == protowire.BytesType {
			inner, _ := protowire.ConsumeBytes(field.value)
			inner, err := rewriteField(inner, known, target)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", known.Name(), err)
			}
			field.value = protowire.AppendBytes(nil, inner)
		}
		result = field.appendAs(result, movedNumber(ownMoves, field.number, target))
	}
	return result, nil
}

// rewriteField lays out the message that a field holds.
func rewriteField(data []byte, field protoreflect.FieldDescriptor, target layout) ([]byte, error) {
	switch {
	case IsDuration(field):
		return rewriteDuration(data, target)
	case BytesDiffer(MessageName(field.Message())):
		return rewrite(data, field.Message(), target)
	}
	return data, nil
}

// A wireField is one field of a message's bytes.
type wireField struct {
	number   protowire.Number
	wireType protowire.Type
	// value is all that follows the tag.
	value []byte
}

// wireFields yields the fields in data, and ends with an error if it is malformed.
func wireFields(data []byte) iter.Seq2[wireField, error] {
	return func(yield func(wireField, error) bool) {
		for len(data) > 0 {
			number, wireType, size := protowire.ConsumeField(data)
			if size < 0 {
				yield(wireField{}, protowire.ParseError(size))
				return
			}
			_, _, tagSize := protowire.ConsumeTag(data)
			if !yield(wireField{number, wireType, data[tagSize:size]}, nil) {
				return
			}
			data = data[size:]
		}
	}
}

func (f wireField) appendAs(b []byte, number protowire.Number) []byte {
	return append(protowire.AppendTag(b, number, f.wireType), f.value...)
}

// movedNumber returns what a number of the other version becomes in target.
func movedNumber(list []move, number protowire.Number, target layout) protowire.Number {
	for _, m := range list {
		if target == v1Layout && number == m.v0 {
			return m.v1
		}
		if target == v0Layout && number == m.v1 {
			return m.v0
		}
	}
	return number
}

// layoutOf says whose layout a message has. visited holds the messages that the
// search has been through.
func layoutOf(message protoreflect.MessageDescriptor, visited map[string]bool) layout {
	if message == nil {
		return eitherLayout
	}
	name := MessageName(message)
	if !BytesDiffer(name) || visited[name] {
		return eitherLayout
	}
	visited[name] = true

	// This module's messages say which they are. Another binding's may be in a
	// package of any name, so they are told by the fields that differ.
	switch fullName := string(message.FullName()); {
	case isWithin(fullName, "allot.v0"):
		return v0Layout
	case isWithin(fullName, "allot.v1"):
		return v1Layout
	}
	fields := message.Fields()
	if found := layoutOfOwnFields(name, fields); found != eitherLayout {
		return found
	}
	for i := range fields.Len() {
		if found := layoutOf(fields.Get(i).Message(), visited); found != eitherLayout {
			return found
		}
	}
	return eitherLayout
}

func layoutOfOwnFields(message string, fields protoreflect.FieldDescriptors) layout {
	for _, m := range moves[message] {
		field := fields.ByName(m.field)
		switch {
		case field != nil && field.Number() == m.v0:
			return v0Layout
		case field != nil && field.Number() == m.v1:
			return v1Layout
		}
	}
	for _, listed := range durations {
		field := fields.ByName(listed.field)
		switch {
		case listed.message != message || field == nil || field.Message() == nil:
			continue
		case field.Message().Name() == "Duration":
			return v1Layout
		}
		return v0Layout
	}
	return eitherLayout
}
