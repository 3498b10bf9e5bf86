package sdk

import (
	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
)

// LaunchOp returns a LAUNCH operation for copies of the tasks. A TaskInfo here
// has no field for a command, but keeps one that came through [ConvertMessage].
func LaunchOp(tasks ...*pb.TaskInfo) *pb.Offer_Operation {
	return &pb.Offer_Operation{Type: pb.Offer_Operation_LAUNCH.Enum(), Launch: proto.CloneOf(&pb.Offer_Operation_Launch{TaskInfos: tasks})}
}

// LaunchGroupOp returns a LAUNCH_GROUP operation for copies of the tasks, which
// start together under the executor or not at all.
func LaunchGroupOp(executor *pb.ExecutorInfo, tasks ...*pb.TaskInfo) *pb.Offer_Operation {
	group := &pb.Offer_Operation_LaunchGroup{Executor: executor, TaskGroup: &pb.TaskGroupInfo{Tasks: tasks}}
	return &pb.Offer_Operation{Type: pb.Offer_Operation_LAUNCH_GROUP.Enum(), LaunchGroup: proto.CloneOf(group)}
}

// NewTask returns a task with id as both its ID and its name, and with copies of
// the agent and the resources. Code that uses it compiles with either SDK.
func NewTask(id string, agent *AgentID, r Resources) *pb.TaskInfo {
	return &pb.TaskInfo{Name: proto.String(id), TaskId: &pb.TaskID{Value: &id}, AgentId: proto.CloneOf(agent), Resources: r.Proto()}
}
