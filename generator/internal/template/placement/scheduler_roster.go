package placement

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/reconcile"
)

// A roster has an entry for each task that is wanted or recorded.
type roster struct {
	entries map[string]*entry
	// positions counts those that have been given out. sorted has the entries by
	// position, or is nil if it is out of date.
	positions int
	sorted    []*entry
	// agreements has what the wanted tasks have to agree on.
	agreements map[topic]agreement
	// preempting counts the wanted tasks that have Preempt.
	preempting int
	// untold has the tasks whose status may have changed, if anyone is to be told of that.
	untold    []*entry
	isWatched bool
}

// An entry is what a scheduler has of a task, beside its record.
type entry struct {
	record *reconcile.Task
	// task is nil if it is not wanted.
	task     *Task
	position int
	launches []*launch
	// disks has the volumes of its last launch, for as long as it has their claim.
	disks []disk
	// versions names the definitions that its record does, and prepares has the Prepare
	// of those that are not the wanted one.
	versions []string
	prepares map[string]func(*pb.TaskInfo, sdk.Resources)

	last *pb.TaskStatus
	// lastAgentID is where it last ran, and failedPorts has the ports of its latest failures.
	lastAgentID string
	failedPorts []sdk.Span
	// refusal describes an operation of the call with the number refusedAttempt.
	refusal        string
	refusedAttempt int64
	// reason says why it did not start on its own reservation.
	reason *Reason

	counted  counted
	told     summary
	isUntold bool
}

// A launch is what a scheduler has of a run, beside its record.
type launch struct {
	run       *reconcile.Run
	resources sdk.Resources
	executor  *pb.ExecutorInfo
	endpoints []Endpoint
	address   string
}

func (r *roster) entryOf(id string) *entry {
	e := r.entries[id]
	if e == nil {
		e = &entry{}
		r.entries[id] = e
		r.moveToEnd(e)
	}
	return e
}

func (r *roster) moveToEnd(e *entry) {
	r.positions++
	e.position = r.positions
	r.sorted = nil
}

func (r *roster) remove(id string) {
	delete(r.entries, id)
	r.sorted = nil
}

func (r *roster) markUntold(e *entry) {
	if r.isWatched && !e.isUntold {
		e.isUntold = true
		r.untold = append(r.untold, e)
	}
}

// wanted returns the entry of a task that should run, or nil.
func (r *roster) wanted(id string) *entry {
	if e := r.entries[id]; e != nil && e.task != nil {
		return e
	}
	return nil
}

// inOrder returns the entries in the order in which their tasks were given, and then
// those that are not wanted.
func (r *roster) inOrder() []*entry {
	if r.sorted == nil {
		r.sorted = slices.SortedFunc(maps.Values(r.entries), func(a, b *entry) int {
			return cmp.Or(trueFirst(a.task != nil, b.task != nil), cmp.Compare(a.position, b.position))
		})
	}
	return r.sorted
}

// launchedAs returns the wanted task that a name such as "web-0" or "pod.proxy" stands for, or nil.
func (r *roster) launchedAs(name string) *entry {
	if e := r.wanted(name); e != nil && !e.task.isGroup() {
		return e
	}
	return r.wanted(r.agreements[topic{launchName, name}].value)
}

func (e *entry) launchOf(run *reconcile.Run) *launch {
	return e.launches[slices.IndexFunc(e.launches, func(l *launch) bool { return l.run == run })]
}

// A topic is something that several tasks may speak of, and then have to agree on.
type topic struct{ kind, name string }

// Each kind of topic reads as the complaint about a task that disagrees.
const (
	gangPriority = "others of the gang %.80q have another priority"
	appRollout   = "others of the app %.80q have another Rollout"
	executorName = "another task describes the executor %.80q differently"
	launchName   = "another task would be launched with the id %.80q"
)

type agreement struct {
	value string
	tasks int
}

// statements returns what a task says of each of its topics.
func statements(task *Task) map[topic]string {
	said := map[topic]string{}
	if task.Gang != "" {
		said[topic{gangPriority, task.Gang}] = strconv.Itoa(task.Priority)
	}
	said[topic{appRollout, task.app()}] = ""
	if task.Rollout != (RolloutPolicy{}) {
		said[topic{appRollout, task.app()}] = fmt.Sprint(task.Rollout)
	}
	if executor := task.executor(); task.hasExecutor() {
		said[topic{executorName, executor.ID}] = fmt.Sprintf("%q %q", executor.Command, executor.Request)
	}
	if !task.isGroup() {
		said[topic{launchName, task.ID}] = task.ID
	}
	for _, member := range task.Group {
		said[topic{launchName, task.ID + "." + member.Name}] = task.ID
	}
	return said
}

// agreeOn returns how the agreements change if some tasks take the place of others. It
// looks at no other task, and changes nothing.
func (r *roster) agreeOn(leaving []*Task, coming []Task) (map[topic]agreement, error) {
	changed := map[topic]agreement{}
	current := func(t topic) agreement {
		if known, isChanged := changed[t]; isChanged {
			return known
		}
		return r.agreements[t]
	}
	for _, task := range leaving {
		for t, value := range statements(task) {
			changed[t] = agreement{value, current(t).tasks - 1}
		}
	}
	for i := range coming {
		for t, value := range statements(&coming[i]) {
			known := current(t)
			if known.tasks > 0 && known.value != value {
				return nil, fmt.Errorf("task %.80q: "+t.kind, coming[i].ID, t.name)
			}
			changed[t] = agreement{value, known.tasks + 1}
		}
	}
	return changed, nil
}

func (r *roster) settle(changed map[topic]agreement) {
	for t, known := range changed {
		r.agreements[t] = known
		if known.tasks == 0 {
			delete(r.agreements, t)
		}
	}
}
