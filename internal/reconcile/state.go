package reconcile

import (
	"iter"
	"maps"
	"slices"
	"time"
)

// Config has the times that the author can set.
type Config struct {
	// Patience is how long a release keeps offers coming, and holds up an uninstall.
	Patience time.Duration
	// Drain is how long before a maintenance window tasks leave its agent.
	Drain time.Duration
	// Refuse is for how long offers are declined.
	Refuse time.Duration
}

// A Framework is what is stored of the framework as a whole.
type Framework struct {
	ID string `json:"id,omitempty"`
	// Attempts is the highest Attempt that any launch has had.
	Attempts int64 `json:"attempts,omitempty"`
	// Recovering says that the tasks that run are still being learned from the master.
	Recovering bool `json:"recovering,omitempty"`
	// AdoptsBelow is the first Attempt since the records were lost, if they ever were.
	AdoptsBelow  int64 `json:"adopts_below,omitempty"`
	Uninstalling bool  `json:"uninstalling,omitempty"`
	// TornDown says that TEARDOWN has been ordered.
	TornDown bool `json:"torn_down,omitempty"`
}

// A State is all that a scheduler wants and knows. It is not safe for concurrent use.
type State struct {
	config    Config
	Framework Framework
	// Ticks says that the owner calls Settle when it is due, and not only for events.
	Ticks bool

	tasks    map[string]*Task
	launches map[string]*Task // It has the task of each Mesos task that has not ended.
	apps     map[string]*group
	gangs    map[string]*group
	agents   map[string]*agent
	releases map[ClaimKey]*Release
	// unreserving has the releases that await feedback, by the id of the operation.
	unreserving map[string]*Release
	strays      map[string][]*Stray // It has them by task.
	queue

	session
	// uninstallSince is when this State began to work on the uninstall.
	uninstallSince time.Time

	// These have the tasks and apps of which one fact holds. See facts.go.
	launched, homebound, imminent list[*Task]
	draining, unsettled           list[*group]
	activeReleases                list[*Release]

	// These have what is to be filed, looked at, and reported.
	unfiled, touched  list[*Task]
	unfiledGangs      list[*group]
	dueGangs, dueApps list[*group]
	dueAgents         list[*agent]
	taskAgenda        agenda[*Task]
	releaseAgenda     agenda[*Release]
	changedClaims     map[ClaimKey]bool

	orders Orders
	wake   time.Time
}

// A Window is a time of maintenance. A zero End means that it has none.
type Window struct{ Start, End time.Time }

// An agent has what the framework has on one.
type agent struct {
	id            string
	runs, claims  list[*Task]
	releases      list[*Release]
	strays        list[*Stray]
	window        Window
	inverseOffers []string
	due           node[*agent]
}

// New returns an empty state.
func New(config Config) *State {
	return &State{
		config:      config,
		tasks:       map[string]*Task{},
		launches:    map[string]*Task{},
		apps:        map[string]*group{},
		gangs:       map[string]*group{},
		agents:      map[string]*agent{},
		releases:    map[ClaimKey]*Release{},
		unreserving: map[string]*Release{},
		strays:      map[string][]*Stray{},
		queue:       queue{classes: map[string]*Class{}},
	}
}

// Task returns a task, or nil if it is neither wanted nor recorded.
func (s *State) Task(id string) *Task { return s.tasks[id] }

// Launch returns the task and the launch that a Mesos task belongs to, or nil.
func (s *State) Launch(launchID string) (*Task, *Run) {
	t := s.launches[launchID]
	if t == nil {
		return nil, nil
	}
	for _, run := range []*Run{t.Run, t.Outgoing, t.Lost} {
		if run != nil && slices.Contains(run.LaunchIDs, launchID) {
			return t, run
		}
	}
	return nil, nil
}

// sortedTasks returns every task, in an order that does not depend on chance.
func (s *State) sortedTasks() []*Task {
	tasks := make([]*Task, 0, len(s.tasks))
	for _, id := range slices.Sorted(maps.Keys(s.tasks)) {
		tasks = append(tasks, s.tasks[id])
	}
	return tasks
}

func (s *State) taskNamed(id string) *Task {
	t := s.tasks[id]
	if t == nil {
		t = &Task{ID: id}
		t.initNodes()
		s.tasks[id] = t
	}
	return t
}

