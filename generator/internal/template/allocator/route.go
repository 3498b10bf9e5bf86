package allocator

// A cycle is quick because it does not try seats that are bound to fail. All
// here is such a shortcut, and changes no decision.

import (
	"github.com/allot/allot/internal/drf"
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
	free, lane := c.shelf.whole, g.barriers.lane()
	switch {
	case !c.floor.accepts(&free.all):
		return route{}
	case c.forGuarantees && !free.plain.Overlaps(&c.need):
		return route{byQuota: true}
	case c.forGuarantees:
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
