package suite

import (
	"slices"
	"strings"

	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/allocator"
)

// An allocRound is the quantities that a cycle starts by working out.
type allocRound struct {
	consumed   map[string]sdk.ResourceQuantities
	need, room sdk.ResourceQuantities
}

func (l *allocLiteral) free(agent string) sdk.Resources {
	free := l.agents[agent].total
	for k, h := range l.holdings {
		if k.agent == agent {
			free = free.Sub(h.all().NonShared().Unallocate())
		}
	}
	return free
}

func (l *allocLiteral) consumed(role string) sdk.ResourceQuantities {
	reserved := l.totalOf(func(r sdk.Resources) sdk.Resources { return r.ReservedToSubtree(role) })
	return reserved.Add(l.charge(func(k allocKey) bool { return allocWithin(k.role, role) }, allocPlain))
}

func (l *allocLiteral) round() *allocRound {
	r := &allocRound{consumed: map[string]sdk.ResourceQuantities{}}
	for role, quota := range l.quotas {
		r.consumed[role] = l.consumed(role)
		r.need = r.need.Add(quota.Guarantees.Sub(r.consumed[role]))
	}
	every := func(allocKey) bool { return true }
	idleReserved := l.totalOf(sdk.Resources.Reserved).Sub(l.charge(every, sdk.Resources.Reserved))
	r.room = l.totalOf(allocAll).Sub(l.charge(every, allocAll)).Sub(idleReserved)
	for agent := range l.agents {
		r.room = r.room.Sub(l.free(agent).Revocable().ScalarQuantities())
	}
	return r
}

func (l *allocLiteral) cycle(all []string) (offers []allocator.Offer) {
	r := l.round()
	for stage := 1; stage <= 2; stage++ {
		agents := slices.DeleteFunc(slices.Clone(all), func(id string) bool { return l.agents[id].inactive })
		if l.shuffle != nil {
			l.shuffle(len(agents), func(i, j int) { agents[i], agents[j] = agents[j], agents[i] })
		}
		for _, agent := range agents {
			for _, role := range allocWalk(".", l.share, l.counters) {
				if stage == 1 && l.quotas[role] == nil {
					continue
				}
				for _, framework := range l.frameworkOrder(role) {
					offers = l.grant(r, stage, allocKey{framework, role, agent}, offers)
				}
			}
		}
	}
	return offers
}

func (l *allocLiteral) grant(r *allocRound, stage int, k allocKey, offers []allocator.Offer) []allocator.Offer {
	core, extra, candidate := l.try(r, stage, k)
	if candidate.IsEmpty() {
		return offers
	}
	granted, _ := candidate.Allocate(k.role)
	l.holdings[k] = allocHolding{l.holdings[k].offered.Add(granted), l.holdings[k].launched}
	l.count(k)
	r.room, r.need = r.room.Sub(core.Add(extra)), r.need.Sub(core)
	r.consumed[k.role] = r.consumed[k.role].Add(core).Add(extra)
	for i, o := range offers {
		if k == (allocKey{o.Framework, o.Role, o.Agent}) {
			offers[i].Resources = o.Resources.Add(granted)
			return offers
		}
	}
	return append(offers, allocator.Offer{Framework: k.framework, Role: k.role, Agent: k.agent, Resources: granted})
}

// try returns an empty candidate to give up.
func (l *allocLiteral) try(r *allocRound, stage int, k allocKey) (_, _ sdk.ResourceQuantities, candidate sdk.Resources) {
	var none sdk.ResourceQuantities
	f, quota := l.frameworks[k.framework], l.quotas[k.role]
	if l.barred(k) {
		return none, none, candidate
	}
	visible := l.free(k.agent).AllocatableTo(k.role).Filter(func(r sdk.Resource) bool {
		return (!r.IsRevocable() || f.has("REVOCABLE_RESOURCES")) && (!r.IsShared() || f.has("SHARED_RESOURCES")) &&
			(!r.IsReserved() || f.has("RESERVATION_REFINEMENT") || len(r.Reservations()) < 2)
	})
	var core sdk.Resources
	extra := allocPlain(visible)
	rest := visible.Sub(extra)
	if stage == 1 {
		core = allocChop(extra, allocOnly(quota.Guarantees.Sub(r.consumed[k.role])))
		if core.IsEmpty() {
			return none, none, candidate
		}
		extra = extra.Sub(core)
	}
	if quota != nil {
		extra = allocChop(extra, quota.Limits.Sub(r.consumed[k.role]).Sub(core.Quantities()).Get)
	}
	if !r.need.IsEmpty() {
		extra = allocChop(extra, allocOnly(r.room.Sub(r.need)))
	}
	if all := core.Add(extra).Add(rest); l.acceptable(k, all) {
		candidate = all
	}
	return core.Quantities(), extra.Quantities(), candidate
}

func (l *allocLiteral) barred(k allocKey) bool {
	f, g := l.frameworks[k.framework], l.agents[k.agent]
	return l.options.FilterGPUs && !g.total.Named("gpus").IsEmpty() && !f.has("GPU_RESOURCES") ||
		g.Region != "" && g.Region != l.options.Region && !f.has("REGION_AWARE") ||
		f.has("MULTI_ROLE") && !g.has("MULTI_ROLE") ||
		strings.Contains(k.role, "/") && !g.has("HIERARCHICAL_ROLE")
}

func (l *allocLiteral) acceptable(k allocKey, candidate sdk.Resources) bool {
	minimum, own := l.frameworks[k.framework].Minimum[k.role]
	if !own {
		minimum = l.options.Minimum
	}
	return (len(minimum) == 0 || slices.ContainsFunc(minimum, candidate.Quantities().Contains)) &&
		!slices.ContainsFunc(l.filters, func(f allocFilter) bool { return f.allocKey == k && f.refused.Contains(candidate) })
}

// allocOnly is a budget in which a missing name is zero.
func allocOnly(q sdk.ResourceQuantities) func(string) (float64, bool) {
	return func(name string) (float64, bool) { return q.Get(name), true }
}

func allocChop(r sdk.Resources, budget func(name string) (float64, bool)) (kept sdk.Resources) {
	for one := range r.All() {
		if amount, bounded := budget(one.Name()); bounded {
			all, _ := sdk.QuantitiesFromMap(map[string]float64{one.Name(): amount})
			one, _ = one.Shrink(all.Sub(kept.Quantities()).Get(one.Name())) // nothing, if it cannot be cut
		}
		kept = kept.Add(sdk.Of(one))
	}
	return kept
}
