package cluster

import (
	"maps"
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/value/fixed"
)

// A flat dump says how much a task uses, but not from which reservations. So
// what is free for a role lies between two bounds. Each is reached by charging
// the tasks, as far as their roles allow, to other reservations that have room.

// leastFree returns what is free if tasks use as much as they can of what the role may use.
func (a *Agent) leastFree(role string) sdk.Resources {
	if !a.ReservationsInUseUnknown {
		return a.Free()
	}
	usable := func(r sdk.Resource) bool { return r.IsAllocatableTo(role) }
	charges := a.charges()
	charges.move(not(usable), usable)
	// This leaves the role's sum alone, and is the worst case for a need such as cpus(*):1.
	charges.move(sdk.Resource.IsReserved, not(sdk.Resource.IsReserved))
	return charges.free
}

// mostFree returns what is free if tasks use as little as they can of what the role may use.
func (a *Agent) mostFree(role string) sdk.Resources {
	switch {
	case a.UseUnknown:
		return a.Total
	case !a.ReservationsInUseUnknown:
		return a.Free()
	}
	usable := func(r sdk.Resource) bool { return r.IsAllocatableTo(role) }
	charges := a.charges()
	charges.move(usable, not(usable))
	return charges.free
}

func not(test func(sdk.Resource) bool) func(sdk.Resource) bool {
	return func(r sdk.Resource) bool { return !test(r) }
}

// charges is one way in which an agent's tasks may be using its reservations.
type charges struct {
	// used is by role, and is allocated to none.
	used map[string]sdk.Resources
	free sdk.Resources
}

func (a *Agent) charges() *charges {
	c := &charges{used: map[string]sdk.Resources{}, free: a.Free()}
	for holder := range a.users() {
		c.used[holder.Role] = c.used[holder.Role].Add(holder.Resources.Scalars().Unallocate())
	}
	return c
}

// move charges what is used of some reservations to others, as far as those have room.
func (c *charges) move(from, to func(sdk.Resource) bool) {
	// A role that is not known may use anything, so it goes last, after those with less choice.
	for _, role := range slices.Backward(slices.Sorted(maps.Keys(c.used))) {
		for piece := range c.used[role].Filter(from).All() {
			taken, missing := takeScalar(c.free.Filter(to), piece, role)
			moved, err := piece.Shrink(fixed.Float(piece.Thousandths() - missing))
			if err != nil {
				continue // The piece is a whole disk, so there is no doubt about it.
			}
			c.used[role] = c.used[role].Sub(sdk.Of(moved)).Add(taken)
			c.free = c.free.Sub(taken).Add(sdk.Of(moved))
		}
	}
}
