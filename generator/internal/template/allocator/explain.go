package allocator

// Explain makes no decision of its own. It asks cycle.decide, as Allocate does, and
// this file only gathers the facts that go with the answer.

import (
	"fmt"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/value/quantity"
	roles "github.com/allot/allot/internal/value/role"
)

// Explain says what would stop an offer from an agent to a framework, for one
// role, if a cycle began now and tried that pair first. It changes nothing.
func (a *Allocator) Explain(frameworkID, role, agentID string) (Explanation, error) {
	framework, err := a.framework(frameworkID)
	if err != nil {
		return Explanation{}, err
	}
	agent, err := a.agent(agentID)
	if err != nil {
		return Explanation{}, err
	}
	sub := framework.subscriptions[role]
	if sub == nil {
		if err := roles.Validate(role); err != nil {
			return Explanation{}, fmt.Errorf("explain: %w", err)
		}
		sub = &subscription{framework: framework, role: role}
	}

	var c cycle
	c.begin(a, exhaustive{})
	var best Explanation
	for _, stage := range stages {
		c.stage = stage
		decided := c.decide(agent, sub)
		if decided.rule == Eligible {
			return c.explain(agent, sub, decided), nil
		}
		// A filter is the only refusal that ends by itself, so the first to end says most.
		endsSooner := decided.rule == Filter && (best.Rule != Filter || decided.filter.until.Before(best.Until))
		if endsSooner || stage == fairShareStage && best.Rule == "" {
			best = c.explain(agent, sub, decided)
		}
	}
	return best, nil
}

// explain returns the latest decision with the facts that bear on it.
func (c *cycle) explain(agent *agent, sub *subscription, decided decision) Explanation {
	e := Explanation{Rule: decided.rule}
	switch decided.rule {
	case Maintenance:
		e.Unavailability = agent.unavailability()
	case Capability, RegionUnset:
		e.addCapability(agent, sub)
	case OfferConstraint:
		e.Constraint = sub.constraints.unmet(agent)
		e.Resources = agent.free
	case NothingFree, Minimum:
		e.Resources = agent.free
		e.TooSmall = !sub.minimum.accepts(&agent.total)
	case Reserved:
		e.Resources = agent.free.Sub(agent.freeWithin(scope{role: sub.role}))
	case Limit:
		e.Resources = decided.visible.resources.Sub(decided.cut.result(decided.visible).resources)
		c.addLimit(&e, sub, decided)
	case Headroom:
		e.Resources = decided.visible.resources.Sub(decided.cut.result(decided.visible).resources)
		c.addHeadroom(&e, agent, sub, decided)
	case Filter:
		e.Resources = decided.offer.resources
		e.Until = decided.filter.until
	case Eligible:
		e.Resources = decided.offer.resources
		e.Unavailability = agent.unavailability()
	}
	return e
}

// addCapability names the capability that bars the agent, or else the one without
// which too little of it is left.
func (e *Explanation) addCapability(agent *agent, sub *subscription) {
	if barrier := (agent.barriers & sub.barriers).first(); barrier != 0 {
		e.Capability = barrierCapabilities[barrier]
		e.Resources = agent.free
		if barrier == regionBarrier {
			e.Region = agent.description.domain.Region
		}
		return
	}
	within := scope{role: sub.role}
	for _, feature := range [...]features{revocableFeature, sharedFeature, refinedFeature} {
		before := agent.freeWithin(within)
		within.hidden |= sub.hidden & feature
		after := exhaustive{}.free(agent, within)
		if !sub.minimum.accepts(after) {
			e.Capability = featureCapabilities[feature]
			e.Resources = before.Sub(after.resources)
			return
		}
	}
}

// lackingNames returns the resources whose cut, from before to after, made a portion
// too small for a subscription.
func lackingNames(sub *subscription, visible *portion, before, after *quantity.Vector) []string {
	lost := *before
	lost.Sub(after)
	left := visible.scalarsWithPlain(after)
	left.Add(visible.countMembers())

	var all, needed []string
	for name := range lost.All() {
		all = append(all, name)
		for i := range sub.minimum {
			if sub.minimum[i].Get(name) > left.Get(name) {
				needed = append(needed, name)
				break
			}
		}
	}
	if len(needed) == 0 {
		return all // There is no minimum, and nothing at all is left.
	}
	return needed
}

func (c *cycle) addLimit(e *Explanation, sub *subscription, decided decision) {
	var kept quantity.Builder
	for _, name := range lackingNames(sub, decided.visible, &decided.visible.Plain, &decided.cut.withinLimits) {
		limit := c.quota.Limit(sub.holder, name)
		if e.QuotaRole == "" {
			e.QuotaRole = limit.Role
		}
		if limit.Role == e.QuotaRole {
			kept.Add(name, limit.Kept)
		}
	}
	e.Unmet = sdk.ResourceQuantities(kept.Vector())
}

func (c *cycle) addHeadroom(e *Explanation, agent *agent, sub *subscription, decided decision) {
	guaranteed, total := c.ledger.Guaranteed(), c.tree.Total()
	var excess quantity.Builder
	for _, name := range lackingNames(sub, decided.visible, &decided.cut.withinLimits, &decided.cut.plain) {
		if e.QuotaRole == "" {
			e.QuotaRole = c.ledger.Neediest(name)
		}
		excess.Add(name, max(guaranteed.Get(name)-total.Get(name), 0))
	}
	e.Excess = sdk.ResourceQuantities(excess.Vector())
	e.Unmet = sdk.ResourceQuantities(c.ledger.Status(e.QuotaRole).Need)
	e.Stranded = c.isBarredToAll(agent, e.QuotaRole)
}

// isBarredToAll reports whether a role's quota serves some subscriptions, none of
// which can have an agent.
func (a *Allocator) isBarredToAll(agent *agent, role string) bool {
	top := a.governedBy(role)
	if top == nil {
		return false
	}
	anyBarred := false
	for leaf := top.NextBelow(nil, everySubscription); leaf != nil; leaf = top.NextBelow(leaf, everySubscription) {
		sub := leaf.Value
		if !sub.subscribed {
			continue
		}
		if agent.barriers&sub.barriers == 0 && sub.constraints.allow(agent) {
			return false
		}
		anyBarred = true
	}
	return anyBarred
}
