package plan

import (
	"fmt"
	"time"

	"github.com/allot/allot/cmd/allot/internal/agenda"
	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/internal/syntax/units"
	"github.com/allot/allot/sdk/v1/reservation"
)

// planPrint prints a row for each entry, and then the reasons for the refusals.
// A booking's row shows it as it stands at the end.
func planPrint(out *output.Printer, report *agenda.Report) {
	table := output.NewTable(">#", "NAME", "USER", "RESULT", "START (UTC)", ">LASTS", ">EVERY", "HOLDS AT MOST")
	addRow := func(index, name, user string, result output.Cell, booking reservation.Booking) {
		cells := []output.Cell{output.Text(index), output.Text(name), output.Text(user), result}
		table.Row(append(cells, planPlacement(booking)...)...)
	}
	for i, outcome := range report.Outcomes {
		addRow(fmt.Sprint(i), outcome.Name, outcome.User, planResult(outcome), outcome.Final)
		for _, change := range outcome.Changes {
			addRow("", change.Before.Definition().Name, change.Before.User(), planChange(change), change.After)
		}
	}
	if !table.IsEmpty() {
		out.Table(table)
		out.Line()
	}
	for i, outcome := range report.Outcomes {
		planNote(out, i, outcome)
	}
	out.Linef("%s", planSummary(report.Tally()))
}

func planSummary(tally agenda.Tally) string {
	summary := fmt.Sprintf("%d booked, %d refused", tally.Accepted, tally.Refused)
	for _, part := range []struct {
		count int
		word  string
	}{{tally.Evicted, "evicted"}, {tally.Moved, "moved"}, {tally.CutShort, "cut short"}, {tally.Cancelled, "cancelled"}} {
		if part.count > 0 {
			summary += fmt.Sprintf(", %d %s", part.count, part.word)
		}
	}
	if tally.Standing != tally.Accepted {
		summary += fmt.Sprintf("; %d left in the plan", tally.Standing)
	}
	return summary
}

func planResult(outcome agenda.Outcome) output.Cell {
	result := string(outcome.Op)
	switch outcome.Op {
	case agenda.Submit:
		result = "booked"
	case agenda.Update, agenda.Delete:
		result = fmt.Sprintf("%ss %d", outcome.Op, *outcome.Target)
	case agenda.SetEnd:
		result = fmt.Sprintf("sets the end of %d", *outcome.Target)
	}
	if outcome.Fate != "" {
		fate := fmt.Sprintf("%s by %d", outcome.Fate, outcome.FateBy)
		if outcome.Op == agenda.Submit {
			result = fate
		} else {
			result += ", " + fate
		}
	}
	switch {
	case outcome.Refusal != nil:
		return output.Red.Text("refused")
	case outcome.Fate == agenda.Evicted:
		return output.Red.Text(result)
	case outcome.Fate != "":
		return output.Yellow.Text(result)
	case outcome.Op == agenda.Submit || outcome.Op == agenda.Update || outcome.Op == agenda.SetEnd:
		return output.Green.Text(result)
	}
	return output.Text(result)
}

func planChange(change reservation.Change) output.Cell {
	target := agenda.Index(change.Before)
	switch agenda.FateOf(change) {
	case agenda.Evicted:
		return output.Red.Textf("evicts %d", target)
	case agenda.CutShort:
		return output.Yellow.Textf("cuts %d short", target)
	}
	return output.Yellow.Textf("moves %d", target)
}

// planNote says what does not fit in an entry's row.
func planNote(out *output.Printer, index int, outcome agenda.Outcome) {
	stages := outcome.Final.Definition().Stages
	switch {
	case outcome.Refusal != nil:
		out.Linef("#%d is refused (%s): %s", index, outcome.Refusal.Reason, outcome.Refusal.Detail)
		if !outcome.Suggested.IsZero() {
			out.Linef("#%d would fit with the deadline %s", index, planTime(outcome.Suggested))
		}
	case outcome.Op == agenda.Shrink:
		out.Linef("#%d sets the capacity to %v", index, outcome.Capacity)
	case outcome.Op == agenda.Advance:
		out.Linef("#%d sets the clock to %s", index, planTime(outcome.At))
	case stages.Interpreter() == reservation.Any && len(stages.List()) > 1:
		for batch := range outcome.Final.Batches() {
			out.Linef("#%d takes stage %d of its alternatives", index, batch.Stage)
			break
		}
	}
}

func planTime(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }

func planPlacement(booking reservation.Booking) []output.Cell {
	peak := booking.Peak()
	if peak.IsEmpty() {
		return nil
	}
	return []output.Cell{
		output.Text(booking.Start().Format("2006-01-02 15:04:05.999")),
		output.Text(units.FormatLength(booking.End().Sub(booking.Start()))),
		output.Text(output.Only(booking.Definition().Period > 0, units.FormatLength(booking.Definition().Period))),
		output.Text(peak.String()),
	}
}
