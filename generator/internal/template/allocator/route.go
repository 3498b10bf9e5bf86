package allocator

// A cycle is quick because it does not try seats that are bound to fail. All
// here is such a shortcut, and changes no decision.

import (
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/drf"
	"github.com/allot/allot/internal/quantity"
)

// A route is the seats that are worth trying on an agent.
type route struct {
	lane    drf.Lanes // none, if no seat is
	owners  []*node   // if not nil, only the seats below these are
	byQuota bool      // whether it may leave out a seat that only quota stops
}

func (r *route) next(tree *drf.Tree[*seat], after *node) *node {
	switch {
	case r.lane == 0:
		return nil
	case r.owners != nil:
		return tree.NextBelow(after, r.lane, r.owners)
	}
	return tree.Next(after, r.lane)
}

func (c *cycle) route(g *agent) route {
	free, lane := &c.shelf.whole, g.barriers.lane()
	if !c.floor.accepts(&free.all) {
		return route{}
	} else if c.forGuarantees && !free.plain.Overlaps(&c.need) {
		return route{byQuota: true}
	} else if c.forGuarantees {
		return route{lane: guaranteed.lanes(lane), byQuota: true}
	}
	r, plain := route{lane: lane}, free.plain
	if spare, bounded := c.spare(); bounded && !spare.Contains(&plain) {
		plain.Cap(&spare)
		r.byQuota = true
	}
	if len(c.stopped.seats) > 0 && !c.stopped.mightTake(free, &plain) {
		r.lane, r.byQuota = unlimited.lanes(lane), true
	}
	if r.byQuota && !c.floor.acceptsCut(free, &plain) {
		r.lane = 0
	} else if len(g.owners) > 0 && !c.floor.acceptsCut(c.shelf.unreserved(0), &plain) {
		r.owners = c.nodesOf(g.owners)
	}
	return r
}

// nodesOf returns a list, never nil, of the roles that are in the tree.
func (c *cycle) nodesOf(roles []string) []*node {
	nodes := make([]*node, 0, len(roles))
	for _, role := range roles {
		if n := c.tree.Find(role); n != nil {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// stopped is the seats that a limit has stopped in the second stage. What is
// left of a limit only falls during a cycle, so one sum can rule them all out.
type stopped struct {
	seats   []*seat
	ceiling quantity.Limits // none of them has more left
	floor   minimum         // none of them accepts less
}

func (st *stopped) add(s *seat, left quantity.Limits) {
	if len(st.seats) == 0 {
		st.ceiling = left
	}
	st.seats, st.ceiling, s.stopped = append(st.seats, s), st.ceiling.Widen(left), true
	st.floor.include(s.minimum)
	s.enqueue(everyone)
}

func (st *stopped) mightTake(free *view, plain *quantity.Vector) bool {
	allowed := st.ceiling.Cap(plain)
	return st.floor.acceptsCut(free, &allowed)
}

// A shelf keeps the views of one agent that many seats share.
type shelf struct {
	agent *agent
	whole view
	open  [featureSets]view // what is unreserved, by the features that are hidden
	known [featureSets]bool
	own   view // the last one for a seat that may use a reservation
}

func (sh *shelf) load(g *agent) {
	sh.agent, sh.known = g, [featureSets]bool{}
	sh.whole.set(g.free)
}

func (sh *shelf) unreserved(hidden features) *view {
	if !sh.known[hidden] {
		sh.open[hidden].set(sh.agent.without(hidden, sh.whole.resources.Unreserved()))
		sh.known[hidden] = true
	}
	return &sh.open[hidden]
}

// viewFor returns what a seat may have. It is good until the next call.
func (sh *shelf) viewFor(s *seat) *view {
	switch g := sh.agent; {
	case len(g.owners) == 0 && s.hidden&g.features == 0:
		return &sh.whole
	case !g.reservesFor(s.role):
		return sh.unreserved(s.hidden & g.features)
	default:
		sh.own.set(g.visibleTo(s))
		return &sh.own
	}
}

func (g *agent) visibleTo(s *seat) sdk.Resources {
	return g.without(s.hidden, g.free.AllocatableTo(s.role))
}
