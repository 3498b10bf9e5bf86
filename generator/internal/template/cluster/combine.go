package cluster

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	sdk "github.com/allot/allot/generator/internal/template"
)

// combine returns all that the dumps say together, as one Dump. It passes over
// nil. Where several describe the same thing, the fullest description counts,
// and among equals the last. The dumps are left as they are.
func combine(dumps []*Dump) *Dump {
	dumps = slices.DeleteFunc(slices.Clone(dumps), func(d *Dump) bool { return d == nil })
	all := &Dump{kind: Empty, suppressed: map[string][]string{}}
	for _, d := range dumps {
		if slices.Index(kindsInOrder, d.kind) < slices.Index(kindsInOrder, all.kind) && d.kind != "" {
			all.kind = d.kind
		}
		all.says |= d.says
		all.recoveredAgents = max(all.recoveredAgents, d.recoveredAgents)
		all.eventsLeft += d.eventsLeft
		all.warnings.addAll(d.warnings)

		all.agents = mergeLists(all.agents, d.agents, (*agentRecord).key, all.mergeAgents)
		all.frameworks = mergeLists(all.frameworks, d.frameworks, func(f *frameworkRecord) string { return f.ID }, mergeFrameworks)
		all.holders = mergeLists(all.holders, d.holders, func(h *holderRecord) holderKey { return h.holderKey }, mergeHolders)
		all.roles = mergeLists(all.roles, d.roles, func(r roleRecord) string { return r.name }, all.mergeRoles)
		all.windows = append(all.windows, d.windows...)
		all.settings.domain = cmp.Or(d.settings.domain, all.settings.domain)
		all.settings.options = cmp.Or(d.settings.options, all.settings.options)
		maps.Copy(all.suppressed, d.suppressed)
	}
	if all.says.has(saysTasks) {
		// The master lists tasks and executors apart, so the agents' own sums would count twice.
		all.holders = slices.DeleteFunc(all.holders, func(h *holderRecord) bool { return h.includesTasks })
	}
	return all
}

// mergeLists adds the items of one dump to those of the dumps before it. An item
// is merged with an earlier dump's that has its key, and never with one of its own.
func mergeLists[T any, K comparable](earlier, later []T, key func(T) K, merge func(earlier, later T) T) []T {
	if len(earlier) == 0 || len(later) == 0 {
		return append(earlier, later...)
	}
	positions := make(map[K]int, len(earlier))
	for i, item := range earlier {
		positions[key(item)] = i
	}
	for _, item := range later {
		if at, found := positions[key(item)]; found {
			earlier[at] = merge(earlier[at], item)
		} else {
			earlier = append(earlier, item)
		}
	}
	return earlier
}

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
	merged, other := *later, earlier
	if earlier.fullness() > later.fullness() {
		merged, other = *earlier, later
	}
	found := differences(merged.total.quantities, other.total.quantities)
	if found == "" && merged.used != nil && other.used != nil {
		found = differences(merged.used.quantities, other.used.quantities)
	}
	if found != "" {
		d.warnings.add("the dumps disagree about %s (%s), as if taken at different moments; the first figure counts", merged.label(), found)
	}
	merged.hostname = cmp.Or(merged.hostname, other.hostname)
	merged.ip = cmp.Or(merged.ip, other.ip)
	merged.domain = cmp.Or(merged.domain, other.domain)
	merged.capabilities = cmp.Or(merged.capabilities, other.capabilities)
	if merged.attributes.Len() == 0 {
		merged.attributes = other.attributes
	}
	// An agent's own /state does not know that the master has deactivated it.
	if merged.state == Active {
		merged.state = other.state
	}
	return &merged
}

func mergeFrameworks(earlier, later *frameworkRecord) *frameworkRecord {
	if earlier.detail > later.detail {
		return earlier
	}
	return later
}

func mergeHolders(earlier, later *holderRecord) *holderRecord {
	if later.includesTasks || earlier.resources.isFull && !later.resources.isFull {
		return earlier
	}
	return later
}

func (d *Dump) mergeRoles(earlier, later roleRecord) roleRecord {
	merged := later
	merged.weight = cmp.Or(later.weight, earlier.weight)
	merged.frameworks = slices.Concat(earlier.frameworks, later.frameworks)
	if later.used == nil || later.usedHasOffers && earlier.used != nil && !earlier.usedHasOffers {
		merged.used, merged.usedHasOffers = earlier.used, earlier.usedHasOffers
	}
	merged.offered = cmp.Or(later.offered, earlier.offered)
	merged.reserved = cmp.Or(later.reserved, earlier.reserved)
	merged.quota = cmp.Or(later.quota, earlier.quota)
	if earlier.weight != nil && *earlier.weight != *merged.weight {
		d.warnings.add("the dumps disagree about the weight of %.80s; the last counts", merged.name)
	}
	if earlier.quota != nil {
		quota := *merged.quota
		quota.consumed = cmp.Or(quota.consumed, earlier.quota.consumed)
		merged.quota = &quota
		if !quota.guarantees.Equal(earlier.quota.guarantees) || !quota.limits.Equal(earlier.quota.limits) {
			d.warnings.add("the dumps disagree about the quota of %.80s; the last counts", merged.name)
		}
	}
	return merged
}

// checkAgents warns of agents that are listed twice, or that use more than they have.
func (d *Dump) checkAgents(ifRepeated string) {
	listed := make(map[string]bool, len(d.agents))
	for _, agent := range d.agents {
		if listed[agent.id] && agent.id != "" {
			d.warnings.add("%s is listed again; %s", agent.label(), ifRepeated)
		}
		listed[agent.id] = true
		if agent.used != nil && !agent.total.quantities.Contains(agent.used.quantities) {
			d.warnings.add("%s uses %.200s more than its total", agent.label(), agent.used.quantities.Sub(agent.total.quantities))
		}
	}
}

// maintenanceWindows returns the window of each agent that has one. As in Mesos,
// a machine is named by its hostname in any case, by its address, or by both.
func (d *Dump) maintenanceWindows() map[*agentRecord]sdk.Unavailability {
	windows := map[*agentRecord]sdk.Unavailability{}
	if !d.says.has(saysMaintenance) {
		// An offer in a reply to GET_STATE carries its agent's window.
		offered := map[string]sdk.Unavailability{}
		for _, holder := range d.holders {
			if !holder.window.IsZero() {
				offered[holder.agent] = holder.window
			}
		}
		for _, agent := range d.agents {
			if window, found := offered[agent.id]; found {
				windows[agent] = window
			}
		}
		return windows
	}
	type machine struct{ hostname, ip string }
	agentsOf := map[machine][]*agentRecord{}
	for _, agent := range d.agents {
		hostname := strings.ToLower(agent.hostname)
		for _, name := range []machine{{hostname, agent.ip}, {hostname, ""}, {"", agent.ip}} {
			agentsOf[name] = append(agentsOf[name], agent)
		}
	}
	delete(agentsOf, machine{})
	for _, record := range d.windows {
		hostname := strings.ToLower(record.hostname)
		agents := agentsOf[machine{hostname, record.ip}]
		if len(agents) == 0 {
			// Without a pid, an agent's address is not known, and its hostname decides.
			agents = slices.DeleteFunc(slices.Clone(agentsOf[machine{hostname, ""}]), func(a *agentRecord) bool { return a.ip != "" })
		}
		if len(agents) == 0 && len(d.agents) > 0 {
			d.warnings.add("the maintenance schedule names the machine %.80q, which has no agent", strings.TrimSpace(record.hostname+" "+record.ip))
		}
		for _, agent := range agents {
			windows[agent] = record.window
		}
	}
	return windows
}
