// Package twin makes pairs of resources that differ in exactly one field. It
// walks the descriptors, so a field that is added later gets its pairs at once.
// It serves either version, and leaves it to the model to say which pairs merge.
package twin

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// A Pair is two resources that differ in one field. Either may be invalid.
type Pair[M proto.Message] struct {
	A, B  M
	Field protoreflect.FieldDescriptor
	// Path leads to the field, as in "reservations[1].principal".
	Path   string
	Change Change
}

// A Change says how the two of a pair differ.
type Change string

// These are the plain changes. The others are near misses, which a careless comparison takes for no change.
const (
	Value  Change = "value"  // Each has a value of its own.
	Absent Change = "absent" // B lacks the field, or one item of the list.
	Empty  Change = "empty"  // A lacks the field, and B has it with nothing in it.
)

// IsPlain reports whether c is Value, Absent or Empty.
func (c Change) IsPlain() bool { return c == Value || c == Absent || c == Empty }

// Pairs returns the pairs that can be made from a resource in the current format.
// A field that it lacks is given a value first.
func Pairs[M proto.Message](resource M) []Pair[M] {
	var pairs []Pair[M]
	top := site[M]{resource: resource, pairs: &pairs, reach: func(root protoreflect.Message) protoreflect.Message { return root }}
	top.walk()
	return pairs
}

// A site is a message within a resource.
type site[M proto.Message] struct {
	resource M
	// reach finds the message in the resource, or in a copy of it.
	reach func(root protoreflect.Message) protoreflect.Message
	path  string
	// outer has the types of the messages around it.
	outer []protoreflect.MessageDescriptor
	pairs *[]Pair[M]
}

func (s site[M]) message() protoreflect.Message { return s.reach(s.resource.ProtoReflect()) }

// edited returns the same site in a copy of the resource, with an edit made there.
func (s site[M]) edited(edit func(protoreflect.Message)) site[M] {
	s.resource = proto.CloneOf(s.resource)
	edit(s.message())
	return s
}

func (s site[M]) with(field protoreflect.FieldDescriptor, value protoreflect.Value) site[M] {
	return s.edited(func(message protoreflect.Message) { message.Set(field, value) })
}

// pair notes two copies that differ in a field at this site.
func (s site[M]) pair(field protoreflect.FieldDescriptor, change Change, other site[M]) {
	*s.pairs = append(*s.pairs, Pair[M]{s.resource, other.resource, field, s.path + field.TextName(), change})
}

func (s site[M]) walk() {
	descriptor := s.message().Descriptor()
	for i := range descriptor.Fields().Len() {
		switch field := descriptor.Fields().Get(i); {
		case s.path == "" && isAmountOrLegacy(field):
		case field.IsMap():
			// Only what is carried can hold a map.
		case field.IsList():
			s.changeList(field)
		default:
			s.changeField(field)
		}
	}
	s.confuseTexts()
}

// isAmountOrLegacy reports whether a field of Resource holds how much there is,
// or is only another way to write its reservations.
func isAmountOrLegacy(field protoreflect.FieldDescriptor) bool {
	return slices.Contains([]string{"scalar", "ranges", "set", "role", "reservation"}, field.TextName())
}

// enter walks a message within this one.
func (s site[M]) enter(step string, find func(protoreflect.Message) protoreflect.Message) {
	around := s.message().Descriptor()
	// A volume's own fields show that it is carried, and scores of others lie within it.
	if around.Name() == "Volume" || slices.Contains(s.outer, around) {
		return
	}
	inner := s
	inner.reach = func(root protoreflect.Message) protoreflect.Message { return find(s.reach(root)) }
	inner.path = s.path + step + "."
	inner.outer = append(slices.Clone(s.outer), around)
	inner.walk()
}

