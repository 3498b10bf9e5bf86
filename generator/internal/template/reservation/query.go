package reservation

import (
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/planner"
)

// Get returns the booking with the id, and whether there is one.
func (p *Plan) Get(id ID) (Booking, bool) {
	p.lock()
	defer p.mu.Unlock()
	b := p.planner.Get(planner.ID(id))
	return Booking{b}, b != nil
}

// List returns the bookings with a window that meets the time from from until
// just before to, oldest first. As in YARN it is the window that counts, of any
// occurrence, and not the time booked. A zero time leaves that end open.
func (p *Plan) List(from, to time.Time) []Booking {
	start, end := floor(from), ceil(to)
	if from.IsZero() {
		start = -planner.MaxTime
	}
	if to.IsZero() {
		end = planner.MaxTime
	}
	p.lock()
	defer p.mu.Unlock()
	return bookings(p.planner.List(start, end))
}

// An Interval is a time, from Start until just before End, over which the sum of
// all bookings does not change.
type Interval struct {
	Start, End time.Time
	// Booked is that sum, and Free is what it leaves of the present capacity.
	Booked, Free sdk.ResourceQuantities
}

// Timeline returns intervals that cover the time from from until to, in order.
// It fails if the bookings change more than a million times in between.
func (p *Plan) Timeline(from, to time.Time) ([]Interval, error) {
	p.lock()
	defer p.mu.Unlock()
	booked, err := p.planner.Booked(floor(from), ceil(to))
	if err != nil {
		return nil, err
	}
	capacity, list := sdk.ResourceQuantities(p.planner.Config().Capacity), make([]Interval, len(booked))
	for i, b := range booked {
		amount := sdk.ResourceQuantities(b.Amount)
		list[i] = Interval{instant(b.Start), instant(b.End), amount, capacity.Sub(amount)}
	}
	return list, nil
}

// Guarantees returns what each booking holds now, by role, to set as quota in
// an allocator. A booking's role is the text of its [ID].
//
// A booking that holds nothing now has an empty entry, so setting every entry
// also ends the guarantees that are over. One that was deleted, evicted or
// expired has no entry: clear its quota then.
func (p *Plan) Guarantees() map[string]sdk.ResourceQuantities {
	p.lock()
	list, now := p.planner.Bookings(), p.current()
	p.mu.Unlock()
	guarantees := make(map[string]sdk.ResourceQuantities, len(list))
	for _, b := range list {
		guarantees[ID(b.ID).String()] = sdk.ResourceQuantities(b.At(now))
	}
	return guarantees
}
