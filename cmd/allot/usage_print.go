package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/internal/value/fixed"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/cluster"
)

// dumpTitles has the kinds of dump that "allot usage" has something to say about.
var dumpTitles = map[cluster.Kind]string{
	cluster.MasterState: "Master state", cluster.AgentState: "Agent state", cluster.AgentList: "Agent list",
	cluster.EventStream: "Event stream", cluster.RoleList: "Role list", cluster.QuotaList: "Quota list",
	cluster.WeightList: "Weight list", cluster.FrameworkList: "Framework list",
}

// print prints the cluster's table, and then those that --by asks for.
func (r usageReport) print(out *output.Printer, by string) {
	r.printHeading(out)
	if r.Total != nil {
		printTables(out, r.clusterTable(resourceNames(r.Total, r.Used)))
	}
	if by == "all" || by == "agent" {
		printTables(out, r.agentTable())
	}
	if by == "all" || by == "role" {
		printTables(out, r.roleTable(), quotaTable(r.ByRole))
	}
	if by == "framework" || by == "all" && r.Kind == cluster.FrameworkList {
		printTables(out, r.frameworkTable())
	}
	printTables(out, r.groupTable())
}

// printTables prints each table that has rows, after a blank line.
func printTables(out *output.Printer, tables ...*output.Table) {
	for _, table := range tables {
		if !table.IsEmpty() {
			out.Line()
			out.Table(table)
		}
	}
}

func (r usageReport) printHeading(out *output.Printer) {
	out.Line(output.Bold.Text(dumpTitles[r.Kind]+": "), output.Text(r.summary()))
	if r.Total != nil && r.Used == nil {
		out.Linef("The file does not say what is used.")
	}
}

func (r usageReport) summary() string {
	switch {
	case r.Kind == cluster.FrameworkList:
		return output.Count(len(r.ByFramework), "framework")
	case r.Total == nil:
		return output.Count(len(r.ByRole), "role")
	}
	parts := []string{output.Count(r.Agents, "agent")}
	if r.RecoveredAgents > 0 {
		parts = append(parts, output.Count(r.RecoveredAgents, "recovered agent")+" not counted")
	}
	if r.EventsLeft > 0 || r.Kind == cluster.EventStream {
		parts = append(parts, "read the snapshot and left "+output.Count(r.EventsLeft, "event"))
	}
	return strings.Join(parts, "; ")
}

// amountsTable has the columns that the cluster's figures call for.
func (r usageReport) amountsTable(owner string) *output.Table {
	return output.NewTable(owner, "RESOURCE", ">TOTAL", ">USED", ">FREE",
		only(hasAny(r.Offered), ">OFFERED"), only(r.showsTasks(), ">LIVE TASKS"), "", ">")
}

// showsTasks reports whether tasks are the best figure of use that there is.
func (r usageReport) showsTasks() bool { return r.Used == nil && r.LiveTasks != nil }

// addAmounts adds a row for each name, with labels down the first column.
func (r usageReport) addAmounts(table *output.Table, labels []output.Cell, amounts cluster.Amounts, names []string) {
	for i := range max(len(names), len(labels)) {
		row := make([]output.Cell, 1, 9)
		if i < len(labels) {
			row[0] = labels[i]
		}
		if i < len(names) {
			row = r.appendAmounts(row, amounts, names[i])
		}
		table.Row(row...)
	}
}

func (r usageReport) appendAmounts(row []output.Cell, amounts cluster.Amounts, name string) []output.Cell {
	row = append(row, output.Text(name), amountCell(amounts.Total, name), amountCell(amounts.Used, name), amountCell(amounts.Free, name),
		only(hasAny(r.Offered), amountCell(amounts.Offered, name)), only(r.showsTasks(), amountCell(amounts.LiveTasks, name)))
	if used := cmp.Or(amounts.Used, only(r.showsTasks(), amounts.LiveTasks)); used != nil {
		row = append(row, gauge(used.Get(name), amounts.Total.Get(name))...)
	}
	return row
}

