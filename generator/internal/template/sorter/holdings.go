package sorter

import (
	"fmt"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/quantity"
)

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
	n, err := s.client(client)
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
	store(n.Value.held, agent, n.Value.held[agent].Add(r))
	s.charge(n, agent, r, amounts)
	s.tree.Count(n)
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
	n, err := s.client(client)
	if err != nil {
		return err
	}
	held, holds := n.Value.held[agent]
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
	store(n.Value.held, agent, held.Add(after))
	s.refund(n, agent, before)
	s.charge(n, agent, after, amounts)
	return nil
}

func store[K comparable](held map[K]sdk.Resources, key K, r sdk.Resources) {
	if r.IsEmpty() {
		delete(held, key)
	} else {
		held[key] = r
	}
}

func scalars(r sdk.Resources) quantity.Vector { return quantity.Vector(r.ScalarQuantities()) }

func (s *Sorter) canCharge(amounts *quantity.Vector) bool {
	all := s.tree.Root().Charged()
	return all.CanAdd(amounts)
}

// charge adds r, which has those scalars, to n and its ancestors.
func (s *Sorter) charge(n *node, agent string, r sdk.Resources, amounts quantity.Vector) {
	volumes := r.Shared()
	if s.shared == nil {
		s.shared = map[nodeOnAgent]sdk.Resources{}
	}
	for ; n != nil && !r.IsEmpty(); n = n.Parent() {
		if !volumes.IsEmpty() {
			key := nodeOnAgent{n, agent}
			amounts = scalarsApartFrom(r, s.shared[key])
			s.shared[key] = s.shared[key].Add(volumes)
		}
		s.tree.Charge(n, &amounts)
	}
}

// refund takes r from n and its ancestors.
func (s *Sorter) refund(n *node, agent string, r sdk.Resources) {
	amounts, volumes := scalars(r), r.Shared()
	for ; n != nil; n = n.Parent() {
		if !volumes.IsEmpty() {
			key := nodeOnAgent{n, agent}
			store(s.shared, key, s.shared[key].Sub(volumes))
			amounts = scalarsApartFrom(r, s.shared[key])
		}
		s.tree.Refund(n, &amounts)
	}
}

// scalarsApartFrom leaves out the volumes that other copies pay for.
func scalarsApartFrom(r, others sdk.Resources) quantity.Vector {
	return scalars(r.Filter(func(one sdk.Resource) bool { return others.Count(one) == 0 }))
}
