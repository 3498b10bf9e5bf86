package mastertest

import (
	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// DisconnectAgent breaks an agent's connection. Its offers are rescinded, and the
// tasks of frameworks that do not set checkpoint get TASK_LOST. The others run on.
// Unless [Master.ReconnectAgent] comes within [Options].AgentTimeout, the agent is
// then lost.
func (m *Master) DisconnectAgent(agentID string) error {
	a, err := m.agentIn(agentID, AgentConnected)
	if err != nil {
		return err
	}
	m.disconnect(a)
	return nil
}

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

// ReconnectAgent brings back an agent that is disconnected, unreachable or removed,
// with its id, reservations and volumes. The master learns what became of its tasks
// meanwhile. If it was unreachable, each task is reported with the reason
// [sdk.ReasonAgentReregistered].
func (m *Master) ReconnectAgent(agentID string) error {
	a, err := m.agentIn(agentID, AgentDisconnected, AgentAwaited, AgentUnreachable, AgentRemoved)
	if err != nil {
		return err
	}
	m.reconnect(a)
	return nil
}

// RestartAgent restarts an agent's process: it disconnects, and reconnects at once.
// Its reservations and volumes stay, and so do the tasks of frameworks that set
// checkpoint.
func (m *Master) RestartAgent(agentID string) error {
	a, err := m.agentIn(agentID, AgentConnected)
	if err != nil {
		return err
	}
	m.disconnect(a)
	m.reconnect(a)
	return nil
}

// RebootAgent is [Master.RestartAgent] for the whole machine, so that no task or
// executor survives. Tasks that set checkpoint get TASK_GONE (or TASK_LOST without
// PARTITION_AWARE) from the agent.
func (m *Master) RebootAgent(agentID string) error {
	a, err := m.agentIn(agentID, AgentConnected)
	if err != nil {
		return err
	}
	m.reboot(a)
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
	for _, t := range a.tasks {
		reason := sdk.ReasonAgentRemoved
		if t.framework.capabilities.PartitionAware {
			reason = sdk.ReasonAgentRemovedByOperator
		}
		state := t.framework.orLost(pb.TaskState_TASK_GONE_BY_OPERATOR)
		t.framework.sendStatus(m.masterStatusOf(t, state, reason, "An operator has marked the agent as gone"))
	}
	m.forgetWork(a)
	m.unregister(a, AgentGone)
	return nil
}

func (m *Master) disconnect(a *agent) {
	m.rescindAll(a.offers)
	for _, t := range a.tasks {
		if !t.framework.checkpoints() {
			t.framework.sendStatus(m.masterStatusOf(t, pb.TaskState_TASK_LOST, sdk.ReasonAgentDisconnected, "The agent has disconnected"))
			m.forgetTask(t)
		}
	}
	for _, e := range a.executors {
		if !e.framework.checkpoints() {
			m.forgetExecutor(e)
		}
	}
	m.setAgentState(a, AgentDisconnected)
	a.timer = m.clock.after(m.options.AgentTimeout, func() { m.markUnreachable(a) })
}

// checkpoints reports whether a framework's tasks outlive their agent's process. A
// master leaves the tasks of a framework that it has not met alone.
func (f *framework) checkpoints() bool { return f.info == nil || f.info.GetCheckpoint() }

func (m *Master) markUnreachable(a *agent) {
	for _, t := range a.tasks {
		state := t.framework.orLost(pb.TaskState_TASK_UNREACHABLE)
		status := m.masterStatusOf(t, state, sdk.ReasonAgentRemoved, "The agent is unreachable")
		status.UnreachableTime = &pb.TimeInfo{Nanoseconds: proto.Int64(m.Now().UnixNano())}
		t.framework.sendStatus(status)
	}
	m.unregister(a, AgentUnreachable)
}

func (m *Master) reconnect(a *agent) {
	wasUnreachable := a.state == AgentUnreachable
	m.setAgentState(a, AgentConnected)
	for _, t := range a.tasks {
		m.learnState(t)
		if wasUnreachable {
			t.framework.sendStatus(m.masterStatusOf(t, t.state, sdk.ReasonAgentReregistered, "The agent has returned"))
		}
	}
	m.resumeUpdates(a.tasks, a.operations)
	for _, t := range a.tasks {
		if t.killRequested {
			m.killOnAgent(t, nil)
		}
	}
	if a.draining {
		m.drain(a)
	}
	m.allocateFrom(a)
}

func (m *Master) reboot(a *agent) {
	m.disconnect(a)
	for _, t := range a.tasks {
		m.report(t, &pb.TaskStatus{
			State:  t.framework.orLost(pb.TaskState_TASK_GONE).Enum(),
			Source: sdk.SourceAgent.Enum(),
			Reason: sdk.ReasonAgentRestarted.Enum(),
		})
	}
	for _, e := range a.executors {
		m.endExecutor(e, killedStatus)
	}
	m.reconnect(a)
}

// shutDown ends all that runs on an agent, and leaves it in the given state.
func (m *Master) shutDown(a *agent, state AgentState) {
	for _, t := range a.tasks {
		t.framework.sendStatus(m.masterStatusOf(t, pb.TaskState_TASK_LOST, sdk.ReasonAgentRemoved, "The agent has been removed"))
	}
	m.forgetWork(a)
	m.unregister(a, state)
}

func (m *Master) forgetWork(a *agent) {
	for _, t := range a.tasks {
		m.forgetTask(t)
	}
	for _, e := range a.executors {
		m.forgetExecutor(e)
	}
	for _, op := range a.operations {
		m.forgetOperation(op)
	}
}

// unregister takes an agent out of the cluster and, if it was in, tells everyone.
func (m *Master) unregister(a *agent, state AgentState) {
	m.rescindAll(a.offers)
	if a.isRegistered() {
		for _, stream := range m.streams {
			stream.push(&pb.Event{Type: pb.Event_FAILURE.Enum(), Failure: &pb.Event_Failure{AgentId: a.idMessage()}})
		}
	}
	m.setAgentState(a, state)
}
