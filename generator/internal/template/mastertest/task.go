package mastertest

import (
	"fmt"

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
	// info is nil for a task that came with its agent, and executor for one with a
	// command of its own. group has all the members of its group, if it is in one.
	info     *pb.TaskInfo
	executor *executor
	group    []*task

	// state is what the master knows, and the resources are charged until it is
	// terminal. It lags behind actual, which is what the agent knows.
	state, actual pb.TaskState
	// statuses are those that the master has passed on, the latest of each run in one state.
	statuses []*pb.TaskStatus
	// killRequested says that the master repeats a KILL if the agent reconnects.
	killRequested bool
	updates       updateQueue

	process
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
// for that, and if it is not TASK_FINISHED, the default executor kills the rest of the
// task's group. It is an error if the task has ended, or has yet to reach its agent.
func (m *Master) ReportTask(frameworkID, taskID string, state pb.TaskState) error {
	return m.ReportStatus(frameworkID, &pb.TaskStatus{TaskId: &pb.TaskID{Value: &taskID}, State: &state})
}

// ReportStatus is [Master.ReportTask] for an update that says more, such as a
// reason, a message or the task's health. The master sets its ids, timestamp and
// uuid, and the source if it has none.
func (m *Master) ReportStatus(frameworkID string, status *pb.TaskStatus) error {
	t, err := m.liveTask(frameworkID, status.GetTaskId().GetValue())
	if err != nil {
		return err
	}
	if !isReportable(status) {
		return fmt.Errorf("task %.80q: the update needs a state that an agent can report", t.id)
	}
	status = proto.CloneOf(status)
	if isTerminal(status.GetState()) {
		m.end(t, status)
		return nil
	}
	m.report(t, status)
	if status.GetState() == pb.TaskState_TASK_RUNNING && !t.running {
		t.executor.register()
		m.watch(t)
	}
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
	if !t.agent.isHeard() {
		return fmt.Errorf("agent %.80q is hung", t.agent.id)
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

// liveTask returns a task that its agent has, and that has not ended.
func (m *Master) liveTask(frameworkID, taskID string) (*task, error) {
	t, err := m.task(frameworkID, taskID)
	switch {
	case err != nil:
		return nil, err
	case t.ended:
		return nil, fmt.Errorf("task %.80q has ended already", taskID)
	case !t.received:
		return nil, fmt.Errorf("task %.80q has not reached agent %.80q", taskID, t.agent.id)
	}
	return t, nil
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
	}
	t.updates = updateQueue{framework: f, agent: a, task: t}
	if t.executorID != "" {
		t.executor = a.executor(f.id, t.executorID)
	}
	f.tasks[t.id] = t
	a.tasks = append(a.tasks, t)
	return t
}

// learnState brings the master up to date with a task.
func (m *Master) learnState(t *task) {
	if !isTerminal(t.state) && isTerminal(t.actual) {
		m.expect(m.allocator.Release(t.framework.id, t.agent.id, t.resources))
	}
	t.state = t.actual
}

// noteStatus keeps an update that the master has passed on or made.
func (t *task) noteStatus(status *pb.TaskStatus) {
	if last := len(t.statuses) - 1; last >= 0 && t.statuses[last].GetState() == status.GetState() {
		t.statuses = t.statuses[:last]
	}
	t.statuses = append(t.statuses, status)
}

// completedTasksKept is how many tasks of a framework a master lists after their end.
const completedTasksKept = 1000

// forgetTask frees a task's id and ends its process. Unless the master knows of its
// end, it gives it the terminal state and frees its resources.
func (m *Master) forgetTask(t *task, state pb.TaskState) {
	if !isTerminal(t.state) {
		t.actual = state
		m.learnState(t)
	}
	t.stop()
	t.updates.close()
	f := t.framework
	delete(f.tasks, t.id)
	f.completed = append(f.completed[max(0, len(f.completed)+1-completedTasksKept):], t)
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
	default:
		t.killRequested = true
		grace := t.gracePeriod(call.Kill.GetKillPolicy().GetGracePeriod())
		t.agent.send(func() {
			// An agent that has been lost has also given up on its master.
			if t.agent.state == AgentConnected {
				m.killOnAgent(t, grace)
			}
		})
	}
}