func (s site[M]) changeField(field protoreflect.FieldDescriptor) {
	present := s
	if !s.message().Has(field) {
		present = s.with(field, example(field, s.message().NewField(field)))
	}
	if field.Cardinality() != protoreflect.Required {
		absent := s.edited(func(message protoreflect.Message) { message.Clear(field) })
		present.pair(field, Absent, absent)
		absent.pair(field, Empty, s.with(field, least(field, s.message().NewField(field))))
		if field.Message() != nil && len(textsOf(field.Message())) > 0 {
			absent.pair(field, "blank", s.with(field, withBlankText(field, s.message().NewField(field))))
		}
	}
	if field.Message() != nil {
		present.enter(field.TextName(), func(message protoreflect.Message) protoreflect.Message { return message.Mutable(field).Message() })
		return
	}
	for _, other := range otherValues(field, present.message().Get(field)) {
		present.with(field, other.a).pair(field, other.change, present.with(field, other.b))
	}
}

func (s site[M]) changeList(field protoreflect.FieldDescriptor) {
	if s.message().Get(field).List().Len() == 0 {
		s = s.withList(field, func(items []protoreflect.Value) []protoreflect.Value {
			return append(items, example(field, s.message().NewField(field).List().NewElement()))
		})
	}
	for _, edit := range listEdits {
		s.pair(field, edit.change, s.withList(field, edit.apply))
	}
	list := s.message().Get(field).List()
	if field.Message() == nil {
		for _, other := range otherValues(field, list.Get(0)) {
			s.withFirst(field, other.a).pair(field, other.change, s.withFirst(field, other.b))
		}
		return
	}
	for i := range list.Len() {
		s.enter(fmt.Sprintf("%s[%d]", field.TextName(), i), func(message protoreflect.Message) protoreflect.Message {
			return message.Get(field).List().Get(i).Message()
		})
	}
	if field.Message().Name() == "Label" {
		for _, labels := range labelPairs {
			s.withLabels(field, labels.a).pair(field, labels.change, s.withLabels(field, labels.b))
		}
	}
}

func (s site[M]) withList(field protoreflect.FieldDescriptor, edit func([]protoreflect.Value) []protoreflect.Value) site[M] {
	return s.edited(func(message protoreflect.Message) {
		list := message.Mutable(field).List()
		var items []protoreflect.Value
		for i := range list.Len() {
			items = append(items, list.Get(i))
		}
		list.Truncate(0)
		for _, item := range edit(items) {
			list.Append(item)
		}
	})
}

func (s site[M]) withFirst(field protoreflect.FieldDescriptor, item protoreflect.Value) site[M] {
	return s.edited(func(message protoreflect.Message) { message.Mutable(field).List().Set(0, item) })
}

// withLabels replaces the labels by those of a text such as "k=1;j=2".
func (s site[M]) withLabels(field protoreflect.FieldDescriptor, text string) site[M] {
	return s.edited(func(message protoreflect.Message) {
		list := message.Mutable(field).List()
		list.Truncate(0)
		for entry := range strings.SplitSeq(text, ";") {
			key, value, _ := strings.Cut(entry, "=")
			label := list.AppendMutable().Message()
			label.Set(field.Message().Fields().ByName("key"), protoreflect.ValueOfString(key))
			label.Set(field.Message().Fields().ByName("value"), protoreflect.ValueOfString(value))
		}
	})
}

// confuseTexts is for programs that join a message's texts into one key. These
// are the only pairs that differ in two fields: neighbours trade places, or a letter.
func (s site[M]) confuseTexts() {
	message := s.message()
	texts := slices.DeleteFunc(textsOf(message.Descriptor()), func(field protoreflect.FieldDescriptor) bool { return !message.Has(field) })
	for i := 1; i < len(texts); i++ {
		first, second := texts[i-1], texts[i]
		both := func(a, b string) site[M] {
			return s.with(first, protoreflect.ValueOfString(a)).with(second, protoreflect.ValueOfString(b))
		}
		a, b := message.Get(first).String(), message.Get(second).String()
		s.pair(first, "swapped", both(b, a))
		both(a+"x", b).pair(first, "joined", both(a, "x"+b))
	}
}
