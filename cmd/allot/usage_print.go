package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/allot/allot/cmd/allot/internal/dump"
	"github.com/allot/allot/cmd/allot/internal/output"
)

var dumpTitles = map[string]string{
	"master_state": "Master state", "agent_state": "Agent state", "agents": "Agent list",
	"event_stream": "Event stream", "roles": "Role list", "quota": "Quota list",
}

func printUsage(out *output.Printer, r *dump.Report, wants func(table string) bool) {
	out.Line(output.Bold.Text(dumpTitles[r.Kind]+": "), output.Text(usageSummary(r)))
	if r.Total != nil && r.Used == nil {
		out.Linef("The file does not say what is used.")
	}
	var tables []*output.Table
	if r.Total != nil {
		cluster := amountsTable("", r.Amounts)
		addAmounts(cluster, nil, r.Amounts, r.Amounts)
		tables = append(tables, cluster)
	}
	if wants("agent") {
		tables = append(tables, agentTable(r))
	}
	if wants("role") {
		tables = append(tables, roleTable(r), quotaTable(r.ByRole))
	}
	for _, table := range tables {
		if !table.IsEmpty() {
			out.Line()
			out.Table(table)
		}
	}
}

func usageSummary(r *dump.Report) string {
	if r.Total == nil {
		return output.Count(len(r.ByRole), "role")
	}
	parts := []string{output.Count(r.Agents, "agent")}
	if r.RecoveredAgents > 0 {
		parts = append(parts, output.Count(r.RecoveredAgents, "recovered agent")+" not counted")
	}
	if r.EventsLeft > 0 || r.Kind == "event_stream" {
		parts = append(parts, "read the snapshot and left "+output.Count(r.EventsLeft, "event"))
	}
	return strings.Join(parts, "; ")
}

// amountsTable has the columns that the cluster's figures call for.
func amountsTable(owner string, cluster dump.Amounts) *output.Table {
	return output.NewTable(owner, "RESOURCE", ">TOTAL", ">USED", ">FREE",
		only(hasAny(cluster.Offered), ">OFFERED"), only(showsTasks(cluster), ">LIVE TASKS"), "", ">")
}

// showsTasks reports whether tasks are the best figure of use that there is.
func showsTasks(cluster dump.Amounts) bool { return cluster.Used == nil && cluster.LiveTasks != nil }

// addAmounts adds a row for each resource, with labels down the first column.
func addAmounts(t *output.Table, labels []output.Cell, a, cluster dump.Amounts) {
	names := resourceNames(a.Total, a.Used)
	for i := range max(len(names), len(labels)) {
		row := make([]output.Cell, 1, 9)
		if i < len(labels) {
			row[0] = labels[i]
		}
		if i < len(names) {
			name := names[i]
			row = append(row, output.Text(name), amountCell(a.Total, name), amountCell(a.Used, name), amountCell(a.Free, name),
				only(hasAny(cluster.Offered), amountCell(a.Offered, name)), only(showsTasks(cluster), amountCell(a.LiveTasks, name)))
			if used := cmp.Or(a.Used, only(showsTasks(cluster), a.LiveTasks)); used != nil {
				row = append(row, gauge(used.Get(name), a.Total.Get(name))...)
			}
		}
		t.Row(row...)
	}
}

func agentTable(r *dump.Report) *output.Table {
	t := amountsTable("AGENT", r.Amounts)
	for _, agent := range r.ByAgent {
		labels := []output.Cell{output.Text(cmp.Or(agent.Hostname, agent.ID, "?"))}
		if agent.Hostname != "" && agent.ID != "" {
			labels = append(labels, output.Faint.Text(agent.ID))
		}
		if !agent.Active {
			labels = append(labels, output.Yellow.Text("inactive"))
		}
		addAmounts(t, labels, agent.Amounts, r.Amounts)
	}
	return t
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
	percent := fmt.Sprintf("%.0f%%", 100*used/of)
	if percent == "0%" && used > 0 {
		percent = "<1%"
	} else if percent == "100%" && used < of {
		percent = ">99%"
	}
	return []output.Cell{output.Bar(used/of, columns), output.Text(percent)}
}

func amountCell(q *dump.Quantities, name string) output.Cell {
	if q == nil {
		return output.Faint.Text("?")
	}
	return output.Text(dump.Amount(*q, name))
}

func hasAny(q *dump.Quantities) bool { return q != nil && !q.IsEmpty() }

// only returns v if ok, and otherwise nothing. A table leaves out an empty column.
func only[T any](ok bool, v T) (none T) {
	if ok {
		return v
	}
	return none
}

// resourceNames lists the names in any of the figures, in the order of sortNames.
func resourceNames(figures ...*dump.Quantities) []string {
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
	rank := func(name string) uint { // any other name wraps round to the end
		return uint(slices.Index([]string{"cpus", "mem", "disk", "gpus", "ports"}, name))
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b)) })
	return slices.Compact(names)
}
