package sdk

import (
	"errors"
	"fmt"

	pb "github.com/allot/allot/gen/v1"
)

func (a *acceptance) launchEach(tasks []*pb.TaskInfo) error {
	for _, task := range tasks {
		if err := a.launch(task.GetExecutor(), task); err != nil {
			return err
		}
	}
	return nil
}

func (a *acceptance) launchGroup(group *pb.Offer_Operation_LaunchGroup) error {
	tasks := group.GetTaskGroup().GetTasks()
	if group.Executor == nil || len(tasks) == 0 {
		return errors.New("a group needs an executor and a task")
	}
	return a.launch(group.Executor, tasks...)
}

// launch takes out the resources of tasks that start together. executor may be nil.
func (a *acceptance) launch(executor *pb.ExecutorInfo, tasks ...*pb.TaskInfo) error {
	together, err := a.startExecutor(executor)
	if err != nil {
		return fmt.Errorf("executor %.80q: %w", executor.GetExecutorId().GetValue(), err)
	}
	for _, task := range tasks {
		list, err := a.startTask(task)
		if err != nil {
			return fmt.Errorf("task %.80q: %w", task.GetTaskId().GetValue(), err)
		}
		together = append(together, list...)
	}
	return Of(together...).checkRevocableByName()
}

// startExecutor returns an executor's resources, and takes them out if it is new.
func (a *acceptance) startExecutor(executor *pb.ExecutorInfo) ([]Resource, error) {
	if executor == nil {
		return nil, nil
	}
	list, err := a.read(executor.Resources...)
	if err != nil {
		return nil, err
	}
	id, resources := executor.GetExecutorId().GetValue(), Of(list...)
	if earlier, named := a.named[id]; named {
		if !earlier.Equal(resources) {
			return nil, fmt.Errorf("it has %v here, but %v in an earlier task", resources, earlier)
		}
		return list, nil
	}
	a.named[id] = resources
	if _, running := a.findExecutor(id); running {
		return list, nil
	}
	return list, a.consume(resources)
}

func (a *acceptance) startTask(task *pb.TaskInfo) ([]Resource, error) {
	list, err := a.read(task.GetResources()...)
	if err != nil {
		return nil, err
	}
	resources := Of(list...)
	if resources.IsEmpty() {
		return nil, errors.New("it has no resources")
	}
	return list, a.consume(resources)
}

// checkRevocableByName reports a name that is part revocable.
func (r Resources) checkRevocableByName() error {
	for i := 1; i < len(r.base); i++ {
		if a, b := r.base[i-1].kind, r.base[i].kind; a.name == b.name && a.isRevocable() != b.isRevocable() {
			return fmt.Errorf("%.80q is part revocable among tasks and their executor", a.name)
		}
	}
	return nil
}
