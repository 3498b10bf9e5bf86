package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/allot/allot/cmd/allot/internal/agenda"
	"github.com/allot/allot/cmd/allot/internal/output"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/reservation"
)

// planPrint prints a row for each entry, and then the reasons for the refusals.
func planPrint(out *output.Printer, report *agenda.Report) {
	table := output.NewTable(">#", "NAME", "USER", "RESULT", "START (UTC)", ">LASTS", ">EVERY", "HOLDS AT MOST")
	row := func(index, name, user string, result output.Cell, b reservation.Booking) {
		table.Row(append([]output.Cell{output.Text(index), output.Text(name), output.Text(user), result}, planPlacement(b)...)...)
	}
	for i, o := range report.Outcomes {
		row(fmt.Sprint(i), o.Name, o.User, planResult(o), o.Booking)
		for _, c := range o.Changes {
			result := output.Yellow.Textf("moves %d", agenda.Index(c.Before))
			if c.Evicted {
				result = output.Red.Textf("evicts %d", agenda.Index(c.Before))
			}
			row("", c.Before.Definition().Name, c.Before.User(), result, c.After)
		}
	}
	if !table.IsEmpty() {
		out.Table(table)
		out.Line()
	}
	for i, o := range report.Outcomes {
		planNote(out, i, o)
	}
	accepted, refused := report.Tally()
	out.Linef("%d booked, %d refused", accepted, refused)
}

func planResult(o agenda.Outcome) output.Cell {
	switch {
	case o.Refusal != nil:
		return output.Red.Text("refused")
	case o.Op == "update":
		return output.Green.Textf("updates %d", *o.Target)
	case o.Op == "delete":
		return output.Textf("deletes %d", *o.Target)
	case o.Op != "submit":
		return output.Text(o.Op)
	}
	return output.Green.Text("booked")
}

// planNote says what does not fit in an entry's row.
func planNote(out *output.Printer, i int, o agenda.Outcome) {
	stages := o.Booking.Definition().Stages
	switch {
	case o.Refusal != nil:
		out.Linef("#%d is refused (%s): %s", i, o.Refusal.Reason, o.Refusal.Detail)
		if !o.Suggested.IsZero() {
			out.Linef("#%d would fit with the deadline %s", i, o.Suggested.Format(time.RFC3339Nano))
		}
	case o.Op == "shrink":
		out.Linef("#%d sets the capacity to %v", i, o.Capacity)
	case o.Op == "advance":
		out.Linef("#%d sets the clock to %s", i, o.At.UTC().Format(time.RFC3339Nano))
	case stages.Interpreter() == reservation.Any && len(stages.List()) > 1:
		for batch := range o.Booking.Batches() {
			out.Linef("#%d takes stage %d of its alternatives", i, batch.Stage)
			break
		}
	}
}

func planPlacement(b reservation.Booking) []output.Cell {
	var peak sdk.ResourceQuantities
	for _, a := range b.Allocations() {
		peak = peak.Add(a.Amount.Sub(peak))
	}
	if peak.IsEmpty() {
		return nil
	}
	return []output.Cell{
		output.Text(b.Start().Format("2006-01-02 15:04:05.999")), output.Text(planLength(b.End().UnixMilli() - b.Start().UnixMilli())),
		output.Text(planLength(b.Definition().Period.Milliseconds())), output.Text(peak.String()),
	}
}

// planLength returns the likes of 1h30m, or nothing for zero.
func planLength(ms int64) string {
	var b strings.Builder
	for _, unit := range []struct {
		name string
		ms   int64
	}{{"h", 3_600_000}, {"m", 60_000}, {"s", 1000}, {"ms", 1}} {
		if ms >= unit.ms {
			fmt.Fprint(&b, ms/unit.ms, unit.name)
			ms %= unit.ms
		}
	}
	return b.String()
}
