package usage

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/allot/allot/cmd/allot/internal/output"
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
		output.PrintTables(out, r.clusterTable(output.ResourceNames(r.Total, r.Used)))
	}
	if by == "all" || by == "agent" {
		output.PrintTables(out, r.agentTable())
	}
	if by == "all" || by == "role" {
		output.PrintTables(out, r.roleTable(), quotaTable(r.ByRole))
	}
	if by == "framework" || by == "all" && r.Kind == cluster.FrameworkList {
		output.PrintTables(out, r.frameworkTable())
	}
	output.PrintTables(out, r.groupTable())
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
	if r.EventsLeft > 0 {
		parts = append(parts, output.Count(r.EventsLeft, "event")+" of unknown type not applied")
	}
	return strings.Join(parts, "; ")
}

// amountsTable has the columns that the cluster's figures call for.
func (r usageReport) amountsTable(owner string) *output.Table {
	return output.NewTable(owner, "RESOURCE", ">TOTAL", ">USED", ">FREE",
		output.Only(hasAny(r.Offered), ">OFFERED"), output.Only(r.showsTasks(), ">LIVE TASKS"), "", ">")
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
	row = append(row, output.Text(name), output.AmountCell(amounts.Total, name), output.AmountCell(amounts.Used, name), output.AmountCell(amounts.Free, name),
		output.Only(hasAny(r.Offered), output.AmountCell(amounts.Offered, name)), output.Only(r.showsTasks(), output.AmountCell(amounts.LiveTasks, name)))
	if used := cmp.Or(amounts.Used, output.Only(r.showsTasks(), amounts.LiveTasks)); used != nil {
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
			labels = append(labels, output.Yellow.Text("inactive"+output.Only(agent.Status != cluster.Disconnected, ", "+string(agent.Status))))
		}
		if agent.Maintenance != nil {
			labels = append(labels, output.Yellow.Text("maintenance "+agent.Maintenance.Start.Format("2006-01-02 15:04 MST")))
		}
		r.addAmounts(table, labels, agent.Amounts, output.ResourceNames(agent.Total, agent.Used))
	}
	return table
}

func (r usageReport) groupTable() *output.Table {
	table := r.amountsTable(groupHeading(r.Field))
	for _, group := range r.Groups {
		labels := []output.Cell{groupLabel(group), output.Faint.Text(output.Count(group.Agents, "agent"))}
		r.addAmounts(table, labels, group.Amounts, output.ResourceNames(group.Total, group.Used))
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

func hasAny(q *sdk.ResourceQuantities) bool { return q != nil && !q.IsEmpty() }
