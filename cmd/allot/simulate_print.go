package main

import (
	"maps"
	"slices"
	"strconv"

	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/cmd/allot/internal/simulation"
	"github.com/allot/allot/internal/fixed"
	sdk "github.com/allot/allot/sdk/v1"
)

func printSimulation(out *output.Printer, r *simulation.Report) {
	ending, running := "Stopped", 0
	if r.Settled {
		ending = "Settled"
	}
	for _, f := range r.Frameworks {
		running += f.Running
	}
	out.Line(output.Bold.Textf("%s after %s: ", ending, output.Count(r.Rounds, "round")),
		output.Textf("%s running on %s", output.Count(running, "task"), output.Count(r.Agents, "agent")))
	for _, table := range []*output.Table{simulatedFrameworks(r), simulatedRoles(r), simulatedQuotas(r), simulatedCluster(r), simulatedWaits(r)} {
		if !table.IsEmpty() {
			out.Line()
			out.Table(table)
		}
	}
}

func shareCells(share float64) []output.Cell {
	return []output.Cell{output.Textf("%.1f%%", 100*share), output.Bar(share, 10)}
}

func holdsCell(q sdk.ResourceQuantities) output.Cell {
	if q.IsEmpty() {
		return output.Faint.Text("nothing")
	}
	return output.Text(q.String())
}

func simulatedFrameworks(r *simulation.Report) *output.Table {
	anyEnded := slices.ContainsFunc(r.Frameworks, func(f simulation.FrameworkReport) bool { return f.Finished > 0 })
	t := output.NewTable("FRAMEWORK", "ROLE", ">RUNNING", only(anyEnded, ">FINISHED"), ">WAITING", ">SHARE", "", "HOLDS")
	for _, f := range r.Frameworks {
		waiting := "more"
		if f.Waiting != nil {
			waiting = strconv.Itoa(*f.Waiting)
		}
		t.Row(slices.Concat([]output.Cell{
			output.Text(f.Name), output.Text(f.Role), output.Textf("%d", f.Running),
			output.Text(only(anyEnded, strconv.Itoa(f.Finished))), output.Text(waiting),
		}, shareCells(f.Share), []output.Cell{holdsCell(f.Holds)})...)
	}
	return t
}

func simulatedRoles(r *simulation.Report) *output.Table {
	t := output.NewTable("ROLE", ">WEIGHT", ">SHARE", "", "HOLDS")
	for i := 0; len(r.Roles) > 1 && i < len(r.Roles); i++ {
		role := r.Roles[i]
		t.Row(slices.Concat([]output.Cell{output.Text(role.Name), output.Textf("%v", role.Weight)}, shareCells(role.Share), []output.Cell{holdsCell(role.Holds)})...)
	}
	return t
}

func simulatedQuotas(r *simulation.Report) *output.Table {
	t := output.NewTable("QUOTA OF", "RESOURCE", ">GUARANTEE", ">CONSUMED", ">LIMIT", "")
	for _, role := range r.Roles {
		names := slices.AppendSeq(slices.Collect(maps.Keys(role.Guarantees.Proto())), maps.Keys(role.Limits.Proto()))
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			guarantee, consumed := role.Guarantees.Thousandths(name), role.Consumed.Thousandths(name)
			limit, limited := role.Limits.Get(name)
			t.Row(output.Text(role.Name), output.Text(name), output.Text(only(guarantee > 0, fixed.String(guarantee))), output.Text(fixed.String(consumed)),
				output.Text(only(limited, strconv.FormatFloat(limit, 'f', -1, 64))), output.Yellow.Text(only(consumed < guarantee, "not met")))
		}
	}
	return t
}

func simulatedCluster(r *simulation.Report) *output.Table {
	t := output.NewTable("RESOURCE", ">TOTAL", ">USED", ">FREE", "")
	for name, total := range r.Total.All() {
		amount := func(q sdk.ResourceQuantities) output.Cell { return output.Text(fixed.String(q.Thousandths(name))) }
		t.Row(output.Text(name), amount(r.Total), amount(r.Used), amount(r.Free), output.Bar(r.Used.Get(name)/total, 10))
	}
	return t
}

func simulatedWaits(r *simulation.Report) *output.Table {
	t := output.NewTable("WAITING", ">AGENTS", "BECAUSE")
	for rest := r.Frameworks; len(rest) > 0; {
		name, n := rest[0].Name, 1
		for n < len(rest) && slices.Equal(rest[n].Reasons, rest[0].Reasons) {
			n++
		}
		if n > 2 { // a long run of frameworks that wait alike is listed once
			name += " to " + rest[n-1].Name
		} else {
			n = 1
		}
		for i, reason := range rest[0].Reasons {
			t.Row(output.Text(only(i == 0, name)), output.Textf("%d", reason.Agents), output.Text(reason.Text))
		}
		rest = rest[n:]
	}
	return t
}
