package simulate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/internal/value/fixed"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/cluster"
)

func printSimulation(out *output.Printer, r *cluster.Report) {
	ending := "Stopped"
	if r.Settled {
		ending = "Settled"
	}
	running, runningBefore := 0, 0
	for _, f := range r.Frameworks {
		running += f.Running
		runningBefore += cmp.Or(f.Before, &cluster.Standing{}).Running
	}
	summary := fmt.Sprintf("%s running on %s", output.Count(running, "task"), output.Count(r.Agents, "agent"))
	if r.Before != nil {
		summary += fmt.Sprintf("; before, %d on %d", runningBefore, r.Before.Agents)
	}
	out.Line(output.Bold.Textf("%s after %s: ", ending, output.Count(r.Rounds, "round")), output.Text(summary))
	output.PrintTables(out, simulatedFrameworks(r), simulatedRoles(r), simulatedQuotas(r), simulatedCluster(r), simulatedWaits(r), simulatedReasons(r), lostForGood(r))
}

// changeCell shows a figure, after what it was before if that is known and differs.
func changeCell(isKnown bool, before, after string) output.Cell {
	if isKnown && before != after {
		return output.Text(before + " → " + after)
	}
	return output.Text(after)
}

func shareCells(before *cluster.Standing, share float64) []output.Cell {
	text := func(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }
	return []output.Cell{changeCell(before != nil, text(cmp.Or(before, &cluster.Standing{}).Share), text(share)), output.Bar(share, 10)}
}

func simulatedFrameworks(r *cluster.Report) *output.Table {
	anyEnded := slices.ContainsFunc(r.Frameworks, func(f cluster.FrameworkReport) bool { return f.Finished > 0 })
	anyLost := slices.ContainsFunc(r.Frameworks, func(f cluster.FrameworkReport) bool { return f.Lost > 0 })
	table := output.NewTable("FRAMEWORK", "ROLE", output.Only(r.Before != nil, ">BEFORE"), output.Only(anyLost, ">LOST"), ">RUNNING",
		output.Only(anyEnded, ">FINISHED"), ">WAITING", ">SHARE", "", "HOLDS")
	for _, f := range r.Frameworks {
		before, waiting := "", "more"
		if f.Before != nil {
			before = strconv.Itoa(f.Before.Running)
		}
		if f.Waiting != nil {
			waiting = strconv.Itoa(*f.Waiting)
		}
		table.Row(slices.Concat([]output.Cell{
			output.Text(f.Name), output.Text(f.Role), output.Text(before), output.Text(output.Only(anyLost, strconv.Itoa(f.Lost))),
			output.Textf("%d", f.Running), output.Text(output.Only(anyEnded, strconv.Itoa(f.Finished))), output.Text(waiting),
		}, shareCells(f.Before, f.Share), []output.Cell{output.HoldsCell(f.Holds)})...)
	}
	return table
}

func simulatedRoles(r *cluster.Report) *output.Table {
	table := output.NewTable("ROLE", ">WEIGHT", ">SHARE", "", "HOLDS")
	if len(r.Roles) < 2 {
		return table
	}
	for _, role := range r.Roles {
		labels := []output.Cell{output.Text(role.Name), output.Textf("%v", role.Weight)}
		table.Row(slices.Concat(labels, shareCells(role.Before, role.Share), []output.Cell{output.HoldsCell(role.Holds)})...)
	}
	return table
}

func simulatedQuotas(r *cluster.Report) *output.Table {
	table := output.NewTable("QUOTA OF", "RESOURCE", ">GUARANTEE", ">CONSUMED", ">LIMIT", "")
	for _, role := range r.Roles {
		names := slices.AppendSeq(slices.Collect(maps.Keys(role.Guarantees.Proto())), maps.Keys(role.Limits.Proto()))
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			guarantee, consumed := role.Guarantees.Thousandths(name), role.Consumed.Thousandths(name)
			limit, limited := role.Limits.Thousandths(name)
			remark := output.Only(consumed < guarantee, "not met") + output.Only(limited && consumed > limit, "over")
			table.Row(output.Text(role.Name), output.Text(name), output.Text(output.Only(guarantee > 0, fixed.String(guarantee))),
				output.Text(fixed.String(consumed)), output.Text(output.Only(limited, fixed.String(limit))), output.Yellow.Text(remark))
		}
	}
	return table
}

func simulatedCluster(r *cluster.Report) *output.Table {
	table := output.NewTable("RESOURCE", ">TOTAL", ">USED", ">FREE", "")
	before := cmp.Or(r.Before, &r.Totals)
	for name := range r.Total.Add(before.Total).All() {
		amount := func(before, after sdk.ResourceQuantities) output.Cell {
			return changeCell(true, output.AmountText(&before, name), output.AmountText(&after, name))
		}
		fraction := output.Only(r.Total.Get(name) > 0, r.Used.Get(name)/r.Total.Get(name))
		table.Row(output.Text(name), amount(before.Total, r.Total), amount(before.Used, r.Used), amount(before.Free, r.Free), output.Bar(fraction, 10))
	}
	return table
}

// simulatedWaits shows how long tasks waited. It is empty for a made-up cluster in
// which no framework's tasks run out, since the last then always waits the whole run.
func simulatedWaits(r *cluster.Report) *output.Table {
	table := output.NewTable("ROUNDS WAITED BY", ">LAUNCHED", ">MEAN", ">MEDIAN", ">LONGEST")
	if r.Before == nil && !slices.ContainsFunc(r.Frameworks, func(f cluster.FrameworkReport) bool { return f.Waiting != nil }) {
		return table
	}
	for _, f := range r.Frameworks {
		if waited := f.Waited; waited != nil {
			table.Row(output.Text(f.Name), output.Textf("%d", waited.Tasks), output.Textf("%.1f", waited.Mean),
				output.Textf("%d", waited.Median), output.Textf("%d", waited.Longest))
		}
	}
	return table
}

func simulatedReasons(r *cluster.Report) *output.Table {
	table := output.NewTable("WAITING", ">AGENTS", "BECAUSE")
	for rest := r.Frameworks; len(rest) > 0; {
		name, alike := rest[0].Name, 1
		for alike < len(rest) && slices.Equal(rest[alike].Reasons, rest[0].Reasons) {
			alike++
		}
		// A long run of frameworks that wait alike is listed once.
		if alike > 2 {
			name += " to " + rest[alike-1].Name
		} else {
			alike = 1
		}
		for i, reason := range rest[0].Reasons {
			table.Row(output.Text(output.Only(i == 0, name)), output.Textf("%d", reason.Agents), output.Text(reason.Text))
		}
		rest = rest[alike:]
	}
	return table
}

func lostForGood(r *cluster.Report) *output.Table {
	table := output.NewTable("LOST FOR GOOD", "FRAMEWORK", "WAS ON", "BECAUSE")
	for _, task := range r.LostForGood {
		table.Row(output.Red.Text(task.ID), output.Text(task.Framework), output.Text(task.Hostname), output.Text(task.Reason))
	}
	return table
}
