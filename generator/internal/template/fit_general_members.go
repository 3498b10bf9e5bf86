package sdk

import (
	"fmt"
	"slices"

	"github.com/allot/allot/internal/fit/ports"
	"github.com/allot/allot/internal/value/fixed"
	"github.com/allot/allot/internal/value/set"
	"github.com/allot/allot/internal/value/spans"
)

// maxPicks bounds how many members one need has picked, since each becomes a number in a slice.
const maxPicks = 1_000_000

// meetMembers meets the needs for ranges or a set. A member is taken only once,
// even if the offer has it under two reservations.
func (f *fitting) meetMembers(needs []need) error {
	f.countDemand(needs)
	numbers := f.numbering()
	var used spans.Set
	for i := range needs {
		n := &needs[i]
		f.addDemand(n, -1)
		var candidateBuffer [8]candidate
		var pieceBuffer [8]ports.Piece
		holders := f.candidates(candidateBuffer[:0], n)
		held := ports.Resolve(f.pieces(pieceBuffer[:0], holders, numbers))
		chosen, err := f.choose(n, ports.Without(held, used), numbers)
		if err != nil {
			return err
		}
		f.checkChosen(n, chosen, numbers)
		if i+1 < len(needs) {
			used = used.Union(unitePieces(chosen))
		}
		f.takePieces(n, chosen, holders, numbers)
	}
	return nil
}

// checkChosen notes a shortfall if the chosen pieces are less than n asks for.
func (f *fitting) checkChosen(n *need, chosen []ports.Piece, numbers numbering) {
	if n.members == nil {
		if count := fixed.FromCount(ports.Count(chosen)); count < n.n {
			f.fallShort(n, count, value{})
		}
		return
	}
	found := numbers.value(unitePieces(chosen))
	if missing := n.without(found); !missing.isEmpty() {
		f.fallShort(n, found.quantity(), missing)
	}
}

// pieces appends what the holders have left.
func (f *fitting) pieces(list []ports.Piece, holders []candidate, numbers numbering) []ports.Piece {
	list = slices.Grow(list, len(holders))
	tier := 0
	for i, holder := range holders {
		if i > 0 && f.prefer(holders[i-1], holder) != 0 {
			tier++
		}
		for _, span := range numbers.spans(f.left[holder.index].value) {
			list = append(list, ports.Piece{Span: span, Holder: i, Tier: tier})
		}
	}
	return list
}

// choose returns as much of what n asks for as is free.
func (f *fitting) choose(n *need, free []ports.Piece, numbers numbering) ([]ports.Piece, error) {
	count := uint64(n.n / fixed.One)
	switch {
	case n.members != nil:
		return ports.Within(free, numbers.spans(n.value)), nil
	case n.n%fixed.One != 0:
		return nil, fmt.Errorf("fit %s: ranges and sets are counted in whole numbers", appendNeed(nil, *n))
	case count > maxPicks && count <= ports.Count(free):
		return nil, fmt.Errorf("fit %s: that is past the limit of %d to pick; name a span instead", appendNeed(nil, *n), maxPicks)
	case f.policy.Rand != nil:
		return ports.Random(free, count, f.policy.Rand), nil
	default:
		return ports.Lowest(free, count), nil
	}
}

// takePieces takes the chosen pieces, with one subtraction for each holder.
func (f *fitting) takePieces(n *need, chosen []ports.Piece, holders []candidate, numbers numbering) {
	for number, held := range ports.ByHolder(chosen) {
		holder := holders[number]
		f.take(n, holder, entry{f.offered[holder.index].kind, numbers.value(unitePieces(held))})
	}
}

func unitePieces(pieces []ports.Piece) spans.Set {
	list := make([]spans.Span, len(pieces))
	for i, piece := range pieces {
		list[i] = piece.Span
	}
	return spans.Merge(list)
}

// A numbering lets a set be picked from as ranges are: an item stands for its
// index here. It is nil for ranges.
type numbering set.Set

func (f *fitting) numbering() numbering {
	var items []string
	for _, e := range f.offered {
		if e.kind.valueType == f.valueType {
			items = append(items, e.items()...)
		}
	}
	return numbering(set.Merge(items))
}

// spans returns the numbers of v's members, without items that have none.
func (numbers numbering) spans(v value) spans.Set {
	if numbers == nil {
		return v.spans()
	}
	var list []spans.Span
	for _, item := range v.items() {
		if i, found := slices.BinarySearch(numbers, item); found {
			list = append(list, spans.Span{Begin: uint64(i), End: uint64(i)})
		}
	}
	return spans.Merge(list)
}

// value returns the members that have the given numbers.
func (numbers numbering) value(list spans.Set) value {
	if numbers == nil {
		return spansValue(list)
	}
	var items set.Set
	for _, s := range list {
		items = append(items, numbers[s.Begin:s.End+1]...)
	}
	return itemsValue(items)
}

// without is minus for members, where o may be empty.
func (v value) without(o value) value {
	if o.isEmpty() {
		return v
	}
	return v.minus(o)
}
