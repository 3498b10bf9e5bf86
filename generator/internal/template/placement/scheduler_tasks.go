package placement

import (
	"errors"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/show/printable"
)

// SetTasks replaces the tasks that should run. Those that are no longer listed are
// killed, and a stateful one keeps its data until [Scheduler.Release]. Those whose
// requests, volumes, commands, executor or role have changed are all killed at once,
// and start again as they now are. Any other change applies from a task's next start.
//
// Each task needs a command, an executor with one, or a Prepare that sees to it.
func (s *Scheduler) SetTasks(tasks ...Task) ([]*pb.Call, error) {
	return s.do("set tasks", func() error {
		if s.framework.Uninstalling || s.uninstalled {
			return errors.New("the framework is being uninstalled")
		}
		return s.setTasks(tasks)
	})
}

func (s *Scheduler) setTasks(given []Task) error {
	tasks := make([]Task, len(given))
	for i, task := range given {
		tasks[i] = s.adapted(task)
	}
	if err := checkTasks(tasks, nil); err != nil {
		return err
	}
	wanted := make(map[string]*Task, len(tasks))
	for i := range tasks {
		if err := checkRunnable(&tasks[i]); err != nil {
			return fmt.Errorf("task %.80q: %w", tasks[i].ID, err)
		}
		wanted[tasks[i].ID] = &tasks[i]
	}

	s.tasks, s.wanted = tasks, wanted
	for _, id := range s.recordIDs() {
		record := s.records[id]
		var current string
		if wanted[id] != nil {
			current = definitionOf(wanted[id])
		}
		if record.Finished != "" && record.Finished != current {
			s.change(id).Finished = ""
		}
		if record.Run != nil && record.Run.Definition != current {
			s.stop(id)
		}
	}
	if s.needsOffers() {
		s.askForOffers()
	}
	return nil
}

// adapted returns a copy of a task, as the scheduler keeps it.
func (s *Scheduler) adapted(task Task) Task {
	task.Group = slices.Clone(task.Group)
	task.Volumes = slices.Clone(task.Volumes)
	task.Constraints = slices.Clone(task.Constraints)
	// The task is checked with the longest id that it may get.
	task.Attempt = 1<<31 - 1
	// The offers to a framework with a single role do not name it.
	if info := s.config.Framework; task.Role == "" && task.isStateful() && len(info.Roles) == 0 {
		task.Role = info.GetRole()
	}
	return task
}

func checkRunnable(task *Task) error {
	lacksCommand := slices.ContainsFunc(task.members(), func(member Member) bool { return member.Command == "" })
	if lacksCommand && task.Image.Name == "" && task.Prepare == nil && task.Executor.Command == "" {
		return errors.New("it has no Command")
	}
	return nil
}

// definitionOf returns a hash of all that a running task cannot change. It is
// stored, so to change how it is made is to restart everyone's tasks.
func definitionOf(task *Task) string {
	hash := fnv.New64a()
	executor := task.Executor
	fmt.Fprintf(hash, "%q %t %q %q %q\n", task.Role, task.isStateful(), executor.ID, executor.Request, executor.Command)
	for _, member := range task.members() {
		fmt.Fprintf(hash, "%q %q %q\n", member.Name, member.Request, member.Command)
	}
	for _, volume := range task.Volumes {
		fmt.Fprintf(hash, "%q %v %q\n", volume.Path, volume.Size, volume.Member)
	}
	return fmt.Sprintf("%016x", hash.Sum64())
}

func (s *Scheduler) recordIDs() []string { return slices.Sorted(maps.Keys(s.records)) }

// A State says how far a [Scheduler] is with a task.
type State string

// The states of a task.
const (
	StateWaiting     State = "waiting"     // It has no agent.
	StateStarting    State = "starting"    // It has been launched, and has yet to report that it runs.
	StateRunning     State = "running"     // It runs.
	StateUnreachable State = "unreachable" // It is stateful, and its agent does not answer.
	StateStopping    State = "stopping"    // It is being killed.
	StateFinished    State = "finished"    // It was to run once, and has.
)

// A Status is what a [Scheduler] knows of a task.
type Status struct {
	// ID and App are those of its [Task].
	ID, App string
	// State says how far it is.
	State State
	// Agent is where it runs or, if it is stateful, where it will.
	Agent Agent
	// Resources is what it holds while it has been launched.
	Resources sdk.Resources
	// LaunchIDs has the ids that Mesos knows it by: one, or one for each member.
	LaunchIDs []string
	// Reason says why the latest offers did not take it, while it waits. It is nil
	// if it has not been tried.
	Reason *Reason
	// LastEnd describes the update that ended its last run under this scheduler, if any.
	LastEnd string
}

// Status reports on the tasks, in the order in which they were given.
func (s *Scheduler) Status() []Status {
	statuses := make([]Status, len(s.tasks))
	for i := range s.tasks {
		task := &s.tasks[i]
		record := s.recordOf(task.ID)
		status := Status{ID: task.ID, App: task.app(), State: record.state(), LastEnd: record.lastEnd}
		if record.Claim != nil {
			status.Agent = record.Claim.Agent
		}
		if run := record.Run; run != nil {
			status.Agent, status.Resources, status.LaunchIDs = run.Agent, run.Resources, slices.Clone(run.LaunchIDs)
		}
		if status.State == StateWaiting {
			status.Reason = record.reason
		}
		statuses[i] = status
	}
	return statuses
}

// String returns the likes of "db running on a1".
func (s Status) String() string {
	text := printable.Name(s.ID) + " " + string(s.State)
	switch {
	case s.Reason != nil:
		return text + ": " + s.Reason.String()
	case s.Agent.ID != "" && s.State == StateWaiting:
		return text + " for " + s.Agent.name()
	case s.Agent.ID != "":
		return text + " on " + s.Agent.name()
	}
	return text
}

func (r *record) state() State {
	switch {
	case r.Run == nil && r.Finished != "":
		return StateFinished
	case r.Run == nil:
		return StateWaiting
	case r.Run.Stopping:
		return StateStopping
	case r.Run.unreachable:
		return StateUnreachable
	case r.Run.running:
		return StateRunning
	}
	return StateStarting
}
