// Package model is resource arithmetic done the slow, obvious way. It is the
// oracle for both SDKs and shares no code with them: it reads messages of either
// version as wire bytes, names a kind by printing it, and keeps kinds in a map.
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

const mostCopies = 1_000_000

// A Bag is a collection of resources. No method changes it.
type Bag struct{ byKind map[string]holding }

// A holding is what a bag has of one kind.
type holding struct {
	example *pb.Resource // one of the messages that went into it
	number  int64        // thousandths, or copies if the kind is indivisible
	spans   []span
	items   []string
}

func (h holding) empty() bool { return h.number == 0 && len(h.spans) == 0 && len(h.items) == 0 }

// Of sums valid resource messages of either version.
func Of[M proto.Message](messages ...M) Bag {
	var b Bag
	for _, m := range messages {
		r := current(cross(m, &pb.Resource{}))
		h := valueOf(r)
		if indivisible(r) && !h.empty() {
			h = holding{example: r, number: 1}
		}
		b = b.Add(Bag{map[string]holding{kindOf(r): h}})
	}
	return b
}

// cross copies a message of either version into its v1 twin.
func cross[M proto.Message](from proto.Message, to M) M {
	data, err := proto.Marshal(from)
	if err == nil {
		err = proto.Unmarshal(data, to)
	}
	if err != nil {
		panic(err)
	}
	return to
}

func valueOf(r *pb.Resource) holding {
	h := holding{example: r, number: int64(math.Round(r.GetScalar().GetValue() * 1000)), items: slices.Sorted(slices.Values(r.GetSet().GetItem()))}
	for _, s := range r.GetRanges().GetRange() {
		h.spans = combineSpans(h.spans, []span{{s.GetBegin(), s.GetEnd()}}, either)
	}
	return h
}

// Add returns b plus o.
func (b Bag) Add(o Bag) Bag { return b.combine(o, (*big.Int).Add, either) }

// Sub returns b minus o, stopping at zero.
func (b Bag) Sub(o Bag) Bag { return b.combine(o, (*big.Int).Sub, onlyFirst) }

// Contains reports whether taking b from o leaves nothing.
func (b Bag) Contains(o Bag) bool { return o.Sub(b).Len() == 0 }

// Len returns the number of kinds.
func (b Bag) Len() int { return len(b.byKind) }

func (b Bag) combine(o Bag, numbers func(z, x, y *big.Int) *big.Int, members func(inB, inO bool) bool) Bag {
	all := map[string]holding{}
	maps.Copy(all, o.byKind)
	maps.Copy(all, b.byKind)
	for kind, h := range all {
		x, y := b.byKind[kind], o.byKind[kind]
		h.number = clamp(numbers(new(big.Int), big.NewInt(x.number), big.NewInt(y.number)))
		if indivisible(h.example) {
			h.number = min(h.number, mostCopies)
		}
		h.spans, h.items = combineSpans(x.spans, y.spans, members), combineItems(x.items, y.items, members)
		if all[kind] = h; h.empty() {
			delete(all, kind)
		}
	}
	return Bag{all}
}

func clamp(n *big.Int) int64 {
	if n.Sign() < 0 {
		return 0
	} else if !n.IsInt64() {
		return math.MaxInt64
	}
	return n.Int64()
}

// Quantities returns the thousandths of each name, with a shared volume counted once.
func (b Bag) Quantities() map[string]int64 {
	totals := map[string]int64{}
	for _, h := range b.byKind {
		times := int64(1)
		if indivisible(h.example) {
			if h.example.Shared == nil {
				times = h.number
			}
			h = valueOf(h.example)
		}
		n := countSpans(h.spans)
		n.Add(n, big.NewInt(int64(len(h.items)))).Mul(n, big.NewInt(1000)).Add(n, big.NewInt(h.number)).Mul(n, big.NewInt(times))
		totals[h.example.GetName()] = clamp(n.Add(n, big.NewInt(totals[h.example.GetName()])))
	}
	return totals
}

// String is one line for each kind. Two bags are equal when their strings are.
func (b Bag) String() string {
	var lines []string
	for kind, h := range b.byKind {
		lines = append(lines, fmt.Sprintf("%s = %d %v %q\n", kind, h.number, h.spans, h.items))
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}
