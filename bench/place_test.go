package bench

import (
	"fmt"
	"slices"
	"testing"

	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/placement"
)

// BenchmarkPlace times the whole call, from offers and tasks to ACCEPT calls and
// reasons. It reports each problem's score, and how far that is from the bound: in
// points for a fill problem, and in percent for a pack problem.
func BenchmarkPlace(b *testing.B) {
	for _, problem := range packingProblems(b) {
		b.Run(problem.ID, func(b *testing.B) {
			score := timePlace(b, problem.Kind, problem.input(b, 1))
			switch {
			case problem.bound == 0:
			case problem.Kind == "fill":
				b.ReportMetric(problem.bound-score, "points-off")
			default:
				b.ReportMetric(100*(score-problem.bound)/problem.bound, "%-off")
			}
		})
	}
}

// BenchmarkPlaceVaried times the largest problem in other forms, at its own size
// and at ten times that.
func BenchmarkPlaceVaried(b *testing.B) {
	largest := slices.MaxFunc(packingProblems(b), func(a, b packingProblem) int { return len(a.Tasks) - len(b.Tasks) })
	for _, form := range []struct {
		name   string
		change func(problem *placement.Problem, task *placement.Task, i int)
	}{
		{"as-given", func(*placement.Problem, *placement.Task, int) {}},
		{"all-different", func(_ *placement.Problem, task *placement.Task, i int) {
			task.Request = checked(task.Request.Add(sdk.MustParseRequest(fmt.Sprintf("mem:%d.%03d", i/1000, i%1000))))(b)
		}},
		{"spread", func(problem *placement.Problem, _ *placement.Task, _ int) {
			problem.Options.Strategy = placement.Spread
		}},
		{"a-priority-each", func(_ *placement.Problem, task *placement.Task, i int) { task.Priority = i }},
		{"unique-in-tens", func(_ *placement.Problem, task *placement.Task, i int) {
			task.App = fmt.Sprint("app-", i/10)
			task.Constraints = append(task.Constraints, placement.MustParseConstraints("hostname:UNIQUE")...)
		}},
		{"gangs-of-four", func(_ *placement.Problem, task *placement.Task, i int) { task.Gang = fmt.Sprint("gang-", i/4) }},
	} {
		for _, copies := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/x%d", form.name, copies), func(b *testing.B) {
				problem := largest.input(b, copies)
				for i := range problem.Waiting {
					form.change(&problem, &problem.Waiting[i], i)
				}
				timePlace(b, largest.Kind, problem)
			})
		}
	}
}

// BenchmarkPlaceGangs makes each run of a few tasks of a fill problem a gang, and reports
// how far the score is from a bound that respects the gangs.
func BenchmarkPlaceGangs(b *testing.B) {
	for _, described := range packingProblems(b) {
		if described.Kind != "fill" {
			continue
		}
		for _, size := range []int{2, 4, 8} {
			b.Run(fmt.Sprintf("%s/of-%d", described.ID, size), func(b *testing.B) {
				problem := described.input(b, 1)
				for i := range problem.Waiting {
					problem.Waiting[i].Gang = fmt.Sprint("gang-", i/size)
				}
				score := timePlace(b, described.Kind, problem)
				bound := described.gangBound(size)
				b.ReportMetric(bound, "%-bound")
				b.ReportMetric(bound-score, "points-off")
			})
		}
	}
}

func timePlace(b *testing.B, kind string, problem placement.Problem) (score float64) {
	b.ReportAllocs()
	var result placement.Result
	for b.Loop() {
		result = checked(placement.Place(problem))(b)
	}
	if kind == "fill" {
		score = percentFilled(problem, result)
		b.ReportMetric(score, "%-filled")
		return score
	}
	score = float64(len(result.Accepts))
	if len(result.Unplaced) > 0 {
		score = float64(len(problem.Offers) + len(result.Unplaced))
	}
	b.ReportMetric(score, "agents")
	return score
}

// percentFilled returns the part of the cluster that is placed, averaged over cpus, mem and gpus.
func percentFilled(problem placement.Problem, result placement.Result) float64 {
	var supply, placed sdk.ResourceQuantities
	for _, offer := range problem.Offers {
		supply = supply.Add(offer.Resources().Quantities())
	}
	for _, task := range result.Placed {
		placed = placed.Add(task.Resources.Quantities())
	}
	total, names := 0.0, 0.0
	for name, amount := range supply.All() {
		total += 100 * placed.Get(name) / amount
		names++
	}
	return total / names
}
