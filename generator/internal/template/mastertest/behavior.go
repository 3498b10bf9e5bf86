package mastertest

import (
	"fmt"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// A Launch is a task as its agent receives it. [Options].OnLaunch is given one.
type Launch struct {
	// FrameworkID and AgentID say whose task it is, and where it runs.
	FrameworkID, AgentID string
	// Task is what the framework sent.
	Task *pb.TaskInfo
	// Executor is nil for a task with a command of its own.
	Executor *pb.ExecutorInfo
	// Volumes are the persistent volumes that the task finds in its sandbox. An agent
	// leaves out, in silence, each whose path has a slash, and those of a group's
	// member if it has [Agent].DefaultIsolators.
	Volumes sdk.Resources
}

// A Behavior is what a task's command does once it is launched. With the zero
// Behavior it starts, passes its checks, runs until the test ends it, and stops as
// soon as it is told to. A negative time counts as zero.
type Behavior struct {
	// StartsAfter is how long the task is staging, as while an image is fetched.
	// NeverStarts has it staging for good. Either way, an agent gives up on a new
	// executor after [Agent].ExecutorTimeout.
	StartsAfter time.Duration
	NeverStarts bool
	// LaunchFails has the task fail before it runs, as when a file cannot be fetched.
	LaunchFails bool
	// UnknownUser has the agent drop the task, as when it lacks the task's user.
	UnknownUser bool

	// Exits has the command end by itself after RunsFor. An ExitCode of 0 gives
	// TASK_FINISHED, and any other TASK_FAILED.
	Exits    bool
	RunsFor  time.Duration
	ExitCode int
	// StopsAfter is how long the command takes to obey SIGTERM. It gets SIGKILL if
	// the grace period ends first.
	StopsAfter time.Duration

	// Unhealthy has its health check fail, until [Master.SetHealth] says otherwise.
	Unhealthy bool
	// ChecksHang has each health check that fails take its whole timeout to do so.
	ChecksHang bool
}

// A Machine is what is really on an agent, whatever the master has heard.
type Machine struct {
	// AgentID and Hostname name the agent.
	AgentID, Hostname string
	// Resources has the reservations and volumes that the agent has carried out.
	Resources sdk.Resources
	// Processes are the tasks that it has received and that have not ended, oldest first.
	Processes []Process
}

// A Process is a task on its [Machine].
type Process struct {
	// FrameworkID and TaskID name the task.
	FrameworkID, TaskID string
	// ExecutorID names its executor. It is empty for a task with a command of its own.
	ExecutorID string
	// State is TASK_STAGING, TASK_RUNNING or TASK_KILLING.
	State pb.TaskState
	// Healthy says that it runs, and has no health check or passed the last one.
	Healthy bool
}

// Machines returns the truth about each agent that is not gone and has not been
// given another id, in the order in which they were added. It differs from
// [Master.Agents] while an agent is hung, down or unreachable.
func (m *Master) Machines() []Machine {
	var machines []Machine
	for _, a := range m.agentsByAge() {
		if a.state == AgentGone || a.replacedBy != "" {
			continue
		}
		machine := Machine{AgentID: a.id, Hostname: a.hostname, Resources: a.applied}
		for _, t := range a.tasks {
			if t.isAlive() {
				machine.Processes = append(machine.Processes, t.describeProcess())
			}
		}
		machines = append(machines, machine)
	}
	return machines
}

func (t *task) describeProcess() Process {
	described := Process{FrameworkID: t.framework.id, TaskID: t.id, ExecutorID: t.executorID, State: pb.TaskState_TASK_STAGING}
	switch {
	case t.killing:
		described.State = pb.TaskState_TASK_KILLING
	case t.running:
		described.State = pb.TaskState_TASK_RUNNING
		described.Healthy = t.info.GetHealthCheck() == nil || t.said.GetHealthy()
	}
	return described
}

// TaskInfo returns a task as it was launched, for as long as [Master.Tasks] lists it.
// It is an error if the task was running when its agent was added.
func (m *Master) TaskInfo(frameworkID, taskID string) (*pb.TaskInfo, error) {
	t, err := m.task(frameworkID, taskID)
	if err != nil {
		return nil, err
	}
	if t.info == nil {
		return nil, fmt.Errorf("task %.80q came with its agent, and has no TaskInfo", taskID)
	}
	return proto.CloneOf(t.info), nil
}

func (m *Master) behaviorOf(t *task) Behavior {
	if m.options.OnLaunch == nil || t.info == nil {
		return Behavior{}
	}
	launch := Launch{FrameworkID: t.framework.id, AgentID: t.agent.id, Task: proto.CloneOf(t.info)}
	if t.executor != nil {
		launch.Executor = proto.CloneOf(t.executor.info)
	}
	if !t.executor.isDefault() || !t.agent.flags.DefaultIsolators {
		launch.Volumes = t.resources.PersistentVolumes().Unallocate().Filter(func(volume sdk.Resource) bool {
			return !strings.Contains(volume.ContainerPath(), "/")
		})
	}
	return m.options.OnLaunch(launch)
}
