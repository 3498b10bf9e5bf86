package sdk

import (
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/value/fixed"
	"github.com/allot/allot/internal/value/key"
	"github.com/allot/allot/internal/value/set"
	"github.com/allot/allot/internal/value/spans"
)

// A value is a number or some members, never both. The zero value is empty.
type value struct {
	// n is the number: thousandths of a scalar, or copies of an indivisible resource.
	n int64
	// members, if set, is not empty. It is never written, unless an Accumulator owns it.
	members *members
}

// members holds the spans of a RANGES resource or the items of a SET.
type members struct {
	spans spans.Set
	items set.Set
}

func spansValue(s spans.Set) value {
	if len(s) == 0 {
		return value{}
	}
	return value{members: &members{spans: s}}
}

func itemsValue(s set.Set) value {
	if len(s) == 0 {
		return value{}
	}
	return value{members: &members{items: s}}
}

func (v value) isEmpty() bool { return v.n == 0 && v.members == nil }

func (v value) spans() spans.Set {
	if v.members == nil {
		return nil
	}
	return v.members.spans
}

func (v value) items() set.Set {
	if v.members == nil {
		return nil
	}
	return v.members.items
}

// quantity is a scalar itself, or else the number of members, in thousandths.
func (v value) quantity() int64 {
	if v.members == nil {
		return v.n
	}
	return fixed.FromCount(v.members.spans.Count() + uint64(len(v.members.items)))
}

// The operands of plus, minus, contains and equal belong to one kind, and are
// not empty.

// plus adds o. A number stops at most.
func (v value) plus(o value, most int64) value {
	if v.members != nil {
		return v.members.union(o.members)
	}
	return value{n: min(fixed.Add(v.n, o.n), most)}
}

func (v value) minus(o value) value {
	if v.members != nil {
		return v.members.minus(o.members)
	}
	return value{n: fixed.Sub(v.n, o.n)}
}

func (v value) contains(o value) bool {
	return v.n >= o.n && (v.members == nil || v.members.contains(o.members))
}

func (v value) equal(o value) bool {
	return v == o || v.members != nil && slices.Equal(v.spans(), o.spans()) && slices.Equal(v.items(), o.items())
}

// len counts the spans or the items.
func (m *members) len() int { return len(m.spans) + len(m.items) }

func (m *members) clone() *members { return &members{slices.Clone(m.spans), slices.Clone(m.items)} }

func (m *members) union(o *members) value {
	if m.spans != nil {
		return spansValue(m.spans.Union(o.spans))
	}
	return itemsValue(m.items.Union(o.items))
}

func (m *members) minus(o *members) value {
	if m == o {
		return value{}
	}
	if m.spans != nil {
		return spansValue(m.spans.Minus(o.spans))
	}
	return itemsValue(m.items.Minus(o.items))
}

func (m *members) contains(o *members) bool {
	return m.spans.Contains(o.spans) && m.items.Contains(o.items)
}

func (v value) appendKey(b []byte) []byte {
	b = key.Uint(b, uint64(v.n))
	for _, s := range v.spans() {
		b = key.Uint(key.Uint(append(b, key.Present), s.Begin), s.End)
	}
	for _, item := range v.items() {
		b = key.Text(append(b, key.Present), item)
	}
	return append(b, key.Absent)
}

// valueOf validates and copies m's value.
func valueOf(m *pb.Resource) (value, error) {
	valueType := m.GetType()
	isScalar, isRanges, isSet := valueType == pb.Value_SCALAR, valueType == pb.Value_RANGES, valueType == pb.Value_SET
	switch {
	case m.Type == nil:
		return value{}, errors.New("it has no type")
	case !isScalar && !isRanges && !isSet:
		return value{}, fmt.Errorf("its type is %v, not SCALAR, RANGES or SET", valueType)
	case (m.Scalar != nil) != isScalar, (m.Ranges != nil) != isRanges, (m.Set != nil) != isSet:
		return value{}, fmt.Errorf("its type is %v, so of scalar, ranges and set just that one must be given", valueType)
	case isScalar:
		amount, err := scalarOf(m.Scalar)
		return value{n: amount}, err
	case isSet:
		items, err := set.Distinct(slices.Clone(m.Set.Item))
		return itemsValue(items), err
	}
	list := make([]spans.Span, len(m.Ranges.Range))
	for i, r := range m.Ranges.Range {
		if r == nil || r.Begin == nil || r.End == nil {
			return value{}, errors.New("a range lacks its begin or its end")
		}
		list[i] = spans.Span{Begin: *r.Begin, End: *r.End}
	}
	merged, err := spans.Disjoint(list)
	return spansValue(merged), err
}

func scalarOf(m *pb.Value_Scalar) (int64, error) {
	if m == nil || m.Value == nil {
		return 0, errors.New("the scalar has no value")
	}
	return thousandths(*m.Value)
}

func thousandths(amount float64) (int64, error) {
	n, err := fixed.FromFloat(amount)
	if err != nil {
		return 0, fmt.Errorf("%v %w", amount, err)
	}
	return n, nil
}

func scalarProto(n int64) *pb.Value_Scalar {
	return &pb.Value_Scalar{Value: proto.Float64(fixed.Float(n))}
}

func rangesProto(list []spans.Span) *pb.Value_Ranges {
	ranges := &pb.Value_Ranges{}
	for _, span := range list {
		ranges.Range = append(ranges.Range, &pb.Value_Range{Begin: &span.Begin, End: &span.End})
	}
	return ranges
}

// store writes v into the field that m's type selects.
func (v value) store(m *pb.Resource) {
	switch m.GetType() {
	case pb.Value_RANGES:
		m.Ranges = rangesProto(v.spans())
	case pb.Value_SET:
		m.Set = &pb.Value_Set{Item: slices.Clone(v.items())}
	default:
		m.Scalar = scalarProto(v.n)
	}
}
