package mastertest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// An AgentState says how an agent stands with the master.
type AgentState string

// These are the states of an agent. Only a connected one is offered.
const (
	// AgentConnected is the state of an agent that has joined or returned, even if it hangs.
	AgentConnected AgentState = "connected"
	// AgentDisconnected follows [Master.DisconnectAgent].
	AgentDisconnected AgentState = "disconnected"
	// AgentAwaited follows [Master.FailOver], until the agent finds the new leader.
	AgentAwaited AgentState = "awaited"
	// AgentUnreachable follows [Master.LoseAgent], or a long disconnection.
	AgentUnreachable AgentState = "unreachable"
	// AgentDown follows [Master.StartMaintenance].
	AgentDown AgentState = "down"
	// AgentRemoved follows [Master.RemoveAgent] and [Master.StopMaintenance].
	AgentRemoved AgentState = "removed"
	// AgentGone follows [Master.MarkAgentGone], and is final.
	AgentGone AgentState = "gone"
)

// An AgentStatus is what the master knows of an agent.
type AgentStatus struct {
	// ID and Hostname name the agent.
	ID, Hostname string
	// State says whether it is connected, and if not, why.
	State AgentState
	// Deactivated says that an operator has deactivated or drained it.
	Deactivated bool
	// Unavailability is its maintenance window.
	Unavailability sdk.Unavailability
	// Total is all its resources, with their reservations and volumes.
	Total sdk.Resources
	// Used is what tasks and executors hold, and Offered is what is in outstanding
	// offers. Both are allocated to roles, and have each copy of a shared volume.
	Used, Offered sdk.Resources
	// Tasks are its tasks, oldest first, as in [Master.Tasks].
	Tasks []Task
	// Executors are its executors, oldest first.
	Executors []*pb.ExecutorInfo
}

type agent struct {
	id, hostname string
	serial       uint64
	// flags is the agent as it was added, without its work and its window.
	flags          Agent
	capabilities   sdk.AgentCapabilities
	unavailability sdk.Unavailability
	// total outlasts the allocator's copy, which goes when the agent is unreachable.
	// applied is the agent's own copy, which lags behind while it is hung.
	total, applied sdk.Resources

	state AgentState
	// since is when the state last changed, and timer changes it next.
	since                    time.Time
	timer                    *timer
	registered, reregistered time.Time
	// unreported says that the agent has yet to tell the current leader what it runs.
	unreported  bool
	deactivated bool
	drain       *drain
	// replacedBy is the id under which its machine has since joined, if it has.
	replacedBy string

	process agentProcess
	// silentSince is when the process stopped or hung, and inbox is what it has not read.
	silentSince time.Time
	inbox       []func()

	offers     map[string]*offer
	notices    []*notice
	tasks      []*task
	executors  []*executor
	operations []*operation
	footprints []*footprint
}

// Agent reports on an agent, in whatever state.
func (m *Master) Agent(agentID string) (AgentStatus, error) {
	a := m.agents[agentID]
	if a == nil {
		return AgentStatus{}, notFound("agent", agentID)
	}
	return a.status(), nil
}

// Agents reports on all agents, in the order in which they were added.
func (m *Master) Agents() []AgentStatus {
	var statuses []AgentStatus
	for _, a := range m.agentsByAge() {
		statuses = append(statuses, a.status())
	}
	return statuses
}

func (a *agent) status() AgentStatus {
	status := AgentStatus{
		ID:             a.id,
		Hostname:       a.hostname,
		State:          a.state,
		Deactivated:    a.deactivated,
		Unavailability: a.unavailability,
		Total:          a.total,
	}
	used := a.usedByFramework()
	for _, frameworkID := range slices.Sorted(maps.Keys(used)) {
		status.Used = status.Used.Add(used[frameworkID])
	}
	for _, o := range oldestFirst(a.offers) {
		status.Offered = status.Offered.Add(o.resources)
	}
	for _, t := range a.tasks {
		status.Tasks = append(status.Tasks, t.describe())
	}
	for _, e := range a.executors {
		status.Executors = append(status.Executors, proto.CloneOf(e.info))
	}
	return status
}

func (a *agent) usedByFramework() map[string]sdk.Resources {
	used := map[string]sdk.Resources{}
	for _, t := range a.tasks {
		if !isTerminal(t.state) {
			used[t.framework.id] = used[t.framework.id].Add(t.resources)
		}
	}
	for _, e := range a.executors {
		used[e.framework.id] = used[e.framework.id].Add(e.resources)
	}
	return used
}

func (m *Master) agentsByAge() []*agent {
	return slices.SortedFunc(maps.Values(m.agents), func(a, b *agent) int { return cmp.Compare(a.serial, b.serial) })
}

// agentIn returns an agent that is in one of the given states.
func (m *Master) agentIn(agentID string, states ...AgentState) (*agent, error) {
	a := m.agents[agentID]
	if a == nil {
		return nil, notFound("agent", agentID)
	}
	if err := a.mustBe(states...); err != nil {
		return nil, err
	}
	return a, nil
}

func (a *agent) mustBe(states ...AgentState) error {
	if !slices.Contains(states, a.state) {
		return fmt.Errorf("agent %.80q is %s, and has to be one of %v", a.id, a.state, states)
	}
	return nil
}

// registered lists the states in which an agent counts toward the cluster's total.
var registered = []AgentState{AgentConnected, AgentDisconnected, AgentAwaited}

func (a *agent) isRegistered() bool { return slices.Contains(registered, a.state) }

// hasReported reports whether the current leader knows what runs on the agent.
func (a *agent) hasReported() bool { return a.state == AgentConnected || a.state == AgentDisconnected }

func (a *agent) idMessage() *sdk.AgentID { return &sdk.AgentID{Value: proto.String(a.id)} }

func (a *agent) info(resources sdk.Resources) *sdk.AgentInfo {
	return &sdk.AgentInfo{
		Id:         a.idMessage(),
		Hostname:   proto.String(a.hostname),
		Port:       proto.Int32(agentPort),
		Resources:  resources.Proto(),
		Attributes: a.flags.Attributes.Proto(),
		Domain:     a.flags.Domain.Proto(),
	}
}

func (a *agent) url() *pb.URL {
	return &pb.URL{Scheme: proto.String("http"), Address: loopbackAddress(a.hostname, agentPort), Path: proto.String("/slave(1)")}
}

// setAgentState changes an agent's state, and has the allocator follow. An agent
// that stops being registered must have no offers.
func (m *Master) setAgentState(a *agent, state AgentState) {
	wasRegistered := a.isRegistered()
	if a.state == AgentAwaited {
		m.awaitedAgents--
	}
	if state == AgentAwaited {
		m.awaitedAgents++
	}
	a.state = state
	a.since = m.Now()
	m.watchAgent(a)

	switch {
	case wasRegistered && !a.isRegistered():
		m.expect(m.allocator.RemoveAgent(a.id))
	case !wasRegistered && a.isRegistered():
		m.expect(m.register(a, a.usedByFramework()))
	}
	m.updateActivation(a)
}

// register gives an agent to the allocator.
func (m *Master) register(a *agent, used map[string]sdk.Resources) error {
	if err := m.allocator.AddAgent(a.info(a.total), a.capabilities, used); err != nil {
		return err
	}
	m.expect(m.allocator.SetUnavailability(a.id, a.unavailability))
	return nil
}

func (m *Master) updateActivation(a *agent) {
	switch {
	case a.state == AgentConnected && !a.deactivated:
		m.expect(m.allocator.ActivateAgent(a.id))
	case a.isRegistered():
		m.expect(m.allocator.DeactivateAgent(a.id))
	}
}
