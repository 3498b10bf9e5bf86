package allocator

import (
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/quantity"
)

// charge makes a seat and its roles pay for r. The seat pays already for the
// shared volumes in kept, and a role pays once for each volume on an agent.
func (a *Allocator) charge(h *holding, r, kept sdk.Resources) {
	s, g, forRole := h.seat, h.agent, r
	if volumes := r.Shared(); !volumes.IsEmpty() {
		r, forRole = apartFrom(r, kept), apartFrom(r, g.shared[s.role])
		put(&g.shared, s.role, g.shared[s.role].Add(volumes))
	}
	amounts := scalars(r)
	a.tree.Charge(s.node, &amounts)
	all, plain, reserved := classify(forRole)
	for n := s.node.Parent(); n != nil; n = n.Parent() {
		a.tree.Charge(n, &all)
	}
	s.account.heldPlain.Add(&plain)
	a.books.heldReserved.Add(&reserved)
}

// chargePlain is charge for resources whose scalars are all plain and not shared.
func (a *Allocator) chargePlain(s *seat, amounts *quantity.Vector) {
	for n := s.node; n != nil; n = n.Parent() {
		a.tree.Charge(n, amounts)
	}
	s.account.heldPlain.Add(amounts)
}

// refund undoes charge.
func (a *Allocator) refund(h *holding, r, kept sdk.Resources) {
	s, g, forRole := h.seat, h.agent, r
	if volumes := r.Shared(); !volumes.IsEmpty() {
		if g.shared[s.role] = g.shared[s.role].Sub(volumes); g.shared[s.role].IsEmpty() {
			delete(g.shared, s.role)
		}
		r, forRole = apartFrom(r, kept), apartFrom(r, g.shared[s.role])
	}
	amounts := scalars(r)
	a.tree.Refund(s.node, &amounts)
	all, plain, reserved := classify(forRole)
	for n := s.node.Parent(); n != nil; n = n.Parent() {
		a.tree.Refund(n, &all)
	}
	s.account.heldPlain.Sub(&plain)
	a.books.heldReserved.Sub(&reserved)
}

// apartFrom leaves out the volumes that other copies pay for.
func apartFrom(r, volumes sdk.Resources) sdk.Resources {
	return r.Filter(func(one sdk.Resource) bool { return volumes.Count(one) == 0 })
}

// classify returns r's scalars, and those of them that are plain and reserved.
func classify(r sdk.Resources) (all, plain, reserved quantity.Vector) {
	all = scalars(r)
	if common := r.Filter(isCommon); common.Len() < r.Len() {
		return all, scalars(common), scalars(r.Reserved())
	}
	return all, all, reserved
}

// isCommon reports whether r is plain, given that it is a scalar. Plain
// resources are the only ones that quota cuts.
func isCommon(r sdk.Resource) bool { return !r.IsReserved() && !r.IsRevocable() }
