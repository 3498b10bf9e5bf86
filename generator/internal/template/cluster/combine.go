package cluster

import (
	"cmp"
	"maps"
	"slices"
)

// combine returns all that the dumps say together, as one Dump. It passes over
// nil. Where several describe the same thing, the fullest description counts,
// and among equals the last. The dumps are left as they are.
func combine(dumps []*Dump) *Dump {
	dumps = slices.DeleteFunc(slices.Clone(dumps), func(d *Dump) bool { return d == nil })
	all := newDump()
	all.kind, all.suppressed, all.given = Empty, map[string][]string{}, map[Kind]bool{}
	for _, d := range dumps {
		if slices.Index(kindsInOrder, d.kind) < slices.Index(kindsInOrder, all.kind) && d.kind != "" {
			all.kind = d.kind
		}
		all.says |= d.says
		all.given[d.kind] = true
		if len(d.recovered) > len(all.recovered) {
			all.recovered = d.recovered
		}
		all.eventsLeft += d.eventsLeft
		all.warnings.addAll(d.warnings)

		all.dropReplacedAgents(d.agents)
		all.agents = mergeLists(all.agents, d.agents, (*agentRecord).key, all.mergeAgents)
		all.frameworks = mergeLists(all.frameworks, d.frameworks, func(f *frameworkRecord) string { return f.ID }, mergeFrameworks)
		all.holders = mergeLists(all.holders, d.holders, func(h *holderRecord) holderKey { return h.holderKey }, mergeHolders)
		all.roles = mergeLists(all.roles, d.roles, roleRecord.key, all.mergeRoles)
		if d.kind == Schedule && d.changes.schedule == nil {
			// A schedule is always set as a whole.
			all.windows = d.windows
		}
		all.draining = append(all.draining, d.draining...)
		all.down = append(all.down, d.down...)
		all.settings.domain = cmp.Or(d.settings.domain, all.settings.domain)
		if d.settings.options != nil {
			all.settings.options, all.settings.unmodelled = d.settings.options, d.settings.unmodelled
		}
		maps.Copy(all.unreadable, d.unreadable)
		maps.Copy(all.suppressed, d.suppressed)
	}
	if all.says.has(saysTasks) {
		// The master lists tasks and executors apart, so the agents' own sums would count twice.
		all.holders = slices.DeleteFunc(all.holders, func(h *holderRecord) bool { return h.includesTasks })
	}
	for _, d := range dumps {
		all.roles = mergeLists(all.roles, d.gaugedQuota, roleRecord.key, func(role, gauged roleRecord) roleRecord {
			role.quota = cmp.Or(role.quota, gauged.quota)
			return role
		})
	}
	for _, d := range dumps {
		all.applyChanges(d.changes)
	}
	// From here on the agents are changed, so they must be no longer the dumps' own.
	copies := make([]agentRecord, len(all.agents))
	for i, agent := range all.agents {
		copies[i] = *agent
		all.agents[i] = &copies[i]
	}
	all.doubtUnlistedAgents(dumps)
	all.applyMaintenance()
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
