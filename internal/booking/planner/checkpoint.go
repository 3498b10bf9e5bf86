package planner

import (
	"cmp"
	"slices"
)

// A Change is what happened to one booking. Before is nil if it is new, and
// After is nil if it was deleted or has expired.
type Change struct{ Before, After *Booking }

// A Checkpoint remembers how a planner was, at a cost that grows only with what
// changes. Checkpoints nest, and must be closed innermost first.
type Checkpoint struct {
	planner   *Planner
	outer     *Checkpoint
	before    map[ID]*Booking // before has what each id that was touched had then, or nil.
	lastOrder int64
	outages   outages
}

// Checkpoint opens a checkpoint, which Keep or Undo closes.
func (p *Planner) Checkpoint() *Checkpoint {
	p.checkpoint = &Checkpoint{planner: p, outer: p.checkpoint, before: map[ID]*Booking{}, lastOrder: p.lastOrder, outages: p.outages}
	return p.checkpoint
}

// note tells c and the checkpoints around it what an id has before it changes.
func (c *Checkpoint) note(id ID, before *Booking) {
	for ; c != nil; c = c.outer {
		if _, known := c.before[id]; !known {
			c.before[id] = before
		}
	}
}

// Keep closes the checkpoint, and leaves the planner as it is.
func (c *Checkpoint) Keep() { c.planner.checkpoint = c.outer }

// Undo closes the checkpoint, and makes the planner as it was.
func (c *Checkpoint) Undo() {
	p := c.planner
	p.checkpoint = c.outer
	for id := range c.before {
		p.put(id, nil)
	}
	p.useOutages(c.outages)
	for id, before := range c.before {
		p.put(id, before)
	}
	p.lastOrder = c.lastOrder
}

// Changes returns how the bookings of a planner differ from those at the
// checkpoint, oldest first. It is the checkpoint's own planner, or one that
// Reconfigure has made from that.
func (c *Checkpoint) Changes(current *Planner) []Change {
	var changes []Change
	compare := func(before, after *Booking) {
		if before != after && (before == nil || after == nil || before.Order != after.Order || !before.Equal(after)) {
			changes = append(changes, Change{before, after})
		}
	}
	for id, before := range c.before {
		compare(before, current.bookings[id])
	}
	if current != c.planner {
		for id, before := range c.planner.bookings {
			if _, touched := c.before[id]; !touched {
				compare(before, current.bookings[id])
			}
		}
		for id, after := range current.bookings {
			if _, touched := c.before[id]; !touched && c.planner.bookings[id] == nil {
				compare(nil, after)
			}
		}
	}
	slices.SortFunc(changes, func(a, b Change) int {
		return cmp.Compare(cmp.Or(a.Before, a.After).Order, cmp.Or(b.Before, b.After).Order)
	})
	return changes
}
