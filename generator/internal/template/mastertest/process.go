package mastertest

// This file has the life of a task on its agent, from its arrival to its end.

import (
	"cmp"
	"strconv"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// A process is the part of a task that its agent and executor have.
type process struct {
	behavior Behavior
	// received says that the agent has been given the task, and has not lost it.
	received bool
	// running, killing and ended stay true once they are set.
	running, killing, ended bool
	// said is the executor's latest update, and recorded the agent's. Those in unsent wait
	// for an agent that is hung or down, and die with the executor.
	said, recorded *pb.TaskStatus
	unsent         []*pb.TaskStatus

	// next starts the task, and later ends a command that exits by itself.
	next      *timer
	timeLimit *timer
	kill      killing
	health    healthCheck
	check     generalCheck
}

func (p *process) isAlive() bool { return p.received && !p.ended }

func (p *process) stop() {
	p.ended = true
	p.next.stop()
	p.kill.timer.stop()
	p.stopWatching()
}

func (p *process) stopWatching() {
	p.timeLimit.stop()
	p.health.stop()
	p.check.stop()
}

// receive gives an agent one task, or all the members of a group.
func (m *Master) receive(tasks []*task) {
	for _, t := range tasks {
		t.received = true
	}
	for _, t := range tasks {
		m.start(t)
	}
}

// start has a new task run, unless that is left to the test.
func (m *Master) start(t *task) {
	if m.options.PassiveAgents || !t.isAlive() {
		return
	}
	e := t.executor
	if e != nil && e.exited {
		m.end(t, t.dropped(pb.TaskStatus_REASON_EXECUTOR_TERMINATED, "Its executor exited before it came"))
		return
	}
	t.behavior = m.behaviorOf(t)
	if m.options.ManualStart {
		m.limitRunTime(t)
		return
	}
	wait := max(0, t.behavior.StartsAfter)
	isLate := t.behavior.NeverStarts || wait >= t.agent.flags.ExecutorTimeout
	switch {
	case isLate && (e == nil || !e.registered):
		m.awaitExecutor(t)
	case t.behavior.NeverStarts:
	case t.agent.process == agentResuming && t.agent.state != AgentConnected:
		// An executor starts in less time than its agent needs to register again.
		m.schedule(&t.next, wait, func() { m.begin(t) })
	default:
		m.schedule(&t.next, max(wait, m.lag(startLag)), func() { m.begin(t) })
	}
}

// lag returns the time that a step takes on a real agent, if the test wants it.
func (m *Master) lag(duration time.Duration) time.Duration {
	if m.options.RealTiming {
		return duration
	}
	return 0
}

// schedule runs action now if there is no delay, and otherwise sets a timer for it.
func (m *Master) schedule(slot **timer, delay time.Duration, action func()) {
	(*slot).stop()
	if delay <= 0 {
		action()
		return
	}
	*slot = m.clock.after(delay, action)
}

// begin has a task's executor start its command.
func (m *Master) begin(t *task) {
	fails := t.behavior.LaunchFails || t.behavior.UnknownUser
	if fails && !t.executor.isDefault() {
		m.failToLaunch(t)
		return
	}
	t.executor.register()
	if m.options.RealTiming {
		m.report(t, &pb.TaskStatus{State: pb.TaskState_TASK_STARTING.Enum()})
	}
	if fails {
		// The other members start before the executor finds out.
		t.next = m.clock.after(m.lag(killLag), func() {
			m.end(t, &pb.TaskStatus{State: pb.TaskState_TASK_FAILED.Enum(), Message: proto.String("Its container could not be launched")})
		})
		return
	}
	m.report(t, &pb.TaskStatus{State: pb.TaskState_TASK_RUNNING.Enum()})
	m.limitRunTime(t)
	m.watch(t)
}

func (m *Master) failToLaunch(t *task) {
	status := agentStatus(pb.TaskState_TASK_FAILED, pb.TaskStatus_REASON_CONTAINER_LAUNCH_FAILED, "Its container could not be launched")
	if t.behavior.UnknownUser {
		status = t.dropped(pb.TaskStatus_REASON_EXECUTOR_TERMINATED, "The agent has no such user")
	}
	if t.executor != nil && !t.executor.registered {
		m.crashExecutor(t.executor, neverBeganStatus, status)
		return
	}
	m.end(t, status)
}

// watch starts the checks of a task that has begun to run, and awaits its exit.
func (m *Master) watch(t *task) {
	t.running = true
	t.next.stop()
	if m.options.PassiveAgents || t.killing {
		return
	}
	m.startChecks(t)
	if t.behavior.Exits {
		t.next = m.clock.after(max(0, t.behavior.RunsFor), func() { m.end(t, exitStatus(t.behavior.ExitCode)) })
	}
}

func exitStatus(code int) *pb.TaskStatus {
	state := pb.TaskState_TASK_FINISHED
	if code != 0 {
		state = pb.TaskState_TASK_FAILED
	}
	return &pb.TaskStatus{State: &state, Message: proto.String("The command exited with " + strconv.Itoa(code))}
}

// agentStatus returns an update that the agent makes in place of the executor.
func agentStatus(state pb.TaskState, reason pb.TaskStatus_Reason, message string) *pb.TaskStatus {
	return &pb.TaskStatus{State: &state, Source: sdk.SourceAgent.Enum(), Reason: &reason, Message: &message}
}

func (t *task) dropped(reason pb.TaskStatus_Reason, message string) *pb.TaskStatus {
	return agentStatus(t.framework.orLost(pb.TaskState_TASK_DROPPED), reason, message)
}

// end ends a task's process, with a terminal update.
func (m *Master) end(t *task, status *pb.TaskStatus) {
	if !t.isAlive() {
		return
	}
	t.stop()
	if m.options.PassiveAgents {
		m.report(t, status)
		return
	}
	t.explainEnd(status)
	m.report(t, status)
	switch {
	case len(t.unsent) == 0:
		m.afterEnd(t)
	case t.executor == nil && t.agent.process == agentStopped:
		// The executor of a command exits with it, and takes the update along.
		m.schedule(&t.next, t.agent.flags.commandExecutorPatience(), func() { m.loseTask(t, executorEnded()) })
	}
}

// loseTask ends a task whose executor is gone. The agent says so in the words of
// status, unless it has heard of the task's end.
func (m *Master) loseTask(t *task, status *pb.TaskStatus) {
	if t.received {
		t.stop()
		t.unsent = nil
		m.record(t, proto.CloneOf(status))
	}
}

// afterEnd does what an executor does once one of its tasks has ended.
func (m *Master) afterEnd(t *task) {
	e := t.executor
	if e == nil || e.exited {
		return
	}
	if e.isDefault() && t.actual != pb.TaskState_TASK_FINISHED {
		for _, member := range t.group {
			m.killOnAgent(member, defaultGracePeriod)
		}
	}
	if e.isDefault() || e.shuttingDown {
		m.exitIfIdle(e)
	}
}

// report has the executor of a task send an update, or the agent if that is its source.
func (m *Master) report(t *task, status *pb.TaskStatus) {
	if status.Source == nil {
		status.Source = pb.TaskStatus_SOURCE_EXECUTOR.Enum()
	}
	if m.options.PassiveAgents || status.GetSource() != pb.TaskStatus_SOURCE_EXECUTOR {
		m.record(t, status)
		return
	}
	status.CheckStatus = cmp.Or(status.CheckStatus, emptyCheckStatus(t.info.GetCheck()))
	if status.ContainerStatus == nil {
		status.ContainerStatus = t.containerStatus()
	}
	t.said = status
	if t.agent.process == agentStopped || t.agent.process == agentHung || len(t.unsent) > 0 {
		t.unsent = append(t.unsent, status)
		return
	}
	m.record(t, status)
}

// record completes status and queues it at the agent, unless that has heard of the
// task's end.
func (m *Master) record(t *task, status *pb.TaskStatus) {
	if isTerminal(t.actual) {
		return
	}
	t.agent.markDrained(t, status)
	uuid := m.newUUID()
	status.TaskId = &pb.TaskID{Value: proto.String(t.id)}
	status.AgentId = t.agent.idMessage()
	// A task with a command of its own runs in an executor that has the task's id.
	status.ExecutorId = &pb.ExecutorID{Value: proto.String(cmp.Or(t.executorID, t.id))}
	status.Timestamp = m.timestamp()
	status.Uuid = uuid
	t.actual = status.GetState()
	t.recorded = status
	// A real master learns a task's latest state only with the next update that it is sent.
	if t.agent.isHeard() && !m.options.RealTiming {
		m.learnState(t)
	}
	m.enqueue(&t.updates, uuid, updateEvent(status))
}

func (t *task) containerStatus() *pb.ContainerStatus {
	address := &pb.NetworkInfo_IPAddress{Protocol: pb.NetworkInfo_IPv4.Enum(), IpAddress: proto.String(loopback)}
	return &pb.ContainerStatus{
		ContainerId:  &pb.ContainerID{Value: proto.String(numbered("container", t.serial))},
		NetworkInfos: []*pb.NetworkInfo{{IpAddresses: []*pb.NetworkInfo_IPAddress{address}}},
	}
}
