package sdk

import (
	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
)

// LaunchOp returns a LAUNCH operation for copies of the tasks. Each needs either
// a command or an executor, as from [NewCommandTask] or [NewExecutorTask].
func LaunchOp(tasks ...*pb.TaskInfo) *pb.Offer_Operation {
	launch := &pb.Offer_Operation_Launch{TaskInfos: tasks}
	return &pb.Offer_Operation{Type: pb.Offer_Operation_LAUNCH.Enum(), Launch: proto.CloneOf(launch)}
}

// LaunchGroupOp returns a LAUNCH_GROUP operation for copies of the tasks, which
// start together under the executor or not at all. The executor is usually from
// [NewDefaultExecutor], and the tasks from [NewCommandTask].
func LaunchGroupOp(executor *pb.ExecutorInfo, tasks ...*pb.TaskInfo) *pb.Offer_Operation {
	group := &pb.Offer_Operation_LaunchGroup{Executor: executor, TaskGroup: &pb.TaskGroupInfo{Tasks: tasks}}
	return &pb.Offer_Operation{Type: pb.Offer_Operation_LAUNCH_GROUP.Enum(), LaunchGroup: proto.CloneOf(group)}
}

// NewTask returns a task with id as both its ID and its name, and with copies of
// the agent and the resources. Code that uses it compiles with either SDK.
//
// A master launches it only once it has a command or an executor.
func NewTask(id string, agent *AgentID, r Resources) *pb.TaskInfo {
	return &pb.TaskInfo{
		Name:      proto.String(id),
		TaskId:    &pb.TaskID{Value: proto.String(id)},
		AgentId:   proto.CloneOf(agent),
		Resources: r.Proto(),
	}
}

// NewCommandTask returns a task that runs a shell command on the agent with the
// id agentID, as from [Offer.AgentID]. It suits [LaunchOp] and [LaunchGroupOp] alike.
func NewCommandTask(id, agentID string, r Resources, command string) *pb.TaskInfo {
	task := NewTask(id, &AgentID{Value: &agentID}, r)
	task.Command = &pb.CommandInfo{Value: &command}
	return task
}

// NewExecutorTask returns a task for [LaunchOp] that is handed to a copy of the
// executor, as from [NewCustomExecutor].
func NewExecutorTask(id, agentID string, r Resources, executor *pb.ExecutorInfo) *pb.TaskInfo {
	task := NewTask(id, &AgentID{Value: &agentID}, r)
	task.Executor = proto.CloneOf(executor)
	return task
}

// NewCustomExecutor returns an executor that is started by a shell command. A
// master demands the very same executor of every task that names its id, so r is
// [Fit.Executor] as it was when the executor started.
func NewCustomExecutor(id, frameworkID string, r Resources, command string) *pb.ExecutorInfo {
	executor := newExecutor(pb.ExecutorInfo_CUSTOM, id, frameworkID, r)
	executor.Command = &pb.CommandInfo{Value: &command}
	return executor
}

// NewDefaultExecutor returns the agent's built-in executor, which runs the
// commands of a task group. A master demands that r has at least 0.01 cpus, 32
// mem and some disk, which fitting with [GroupExecutor] sees to.
func NewDefaultExecutor(id, frameworkID string, r Resources) *pb.ExecutorInfo {
	return newExecutor(pb.ExecutorInfo_DEFAULT, id, frameworkID, r)
}

func newExecutor(kind pb.ExecutorInfo_Type, id, frameworkID string, r Resources) *pb.ExecutorInfo {
	return &pb.ExecutorInfo{
		Type:        kind.Enum(),
		ExecutorId:  &pb.ExecutorID{Value: &id},
		FrameworkId: &pb.FrameworkID{Value: &frameworkID},
		Resources:   r.Proto(),
	}
}

// GroupExecutor returns an executor for [Offer.FitWithExecutor] that asks for
// enough to run a task group: 0.1 cpus, 32 mem and 10 disk.
func GroupExecutor(id string) Executor {
	return Executor{ID: id, Request: MustParseRequest("cpus:0.1; mem:32; disk:10")}
}
