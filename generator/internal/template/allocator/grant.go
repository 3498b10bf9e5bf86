package allocator

import (
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/quantity"
)

// visit lets the seats try an agent, in the order that they have on arrival.
func (c *cycle) visit(g *agent) {
	c.tree.Settle()
	c.shelf.load(g)
	r := c.route(g)
	quiet := !r.byQuota
	for n := r.next(&c.tree, nil); n != nil; n = r.next(&c.tree, n) {
		granted, mightBe := c.try(g, n.Value)
		if quiet = quiet && !mightBe; granted && g.free.IsEmpty() {
			return
		} else if granted {
			c.shelf.load(g)
			r = c.route(g)
		}
	}
	if quiet {
		g.quiet = c.era + 1
	}
}

// try grants a seat what it may have of an agent. mightBe is false if there
// would be no grant whatever the quota.
func (c *cycle) try(g *agent, s *seat) (granted, mightBe bool) {
	v := c.shelf.viewFor(s)
	if !s.minimum.accepts(&v.all) {
		return false, false
	}
	h := g.holdings.find(s)
	if _, refused := h.refuses(v.resources, c.now); refused {
		return false, false
	}
	grant, plain := v.resources, v.plain
	if c.forGuarantees || !c.need.IsEmpty() || s.topLevel && !s.account.limits.IsEmpty() {
		if grant, granted = c.withinQuota(v, s, h); !granted {
			return false, true
		}
		plain = c.candidate.plain
		c.need.Sub(&c.candidate.core)
	}
	if h == nil {
		h = newHolding(s, g)
	}
	c.grant(h, grant, &plain)
	return true, true
}

func (c *cycle) grant(h *holding, grant sdk.Resources, plain *quantity.Vector) {
	s, g, taken := h.seat, h.agent, grant
	if g.isCommon() {
		c.chargePlain(s, plain)
		h.add(&h.offered, grant)
	} else {
		c.hold(h, &h.offered, grant)
		taken = grant.NonShared()
	}
	c.tree.Count(s.node)
	c.setFree(g, without(g.free, taken))
	c.consume(s, plain)
	c.offer(h, grant)
}

// withinQuota returns what quota leaves of a view, if that can be offered.
func (c *cycle) withinQuota(v *view, s *seat, h *holding) (sdk.Resources, bool) {
	b := budgetOf(s, &c.headroom, &s.account.running, c.forGuarantees)
	if c.forGuarantees && !b.unmet.Overlaps(&v.plain) {
		return nothing, false
	}
	grant, rule := c.candidate.judge(v, s, &b)
	if rule == Limit && !c.forGuarantees && !s.stopped {
		c.stopped.add(s, b.limits.Sub(&b.consumed))
	}
	if rule != Eligible || c.forGuarantees && c.candidate.core.IsEmpty() {
		return nothing, false
	}
	_, refused := h.refuses(grant, c.now)
	return grant, !refused
}

// consume counts the plain part of a grant against headroom and quota. As in
// Mesos, a grant to a nested role counts against quota only from the next cycle on.
func (c *cycle) consume(s *seat, plain *quantity.Vector) {
	c.room.Sub(plain)
	if acc := s.account; s.topLevel && acc.hasQuota() {
		if acc.running.Add(plain); c.forGuarantees && acc.running.Contains(&acc.guarantees) {
			c.enqueueRole(acc, unlimited)
		}
	}
}

// offer adds a grant to the cycle's one offer for a holding.
func (c *cycle) offer(h *holding, grant sdk.Resources) {
	s, r := h.seat, h.seat.offerOf(grant, h.agent.hasVolumes)
	if i, made := c.early[h]; made {
		c.offers[i].Resources = c.offers[i].Resources.Add(r)
		return
	}
	if c.forGuarantees && !h.agent.free.IsEmpty() {
		put(&c.early, h, len(c.offers))
	}
	if c.offers == nil {
		c.offers = make([]Offer, 0, c.expected)
	}
	c.offers = append(c.offers, Offer{s.framework.id, s.role, h.agent.id, r})
}
