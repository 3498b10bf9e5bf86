package reservation

import (
	"errors"
	"fmt"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/booking/planner"
	"github.com/allot/allot/internal/value/quantity"
)

// A Change is what a new capacity, new limits or an outage did to one booking.
type Change struct {
	// Before is the booking as it was.
	Before Booking
	// After is the booking as it is now, unless it was evicted.
	After Booking
	// Evicted says that the booking holds nothing from now on, and is gone from
	// all but [Plan.Evicted].
	Evicted bool
	// Skipped is how many occurrences a recurrence that stays in its place has
	// lost. It is negative if it got some back. [Booking.Occurrences] says which.
	Skipped int64
}

// Moved reports whether the booking was given another place.
func (c Change) Moved() bool { return !c.Evicted && !c.Before.get().SamePlace(c.After.get()) }

// Events returns what the change added to the [Booking.History] of After. It is
// nil if the booking was evicted: see [Plan.Evicted].
func (c Change) Events() []Event {
	if c.Before.b == nil || c.After.b == nil {
		return nil
	}
	return eventsOf(planner.Change{Before: c.Before.b, After: c.After.b}.Events())
}

func changesOf(list []planner.Change) []Change {
	changes := make([]Change, len(list))
	for i, changed := range list {
		change := Change{Before: Booking{changed.Before}, Evicted: changed.After.Evicted}
		if !change.Evicted {
			change.After = Booking{changed.After}
		}
		for _, event := range change.Events() {
			if event.Kind == Restored {
				change.Skipped -= event.Occurrences
			} else {
				change.Skipped += event.Occurrences
			}
		}
		changes[i] = change
	}
	return changes
}

// SetCapacity changes the capacity from now on, and repairs the whole plan,
// however far ahead. It returns the bookings that changed, oldest first. To take
// capacity away only for a time, use [Plan.AddOutage].
//
// Only a booking that holds a resource while that is past a limit is touched.
// The users' limits, being shares of capacity, count too. Those that have not
// started move if they can. Then the least important are evicted: the largest
// [Definition.Priority] first, and of equals the newest. An eviction that a
// later one made needless is undone. A recurrence that lacks room only during
// outages loses just those occurrences.
//
// What is under way keeps its resources until the first moment at which they are
// lacking, and is cut short there. If a recurrence cannot stay, its occurrence that
// is under way becomes its last. Each booking keeps all this in its [Booking.History].
func (p *Plan) SetCapacity(capacity sdk.ResourceQuantities) ([]Change, error) {
	p.lock()
	defer p.mu.Unlock()
	settings := p.planner.Config()
	settings.Capacity = quantity.Vector(capacity)
	changes, err := p.reconfigure(settings)
	if err != nil {
		return nil, fmt.Errorf("set capacity: %w", err)
	}
	return changes, nil
}

// Reconfigure changes all the settings from now on, other than the clock, and
// repairs the plan as [Plan.SetCapacity] does. Start from [Plan.Config].
//
// It is an error to change the step while there are bookings, or to change
// MaxContainer or MaxPeriod so that the definition of a booking becomes invalid.
func (p *Plan) Reconfigure(c Config) ([]Change, error) {
	settings, err := c.settings()
	if err != nil {
		return nil, fmt.Errorf("reservation config: %w", err)
	}
	p.lock()
	defer p.mu.Unlock()
	changes, err := p.reconfigure(settings)
	if err != nil {
		return nil, fmt.Errorf("reservation config: %w", err)
	}
	return changes, nil
}

func (p *Plan) reconfigure(settings planner.Config) ([]Change, error) {
	repaired, changed, err := p.planner.Reconfigure(settings, p.next())
	var conflict *planner.ConflictError
	if errors.As(err, &conflict) {
		return nil, fmt.Errorf("%v: %w", ID(conflict.ID), err)
	}
	if err != nil {
		return nil, err
	}
	p.planner = repaired
	return changesOf(changed), nil
}
