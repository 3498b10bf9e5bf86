package cluster

import (
	"cmp"
	"fmt"
	"slices"
)

// key is the same for one agent in every dump.
func (a *agentRecord) key() string { return cmp.Or(a.id, a.hostname) }

// fullness ranks descriptions of an agent by how much they say of its resources.
func (a *agentRecord) fullness() int {
	rank := 0
	for _, says := range []bool{a.used != nil, a.used.isExact(), a.hasFullTotal(), a.offered != nil, a.total.isFull || a.parts != nil} {
		rank *= 2
		if says {
			rank++
		}
	}
	return rank
}

// hasFullTotal reports whether the dump gives the agent's total as Resource messages.
func (a *agentRecord) hasFullTotal() bool {
	if a.total.isFull {
		return true
	}
	isFlat := func(part reservedPart) bool { return !part.isFull }
	return a.parts != nil && a.parts.unreserved != nil && a.parts.unreserved.isFull && !slices.ContainsFunc(a.parts.reserved, isFlat)
}

// mergeAgents takes all of an agent's resources from one dump, so that they are of one moment.
func (d *Dump) mergeAgents(earlier, later *agentRecord) *agentRecord {
	main, other := later, earlier
	found := differences(later.total.quantities, earlier.total.quantities)
	if found == "" && later.used != nil && earlier.used != nil {
		found = differences(later.used.quantities, earlier.used.quantities)
	}
	if found != "" {
		d.warnings.add("the dumps disagree about %s (%s), as if filtered or taken at different moments; the difference is not free", later.label(), found)
	}
	if earlier.fullness() > later.fullness() {
		main, other = earlier, later
	}
	merged := *main
	merged.others = slices.Clone(main.others)
	merged.absorb(other)
	return &merged
}

// absorb adds what else another description says of the agent. Its resources stay.
func (a *agentRecord) absorb(other *agentRecord) {
	a.others = append(append(a.others, other.others...), other)
	a.doubt = cmp.Or(a.doubt, other.doubt)
	a.hostname = cmp.Or(a.hostname, other.hostname)
	a.pid = cmp.Or(a.pid, other.pid)
	a.domain = cmp.Or(a.domain, other.domain)
	a.capabilities = cmp.Or(a.capabilities, other.capabilities)
	if a.attributes.Len() == 0 {
		a.attributes = other.attributes
	}
	// An agent's own /state does not know that the master has deactivated it.
	if a.state == Active {
		a.state = other.state
	}
}

// dropReplacedAgents drops the agents whose hosts a later dump lists under new IDs. Such
// dumps are of different clusters, or of one before and after its agents were replaced.
func (d *Dump) dropReplacedAgents(later []*agentRecord) {
	if len(d.agents) == 0 || len(later) == 0 {
		return
	}
	earlierIDs, laterIDs := keysOf(d.agents), keysOf(later)
	newOnHost := map[string]*agentRecord{}
	for _, agent := range later {
		if !earlierIDs[agent.key()] && agent.id != "" && agent.hostname != "" {
			newOnHost[agent.hostname] = agent
		}
	}
	d.agents = slices.DeleteFunc(d.agents, func(old *agentRecord) bool {
		replacement := newOnHost[old.hostname]
		if replacement == nil || laterIDs[old.key()] || old.pid != replacement.pid && old.pid != "" && replacement.pid != "" {
			return false
		}
		if d.conflict == nil {
			d.conflict = fmt.Errorf("the host %.80s is %s in one dump and %s in another, so the dumps are of different moments or clusters",
				old.hostname, old.label(), replacement.label())
			d.warnings.add("%v; the last counts", d.conflict)
		}
		return true
	})
}

func keysOf(agents []*agentRecord) map[string]bool {
	keys := make(map[string]bool, len(agents))
	for _, agent := range agents {
		keys[agent.key()] = true
	}
	return keys
}

// doubtUnlistedAgents doubts each agent that one of the master's lists lacks. It may be gone.
func (d *Dump) doubtUnlistedAgents(dumps []*Dump) {
	for _, dump := range dumps {
		// A list of just one among several agents is taken to be the reply to /slaves?slave_id=.
		isOfOne := dump.kind == AgentList && len(dump.agents) == 1 && len(d.agents) > 2
		if !dump.says.has(saysAllAgents) || isOfOne || len(dump.agents) == len(d.agents) {
			continue
		}
		listed := keysOf(dump.agents)
		for _, agent := range d.agents {
			if !listed[agent.key()] {
				agent.mayBeGone = true
				agent.doubt = "only some of the dumps list it, as if they were taken at different moments"
			}
		}
	}
}

// checkAgents warns of agents that are listed twice, or that use more than they have.
func (d *Dump) checkAgents(ifRepeated string) {
	listed := make(map[string]bool, len(d.agents))
	for _, agent := range d.agents {
		if listed[agent.id] && agent.id != "" {
			d.warnings.add("%s is listed again; %s", agent.label(), ifRepeated)
		}
		listed[agent.id] = true
		if agent.doubt != "" {
			d.warnings.add("nothing on %s is surely free: %s", agent.label(), agent.doubt)
		}
		if agent.used != nil && !agent.total.quantities.Contains(agent.used.quantities) {
			d.warnings.add("%s uses %.200s more than its total", agent.label(), agent.used.quantities.Sub(agent.total.quantities))
		}
	}
}
