package mastertest

// This file has what the master does when it loses an agent, and when one returns.

import (
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// LoseAgent makes an agent unreachable now, as when its pings have gone unanswered.
// Its offers are rescinded, its tasks get TASK_UNREACHABLE (or TASK_LOST without
// PARTITION_AWARE), and every framework gets FAILURE. The tasks still run, and come
// back with [Master.ReconnectAgent].
func (m *Master) LoseAgent(agentID string) error {
	a, err := m.agentIn(agentID, registered...)
	if err != nil {
		return err
	}
	m.markUnreachable(a)
	return nil
}

// ReconnectAgent brings back an agent that is hung, disconnected, unreachable or
// removed, with its id, reservations and volumes. The master learns what became of
// its tasks meanwhile, and an update that was pending comes twice. If the agent was
// unreachable, each task is first reported with the reason [sdk.ReasonAgentReregistered].
func (m *Master) ReconnectAgent(agentID string) error {
	states := []AgentState{AgentDisconnected, AgentAwaited, AgentUnreachable, AgentRemoved}
	if a := m.agents[agentID]; a != nil && a.process == agentHung {
		states = append(states, AgentConnected)
	}
	a, err := m.returningAgent(agentID, states...)
	if err != nil {
		return err
	}
	m.reconnect(a)
	return nil
}

// RemoveAgent shuts an agent down in good order. Its tasks get TASK_LOST, its
// offers are rescinded, and every framework gets FAILURE.
func (m *Master) RemoveAgent(agentID string) error {
	a, err := m.agentIn(agentID, registered...)
	if err != nil {
		return err
	}
	m.shutDown(a, AgentRemoved)
	return nil
}

// MarkAgentGone declares, as an operator does, that an agent will never return. Its
// tasks get TASK_GONE_BY_OPERATOR (or TASK_LOST without PARTITION_AWARE).
func (m *Master) MarkAgentGone(agentID string) error {
	a := m.agents[agentID]
	if a == nil {
		return notFound("agent", agentID)
	}
	m.markGone(a)
	return nil
}

func (m *Master) markGone(a *agent) {
	for _, t := range a.tasks {
		reason := sdk.ReasonAgentRemoved
		if t.framework.capabilities.PartitionAware {
			reason = sdk.ReasonAgentRemovedByOperator
		}
		m.giveUp(t, t.framework.orLost(pb.TaskState_TASK_GONE_BY_OPERATOR), reason, "An operator has marked the agent as gone")
	}
	a.reportPendingOperations(pb.OperationState_OPERATION_GONE_BY_OPERATOR)
	m.shutDown(a, AgentGone)
}

// giveUp ends a task by the master's word. A new leader says nothing of a task that
// its agent has yet to report.
func (m *Master) giveUp(t *task, state pb.TaskState, reason pb.TaskStatus_Reason, message string) {
	if !t.agent.unreported {
		status := m.masterStatusOf(t, state, reason, message)
		t.noteStatus(proto.CloneOf(status))
		t.framework.sendStatus(status)
	}
	m.forgetTask(t, state)
}

// watchAgent sets the timer by which the master next changes an agent's state.
func (m *Master) watchAgent(a *agent) {
	a.timer.stop()
	lose := func() { m.markUnreachable(a) }
	switch {
	case a.state == AgentAwaited && a.process == agentRunning:
		a.timer = m.clock.after(agentReturnDelay, func() { m.reconnect(a) })
	case a.state == AgentAwaited:
		a.timer = m.clock.after(agentReturnTimeout-m.Now().Sub(a.since), lose)
	case a.isRegistered() && a.process != agentRunning:
		a.timer = m.clock.after(m.options.AgentTimeout-m.Now().Sub(a.silentSince), lose)
	}
}

func (m *Master) disconnect(a *agent) {
	m.rescindFrom(a)
	for _, t := range a.tasks {
		if !t.framework.checkpoints() {
			m.giveUp(t, pb.TaskState_TASK_LOST, sdk.ReasonAgentDisconnected, "The agent has disconnected")
		}
	}
	for _, e := range a.executors {
		if !e.framework.checkpoints() {
			m.forgetExecutor(e)
		}
	}
	m.setAgentState(a, AgentDisconnected)
}

func (m *Master) markUnreachable(a *agent) {
	for _, t := range a.tasks {
		t.killRequested = false
		if !a.unreported {
			state := t.framework.orLost(pb.TaskState_TASK_UNREACHABLE)
			status := m.masterStatusOf(t, state, sdk.ReasonAgentRemoved, "The agent is unreachable")
			status.UnreachableTime = timeInfo(m.Now())
			t.framework.sendStatus(status)
		}
	}
	a.reportPendingOperations(pb.OperationState_OPERATION_UNREACHABLE)
	m.unregister(a, AgentUnreachable)
}

func (m *Master) reconnect(a *agent) {
	wasHung, registersAgain := a.process == agentHung, a.state != AgentConnected
	a.process = agentResuming
	// An agent that was hung for long registers again before it reads what executors have
	// said. One that was restarted hears from them first, but for the default executor.
	switch {
	case !registersAgain:
		m.hearExecutors(a.tasks)
	case !wasHung:
		m.hearExecutors(slices.DeleteFunc(slices.Clone(a.tasks), func(t *task) bool { return t.executor.isDefault() }))
	}
	a.readInbox()
	if registersAgain {
		m.registerAgain(a, wasHung)
		m.hearExecutors(a.tasks)
	}
	a.process = agentRunning
	m.watchAgent(a)
	for _, e := range a.executors {
		if e.exited {
			m.announceExit(e)
		}
	}
	m.resumeUpdates(a.tasks, a.operations)
	if registersAgain {
		m.repeatOrders(a)
	}
	m.finishDrain(a)
	if registersAgain && a.state == AgentConnected {
		m.allocateFrom(a)
	}
}

func (m *Master) registerAgain(a *agent, wasHung bool) {
	wasUnreachable := a.state == AgentUnreachable
	for _, e := range a.executors {
		if !e.received || e.exited && !wasHung {
			m.forgetExecutor(e)
		}
	}
	m.dropWhatIsMissing(a)
	a.unreported = false
	a.reregistered = m.Now()
	m.setAgentState(a, AgentConnected)
	for _, t := range a.tasks {
		m.learnState(t)
		if wasUnreachable {
			status := m.masterStatusOf(t, t.state, sdk.ReasonAgentReregistered, "The agent has returned")
			t.framework.sendStatus(withFindings(status, t.recorded))
		}
	}
}

// repeatOrders tells an agent that has registered again where each framework is, which
// makes it send its pending updates once more, and what it has to kill.
func (m *Master) repeatOrders(a *agent) {
	m.resumeUpdates(a.tasks, nil)
	for _, t := range a.tasks {
		if t.killRequested {
			m.killOnAgent(t, t.gracePeriod(nil))
		}
	}
	if a.drain != nil {
		m.startDrain(a, a.drain.config)
	}
}

// dropWhatIsMissing takes a returning agent's word for what it has. Frameworks hear
// of what it lacks only if the master has kept it registered.
func (m *Master) dropWhatIsMissing(a *agent) {
	isExpected := a.state == AgentDisconnected
	for _, t := range a.tasks {
		switch {
		case t.received:
		case isExpected:
			t.stop()
			t.received = true
			m.record(t, t.dropped(reconciliation, "The agent never received it"))
			m.learnState(t)
		default:
			m.forgetTask(t, pb.TaskState_TASK_GONE)
		}
	}
	if isExpected {
		a.reportPendingOperations(pb.OperationState_OPERATION_DROPPED)
	}
	for _, op := range a.operations {
		if !op.applied {
			m.forgetOperation(op)
		}
	}
	if a.isRegistered() && !a.total.Equal(a.applied) {
		m.expect(m.allocator.SetAgentTotal(a.id, a.applied))
	}
	a.total = a.applied
}

// shutDown ends an agent and all that runs on it, and leaves it in the given state.
func (m *Master) shutDown(a *agent, state AgentState) {
	for _, t := range a.tasks {
		m.giveUp(t, pb.TaskState_TASK_LOST, sdk.ReasonAgentRemoved, "The agent has been removed")
	}
	for _, e := range a.executors {
		m.forgetExecutor(e)
	}
	for _, op := range a.operations {
		m.forgetOperation(op)
	}
	a.process = agentStopped
	a.inbox = nil
	m.unregister(a, state)
}

// unregister takes an agent out of the cluster and, if it was in, tells everyone.
func (m *Master) unregister(a *agent, state AgentState) {
	m.rescindFrom(a)
	a.forgetAnswers()
	if a.isRegistered() {
		for _, stream := range m.streams {
			stream.push(&pb.Event{Type: pb.Event_FAILURE.Enum(), Failure: &pb.Event_Failure{AgentId: a.idMessage()}})
		}
	}
	m.setAgentState(a, state)
}
