package sdk

// This file has a master's rules for LAUNCH and LAUNCH_GROUP as a whole. Those
// for every task and every executor are in files of their own.

import (
	"fmt"

	pb "github.com/allot/allot/gen/v1"
)

var errIDOnLaunch = refuse(CauseIDOnLaunch, "a launch cannot have an operation id")

// launch judges each task of a LAUNCH in turn. It returns an error only for a
// fault that refuses them all.
func (call *acceptCall) launch(op *pb.Offer_Operation) (OperationOutcome, error) {
	tasks, err := call.readTasks(op.Launch.TaskInfos)
	if err != nil {
		return OperationOutcome{}, err
	}
	if op.Id != nil {
		return OperationOutcome{}, errIDOnLaunch
	}
	var outcome OperationOutcome
	var consumed Accumulator
	for _, task := range tasks {
		task.healthCheckType = impliedHealthCheckType(task.info.GetHealthCheck())
		if task.executor != nil {
			call.fillFrameworkID(task.executor)
		}
		if err := call.checkLoneTask(task); err != nil {
			err = task.wrap(err)
			outcome.Tasks = append(outcome.Tasks, refusedTask(task.info, pb.TaskStatus_REASON_TASK_INVALID, err))
			if outcome.Err == nil {
				outcome.Cause, outcome.Err = causeOf(err), err
			}
			continue
		}
		consumed.Add(call.charge(task.executor, task))
		outcome.Tasks = append(outcome.Tasks, call.start(task.executor, task)...)
	}
	outcome.Consumed = consumed.Resources()
	return outcome, nil
}

// checkLoneTask has all the rules for one task of a LAUNCH.
func (call *acceptCall) checkLoneTask(task *taskToLaunch) error {
	if err := call.checkTask(task); err != nil {
		return err
	}
	hasCommand, hasExecutor := task.info.GetCommand() != nil, task.executor != nil
	switch {
	case hasCommand && hasExecutor:
		return refuse(CauseCommandOrExecutor, "it has both a command and an executor")
	case !hasCommand && !hasExecutor && !call.drafts:
		return refuse(CauseCommandOrExecutor, "it has neither a command nor an executor")
	}
	if hasExecutor {
		if err := call.checkLoneExecutor(task.executor); err != nil {
			return task.executor.wrap(err)
		}
		if err := checkTogether([]Resources{task.executor.resources, task.resources}); err != nil {
			return err
		}
	}

	// One offered copy of a shared volume serves any number of these tasks.
	needed := call.charge(task.executor, task)
	available := call.remaining.ofKindsIn(needed.NonShared()).Add(call.sharedForLaunch.ofKindsIn(needed))
	if !available.Contains(needed) {
		return because(CauseNotOffered, &MissingError{Missing: needed.Sub(available)})
	}
	if task.hasOwnCgroups() {
		return refuse(CauseShareCgroups, "only a task of a group may set share_cgroups to false")
	}
	return nil
}

func (call *acceptCall) checkLoneExecutor(executor *executorToLaunch) error {
	if err := call.checkExecutor(executor); err != nil {
		return err
	}
	info := executor.info
	switch {
	case info.Type != nil && info.GetType() != pb.ExecutorInfo_CUSTOM:
		return refuse(CauseExecutorType, "its type is %v, but a LAUNCH takes only CUSTOM", info.GetType())
	case info.Command == nil && !call.drafts:
		return refuse(CauseExecutorCommand, "it has no command")
	case !executor.resources.Shared().IsEmpty():
		return refuse(CauseSharedInExecutor, "in a LAUNCH, an executor cannot hold a shared volume")
	}
	return checkExecutorCgroups(executor)
}

// launchGroup starts all tasks of a LAUNCH_GROUP, or none.
func (call *acceptCall) launchGroup(op *pb.Offer_Operation) (OperationOutcome, error) {
	group := op.LaunchGroup
	if group.Executor == nil {
		return OperationOutcome{}, refuse(CauseMissingBody, "a group needs an executor")
	}
	executor, err := call.readExecutor(group.Executor)
	if err != nil {
		return OperationOutcome{}, err
	}
	tasks, err := call.readTasks(group.GetTaskGroup().GetTasks())
	if err != nil {
		return OperationOutcome{}, err
	}
	if op.Id != nil {
		return OperationOutcome{}, errIDOnLaunch
	}
	if err := call.checkGroup(executor, tasks); err != nil {
		return OperationOutcome{}, err
	}
	consumed := call.charge(executor, tasks...)
	return OperationOutcome{Consumed: consumed, Tasks: call.start(executor, tasks...)}, nil
}

func (call *acceptCall) checkGroup(executor *executorToLaunch, tasks []*taskToLaunch) error {
	parts := []Resources{executor.resources}
	for _, task := range tasks {
		if err := call.checkGroupTask(task); err != nil {
			return task.wrap(err)
		}
		parts = append(parts, task.resources)
	}
	if err := call.checkGroupExecutor(executor, tasks); err != nil {
		return executor.wrap(err)
	}
	if err := checkTogether(parts); err != nil {
		return err
	}
	if err := call.remaining.checkContains(call.charge(executor, tasks...)); err != nil {
		return err
	}
	if err := checkExecutorCgroups(executor); err != nil {
		return executor.wrap(err)
	}
	if err := call.checkCgroupsAgree(executor, tasks); err != nil {
		return err
	}
	return checkTaskIDsDiffer(tasks)
}

