package mastertest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	sdk "github.com/allot/allot/generator/internal/template"
)

// A machineID names a machine in a maintenance schedule. As in Mesos, both parts
// have to match, and the case of the host name does not count.
type machineID struct{ hostname, ip string }

func (id machineID) String() string {
	return fmt.Sprintf("machine %.80q (ip %.80q)", id.hostname, id.ip)
}

func machineOfHost(hostname string) machineID { return machineID{strings.ToLower(hostname), loopback} }

// A maintenance is the plan for one machine, which need not have an agent.
type maintenance struct {
	serial uint64
	window sdk.Unavailability
	down   bool
}

// ScheduleMaintenance gives agents a maintenance window, which their offers then
// carry. The zero window takes it away. Other agents keep theirs. Each framework
// that holds anything on such an agent gets an inverse offer, even if it has
// suppressed offers.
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
	m.reschedule(func(a *agent) sdk.Unavailability { return schedule[a.id] })
	return nil
}

// reschedule gives every agent its window, and makes all offers anew.
func (m *Master) reschedule(windowOf func(*agent) sdk.Unavailability) {
	m.rescindAll(m.offers)
	for _, a := range m.agentsByAge() {
		m.setUnavailability(a, windowOf(a))
	}
	m.Allocate()
}

// StartMaintenance takes down an agent that has a maintenance window, with the
// effects of [Master.RemoveAgent]. It cannot return before [Master.StopMaintenance].
func (m *Master) StartMaintenance(agentID string) error {
	a, err := m.returningAgent(agentID, AgentConnected, AgentDisconnected, AgentAwaited, AgentUnreachable, AgentRemoved)
	if err != nil {
		return err
	}
	if a.unavailability.IsZero() {
		return fmt.Errorf("agent %.80q has no maintenance window", agentID)
	}
	m.takeDown(a)
	return nil
}

// StopMaintenance ends the window of an agent that is down, so that
// [Master.ReconnectAgent] can bring it back.
func (m *Master) StopMaintenance(agentID string) error {
	a, err := m.agentIn(agentID, AgentDown)
	if err != nil {
		return err
	}
	m.bringUp(a)
	return nil
}

func (m *Master) takeDown(a *agent) {
	if plan := m.maintenance[machineOfHost(a.hostname)]; plan != nil {
		plan.down = true
	}
	m.shutDown(a, AgentDown)
}

// bringUp takes away an agent's window, and lets it return if it is down.
func (m *Master) bringUp(a *agent) {
	m.setUnavailability(a, sdk.Unavailability{})
	if a.state == AgentDown {
		m.setAgentState(a, AgentRemoved)
	}
}

// setUnavailability gives an agent and its machine a window, and drops what frameworks
// have been asked and have answered about the old one.
func (m *Master) setUnavailability(a *agent, window sdk.Unavailability) {
	m.rescindInverseOffers(a)
	a.forgetAnswers()
	wasScheduled := !a.unavailability.IsZero()
	switch {
	case wasScheduled && window.IsZero():
		m.scheduled = without(m.scheduled, a)
	case !wasScheduled && !window.IsZero():
		m.scheduled = append(m.scheduled, a)
	}
	if a.replacedBy == "" && (wasScheduled || !window.IsZero()) {
		m.plan(machineOfHost(a.hostname), window)
	}
	a.unavailability = window
	if a.isRegistered() {
		m.expect(m.allocator.SetUnavailability(a.id, window))
	}
}

// plan puts a machine into the schedule, or with the zero window takes it out.
func (m *Master) plan(id machineID, window sdk.Unavailability) {
	switch {
	case window.IsZero():
		delete(m.maintenance, id)
	case m.maintenance[id] == nil:
		m.maintenance[id] = &maintenance{serial: m.nextSerial(), window: window}
	default:
		m.maintenance[id].window = window
	}
}

// windowOf returns the window of a host's machine, or the zero one.
func (m *Master) windowOf(hostname string) sdk.Unavailability {
	if plan := m.maintenance[machineOfHost(hostname)]; plan != nil {
		return plan.window
	}
	return sdk.Unavailability{}
}

func (m *Master) checkMachineIsUp(hostname string) error {
	if plan := m.maintenance[machineOfHost(hostname)]; plan != nil && plan.down {
		return fmt.Errorf("machine %.80q is down for maintenance", hostname)
	}
	return nil
}
