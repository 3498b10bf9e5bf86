package allocator

// This file is the policy. A cycle has two stages. Each stage visits each agent,
// and there tries each role and framework in fair order. A try is one decision,
// and if no rule stops it, one grant.

import (
	"fmt"
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/fair/quota"
	"github.com/allot/allot/internal/value/quantity"
)

// An Offer is what one cycle gives one framework, for one role, on one agent.
type Offer struct {
	// Framework and Agent are the values of their IDs.
	Framework, Role, Agent string
	// Resources are allocated to Role.
	Resources sdk.Resources
}

// Allocate runs one cycle, and returns its offers in the order they were made.
// Each is held by its framework from now on.
//
// A cycle goes through the active agents twice: first for the roles whose
// guarantees are not met, then for all. On each agent, roles take turns in fair
// order, and so do the frameworks within a role. Each is given all that is free
// there and that it may have, less what limits and headroom keep from it.
//
// As in Mesos, a shared volume stays free when offered. Every framework that
// can take it is offered it in every cycle, alone if the minimum allows, and in
// two copies if both stages grant it.
func (a *Allocator) Allocate() []Offer {
	return a.runCycle(a.agentList.sorted(a.options.CompareAgents))
}

// AllocateFrom is [Allocator.Allocate] for only the given agents, in that order
// unless [Options].Shuffle permutes it. It suits an agent that has just joined
// or been freed, and takes no time for the others. Shares and headroom are
// still those of the whole cluster.
func (a *Allocator) AllocateFrom(agents ...string) ([]Offer, error) {
	list := make([]*agent, len(agents))
	listed := map[string]bool{}
	for i, id := range agents {
		agent, err := a.agent(id)
		if err != nil {
			return nil, err
		}
		if listed[id] {
			return nil, fmt.Errorf("agent %.80q is listed twice", id)
		}
		listed[id] = true
		list[i] = agent
	}
	return a.runCycle(list), nil
}

// A stage is one pass over the agents.
type stage uint8

const (
	// guaranteeStage makes only offers that go toward a guarantee.
	guaranteeStage stage = iota
	// fairShareStage offers what is left to every role.
	fairShareStage
)

var stages = [...]stage{guaranteeStage, fairShareStage}

// A cycle is the state of one call of Allocate, or of Explain.
type cycle struct {
	*Allocator
	// number tells this cycle from all earlier ones.
	number   uint64
	time     time.Time
	stage    stage
	quota    quota.Cycle
	selector selector
	agents   agentOrder
	offers   []Offer
	// lastCount is how many offers the last cycle made, and so about how many this one will.
	lastCount int
	// cut is what quota left in the latest decision.
	cut cut
}

// begin prepares for decisions. It changes nothing but c.
func (c *cycle) begin(a *Allocator, selector selector) {
	c.Allocator = a
	c.number++
	c.time = a.now()
	c.quota = a.beginQuota()
	c.selector = selector
}

func (a *Allocator) runCycle(agents []*agent) []Offer {
	c := &a.cycle
	c.begin(a, a.chooseSelector())
	a.recent.reset()
	c.agents.reset(c.selector.screen(c, agents, c.agents.list[:0]))
	for _, stage := range stages {
		c.stage = stage
		c.agents.shuffle(a.options.Shuffle)
		c.selector.forEachAgent(c, (*cycle).visit)
	}
	c.quota.End()

	offers := c.offers
	c.offers = nil
	c.lastCount = len(offers)
	c.agents.forget()
	return offers
}

// visit tries each subscription on an agent. They go in the fair order that holds
// on arrival: grants on this agent affect the order on the next.
func (c *cycle) visit(agent *agent) {
	c.tree.Settle()
	agent.filters.forgetIfAllExpired(c.time)
	for sub := c.selector.first(c, agent); sub != nil; {
		decision := c.decide(agent, sub)
		if decision.rule == Eligible {
			c.grant(agent, sub, decision)
		}
		sub = c.selector.next(c, agent, sub, decision)
	}
}

// notOwed is the rule that nothing on an agent would go toward a guarantee. It
// stops only the first stage, so no [Explanation] has it.
const notOwed Rule = "not-owed"

// A decision is what a subscription gets on an agent, or the rule that stops it.
// What it points to is good until the next decision or grant.
type decision struct {
	rule Rule
	// visible is what the subscription may have, quota aside. It is nil if a rule
	// stops it from having the agent at all.
	visible *portion
	// offer is what quota leaves of that, for the rules Eligible and Filter.
	offer *portion
	// cut says how quota came to that. It is nil if quota does not apply.
	cut *cut
	// filter is the one that lasts longest, for the rule Filter.
	filter *filter
}

