package calendarview

import (
	"cmp"
	"fmt"
	"time"

	"github.com/allot/allot/internal/syntax/units"
	"github.com/allot/allot/internal/syntax/when"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/reservation"
)

// A State says how an occurrence stands now.
type State string

// The states.
const (
	Upcoming State = "upcoming"
	Running  State = "running"
	// Paused is the time between two parts of an occurrence.
	Paused  State = "paused"
	Over    State = "over"
	Evicted State = "evicted"
)

// A Row is a booking, with the local times of one of its occurrences. Of an
// evicted booking they are the time that it had, or else the first that it lost.
type Row struct {
	Booking    reservation.Booking
	Start, End time.Time
	State      State
}

// NewRow returns the row of the occurrence that is under way or comes next, or
// else of the first.
func NewRow(booking reservation.Booking, now time.Time) Row {
	if booking.Evicted() {
		return evictedRow(booking, now.Location())
	}
	occurrence, exists := Selection{Now: now}.occurrenceToShow(booking)
	if !exists {
		occurrence = reservation.Occurrence{Start: booking.Start(), End: booking.End()}
	}
	return rowOf(booking, occurrence, now)
}

func rowOf(booking reservation.Booking, occurrence reservation.Occurrence, now time.Time) Row {
	row := Row{Booking: booking, Start: occurrence.Start.In(now.Location()), End: occurrence.End.In(now.Location())}
	switch {
	case now.Before(row.Start):
		row.State = Upcoming
	case !now.Before(row.End):
		row.State = Over
	case booking.At(now).IsEmpty():
		row.State = Paused
	default:
		row.State = Running
	}
	return row
}

func evictedRow(booking reservation.Booking, zone *time.Location) Row {
	history := booking.History()
	lost := history[len(history)-1]
	start, end := lost.Start, lost.End
	if had, hasStarted := booking.Next(time.Time{}); hasStarted && booking.Definition().Period == 0 {
		start, end = had.Start, had.End
	}
	return Row{Booking: booking, Start: start.In(zone), End: end.In(zone), State: Evicted}
}

// As returns the row of the same occurrence, once its end has been changed.
func (r Row) As(changed reservation.Booking, now time.Time) Row {
	occurrence, _ := changed.Next(r.Start)
	return rowOf(changed, occurrence, now)
}

// Holds returns the most that the booking holds at any time or, if it is evicted, was to.
func (r Row) Holds() sdk.ResourceQuantities {
	most := r.Booking.Peak()
	if r.State != Evicted {
		return most
	}
	for _, allocation := range r.Booking.Allocations() {
		most = most.Add(allocation.Amount.Sub(most))
	}
	return most
}

// A Part is a time for which a booking holds something without a break.
type Part struct {
	Start, End time.Time
	// Holds is the most that it holds then.
	Holds sdk.ResourceQuantities
}

// Parts returns those of the row's occurrence, in order. It is nil if that has no break.
func (r Row) Parts() []Part {
	parts := partsDuring(r.Booking, r.Start, r.End)
	if len(parts) < 2 {
		return nil
	}
	return parts
}

// partsDuring returns the parts that meet a time, in the zone of its start.
func partsDuring(booking reservation.Booking, start, end time.Time) (parts []Part) {
	for held := range booking.AllocationsDuring(start, end) {
		if len(parts) == 0 || parts[len(parts)-1].End.Before(held.Start) {
			parts = append(parts, Part{Start: held.Start.In(start.Location())})
		}
		last := &parts[len(parts)-1]
		last.End = held.End.In(start.Location())
		last.Holds = last.Holds.Add(held.Amount.Sub(last.Holds))
	}
	return parts
}

// A Bar is a time to draw for a booking.
type Bar struct {
	Start, End time.Time
	Kind       BarKind
}

// A BarKind says what a bar stands for.
type BarKind string

// The kinds of bar.
const (
	HeldBar BarKind = "held"
	// LostBar is time that an outage or a new setting has taken.
	LostBar BarKind = "lost"
	// DenseBar stands for occurrences that are too many to tell apart.
	DenseBar BarKind = "dense"
)

// Bars returns what to draw of the booking between two times, where there is room
// to tell so many occurrences apart.
func (r Row) Bars(start, end time.Time, most int) (bars []Bar) {
	for _, event := range r.Booking.History() {
		isLoss := event.Kind == reservation.Evicted || event.Kind == reservation.CutShort
		if isLoss && event.End.After(start) && event.Start.Before(end) {
			bars = append(bars, Bar{event.Start, event.End, LostBar})
		}
	}
	losses, count := len(bars), 0
	for occurrence := range r.Booking.Occurrences(start, end) {
		count++
		if count > most {
			last := cmp.Or(r.Booking.Definition().Until, end)
			return append(bars[:losses], Bar{r.Booking.Start(), last, DenseBar})
		}
		if occurrence.Skipped {
			bars = append(bars, Bar{occurrence.Start, occurrence.End, LostBar})
			continue
		}
		for _, part := range partsDuring(r.Booking, latest(occurrence.Start, start), occurrence.End) {
			if part.Start.Before(end) {
				bars = append(bars, Bar{part.Start, part.End, HeldBar})
			}
		}
	}
	return bars
}

// Repeats describes a recurrence, like "every 7d, 2 skipped". It is empty for any other booking.
func (r Row) Repeats() string {
	definition := r.Booking.Definition()
	if definition.Period == 0 {
		return ""
	}
	text := "every " + when.Repeat{Period: definition.Period, Days: definition.Days}.String()
	if zone := definition.Zone; zone != nil && zone.String() != r.Start.Location().String() {
		text += fmt.Sprintf(" at %s in %v", r.Booking.Start().In(zone).Format("15:04"), zone)
	}
	if !definition.Until.IsZero() {
		text += " until " + when.Format(definition.Until.In(r.Start.Location()))
	}
	if skipped := r.Booking.Skipped(); skipped > 0 {
		text += fmt.Sprintf(", %d skipped", skipped)
	}
	return text
}

// ClockChange says, in a sentence, where a clock change first gives a recurrence
// with a fixed period another time of day. It is empty if that does not happen within a year.
func (r Row) ClockChange() string {
	definition := r.Booking.Definition()
	period := definition.Period
	if period == 0 || definition.Zone != nil {
		return ""
	}
	shifted, crosses := when.FirstShift(r.Start, period)
	if !crosses {
		return ""
	}
	occurrence, exists := r.Booking.Next(shifted)
	_, offsetBefore := r.Start.Zone()
	_, offsetAfter := shifted.Zone()
	// A booking that repeats every half hour, say, keeps the same times of day.
	if shift := time.Duration(offsetAfter-offsetBefore) * time.Second; !exists || shift%period == 0 {
		return ""
	}
	return fmt.Sprintf("the repeat is a fixed %s and crosses a clock change (daylight saving): it starts at %s, but then at %s",
		units.FormatLength(period), when.Format(r.Start), when.Format(occurrence.Start.In(r.Start.Location())))
}

// Title returns the booking's user and its name, if it has one.
func (r Row) Title() string {
	user := cmp.Or(r.Booking.User(), "no user")
	if name := r.Booking.Definition().Name; name != "" {
		return user + ": " + name
	}
	return user
}
