package mastertest

import (
	"fmt"
	"maps"
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
)

// operable lists the states in which an operator can deactivate or drain an agent.
var operable = []AgentState{AgentConnected, AgentDisconnected, AgentAwaited, AgentUnreachable}

// DeactivateAgent rescinds an agent's offers and makes no more. Its tasks run on.
func (m *Master) DeactivateAgent(agentID string) error {
	a, err := m.agentIn(agentID, operable...)
	if err != nil {
		return err
	}
	m.deactivate(a)
	return nil
}

// DrainAgent is [Master.DeactivateAgent], and also ends the agent's executors and
// kills its tasks, with the reason [sdk.ReasonAgentDraining]. An agent that is not
// connected does that when it returns.
func (m *Master) DrainAgent(agentID string) error {
	a, err := m.agentIn(agentID, operable...)
	if err != nil {
		return err
	}
	if !a.capabilities.AgentDraining {
		return fmt.Errorf("agent %.80q lacks the capability to be drained", agentID)
	}
	m.drain(a)
	return nil
}

// ReactivateAgent undoes [Master.DeactivateAgent] and ends a drain. Offers resume
// with the next allocation cycle.
func (m *Master) ReactivateAgent(agentID string) error {
	a := m.agents[agentID]
	if a == nil {
		return notFound("agent", agentID)
	}
	m.reactivate(a)
	return nil
}

func (m *Master) deactivate(a *agent) {
	a.deactivated = true
	m.updateActivation(a)
	m.rescindAll(a.offers)
}

func (m *Master) drain(a *agent) {
	a.draining = true
	m.deactivate(a)
	if a.state != AgentConnected || m.options.PassiveAgents {
		return
	}
	for _, t := range a.tasks {
		m.killOnAgent(t, sdk.ReasonAgentDraining.Enum())
	}
	for _, e := range a.executors {
		m.endExecutor(e, 0)
	}
}

func (m *Master) reactivate(a *agent) {
	a.deactivated = false
	a.draining = false
	m.updateActivation(a)
}

// ScheduleMaintenance gives agents a maintenance window, which their offers then
// carry. The zero window takes it away. Other agents keep theirs.
//
// As in Mesos, a change of the schedule rescinds the offers of every agent, and the
// start of a window does nothing: [Master.StartMaintenance] takes an agent down.
func (m *Master) ScheduleMaintenance(window sdk.Unavailability, agentIDs ...string) error {
	schedule := map[string]sdk.Unavailability{}
	for id, a := range m.agents {
		schedule[id] = a.unavailability
	}
	for _, id := range agentIDs {
		schedule[id] = window
	}
	return m.SetMaintenanceSchedule(schedule)
}

// SetMaintenanceSchedule is [Master.ScheduleMaintenance] for all agents at once, by
// id. Those that are not listed lose their windows.
func (m *Master) SetMaintenanceSchedule(schedule map[string]sdk.Unavailability) error {
	for _, id := range slices.Sorted(maps.Keys(schedule)) {
		window := schedule[id]
		if m.agents[id] == nil {
			return notFound("agent", id)
		}
		if !window.End.IsZero() && window.End.Before(window.Start) {
			return fmt.Errorf("the window of agent %.80q ends at %v, before its start at %v", id, window.End, window.Start)
		}
	}
	for _, a := range m.agentsByAge() {
		m.setUnavailability(a, schedule[a.id])
	}
	m.rescindAll(m.offers)
	m.Allocate()
	return nil
}

// StartMaintenance takes down an agent that has a maintenance window, with the
// effects of [Master.RemoveAgent]. It cannot return before [Master.StopMaintenance].
func (m *Master) StartMaintenance(agentID string) error {
	a, err := m.agentIn(agentID, AgentConnected, AgentDisconnected, AgentAwaited, AgentUnreachable, AgentRemoved)
	if err != nil {
		return err
	}
	if a.unavailability.IsZero() {
		return fmt.Errorf("agent %.80q has no maintenance window", agentID)
	}
	m.shutDown(a, AgentDown)
	return nil
}

// StopMaintenance ends the window of an agent that is down, so that
// [Master.ReconnectAgent] can bring it back.
func (m *Master) StopMaintenance(agentID string) error {
	a, err := m.agentIn(agentID, AgentDown)
	if err != nil {
		return err
	}
	m.setUnavailability(a, sdk.Unavailability{})
	m.setAgentState(a, AgentRemoved)
	return nil
}

func (m *Master) setUnavailability(a *agent, window sdk.Unavailability) {
	a.unavailability = window
	if a.isRegistered() {
		m.expect(m.allocator.SetUnavailability(a.id, window))
	}
}
