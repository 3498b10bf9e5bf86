package reservation

import (
	"fmt"
	"iter"
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/booking/planner"
)

// A Booking is an accepted definition and its placement. It is immutable: a
// later update or move makes another. The zero Booking holds nothing.
//
// Of a recurrence, Start, End, Batches and Allocations describe the first
// occurrence, even if an outage has taken it. [Booking.Occurrences] lists the
// others. Compare bookings with [Booking.Equal].
type Booking struct{ b *planner.Booking }

// get returns the content, which for the zero Booking is blank.
func (b Booking) get() *planner.Booking {
	if b.b == nil {
		return &planner.Booking{}
	}
	return b.b
}

// timeAt returns the zero Time for the zero Booking.
func (b Booking) timeAt(ms int64) time.Time {
	if b.b == nil {
		return time.Time{}
	}
	return instant(ms)
}

// ID returns the id, which is zero after a dry run.
func (b Booking) ID() ID { return ID(b.get().ID) }

// User returns whose limits the booking counts against.
func (b Booking) User() string { return b.get().User }

// Accepted returns when the booking was submitted, or last updated.
func (b Booking) Accepted() time.Time { return b.timeAt(b.get().Accepted) }

// Definition returns what was asked for.
func (b Booking) Definition() Definition {
	if b.b == nil {
		return Definition{}
	}
	return definitionOf(&b.b.Request)
}

// Start returns when the first gang starts.
func (b Booking) Start() time.Time { return b.timeAt(b.get().Span().Start) }

// End returns when the last gang ends, allowing for [Plan.SetEnd].
func (b Booking) End() time.Time { return b.timeAt(b.get().Span().End) }

// At returns what the booking holds at time t, in whichever occurrence.
func (b Booking) At(t time.Time) sdk.ResourceQuantities {
	if b.b == nil {
		return sdk.ResourceQuantities{}
	}
	return sdk.ResourceQuantities(b.b.At(floor(t)))
}

// Peak returns the most of each resource that the booking holds at any time.
func (b Booking) Peak() sdk.ResourceQuantities { return b.PeakDuring(time.Time{}, time.Time{}) }

// PeakDuring returns the most of each resource that the booking holds at any time
// from from until just before to. A zero time leaves that end open.
func (b Booking) PeakDuring(from, to time.Time) sdk.ResourceQuantities {
	if b.b == nil {
		return sdk.ResourceQuantities{}
	}
	return sdk.ResourceQuantities(b.b.Peak(between(from, to)))
}

// A Batch is gangs of one stage that start together.
type Batch struct {
	// Stage is the index of the stage in the definition.
	Stage      int
	Start, End time.Time
	// Gangs is the number of gangs, each of [Stage.Gang] containers.
	Gangs int
}

// Batches yields the placement, ordered by start and then stage. A booking
// stores like batches that follow each other as one, so there may be far more
// of them than it has bytes.
func (b Booking) Batches() iter.Seq[Batch] {
	return func(yield func(Batch) bool) {
		for batch := range b.get().Batches() {
			if !yield(Batch{batch.Stage, instant(batch.Start), instant(batch.End), int(batch.Gangs)}) {
				return
			}
		}
	}
}

// An Allocation is an amount held from Start until just before End.
type Allocation struct {
	Start, End time.Time
	Amount     sdk.ResourceQuantities
}

// Allocations returns the sum of the gangs over time, in order, without the
// times at which it is zero.
func (b Booking) Allocations() []Allocation {
	if b.b == nil {
		return nil
	}
	var list []Allocation
	for _, held := range b.b.Intervals() {
		if !held.Amount.IsEmpty() {
			list = append(list, allocationOf(held))
		}
	}
	return list
}

func allocationOf(held planner.Interval) Allocation {
	return Allocation{Start: instant(held.Start), End: instant(held.End), Amount: sdk.ResourceQuantities(held.Amount)}
}

// Equal reports whether b and o have the same id, user, time of acceptance,
// definition and placement, with the same occurrences skipped, extended or cut short,
// and the same history.
func (b Booking) Equal(o Booking) bool { return b.get().Equal(o.get()) }

// String returns the id, the user and the time that the first occurrence spans.
func (b Booking) String() string {
	return fmt.Sprintf("%v for %q from %s to %s", b.ID(), b.User(), b.Start().Format(time.RFC3339Nano), b.End().Format(time.RFC3339Nano))
}

func bookings(list []*planner.Booking) []Booking {
	out := make([]Booking, len(list))
	for i, b := range list {
		out[i] = Booking{b}
	}
	return out
}
