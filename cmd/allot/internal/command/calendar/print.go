package calendar

import (
	"fmt"
	"time"

	"github.com/allot/allot/cmd/allot/internal/output"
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
	State    string                 `json:"state"`
	Holds    sdk.ResourceQuantities `json:"holds"`
	Priority int32                  `json:"priority"`

	PeriodMS    int64     `json:"period_ms,omitempty"`
	Until       time.Time `json:"until,omitzero"`
	Skipped     int64     `json:"skipped,omitempty"`
	ClockChange string    `json:"clock_change,omitempty"`
}

func newBookingJSON(row calendarview.Row) bookingJSON {
	booking, definition := row.Booking, row.Booking.Definition()
	printed := bookingJSON{
		User:          booking.User(),
		Name:          definition.Name,
		timeRangeJSON: timeRangeJSON{row.Start, row.End},
		State:         row.State,
		Holds:         booking.Peak(),
		Priority:      definition.Priority,
		PeriodMS:      definition.Period.Milliseconds(),
		Until:         definition.Until.In(row.Start.Location()),
		Skipped:       booking.Skipped(),
		ClockChange:   row.ClockChange(),
	}
	if booking.ID() != (reservation.ID{}) {
		printed.ID = booking.ID().String()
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
	if repeats := row.Repeats(); repeats != "" {
		text += ", " + repeats
	}
	return text
}

func (c *calendarApp) describeOutage(outage reservation.Outage) string {
	return fmt.Sprintf("%v from %s to %s", outage.Less, c.local(outage.Start), c.local(outage.End))
}

// A changeJSON is what an outage or a new setting did to one booking.
type changeJSON struct {
	ID   string `json:"id"`
	User string `json:"user"`
	Name string `json:"name,omitempty"`
	// Result is "moved", "evicted", "skipped" or "restored".
	Result string `json:"result"`
	// Occurrences is how many were skipped or restored.
	Occurrences int64          `json:"occurrences,omitempty"`
	Before      timeRangeJSON  `json:"before"`
	After       *timeRangeJSON `json:"after,omitempty"`
}

func (c *calendarApp) newChangesJSON(changes []reservation.Change) []changeJSON {
	printed := make([]changeJSON, len(changes))
	for i, change := range changes {
		booking := change.Before
		before := calendarview.NewRow(booking, c.now)
		item := changeJSON{
			ID:     booking.ID().String(),
			User:   booking.User(),
			Name:   booking.Definition().Name,
			Before: timeRangeJSON{before.Start, before.End},
		}
		switch {
		case change.Evicted:
			item.Result = "evicted"
		case change.Moved() || change.Skipped == 0:
			item.Result = "moved"
		case change.Skipped > 0:
			item.Result, item.Occurrences = "skipped", change.Skipped
		default:
			item.Result, item.Occurrences = "restored", -change.Skipped
		}
		if !change.Evicted {
			after := calendarview.NewRow(change.After, c.now)
			item.After = &timeRangeJSON{after.Start, after.End}
		}
		printed[i] = item
	}
	return printed
}

// printChanges prints a line for each booking that was changed.
func (c *calendarApp) printChanges(changes []reservation.Change) {
	if len(changes) == 0 {
		c.Out.Linef("no booking is affected")
		return
	}
	table := output.NewTable()
	for i, change := range c.newChangesJSON(changes) {
		style := output.Yellow
		var detail string
		switch change.Result {
		case "evicted":
			style = output.Red
			detail = "had " + describeRow(calendarview.NewRow(changes[i].Before, c.now))
		case "moved":
			detail = fmt.Sprintf("starts %s instead of %s", when.Format(change.After.Start), when.Format(change.Before.Start))
		default:
			detail = output.Count(int(change.Occurrences), "occurrence") + c.firstAffected(changes[i])
		}
		table.Row(style.Text(change.Result), output.Text(change.ID), output.Text(change.User), output.Text(change.Name), output.Text(detail))
	}
	c.Out.Table(table)
}

// firstAffected says when the first occurrence that a change skipped or restored
// starts. It gives up, and returns "", on one that is very far ahead.
func (c *calendarApp) firstAffected(change reservation.Change) string {
	const maxOccurrences = 10_000
	searched := 0
	for occurrence := range change.After.Occurrences(c.now, time.Time{}) {
		former, exists := change.Before.Next(occurrence.Start)
		wasSkipped := !exists || former.Index != occurrence.Index
		if wasSkipped != occurrence.Skipped {
			return ", starting " + c.local(occurrence.Start)
		}
		searched++
		if searched == maxOccurrences {
			break
		}
	}
	return ""
}

const dryRunNotice = "this was a dry run, and changed nothing"
