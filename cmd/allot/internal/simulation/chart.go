package simulation

import (
	"cmp"
	"slices"

	"github.com/allot/allot/cmd/allot/internal/chart"
	"github.com/allot/allot/cmd/allot/internal/output"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/cluster"
)

// mostLines is how many frameworks a picture can tell apart. With more, it shows roles.
const mostLines = 10

// A line is one framework or one role in a picture.
type line struct {
	name          string
	frameworks    []cluster.FrameworkReport
	shares, tasks []chart.Point
}

// Chart draws a run that has kept its history.
func Chart(r *cluster.Report) chart.Chart {
	subject, lines := linesOf(r.Frameworks)
	for _, l := range lines {
		l.trace(r)
	}
	if len(lines) > mostLines {
		// Only the first get a name, so those are the largest.
		slices.SortStableFunc(lines, func(a, b *line) int { return cmp.Compare(level(b.shares), level(a.shares)) })
	}
	series := func(name string, points []chart.Point) chart.Series {
		// It goes on for one round more, so that the last step has some width.
		end := chart.Point{X: float64(r.Rounds + 1), Y: level(points)}
		return chart.Series{Name: name, Style: chart.Step, Points: append(points, end)}
	}
	shares := chart.Panel{Title: "Dominant share", Y: chart.Fraction}
	tasks := chart.Panel{Title: "Tasks running", Y: chart.Count}
	for _, l := range lines {
		name := l.name
		if first := l.frameworks[0]; subject == "framework" && len(lines) <= mostLines && first.ID == "" {
			name += " (" + first.Task.String() + ")"
		}
		shares.Series = append(shares.Series, series(name, l.shares))
		tasks.Series = append(tasks.Series, series(name, l.tasks))
	}
	return chart.Chart{
		Title: "Fair shares by " + subject, Subtitle: output.Count(r.Agents, "agent") + " with " + r.Total.String(),
		XLabel: "round", X: chart.Count, Panels: []chart.Panel{shares, tasks},
	}
}

// linesOf returns a line for each framework or for each role, and says which.
func linesOf(frameworks []cluster.FrameworkReport) (subject string, lines []*line) {
	hasOtherRole := func(f cluster.FrameworkReport) bool { return f.Role != frameworks[0].Role }
	if len(frameworks) <= mostLines || !slices.ContainsFunc(frameworks, hasOtherRole) {
		for i, f := range frameworks {
			lines = append(lines, &line{name: f.Name, frameworks: frameworks[i : i+1]})
		}
		return "framework", lines
	}
	byRole := map[string]*line{}
	for _, f := range frameworks {
		if byRole[f.Role] == nil {
			byRole[f.Role] = &line{name: f.Role}
			lines = append(lines, byRole[f.Role])
		}
		byRole[f.Role].frameworks = append(byRole[f.Role].frameworks, f)
	}
	return "role", lines
}

// trace adds up the histories of the line's frameworks.
func (l *line) trace(r *cluster.Report) {
	type change struct{ from, to cluster.Step }
	var changes []change
	for _, f := range l.frameworks {
		var last cluster.Step
		for _, step := range f.History {
			changes = append(changes, change{last, step})
			last = step
		}
	}
	slices.SortStableFunc(changes, func(a, b change) int { return a.to.Round - b.to.Round })
	var holds sdk.ResourceQuantities
	running := 0
	for i, c := range changes {
		holds = holds.Sub(c.from.Holds).Add(c.to.Holds)
		running += c.to.Running - c.from.Running
		if i+1 == len(changes) || changes[i+1].to.Round > c.to.Round {
			l.shares = step(l.shares, c.to.Round, r.ShareOf(holds))
			l.tasks = step(l.tasks, c.to.Round, float64(running))
		}
	}
}

// step adds a point, unless the level stays as it is.
func step(points []chart.Point, round int, y float64) []chart.Point {
	if len(points) > 0 && level(points) == y {
		return points
	}
	return append(points, chart.Point{X: float64(round), Y: y})
}

func level(points []chart.Point) float64 { return points[len(points)-1].Y }