func (call *acceptCall) checkGroupTask(task *taskToLaunch) error {
	if err := call.checkTask(task); err != nil {
		return err
	}
	if err := checkHealthInGroup(task); err != nil {
		return err
	}
	switch {
	case isDocker(task.info.GetContainer()):
		return refuse(CauseContainer, "a task of a group cannot have a Docker container")
	case len(task.info.GetLimits()) > 0 && !task.hasOwnCgroups() && !call.lacksContainer(task):
		return refuse(CauseLimitsSharedCgroups, "in a group, a task with limits must set share_cgroups to false")
	}
	return nil
}

// lacksContainer reports whether task is a draft that may yet get a container.
func (call *acceptCall) lacksContainer(task *taskToLaunch) bool {
	return call.drafts && task.info.GetContainer() == nil && task.info.GetCommand() == nil
}

// These are the least resources that a group's executor may have, in thousandths.
const (
	leastExecutorCPUs = 10
	leastExecutorMem  = 32_000
)

func (call *acceptCall) checkGroupExecutor(executor *executorToLaunch, tasks []*taskToLaunch) error {
	if err := call.checkExecutor(executor); err != nil {
		return err
	}
	info := executor.info
	isTypeToCome := info.Type == nil && call.drafts
	switch {
	case info.GetType() == pb.ExecutorInfo_UNKNOWN && !isTypeToCome:
		return refuse(CauseExecutorType, "a group's executor needs the type DEFAULT or CUSTOM")
	case isDocker(info.Container):
		return refuse(CauseContainer, "a group's executor cannot have a Docker container")
	}
	for _, task := range tasks {
		if task.executor == nil {
			continue
		}
		if difference := task.executor.difference(executor); difference != "" {
			return refuse(CauseExecutorDiffers, "in the task %.80q it has %s", task.id(), difference)
		}
	}
	amounts := executor.resources.ScalarQuantities()
	if amounts.Thousandths("cpus") < leastExecutorCPUs || amounts.Thousandths("mem") < leastExecutorMem || amounts.Thousandths("disk") == 0 {
		return refuse(CauseExecutorMinimum, "a group's executor needs at least 0.01 cpus, 32 mem and some disk, but it has %q", amounts)
	}
	return nil
}

// checkCgroupsAgree demands one value of share_cgroups of all tasks of an
// executor, those that already run included.
func (call *acceptCall) checkCgroupsAgree(executor *executorToLaunch, tasks []*taskToLaunch) error {
	var anyOwn, anySharing bool
	if running := call.executors[executor.id()]; running != nil {
		anyOwn, anySharing = running.hasTaskWithOwnCgroups, running.hasTaskSharingCgroups
	}
	for _, task := range tasks {
		if call.lacksContainer(task) {
			continue
		}
		anyOwn = anyOwn || task.hasOwnCgroups()
		anySharing = anySharing || !task.hasOwnCgroups()
		if anyOwn && anySharing {
			return task.wrap(refuse(CauseShareCgroups, "its share_cgroups differs from that of another task of the executor"))
		}
	}
	return nil
}

// checkTaskIDsDiffer has a rule that a master forgets to check, and then aborts on.
func checkTaskIDsDiffer(tasks []*taskToLaunch) error {
	seen := make(map[string]bool, len(tasks))
	for _, task := range tasks {
		if task.info.GetTaskId() != nil && seen[task.id()] {
			return task.wrap(refuse(CauseTaskIDTaken, "the group has two tasks with that id, which would abort the master"))
		}
		seen[task.id()] = true
	}
	return nil
}

// charge returns what tasks take from the offers: their own resources, and their
// executor's unless it runs. executor may be nil.
func (call *acceptCall) charge(executor *executorToLaunch, tasks ...*taskToLaunch) Resources {
	var total Accumulator
	if call.isNew(executor) {
		total.Add(executor.resources)
	}
	for _, task := range tasks {
		total.Add(task.resources)
	}
	return total.Resources()
}

func (call *acceptCall) isNew(executor *executorToLaunch) bool {
	return executor != nil && call.executors[executor.id()] == nil
}

// start records that tasks, which have passed every rule, run under executor.
func (call *acceptCall) start(executor *executorToLaunch, tasks ...*taskToLaunch) []TaskOutcome {
	isNew := call.isNew(executor)
	taken := call.charge(executor, tasks...)
	call.remaining.Sub(taken)
	call.volumes.use(taken)
	if executor != nil {
		call.recordExecutor(executor)
	}

	outcomes := make([]TaskOutcome, len(tasks))
	for i, task := range tasks {
		call.taskIDs[task.id()] = true
		outcomes[i] = TaskOutcome{Task: task.info, State: pb.TaskState_TASK_STAGING, Resources: task.resources}
		if executor == nil {
			continue
		}
		outcomes[i].Executor = executor.info
		outcomes[i].ExecutorResources = executor.resources
		outcomes[i].NewExecutor = isNew && i == 0
		if !call.lacksContainer(task) {
			call.executors[executor.id()].addTask(task.hasOwnCgroups())
		}
	}
	return outcomes
}

func (t *taskToLaunch) wrap(err error) error {
	return fmt.Errorf("task %.80q: %w", t.id(), err)
}

func (e *executorToLaunch) wrap(err error) error {
	return fmt.Errorf("executor %.80q: %w", e.id(), err)
}
