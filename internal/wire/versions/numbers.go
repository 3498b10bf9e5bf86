package versions

import (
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

// A numbering is one version's way of numbering fields.
type numbering int

const (
	// eitherNumbering is that of a message whose bytes suit both versions.
	eitherNumbering numbering = iota
	v0Numbering
	v1Numbering
)

// BytesDiffer reports whether the message that v1 calls name has, at any depth,
// a field whose number differs between the versions.
func BytesDiffer(name string) bool {
	_, listed := moves[name]
	return listed
}

// Renumber turns data, the bytes of a message described by from, into the bytes
// of the same message as to describes it. Each may be of either version and of
// any binding. If they number their fields alike, it returns data itself.
func Renumber(data []byte, from, to protoreflect.MessageDescriptor) ([]byte, error) {
	source := numberingOf(from, map[string]bool{})
	target := numberingOf(to, map[string]bool{})
	if source == target || source == eitherNumbering || target == eitherNumbering {
		return data, nil
	}
	return renumber(data, from, target)
}

// renumber rewrites the tags of a message, and of those within it, for target.
func renumber(data []byte, message protoreflect.MessageDescriptor, target numbering) ([]byte, error) {
	ownMoves := moves[MessageName(message)]
	var result []byte
	for len(data) > 0 {
		number, wireType, size := protowire.ConsumeField(data)
		if size < 0 {
			return nil, protowire.ParseError(size)
		}
		_, _, tagSize := protowire.ConsumeTag(data)
		value := data[tagSize:size]
		data = data[size:]

		field := message.Fields().ByNumber(number)
		holdsMessage := field != nil && field.Message() != nil && wireType == protowire.BytesType
		if holdsMessage && BytesDiffer(MessageName(field.Message())) {
			inner, _ := protowire.ConsumeBytes(value)
			inner, err := renumber(inner, field.Message(), target)
			if err != nil {
				return nil, err
			}
			value = protowire.AppendBytes(nil, inner)
		}
		result = protowire.AppendTag(result, movedNumber(ownMoves, number, target), wireType)
		result = append(result, value...)
	}
	return result, nil
}

// movedNumber returns what a number of the other version becomes in target.
func movedNumber(list []move, number protowire.Number, target numbering) protowire.Number {
	for _, m := range list {
		if target == v1Numbering && number == m.v0 {
			return m.v1
		}
		if target == v0Numbering && number == m.v1 {
			return m.v0
		}
	}
	return number
}

// numberingOf says whose field numbers a message has. visited holds the
// messages that the search has been through.
func numberingOf(message protoreflect.MessageDescriptor, visited map[string]bool) numbering {
	if message == nil {
		return eitherNumbering
	}
	name := MessageName(message)
	if !BytesDiffer(name) || visited[name] {
		return eitherNumbering
	}
	visited[name] = true

	// This module's messages say which they are. Another binding's may be in a
	// package of any name, so they are told by where a renumbered field is.
	switch message.ParentFile().Package() {
	case "allot.v0":
		return v0Numbering
	case "allot.v1":
		return v1Numbering
	}
	fields := message.Fields()
	for _, m := range moves[name] {
		field := fields.ByName(m.field)
		switch {
		case field != nil && field.Number() == m.v0:
			return v0Numbering
		case field != nil && field.Number() == m.v1:
			return v1Numbering
		}
	}
	for i := range fields.Len() {
		if found := numberingOf(fields.Get(i).Message(), visited); found != eitherNumbering {
			return found
		}
	}
	return eitherNumbering
}
