package allocator

import (
	"fmt"
	"slices"
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/drf"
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
func (a *Allocator) Allocate() []Offer { return a.cycle(a.roster.sorted(a.options.CompareAgents)) }

// AllocateFrom is [Allocator.Allocate] for only the given agents, in that order
// unless [Options].Shuffle permutes it. It suits an agent that has just joined
// or been freed, and takes no time for the others. Shares and headroom are
// still those of the whole cluster.
func (a *Allocator) AllocateFrom(agents ...string) ([]Offer, error) {
	list, listed := make([]*agent, len(agents)), map[string]bool{}
	for i, id := range agents {
		var err error
		if list[i], err = a.agent(id); err != nil {
			return nil, err
		} else if listed[id] {
			return nil, fmt.Errorf("agent %.80q is listed twice", id)
		}
		listed[id] = true
	}
	return a.cycle(list), nil
}

func (a *Allocator) cycle(all []*agent) []Offer {
	c := &cycle{Allocator: a, now: a.now(), forGuarantees: true}
	agents := c.gather(all)
	if c.expected > 0 {
		c.prepare()
	}
	c.stage(agents)
	c.endGuarantees()
	c.stage(agents)
	return c.offers
}

// A cycle is the state of one call of Allocate.
type cycle struct {
	*Allocator
	now time.Time
	headroom
	forGuarantees bool // in the first stage
	offers        []Offer
	expected      int              // about how many offers there will be
	early         map[*holding]int // the first stage's offers, by their place in offers

	// Scratch space for the agent at hand.
	shelf     shelf
	candidate candidate
	order     []int32
	fetched   int // of no use but to keep the reads of fetch
}

// gather expires filters. It returns the active agents, with nil for each that
// cannot make an offer.
func (c *cycle) gather(all []*agent) []*agent {
	agents := make([]*agent, 0, len(all))
	for _, g := range all {
		switch c.expireFilters(g, c.now); {
		case g.inactive:
		case g.free.IsEmpty() || g.quiet == c.era+1:
			agents = append(agents, nil)
		default:
			agents, c.expected = append(agents, g), c.expected+1
		}
	}
	return agents
}

// prepare works out headroom and the floor, and fills the queue guaranteed.
func (c *cycle) prepare() {
	c.headroom = c.Allocator.headroom()
	if c.floorEra != c.era {
		c.floor, c.floorEra = nil, c.era
		c.stopped.reset()
		for n := c.tree.Next(nil, anyAgent); n != nil; n = c.tree.Next(n, anyAgent) {
			c.floor.include(n.Value.minimum)
		}
	}
	for _, acc := range c.quotas {
		if acc.running = acc.consumed(); !c.stopped.covers(acc) {
			c.stopped.reset()
		}
	}
	for _, acc := range c.quotas {
		if !acc.running.Contains(&acc.guarantees) {
			c.enqueueRole(acc, guaranteed)
		}
	}
}

// anyAgent is the lane that every eligible seat is in.
const anyAgent drf.Lanes = 1

// enqueueRole moves the seats of an account's own role to a queue.
func (c *cycle) enqueueRole(acc *account, q queue) {
	for n := range c.tree.Entry(acc.role).Members() {
		n.Value.enqueue(q)
	}
}

func (c *cycle) endGuarantees() {
	c.forGuarantees = false
	lane := guaranteed.lanes(anyAgent)
	for n := c.tree.Next(nil, lane); n != nil; n = c.tree.Next(n, lane) {
		n.Value.enqueue(unlimited)
	}
}

func (c *cycle) stage(agents []*agent) {
	c.order = slices.Grow(c.order[:0], len(agents))
	for i := range agents {
		c.order = append(c.order, int32(i))
	}
	if order := c.order; c.options.Shuffle != nil {
		c.options.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	}
	var batch [32]*agent
	for some := range slices.Chunk(c.order, len(batch)) {
		if c.forGuarantees && c.tree.Next(nil, guaranteed.lanes(anyAgent)) == nil {
			return
		}
		for _, g := range c.fetch(batch[:0], agents, some) {
			c.visit(g)
		}
	}
}

// fetch appends those of some agents that are worth a visit. In a large cluster
// and a random order each is far off in memory, and the reads of this short
// loop overlap, where those of the visits would wait in turn.
func (c *cycle) fetch(batch, agents []*agent, some []int32) []*agent {
	for _, i := range some {
		if g := agents[i]; g != nil && !g.free.IsEmpty() {
			c.fetched += len(g.holdings.list) + len(g.holdings.first.filters) + g.holdings.first.offered.Len()
			batch = append(batch, g)
		}
	}
	return batch
}
