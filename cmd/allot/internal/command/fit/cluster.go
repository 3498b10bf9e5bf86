package fit

import (
	"cmp"
	"fmt"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/load"
	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/sdk/v1/cluster"
)

// mostRowsOfFit is how many agents, reasons or windows a terminal is shown without --all.
const mostRowsOfFit = 8

func fitCluster(a *cli.App, c *cluster.Cluster, query cluster.Query, listAll bool) error {
	capacity, err := c.Capacity(query)
	if err != nil {
		return err
	}
	// The cluster's own warnings come first, and have been printed.
	load.Warn(a, capacity.Warnings[len(c.Warnings):])
	load.NoteGaps(a, capacity.Gaps)
	if a.WantsJSON {
		err = a.Out.JSON(capacity)
	} else {
		printCapacity(a.Out, capacity, listAll || !a.Out.Terminal())
	}
	return cmp.Or(err, output.Only(!capacity.Fits, cli.ErrNo))
}

func printCapacity(out *output.Printer, c *cluster.Capacity, listAll bool) {
	rows := mostRowsOfFit
	if listAll {
		rows = c.Agents
	}
	usable := "unreserved resources"
	if c.Role != "*" {
		usable = "what the role " + c.Role + " may use"
	}
	out.Line(output.Bold.Textf("%s of %v fit%s", output.Count(c.Count, "task"), c.Task, output.Only(c.Count == 1, "s")),
		output.Textf(", on %d of %s, in %s", len(c.ByAgent), output.Count(c.Agents, "agent"), usable))
	switch {
	case c.Wanted > 1 && c.Fits:
		out.Line(output.Green.Textf("Yes: %d fit", c.Wanted))
	case c.Wanted > 1:
		out.Line(output.Red.Textf("No: that is %d fewer than %d", c.Wanted-c.Count, c.Wanted))
	}
	for _, remark := range capacityRemarks(c, rows) {
		out.Line(output.Yellow.Text(remark))
	}
	output.PrintTables(out, strandedTable(c), stopTable(output.FirstRows(c.Stops, rows)), fittingAgentTable(output.FirstRows(c.ByAgent, rows)))
	if len(c.ByAgent) > rows || len(c.Stops) > rows || len(c.Maintenance) > rows {
		out.Line(output.Faint.Text("There are more rows; see --all"))
	}
}

// capacityRemarks returns what an operator should know beside the count.
func capacityRemarks(c *cluster.Capacity, mostWindows int) []string {
	var remarks []string
	add := func(applies bool, format string, args ...any) {
		if applies {
			remarks = append(remarks, fmt.Sprintf(format, args...))
		}
	}
	isBarred := c.Framework == "" && c.OnGPUAgents+c.InOtherRegions > 0
	add(c.AtMost > c.Count && isBarred, "As many as %d may fit: some agents are offered only to some frameworks; name one with --framework", c.AtMost)
	add(c.AtMost > c.Count && !isBarred, "As many as %d may fit: the dumps leave open what is free", c.AtMost)
	if lost := c.Lost; lost != nil && lost.Agents > 0 {
		add(true, "Without %s, whose tasks would also need room: they use %v", output.Count(lost.Agents, "agent"), lost.Used)
	}
	for _, room := range c.Quota {
		add(true, "Quota: %s", room.Text)
	}
	for _, window := range output.FirstRows(c.Maintenance, mostWindows) {
		add(true, "Maintenance: %d of them would be on %s going down %v", window.Count, output.Count(window.Agents, "agent"), window.Window)
	}
	add(c.OnGPUAgents > 0, "GPUs: room for %d more is on agents that are offered only to frameworks with GPU_RESOURCES", c.OnGPUAgents)
	add(c.InOtherRegions > 0, "Regions: room for %d more is on agents that are offered only to frameworks with REGION_AWARE", c.InOtherRegions)
	return remarks
}

func strandedTable(c *cluster.Capacity) *output.Table {
	hasOthers := !c.ReservedForOthers.IsEmpty()
	table := output.NewTable("RESOURCE", ">FREE", ">TAKEN", ">STRANDED", output.Only(hasOthers, ">RESERVED FOR OTHERS"))
	taken := c.Free.Sub(c.Stranded)
	for _, name := range output.ResourceNames(&c.Free, &c.ReservedForOthers) {
		table.Row(output.Text(name), output.AmountCell(&c.Free, name), output.AmountCell(&taken, name), output.AmountCell(&c.Stranded, name),
			output.Only(hasOthers, output.AmountCell(&c.ReservedForOthers, name)))
	}
	return table
}

func stopTable(stops []cluster.Reason) *output.Table {
	table := output.NewTable(">AGENTS", "SUCH AS", "WHAT STOPS THE NEXT TASK")
	for _, stop := range stops {
		table.Row(output.Textf("%d", stop.Agents), output.Text(stop.Example), output.Text(stop.Text))
	}
	return table
}

func fittingAgentTable(agents []cluster.AgentCapacity) *output.Table {
	hasZones := false
	for _, agent := range agents {
		hasZones = hasZones || agent.Zone != ""
	}
	table := output.NewTable("AGENT", output.Only(hasZones, "ZONE"), ">TASKS", "STRANDED", "")
	for _, agent := range agents {
		table.Row(output.Text(cmp.Or(agent.Hostname, agent.ID)), output.Text(agent.Zone), output.Textf("%d", agent.Count),
			output.HoldsCell(agent.Stranded), output.Yellow.Text(output.Only(agent.Maintenance != nil, "maintenance")))
	}
	return table
}
