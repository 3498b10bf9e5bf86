package allocator

import (
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/fair/quota"
	"github.com/allot/allot/internal/value/fixed"
	"github.com/allot/allot/internal/value/quantity"
)

// A cut is what quota leaves of a portion's plain resources. It is worked out in
// numbers, and becomes resources only if it is large enough to offer.
type cut struct {
	// owed is what goes toward guarantees.
	owed quantity.Vector
	// withinLimits is that, and what more the limits allow.
	withinLimits quantity.Vector
	// plain is that, less what is held back as headroom.
	plain quantity.Vector

	// pieces are the plain resources, in order of name.
	pieces []piece
	kept   []sdk.Resource
	offer  portion
}

// A piece is one copy of a plain resource, and how much of it is kept on each ground.
type piece struct {
	resource    sdk.Resource
	owed, extra int64
}

// apply cuts a portion down to what a holder may have, of which so much is owed to it.
func (c *cut) apply(visible *portion, owed *quantity.Vector, allowed *quota.Cycle, holder quota.Holder) {
	c.pieces = c.pieces[:0]
	for resource := range visible.resources.All() {
		if isPlain(resource) {
			c.pieces = append(c.pieces, piece{resource: resource, extra: resource.Thousandths()})
		}
	}

	var owedSum, withinLimitsSum, plainSum quantity.Builder
	for rest := c.pieces; len(rest) > 0; {
		name := rest[0].resource.Name()
		named := rest[:countNamed(rest, name)]
		rest = rest[len(named):]

		towardGuarantees := takeOwed(named, owed.Get(name))
		withinLimits := chop(named, fixed.Sub(allowed.Limit(holder, name).Left, towardGuarantees))
		withinSpare := chop(named, allowed.Spare(name))

		owedSum.Add(name, towardGuarantees)
		withinLimitsSum.Add(name, towardGuarantees+withinLimits)
		plainSum.Add(name, towardGuarantees+withinSpare)
	}
	c.owed = owedSum.Vector()
	c.withinLimits = withinLimitsSum.Vector()
	c.plain = plainSum.Vector()
}

// countNamed returns how many pieces at the start have the given name, as the first does.
func countNamed(pieces []piece, name string) int {
	count := 1
	for count < len(pieces) && pieces[count].resource.Name() == name {
		count++
	}
	return count
}

// takeOwed marks as owed what [chop] would keep, and leaves the rest as extra. It
// returns the sum of what is owed.
func takeOwed(pieces []piece, budget int64) int64 {
	if budget == 0 {
		return 0
	}
	sum := chop(pieces, budget)
	for i := range pieces {
		piece := &pieces[i]
		piece.owed = piece.extra
		piece.extra = piece.resource.Thousandths() - piece.owed
	}
	return sum
}

// chop lowers the pieces' extra so that together they are within the budget,
// and returns their sum. What cannot be divided is kept whole or not at all.
func chop(pieces []piece, budget int64) int64 {
	left := budget
	for i := range pieces {
		piece := &pieces[i]
		switch {
		case piece.extra <= left:
		case piece.resource.IsDivisible():
			piece.extra = left
		default:
			piece.extra = 0
		}
		left -= piece.extra
	}
	return budget - left
}

// result returns the portion that was cut, as it is afterwards. If it has lost
// nothing, that is the very same portion.
func (c *cut) result(visible *portion) *portion {
	if c.plain.Equal(&visible.Plain) {
		return visible
	}
	c.kept = slices.Grow(c.kept[:0], visible.resources.Len())
	pieces := c.pieces
	for resource := range visible.resources.All() {
		if isPlain(resource) {
			amount := pieces[0].owed + pieces[0].extra
			pieces = pieces[1:]
			if amount == 0 {
				continue
			}
			// This cannot fail, since chop cuts only what can be divided.
			resource, _ = resource.Shrink(fixed.Float(amount))
		}
		c.kept = append(c.kept, resource)
	}
	c.offer.measure(sdk.Of(c.kept...))
	return &c.offer
}
