package sorter

import (
	"maps"
	"strings"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/fair/drf"
)

// First returns the client whose turn it is, or false if none is active.
//
// It does not allocate. It takes time logarithmic in the number of clients for
// each client that has changed since the last call. Adding or removing agents
// changes them all.
func (s *Sorter) First() (client string, ok bool) {
	s.tree.Settle()
	if found := s.tree.Next(nil, active); found != nil {
		return found.Value.path, true
	}
	return "", false
}

// Order returns the active clients, starting with the one whose turn it is.
func (s *Sorter) Order() []string {
	s.tree.Settle()
	var order []string
	for found := s.tree.Next(nil, active); found != nil; found = s.tree.Next(found, active) {
		order = append(order, found.Value.path)
	}
	return order
}

// Share returns the dominant share of a client or of a path above one, divided
// by its weight. It covers the clients below too; for a client's own share
// among them, add "/." to its path.
func (s *Sorter) Share(path string) (float64, error) {
	found, err := s.find(path)
	if err != nil {
		return 0, err
	}
	return s.tree.Share(found), nil
}

// Allocated returns the scalars that count toward [Sorter.Share] of a path, and
// those with excluded names.
func (s *Sorter) Allocated(path string) (sdk.ResourceQuantities, error) {
	found, err := s.find(path)
	if err != nil {
		return sdk.ResourceQuantities{}, err
	}
	return sdk.ResourceQuantities(found.Charged()), nil
}

func (s *Sorter) find(path string) (*node, error) {
	if client, hidden := strings.CutSuffix(path, drf.EntrySuffix); hidden {
		return s.client(client)
	}
	if found := s.tree.Find(path); found != nil {
		return found, nil
	}
	return nil, notFound("path", path)
}

// Held returns a new map of what a client itself holds, by agent.
func (s *Sorter) Held(client string) (map[string]sdk.Resources, error) {
	found, err := s.client(client)
	if err != nil {
		return nil, err
	}
	return maps.Clone(found.Value.held), nil
}

// Total returns the sum of the agents' quantities.
func (s *Sorter) Total() sdk.ResourceQuantities { return sdk.ResourceQuantities(s.tree.Total()) }

// TotalAllocated returns the scalars that all clients hold. A shared volume counts once.
func (s *Sorter) TotalAllocated() sdk.ResourceQuantities {
	return sdk.ResourceQuantities(s.tree.Root().Charged())
}
