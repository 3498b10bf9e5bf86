// Package sorter orders clients by weighted dominant resource fairness, as
// Mesos's DRF sorter does. It says whose turn it is; what to hand out is up to
// the caller. Package allocator decides that too.
//
// Clients are paths such as eng/ci, named by the rules for roles, and form a
// tree. A path's share is the largest fraction of any resource's total that the
// clients at or below it hold, divided by its weight. Siblings go in order of
// share, then of how many allocations they have had, then of name. A client
// with others below it competes with them as a hidden child of weight 1, whose
// path is its own plus "/.".
//
// A call that returns an error has changed nothing.
package sorter

import (
	"errors"
	"fmt"
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/fair/drf"
	"github.com/allot/allot/internal/fair/sharing"
	"github.com/allot/allot/internal/value/quantity"
	"github.com/allot/allot/internal/value/role"
)

var (
	// ErrNotFound is wrapped by the error for a client or agent that the sorter does not have.
	ErrNotFound = errors.New("not found")
	// ErrExists is wrapped by the error for adding a client or agent twice.
	ErrExists = errors.New("already exists")

	errTooLarge = errors.New("a sum would pass the largest amount, 9223372036854775.807")
)

// A Sorter keeps what each client holds on each agent, and the order that
// follows from it.
//
// The zero Sorter is empty and excludes nothing. It must not be copied once
// used. It is not safe for concurrent use, even by readers: [Sorter.First] and
// [Sorter.Order] do the sorting that other calls put off.
type Sorter struct {
	tree   drf.Tree[*client]
	agents map[string]*quantity.Vector
	// lastAgent is the size of the last agent added. Agents of one size that are added in a row share it.
	lastAgent *quantity.Vector
	// shared has the copies of shared volumes that are held at or below a node.
	shared sharing.Copies[nodeOnAgent, sdk.Resources, sdk.Resource]
}

type node = drf.Node[*client]

type client struct {
	path string
	held map[string]sdk.Resources // The key is the agent, and no value is empty.
}

// active is the group of the clients that are in the order.
const active drf.Groups = 1

// New returns an empty Sorter in which the excluded resource names count toward
// no share. That suits a scarce resource such as gpus, which would otherwise
// dominate the share of whoever holds any.
func New(excluded ...string) *Sorter {
	s := &Sorter{}
	s.tree.Excluded = slices.Clone(excluded)
	return s
}

// AddClient adds a client, which is inactive until [Sorter.Activate].
func (s *Sorter) AddClient(path string) error {
	if err := role.Validate(path); err != nil {
		return fmt.Errorf("add client: %w", err)
	}
	if s.tree.Entry(path) != nil {
		return fmt.Errorf("client %.80q: %w", path, ErrExists)
	}
	s.tree.Enter(path).Value = &client{path: path, held: map[string]sdk.Resources{}}
	return nil
}

// RemoveClient releases what a client holds and forgets it. Clients below it
// stay, and so does its weight.
func (s *Sorter) RemoveClient(path string) error {
	leaf, err := s.client(path)
	if err != nil {
		return err
	}
	for agent, held := range leaf.Value.held {
		s.refund(leaf, agent, held)
	}
	s.tree.Remove(leaf)
	return nil
}

// Activate puts a client in the order.
func (s *Sorter) Activate(client string) error { return s.setGroups(client, active) }

// Deactivate takes a client out of the order. What it holds still counts
// toward the shares of the paths above it.
func (s *Sorter) Deactivate(client string) error { return s.setGroups(client, 0) }

func (s *Sorter) setGroups(client string, groups drf.Groups) error {
	leaf, err := s.client(client)
	if err != nil {
		return err
	}
	leaf.SetGroups(groups)
	return nil
}

func (s *Sorter) client(path string) (*node, error) {
	if leaf := s.tree.Entry(path); leaf != nil {
		return leaf, nil
	}
	return nil, notFound("client", path)
}

func notFound(what, name string) error { return fmt.Errorf("%s %.80q: %w", what, name, ErrNotFound) }

// SetWeight sets the weight of a path, which need not be a client or exist yet.
// A weight is positive and finite, and the default is 1.
func (s *Sorter) SetWeight(path string, weight float64) error {
	err := role.Validate(path)
	if err == nil {
		err = s.tree.SetWeight(path, weight)
	}
	if err != nil {
		return fmt.Errorf("set weight of %.80q: %w", path, err)
	}
	return nil
}

// AddAgent adds an agent's scalars, as from [sdk.Resources.ScalarQuantities], to the total.
func (s *Sorter) AddAgent(agent string, scalars sdk.ResourceQuantities) error {
	total, amounts := s.tree.Total(), quantity.Vector(scalars)
	if _, exists := s.agents[agent]; exists {
		return fmt.Errorf("agent %.80q: %w", agent, ErrExists)
	}
	if !total.CanAdd(&amounts) {
		return fmt.Errorf("add agent %.80q: %w", agent, errTooLarge)
	}
	if s.agents == nil {
		s.agents = map[string]*quantity.Vector{}
	}
	if s.lastAgent == nil || !s.lastAgent.Equal(&amounts) {
		s.lastAgent = new(quantity.Vector)
		*s.lastAgent = amounts
	}
	s.agents[agent] = s.lastAgent
	total.Add(&amounts)
	s.tree.SetTotal(total)
	return nil
}

// RemoveAgent takes an agent out of the total. As in Mesos, what clients hold
// on it counts until they release it.
func (s *Sorter) RemoveAgent(agent string) error {
	amounts, exists := s.agents[agent]
	if !exists {
		return notFound("agent", agent)
	}
	delete(s.agents, agent)
	total := s.tree.Total()
	total.Sub(amounts)
	s.tree.SetTotal(total)
	return nil
}
