package mastertest

import (
	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// killedStatus is the wait status of a process that SIGKILL has ended.
const killedStatus = 9

type executor struct {
	id        string
	framework *framework
	agent     *agent
	// info names the framework and has the resources, as the checker expects.
	info      *pb.ExecutorInfo
	resources sdk.Resources
}

// ExitExecutor has an executor exit with the given status, which frees its
// resources and sends FAILURE. Its tasks that still run get TASK_FAILED. The agent
// has to be connected.
//
// An executor never exits just because its tasks have ended.
func (m *Master) ExitExecutor(frameworkID, agentID, executorID string, status int32) error {
	a, err := m.agentIn(agentID, AgentConnected)
	if err != nil {
		return err
	}
	e := a.executor(frameworkID, executorID)
	if e == nil {
		return notFound("executor", executorID)
	}
	m.crashExecutor(e, status)
	return nil
}

func (m *Master) crashExecutor(e *executor, status int32) {
	if !m.options.PassiveAgents {
		for _, t := range e.tasks() {
			m.report(t, &pb.TaskStatus{
				State:  pb.TaskState_TASK_FAILED.Enum(),
				Source: sdk.SourceAgent.Enum(),
				Reason: pb.TaskStatus_REASON_EXECUTOR_TERMINATED.Enum(),
			})
		}
	}
	m.endExecutor(e, status)
}

func (m *Master) shutdown(f *framework, call *pb.Call) {
	agentID, executorID := call.Shutdown.AgentId.GetValue(), call.Shutdown.ExecutorId.GetValue()
	a, err := m.agentIn(agentID, AgentConnected)
	if err != nil {
		m.refuse(call, &Refusal{Status: statusAccepted, Cause: CauseUnknownExecutor, Err: err})
		return
	}
	if e := a.executor(f.id, executorID); e != nil {
		for _, t := range e.tasks() {
			m.killOnAgent(t, nil)
		}
		m.endExecutor(e, 0)
		return
	}
	// A task with a command of its own runs in an executor that has the task's id.
	if t := f.tasks[executorID]; t != nil && t.agent == a && t.executorID == "" {
		m.killOnAgent(t, nil)
		return
	}
	m.refuse(call, &Refusal{Status: statusAccepted, Cause: CauseUnknownExecutor, Err: notFound("executor", executorID)})
}

// addExecutor records an executor whose resources the allocator holds as launched.
func (m *Master) addExecutor(f *framework, a *agent, info *pb.ExecutorInfo, resources sdk.Resources) {
	info = proto.CloneOf(info)
	info.FrameworkId = &pb.FrameworkID{Value: proto.String(f.id)}
	info.Resources = resources.Proto()
	e := &executor{id: info.GetExecutorId().GetValue(), framework: f, agent: a, info: info, resources: resources}
	a.executors = append(a.executors, e)
}

func (a *agent) executor(frameworkID, executorID string) *executor {
	for _, e := range a.executors {
		if e.framework.id == frameworkID && e.id == executorID {
			return e
		}
	}
	return nil
}

func (e *executor) tasks() []*task {
	var tasks []*task
	for _, t := range e.agent.tasks {
		if t.framework == e.framework && t.executorID == e.id {
			tasks = append(tasks, t)
		}
	}
	return tasks
}

func (m *Master) endExecutor(e *executor, status int32) {
	m.forgetExecutor(e)
	e.framework.send(&pb.Event{Type: pb.Event_FAILURE.Enum(), Failure: &pb.Event_Failure{
		AgentId:    e.agent.idMessage(),
		ExecutorId: &pb.ExecutorID{Value: proto.String(e.id)},
		Status:     &status,
	}})
}

func (m *Master) forgetExecutor(e *executor) {
	m.expect(m.allocator.Release(e.framework.id, e.agent.id, e.resources))
	e.agent.executors = without(e.agent.executors, e)
}
