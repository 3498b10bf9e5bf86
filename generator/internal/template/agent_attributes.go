package sdk

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/value/attribute"
	"github.com/allot/allot/internal/value/spans"
)

// An Attribute is a fact that an operator states about an agent, such as its
// rack. Unlike a resource, it is never used up. Get one from [ParseAttribute],
// [TextAttribute] or [Attributes].
//
// The zero Attribute has no name, and [NewAttributes] leaves it out.
type Attribute struct {
	_    [0]func() // It forbids ==, which would compare pointers.
	name string
	text string        // It is worked out once, since constraints compare it often.
	msg  *pb.Attribute // It is never written, and is nil in the zero Attribute.
}

// newAttribute takes over a message.
func newAttribute(msg *pb.Attribute) Attribute {
	a := Attribute{name: msg.GetName(), msg: msg}
	switch msg.GetType() {
	case pb.Value_SCALAR:
		a.text = attribute.ScalarText(a.Scalar())
	case pb.Value_RANGES:
		a.text = attribute.RangesText(a.spans())
	case pb.Value_SET:
		a.text = attribute.SetText(a.Items())
	default:
		a.text = msg.GetText().GetValue()
	}
	return a
}

// TextAttribute returns an attribute of the type TEXT, even if text looks like a number.
func TextAttribute(name, text string) Attribute {
	return newAttribute(&pb.Attribute{Name: &name, Type: pb.Value_TEXT.Enum(), Text: &pb.Value_Text{Value: &text}})
}

// Name returns the name, such as "rack".
func (a Attribute) Name() string { return a.name }

// Type returns TEXT, SCALAR, RANGES or SET. An agent's flag never gives a SET.
func (a Attribute) Type() pb.Value_Type { return a.msg.GetType() }

// Text returns the value, of any type, as the text that Marathon's constraints
// compare. A scalar is rounded half-even to three places and has no trailing
// zeros. Ranges are sorted, as in "[1-2,5-9]", and so is a set, as in "{a,b}".
func (a Attribute) Text() string { return a.text }

// Scalar returns the value of a SCALAR attribute, which is not rounded.
func (a Attribute) Scalar() float64 { return a.msg.GetScalar().GetValue() }

// Spans returns the value of a RANGES attribute, in rising order.
func (a Attribute) Spans() []Span { return publicSpans(a.spans()) }

func (a Attribute) spans() []spans.Span {
	var list []spans.Span
	for _, r := range a.msg.GetRanges().GetRange() {
		list = append(list, spans.Span{Begin: r.GetBegin(), End: r.GetEnd()})
	}
	slices.SortFunc(list, func(a, b spans.Span) int {
		return cmp.Or(cmp.Compare(a.Begin, b.Begin), cmp.Compare(a.End, b.End))
	})
	return list
}

// Items returns the value of a SET attribute, sorted.
func (a Attribute) Items() []string { return slices.Sorted(slices.Values(a.msg.GetSet().GetItem())) }

// Proto returns a as a new message, or nil for the zero Attribute.
func (a Attribute) Proto() *pb.Attribute { return proto.CloneOf(a.msg) }

// Equal reports whether a and other have the same name, type and [Attribute.Text].
func (a Attribute) Equal(other Attribute) bool {
	return a.name == other.name && a.text == other.text && a.Type() == other.Type()
}

// Attributes is the attributes of one agent, in the order in which they were
// given. A name may repeat, and constraints then look at the first.
//
// The zero Attributes is empty. Values are immutable and safe to share between
// goroutines. Compare with [Attributes.Equal], not with [reflect.DeepEqual].
type Attributes struct {
	list []Attribute
}

// NewAttributes returns the given attributes together, in that order.
func NewAttributes(attributes ...Attribute) Attributes {
	return Attributes{slices.DeleteFunc(slices.Clone(attributes), func(a Attribute) bool { return a.msg == nil })}
}

// AttributesFromProto validates and copies messages. Each needs a name, a type,
// and a value of that type.
func AttributesFromProto(messages ...*pb.Attribute) (Attributes, error) {
	for i, msg := range messages {
		if err := validateAttribute(msg); err != nil {
			return Attributes{}, fmt.Errorf("attributes[%d], named %.80q: %w", i, msg.GetName(), err)
		}
	}
	return copyAttributes(messages), nil
}

// copyAttributes copies messages as they are, valid or not.
func copyAttributes(messages []*pb.Attribute) Attributes {
	list := slices.Grow([]Attribute(nil), len(messages))
	for _, msg := range messages {
		if msg != nil {
			list = append(list, newAttribute(proto.CloneOf(msg)))
		}
	}
	return Attributes{list}
}

func validateAttribute(msg *pb.Attribute) error {
	switch {
	case msg == nil:
		return errNilMessage
	case msg.GetName() == "":
		return errors.New("it has no name")
	case msg.Type == nil:
		return errors.New("it has no type")
	case !hasValueOfItsType(msg):
		return fmt.Errorf("its type is %v, but it has no such value", msg.GetType())
	}
	if number := msg.GetScalar().GetValue(); math.IsNaN(number) || math.IsInf(number, 0) {
		return fmt.Errorf("%v is not finite", number)
	}
	for _, r := range msg.GetRanges().GetRange() {
		if err := (spans.Span{Begin: r.GetBegin(), End: r.GetEnd()}).Check(); err != nil {
			return err
		}
	}
	return proto.CheckInitialized(msg)
}

func hasValueOfItsType(msg *pb.Attribute) bool {
	switch msg.GetType() {
	case pb.Value_SCALAR:
		return msg.Scalar != nil
	case pb.Value_RANGES:
		return msg.Ranges != nil
	case pb.Value_SET:
		return msg.Set != nil
	case pb.Value_TEXT:
		return msg.Text != nil
	}
	return false
}

// Proto returns the attributes as new messages.
func (a Attributes) Proto() []*pb.Attribute {
	var messages []*pb.Attribute
	for _, one := range a.list {
		messages = append(messages, one.Proto())
	}
	return messages
}

// Get returns the first attribute with the given name, and whether there is one.
func (a Attributes) Get(name string) (Attribute, bool) {
	for i := range a.list {
		if a.list[i].name == name {
			return a.list[i], true
		}
	}
	return Attribute{}, false
}

// Text returns the [Attribute.Text] of the first attribute with the given name,
// and whether there is one.
func (a Attributes) Text(name string) (string, bool) {
	found, ok := a.Get(name)
	return found.text, ok
}

// All yields the attributes in order.
func (a Attributes) All() iter.Seq[Attribute] { return slices.Values(a.list) }

// Len returns how many attributes there are.
func (a Attributes) Len() int { return len(a.list) }

// Equal reports whether a and other have equal attributes in the same order.
func (a Attributes) Equal(other Attributes) bool {
	return slices.EqualFunc(a.list, other.list, Attribute.Equal)
}
