package placing

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/allot/allot/cmd/allot/internal/chart"
	"github.com/allot/allot/cmd/allot/internal/output"
)

const (
	// MaxColumns is how many resources a table or a picture shows.
	MaxColumns = 5
	// maxRowsInOrder is the most agents that are drawn in the order of the input.
	maxRowsInOrder = 60
)

// Summary returns the likes of "Placed 5 of 6 tasks on 2 of 4 agents".
func (r *Report) Summary() string {
	tasks := output.Count(len(r.Placed)+len(r.Unplaced), "task")
	return fmt.Sprintf("Placed %d of %s on %d of %s", len(r.Placed), tasks, len(r.AgentsUsed()), output.Count(len(r.Agents), "agent"))
}

// Columns returns the resources to show.
func (r *Report) Columns() []string { return r.Resources[:min(len(r.Resources), MaxColumns)] }

// Picture shows how full each agent is, and of which tasks.
func (r *Report) Picture() chart.Bars {
	picture := chart.Bars{Title: "How full each agent is", Columns: r.Columns(), RowNoun: "agents"}
	picture.Subtitle = fmt.Sprintf("%s, with the strategy %s", r.Summary(), r.Strategy)

	// Only so many tasks get a colour, so those with the most instances come first.
	var order []int
	for i, task := range r.Tasks {
		if task.Placed > 0 {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return r.Tasks[b].Placed - r.Tasks[a].Placed })
	parts := make([]int, len(r.Tasks))
	for part, task := range order {
		parts[task] = part
		picture.Parts = append(picture.Parts, r.Tasks[task].Name)
	}

	agents := slices.Clone(r.Agents)
	if len(agents) > maxRowsInOrder {
		picture.Subtitle += "; the fullest agents come first"
		slices.SortStableFunc(agents, func(a, b Agent) int { return cmp.Compare(r.fullness(b), r.fullness(a)) })
	}
	for _, agent := range agents {
		row := chart.Row{Label: agent.Name()}
		for _, name := range picture.Columns {
			row.Bars = append(row.Bars, agent.bar(name, parts))
		}
		picture.Rows = append(picture.Rows, row)
		if !agent.Running.IsEmpty() {
			picture.Base = "already in use"
		}
	}
	return picture
}

// fullness returns the mean part in use of the resources that an agent has.
func (r *Report) fullness(agent Agent) float64 {
	sum, count := 0.0, 0.0
	for _, name := range r.Columns() {
		if total := agent.Total(name); total > 0 {
			sum += agent.Used(name) / total
			count++
		}
	}
	return sum / max(count, 1)
}

func (a Agent) bar(name string, parts []int) chart.Bar {
	total := a.Total(name)
	if total == 0 {
		return chart.Bar{Absent: true}
	}
	bar := chart.Bar{Base: a.Running.Get(name) / total, Parts: map[int]float64{}}
	for task, taken := range a.byTask {
		bar.Parts[parts[task]] = taken.Get(name) / total
	}
	return bar
}
