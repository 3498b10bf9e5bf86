package drain

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/sdk/v1/cluster"
)

// Without --all, a terminal is shown so many rows of each table, and so many agents of a batch.
const mostRows, mostAgents = 12, 6

func printPlan(out *output.Printer, plan *cluster.DrainPlan, listAll bool) {
	rows, agents := mostRows, mostAgents
	if listAll {
		rows, agents = math.MaxInt, math.MaxInt
	}
	patched, largest := 0, 0
	for _, batch := range plan.Batches {
		patched += len(batch)
		largest = max(largest, len(batch))
	}
	batches := strconv.Itoa(len(plan.Batches)) + " batch" + output.Only(len(plan.Batches) != 1, "es")
	out.Line(output.Bold.Textf("%d of %s can go down", patched, output.Count(patched+len(plan.Blocked), "agent")),
		output.Textf(", in %s, with %s", batches, output.Count(len(plan.Moves), "move")))
	output.PrintTables(out,
		batchTable(output.FirstRows(plan.Batches, rows), agents),
		moveTable(output.FirstRows(plan.Moves, rows)),
		blockedTable(output.FirstRows(plan.Blocked, rows)))
	if max(len(plan.Batches), len(plan.Moves), len(plan.Blocked)) > rows || largest > agents {
		out.Line(output.Faint.Text("There is more; see --all"))
	}
}

func batchTable(batches [][]string, mostAgents int) *output.Table {
	table := output.NewTable(">BATCH", "AGENTS")
	for i, batch := range batches {
		names := strings.Join(output.FirstRows(batch, mostAgents), ", ")
		if len(batch) > mostAgents {
			names += fmt.Sprintf(" and %d more", len(batch)-mostAgents)
		}
		table.Row(output.Textf("%d", i+1), output.Text(names))
	}
	return table
}

func moveTable(moves []cluster.Move) *output.Table {
	table := output.NewTable(">BATCH", "TASK", "FRAMEWORK", "FROM", "TO")
	for _, move := range moves {
		table.Row(output.Textf("%d", move.Batch), output.Text(move.Task), output.Text(move.Framework), output.Text(move.From), output.Text(move.To))
	}
	return table
}

func blockedTable(blocked []cluster.Blocked) *output.Table {
	table := output.NewTable("BLOCKED", "BECAUSE")
	for _, agent := range blocked {
		table.Row(output.Red.Text(agent.Hostname), output.Text(agent.Reason))
	}
	return table
}
