package allocator

import (
	"fmt"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/fair/sharing"
)

// Apply runs a framework's operations on resources that it is offered on an agent
// under one role. It converts both them and the agent's total, and returns what
// they have become, which is still on offer.
//
// It has the rules of [sdk.Offer.Apply], and an operation that breaks one gives an
// error that wraps an [*sdk.OperationError]. So a volume that is grown or shrunk,
// and any disk that this frees, are not in the result. They become free, and come
// in a later offer.
//
// It is also an error to create a volume whose id is in use on the agent, or to
// destroy a shared volume while anyone holds another copy. For the rules about
// principals and capabilities, ask an [sdk.Checker] first.
func (a *Allocator) Apply(frameworkID, agentID string, offered sdk.Resources, operations ...*pb.Offer_Operation) (sdk.Resources, error) {
	converted, err := a.apply(frameworkID, agentID, offered, operations)
	if err != nil {
		return offered, eventError("apply operations", frameworkID, agentID, err)
	}
	return converted, nil
}

func (a *Allocator) apply(frameworkID, agentID string, before sdk.Resources, operations []*pb.Offer_Operation) (sdk.Resources, error) {
	if _, _, err := a.findHeld(frameworkID, agentID, before, offered); err != nil {
		return nothing, err
	}
	offer, err := sdk.NewOffer(before)
	if err != nil {
		return nothing, err
	}
	converted, err := offer.Apply(operations...)
	if err != nil {
		return nothing, err
	}
	if err := checkerFor(a.agents[agentID]).Check(offer, operations...); err != nil {
		return nothing, err
	}
	if err := a.convert(frameworkID, agentID, before, converted.Resources().Add(converted.Resized())); err != nil {
		return nothing, err
	}
	return converted.Resources(), a.giveBack(frameworkID, agentID, converted.Resized(), offered, 0)
}

// checkerFor returns a checker that knows an agent's volumes, and holds no capability against anyone.
func checkerFor(agent *agent) sdk.Checker {
	return sdk.Checker{
		Volumes:   agent.total.resources,
		Framework: sdk.FrameworkCapabilities{SharedResources: true},
		Agent: sdk.AgentCapabilities{
			HierarchicalRole:       true,
			ReservationRefinement:  true,
			ResourceProvider:       true,
			ResizeVolume:           true,
			AgentOperationFeedback: true,
		},
	}
}

// Convert records the outcome of an operation that has been judged elsewhere, as by
// [sdk.Checker.CheckAccept]. It replaces before, which the framework is offered on
// the agent, with after, both in the offer and in the agent's total.
//
// The two must be allocated to one role and have the same quantities. It is an
// error if a shared volume would go while anyone holds another copy.
func (a *Allocator) Convert(frameworkID, agentID string, before, after sdk.Resources) error {
	return eventError("convert resources", frameworkID, agentID, a.convert(frameworkID, agentID, before, after))
}

func (a *Allocator) convert(frameworkID, agentID string, before, after sdk.Resources) error {
	held, own, err := a.findHeld(frameworkID, agentID, before, offered)
	if err != nil {
		return err
	}
	if _, err := roleOf(before.Add(after)); err != nil {
		return err
	}
	if !before.Quantities().Equal(after.Quantities()) {
		return fmt.Errorf("it would change the quantities, from %v to %v", before.Quantities(), after.Quantities())
	}
	if held == nil {
		return nil // Both are empty.
	}
	consumed := own.Sub(after.Unallocate())
	given := after.Unallocate().Sub(own)
	inventory, err := a.convertTotal(held.agent, consumed, given, own)
	if err != nil {
		return err
	}
	a.unhold(held, offered, consumed)
	a.hold(held, offered, given)
	a.setInventory(held.agent, inventory)
	return nil
}

// ApplyToFree runs an operator's operations, as [sdk.Resources.Apply] does, on
// what is free on an agent, and converts its total. If what they consume is not
// free, the error wraps a [*sdk.MissingError].
//
// It is an error to destroy a shared volume while anyone holds a copy.
func (a *Allocator) ApplyToFree(agentID string, operations ...*pb.Offer_Operation) error {
	agent, err := a.agent(agentID)
	if err != nil {
		return err
	}
	return failed("apply operations on agent", agentID, a.applyToFree(agent, operations))
}

func (a *Allocator) applyToFree(agent *agent, operations []*pb.Offer_Operation) error {
	after, err := agent.free.Apply(operations...)
	if err != nil {
		return err
	}
	inventory, err := a.convertTotal(agent, agent.free.Sub(after), after.Sub(agent.free), nothing)
	if err != nil {
		return err
	}
	a.setInventory(agent, inventory)
	return nil
}

// convertTotal returns an agent's inventory once consumed has become given. Of the
// shared volumes that go, only the copies in own may be held.
func (a *Allocator) convertTotal(agent *agent, consumed, given, own sdk.Resources) (*inventory, error) {
	if volumes := consumed.Shared(); !volumes.IsEmpty() {
		others := agent.heldSharedVolumes().Sub(own)
		if inUse := volumes.Sub(sharing.ApartFrom(volumes, others)); !inUse.IsEmpty() {
			return nil, fmt.Errorf("another copy of %v is still held", inUse)
		}
	}
	rest, err := agent.total.resources.SubChecked(consumed)
	if err != nil {
		return nil, fmt.Errorf("the agent's total has shrunk: %w", err)
	}
	total := rest.Add(given)
	if !total.Quantities().Equal(agent.total.resources.Quantities()) {
		return nil, fmt.Errorf("the agent has some of %v already", given)
	}
	return a.newInventory(agent.inventory, total)
}

func (a *agent) heldSharedVolumes() sdk.Resources {
	var volumes sdk.Accumulator
	for _, held := range a.holdings.values {
		volumes.Add(held.sharedVolumes())
	}
	return volumes.Resources()
}
