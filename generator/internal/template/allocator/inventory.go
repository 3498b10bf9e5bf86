package allocator

import (
	"fmt"
	"slices"
	"strings"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/value/fixed"
	"github.com/allot/allot/internal/value/quantity"
	roles "github.com/allot/allot/internal/value/role"
)

// maxAmount is the most of one scalar on an agent. Up to there a float64 holds
// thousandths exactly, so cutting a resource down to a quota is exact.
const maxAmount = 1_000_000_000_000

// An inventory is an agent's total and what follows from it alone. It is never
// written, so agents whose totals are identical may share one.
type inventory struct {
	features features
	// owners are the roles that have reservations, sorted.
	owners []string
	// total has one copy of each shared volume.
	total portion
	// refined is the part that has a stack of reservations.
	refined sdk.Resources
}

// noInventory is that of an agent before it is added and after it is removed.
var noInventory = &inventory{}

// newInventory checks a total that is to replace another, and returns its inventory.
func (a *Allocator) newInventory(replaced *inventory, total sdk.Resources) (*inventory, error) {
	if a.lastInventory == nil || !a.lastInventory.total.resources.Identical(total) {
		made, err := inventoryOf(total)
		if err != nil {
			return nil, err
		}
		a.lastInventory = made
	}
	others := a.tree.Total()
	others.Sub(&replaced.total.scalars)
	if !others.CanAdd(&a.lastInventory.total.scalars) {
		return nil, fmt.Errorf("the cluster's total would pass the largest amount, %s", fixed.String(fixed.Max))
	}
	return a.lastInventory, nil
}

func inventoryOf(total sdk.Resources) (*inventory, error) {
	made := &inventory{refined: total.Filter(isRefined)}
	made.total.measure(total)
	made.total.countMembers() // Nothing writes to the inventory after this.
	for name, amount := range made.total.scalars.All() {
		if amount > maxAmount*fixed.One {
			return nil, fmt.Errorf("%s of %.80q is past the limit of 10^12 on one agent", fixed.String(amount), name)
		}
	}
	for resource, copies := range total.Counts() {
		switch {
		case resource.AllocationRole() != "":
			return nil, fmt.Errorf("its total has %v, which is allocated to a role", resource)
		case resource.IsShared() && copies > 1:
			return nil, fmt.Errorf("its total has %d copies of the shared volume %v", copies, resource)
		case resource.IsReserved():
			made.owners = append(made.owners, resource.ReservationRole())
		}
		made.features |= when(resource.IsRevocable(), revocableFeature) | when(resource.IsShared(), sharedFeature)
	}
	made.features |= when(!made.refined.IsEmpty(), refinedFeature)
	slices.Sort(made.owners)
	made.owners = slices.Compact(made.owners)
	return made, nil
}

func isRefined(resource sdk.Resource) bool {
	// Only a nested role can refine a reservation, and that test copies nothing.
	return strings.Contains(resource.ReservationRole(), "/") && len(resource.Reservations()) > 1
}

// countOwnersAbove returns how many of the owners' reservations a role may use.
func (i *inventory) countOwnersAbove(role string) int {
	count := 0
	for _, owner := range i.owners {
		if roles.Within(role, owner) {
			count++
		}
	}
	return count
}

// forEachOwner calls book with the scalars that are reserved for each role.
func (i *inventory) forEachOwner(book func(role string, amounts *quantity.Vector)) {
	switch len(i.owners) {
	case 0:
	case 1:
		book(i.owners[0], &i.total.Reserved)
	default:
		for owner, reserved := range i.total.resources.Reserved().ByReservationRole() {
			amounts := scalars(reserved)
			book(owner, &amounts)
		}
	}
}

// setInventory gives an agent another total.
func (a *Allocator) setInventory(agent *agent, replacement *inventory) {
	total := a.tree.Total()
	total.Sub(&agent.total.scalars)
	total.Add(&replacement.total.scalars)
	a.tree.SetTotal(total)

	agent.forEachOwner(a.ledger.Unreserve)
	replacement.forEachOwner(a.ledger.Reserve)

	a.setFree(agent, nothing)
	agent.inventory = replacement
	agent.hasRevocable = replacement.features&revocableFeature != 0
	agent.barriers = a.agentBarriers(agent)
	a.recountFree(agent)
}

// setFree records what is free on an agent, which is a part of its total.
func (a *Allocator) setFree(agent *agent, free sdk.Resources) {
	if agent.hasRevocable {
		before, after := scalars(agent.free.Revocable()), scalars(free.Revocable())
		a.ledger.ReplaceFreeRevocable(&before, &after)
	}
	// With several holdings it hardly ever is, and the total need not be read.
	agent.allFree = agent.holdings.len() <= 1 && free.Equal(agent.total.resources)
	if agent.allFree {
		free = agent.total.resources // Agents may share its memory.
	}
	agent.free = free
	a.shortcuts.agentChanged(agent)
}

// recountFree works out what is free from the total and the holdings.
func (a *Allocator) recountFree(agent *agent) {
	free := agent.total.resources
	agent.overcommitted = false
	for _, holding := range agent.holdings.values {
		held := holding.all().NonShared()
		if !free.Contains(held) {
			agent.overcommitted = true
		}
		free = free.Sub(held)
	}
	a.setFree(agent, free)
}

// makeFree makes resources that are no longer held free again.
//
// A caller's resources may equal the agent's and still differ from them, in how a
// volume is mounted or in unknown fields. None of that may reach later offers, so
// unless asOffered says that they come from the allocator, the total's are used.
func (a *Allocator) makeFree(agent *agent, resources sdk.Resources, asOffered bool) {
	if agent.overcommitted {
		a.recountFree(agent)
		return
	}
	free := agent.free.Add(resources.NonShared())
	if !asOffered && free.Len() > agent.free.Len() {
		free = partOf(agent.total.resources, free)
	}
	a.setFree(agent, free)
}

// partOf returns the resources of whole that equal some that it contains.
func partOf(whole, some sdk.Resources) sdk.Resources { return whole.Sub(without(whole, some)) }
