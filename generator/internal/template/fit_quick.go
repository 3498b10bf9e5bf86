package sdk

import (
	"github.com/allot/allot/internal/value/fixed"
	"github.com/allot/allot/internal/value/spans"
)

// Bounds on a quick fit. What it takes shares an array with what remains, and
// is kept for longer, so that array has to be small.
const (
	maxQuickEntries = 64
	maxQuickCuts    = 12
)

// A cut is what a quick fit takes from the entry at one position in the offer.
type cut struct {
	position int
	// amount is thousandths of a scalar, or a count of the lowest numbers of ranges.
	amount int64
}

// fitQuickly is the short way for the usual request: a few bare amounts under
// the default policy. It gives what [Offer.fit] would, since it walks the same
// ranked candidates, and it reports false wherever there is more to decide.
func (o Offer) fitQuickly(needs []need) (taken, left []entry, ok bool) {
	if o.terms == nil || o.terms.policy.Allow != nil || o.terms.policy.Prefer != nil || len(o.entries) > maxQuickEntries || o.terms.taken != nil {
		return nil, nil, false
	}
	var buffer [maxQuickCuts]cut
	cuts := buffer[:0]
	for i := range needs {
		cuts = o.planCuts(cuts, &needs[i])
		if cuts == nil {
			return nil, nil, false
		}
	}

	both := make([]entry, len(o.entries)+len(cuts))
	count := copy(both, o.entries)
	left, taken = both[:count:count], both[count:]
	for i, cut := range cuts {
		source := &left[cut.position]
		taken[i].kind = source.kind
		if source.members == nil {
			taken[i].n = cut.amount
			source.n -= cut.amount
		} else {
			taken[i].members, source.members = source.members.splitLowest(uint64(cut.amount))
		}
	}
	return taken, left, true
}

// planCuts adds the cuts that meet n, and keeps all in the order of the offer.
// It returns nil if n is not met, or has to go the general way.
func (o Offer) planCuts(cuts []cut, n *need) []cut {
	g := o.terms.group(n.name)
	if !n.isAmountOnly() || g.mixedTypes {
		return nil
	}
	lacking := n.n
	for rank, c := range g.ranked {
		position := g.begin + int(c.index)
		source := &o.entries[position]
		if !c.ordinary || source.isEmpty() {
			continue
		}
		if len(cuts) == cap(cuts) {
			return nil
		}
		if source.members != nil {
			// If another entry is preferred as much, it may have lower numbers.
			tied := rank+1 < len(g.ranked) && g.ranked[rank+1].depth == c.depth
			if tied || o.terms.policy.Rand != nil || !source.members.firstSpanExceeds(lacking) {
				return nil
			}
			return insertCut(cuts, cut{position, lacking / fixed.One})
		}
		amount := min(lacking, source.n)
		cuts = insertCut(cuts, cut{position, amount})
		lacking -= amount
		if lacking == 0 {
			return cuts
		}
	}
	return nil
}

// insertCut puts next in its place among cuts, whose array has room for it.
func insertCut(cuts []cut, next cut) []cut {
	i := len(cuts)
	cuts = cuts[:i+1]
	for i > 0 && cuts[i-1].position > next.position {
		cuts[i] = cuts[i-1]
		i--
	}
	cuts[i] = next
	return cuts
}

// firstSpanExceeds reports whether amount is a whole count that may be picked,
// and the first span has more numbers than that. The spans must be few enough to copy.
func (m *members) firstSpanExceeds(amount int64) bool {
	count := uint64(amount / fixed.One)
	return m.spans != nil && len(m.spans) <= maxQuickMembers && amount%fixed.One == 0 && count <= min(maxPicks, m.spans[0].End-m.spans[0].Begin)
}

// splitLowest returns the lowest count numbers and the rest. The first span has
// more than count.
func (m *members) splitLowest(count uint64) (lowest, rest *members) {
	// One allocation holds both results and, unless m has gaps, their spans.
	both := new(struct {
		lowest, rest members
		spans        [2]spans.Span
	})
	list := append(both.spans[:1], m.spans...)
	list[0] = spans.Span{Begin: list[1].Begin, End: list[1].Begin + count - 1}
	list[1].Begin += count
	both.lowest.spans = list[:1:1]
	both.rest.spans = list[1:]
	return &both.lowest, &both.rest
}
