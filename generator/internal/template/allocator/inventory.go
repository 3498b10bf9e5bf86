package allocator

import (
	"fmt"
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/fixed"
	"github.com/allot/allot/internal/quantity"
	"github.com/allot/allot/internal/role"
)

// maxAmount is the most of one scalar on an agent. Up to there a float64 holds
// thousandths exactly, so cutting a resource down to a quota is exact.
const maxAmount = 1_000_000_000_000

// An inventory is an agent's total and what follows from it alone. It is never
// written, so agents may share one.
type inventory struct {
	total    sdk.Resources // with one copy of each shared volume
	all      view          // of total
	scalars  quantity.Vector
	features features
	refined  sdk.Resources // the part that has a stack of reservations
	owners   []string      // the roles that have reservations, sorted
	// hasVolumes says that equal resources cannot stand in for these, since
	// equal volumes may differ in how they are mounted.
	hasVolumes bool
}

func (a *Allocator) inventoryOf(total sdk.Resources) (*inventory, error) {
	if last := a.lastInventory; last != nil && !last.hasVolumes && last.total.Equal(total) {
		return last, nil
	}
	inv := &inventory{total: total, scalars: scalars(total), hasVolumes: !total.PersistentVolumes().IsEmpty()}
	for name, amount := range inv.scalars.All() {
		if amount > maxAmount*fixed.One {
			return nil, fmt.Errorf("%s of %.80q is past the limit of 10^12 on one agent", fixed.String(amount), name)
		}
	}
	owners := map[string]bool{}
	for r, copies := range total.Counts() {
		switch {
		case r.AllocationRole() != "":
			return nil, fmt.Errorf("its total has %v, which is allocated to a role", r)
		case r.IsShared() && copies > 1:
			return nil, fmt.Errorf("its total has %d copies of the shared volume %v", copies, r)
		case r.IsReserved():
			owners[r.ReservationRole()] = true
		}
		inv.features |= when(r.IsRevocable(), revocableFeature) | when(r.IsShared(), sharedFeature)
	}
	inv.all.set(total)
	inv.owners = sortedKeys(owners)
	inv.refined = total.Filter(isRefined)
	inv.features |= when(!inv.refined.IsEmpty(), refinedFeature)
	a.lastInventory = inv
	return inv, nil
}

func isRefined(r sdk.Resource) bool {
	return topLevel(r.ReservationRole()) != r.ReservationRole() && len(r.Reservations()) > 1
}

// isCommon reports whether nothing in the total is reserved, revocable or shared.
func (inv *inventory) isCommon() bool { return inv.features == 0 && len(inv.owners) == 0 }

// reservesFor reports whether the total has a reservation that a role may use.
func (inv *inventory) reservesFor(name string) bool {
	return slices.ContainsFunc(inv.owners, func(owner string) bool { return role.Within(name, owner) })
}

// without returns a part of the total, less the hidden features.
func (inv *inventory) without(hidden features, part sdk.Resources) sdk.Resources {
	if hidden &= inv.features; hidden&revocableFeature != 0 {
		part = part.NonRevocable()
	}
	if hidden&sharedFeature != 0 {
		part = part.NonShared()
	}
	if hidden&refinedFeature != 0 {
		part = part.Sub(inv.refined)
	}
	return part
}

// checkTotal reports whether the cluster can take an inventory in place of another.
func (a *Allocator) checkTotal(before, after *inventory) error {
	total := a.tree.Total()
	if total.Sub(&before.scalars); !total.CanAdd(&after.scalars) {
		return fmt.Errorf("the cluster's total would pass the largest amount, %s", fixed.String(fixed.Max))
	}
	return nil
}

// noInventory is that of an agent before it is added and after it is removed.
var noInventory = &inventory{}

// restock gives an agent another total.
func (a *Allocator) restock(g *agent, inv *inventory) {
	total := a.tree.Total()
	total.Sub(&g.scalars)
	total.Add(&inv.scalars)
	a.tree.SetTotal(total)

	a.bookReservations(g.inventory, (*quantity.Vector).Sub)
	a.bookReservations(inv, (*quantity.Vector).Add)
	a.setFree(g, sdk.Resources{})
	g.inventory = inv
	g.barriers = a.barriersOf(g)
	a.recountFree(g)
}

func (a *Allocator) bookReservations(inv *inventory, book func(sum, amounts *quantity.Vector)) {
	if len(inv.owners) == 0 {
		return
	}
	for owner, reserved := range inv.total.Reserved().ByReservationRole() {
		amounts, acc := scalars(reserved), a.account(owner)
		book(&a.books.reserved, &amounts)
		book(&acc.reserved, &amounts)
		a.closeIfIdle(acc)
	}
}

// setFree records what is free on an agent, which is a part of its total.
func (a *Allocator) setFree(g *agent, free sdk.Resources) {
	if g.features&revocableFeature != 0 {
		before, after := scalars(g.free.Revocable()), scalars(free.Revocable())
		a.books.freeRevocable.Sub(&before)
		a.books.freeRevocable.Add(&after)
	}
	g.free, g.quiet, g.untouched = free, 0, free.Equal(g.total)
	if g.untouched {
		g.free = g.total // in memory that agents share
	}
}

// recountFree works out what is free from the total and the holdings.
func (a *Allocator) recountFree(g *agent) {
	free := g.total
	g.overcommitted = false
	for _, h := range g.holdings.list {
		held := h.held().NonShared()
		g.overcommitted = g.overcommitted || !free.Contains(held)
		free = free.Sub(held)
	}
	a.setFree(g, free)
}
