// Package calendarview shows a plan to people: as rows for a table, as a
// picture, and as a web page. The command and the server share it.
package calendarview

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/allot/allot/internal/syntax/units"
	"github.com/allot/allot/internal/syntax/when"
	"github.com/allot/allot/sdk/v1/reservation"
)

// A Selection says what to show.
type Selection struct {
	// Now is the present, in the zone in which times are shown.
	Now time.Time
	// From and To bound the time that is shown. A zero time leaves that end open.
	From, To time.Time
	// User, unless it is empty, is the one user whose bookings are shown.
	User string
	// MaxRows, unless it is zero, is the most bookings to show.
	MaxRows int
}

// A View is the selected part of a plan. It does not refer to the plan.
type View struct {
	Selection
	Config reservation.Config
	// Rows are in order of their start.
	Rows []Row
	// Omitted is how many later bookings MaxRows left out.
	Omitted int
	Outages []reservation.Outage
}

// New returns the bookings and outages of a selection.
func New(plan *reservation.Plan, selection Selection) *View {
	v := &View{Selection: selection, Config: plan.Config()}
	for _, booking := range plan.List(time.Time{}, time.Time{}) {
		if v.User != "" && booking.User() != v.User {
			continue
		}
		if occurrence, isShown := v.occurrenceToShow(booking); isShown {
			v.Rows = append(v.Rows, rowOf(booking, occurrence, v.Now))
		}
	}
	slices.SortStableFunc(v.Rows, func(a, b Row) int { return a.Start.Compare(b.Start) })
	if v.MaxRows > 0 && len(v.Rows) > v.MaxRows {
		v.Omitted = len(v.Rows) - v.MaxRows
		v.Rows = v.Rows[:v.MaxRows]
	}

	for _, outage := range plan.Outages() {
		if outage.End.After(v.From) && v.isBeforeEnd(outage.Start) {
			v.Outages = append(v.Outages, LocalOutage(outage, v.Now.Location()))
		}
	}
	return v
}

// occurrenceToShow prefers the selected occurrence that is under way or comes
// next. If all that are selected are over, it returns the first of them.
func (s Selection) occurrenceToShow(booking reservation.Booking) (reservation.Occurrence, bool) {
	for _, from := range []time.Time{latest(s.From, s.Now), s.From} {
		if occurrence, exists := booking.Next(from); exists && s.isBeforeEnd(occurrence.Start) {
			return occurrence, true
		}
	}
	return reservation.Occurrence{}, false
}

func (s Selection) isBeforeEnd(t time.Time) bool { return s.To.IsZero() || t.Before(s.To) }

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// A Row is a booking, with the local times of one of its occurrences.
type Row struct {
	Booking    reservation.Booking
	Start, End time.Time
	// State is "upcoming", "running" or "over".
	State string
}

// NewRow returns the row of the occurrence that is under way or comes next, or
// else of the first.
func NewRow(booking reservation.Booking, now time.Time) Row {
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
		row.State = "upcoming"
	case now.Before(row.End):
		row.State = "running"
	default:
		row.State = "over"
	}
	return row
}

// As returns the row of the same occurrence, once its end has been changed.
func (r Row) As(changed reservation.Booking, now time.Time) Row {
	occurrence, _ := changed.Next(r.Start)
	return rowOf(changed, occurrence, now)
}

// Repeats describes a recurrence, like "every 7d, 2 skipped". It is empty for any other booking.
func (r Row) Repeats() string {
	definition := r.Booking.Definition()
	if definition.Period == 0 {
		return ""
	}
	text := "every " + units.FormatLength(definition.Period)
	if !definition.Until.IsZero() {
		text += " until " + when.Format(definition.Until.In(r.Start.Location()))
	}
	if skipped := r.Booking.Skipped(); skipped > 0 {
		text += fmt.Sprintf(", %d skipped", skipped)
	}
	return text
}

// ClockChange says, in a sentence, where a clock change first gives a recurrence
// another time of day. It is empty if that does not happen within a year.
func (r Row) ClockChange() string {
	period := r.Booking.Definition().Period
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

// OutagePrefix and an outage's number make its id, as people see and type it.
const OutagePrefix = "outage_"

// OutageID returns the id of an outage, like outage_1.
func OutageID(outage reservation.Outage) string { return fmt.Sprint(OutagePrefix, outage.ID) }

// LocalOutage returns an outage with its times in a zone.
func LocalOutage(outage reservation.Outage, zone *time.Location) reservation.Outage {
	outage.Start, outage.End = outage.Start.In(zone), outage.End.In(zone)
	return outage
}

// Limits describes what one user may hold. It is empty if there is no limit.
func Limits(config reservation.Config) string {
	peak := fmt.Sprintf("%v%% of the capacity at any moment", config.UserPeakPercent)
	average := fmt.Sprintf("%v%% on average over any %s", config.UserAveragePercent, units.FormatLength(config.UserWindow))
	switch hasPeak, hasAverage := config.UserPeakPercent < 100, config.UserAveragePercent < 100; {
	case hasPeak && hasAverage:
		return peak + ", and " + average
	case hasPeak:
		return peak
	case hasAverage:
		return average
	}
	return ""
}
