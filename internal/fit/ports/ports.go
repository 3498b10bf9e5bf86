// Package ports chooses numbers, such as ports, from several holders at once.
// Its cost depends on how many spans there are, not on how long they are.
package ports

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/allot/allot/internal/value/spans"
)

// A Piece is a span of one holder's numbers.
type Piece struct {
	spans.Span
	// Holder counts from the most preferred.
	Holder int
	// Tier is the same for holders that are equally good, and never falls as Holder rises.
	Tier int
}

// size returns how many numbers p has, or math.MaxUint64 if it has all.
func (p Piece) size() uint64 { return min(p.End-p.Begin, math.MaxUint64-1) + 1 }

// Count returns how many numbers disjoint pieces hold, up to math.MaxUint64.
func Count(pieces []Piece) uint64 {
	var n uint64
	for _, p := range pieces {
		n += min(p.size(), math.MaxUint64-n)
	}
	return n
}

// AreDisjoint reports whether no number is in two pieces. It sorts them by their first numbers.
func AreDisjoint(pieces []Piece) bool {
	slices.SortFunc(pieces, func(a, b Piece) int { return cmp.Compare(a.Begin, b.Begin) })
	for i := 1; i < len(pieces); i++ {
		if pieces[i].Begin <= pieces[i-1].End {
			return false
		}
	}
	return true
}

// ByHolder yields each holder with its pieces. It reorders them.
func ByHolder(pieces []Piece) iter.Seq2[int, []Piece] {
	return func(yield func(int, []Piece) bool) {
		slices.SortFunc(pieces, func(a, b Piece) int { return cmp.Compare(a.Holder, b.Holder) })
		for rest := pieces; len(rest) > 0; {
			count := 1
			for count < len(rest) && rest[count].Holder == rest[0].Holder {
				count++
			}
			if !yield(rest[0].Holder, rest[:count]) {
				return
			}
			rest = rest[count:]
		}
	}
}

// Within returns the parts of pieces that are in set. The pieces are as
// Resolve returns them, and so is the result.
func Within(pieces []Piece, set spans.Set) []Piece {
	var out []Piece
	for len(pieces) > 0 && len(set) > 0 {
		p, s := pieces[0], set[0]
		if p.End < s.End {
			pieces = pieces[1:]
		} else {
			set = set[1:]
		}
		p.Begin = max(p.Begin, s.Begin)
		p.End = min(p.End, s.End)
		if p.Begin <= p.End {
			out = append(out, p)
		}
	}
	return out
}

// Without is Within for the numbers that are not in set.
func Without(pieces []Piece, set spans.Set) []Piece {
	if len(set) == 0 {
		return pieces
	}
	return Within(pieces, spans.Set{{End: math.MaxUint64}}.Minus(set))
}

// Lowest returns n numbers of disjoint pieces, or all if there are fewer: the
// best tier first, and within a tier the lowest. It reuses pieces' array.
func Lowest(pieces []Piece, n uint64) []Piece {
	SortByTier(pieces)
	for i, p := range pieces {
		if n == 0 {
			return pieces[:i]
		}
		size := min(p.size(), n)
		pieces[i].End = p.Begin + size - 1
		n -= size
	}
	return pieces
}

// Random is Lowest, but within a tier every choice is as likely as any other.
// It costs in proportion to n.
func Random(pieces []Piece, n uint64, source rand.Source) []Piece {
	SortByTier(pieces)
	var out []Piece
	for len(pieces) > 0 && n > 0 {
		end := 1
		for end < len(pieces) && pieces[end].Tier == pieces[0].Tier {
			end++
		}
		tier := pieces[:end]
		count := Count(tier)
		if count > n {
			return appendAt(out, tier, sample(n, count, rand.New(source)))
		}
		out = append(out, tier...)
		pieces = pieces[end:]
		n -= count
	}
	return out
}

// SortByTier puts pieces in the order in which [Lowest] takes them.
func SortByTier(pieces []Piece) {
	slices.SortFunc(pieces, func(a, b Piece) int {
		if a.Tier != b.Tier {
			return a.Tier - b.Tier
		}
		return cmp.Compare(a.Begin, b.Begin)
	})
}

// sample returns n different numbers below count, in rising order, by Floyd's method.
func sample(n, count uint64, random *rand.Rand) []uint64 {
	chosen := make(map[uint64]bool, n)
	for top := count - n; top < count; top++ {
		drawn := random.Uint64N(top + 1)
		if chosen[drawn] {
			drawn = top
		}
		chosen[drawn] = true
	}
	return slices.Sorted(maps.Keys(chosen))
}

// appendAt appends the numbers at the given positions in pieces, which rise.
func appendAt(out, pieces []Piece, positions []uint64) []Piece {
	var passed uint64
	for _, position := range positions {
		for position-passed >= pieces[0].size() {
			passed += pieces[0].size()
			pieces = pieces[1:]
		}
		p := pieces[0]
		p.Begin += position - passed
		p.End = p.Begin
		out = append(out, p)
	}
	return out
}
