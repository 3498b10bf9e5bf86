package placement

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/reconcile"
)

// SetTasks replaces the tasks that should run. Those that are no longer listed are
// killed, and a stateful one keeps its data until [Scheduler.Release]. Those that have
// changed in what they need or run are out of date, and are replaced as their
// [RolloutPolicy] says. Any other change, such as a new constraint, applies from a
// task's next start.
//
// Each task needs a command, an image, an executor with a command, or a Prepare that
// sees to it. A change that cannot work is refused, and nothing is then changed: a role
// that the framework lacks, another role for a task that has a reservation, or a volume
// that is renamed, dropped, on another disk, or smaller without MayShrink.
func (s *Scheduler) SetTasks(tasks ...Task) ([]*pb.Call, error) {
	return s.doToTasks("set tasks", func() error {
		listed := make(map[string]bool, len(tasks))
		for i := range tasks {
			listed[tasks[i].ID] = true
		}
		var removed []*entry
		for _, e := range s.records.roster.inOrder() {
			if e.task != nil && !listed[e.task.ID] {
				removed = append(removed, e)
			}
		}
		if err := s.records.changeTasks(tasks, removed); err != nil {
			return err
		}
		for i := range tasks {
			s.records.roster.moveToEnd(s.records.roster.entries[tasks[i].ID])
		}
		return nil
	})
}

// AddTasks is [Scheduler.SetTasks] for just some tasks, which are added or take the
// place of those with their IDs. Its cost does not depend on how many others there are.
func (s *Scheduler) AddTasks(tasks ...Task) ([]*pb.Call, error) {
	return s.doToTasks("add tasks", func() error { return s.records.changeTasks(tasks, nil) })
}

// RemoveTasks is [Scheduler.SetTasks] without some of the tasks.
func (s *Scheduler) RemoveTasks(ids ...string) ([]*pb.Call, error) {
	return s.doToTasks("remove tasks", func() error {
		var removed []*entry
		for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
			e := s.records.roster.wanted(id)
			if e == nil {
				return fmt.Errorf("there is no task %.80q", id)
			}
			removed = append(removed, e)
		}
		return s.records.changeTasks(nil, removed)
	})
}

// Restart starts a task again now, on its data if it has any, and with the others of
// its gang. It does so even if the task has finished or failed, and whatever the floor of
// its app. To restart all of an app in turn, change its Version.
func (s *Scheduler) Restart(taskID string) ([]*pb.Call, error) {
	return s.doToTask("restart", taskID, func(t *reconcile.Task) { s.records.state.Restart(t) })
}

// Replace starts a task afresh, on any agent. A stateful task loses its data: its
// reservation is torn down if it is ever offered again. This is the only way in
// which such a task leaves an agent, even one that is gone for good.
func (s *Scheduler) Replace(taskID string) ([]*pb.Call, error) {
	return s.doToTask("replace", taskID, func(t *reconcile.Task) { s.records.state.Replace(t) })
}

func (s *Scheduler) doToTasks(what string, change func() error) ([]*pb.Call, error) {
	return s.do(what, byProgram, func(time.Time) error {
		if s.records.state.Framework.Uninstalling {
			return errors.New("the framework is being uninstalled")
		}
		return change()
	})
}

func (s *Scheduler) doToTask(what, id string, change func(*reconcile.Task)) ([]*pb.Call, error) {
	return s.do(what, byOperator, func(time.Time) error {
		e := s.records.roster.wanted(id)
		if e == nil {
			return fmt.Errorf("there is no task %.80q", id)
		}
		change(e.record)
		return nil
	})
}

// changeTasks makes all of some changes to what is wanted, or none.
func (r *records) changeTasks(given []Task, removed []*entry) error {
	tasks := make([]Task, len(given))
	var leaving []*Task
	for i := range given {
		tasks[i] = r.adapted(given[i])
		if e := r.roster.wanted(given[i].ID); e != nil {
			leaving = append(leaving, e.task)
		}
	}
	for _, e := range removed {
		leaving = append(leaving, e.task)
	}
	if err := checkTasks(tasks, nil); err != nil {
		return err
	}
	for i := range tasks {
		if err := r.checkWanted(&tasks[i]); err != nil {
			return fmt.Errorf("task %.80q: %w", tasks[i].ID, err)
		}
	}
	agreements, err := r.roster.agreeOn(leaving, tasks)
	if err != nil {
		return err
	}

	r.roster.settle(agreements)
	for _, e := range removed {
		r.roster.setTask(e, nil)
		r.state.Unwant(e.record)
	}
	for _, task := range tasks {
		r.want(&task)
	}
	return nil
}

