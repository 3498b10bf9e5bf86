package place

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/cmd/allot/internal/placing"
)

const (
	// maxAgentsOfTask is how many agents a task's row names.
	maxAgentsOfTask = 8
	// maxPlacementRows is how many rows each part of the answer has on a terminal.
	maxPlacementRows = 20
)

func printPlacement(out *output.Printer, report *placing.Report) {
	out.Line(output.Bold.Text(report.Summary() + "."))

	tasks := output.NewTable("TASK", ">PLACED", "AGENTS")
	shownTasks, more := firstOnTerminal(out, report.Tasks, "task")
	for _, task := range shownTasks {
		style := output.Plain
		if task.Placed < task.Count {
			style = output.Red
		}
		tasks.Row(output.Text(task.Name), style.Textf("%d/%d", task.Placed, task.Count), output.Text(listAgentCounts(task.Agents)))
	}
	printPlacementPart(out, tasks, more)

	headings := []string{"AGENT", ">TASKS"}
	for _, name := range report.Columns() {
		headings = append(headings, ">"+strings.ToUpper(name))
	}
	agents := output.NewTable(headings...)
	shownAgents, more := firstOnTerminal(out, report.AgentsUsed(), "agent")
	for _, agent := range shownAgents {
		cells := []output.Cell{output.Text(agent.Name()), output.Text(strconv.Itoa(agent.Tasks))}
		for _, name := range report.Columns() {
			cells = append(cells, output.Text(usedOfTotal(agent.Used(name), agent.Total(name))))
		}
		agents.Row(cells...)
	}
	printPlacementPart(out, agents, more)
	printLeftOver(out, report)
}

func printLeftOver(out *output.Printer, report *placing.Report) {
	var leftOver []placing.TaskSummary
	for _, task := range report.Tasks {
		if task.Placed < task.Count {
			leftOver = append(leftOver, task)
		}
	}
	if len(leftOver) == 0 {
		return
	}
	out.Line()
	out.Line(output.Bold.Text("Left over:"))
	shown, more := firstOnTerminal(out, leftOver, "task")
	for _, task := range shown {
		out.Line(output.Text("  "), output.Red.Text(timesCount(task.Name, task.Count-task.Placed)), output.Text(": "+task.Reason))
	}
	if more != "" {
		out.Line(output.Faint.Text(more))
	}
}

// firstOnTerminal returns the items to show, and a line about the rest, if there are any.
func firstOnTerminal[T any](out *output.Printer, items []T, noun string) (shown []T, more string) {
	if !out.Terminal() || len(items) <= maxPlacementRows {
		return items, ""
	}
	return items[:maxPlacementRows], fmt.Sprintf("and %s; a pipe or --json gets all", output.Count(len(items)-maxPlacementRows, "more "+noun))
}

func printPlacementPart(out *output.Printer, table *output.Table, more string) {
	if table.IsEmpty() {
		return
	}
	out.Line()
	out.Table(table)
	if more != "" {
		out.Line(output.Faint.Text(more))
	}
}

func listAgentCounts(agents []placing.AgentCount) string {
	var names []string
	for _, agent := range agents[:min(len(agents), maxAgentsOfTask)] {
		names = append(names, timesCount(agent.Name, agent.Count))
	}
	if len(agents) > maxAgentsOfTask {
		names = append(names, fmt.Sprintf("and %d more", len(agents)-maxAgentsOfTask))
	}
	return strings.Join(names, ", ")
}

// timesCount returns the likes of "a1" and "a1 x3".
func timesCount(name string, count int) string {
	if count == 1 {
		return name
	}
	return fmt.Sprintf("%s x%d", name, count)
}

func usedOfTotal(used, total float64) string {
	if total == 0 {
		return "-"
	}
	return strconv.FormatFloat(used, 'f', -1, 64) + "/" + strconv.FormatFloat(total, 'f', -1, 64)
}
