package cluster

import (
	"slices"
	"strings"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/wire/jsondoc"
)

// A replay applies the events of an operator's stream to its snapshot.
type replay struct {
	*reader
	agentsByID     map[string]*agentRecord
	frameworksByID map[string]*frameworkRecord
	holdersByKey   map[holderKey]*holderRecord
	// ended has the tasks that have ended since the snapshot.
	ended map[*holderRecord]bool
	// unclaimed is what an agent used when it was added, less the tasks that have been
	// announced since. The events for its tasks follow that for the agent.
	unclaimed map[string]sdk.Resources
	changed   bool
}

func (r *reader) newReplay() *replay {
	p := &replay{
		reader: r, agentsByID: map[string]*agentRecord{}, frameworksByID: map[string]*frameworkRecord{},
		holdersByKey: map[holderKey]*holderRecord{}, ended: map[*holderRecord]bool{}, unclaimed: map[string]sdk.Resources{},
	}
	for _, agent := range r.agents {
		p.agentsByID[agent.key()] = agent
	}
	for _, framework := range r.frameworks {
		p.frameworksByID[framework.ID] = framework
	}
	for _, holder := range r.holders {
		p.holdersByKey[holder.inCluster()] = holder
	}
	return p
}

// inCluster returns a key by which events find a holder. They need not name a task's agent.
func (k holderKey) inCluster() holderKey {
	if k.kind == taskHolder {
		k.agent = ""
	}
	return k
}

// apply applies one event, or counts it if it is of no known type.
func (p *replay) apply(event jsondoc.Object) {
	switch event.Type() {
	case "HEARTBEAT":
		return
	case "TASK_ADDED":
		p.addTask(bodyOf(event).Get("task").Object())
	case "TASK_UPDATED":
		p.updateTask(bodyOf(event))
	case "AGENT_ADDED":
		p.addAgent(bodyOf(event).Get("agent").Object())
	case "AGENT_REMOVED":
		delete(p.agentsByID, idOf(bodyOf(event).Get("agent_id")))
	case "FRAMEWORK_ADDED", "FRAMEWORK_UPDATED":
		framework := p.framework(bodyOf(event).Get("framework").Object())
		p.frameworksByID[framework.ID] = framework
	case "FRAMEWORK_REMOVED":
		delete(p.frameworksByID, idOf(bodyOf(event).Get("framework_info").Get("id")))
	default:
		p.eventsLeft++
		return
	}
	p.changed = true
}

// bodyOf returns the field of an event that is named after its type.
func bodyOf(event jsondoc.Object) jsondoc.Object {
	key := strings.ToLower(event.Type())
	if !event.Has(key) {
		event.Get(key).Failf("the event %s lacks its %q", event.Type(), key)
	}
	return event.Get(key).Object()
}

func (p *replay) addAgent(o jsondoc.Object) {
	agent := p.replyAgent(o)
	p.agents = append(p.agents, agent)
	p.agentsByID[agent.key()] = agent
	if agent.used != nil {
		p.unclaimed[agent.id] = agent.used.full
	}
	p.recovered = slices.DeleteFunc(p.recovered, func(id string) bool { return id == agent.id })
}

func (p *replay) addTask(o jsondoc.Object) {
	task := p.holder(taskHolder, o, p.frameworksByID[idOf(o.Get("framework_id"))])
	if task == nil {
		return
	}
	unclaimed := p.unclaimed[task.agent]
	isCounted := task.state != pb.TaskState_TASK_STAGING && task.resources.isFull && unclaimed.Contains(task.resources.full)
	if earlier := p.holdersByKey[task.inCluster()]; earlier != nil {
		p.end(earlier, isCounted && earlier.agent == task.agent)
	}
	p.holdersByKey[task.inCluster()] = task
	p.holders = append(p.holders, task)
	if isCounted {
		p.unclaimed[task.agent] = unclaimed.Sub(task.resources.full)
		return
	}
	p.changeUse(task, sdk.Resources.Add)
	executor := holderKey{kind: executorHolder, id: task.executor, framework: task.framework, agent: task.agent}
	if agent := p.agentsByID[task.agent]; agent != nil && task.executor != "" && p.holdersByKey[executor] == nil {
		agent.doubt = "an executor has started there, and no event says what it holds"
	}
}

func (p *replay) updateTask(o jsondoc.Object) {
	status := o.Get("status").Object()
	state := o.Get("state").Or(status.Get("state")).Text()
	task := p.holdersByKey[holderKey{kind: taskHolder, id: idOf(status.Get("task_id")), framework: idOf(o.Get("framework_id"))}]
	if task == nil {
		return
	}
	if !slices.Contains(endedStates, state) {
		task.setState(state)
		if p.ended[task] {
			delete(p.ended, task)
			p.changeUse(task, sdk.Resources.Add)
		}
		return
	}
	p.end(task, false)

	// No event says that an agent is unreachable or gone, but those of its tasks do.
	reason := status.Get("reason").Text()
	isLost := state == "TASK_UNREACHABLE" || state == "TASK_GONE_BY_OPERATOR" || strings.HasPrefix(reason, "REASON_AGENT_REMOVED")
	if agent := p.agentsByID[task.agent]; agent != nil && isLost {
		agent.state = Disconnected
	}
}

// end takes a task away. Its agent's use falls, unless that has been stated anew.
func (p *replay) end(task *holderRecord, useIsNew bool) {
	if !p.ended[task] && !useIsNew {
		p.changeUse(task, sdk.Resources.Sub)
	}
	p.ended[task] = true
}

func (p *replay) changeUse(task *holderRecord, change func(used, by sdk.Resources) sdk.Resources) {
	agent := p.agentsByID[task.agent]
	switch {
	case agent == nil:
	case agent.used.isExact() && task.resources.isExact() && !task.resources.lacksAmounts:
		agent.used = listingOf(change(agent.used.full, task.resources.full))
	default:
		agent.doubt = "an event does not give a task's resources in full"
	}
}

// finish drops what the events have removed or outdated.
func (p *replay) finish() {
	if !p.changed {
		return
	}
	p.agents = slices.DeleteFunc(p.agents, func(a *agentRecord) bool { return p.agentsByID[a.key()] != a })
	p.frameworks = slices.DeleteFunc(p.frameworks, func(f *frameworkRecord) bool { return p.frameworksByID[f.ID] != f })
	p.holders = slices.DeleteFunc(p.holders, func(h *holderRecord) bool {
		return p.ended[h] || p.agentsByID[h.agent] == nil || h.kind == offerHolder
	})
	// No event tells of offers, nor keeps a framework's own sums up to date.
	for _, agent := range p.agents {
		agent.offered = nil
	}
	for _, framework := range p.frameworks {
		framework.used, framework.offered = nil, nil
	}
}
