package mastertest

import (
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// These are the wait statuses of a process that SIGKILL has ended, and of one that
// never began.
const (
	killedStatus     = 9
	neverBeganStatus = 1 << 8
)

// An executor is one that a framework has named. That of a task with a command of
// its own has no record, since a master does not know of it.
type executor struct {
	id        string
	framework *framework
	agent     *agent
	// info names the framework and has the resources, as the checker expects.
	info      *pb.ExecutorInfo
	resources sdk.Resources

	// received says that the agent has been told to start it, and registered that it has.
	received, registered bool
	// timeout ends an executor that does not register.
	timeout *timer
	// shuttingDown says that it exits with its last task.
	shuttingDown bool
	// unhealthy says that it has killed a task for its health. The default executor then
	// calls every task unhealthy that ends.
	unhealthy bool
	// exited says that it is gone, which the master may not have heard.
	exited     bool
	exitStatus int32
}

// isDefault reports whether e, which may be nil, is Mesos's own executor for groups.
func (e *executor) isDefault() bool { return e != nil && e.info.GetType() == pb.ExecutorInfo_DEFAULT }

// register notes that e, which may be nil, has come up.
func (e *executor) register() {
	if e != nil {
		e.registered = true
		e.timeout.stop()
	}
}

// ExitExecutor has an executor exit with the given wait status, which frees its
// resources and sends FAILURE. Its tasks that still run then get TASK_FAILED. The
// executor of a task with a command of its own has the task's id, and sends no
// FAILURE. Nor does one whose agent is down or unreachable.
//
// The default executor also exits by itself, when its last task ends.
func (m *Master) ExitExecutor(frameworkID, agentID, executorID string, status int32) error {
	a, err := m.agentIn(agentID, operable...)
	if err != nil {
		return err
	}
	if e := a.executor(frameworkID, executorID); e != nil && e.received && !e.exited {
		m.crashExecutor(e, status, executorEnded())
		return nil
	}
	if t := m.commandTask(frameworkID, a, executorID); t != nil && t.received && !isTerminal(t.actual) {
		m.loseTask(t, executorEnded())
		return nil
	}
	return notFound("executor", executorID)
}

// commandTask returns the task that runs in an executor of its own with that id, or nil.
func (m *Master) commandTask(frameworkID string, a *agent, executorID string) *task {
	t, err := m.task(frameworkID, executorID)
	if err != nil || t.agent != a || t.executorID != "" {
		return nil
	}
	return t
}

func executorEnded() *pb.TaskStatus {
	return agentStatus(pb.TaskState_TASK_FAILED, pb.TaskStatus_REASON_EXECUTOR_TERMINATED, "Its executor has ended")
}

// crashExecutor ends an executor, and then each of its tasks with an update like last.
func (m *Master) crashExecutor(e *executor, status int32, last *pb.TaskStatus) {
	m.endExecutor(e, status)
	if !m.options.PassiveAgents {
		for _, t := range e.tasks() {
			m.loseTask(t, last)
		}
	}
}

// awaitExecutor gives up, in time, on the executor of a task that does not start.
func (m *Master) awaitExecutor(t *task) {
	e, timeout := t.executor, t.agent.flags.ExecutorTimeout
	late := agentStatus(pb.TaskState_TASK_FAILED, pb.TaskStatus_REASON_EXECUTOR_REGISTRATION_TIMEOUT, "Its executor did not register in time")
	switch {
	case e == nil:
		t.next = m.clock.after(timeout, func() { m.loseTask(t, late) })
	case e.timeout == nil:
		e.timeout = m.clock.after(timeout, func() { m.crashExecutor(e, killedStatus, late) })
	}
}

func (m *Master) shutdown(f *framework, call *pb.Call) {
	agentID, executorID := call.Shutdown.AgentId.GetValue(), call.Shutdown.ExecutorId.GetValue()
	a, err := m.agentIn(agentID, AgentConnected)
	if err != nil {
		m.refuse(call, &Refusal{Status: statusAccepted, Cause: CauseUnknownExecutor, Err: err})
		return
	}
	if e := a.executor(f.id, executorID); e != nil {
		a.send(func() { m.shutDownExecutor(e) })
		return
	}
	if t := m.commandTask(f.id, a, executorID); t != nil {
		a.send(func() { m.killOnAgent(t, t.gracePeriod(nil)) })
		return
	}
	m.refuse(call, &Refusal{Status: statusAccepted, Cause: CauseUnknownExecutor, Err: notFound("executor", executorID)})
}

// shutDownExecutor has an executor kill its tasks, and then exit.
func (m *Master) shutDownExecutor(e *executor) {
	e.shuttingDown = true
	for _, t := range e.tasks() {
		m.killOnAgent(t, defaultGracePeriod)
	}
	m.exitIfIdle(e)
}

func (m *Master) exitIfIdle(e *executor) {
	if !slices.ContainsFunc(e.tasks(), (*task).isAlive) {
		m.endExecutor(e, 0)
	}
}

// addExecutor records an executor whose resources the allocator holds as launched.
func (m *Master) addExecutor(f *framework, a *agent, info *pb.ExecutorInfo, resources sdk.Resources) *executor {
	info = proto.CloneOf(info)
	info.FrameworkId = &pb.FrameworkID{Value: proto.String(f.id)}
	info.Resources = resources.Proto()
	e := &executor{id: info.GetExecutorId().GetValue(), framework: f, agent: a, info: info, resources: resources}
	a.executors = append(a.executors, e)
	a.send(func() { e.received = true })
	return e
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
		if t.executor == e {
			tasks = append(tasks, t)
		}
	}
	return tasks
}

// endExecutor ends an executor's process, and tells the framework if the master hears of it.
func (m *Master) endExecutor(e *executor, status int32) {
	if e.exited {
		return
	}
	e.exited = true
	e.exitStatus = status
	e.timeout.stop()
	if e.agent.isHeard() {
		m.announceExit(e)
	}
}

func (m *Master) announceExit(e *executor) {
	m.forgetExecutor(e)
	e.framework.send(&pb.Event{Type: pb.Event_FAILURE.Enum(), Failure: &pb.Event_Failure{
		AgentId:    e.agent.idMessage(),
		ExecutorId: &pb.ExecutorID{Value: proto.String(e.id)},
		Status:     proto.Int32(e.exitStatus),
	}})
}

func (m *Master) forgetExecutor(e *executor) {
	e.exited = true
	e.timeout.stop()
	m.expect(m.allocator.Release(e.framework.id, e.agent.id, e.resources))
	e.agent.executors = without(e.agent.executors, e)
}
