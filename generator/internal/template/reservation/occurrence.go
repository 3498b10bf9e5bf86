package reservation

import (
	"iter"
	"time"

	"github.com/allot/allot/internal/booking/planner"
)

// An Occurrence is one of the times at which a booking happens. A booking that
// does not repeat has one.
type Occurrence struct {
	// Index is how many occurrences come before it.
	Index int64
	// Start and End are when its first gang starts and its last one ends.
	Start, End time.Time
	// Skipped says that an outage has taken it, so that it holds nothing.
	Skipped bool
}

func occurrenceOf(o planner.Occurrence) Occurrence {
	return Occurrence{Index: o.Number, Start: instant(o.Start), End: instant(o.End), Skipped: o.Skipped}
}

// Occurrences yields those that meet the time from from until just before to, in
// order, the skipped ones too. A zero time leaves that end open, so the caller
// must stop a recurrence that has no end.
func (b Booking) Occurrences(from, to time.Time) iter.Seq[Occurrence] {
	return func(yield func(Occurrence) bool) {
		if b.b == nil {
			return
		}
		for occurrence := range b.b.Occurrences(between(from, to)) {
			if !yield(occurrenceOf(occurrence)) {
				return
			}
		}
	}
}

// AllocationsDuring is [Booking.Allocations] for all occurrences, as outages and
// [Plan.SetEnd] have left them. It yields, whole and in order, those that meet the
// time from from until just before to. A zero time leaves that end open, so the
// caller must stop a recurrence that has no end.
func (b Booking) AllocationsDuring(from, to time.Time) iter.Seq[Allocation] {
	return func(yield func(Allocation) bool) {
		for held := range b.get().Held(between(from, to)) {
			if !yield(allocationOf(held)) {
				return
			}
		}
	}
}

// Next returns the occurrence that is under way at time t, or else the next, and
// whether there is one. It passes over those that are skipped.
func (b Booking) Next(t time.Time) (Occurrence, bool) {
	if b.b == nil {
		return Occurrence{}, false
	}
	occurrence, found := b.b.Next(between(t, time.Time{}).Start)
	if !found {
		return Occurrence{}, false
	}
	return occurrenceOf(occurrence), true
}

// Skipped returns how many occurrences outages have taken.
func (b Booking) Skipped() int64 { return b.get().SkippedCount() }
