package calendar

import (
	"fmt"
	"strings"
	"time"

	"github.com/allot/allot/internal/booking/calendarview"
	"github.com/allot/allot/internal/syntax/when"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/reservation"
)

type timeRangeJSON struct {
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
}

// A bookingJSON is a booking as --json prints it.
type bookingJSON struct {
	// ID is empty after a dry run.
	ID   string `json:"id"`
	User string `json:"user"`
	Name string `json:"name,omitempty"`
	timeRangeJSON
	State    calendarview.State     `json:"state"`
	Holds    sdk.ResourceQuantities `json:"holds"`
	Priority int32                  `json:"priority"`
	Parts    []partJSON             `json:"parts,omitempty"`
	History  []eventJSON            `json:"history,omitempty"`

	PeriodMS    int64     `json:"period_ms,omitempty"`
	Zone        string    `json:"zone,omitempty"`
	Days        []string  `json:"days,omitempty"`
	Until       time.Time `json:"until,omitzero"`
	Skipped     int64     `json:"skipped,omitempty"`
	ClockChange string    `json:"clock_change,omitempty"`
}

// A partJSON is one of the times between the breaks of a booking that has any.
type partJSON struct {
	timeRangeJSON
	Holds sdk.ResourceQuantities `json:"holds"`
}

// An eventJSON is an item of a booking's history.
type eventJSON struct {
	Event reservation.EventKind `json:"event"`
	At    time.Time             `json:"at"`
	// Cause is the id of an outage, or "settings".
	Cause     string `json:"cause"`
	CauseName string `json:"cause_name,omitempty"`
	timeRangeJSON
	Occurrences int64 `json:"occurrences,omitempty"`
}

func newEventJSON(event reservation.Event, zone *time.Location) eventJSON {
	printed := eventJSON{
		Event: event.Kind, At: event.At.In(zone), Cause: "settings", CauseName: event.OutageName,
		timeRangeJSON: timeRangeJSON{event.Start.In(zone), event.End.In(zone)}, Occurrences: event.Occurrences,
	}
	if event.Outage != 0 {
		printed.Cause = calendarview.OutageID(reservation.Outage{ID: event.Outage})
	}
	return printed
}

func newBookingJSON(row calendarview.Row) bookingJSON {
	booking, definition := row.Booking, row.Booking.Definition()
	printed := bookingJSON{
		User:          booking.User(),
		Name:          definition.Name,
		timeRangeJSON: timeRangeJSON{row.Start, row.End},
		State:         row.State,
		Holds:         row.Holds(),
		Priority:      definition.Priority,
		PeriodMS:      definition.Period.Milliseconds(),
		Until:         definition.Until.In(row.Start.Location()),
		Skipped:       booking.Skipped(),
		ClockChange:   row.ClockChange(),
	}
	if booking.ID() != (reservation.ID{}) {
		printed.ID = booking.ID().String()
	}
	if definition.Zone != nil {
		printed.Zone = definition.Zone.String()
	}
	for _, day := range definition.Days {
		printed.Days = append(printed.Days, strings.ToLower(day.String()))
	}
	for _, part := range row.Parts() {
		printed.Parts = append(printed.Parts, partJSON{timeRangeJSON{part.Start, part.End}, part.Holds})
	}
	for _, event := range booking.History() {
		printed.History = append(printed.History, newEventJSON(event, row.Start.Location()))
	}
	return printed
}

// An outageJSON is an outage as --json prints it.
type outageJSON struct {
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
	timeRangeJSON
	Less sdk.ResourceQuantities `json:"less"`
}

func (c *calendarApp) newOutageJSON(outage reservation.Outage) outageJSON {
	outage = calendarview.LocalOutage(outage, c.now.Location())
	return outageJSON{calendarview.OutageID(outage), outage.Name, timeRangeJSON{outage.Start, outage.End}, outage.Less}
}

// describeRow says what a booking holds, and when.
func describeRow(row calendarview.Row) string {
	text := fmt.Sprintf("%v from %s to %s", row.Booking.Peak(), when.Format(row.Start), when.Format(row.End))
	if parts := row.Parts(); parts != nil {
		text += fmt.Sprintf(", in %d parts", len(parts))
	}
	if repeats := row.Repeats(); repeats != "" {
		text += ", " + repeats
	}
	return text
}

func (c *calendarApp) describeOutage(outage reservation.Outage) string {
	return fmt.Sprintf("%v from %s to %s", outage.Less, c.local(outage.Start), c.local(outage.End))
}

const dryRunNotice = "this was a dry run, and changed nothing"
