package yarnhttp

import (
	"sync"

	"github.com/allot/allot/sdk/v1/reservation"
)

// A Store keeps the plan that a handler serves. A *calendar.File is one that
// keeps it on disk, and [InMemory] makes one that does not.
//
// Both methods return the error of the function that they call, and neither
// lets another change the plan while that function runs.
type Store interface {
	// View calls read, which does not change the plan.
	View(read func(*reservation.Plan) error) error
	// Update calls change. If that succeeds, Update keeps the changed plan before
	// it returns. A handler's change that fails has changed nothing.
	Update(change func(*reservation.Plan) error) error
}

// InMemory returns a store for a plan that lasts as long as the process. It
// returns nil if plan is nil.
func InMemory(plan *reservation.Plan) Store {
	if plan == nil {
		return nil
	}
	return &memoryStore{plan: plan}
}

// A memoryStore has a lock of its own, since a handler checks who owns a booking
// and then changes it, in two calls to the plan.
type memoryStore struct {
	mu   sync.Mutex
	plan *reservation.Plan
}

func (s *memoryStore) View(read func(*reservation.Plan) error) error { return s.Update(read) }

func (s *memoryStore) Update(change func(*reservation.Plan) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return change(s.plan)
}
