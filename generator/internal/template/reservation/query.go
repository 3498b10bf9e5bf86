package reservation

import (
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/booking/planner"
)

// Get returns the booking with the id, and whether there is one. One that was
// evicted is not found: see [Plan.Evicted].
func (p *Plan) Get(id ID) (Booking, bool) {
	p.lock()
	defer p.mu.Unlock()
	b := p.planner.Get(planner.ID(id))
	return Booking{b}, b != nil
}

// Count returns how many bookings a user has, with those that are over and have not
// been forgotten by [Plan.Expire]. It takes no longer in a large plan.
func (p *Plan) Count(user string) int {
	p.lock()
	defer p.mu.Unlock()
	return p.planner.Count(user)
}

// List returns the bookings with a window that meets the time from from until
// just before to, oldest first. As in YARN it is the window that counts, of any
// occurrence, and not the time booked. A zero time leaves that end open.
//
// An extension counts as part of the window. The window of a booking with no
// deadline is the time at which it was placed.
func (p *Plan) List(from, to time.Time) []Booking {
	p.lock()
	defer p.mu.Unlock()
	return bookings(p.planner.List(between(from, to)))
}

// An Interval is a time, from Start until just before End, over which neither
// the sum of all bookings nor that of the outages changes.
type Interval struct {
	Start, End time.Time
	// Booked is the sum of the bookings, and Free is what they and the outages
	// leave of the present capacity.
	Booked, Free sdk.ResourceQuantities
	// Away is what the outages take.
	Away sdk.ResourceQuantities
}

// Timeline returns intervals that cover the time from from until to, in order.
// A zero to is the end of the year 9999, where a plan ends. It fails if the
// bookings change more than a million times in between, as they do by then if one
// repeats for good.
func (p *Plan) Timeline(from, to time.Time) ([]Interval, error) {
	p.lock()
	defer p.mu.Unlock()
	during := between(from, to)
	during.Start = floor(from)
	taken, err := p.planner.Taken(during)
	if err != nil {
		return nil, err
	}
	capacity := sdk.ResourceQuantities(p.planner.Config().Capacity)
	list := make([]Interval, len(taken))
	for i, t := range taken {
		booked, away := sdk.ResourceQuantities(t.Booked), sdk.ResourceQuantities(t.Away)
		list[i] = Interval{Start: instant(t.Start), End: instant(t.End), Booked: booked, Free: capacity.Sub(booked).Sub(away), Away: away}
	}
	return list, nil
}

// Guarantees returns what each booking holds now, by role, to set as quota in
// an allocator. A booking's role is the text of its [ID].
//
// A booking that holds nothing now has an empty entry, so setting every entry
// also ends the guarantees that are over. One that was deleted, evicted or
// expired has no entry: clear its quota then. Package bridge does all this, and
// also raises guarantees ahead of time.
func (p *Plan) Guarantees() map[string]sdk.ResourceQuantities {
	p.lock()
	list, now := p.planner.Bookings(), p.current()
	p.mu.Unlock()
	guarantees := make(map[string]sdk.ResourceQuantities, len(list))
	for _, b := range list {
		if !b.Evicted {
			guarantees[ID(b.ID).String()] = sdk.ResourceQuantities(b.At(now))
		}
	}
	return guarantees
}
