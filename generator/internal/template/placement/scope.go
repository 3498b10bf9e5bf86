package placement

import (
	"cmp"
	"iter"
	"slices"

	"github.com/allot/allot/internal/place/constraint"
)

// A scopeSet has the apps and the gangs whose tasks something counts, by name.
type scopeSet struct {
	apps, gangs map[string]*scope
	// listsTasks says that some task has Allow or Prefer, which need lists of tasks.
	listsTasks bool
}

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
func (set *scopeSet) addCounters(s *shape, task *waitingTask, pools *poolSet) {
	if task.callsBack() {
		set.listsTasks = true
		scopeNamed(set.apps, task.Task.app())
	}
	for _, rule := range task.rules() {
		if !rule.Counts() {
			continue
		}
		column := pools.column(rule.Field)
		counter := &constraint.Counter{Rule: rule, Column: column}
		counter.Tally = scopeNamed(set.apps, task.Task.app()).tallyOf(rule.Field, column)
		if rule.Evens() {
			counter.Eligible = s.filter.eligibleCodes(rule.Field, column)
		}
		s.counters = append(s.counters, counter)
		if !rule.Colocates() {
			continue
		}
		s.colocatedBy += rule.String() + ","
		if task.Gang != "" {
			tally := scopeNamed(set.gangs, task.Gang).tallyOf(rule.Field, column)
			s.counters = append(s.counters, &constraint.Counter{Rule: rule, Column: column, Tally: tally})
		}
	}
}

// A countScope names an app or a gang. Only one of its fields is set.
type countScope struct{ app, gang string }

// A countSource yields how many tasks of a scope have each value of a field, with the
// value of the oldest task first. It may leave out the values that decide nothing.
type countSource func(scope countScope, field string) iter.Seq2[constraint.Value, int]

// countEarlier counts the tasks that have an agent before the call: those that run,
// and the waiting ones whose reservations hold a place for them.
func (set *scopeSet) countEarlier(problem Problem, waiting []waitingTask, pools *poolSet) {
	for _, task := range problem.Running {
		task.App = cmp.Or(task.App, task.ID)
		if agent := pools.agentsByID[task.Agent.ID]; agent != nil {
			task.Agent = agent.Agent
			agent.tasks++
			if set.listsTasks {
				agent.here = append(agent.here, task)
			}
		}
		app := set.apps[task.App]
		if app != nil && set.listsTasks {
			app.tasks = append(app.tasks, task)
		}
		if problem.counted == nil {
			app.countOn(task.Agent)
			set.gangs[task.Gang].countOn(task.Agent)
		}
	}
	if problem.counted != nil {
		set.countFrom(problem.counted)
		return
	}
	for i := range waiting {
		if task := &waiting[i]; task.reservation != nil {
			task.app.countOn(task.reservation.claim.Agent)
			task.gang.countOn(task.reservation.claim.Agent)
		}
	}
}

func (set *scopeSet) countFrom(source countSource) {
	for name, app := range set.apps {
		app.countFrom(source, countScope{app: name})
	}
	for name, gang := range set.gangs {
		gang.countFrom(source, countScope{gang: name})
	}
}

func (s *scope) countFrom(source countSource, name countScope) {
	for _, t := range s.tallies {
		total := 0
		for value, tasks := range source(name, t.field) {
			if tasks > 0 {
				t.tally.Add(t.column.Code(value), tasks)
				total += tasks
			}
		}
		s.size = max(s.size, total)
	}
}

// countRefusal returns the first constraint that the other tasks make a pool break.
func (s *shape) countRefusal(pool int) refusal {
	if rule := constraint.FirstRefusal(s.counters, pool); rule != nil {
		return refusal{CauseConstraint, rule.String()}
	}
	return refusal{}
}

func (t *waitingTask) count(pool, tasks int) {
	t.app.count(pool, tasks)
	t.gang.count(pool, tasks)
}
