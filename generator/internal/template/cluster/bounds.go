package cluster

import (
	"slices"
	"strings"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/value/fixed"
	roles "github.com/allot/allot/internal/value/role"
)

// Dumps leave some things open: which reservations a task uses, under which role
// the rest is used, and what is in doubt. So what a role can have lies between two
// bounds. This file gives the cluster in which each is reached, and the answers are
// worked out on those as if nothing were open.

// unknownRegion is the master's region in the worst case, in which every agent with a domain is remote.
const unknownRegion = "(unknown)"

// worstFor returns c with all that is open settled against some roles.
func (c *Cluster) worstFor(names ...string) *Cluster {
	if c.isSettled() {
		return c
	}
	worst := *c
	if c.regionUnknown && c.Domain.IsZero() {
		worst.Domain.Region = unknownRegion
	}
	worst.Agents = slices.Clone(c.Agents)
	for i := range worst.Agents {
		worst.Agents[i] = worst.Agents[i].worstFor(names...)
	}
	if at := slices.IndexFunc(names, c.hasOwnQuota); at >= 0 {
		worst.chargeUnknownUseTo(names[at])
	}
	return &worst
}

// bestFor returns c with all that is open settled in favour of a role.
func (c *Cluster) bestFor(role string) *Cluster {
	best := *c
	best.Agents = slices.Clone(c.Agents)
	for i := range best.Agents {
		best.Agents[i] = best.Agents[i].bestFor(role)
	}
	return &best
}

// isSettled reports whether the two bounds are sure to be the same.
func (c *Cluster) isSettled() bool {
	return !c.regionUnknown && !slices.ContainsFunc(c.Agents, func(a Agent) bool {
		return a.UseUnknown || a.ReservationsInUseUnknown || !a.Unattributed.IsEmpty() || !a.Total.ReservedTo(HiddenRole).IsEmpty()
	})
}

// hasOwnQuota reports whether quota binds or serves a role.
func (c *Cluster) hasOwnQuota(role string) bool {
	if isNested(role) && !c.Options.NestedQuota {
		return false
	}
	for name := range lineage(role) {
		if c.Role(name).HasQuota() {
			return true
		}
	}
	return false
}

// chargeUnknownUseTo gives a role all use whose role is not known, or as much of it as a list of roles allows.
func (c *Cluster) chargeUnknownUseTo(role string) {
	top, _, _ := strings.Cut(role, "/")
	allowed := c.roleUse[top]
	for i := 0; i < len(c.Agents) && !allowed.IsEmpty(); i++ {
		for holder := range c.Agents[i].users() {
			if roles.Within(holder.Role, top) {
				allowed = allowed.Sub(Count(holder.Resources))
			}
		}
	}
	for i := range c.Agents {
		// What is reserved for a role below it counts against its quota, and is of no use to it.
		c.Agents[i].revealHidden(func(hidden sdk.Resources) sdk.Resources {
			below, err := hidden.ToUnreserved().PushReservation(sdk.StaticReservation(role + "/" + HiddenRole))
			if err != nil {
				return hidden // No role is below "*".
			}
			return below
		})
		c.Agents[i].editUsers(func(holder *Holder) {
			if holder.Role != "" {
				return
			}
			charged := holder.Resources.AllocatableTo(role)
			if c.Agents[i].mayBeGone && holder.ID == "" {
				charged = charged.Sub(c.Agents[i].InDoubt)
			}
			if c.roleUse != nil {
				charged, _ = take(charged, scalarsOf(allowed), role)
				allowed = allowed.Sub(Count(charged))
			}
			holder.Resources = holder.Resources.Sub(charged).Add(allocated(charged, role))
		})
	}
}

// editUsers lets edit change each task, executor and part of what is unattributed.
// The agent then shares none of them with its copies.
func (a *Agent) editUsers(edit func(*Holder)) {
	a.Tasks, a.Executors = slices.Clone(a.Tasks), slices.Clone(a.Executors)
	for i := range a.Tasks {
		edit(&a.Tasks[i].Holder)
	}
	for i := range a.Executors {
		edit(&a.Executors[i])
	}
	// A role that is not known may use anything, so it goes last, after those with less choice.
	parts := a.unattributed()
	a.Unattributed = sdk.Resources{}
	for _, part := range slices.Backward(parts) {
		edit(&part)
		a.Unattributed = a.Unattributed.Add(part.Resources)
	}
}

// worstFor returns the agent with its tasks using as much as they can of what the roles may use.
func (a Agent) worstFor(names ...string) Agent {
	if !a.ReservationsInUseUnknown {
		return a
	}
	for _, role := range names {
		usable := func(r sdk.Resource) bool { return r.IsAllocatableTo(role) }
		if !a.Total.Reserved().Filter(usable).IsEmpty() {
			a.recharge(not(usable), usable)
		}
	}
	// This leaves each role's sum alone. It is the worst case for quota, and for a need such as cpus(*):1.
	a.recharge(sdk.Resource.IsReserved, not(sdk.Resource.IsReserved))
	return a
}

// bestFor returns the agent with nothing in doubt, and its tasks using as little as
// they can of what the role may use.
func (a Agent) bestFor(role string) Agent {
	a.Unattributed = a.Unattributed.Sub(a.InDoubt)
	if a.UseUnknown {
		a.Unattributed = sdk.Resources{}
	}
	a.InDoubt, a.UseUnknown = sdk.Resources{}, false

	// What is hidden may be reserved for the role, or be unreserved if nothing else is.
	if role != "*" || a.Total.Unreserved().IsEmpty() {
		a.revealHidden(sdk.Resources.ToUnreserved)
	}
	if a.ReservationsInUseUnknown {
		usable := func(r sdk.Resource) bool { return r.IsAllocatableTo(role) }
		a.recharge(usable, not(usable))
	}
	return a
}

// revealHidden gives what is reserved for [HiddenRole] other reservations, used or not.
func (a *Agent) revealHidden(reveal func(sdk.Resources) sdk.Resources) {
	revealed := func(resources sdk.Resources) sdk.Resources {
		hidden := resources.ReservedTo(HiddenRole)
		return resources.Sub(hidden).Add(reveal(hidden))
	}
	if !a.Total.ReservedTo(HiddenRole).IsEmpty() {
		a.Total = revealed(a.Total)
		a.editUsers(func(holder *Holder) { holder.Resources = revealed(holder.Resources) })
	}
}

func not(test func(sdk.Resource) bool) func(sdk.Resource) bool {
	return func(r sdk.Resource) bool { return !test(r) }
}

// recharge charges what is used of some reservations to others, as far as those have
// room and the users' roles allow.
func (a *Agent) recharge(from, to func(sdk.Resource) bool) {
	free := a.Free().Scalars()
	a.editUsers(func(holder *Holder) {
		used := holder.Resources.Unallocate()
		for piece := range used.Scalars().Filter(from).All() {
			taken, missing := takeScalar(free.Filter(to), piece, holder.Role)
			moved, err := piece.Shrink(fixed.Float(piece.Thousandths() - missing))
			if err != nil {
				continue // The piece is a whole disk, so there is no doubt about it.
			}
			used = used.Sub(sdk.Of(moved)).Add(taken)
			free = free.Sub(taken).Add(sdk.Of(moved))
		}
		holder.Resources = allocated(used, holder.Role)
	})
}

// allocated returns resources with a holder's role on them. That role is valid, or else empty.
func allocated(resources sdk.Resources, role string) sdk.Resources {
	if withRole, err := resources.Allocate(role); err == nil {
		return withRole
	}
	return resources
}