func (r *roster) setTask(e *entry, task *Task) {
	if e.task != nil && e.task.Preempt {
		r.preempting--
	}
	if task != nil && task.Preempt {
		r.preempting++
	}
	if (e.task == nil) != (task == nil) {
		r.moveToEnd(e)
	}
	e.task = task
}

func (r *records) want(task *Task) {
	e := r.roster.entryOf(task.ID)
	spec := specOf(task)
	if e.task != nil && e.record.Spec.Definition != spec.Definition {
		e.keepPrepare()
	}
	r.roster.setTask(e, task)
	e.record = r.state.Want(task.ID, spec, func(definition string) bool { return r.versions.canStart(task, definition) })
	r.identity.addCapabilities(task)
}

// adapted returns a copy of a task, as the scheduler keeps it.
func (r *records) adapted(task Task) Task {
	// The task is checked with the longest id that it may get.
	const longestAttempt = 9_999_999_999_999
	task.unshare()
	task.Attempt = 0
	task.run = longestAttempt
	// The offers to a framework with a single role do not name it.
	if info := r.config.Framework; task.Role == "" && task.isStateful() && len(info.Roles) == 0 {
		task.Role = info.GetRole()
	}
	return task
}

// checkWanted refuses a task that Place would take, but that cannot be kept running.
func (r *records) checkWanted(task *Task) error {
	lacksCommand := func(member Member) bool { return member.Command == "" && member.Image.Name == "" }
	restart := task.Restart
	switch {
	case slices.ContainsFunc(task.members(), lacksCommand) && task.Image.Name == "" && task.Prepare == nil && task.Executor.Command == "":
		return errors.New("it has no Command")
	case !utf8.ValidString(task.App) || !utf8.ValidString(task.Gang):
		return errors.New("its App or Gang is not UTF-8")
	case min(restart.Backoff, restart.MaxBackoff, restart.StartTimeout, restart.UnreachableAfter) < 0 || restart.Attempts < 0:
		return errors.New("its Restart has a negative time or count")
	case restart.MaxBackoff > 0 && restart.MaxBackoff < restart.Backoff:
		return fmt.Errorf("its MaxBackoff of %v is less than its Backoff of %v", restart.MaxBackoff, restart.Backoff)
	case task.Rollout.Surge < 0:
		return errors.New("its Rollout has a negative Surge")
	case task.Role != "" && !slices.Contains(r.identity.roles(), task.Role):
		return fmt.Errorf("it has the role %.80q, which the framework lacks", task.Role)
	}
	if e := r.roster.entries[task.ID]; e != nil && e.record.Claim != nil {
		return r.checkClaim(task, e)
	}
	return nil
}

const (
	defaultBackoff      = time.Second
	defaultMaxBackoff   = 5 * time.Minute
	defaultStartTimeout = 10 * time.Minute
	defaultHealthyFor   = 10 * time.Second
)

func specOf(task *Task) reconcile.Spec {
	restart, rollout := task.Restart, task.Rollout
	rollout.HealthyFor = max(cmp.Or(rollout.HealthyFor, defaultHealthyFor), 0)
	return reconcile.Spec{
		App:              task.app(),
		Gang:             task.Gang,
		Definition:       definitionOf(task),
		Class:            classOf(task),
		Priority:         task.Priority,
		Once:             task.Once,
		Stateful:         task.isStateful(),
		IgnoresWindows:   task.AllowMaintenance,
		CanSurge:         !task.isStateful() && !task.Once && task.Gang == "" && !task.isGroup(),
		Backoff:          cmp.Or(restart.Backoff, defaultBackoff),
		MaxBackoff:       cmp.Or(restart.MaxBackoff, max(defaultMaxBackoff, restart.Backoff)),
		Attempts:         restart.Attempts,
		StartTimeout:     cmp.Or(restart.StartTimeout, defaultStartTimeout),
		UnreachableAfter: restart.UnreachableAfter,
		Rollout:          reconcile.Rollout(rollout),
	}
}

// classOf returns text that is equal for tasks that Place takes as alike.
func classOf(task *Task) string {
	var name string
	switch {
	case task.callsBack():
		name = "task " + task.ID
	case slices.ContainsFunc(task.Constraints, Constraint.Counts):
		name = "app " + task.app()
	}
	return fmt.Sprintf("%q %q %q %q %q %d %t %t %t", name, describeNeeds(task), task.Constraints.String(), task.Role,
		task.Executor.ID, task.Priority, task.AllowMaintenance, task.AllowRemote, task.Preempt)
}
