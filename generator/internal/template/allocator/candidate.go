package allocator

import (
	"slices"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/fixed"
	"github.com/allot/allot/internal/quantity"
)

// A candidate is a view, cut down by quota. It is worked out in numbers, and
// becomes resources only if it is large enough to offer.
type candidate struct {
	pieces []piece        // the view's plain resources, by name
	uncut  []sdk.Resource // the others

	core    quantity.Vector // what goes toward the role's guarantees
	limited quantity.Vector // that, and what more the role's limits allow
	plain   quantity.Vector // that, less what is kept as headroom
}

// A piece is one plain resource, and how much of it is granted on each ground.
type piece struct {
	resource            sdk.Resource
	amount, core, extra int64
}

// A budget is how much a seat may be granted.
type budget struct {
	unmet    quantity.Vector // empty in the second stage
	limits   quantity.Limits
	consumed quantity.Vector
	spare    quantity.Vector
	bounded  bool // whether spare applies
}

func budgetOf(s *seat, h *headroom, consumed *quantity.Vector, forGuarantees bool) budget {
	var b budget
	b.spare, b.bounded = h.spare()
	if s.topLevel {
		b.limits, b.consumed = s.account.limits, *consumed
		if forGuarantees {
			b.unmet = s.account.guarantees
			b.unmet.Sub(consumed)
		}
	}
	return b
}

func (c *candidate) cut(v *view, b *budget) {
	c.split(v)
	var core, limited, plain quantity.Builder
	for rest := c.pieces; len(rest) > 0; {
		name := rest[0].resource.Name()
		n := slices.IndexFunc(rest, func(p piece) bool { return p.resource.Name() != name })
		if n < 0 {
			n = len(rest)
		}
		forCore, withinLimit, withinRoom := b.share(name, rest[:n])
		core.Add(name, forCore)
		limited.Add(name, forCore+withinLimit)
		plain.Add(name, forCore+withinRoom)
		rest = rest[n:]
	}
	c.core, c.limited, c.plain = core.Vector(), limited.Vector(), plain.Vector()
}

func (c *candidate) split(v *view) {
	c.pieces, c.uncut = c.pieces[:0], c.uncut[:0]
	for r := range v.resources.All() {
		if r.Type() == pb.Value_SCALAR && isCommon(r) {
			amount, _ := fixed.FromFloat(r.Amount()) // exact up to maxAmount
			c.pieces = append(c.pieces, piece{resource: r, amount: amount, extra: amount})
		} else {
			c.uncut = append(c.uncut, r)
		}
	}
}

// share divides the pieces of one name, and returns the sums after each step.
func (b *budget) share(name string, pieces []piece) (core, limited, extra int64) {
	core = chop(pieces, b.unmet.Get(name))
	for i := range pieces {
		p := &pieces[i]
		p.core, p.extra = p.extra, p.amount-p.extra
	}
	allowed := int64(fixed.Max)
	if limit, ok := b.limits.Get(name); ok {
		allowed = fixed.Sub(fixed.Sub(limit, b.consumed.Get(name)), core)
	}
	if limited = chop(pieces, allowed); b.bounded {
		return core, limited, chop(pieces, b.spare.Get(name))
	}
	return core, limited, limited
}

// chop lowers the pieces' extra so that together they are within the budget,
// and returns their sum. What cannot be divided is kept whole or not at all.
func chop(pieces []piece, budget int64) int64 {
	left := budget
	for i := range pieces {
		p := &pieces[i]
		if p.extra > left && p.resource.IsDivisible() {
			p.extra = left
		} else if p.extra > left {
			p.extra = 0
		}
		left -= p.extra
	}
	return budget - left
}

// resources builds the candidate, once after each cut.
func (c *candidate) resources(v *view) sdk.Resources {
	if !slices.ContainsFunc(c.pieces, func(p piece) bool { return p.core+p.extra < p.amount }) {
		return v.resources
	}
	for _, p := range c.pieces {
		if kept := p.core + p.extra; kept > 0 {
			r, _ := p.resource.Shrink(fixed.Float(kept)) // chop cuts only what can be divided
			c.uncut = append(c.uncut, r)
		}
	}
	return sdk.Of(c.uncut...)
}

// judge cuts a view down to a seat's budget. It returns the offer, or else
// which of Limit and Headroom leaves too little for one. The whole view is
// known to be enough.
func (c *candidate) judge(v *view, s *seat, b *budget) (sdk.Resources, Rule) {
	c.cut(v, b)
	if s.minimum.acceptsCut(v, &c.plain) {
		return c.resources(v), Eligible
	}
	if s.minimum.acceptsCut(v, &c.limited) {
		return nothing, Headroom
	}
	return nothing, Limit
}
