package planner

import (
	"fmt"
	"maps"
	"slices"

	"github.com/allot/allot/internal/booking/timeline"
	"github.com/allot/allot/internal/value/quantity"
)

// Config returns the settings.
func (p *Planner) Config() Config { return p.config }

// Len returns the number of bookings, with those that were evicted.
func (p *Planner) Len() int { return len(p.bookings) }

// Get returns the booking with the id, or nil if there is none or it was evicted.
func (p *Planner) Get(id ID) *Booking {
	if b := p.bookings[id]; b != nil && !b.Evicted {
		return b
	}
	return nil
}

// Knows reports whether any booking has the id, evicted or not.
func (p *Planner) Knows(id ID) bool { return p.bookings[id] != nil }

// Evicted returns the bookings that were evicted, oldest first.
func (p *Planner) Evicted() []*Booking {
	var list []*Booking
	for _, b := range p.bookings {
		if b.Evicted {
			list = append(list, b)
		}
	}
	return oldestFirst(list)
}

// Bookings returns every booking, evicted or not, oldest first.
func (p *Planner) Bookings() []*Booking { return oldestFirst(slices.Collect(maps.Values(p.bookings))) }

// List returns, oldest first, the bookings with a window that meets a time.
func (p *Planner) List(during Span) []*Booking {
	if during.IsEmpty() {
		return nil
	}
	during = Span{Start: Clamp(during.Start), End: Clamp(during.End)}
	var list []*Booking
	for _, b := range p.bookings {
		if !b.Evicted && b.meets(during) {
			list = append(list, b)
		}
	}
	return oldestFirst(list)
}

// Count returns how many bookings a user has.
func (p *Planner) Count(user string) int { return p.counts[user] }

// MaxIntervals bounds the answer of Taken.
const MaxIntervals = 1_000_000

// Taken is what bookings and outages take for some time.
type Taken struct {
	Span
	Booked, Away quantity.Vector
}

// Taken returns what is taken over the whole of a time, in order.
func (p *Planner) Taken(during Span) ([]Taken, error) {
	var total, booked timeline.Steps
	total.Reset(len(p.space.names), Clamp(during.Start))
	budget := timeline.Budget(MaxIntervals)
	if !p.total.Read(&total, Clamp(during.End), &budget) {
		return nil, fmt.Errorf("the bookings change more than %d times from %s to %s: ask for less", MaxIntervals, timeText(during.Start), timeText(during.End))
	}
	away := p.outages.pieces()
	new(timeline.Adder).Add(&booked, &total, away, -1)

	list := make([]Taken, 0, booked.Len())
	for i := range booked.Len() {
		amount := p.space.vector(booked.Value(i))
		for rest := booked.Span(i); !rest.IsEmpty(); {
			for len(away) > 0 && away[0].End <= rest.Start {
				away = away[1:]
			}
			taken := Taken{Span: rest, Booked: amount}
			if len(away) > 0 && away[0].Start <= rest.Start {
				taken.End, taken.Away = min(rest.End, away[0].End), p.space.vector(away[0].Unit)
			} else if len(away) > 0 {
				taken.End = min(rest.End, away[0].Start)
			}
			list = append(list, taken)
			rest.Start = taken.End
		}
	}
	return list, nil
}
