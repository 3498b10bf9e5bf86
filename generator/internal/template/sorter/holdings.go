package sorter

import (
	"fmt"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/value/quantity"
)

// A nodeOnAgent pays once for each shared volume that is held at or below it.
type nodeOnAgent struct {
	node  *node
	agent string
}

// Allocate records that a client, active or not, holds r on an agent, and
// counts one allocation. Only scalars count toward shares. A shared volume
// counts once for a path, however many copies are held at or below it.
//
// The sorter knows only an agent's quantities, and does not check that r is free.
func (s *Sorter) Allocate(client, agent string, r sdk.Resources) error {
	leaf, err := s.client(client)
	if err != nil {
		return err
	}
	if _, exists := s.agents[agent]; !exists {
		return notFound("agent", agent)
	}
	amounts := scalars(r)
	if !s.canCharge(&amounts) {
		return fmt.Errorf("allocate to %.80q: %w", client, errTooLarge)
	}
	leaf.Value.setHeld(agent, leaf.Value.held[agent].Add(r))
	s.charge(leaf, agent, r, amounts)
	s.tree.Count(leaf)
	return nil
}

// Release records that a client no longer holds r on an agent. If it does not
// hold all of r, the error wraps a [*sdk.MissingError].
func (s *Sorter) Release(client, agent string, r sdk.Resources) error {
	return s.swap("release", client, agent, r, sdk.Resources{})
}

// Update swaps part of what a client holds on an agent, as after a RESERVE
// operation. It counts no allocation. If the client does not hold all of
// before, the error wraps a [*sdk.MissingError].
func (s *Sorter) Update(client, agent string, before, after sdk.Resources) error {
	return s.swap("update", client, agent, before, after)
}

func (s *Sorter) swap(verb, client, agent string, before, after sdk.Resources) error {
	leaf, err := s.client(client)
	if err != nil {
		return err
	}
	held, holds := leaf.Value.held[agent]
	if !holds {
		if _, exists := s.agents[agent]; !exists {
			return notFound("agent", agent)
		}
	}
	if held.Equal(before) {
		held = sdk.Resources{}
	} else {
		held, err = held.SubChecked(before)
	}
	amounts := scalars(after)
	if err == nil && !s.canCharge(&amounts) {
		err = errTooLarge
	}
	if err != nil {
		return fmt.Errorf("%s for %.80q on %.80q: %w", verb, client, agent, err)
	}
	leaf.Value.setHeld(agent, held.Add(after))
	s.refund(leaf, agent, before)
	s.charge(leaf, agent, after, amounts)
	return nil
}

// setHeld replaces what the client holds on an agent.
func (c *client) setHeld(agent string, resources sdk.Resources) {
	if resources.IsEmpty() {
		delete(c.held, agent)
	} else {
		c.held[agent] = resources
	}
}

func scalars(r sdk.Resources) quantity.Vector { return quantity.Vector(r.ScalarQuantities()) }

func (s *Sorter) canCharge(amounts *quantity.Vector) bool {
	all := s.tree.Root().Charged()
	return all.CanAdd(amounts)
}

// charge adds resources, whose scalars are amounts, to a client and its ancestors.
func (s *Sorter) charge(leaf *node, agent string, resources sdk.Resources, amounts quantity.Vector) {
	if resources.IsEmpty() {
		return
	}
	hasShared := !resources.Shared().IsEmpty()
	for payer := leaf; payer != nil; payer = payer.Parent() {
		if hasShared {
			amounts = scalars(s.shared.Hold(nodeOnAgent{payer, agent}, resources))
		}
		s.tree.Charge(payer, &amounts)
	}
}

// refund undoes charge.
func (s *Sorter) refund(leaf *node, agent string, resources sdk.Resources) {
	amounts := scalars(resources)
	hasShared := !resources.Shared().IsEmpty()
	for payer := leaf; payer != nil; payer = payer.Parent() {
		if hasShared {
			amounts = scalars(s.shared.Release(nodeOnAgent{payer, agent}, resources))
		}
		s.tree.Refund(payer, &amounts)
	}
}