func (r usageReport) clusterTable(names []string) *output.Table {
	table := r.amountsTable("")
	r.addAmounts(table, nil, r.Amounts, names)
	return table
}

func (r usageReport) agentTable() *output.Table {
	table := r.amountsTable("AGENT")
	for _, agent := range r.ByAgent {
		labels := []output.Cell{output.Text(cmp.Or(agent.Hostname, agent.ID, "?"))}
		if agent.Hostname != "" && agent.ID != "" {
			labels = append(labels, output.Faint.Text(agent.ID))
		}
		if !agent.Active {
			labels = append(labels, output.Yellow.Text("inactive"+only(agent.Status != cluster.Disconnected, ", "+string(agent.Status))))
		}
		if agent.Maintenance != nil {
			labels = append(labels, output.Yellow.Text("maintenance "+agent.Maintenance.Start.Format("2006-01-02 15:04 MST")))
		}
		r.addAmounts(table, labels, agent.Amounts, resourceNames(agent.Total, agent.Used))
	}
	return table
}

func (r usageReport) groupTable() *output.Table {
	table := r.amountsTable(groupHeading(r.Field))
	for _, group := range r.Groups {
		labels := []output.Cell{groupLabel(group), output.Faint.Text(output.Count(group.Agents, "agent"))}
		r.addAmounts(table, labels, group.Amounts, resourceNames(group.Total, group.Used))
	}
	return table
}

func groupHeading(field string) string { return strings.ToUpper(strings.TrimLeft(field, "@>")) }

func groupLabel(group cluster.GroupUsage) output.Cell {
	if group.Value == "" {
		return output.Faint.Text("(none)")
	}
	return output.Text(group.Value)
}

// gauge returns a bar and a percentage. Any use of nothing fills the bar.
func gauge(used, of float64) []output.Cell {
	const columns = 20
	switch {
	case of == 0 && used == 0:
		return nil
	case used > of:
		return []output.Cell{output.Bar(1, columns), output.Red.Text("over")}
	}
	return []output.Cell{output.Bar(used/of, columns), output.Text(percent(used / of))}
}

// percent rounds a fraction, but never to nothing or to all.
func percent(fraction float64) string {
	rounded := fmt.Sprintf("%.0f%%", 100*fraction)
	switch {
	case rounded == "0%" && fraction > 0:
		return "<1%"
	case rounded == "100%" && fraction < 1:
		return ">99%"
	}
	return rounded
}

// amountText returns the amount of name exactly, or "?" if the dumps do not say.
func amountText(q *sdk.ResourceQuantities, name string) string {
	if q == nil {
		return "?"
	}
	return fixed.String(q.Thousandths(name))
}

func amountCell(q *sdk.ResourceQuantities, name string) output.Cell {
	return only(q == nil, output.Faint).Text(amountText(q, name))
}

func hasAny(q *sdk.ResourceQuantities) bool { return q != nil && !q.IsEmpty() }

// only returns v if ok, and otherwise nothing. A table leaves out an empty column.
func only[T any](ok bool, v T) (none T) {
	if ok {
		return v
	}
	return none
}

// resourceNames lists the names in any of the figures, in the order of sortNames.
func resourceNames(figures ...*sdk.ResourceQuantities) []string {
	var names []string
	for _, q := range figures {
		if q != nil {
			for name := range q.All() {
				names = append(names, name)
			}
		}
	}
	return sortNames(names)
}

// sortNames puts the usual names first, in the order people expect, and drops repeats.
func sortNames(names []string) []string {
	usual := []string{"cpus", "mem", "disk", "gpus", "ports"}
	rank := func(name string) int {
		if at := slices.Index(usual, name); at >= 0 {
			return at
		}
		return len(usual)
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b)) })
	return slices.Compact(names)
}
