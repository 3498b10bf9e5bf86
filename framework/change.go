package framework

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/sdk/v1/placement"
)

// SetTasks replaces the tasks, as [placement.Scheduler.SetTasks] does. If it is
// refused, nothing changes. A scheduler that does not lead
// checks the tasks, and starts with them when it does.
func (f *Framework) SetTasks(tasks ...placement.Task) error {
	return f.changeTasks(
		func(s *placement.Scheduler) ([]*pb.Call, error) { return s.SetTasks(tasks...) },
		func() { f.tasks.set(tasks) },
	)
}

// AddTasks is [Framework.SetTasks] for adding or changing some tasks, and leaving the rest.
func (f *Framework) AddTasks(tasks ...placement.Task) error {
	return f.changeTasks(
		func(s *placement.Scheduler) ([]*pb.Call, error) { return s.AddTasks(tasks...) },
		func() { f.tasks.add(tasks) },
	)
}

// RemoveTasks is [Framework.SetTasks] for removing some tasks. Their volumes stay, as orphans.
func (f *Framework) RemoveTasks(ids ...string) error {
	return f.changeTasks(
		func(s *placement.Scheduler) ([]*pb.Call, error) { return s.RemoveTasks(ids...) },
		func() { f.tasks.remove(ids) },
	)
}

// Uninstall kills every task, destroys every volume and removes the framework, as
// [placement.Scheduler.Uninstall] does. It returns at once, and [Framework.Run] does when
// that is done. Call it before Run to uninstall without starting anything.
func (f *Framework) Uninstall() error {
	return f.changeTasks((*placement.Scheduler).Uninstall, func() { f.wantsUninstall = true })
}

// Restart starts a task again, on its data. Like Replace and Release, it needs the lead.
func (f *Framework) Restart(id string) error {
	return f.command(func(s *placement.Scheduler) ([]*pb.Call, error) { return s.Restart(id) })
}

// Replace starts a task afresh, on any agent. A stateful task loses its data.
func (f *Framework) Replace(id string) error {
	return f.command(func(s *placement.Scheduler) ([]*pb.Call, error) { return s.Replace(id) })
}

// Release tears down the reservations of some orphans. Their data is lost.
func (f *Framework) Release(claims ...placement.Claim) error {
	return f.command(func(s *placement.Scheduler) ([]*pb.Call, error) { return s.Release(claims...) })
}

// Do calls step while no method of the scheduler runs, and sends the calls that it
// returns, if there is a subscription. It is how other goroutines reach a scheduler of
// the author's own. It needs the lead, and step must not use the Framework.
func (f *Framework) Do(step func() ([]*pb.Call, error)) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.step(step)
}

// step runs a step for another goroutine than the loop's. The caller holds the mutex.
func (f *Framework) step(step func() ([]*pb.Call, error)) error {
	if f.term == nil {
		return fmt.Errorf("%w, so nothing was done", ErrNotLeading)
	}
	defer f.term.wakeLoop()
	defer f.view.outdate()
	return f.term.work(step)
}

// A change is one of the methods of a scheduler that return calls.
type change func(*placement.Scheduler) ([]*pb.Call, error)

// command has the leading scheduler make a change.
func (f *Framework) command(apply change) error {
	if f.config.NewScheduler != nil {
		return errOwnScheduler
	}
	return f.Do(func() ([]*pb.Call, error) { return apply(f.term.placement) })
}

// changeTasks makes a change of what is wanted, and has it remembered for later terms.
func (f *Framework) changeTasks(apply change, remember func()) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	var err error
	switch {
	case f.config.Client == nil:
		err = errZero
	case f.config.NewScheduler != nil:
		err = errOwnScheduler
	case f.term == nil:
		err = f.rehearse(apply)
	default:
		err = f.step(func() ([]*pb.Call, error) { return apply(f.term.placement) })
	}
	if err == nil {
		remember()
	}
	return err
}

// rehearse tries a change on a scheduler that has no master and no Store.
func (f *Framework) rehearse(apply change) error {
	scheduler, err := placement.NewScheduler(f.config.forPlacement(), f.tasks.list()...)
	if err == nil {
		_, err = apply(scheduler)
	}
	return err
}

// A taskList has tasks in the order in which they were first given.
type taskList struct {
	byID  map[string]listedTask
	added int
}

type listedTask struct {
	task  placement.Task
	place int
}

func (l *taskList) set(tasks []placement.Task) {
	l.byID = make(map[string]listedTask, len(tasks))
	l.add(tasks)
}

func (l *taskList) add(tasks []placement.Task) {
	for _, task := range tasks {
		listed, isKnown := l.byID[task.ID]
		if !isKnown {
			l.added++
			listed.place = l.added
		}
		// Times makes a copy that shares no map or slice with the caller's task.
		listed.task = task.Times(1)[0]
		listed.task.ID, listed.task.App = task.ID, task.App
		l.byID[task.ID] = listed
	}
}

func (l *taskList) remove(ids []string) {
	for _, id := range ids {
		delete(l.byID, id)
	}
}

func (l *taskList) list() []placement.Task {
	sorted := slices.SortedFunc(maps.Keys(l.byID), func(a, b string) int { return cmp.Compare(l.byID[a].place, l.byID[b].place) })
	tasks := make([]placement.Task, len(sorted))
	for i, id := range sorted {
		tasks[i] = l.byID[id].task
	}
	return tasks
}
