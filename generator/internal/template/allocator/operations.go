package allocator

import (
	"fmt"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// Apply runs operations, as [sdk.Resources.Apply] does, on resources that a
// framework is offered on an agent under one role. It converts both them and
// the agent's total, and returns what they have become, which is still on offer.
//
// It is an error to destroy a shared volume while anyone holds another copy.
func (a *Allocator) Apply(framework, agent string, offered sdk.Resources, operations ...*pb.Offer_Operation) (sdk.Resources, error) {
	converted, err := a.apply(framework, agent, offered, operations)
	if err != nil {
		return offered, eventError("apply operations", framework, agent, err)
	}
	return converted, nil
}

func (a *Allocator) apply(framework, agent string, offered sdk.Resources, operations []*pb.Offer_Operation) (sdk.Resources, error) {
	h, before, err := a.claim(framework, agent, offered, offeredPart)
	if err != nil {
		return nothing, err
	}
	converted, err := offered.Apply(operations...)
	if err != nil || h == nil {
		return converted, err
	}
	if _, err := roleOf(offered.Add(converted)); err != nil {
		return nothing, err
	}
	after := converted.Unallocate()
	inv, err := a.convert(h.agent, before, after, before)
	if err != nil {
		return nothing, err
	}
	a.unhold(h, &h.offered, before)
	a.hold(h, &h.offered, after)
	a.restock(h.agent, inv)
	return converted, nil
}

// ApplyToFree runs an operator's operations, as [sdk.Resources.Apply] does, on
// what is free on an agent, and converts its total. If what they consume is not
// free, the error wraps a [*sdk.MissingError].
//
// It is an error to destroy a shared volume while anyone holds a copy.
func (a *Allocator) ApplyToFree(agent string, operations ...*pb.Offer_Operation) error {
	g, err := a.agent(agent)
	if err != nil {
		return err
	}
	var inv *inventory
	after, err := g.free.Apply(operations...)
	if err == nil {
		inv, err = a.convert(g, g.free, after, nothing)
	}
	if err != nil {
		return failed("apply operations on agent", agent, err)
	}
	a.restock(g, inv)
	return nil
}

// convert returns an agent's inventory once before has become after. Of the
// shared volumes that go, only the copies in own may be held.
func (a *Allocator) convert(g *agent, before, after, own sdk.Resources) (*inventory, error) {
	consumed, given := before.Sub(after), after.Sub(before)
	if volumes := consumed.Shared(); !volumes.IsEmpty() {
		others := g.heldVolumes().Sub(own)
		if inUse := volumes.Sub(apartFrom(volumes, others)); !inUse.IsEmpty() {
			return nil, fmt.Errorf("another copy of %v is still held", inUse)
		}
	}
	rest, err := g.total.SubChecked(consumed)
	if err != nil {
		return nil, fmt.Errorf("the agent's total has shrunk: %w", err)
	}
	total := rest.Add(given)
	if !total.Quantities().Equal(g.total.Quantities()) {
		return nil, fmt.Errorf("the agent has some of %v already", given)
	}
	return a.inventoryOf(total)
}

func (g *agent) heldVolumes() sdk.Resources {
	var volumes sdk.Accumulator
	for _, h := range g.holdings.list {
		volumes.Add(h.volumes())
	}
	return volumes.Resources()
}
