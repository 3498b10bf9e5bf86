package calendarview

import (
	"fmt"
	"strings"
	"time"

	"github.com/allot/allot/internal/syntax/when"
	"github.com/allot/allot/sdk/v1/reservation"
)

// Marks returns what has been done to the booking that its state and its repeat do
// not show: "moved", "cut short", both or neither.
func (r Row) Marks() (marks []string) {
	if r.State == Evicted {
		return nil
	}
	var isMoved, isCut bool
	for _, event := range r.Booking.History() {
		isMoved = isMoved || event.Kind == reservation.Moved
		// What was lost may have come back since.
		isLoss := event.Kind == reservation.CutShort || event.Kind == reservation.Evicted
		isCut = isCut || isLoss && event.Start.After(r.Start) && r.Booking.At(event.End.Add(-time.Millisecond)).IsEmpty()
	}
	if isMoved {
		marks = append(marks, "moved")
	}
	if isCut {
		marks = append(marks, "cut short")
	}
	return marks
}

// NoSuchBooking returns the error for an id that the plan does not hold, which says so if it was evicted.
func NoSuchBooking(plan *reservation.Plan, id reservation.ID, clock Clock) error {
	for _, booking := range plan.Evicted() {
		if booking.ID() == id {
			history := booking.History()
			return fmt.Errorf("there is no booking %v any more; it was %s", id, Describe(history[len(history)-1], clock))
		}
	}
	return fmt.Errorf("there is no booking %v; it may have been cancelled or pruned", id)
}

// A Clock writes times for a reader.
type Clock interface {
	At(time.Time) string
	Range(start, end time.Time) string
}

// FullClock writes times in a zone, in full, so that they can be typed back.
type FullClock struct{ Zone *time.Location }

// At writes one time.
func (c FullClock) At(t time.Time) string { return when.Format(t.In(c.Zone)) }

// Range writes two.
func (c FullClock) Range(start, end time.Time) string { return c.At(start) + " to " + c.At(end) }

// Describe says what an event did, when and why.
func Describe(event reservation.Event, clock Clock) string {
	during := clock.Range(event.Start, event.End)
	var effect string
	switch {
	case event.Occurrences == 1:
		effect = "the occurrence of " + clock.At(event.Start)
	case event.Occurrences > 1:
		effect = fmt.Sprintf("%d occurrences, from that of %s on", event.Occurrences, clock.At(event.Start))
	case event.Kind == reservation.Moved:
		effect = "it had " + during
	case event.Kind == reservation.Restored:
		effect = "it regained " + during
	default:
		effect = "it lost " + during
	}
	return fmt.Sprintf("%s on %s %s: %s", strings.ReplaceAll(string(event.Kind), "_", " "), clock.At(event.At), reason(event), effect)
}

func reason(event reservation.Event) string {
	if event.Outage == 0 {
		return "as the capacity or a limit was lowered"
	}
	outage := OutageID(reservation.Outage{ID: event.Outage})
	if event.OutageName != "" {
		outage += " (" + event.OutageName + ")"
	}
	if event.Kind == reservation.Restored {
		return "as " + outage + " was cancelled"
	}
	return "for " + outage
}
