package reservation

import (
	"errors"
	"fmt"
	"slices"
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/booking/planner"
	"github.com/allot/allot/internal/value/quantity"
)

// An Outage takes some of a plan's capacity away for a time. Outages that overlap
// add up, to at most the whole capacity. The users' limits stay shares of the
// whole. YARN has no outages.
type Outage struct {
	// ID is given by [Plan.AddOutage], which counts from 1 and never repeats one.
	ID int64
	// Name is a label.
	Name string
	// The capacity is away from Start until just before End.
	Start, End time.Time
	// Less is how much is away.
	Less sdk.ResourceQuantities
}

func outageOf(o planner.Outage) Outage {
	return Outage{ID: o.ID, Name: o.Name, Start: instant(o.Start), End: instant(o.End), Less: sdk.ResourceQuantities(o.Less)}
}

// AddOutage adds an outage, and makes room for it. It returns the outage with its
// ID, and the bookings that changed, oldest first. A Start that is zero or has
// passed becomes now. It is an error if the outage is over already, takes nothing
// or more than the capacity, or is one more than the 10,000 that a plan holds.
//
// Only a booking that holds a resource during the outage, while too little of
// that is left, is touched. One that does not repeat and has not started moves if
// it can. Then the least important give way, in the order of [Plan.SetCapacity]:
// what is under way is cut short where it first lacks room, a recurrence loses the
// later occurrences that no longer fit, and a booking with no time left is evicted.
func (p *Plan) AddOutage(o Outage) (Outage, []Change, error) {
	if o.End.IsZero() {
		return Outage{}, nil, errors.New("add outage: it has no end")
	}
	if !o.Start.IsZero() && !o.Start.Before(o.End) {
		return Outage{}, nil, fmt.Errorf("add outage: its start, %s, is not before its end, %s", o.Start.Format(time.RFC3339Nano), o.End.Format(time.RFC3339Nano))
	}
	p.lock()
	defer p.mu.Unlock()
	asked := planner.Outage{Name: o.Name, Span: between(o.Start, o.End), Less: quantity.Vector(o.Less)}
	added, changed, err := p.planner.AddOutage(asked, p.next())
	if err != nil {
		return Outage{}, nil, fmt.Errorf("add outage: %w", err)
	}
	return outageOf(added), changesOf(changed), nil
}

// CancelOutage removes an outage. As far as there is room, the most important
// first, what was under way gets back its rest, and recurrences get back the
// occurrences during it that have not started. They are returned oldest first.
// What was moved stays where it is, and what was evicted before it started stays gone.
// If there is no such outage, the error is [ErrUnknownOutage].
func (p *Plan) CancelOutage(id int64) ([]Change, error) {
	p.lock()
	defer p.mu.Unlock()
	changed, err := p.planner.CancelOutage(id, p.next())
	if err != nil {
		return nil, fmt.Errorf("cancel outage %d: %w", id, err)
	}
	return changesOf(changed), nil
}

// Outages returns every outage, ordered by start and then ID.
func (p *Plan) Outages() []Outage {
	p.lock()
	defer p.mu.Unlock()
	var outages []Outage
	for _, outage := range p.planner.Outages() {
		outages = append(outages, outageOf(outage))
	}
	slices.SortStableFunc(outages, func(a, b Outage) int { return a.Start.Compare(b.Start) })
	return outages
}
