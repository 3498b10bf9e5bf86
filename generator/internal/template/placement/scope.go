package placement

import (
	"cmp"
	"slices"

	"github.com/allot/allot/internal/place/constraint"
)

// A scope is the tasks that count toward each other's constraints: an app, or a gang.
// A nil scope counts nothing.
type scope struct {
	tallies []fieldTally
	size    int
	// tasks lists the running and placed tasks, if any task has Allow or Prefer.
	tasks []Running
}

type fieldTally struct {
	field  string
	column *constraint.Column
	tally  *constraint.Tally
}

func scopeNamed(scopes map[string]*scope, name string) *scope {
	if scopes[name] == nil {
		scopes[name] = &scope{}
	}
	return scopes[name]
}

func (s *scope) tallyOf(field string, column *constraint.Column) *constraint.Tally {
	at := slices.IndexFunc(s.tallies, func(t fieldTally) bool { return t.field == field })
	if at < 0 {
		at = len(s.tallies)
		s.tallies = append(s.tallies, fieldTally{field, column, &constraint.Tally{}})
	}
	return s.tallies[at].tally
}

// count adds tasks on a pool, or takes them back if the number is negative.
func (s *scope) count(pool, tasks int) {
	if s == nil {
		return
	}
	s.size += tasks
	for _, t := range s.tallies {
		t.tally.Add(t.column.Codes[pool], tasks)
	}
}

// countOn adds a task on an agent that need not be among the offers.
func (s *scope) countOn(agent Agent) {
	if s == nil {
		return
	}
	s.size++
	for _, t := range s.tallies {
		t.tally.Add(t.column.Code(agent.value(t.field)), 1)
	}
}

func (s *scope) isEmpty() bool { return s != nil && s.size == 0 }

// addCounters gives a shape a counter for each constraint that counts other tasks.
func (p *planner) addCounters(s *shape, task *waitingTask) {
	if task.callsBack() {
		p.listsTasks = true
		scopeNamed(p.apps, task.Task.app())
	}
	for _, matched := range s.filter.rules {
		rule := matched.rule
		// A task cannot move its data to even the numbers out, so it is not asked to.
		if !rule.Counts() || rule.Evens() && task.home != nil {
			continue
		}
		counter := &constraint.Counter{Rule: rule, Column: matched.column}
		counter.Tally = scopeNamed(p.apps, task.Task.app()).tallyOf(rule.Field, matched.column)
		if rule.Evens() {
			counter.Eligible = s.filter.eligibleCodes(rule.Field, matched.column)
		}
		s.counters = append(s.counters, counter)
		if !rule.Gathers() {
			continue
		}
		s.gathersBy += rule.String() + ","
		if task.Gang != "" {
			tally := scopeNamed(p.gangScopes, task.Gang).tallyOf(rule.Field, matched.column)
			s.counters = append(s.counters, &constraint.Counter{Rule: rule, Column: matched.column, Tally: tally})
		}
	}
}

// countRunning counts the running tasks, and the waiting ones whose reservations
// hold a place for them.
func (p *planner) countRunning(running []Running) {
	for _, task := range running {
		task.App = cmp.Or(task.App, task.ID)
		if agent := p.agentsByID[task.Agent.ID]; agent != nil {
			task.Agent = agent.Agent
			agent.tasks++
			if p.listsTasks {
				agent.here = append(agent.here, task)
			}
		}
		app := p.apps[task.App]
		app.countOn(task.Agent)
		p.gangScopes[task.Gang].countOn(task.Agent)
		if app != nil && p.listsTasks {
			app.tasks = append(app.tasks, task)
		}
	}
	for i := range p.tasks {
		if task := &p.tasks[i]; task.home != nil {
			task.app.countOn(task.home.claim.Agent)
			task.gang.countOn(task.home.claim.Agent)
		}
	}
}

// countRefusal returns the first constraint that the other tasks make a pool break.
func (p *planner) countRefusal(s *shape, pool int) refusal {
	if task := s.model(); task.home != nil {
		// The task is counted on its agent already, and must not stand in its own way.
		task.count(pool, -1)
		defer task.count(pool, 1)
	}
	if rule := constraint.FirstRefusal(s.counters, pool); rule != nil {
		return refusal{CauseConstraint, rule.String()}
	}
	return refusal{}
}

func (t *waitingTask) count(pool, tasks int) {
	t.app.count(pool, tasks)
	t.gang.count(pool, tasks)
}
