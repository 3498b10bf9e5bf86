package mastertest

import (
	"fmt"
	"time"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// operable lists the states in which an agent's machine is taken to be part of the cluster.
var operable = []AgentState{AgentConnected, AgentDisconnected, AgentAwaited, AgentUnreachable}

type drain struct {
	config *pb.DrainConfig
	since  time.Time
	// received says that the agent knows of it, and finished that the agent is empty.
	received, finished bool
}

// DeactivateAgent rescinds an agent's offers and makes no more. Its tasks run on.
func (m *Master) DeactivateAgent(agentID string) error {
	a, err := m.agentIn(agentID, operable...)
	if err != nil {
		return err
	}
	m.deactivate(a)
	return nil
}

// DrainAgent is [Master.DeactivateAgent], and also kills the agent's tasks, with the
// reason [sdk.ReasonAgentDraining], and ends its executors. An agent that is not
// connected does that when it returns. [Operator.DrainAgent] takes options.
func (m *Master) DrainAgent(agentID string) error {
	a, err := m.drainableAgent(agentID)
	if err != nil {
		return err
	}
	m.startDrain(a, &pb.DrainConfig{})
	return nil
}

func (m *Master) drainableAgent(agentID string) (*agent, error) {
	a, err := m.agentIn(agentID, operable...)
	if err == nil && !a.capabilities.AgentDraining {
		return nil, fmt.Errorf("agent %.80q lacks the capability to be drained", agentID)
	}
	return a, err
}

// ReactivateAgent undoes [Master.DeactivateAgent] and ends a drain, finished or not.
// Offers resume with the next allocation cycle.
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
	m.rescindFrom(a)
}

func (m *Master) reactivate(a *agent) {
	a.deactivated = false
	a.drain = nil
	m.updateActivation(a)
}

func (m *Master) startDrain(a *agent, config *pb.DrainConfig) {
	d := &drain{config: config, since: m.Now()}
	a.drain = d
	m.deactivate(a)
	if a.state != AgentConnected {
		return
	}
	if !m.options.PassiveAgents {
		a.send(func() { m.drainOnAgent(a, d) })
	}
	m.finishDrain(a)
}

func (m *Master) drainOnAgent(a *agent, d *drain) {
	d.received = true
	for _, t := range a.tasks {
		limit, own := d.config.GetMaxGracePeriod(), t.info.GetKillPolicy().GetGracePeriod()
		if own != nil && own.GetNanoseconds() <= limit.GetNanoseconds() {
			limit = nil
		}
		m.killOnAgent(t, t.gracePeriod(limit))
	}
	for _, e := range a.executors {
		e.shuttingDown = true
		m.exitIfIdle(e)
	}
}

// markDrained has an update about a kill say that a drain is its cause, if one is.
func (a *agent) markDrained(t *task, status *pb.TaskStatus) {
	isKill := status.GetState() == pb.TaskState_TASK_KILLING || status.GetState() == pb.TaskState_TASK_KILLED
	if !isKill || a.drain == nil || !a.drain.received {
		return
	}
	status.Reason = sdk.ReasonAgentDraining.Enum()
	if a.drain.config.GetMarkGone() && t.framework.capabilities.PartitionAware {
		status.State = pb.TaskState_TASK_GONE_BY_OPERATOR.Enum()
	}
}

// finishDrain ends an agent's drain if the last update there has been acknowledged.
func (m *Master) finishDrain(a *agent) {
	if a.drain == nil || a.state != AgentConnected || a.process == agentResuming || len(a.tasks)+len(a.operations) > 0 {
		return
	}
	if a.drain.config.GetMarkGone() {
		m.markGone(a)
		return
	}
	a.drain.finished = true
}
