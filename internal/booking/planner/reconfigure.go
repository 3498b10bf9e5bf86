package planner

import (
	"errors"
	"slices"
)

// Reconfigure returns a planner with other settings from now on, and the bookings
// that had to change, oldest first. It leaves p as it is.
func (p *Planner) Reconfigure(config Config, now int64) (*Planner, []Change, error) {
	// The record of an evicted booking must not stand in the way of settings that could not hold it.
	bookings := slices.DeleteFunc(p.Bookings(), func(b *Booking) bool {
		return b.Evicted && (config.Step != p.config.Step || config.wellFormed(&b.Request) != nil)
	})
	next, err := newPlanner(config, now, bookings)
	if err != nil {
		return nil, nil, err
	}
	if config.Step != p.config.Step && len(bookings) > 0 {
		return nil, nil, errors.New("the step cannot change while there are bookings")
	}
	next.lastOrder = p.lastOrder
	for _, b := range bookings {
		if refusal := config.wellFormed(&b.Request); refusal != nil {
			return nil, nil, &ConflictError{b.ID, refusal.Detail}
		}
		next.add(next.bind(*b))
	}
	if err := next.setOutages(p.outages.list, p.outages.lastID); err != nil {
		return nil, nil, err
	}
	changes, err := next.repaired(Event{At: now}, func() error { return next.repairAll(now) })
	if err != nil {
		return nil, nil, err
	}
	return next, changes, nil
}

// A ConflictError says that new settings would make a booking's request invalid.
type ConflictError struct {
	ID     ID
	Detail string
}

// Error returns the detail.
func (e *ConflictError) Error() string { return "it would be invalid: " + e.Detail }
