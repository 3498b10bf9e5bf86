package simtest

import (
	"slices"
	"time"

	"github.com/allot/allot/generator/internal/template/placement"
)

// A shrinker looks for a smaller plan that breaks the same rule.
type shrinker struct {
	best plan
	rule Rule
	// plays is how many more plans it may try, and improved says that one was better.
	plays    int
	improved bool
}

// shrink returns a plan from which no one step, app or agent can be taken, unless it
// has run out of plays first.
func shrink(p plan, rule Rule) plan {
	s := shrinker{best: p, rule: rule, plays: 1000, improved: true}
	for s.improved {
		s.improved = false
		s.dropSteps()
		s.dropTasksAndAgents()
		s.shortenTimes()
	}
	return s.best
}

// try keeps a change if the rule is still broken, and reports whether it did.
func (s *shrinker) try(change func(*plan)) bool {
	if s.plays == 0 {
		return false
	}
	s.plays--
	candidate := s.best
	candidate.steps = slices.Clone(candidate.steps)
	candidate.Tasks = slices.Clone(candidate.Tasks)
	candidate.Agents = slices.Clone(candidate.Agents)
	change(&candidate)
	if len(candidate.Tasks) == 0 || len(candidate.Agents) == 0 {
		return false
	}
	if failure := play(candidate, false); failure == nil || failure.Rule != s.rule {
		return false
	}
	s.best = candidate
	s.improved = true
	return true
}

func (s *shrinker) dropSteps() {
	for size := len(s.best.steps); size > 0; size /= 2 {
		for end := len(s.best.steps); end > 0; end -= size {
			start := max(0, end-size)
			drop := func(p *plan) { p.steps = slices.Delete(p.steps, start, end) }
			dropButWait := func(p *plan) {
				for _, dropped := range p.steps[start:end] {
					p.steps[end].wait += dropped.wait
				}
				drop(p)
			}
			if !s.try(drop) && end < len(s.best.steps) {
				s.try(dropButWait)
			}
		}
	}
}

func (s *shrinker) dropTasksAndAgents() {
	if s.best.drawnTasks {
		for _, app := range appsOf(s.best.Tasks) {
			s.try(func(p *plan) {
				p.Tasks = slices.DeleteFunc(p.Tasks, func(task placement.Task) bool { return appOf(task) == app })
			})
		}
		for index := len(s.best.Tasks) - 1; index >= 0; index-- {
			s.try(func(p *plan) { p.Tasks = slices.Delete(p.Tasks, index, index+1) })
		}
	}
	for index := len(s.best.Agents) - 1; s.best.drawnAgents && index >= 0; index-- {
		s.try(func(p *plan) { p.Agents = slices.Delete(p.Agents, index, index+1) })
	}
}

func (s *shrinker) shortenTimes() {
	for index, old := range s.best.steps {
		for _, shorter := range []time.Duration{time.Second, 20 * time.Second, 2 * time.Minute} {
			if old.wait > shorter && s.try(func(p *plan) { p.steps[index].wait = shorter }) {
				break
			}
		}
	}
}
