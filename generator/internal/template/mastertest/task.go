package mastertest

import (
	"cmp"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// A Task is a task that the master knows, or that an [Agent] runs when it is added.
type Task struct {
	// FrameworkID and ID name the task.
	FrameworkID, ID string
	// AgentID names its agent. [Master.AddAgent] does not read it.
	AgentID string
	// ExecutorID names its executor. It is empty for a task with a command of its own.
	ExecutorID string
	// State is the latest that the master has heard of, or TASK_UNREACHABLE.
	State pb.TaskState
	// Resources are allocated to a role, and leave out the executor's.
	Resources sdk.Resources
	// OwnCgroups says that the task set share_cgroups to false.
	OwnCgroups bool
}

type task struct {
	id         string
	serial     uint64
	framework  *framework
	agent      *agent
	executorID string
	resources  sdk.Resources
	ownCgroups bool

	// state is what the master knows, and the resources are charged until it is
	// terminal. It lags behind actual while the agent is not connected.
	state, actual pb.TaskState
	// killRequested says that a KILL waits for the agent to reconnect.
	killRequested bool
	updates       updateQueue
	timeLimit     *timer
}

// Tasks returns a framework's tasks, oldest first. One that has ended is listed
// until its last update is acknowledged.
func (m *Master) Tasks(frameworkID string) []Task {
	f := m.frameworks[frameworkID]
	if f == nil {
		return nil
	}
	var tasks []Task
	for _, t := range f.tasksByAge() {
		tasks = append(tasks, t.describe())
	}
	return tasks
}

func (t *task) describe() Task {
	described := Task{
		FrameworkID: t.framework.id,
		ID:          t.id,
		AgentID:     t.agent.id,
		ExecutorID:  t.executorID,
		State:       t.state,
		Resources:   t.resources,
		OwnCgroups:  t.ownCgroups,
	}
	if t.agent.state == AgentUnreachable {
		described.State = pb.TaskState_TASK_UNREACHABLE
	}
	return described
}

// FinishTask has a task end well, with TASK_FINISHED.
func (m *Master) FinishTask(frameworkID, taskID string) error {
	return m.ReportTask(frameworkID, taskID, pb.TaskState_TASK_FINISHED)
}

// FailTask has a task end badly, with TASK_FAILED.
func (m *Master) FailTask(frameworkID, taskID string) error {
	return m.ReportTask(frameworkID, taskID, pb.TaskState_TASK_FAILED)
}

// ReportTask has a task's executor report a new state. The agent sends the update
// once it is connected and the task's earlier ones are acknowledged, and repeats it
// until this one is. A terminal state frees the task's resources without waiting
// for that. It is an error if the task has ended already.
func (m *Master) ReportTask(frameworkID, taskID string, state pb.TaskState) error {
	return m.ReportStatus(frameworkID, &pb.TaskStatus{TaskId: &pb.TaskID{Value: &taskID}, State: &state})
}

// ReportStatus is [Master.ReportTask] for an update that says more, such as a
// reason, a message or the task's health. The master sets its ids, timestamp and
// uuid, and the source if it has none.
func (m *Master) ReportStatus(frameworkID string, status *pb.TaskStatus) error {
	t, err := m.task(frameworkID, status.GetTaskId().GetValue())
	if err != nil {
		return err
	}
	if !isReportable(status) {
		return fmt.Errorf("task %.80q: the update needs a state that an agent can report", t.id)
	}
	if isTerminal(t.actual) {
		return fmt.Errorf("task %.80q has ended already, with %v", t.id, t.actual)
	}
	m.report(t, proto.CloneOf(status))
	return nil
}

func isReportable(status *pb.TaskStatus) bool {
	state := status.GetState()
	_, known := pb.TaskState_name[int32(state)]
	return status.State != nil && known && state != pb.TaskState_TASK_UNREACHABLE && state != pb.TaskState_TASK_UNKNOWN
}

// ResendUpdate has an agent send a task's last update again now, even if it has
// been acknowledged. A framework has to bear such duplicates.
func (m *Master) ResendUpdate(frameworkID, taskID string) error {
	t, err := m.task(frameworkID, taskID)
	if err != nil {
		return err
	}
	if t.updates.last == nil {
		return fmt.Errorf("task %.80q has sent no update", taskID)
	}
	if err := t.agent.mustBe(AgentConnected); err != nil {
		return err
	}
	t.framework.send(proto.CloneOf(t.updates.last))
	return nil
}

func (m *Master) task(frameworkID, taskID string) (*task, error) {
	f := m.frameworks[frameworkID]
	if f == nil {
		return nil, notFound("framework", frameworkID)
	}
	if f.tasks[taskID] == nil {
		return nil, notFound("task", taskID)
	}
	return f.tasks[taskID], nil
}

// addTask records a task whose resources the allocator holds as launched.
func (m *Master) addTask(a *agent, described Task) *task {
	f := m.knownFramework(described.FrameworkID)
	t := &task{
		id:         described.ID,
		serial:     m.nextSerial(),
		framework:  f,
		agent:      a,
		executorID: described.ExecutorID,
		resources:  described.Resources,
		ownCgroups: described.OwnCgroups,
		state:      described.State,
		actual:     described.State,
		updates:    updateQueue{framework: f, agent: a},
	}
	f.tasks[t.id] = t
	a.tasks = append(a.tasks, t)
	return t
}

// start has a new task report that it runs, unless that is left to the test.
func (m *Master) start(t *task) {
	isStarting := t.actual == pb.TaskState_TASK_STAGING || t.actual == pb.TaskState_TASK_STARTING
	if isStarting && !m.options.ManualStart && !m.options.PassiveAgents {
		m.report(t, &pb.TaskStatus{State: pb.TaskState_TASK_RUNNING.Enum()})
	}
}

// limitRunTime fails a task that outlasts its max_completion_time.
func (m *Master) limitRunTime(t *task, limit *pb.DurationInfo) {
	if limit == nil || m.options.PassiveAgents {
		return
	}
	t.timeLimit = m.clock.after(time.Duration(limit.GetNanoseconds()), func() {
		m.report(t, &pb.TaskStatus{
			State:  pb.TaskState_TASK_FAILED.Enum(),
			Reason: pb.TaskStatus_REASON_MAX_COMPLETION_TIME_REACHED.Enum(),
		})
	})
}

// report completes status and queues it at the agent, unless the task has ended.
func (m *Master) report(t *task, status *pb.TaskStatus) {
	if isTerminal(t.actual) {
		return
	}
	uuid := m.newUUID()
	status.TaskId = &pb.TaskID{Value: proto.String(t.id)}
	status.AgentId = t.agent.idMessage()
	// A task with a command of its own runs in an executor that has the task's id.
	status.ExecutorId = &pb.ExecutorID{Value: proto.String(cmp.Or(t.executorID, t.id))}
	status.Timestamp = m.timestamp()
	status.Uuid = uuid
	if status.Source == nil {
		status.Source = pb.TaskStatus_SOURCE_EXECUTOR.Enum()
	}
	t.actual = status.GetState()
	if t.agent.state == AgentConnected {
		m.learnState(t)
	}
	m.enqueue(&t.updates, uuid, updateEvent(status))
}

// learnState brings the master up to date with a task.
func (m *Master) learnState(t *task) {
	if !isTerminal(t.state) && isTerminal(t.actual) {
		m.expect(m.allocator.Release(t.framework.id, t.agent.id, t.resources))
	}
	t.state = t.actual
}

// forgetTask frees a task's id, and its resources if they are still charged.
func (m *Master) forgetTask(t *task) {
	t.actual = pb.TaskState_TASK_GONE
	m.learnState(t)
	t.updates.pending = nil
	t.updates.retry.stop()
	t.timeLimit.stop()
	delete(t.framework.tasks, t.id)
	t.agent.tasks = without(t.agent.tasks, t)
}

func (m *Master) kill(f *framework, call *pb.Call) {
	taskID, named := call.Kill.TaskId.GetValue(), call.Kill.AgentId
	t := f.tasks[taskID]
	switch {
	case t == nil || !t.agent.hasReported():
		m.reconcileTask(f, taskID, named)
	case named != nil && named.GetValue() != t.agent.id:
		refusal := refusalf(statusAccepted, sdk.CauseWrongAgent, "the task is on agent %.80q, not %.80q", t.agent.id, named.GetValue())
		refusal.TaskID = taskID
		m.refuse(call, refusal)
	case t.agent.state == AgentConnected:
		m.killOnAgent(t, nil)
	default:
		t.killRequested = true
	}
}

// killOnAgent has a task's executor kill it. The reason may be nil.
func (m *Master) killOnAgent(t *task, reason *pb.TaskStatus_Reason) {
	if t.framework.capabilities.TaskKillingState && !m.options.PassiveAgents {
		m.report(t, &pb.TaskStatus{State: pb.TaskState_TASK_KILLING.Enum(), Reason: reason})
	}
	m.report(t, &pb.TaskStatus{State: pb.TaskState_TASK_KILLED.Enum(), Reason: reason})
}
