package sorter

import (
	"maps"
	"strings"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/drf"
)

// First returns the client whose turn it is, or false if none is active.
//
// It does not allocate. It takes time logarithmic in the number of clients for
// each client that has changed since the last call. Adding or removing agents
// changes them all.
func (s *Sorter) First() (client string, ok bool) {
	s.tree.Settle()
	if n := s.tree.Next(nil, active); n != nil {
		return n.Value.path, true
	}
	return "", false
}

// Order returns the active clients, starting with the one whose turn it is.
func (s *Sorter) Order() []string {
	s.tree.Settle()
	var order []string
	for n := s.tree.Next(nil, active); n != nil; n = s.tree.Next(n, active) {
		order = append(order, n.Value.path)
	}
	return order
}

// Share returns the dominant share of a client or of a path above one, divided
// by its weight. It covers the clients below too; for a client's own share
// among them, add "/." to its path.
func (s *Sorter) Share(path string) (float64, error) {
	n, err := s.find(path)
	if err != nil {
		return 0, err
	}
	return s.tree.Share(n), nil
}

// Allocated returns the scalars that count toward [Sorter.Share] of a path, and
// those with excluded names.
func (s *Sorter) Allocated(path string) (sdk.ResourceQuantities, error) {
	n, err := s.find(path)
	if err != nil {
		return sdk.ResourceQuantities{}, err
	}
	return sdk.ResourceQuantities(n.Charged()), nil
}

func (s *Sorter) find(path string) (*node, error) {
	if client, hidden := strings.CutSuffix(path, drf.EntrySuffix); hidden {
		return s.client(client)
	}
	if n := s.tree.Find(path); n != nil {
		return n, nil
	}
	return nil, notFound("path", path)
}

// Held returns a new map of what a client itself holds, by agent.
func (s *Sorter) Held(client string) (map[string]sdk.Resources, error) {
	n, err := s.client(client)
	if err != nil {
		return nil, err
	}
	return maps.Clone(n.Value.held), nil
}

// Total returns the sum of the agents' quantities.
func (s *Sorter) Total() sdk.ResourceQuantities { return sdk.ResourceQuantities(s.tree.Total()) }

// TotalAllocated returns the scalars that all clients hold. A shared volume counts once.
func (s *Sorter) TotalAllocated() sdk.ResourceQuantities {
	return sdk.ResourceQuantities(s.tree.Root().Charged())
}
