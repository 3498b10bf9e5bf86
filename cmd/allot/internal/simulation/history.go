package simulation

import (
	"cmp"
	"slices"

	"github.com/allot/allot/cmd/allot/internal/chart"
	"github.com/allot/allot/cmd/allot/internal/output"
	sdk "github.com/allot/allot/sdk/v1"
)

// mostLines is how many frameworks a picture can tell apart. With more, it shows roles.
const mostLines = 10

// A history has the rounds in which shares changed.
type history struct {
	of    string // framework or role
	lines []*line
}

type line struct {
	name          string
	players       []*player
	shares, tasks []chart.Point
}

// KeepHistory has the run remember what [Simulation.Chart] needs.
func (s *Simulation) KeepHistory() {
	s.history = &history{of: "framework"}
	if len(s.players) > mostLines && slices.ContainsFunc(s.players, func(p *player) bool { return p.role != s.players[0].role }) {
		s.history.of = "role"
	}
	byName := map[string]*line{}
	for _, p := range s.players {
		name := p.name
		if s.history.of == "role" {
			name = p.role
		}
		if byName[name] == nil {
			byName[name] = &line{name: name, shares: []chart.Point{{}}, tasks: []chart.Point{{}}}
			s.history.lines = append(s.history.lines, byName[name])
		}
		byName[name].players = append(byName[name].players, p)
	}
}

// record notes the end of a round. h may be nil.
func (h *history) record(s *Simulation) {
	for i := 0; h != nil && i < len(h.lines); i++ {
		l, running := h.lines[i], 0
		var holds sdk.ResourceQuantities
		for _, p := range l.players {
			holds, running = holds.Add(p.holds), running+p.launched-p.finished
		}
		l.shares, l.tasks = step(l.shares, s.round, s.share(holds)), step(l.tasks, s.round, float64(running))
	}
}

func step(points []chart.Point, round int, y float64) []chart.Point {
	if level(points) == y {
		return points
	}
	return append(points, chart.Point{X: float64(round), Y: y})
}

func level(points []chart.Point) float64 { return points[len(points)-1].Y }

// Chart draws the run that made r, which must have kept its history.
func (s *Simulation) Chart(r *Report) chart.Chart {
	shares := chart.Panel{Title: "Dominant share", Y: chart.Fraction}
	tasks := chart.Panel{Title: "Tasks running", Y: chart.Count}
	lines := slices.Clone(s.history.lines)
	if len(lines) > mostLines { // only the first get a name
		slices.SortStableFunc(lines, func(a, b *line) int { return cmp.Compare(level(b.shares), level(a.shares)) })
	}
	// One round more, so that the last step has some width.
	series := func(name string, points []chart.Point) chart.Series {
		end := chart.Point{X: float64(r.Rounds + 1), Y: level(points)}
		return chart.Series{Name: name, Style: chart.Step, Points: append(slices.Clip(points), end)}
	}
	for _, l := range lines {
		name := l.name
		if s.history.of == "framework" && len(lines) <= mostLines {
			name += " (" + l.players[0].Task.String() + ")"
		}
		shares.Series, tasks.Series = append(shares.Series, series(name, l.shares)), append(tasks.Series, series(name, l.tasks))
	}
	return chart.Chart{
		Title: "Fair shares by " + s.history.of, Subtitle: output.Count(r.Agents, "agent") + " with " + r.Total.String(),
		XLabel: "round", X: chart.Count, Panels: []chart.Panel{shares, tasks},
	}
}
