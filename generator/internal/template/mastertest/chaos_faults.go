package mastertest

import (
	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// A faultFunc does a fault on one of the given agents. It reports what it hit, and
// whether there was anything to hit.
type faultFunc func(c *chaos, agents []*agent) (Incident, bool)

var faults = map[Fault]faultFunc{
	TaskFinishes:      endTask(pb.TaskState_TASK_FINISHED),
	TaskFails:         endTask(pb.TaskState_TASK_FAILED),
	ExecutorExits:     (*chaos).exitExecutor,
	AgentJoins:        (*chaos).join,
	AgentRestarts:     onAnAgent((*chaos).restart),
	AgentReboots:      onAnAgent((*chaos).reboot),
	AgentIsLost:       onAnAgent((*chaos).lose),
	AgentIsDrained:    onAnAgent((*chaos).drain),
	AgentIsMaintained: onAnAgent((*chaos).maintain),
}

func pick[T any](c *chaos, candidates []T) T { return candidates[c.random.IntN(len(candidates))] }

func endTask(state pb.TaskState) faultFunc {
	return func(c *chaos, agents []*agent) (Incident, bool) {
		var running []*task
		for _, a := range agents {
			for _, t := range a.tasks {
				if t.isAlive() {
					running = append(running, t)
				}
			}
		}
		if len(running) == 0 {
			return Incident{}, false
		}
		t := pick(c, running)
		c.master.end(t, &pb.TaskStatus{State: state.Enum()})
		return Incident{AgentID: t.agent.id, FrameworkID: t.framework.id, ID: t.id}, true
	}
}

func (c *chaos) exitExecutor(agents []*agent) (Incident, bool) {
	var running []*executor
	for _, a := range agents {
		running = append(running, a.executors...)
	}
	if len(running) == 0 {
		return Incident{}, false
	}
	e := pick(c, running)
	c.master.crashExecutor(e, killedStatus, executorEnded())
	return Incident{AgentID: e.agent.id, FrameworkID: e.framework.id, ID: e.id}, true
}

func (c *chaos) join(agents []*agent) (Incident, bool) {
	m := c.master
	if len(agents) == 0 || 2*c.joined >= len(m.agents) {
		return Incident{}, false
	}
	c.joined++
	model := pick(c, agents)
	id := numbered("joined", m.nextSerial())
	for m.agents[id] != nil {
		id = numbered("joined", m.nextSerial())
	}
	described := model.flags
	described.ID = id
	described.Hostname = id
	described.Resources = model.total.Sub(model.total.PersistentVolumes()).ToUnreserved()
	m.expect(m.AddAgent(described))
	return Incident{AgentID: id}, true
}

func onAnAgent(fault func(*chaos, *agent)) faultFunc {
	return func(c *chaos, agents []*agent) (Incident, bool) {
		if len(agents) == 0 {
			return Incident{}, false
		}
		a := pick(c, agents)
		fault(c, a)
		return Incident{AgentID: a.id}, true
	}
}

func (c *chaos) reboot(a *agent) { c.master.reboot(a) }

func (c *chaos) restart(a *agent) {
	c.master.stopAgent(a)
	c.undoAfter(c.upTo(c.Outage), func() { c.bringBack(a) })
}

func (c *chaos) lose(a *agent) {
	c.master.markUnreachable(a)
	c.undoAfter(c.upTo(c.Outage), func() { c.bringBack(a) })
}

// bringBack reconnects an agent, unless the test has since done that or removed it.
func (c *chaos) bringBack(a *agent) {
	isAway := a.state == AgentDisconnected || a.state == AgentAwaited || a.state == AgentUnreachable
	if isAway && a.replacedBy == "" {
		c.master.reconnect(a)
	}
}

func (c *chaos) drain(a *agent) {
	c.master.startDrain(a, &pb.DrainConfig{})
	c.undoAfter(c.upTo(c.Outage), func() { c.master.reactivate(a) })
}

func (c *chaos) maintain(a *agent) {
	m := c.master
	notice, length := c.upTo(c.Outage), c.upTo(c.Outage)
	start := m.Now().Add(notice)
	m.expect(m.ScheduleMaintenance(sdk.Unavailability{Start: start, End: start.Add(length)}, a.id))
	takeDown := m.clock.after(notice, func() {
		if a.isRegistered() {
			m.takeDown(a)
		}
	})
	bringUp := func() {
		m.setUnavailability(a, sdk.Unavailability{})
		m.rescindAll(a.offers)
		if a.state == AgentDown {
			m.reconnect(a)
		}
	}
	c.undoAfter(notice+length, bringUp, takeDown)
}
