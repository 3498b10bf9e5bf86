package sdk

import (
	"github.com/allot/allot/internal/fixed"
	"github.com/allot/allot/internal/spans"
)

// Bounds on a quick fit. What it takes shares an array with what remains, and
// is kept for longer, so that array has to be small.
const (
	quickEntries = 64
	quickCuts    = 12
)

// A cut is an amount off a scalar, or a count off the start of ranges.
type cut struct {
	at int // in the offer
	n  int64
}

// fitQuickly is the short way for the usual request: a few plain amounts under
// the default policy. It gives what [Offer.fit] would, or else reports false.
func (o Offer) fitQuickly(needs []need) (taken, left []entry, ok bool) {
	if t := o.terms; t == nil || t.policy.Allow != nil || t.policy.Prefer != nil || len(o.entries) > quickEntries {
		return nil, nil, false
	}
	var buf [quickCuts]cut
	cuts := buf[:0]
	for i := range needs {
		if cuts = o.planCuts(cuts, &needs[i]); cuts == nil {
			return nil, nil, false
		}
	}
	all := make([]entry, len(o.entries)+len(cuts))
	n := copy(all, o.entries)
	left, taken = all[:n:n], all[n:]
	for i, c := range cuts {
		e := &left[c.at]
		if taken[i].kind = e.kind; e.members == nil {
			taken[i].n, e.n = c.n, e.n-c.n
		} else {
			taken[i].members, e.members = e.members.split(uint64(c.n))
		}
	}
	return taken, left, true
}

// planCuts adds the cuts that meet n, in the order of the offer. It returns nil
// if n is not plain, or is not met.
func (o Offer) planCuts(cuts []cut, n *need) []cut {
	g := o.terms.group(n.name)
	if !n.isPlain() || g.mixed {
		return nil
	}
	lacking := n.n
	for i, c := range g.ranked {
		next := cut{at: g.begin + int(c.index)}
		e := &o.entries[next.at]
		switch {
		case len(cuts) == cap(cuts):
			return nil
		case !c.plain || e.isEmpty():
			continue
		case e.members == nil:
			next.n = min(lacking, e.n)
			lacking -= next.n
		case i+1 < len(g.ranked) && g.ranked[i+1].depth == c.depth, o.terms.policy.Rand != nil, !e.members.startsWith(lacking):
			return nil
		default:
			next.n, lacking = lacking/fixed.One, 0
		}
		at := len(cuts)
		for cuts = cuts[:at+1]; at > 0 && cuts[at-1].at > next.at; at-- {
			cuts[at] = cuts[at-1]
		}
		if cuts[at] = next; lacking == 0 {
			return cuts
		}
	}
	return nil
}

// startsWith reports whether amount is a count that the first span has to spare.
func (m *members) startsWith(amount int64) bool {
	count := uint64(amount / fixed.One)
	return m.spans != nil && amount%fixed.One == 0 && count <= min(maxPicks, m.spans[0].End-m.spans[0].Begin)
}

// split returns the lowest count numbers and the rest. The first span has more than count.
func (m *members) split(count uint64) (lowest, rest *members) {
	both := new(struct {
		lowest, rest members
		spans        [2]spans.Span // enough unless m has gaps
	})
	list := append(both.spans[:1], m.spans...)
	list[0] = spans.Span{Begin: list[1].Begin, End: list[1].Begin + count - 1}
	list[1].Begin += count
	both.lowest.spans, both.rest.spans = list[:1:1], list[1:]
	return &both.lowest, &both.rest
}
