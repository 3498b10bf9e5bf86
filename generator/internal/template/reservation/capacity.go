package reservation

import (
	"fmt"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/quantity"
)

// A Change is what a new capacity did to one booking.
type Change struct {
	// Before is the booking as it was.
	Before Booking
	// After is the booking in its new place, unless it was evicted.
	After Booking
	// Evicted says that the booking is gone.
	Evicted bool
}

// SetCapacity changes the capacity from now on, and repairs the whole plan,
// however far ahead. It returns the bookings that changed, oldest first.
//
// Only a booking that holds a resource while that is past a limit is touched.
// The users' limits, being shares of capacity, count too. Those that have not
// started move if they can. Then the least important are evicted: the largest
// [Definition.Priority] first, and of equals the newest. An eviction that a
// later one made needless is undone.
func (p *Plan) SetCapacity(capacity sdk.ResourceQuantities) ([]Change, error) {
	p.lock()
	defer p.mu.Unlock()
	repaired, changed, err := p.planner.WithCapacity(quantity.Vector(capacity), p.next())
	if err != nil {
		return nil, fmt.Errorf("set capacity: %w", err)
	}
	p.planner = repaired
	changes := make([]Change, len(changed))
	for i, c := range changed {
		changes[i] = Change{Booking{c.Before}, Booking{c.After}, c.After == nil}
	}
	return changes, nil
}
