package calendar

import (
	"fmt"
	"strings"

	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/internal/booking/calendarview"
	"github.com/allot/allot/internal/syntax/when"
	"github.com/allot/allot/sdk/v1/reservation"
)

// A changeJSON is one thing that an outage or a new setting did to a booking.
type changeJSON struct {
	ID     string                `json:"id"`
	User   string                `json:"user"`
	Name   string                `json:"name,omitempty"`
	Result reservation.EventKind `json:"result"`
	// Occurrences is how many were skipped or restored.
	Occurrences int64          `json:"occurrences,omitempty"`
	Before      timeRangeJSON  `json:"before"`
	After       *timeRangeJSON `json:"after,omitempty"`

	// detail says it in words.
	detail string
}

func (c *calendarApp) newChangesJSON(changes []reservation.Change) []changeJSON {
	printed := make([]changeJSON, 0, len(changes))
	for _, change := range changes {
		booking := change.Before
		before := calendarview.NewRow(booking, c.now)
		item := changeJSON{
			ID:     booking.ID().String(),
			User:   booking.User(),
			Name:   booking.Definition().Name,
			Before: timeRangeJSON{before.Start, before.End},
		}
		if change.Evicted {
			item.Result, item.detail = reservation.Evicted, "had "+describeRow(before)
			printed = append(printed, item)
			continue
		}
		after := calendarview.NewRow(change.After, c.now)
		item.After = &timeRangeJSON{after.Start, after.End}
		for _, event := range change.Events() {
			item.Result, item.Occurrences, item.detail = event.Kind, event.Occurrences, c.describeEvent(event, before, after)
			printed = append(printed, item)
		}
	}
	return printed
}

// describeEvent says how an event turned one row of a booking into the other.
func (c *calendarApp) describeEvent(event reservation.Event, before, after calendarview.Row) string {
	switch {
	case event.Occurrences > 0:
		return output.Count(int(event.Occurrences), "occurrence") + ", starting " + c.local(event.Start)
	case event.Kind == reservation.Moved:
		return fmt.Sprintf("starts %s instead of %s", when.Format(after.Start), when.Format(before.Start))
	case event.Kind == reservation.Restored:
		return fmt.Sprintf("ends %s instead of %s", c.local(event.End), c.local(event.Start))
	case event.Start.Before(before.End):
		return fmt.Sprintf("ends %s instead of %s", c.local(event.Start), c.local(event.End))
	}
	return "repeats no more after " + when.Format(after.End)
}

// printChanges prints a line for each thing that was done to a booking.
func (c *calendarApp) printChanges(changes []reservation.Change) {
	if len(changes) == 0 {
		c.Out.Linef("no booking is affected")
		return
	}
	table := output.NewTable()
	for _, change := range c.newChangesJSON(changes) {
		style := output.Yellow
		if change.Result == reservation.Evicted {
			style = output.Red
		}
		result := strings.ReplaceAll(string(change.Result), "_", " ")
		table.Row(style.Text(result), output.Text(change.ID), output.Text(change.User), output.Text(change.Name), output.Text(change.detail))
	}
	c.Out.Table(table)
}
