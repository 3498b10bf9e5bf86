package sdk

// This file has a master's rules for every task, alone or in a group.

import (
	"maps"
	"math"
	"slices"

	pb "github.com/allot/allot/gen/v1"
)

// A taskToLaunch is a TaskInfo whose resources have been read.
type taskToLaunch struct {
	info *pb.TaskInfo
	// listed has a resource for each message, amounts of zero too, and resources is their sum.
	listed    []Resource
	resources Resources
	// executor is nil if the TaskInfo names none.
	executor *executorToLaunch
	// healthCheckType is the type that the master takes the health check to have.
	healthCheckType pb.HealthCheck_Type
}

func (t *taskToLaunch) id() string { return t.info.GetTaskId().GetValue() }

func (t *taskToLaunch) hasOwnCgroups() bool {
	return !t.info.GetContainer().GetLinuxInfo().GetShareCgroups()
}

// readTasks fails if any resource of the tasks or their executors is malformed.
func (call *acceptCall) readTasks(infos []*pb.TaskInfo) ([]*taskToLaunch, error) {
	tasks := make([]*taskToLaunch, len(infos))
	for i, info := range infos {
		task := &taskToLaunch{info: info, healthCheckType: info.GetHealthCheck().GetType()}
		var err error
		task.listed, err = call.read(info.GetResources())
		if err == nil && info.GetExecutor() != nil {
			task.executor, err = call.readExecutor(info.Executor)
		}
		if err != nil {
			return nil, task.wrap(err)
		}
		task.resources = Of(task.listed...)
		tasks[i] = task
	}
	return tasks, nil
}

// includeTasks takes in the tasks that ran before the call.
func (call *acceptCall) includeTasks() {
	for _, task := range call.Tasks {
		call.volumes.use(task.Resources)
		if !call.isOwn(task.FrameworkID) {
			continue
		}
		call.taskIDs[task.ID] = true
		if executor := call.executors[task.ExecutorID]; executor != nil {
			executor.addTask(task.OwnCgroups)
		}
	}
}

func (call *acceptCall) checkTask(task *taskToLaunch) error {
	if err := call.checkTaskID(task); err != nil {
		return err
	}
	info := task.info
	agent := info.GetAgentId()
	isAgentToCome := agent.GetValue() == "" && call.drafts
	switch {
	case call.agentID != "" && agent.GetValue() != call.agentID && !isAgentToCome:
		return refuse(CauseWrongAgent, "it names the agent %.80q, but the offer is from %.80q", agent.GetValue(), call.agentID)
	case info.GetKillPolicy().GetGracePeriod().GetNanoseconds() < 0:
		return refuse(CauseNegativeDuration, "the grace period of its kill_policy is negative")
	case info.GetMaxCompletionTime().GetNanoseconds() < 0:
		return refuse(CauseNegativeDuration, "its max_completion_time is negative")
	}
	if err := checkProbes(task); err != nil {
		return err
	}
	if len(task.listed) == 0 {
		return refuse(CauseNoResources, "it has no resources")
	}
	if err := call.checkHeld(task.listed); err != nil {
		return err
	}
	if err := checkEnvironment(info.GetCommand()); err != nil {
		return err
	}
	if err := checkContainer(info.GetContainer()); err != nil {
		return err
	}
	return call.checkLimits(task)
}

func (call *acceptCall) checkTaskID(task *taskToLaunch) error {
	if task.info.GetTaskId() == nil && call.drafts {
		return nil
	}
	id := task.id()
	if err := checkDirectoryName("a task's id", id); err != nil {
		return because(CauseBadID, err)
	}
	if call.taskIDs[id] || call.TaskIDInUse != nil && call.TaskIDInUse(id) {
		return refuse(CauseTaskIDTaken, "the framework already has a task with that id")
	}
	return nil
}

func (call *acceptCall) checkLimits(task *taskToLaunch) error {
	limits := task.info.GetLimits()
	if len(limits) == 0 {
		return nil
	}
	if err := call.needAgent(call.Agent.TaskResourceLimits, "a task with limits", "TASK_RESOURCE_LIMITS"); err != nil {
		return err
	}
	names := slices.Sorted(maps.Keys(limits))
	for _, name := range names {
		if name != "cpus" && name != "mem" {
			return refuse(CauseLimitName, "it has a limit on %.80q, but only cpus and mem can have one", name)
		}
	}
	requests := task.resources.ScalarQuantities()
	for _, name := range names {
		limit, request := limits[name].GetValue(), requests.Get(name)
		if request == 0 {
			return refuse(CauseLimitWithoutRequest, "it has a limit on %s, but none among its resources", name)
		}
		if name == "mem" {
			// A master compares memory in whole megabytes.
			request = math.Floor(request)
		}
		if limit < request {
			return refuse(CauseLimitBelowRequest, "its limit on %s is %v, below the %v among its resources", name, limit, request)
		}
	}
	return nil
}
