// Package model is resource arithmetic done the slow, obvious way. It is the
// oracle for both SDKs and for the conformance runner, and shares no code with
// the SDKs: it reads messages of either version as wire bytes, names a kind by
// its encoding, and keeps kinds in a map.
package model

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
)

// mostCopies is the count at which copies of an indivisible resource saturate.
const mostCopies = 1_000_000

// A Bag is a collection of resources. No method changes it, and the zero value is empty.
type Bag struct{ byKind map[kind]holding }

// A holding is what a bag has of one kind.
type holding struct {
	example *pb.Resource // This is one of the messages that went into it, in the current format.
	number  int64        // This counts thousandths, or copies if the kind is indivisible.
	spans   []span
	items   []string
}

func (h holding) empty() bool { return h.number == 0 && len(h.spans) == 0 && len(h.items) == 0 }

func (h holding) equal(other holding) bool {
	return h.number == other.number && slices.Equal(h.spans, other.spans) && slices.Equal(h.items, other.items)
}

func (h holding) plus(other holding) holding {
	if h.example == nil {
		return other
	}
	h.number = clamp(new(big.Int).Add(big.NewInt(h.number), big.NewInt(other.number)))
	if indivisible(h.example) {
		h.number = min(h.number, mostCopies)
	}
	h.spans = combineSpans(h.spans, other.spans, either)
	h.items = combineItems(h.items, other.items, either)
	return h
}

func (h holding) minus(other holding) holding {
	h.number = max(h.number-other.number, 0)
	h.spans = combineSpans(h.spans, other.spans, onlyFirst)
	h.items = combineItems(h.items, other.items, onlyFirst)
	return h
}

// clamp returns a number that is not negative, or the largest int64 if it is larger.
func clamp(number *big.Int) int64 {
	if !number.IsInt64() {
		return math.MaxInt64
	}
	return number.Int64()
}

// Of sums valid resource messages of either version.
func Of[M proto.Message](messages ...M) Bag {
	sum := Bag{map[kind]holding{}}
	for _, message := range messages {
		resource := asV1(message, &pb.Resource{})
		toCurrentFormat(resource)
		held := valueOf(resource)
		if held.empty() {
			continue
		}
		if indivisible(resource) {
			held = holding{example: resource, number: 1}
		}
		sum.put(kindOf(resource), held)
	}
	return sum
}

// put adds to a bag that is still being built.
func (b Bag) put(key kind, held holding) { b.byKind[key] = b.byKind[key].plus(held) }

// asV1 copies a message of either version into its v1 twin, without unknown fields.
func asV1[M proto.Message](from proto.Message, to M) M {
	if err := (proto.UnmarshalOptions{AllowPartial: true, DiscardUnknown: true}).Unmarshal(encode(from), to); err != nil {
		panic(err)
	}
	return to
}

// encode returns the same bytes for equal messages.
func encode(message proto.Message) []byte {
	data, err := proto.MarshalOptions{AllowPartial: true, Deterministic: true}.Marshal(message)
	if err != nil {
		panic(err)
	}
	return data
}

// Thousandths rounds an amount as Mesos does.
func Thousandths(amount float64) int64 { return int64(math.Round(amount * 1000)) }

// valueOf returns the amount, spans or items that a message carries.
func valueOf(resource *pb.Resource) holding {
	var spans []span
	for _, one := range resource.GetRanges().GetRange() {
		spans = append(spans, span{one.GetBegin(), one.GetEnd()})
	}
	return holding{
		example: resource,
		number:  Thousandths(resource.GetScalar().GetValue()),
		spans:   combineSpans(spans, nil, either),
		items:   combineItems(resource.GetSet().GetItem(), nil, either),
	}
}

// Add returns b plus other.
func (b Bag) Add(other Bag) Bag {
	sum := Bag{map[kind]holding{}}
	maps.Copy(sum.byKind, b.byKind)
	for key, held := range other.byKind {
		sum.put(key, held)
	}
	return sum
}

// Sub returns b minus other, stopping at zero.
func (b Bag) Sub(other Bag) Bag {
	difference := Bag{map[kind]holding{}}
	for key, held := range b.byKind {
		if left := held.minus(other.byKind[key]); !left.empty() {
			difference.put(key, left)
		}
	}
	return difference
}

// Contains reports whether taking b from other leaves nothing.
func (b Bag) Contains(other Bag) bool { return other.Sub(b).Len() == 0 }

// Equal reports whether the two hold the same of every kind.
func (b Bag) Equal(other Bag) bool { return maps.EqualFunc(b.byKind, other.byKind, holding.equal) }

// Len returns the number of kinds.
func (b Bag) Len() int { return len(b.byKind) }

// Quantities returns the total of each name, with a shared volume counted once.
func (b Bag) Quantities() Amounts {
	totals := Amounts{}
	for _, held := range b.byKind {
		name := held.example.GetName()
		totals[name] = clamp(new(big.Int).Add(held.quantity(), big.NewInt(totals[name])))
	}
	return totals
}

// quantity returns the thousandths that a holding counts for. A member counts as 1.
func (h holding) quantity() *big.Int {
	copies := int64(1)
	if indivisible(h.example) {
		if h.example.Shared == nil {
			copies = h.number
		}
		h = valueOf(h.example)
	}
	total := countSpans(h.spans)
	total.Add(total, big.NewInt(int64(len(h.items))))
	total.Mul(total, big.NewInt(1000))
	total.Add(total, big.NewInt(h.number))
	return total.Mul(total, big.NewInt(copies))
}

// Messages returns new messages for b in a fixed order, with one for each copy
// of an indivisible resource.
func (b Bag) Messages() []*pb.Resource {
	var messages []*pb.Resource
	for _, key := range slices.Sorted(maps.Keys(b.byKind)) {
		messages = append(messages, b.byKind[key].messages()...)
	}
	slices.SortStableFunc(messages, func(x, y *pb.Resource) int { return strings.Compare(x.GetName(), y.GetName()) })
	return messages
}

func (h holding) messages() []*pb.Resource {
	if indivisible(h.example) {
		copies := make([]*pb.Resource, h.number)
		for i := range copies {
			copies[i] = proto.CloneOf(h.example)
		}
		return copies
	}
	message := proto.CloneOf(h.example)
	switch message.GetType() {
	case pb.Value_RANGES:
		message.Ranges = &pb.Value_Ranges{}
		for _, one := range h.spans {
			message.Ranges.Range = append(message.Ranges.Range, &pb.Value_Range{Begin: &one.begin, End: &one.end})
		}
	case pb.Value_SET:
		message.Set = &pb.Value_Set{Item: slices.Clone(h.items)}
	default:
		message.Scalar = &pb.Value_Scalar{Value: proto.Float64(float64(h.number) / 1000)}
	}
	return []*pb.Resource{message}
}

// String is one line for each kind. Two bags are equal when their strings are.
func (b Bag) String() string {
	var lines []string
	for _, held := range b.byKind {
		identity, size := identityOf(held.example)
		lines = append(lines, fmt.Sprintf("%v%s = %d %v %q\n", identity, size, held.number, held.spans, held.items))
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}
