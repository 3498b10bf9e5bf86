// Package calendarview shows a plan to people: as rows for a table, and as a
// picture. The command and the server's page share it.
package calendarview

import (
	"fmt"
	"slices"
	"time"

	"github.com/allot/allot/internal/syntax/units"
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
}

// A View is the selected part of a plan. It does not refer to the plan.
type View struct {
	Selection
	Config reservation.Config
	// Rows are in order of their start. Those of evicted bookings are among them.
	Rows    []Row
	Outages []reservation.Outage
}

// New returns the bookings and outages of a selection.
func New(plan *reservation.Plan, selection Selection) *View {
	v := &View{Selection: selection, Config: plan.Config()}
	for _, booking := range slices.Concat(plan.List(time.Time{}, time.Time{}), plan.Evicted()) {
		if v.User != "" && booking.User() != v.User {
			continue
		}
		if row, isShown := v.rowToShow(booking); isShown {
			v.Rows = append(v.Rows, row)
		}
	}
	slices.SortStableFunc(v.Rows, func(a, b Row) int { return a.Start.Compare(b.Start) })

	for _, outage := range plan.Outages() {
		if outage.End.After(v.From) && v.isBeforeEnd(outage.Start) {
			v.Outages = append(v.Outages, LocalOutage(outage, v.Now.Location()))
		}
	}
	return v
}

// rowToShow returns a booking's row, and whether the selection has it. A booking is
// also shown for the time that it has lost, so that it never just vanishes.
func (s Selection) rowToShow(booking reservation.Booking) (Row, bool) {
	occurrence, isSelected := s.occurrenceToShow(booking)
	if isSelected && !booking.Evicted() {
		return rowOf(booking, occurrence, s.Now), true
	}
	for _, event := range booking.History() {
		isLoss := event.Kind != reservation.Moved && event.Kind != reservation.Restored
		isSelected = isSelected || isLoss && event.End.After(s.From) && s.isBeforeEnd(event.Start)
	}
	if !isSelected {
		return Row{}, false
	}
	return NewRow(booking, s.Now), true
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
