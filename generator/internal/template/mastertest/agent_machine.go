package mastertest

// This file has what befalls an agent's process and its machine. What the master
// makes of that is in agent_loss.go.

import (
	"fmt"
	"time"

	"github.com/allot/allot/generator/internal/template/allocator"
)

// An agentProcess is the state of the agent's own process.
type agentProcess int

const (
	agentRunning agentProcess = iota
	// A hung agent keeps its connection, and reads and writes nothing.
	agentHung
	agentStopped
	// A resuming agent does what has piled up, before the master hears from it again.
	agentResuming
)

// isHeard reports whether what the agent says now reaches the master.
func (a *agent) isHeard() bool { return a.state == AgentConnected && a.process == agentRunning }

// send has the agent act on a message from the master, as soon as it can read it.
func (a *agent) send(act func()) {
	switch a.process {
	case agentHung:
		a.inbox = append(a.inbox, act)
	case agentRunning, agentResuming:
		act()
	}
}

// HangAgent freezes an agent, as a partition or a stalled disk does. Its tasks run
// on. The master notices nothing, and goes on offering it and sending it work, until
// it is lost after [Options].AgentTimeout.
//
// [Master.ReconnectAgent] lets it go on with what it was sent, though once it is
// lost it ignores a KILL. If [Master.DisconnectAgent] comes first, it returns without
// the reservations, volumes and tasks that it was sent.
func (m *Master) HangAgent(agentID string) error {
	a, err := m.agentIn(agentID, operable...)
	if err != nil {
		return err
	}
	if a.process != agentRunning {
		return fmt.Errorf("agent %.80q is %s, and its process is not running", agentID, a.state)
	}
	a.process = agentHung
	a.silentSince = m.Now()
	m.watchAgent(a)
	return nil
}

// DisconnectAgent kills an agent's process, which breaks its connection. Its offers
// are rescinded, and the tasks of frameworks that do not set checkpoint get
// TASK_LOST. The others run on, but a command that ends meanwhile is reported as
// TASK_FAILED, however it exits. Unless [Master.ReconnectAgent] comes within
// [Options].AgentTimeout, the agent is then lost.
func (m *Master) DisconnectAgent(agentID string) error {
	a, err := m.agentIn(agentID, operable...)
	if err != nil {
		return err
	}
	if a.process == agentStopped {
		return fmt.Errorf("agent %.80q is %s, and its process has stopped already", agentID, a.state)
	}
	m.stopAgent(a)
	return nil
}

// StopMachine is [Master.DisconnectAgent] for the whole machine, so that no task or
// executor survives. Once the agent is back, the tasks of frameworks that set
// checkpoint get TASK_FAILED, with REASON_EXECUTOR_TERMINATED.
func (m *Master) StopMachine(agentID string) error {
	a, err := m.agentIn(agentID, operable...)
	if err != nil {
		return err
	}
	m.stopMachine(a)
	return nil
}

// RestartAgent is [Master.DisconnectAgent], and [Master.ReconnectAgent] at once. The
// agent's reservations and volumes stay, and so do the tasks of frameworks that set
// checkpoint.
func (m *Master) RestartAgent(agentID string) error {
	a, err := m.returningAgent(agentID, operable...)
	if err != nil {
		return err
	}
	m.stopAgent(a)
	m.reconnect(a)
	return nil
}

// RebootAgent is [Master.StopMachine], and [Master.ReconnectAgent] at once.
func (m *Master) RebootAgent(agentID string) error {
	a, err := m.returningAgent(agentID, operable...)
	if err != nil {
		return err
	}
	m.reboot(a)
	return nil
}

// ReplaceAgentID restarts an agent under a new id, as an operator does to change its
// resources or attributes. Its tasks end, and its reservations and volumes stay. If
// the master still had the old id registered, its tasks get TASK_LOST. If that was
// unreachable, it and its tasks stay so until [Master.MarkAgentGone].
func (m *Master) ReplaceAgentID(agentID, newID string) error {
	old, err := m.returningAgent(agentID, AgentConnected, AgentDisconnected, AgentAwaited, AgentUnreachable, AgentRemoved, AgentGone)
	if err != nil {
		return err
	}
	described := old.flags
	described.ID = newID
	described.Resources = old.applied
	if newID == "" {
		return fmt.Errorf("agent %.80q: the new id is empty", agentID)
	}
	if m.agents[newID] != nil {
		return fmt.Errorf("agent %.80q: %w", newID, allocator.ErrExists)
	}
	if err := m.checkMachineIsUp(old.hostname); err != nil {
		return fmt.Errorf("agent %.80q: %w", agentID, err)
	}

	m.stopMachine(old)
	if old.state == AgentDisconnected {
		m.shutDown(old, AgentRemoved)
	}
	old.replacedBy = newID
	if err := m.AddAgent(described); err != nil {
		return err
	}
	m.agents[newID].footprints = old.footprints
	old.footprints = nil
	return nil
}

// returningAgent is agentIn for an agent that is to come back under its id.
func (m *Master) returningAgent(agentID string, states ...AgentState) (*agent, error) {
	a, err := m.agentIn(agentID, states...)
	if err == nil && a.replacedBy != "" {
		return nil, fmt.Errorf("agent %.80q now has the id %.80q", agentID, a.replacedBy)
	}
	return a, err
}

// stopAgent kills an agent's process, with what it has not written to its disk.
func (m *Master) stopAgent(a *agent) {
	if a.process == agentRunning {
		a.silentSince = m.Now()
	}
	wasHung := a.process == agentHung
	a.process = agentStopped
	a.inbox = nil
	for _, t := range a.tasks {
		if !t.framework.checkpoints() {
			t.stop()
			t.received = false
			t.unsent = nil
		}
		// What an executor had sent to a hung agent is lost with its connection.
		if t.executor == nil && t.ended && len(t.unsent) > 0 && wasHung {
			m.loseTask(t, executorEnded())
		}
	}
	for _, e := range a.executors {
		if !e.framework.checkpoints() {
			m.endExecutor(e, killedStatus)
		}
	}
	if a.state == AgentConnected {
		m.disconnect(a)
	}
	m.watchAgent(a)
}

// checkpoints reports whether a framework's tasks outlive their agent's process. A
// master leaves the tasks of a framework that it has not met alone.
func (f *framework) checkpoints() bool { return f.info == nil || f.info.GetCheckpoint() }

func (m *Master) stopMachine(a *agent) {
	m.stopAgent(a)
	for _, e := range a.executors {
		m.endExecutor(e, killedStatus)
	}
	for _, t := range a.tasks {
		m.loseTask(t, executorEnded())
	}
}

func (m *Master) reboot(a *agent) {
	m.stopMachine(a)
	m.reconnect(a)
}

// hearExecutors has an agent take the updates of some tasks that have waited for it.
func (m *Master) hearExecutors(tasks []*task) {
	var ended []*task
	for _, t := range tasks {
		for _, status := range t.unsent {
			m.record(t, status)
		}
		if t.ended && len(t.unsent) > 0 {
			ended = append(ended, t)
		}
		t.unsent = nil
	}
	for _, t := range ended {
		t.next.stop()
		m.afterEnd(t)
	}
}

func (a *agent) readInbox() {
	for _, act := range a.inbox {
		act()
	}
	a.inbox = nil
}

// commandExecutorPatience is how long the executor of a command that has ended waits
// for an agent that is down.
func (flags *Agent) commandExecutorPatience() time.Duration {
	if flags.HTTPCommandExecutor {
		return time.Minute
	}
	return 0
}
