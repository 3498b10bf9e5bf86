package bridge

import (
	"cmp"
	"iter"
	"path"
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
)

// Capacity returns what a plan can promise of an allocator's cluster: the scalars
// that are neither reserved nor revocable, on the agents that make offers. Nothing
// else can meet a guarantee, so [allocator.Allocator.Total] would promise too much.
func Capacity(of *allocator.Allocator) sdk.ResourceQuantities {
	var capacity sdk.ResourceQuantities
	for agent := range offeringAgents(of) {
		capacity = capacity.Add(plain(agent.Total))
	}
	return capacity
}

func plain(resources sdk.Resources) sdk.ResourceQuantities {
	return resources.Unreserved().NonRevocable().ScalarQuantities()
}

func offeringAgents(a *allocator.Allocator) iter.Seq[allocator.AgentStatus] {
	return func(yield func(allocator.AgentStatus) bool) {
		if a == nil {
			return
		}
		for _, id := range a.Agents() {
			agent, _ := a.Agent(id) // The id is one of the allocator's own.
			if agent.Active && !agent.Down && !yield(agent) {
				return
			}
		}
	}
}

// shortfall returns how much of what the bookings' roles still need is not free.
func (b *Bridge) shortfall() sdk.ResourceQuantities {
	var unmet, free sdk.ResourceQuantities
	for role := range b.guarantees {
		status, _ := b.allocator.Role(role) // The role has been given quota, so it is valid.
		unmet = unmet.Add(status.Unmet)
	}
	if unmet.IsEmpty() {
		return unmet
	}
	// The allocator's own figure would count the agents that make no offers.
	for agent := range offeringAgents(b.allocator) {
		free = free.Add(plain(agent.Free))
	}
	return least(unmet, b.allocator.Headroom().Unmet.Sub(free))
}

// A candidate is what one holding has on offer, or what its tasks use.
type candidate struct {
	holding allocator.Holding
	amount  sdk.ResourceQuantities
	// worth sums, over the resources that are short, the fraction that it makes up for.
	worth float64
}

// holdingsInTheWay picks holdings until giving them back would free what is short.
func holdingsInTheWay(a *allocator.Allocator, short sdk.ResourceQuantities) []allocator.Holding {
	if short.IsEmpty() {
		return nil
	}
	var picked []allocator.Holding
	surplus := newSurplus(a)
	for _, candidate := range candidates(a, short) {
		freed := least(short, surplus.within(candidate.holding.Role, candidate.amount))
		if freed.IsEmpty() {
			continue
		}
		picked = append(picked, candidate.holding)
		surplus.giveBack(candidate.holding.Role, candidate.amount)
		short = short.Sub(freed)
		if short.IsEmpty() {
			break
		}
	}
	return picked
}

// candidates returns the offers and then the tasks, each by falling worth.
func candidates(a *allocator.Allocator, short sdk.ResourceQuantities) []candidate {
	var offers, tasks []candidate
	for agent := range offeringAgents(a) {
		for _, held := range agent.Holdings {
			offered, launched := held, held
			offered.Launched = sdk.Resources{}
			launched.Offered = sdk.Resources{}
			offers = appendCandidate(offers, offered, plain(held.Offered), short)
			tasks = appendCandidate(tasks, launched, plain(held.Launched), short)
		}
	}
	byWorth := func(a, b candidate) int { return cmp.Compare(b.worth, a.worth) }
	slices.SortStableFunc(offers, byWorth)
	slices.SortStableFunc(tasks, byWorth)
	return append(offers, tasks...)
}

func appendCandidate(list []candidate, held allocator.Holding, amount, short sdk.ResourceQuantities) []candidate {
	worth := 0.0
	for name, useful := range least(amount, short).All() {
		worth += useful / short.Get(name)
	}
	if worth == 0 {
		return list
	}
	return append(list, candidate{holding: held, amount: amount, worth: worth})
}

// A surplus has each role with a guarantee, and what it consumes.
type surplus map[string]allocator.RoleStatus

func newSurplus(a *allocator.Allocator) surplus {
	roles := surplus{}
	for _, status := range a.Roles() {
		if !status.Guarantees.IsEmpty() {
			roles[status.Role] = status
		}
	}
	return roles
}

// within returns the part of an amount that a role holds beyond its own guarantee and
// those of its ancestors. The rest would only be held back for them again.
func (s surplus) within(role string, amount sdk.ResourceQuantities) sdk.ResourceQuantities {
	for above := role; above != "."; above = path.Dir(above) {
		if status, guaranteed := s[above]; guaranteed {
			amount = least(amount, status.Consumed.Sub(status.Guarantees))
		}
	}
	return amount
}

func (s surplus) giveBack(role string, amount sdk.ResourceQuantities) {
	for above := role; above != "."; above = path.Dir(above) {
		if status, guaranteed := s[above]; guaranteed {
			status.Consumed = status.Consumed.Sub(amount)
			s[above] = status
		}
	}
}