func (s *State) agentNamed(id string) *agent {
	a := s.agents[id]
	if a == nil {
		a = &agent{id: id}
		a.due.value = a
		s.agents[id] = a
	}
	return a
}

// touch has a task filed and looked at again.
func (s *State) touch(t *Task) {
	t.unfiledNode.moveTo(&s.unfiled)
	t.touchedNode.moveTo(&s.touched)
}

// change is touch for a change that has to be stored.
func (s *State) change(t *Task) {
	t.isChanged = true
	s.touch(t)
}

func (s *State) changeClaim(key ClaimKey) {
	if s.changedClaims == nil {
		s.changedClaims = map[ClaimKey]bool{}
	}
	s.changedClaims[key] = true
}

// Restore adds a task as it was stored.
func (s *State) Restore(id string, record Record) *Task {
	t := s.taskNamed(id)
	t.Record = record
	for _, run := range []*Run{t.Run, t.Outgoing, t.Lost} {
		s.register(t, run)
	}
	if t.Run != nil {
		t.doubt.attempt = t.Run.Attempt
	}
	s.touch(t)
	return t
}

func (s *State) register(t *Task, run *Run) {
	if run == nil {
		return
	}
	for _, launchID := range run.LaunchIDs {
		s.launches[launchID] = t
	}
}

// Touched gives the tasks of which anything may have changed since the last Flush.
func (s *State) Touched() iter.Seq[*Task] { return s.touched.all() }

// Changes is what has to be stored.
type Changes struct {
	// Tasks has those whose records have changed, and Touched those and any others whose
	// status may have. A task that is no longer in the state is among both.
	Tasks, Touched []*Task
	// Claims names the releases and strays that have come, changed or gone.
	Claims []ClaimKey
}

// Flush returns what has changed since it was last called. Call it after Settle.
func (s *State) Flush() Changes {
	changes := Changes{Claims: slices.Collect(maps.Keys(s.changedClaims))}
	s.changedClaims = nil
	for t := range s.touched.all() {
		changes.Touched = append(changes.Touched, t)
		if t.isChanged {
			changes.Tasks = append(changes.Tasks, t)
		}
		t.isChanged = false
		t.touchedNode.moveTo(nil)
		if t.Spec == nil && t.IsBlank() {
			s.taskAgenda.postpone(&t.look, time.Time{})
			delete(s.tasks, t.ID)
		}
	}
	return changes
}

// RunsOn gives the launches on an agent.
func (s *State) RunsOn(agentID string) iter.Seq2[*Task, *Run] {
	return func(yield func(*Task, *Run) bool) {
		a := s.agents[agentID]
		if a == nil {
			return
		}
		for n := a.runs.head; n != nil; n = n.next {
			t, run := n.value, n.value.Run
			if n == &t.outgoingNode {
				run = t.Outgoing
			}
			if run != nil && run.AgentID == agentID && !yield(t, run) {
				return
			}
		}
	}
}

// TasksOn returns the tasks that have a launch or a claim on an agent, some of them twice.
func (s *State) TasksOn(agentID string) []*Task {
	a := s.agents[agentID]
	if a == nil {
		return nil
	}
	return slices.AppendSeq(slices.Collect(a.runs.all()), a.claims.all())
}

// Window returns an agent's maintenance window, if one is known.
func (s *State) Window(agentID string) Window {
	if a := s.agents[agentID]; a != nil {
		return a.window
	}
	return Window{}
}

// ForgetAgent drops what is known of an agent, and reports true, unless the framework
// has something there.
func (s *State) ForgetAgent(agentID string) bool {
	a := s.agents[agentID]
	if a != nil && a.runs.len+a.claims.len+a.releases.len+a.strays.len+len(a.inverseOffers) > 0 {
		return false
	}
	delete(s.agents, agentID)
	return true
}

// App gives the wanted tasks of an app.
func (s *State) App(name string) iter.Seq[*Task] {
	if app := s.apps[name]; app != nil {
		return app.with[inApp].all()
	}
	return slices.Values([]*Task(nil))
}

// Unit returns the task, or all of its gang.
func (t *Task) Unit() []*Task {
	if t.gang == nil {
		return []*Task{t}
	}
	return slices.Collect(t.gang.with[inGang].all())
}