// decide says what a subscription gets on an agent in the present stage. It
// changes nothing outside c and its selector.
func (c *cycle) decide(agent *agent, sub *subscription) decision {
	switch {
	case !sub.subscribed:
		return decision{rule: NotSubscribed}
	case sub.framework.inactive:
		return decision{rule: FrameworkInactive}
	case sub.suppressed:
		return decision{rule: Suppressed}
	case agent.down:
		return decision{rule: Maintenance}
	case agent.inactive:
		return decision{rule: AgentInactive}
	case agent.barriers&sub.barriers != 0:
		return decision{rule: c.barrierRule(agent.barriers & sub.barriers)}
	case !sub.constraints.allow(agent):
		return decision{rule: OfferConstraint}
	}

	visible := c.selector.free(agent, scope{role: sub.role, hidden: sub.hidden})
	if !sub.minimum.accepts(visible) {
		return decision{rule: c.shortage(agent, sub), visible: visible}
	}

	decided := decision{rule: Eligible, visible: visible, offer: visible}
	if c.stage == guaranteeStage || c.quota.Binds(sub.holder) {
		decided.cut = &c.cut
		decided.rule = c.applyQuota(visible, sub)
		if decided.rule != Eligible {
			return decided
		}
		decided.offer = c.cut.result(visible)
	}

	decided.filter = agent.filters.covering(sub, decided.offer.resources, c.time)
	if decided.filter != nil {
		decided.rule = Filter
	}
	return decided
}

// shortage names the step after which too little of an agent is left for a subscription.
func (c *cycle) shortage(agent *agent, sub *subscription) Rule {
	switch {
	case agent.free.IsEmpty():
		return NothingFree
	case !sub.minimum.accepts(c.selector.free(agent, everything)):
		return Minimum
	case !sub.minimum.accepts(c.selector.free(agent, scope{role: sub.role})):
		return Reserved
	default:
		return Capability
	}
}

// applyQuota cuts the plain resources that a subscription can see, and says
// whether enough is left. What goes toward guarantees is kept whatever the
// headroom. The rest must be within the limits, and then within what the cluster
// can spare.
func (c *cycle) applyQuota(visible *portion, sub *subscription) Rule {
	var owed quantity.Vector
	if c.stage == guaranteeStage {
		owed = c.quota.Owed(sub.holder)
		if !owed.Overlaps(&visible.Plain) {
			return notOwed
		}
	}
	c.cut.apply(visible, &owed, &c.quota, sub.holder)
	switch {
	case c.stage == guaranteeStage && c.cut.owed.IsEmpty():
		return notOwed
	case sub.minimum.acceptsWithPlain(visible, &c.cut.plain):
		return Eligible
	case sub.minimum.acceptsWithPlain(visible, &c.cut.withinLimits):
		return Headroom
	default:
		return Limit
	}
}

// grant carries out a decision. The subscription holds the offer from now on, and
// it counts at once toward shares, quota and headroom.
func (c *cycle) grant(agent *agent, sub *subscription, decided decision) {
	offer := decided.offer
	var owed quantity.Vector
	if decided.cut != nil {
		owed = decided.cut.owed
	}
	held := c.holdingOf(sub, agent)
	isOnlyOffer := held.parts[offered].IsEmpty() || held.isAsOffered && held.offerCycle == c.number
	held.add(offered, offer.resources)
	held.isAsOffered = isOnlyOffer

	usage := c.charge(held, offer)
	c.tree.Count(sub.node)
	c.quota.Grant(sub.holder, &offer.Plain, &owed, usage)
	c.addToOffers(held, offer)
	c.setFree(agent, offer.leftOf(agent.free))
}

// addToOffers adds a grant to the cycle's one offer for a framework, role and agent.
func (c *cycle) addToOffers(held *holding, granted *portion) {
	sub := held.subscription
	resources := sub.offerOf(granted, held.agent.inventory)
	if held.offerCycle == c.number {
		earlier := &c.offers[held.offerPlace]
		earlier.Resources = earlier.Resources.Add(resources)
		c.recent.record(held, earlier.Resources)
		return
	}
	if c.offers == nil {
		c.offers = make([]Offer, 0, max(c.agents.count(), min(2*c.agents.count(), c.lastCount+c.lastCount/8)))
		c.recent.makeRoom(cap(c.offers))
	}
	held.offerCycle, held.offerPlace = c.number, int32(len(c.offers))
	c.offers = append(c.offers, Offer{Framework: sub.framework.id, Role: sub.role, Agent: held.agent.id, Resources: resources})
	c.recent.record(held, resources)
}
