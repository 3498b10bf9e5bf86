package allocator

import (
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
)

// A filter keeps a subscription from being offered what it has declined on an
// agent, or any part of that.
type filter struct {
	refused sdk.Resources
	until   time.Time
}

// covers reports whether f refuses all that another does, for at least as long.
func (f *filter) covers(other *filter) bool {
	return !f.until.Before(other.until) && f.refused.Contains(other.refused)
}

// These are Mesos's stand-ins for a refusal that is negative or too long.
const (
	defaultRefusal = 5 * time.Second
	longestRefusal = 365 * 24 * time.Hour
)

func (a *Allocator) addFilter(agent *agent, sub *subscription, refused sdk.Resources, refuse time.Duration) {
	if refuse < 0 {
		refuse = defaultRefusal
	}
	now := a.now()
	until := now.Add(max(min(refuse, longestRefusal), a.options.Interval))
	agent.filters.add(sub, filter{refused: refused, until: until}, now, agent.inventory)
	if !sub.hasFilters || until.After(sub.filtersUntil) {
		sub.hasFilters = true
		sub.filtersUntil = until
	}
}

// dropFilters drops a subscription's filters on all agents, without going to each.
func (s *subscription) dropFilters() {
	s.filterGeneration++
	s.hasFilters = false
}

// agentFilters is the filters on one agent. Those that have expired or been dropped
// are ignored, and stay only until their room is needed.
type agentFilters struct {
	sets table[filterSet]
	// lastChecked is the place of the set that was last checked for reuse.
	lastChecked int
	// until is when the last of all expires.
	until time.Time
}

// A filterSet is the filters of one subscription on one agent. No filter in it
// covers another, so refusals that repeat do not pile up.
type filterSet struct {
	// The filters have been dropped if generation is not the subscription's.
	generation uint64
	// longest expires last. Most sets have no other.
	longest filter
	others  *filterList
}

func (s *filterSet) isInForce(sub *subscription, now time.Time) bool {
	return now.Before(s.longest.until) && s.generation == sub.filterGeneration
}

// covering returns, of the filters in force that contain all of an offer, the one
// that lasts longest. It returns nil if there is none.
func (f *agentFilters) covering(sub *subscription, offer sdk.Resources, now time.Time) *filter {
	set := f.sets.find(sub)
	switch {
	case set == nil || !set.isInForce(sub, now):
		return nil
	case set.longest.refused.Contains(offer):
		return &set.longest
	case set.others == nil:
		return nil
	}
	return set.others.covering(offer, now)
}

// add adds a filter on an agent that has the given inventory.
func (f *agentFilters) add(sub *subscription, added filter, now time.Time, on *inventory) {
	if f.sets.len() == 0 || added.until.After(f.until) {
		f.until = added.until
	}
	fresh := filterSet{generation: sub.filterGeneration, longest: added}
	switch set := f.sets.find(sub); {
	case set == nil:
		f.insert(sub, fresh, now)
	case set.isInForce(sub, now):
		set.add(added, now, on)
	default:
		*set = fresh
	}
}

// insert adds a subscription's set, in the place of one of the next two if that is no
// longer in force. The checks go round the table faster than it grows, so it stays
// within a few times the sets that are in force.
func (f *agentFilters) insert(sub *subscription, set filterSet, now time.Time) {
	const tries = 2
	sets := &f.sets
	for range min(tries, sets.len()) {
		f.lastChecked = (f.lastChecked + 1) % sets.len()
		if !sets.values[f.lastChecked].isInForce(sets.keys[f.lastChecked], now) {
			sets.replaceAt(f.lastChecked, sub, set)
			return
		}
	}
	sets.add(sub, set)
}

func (s *filterSet) add(added filter, now time.Time, on *inventory) {
	if s.longest.covers(&added) {
		return
	}
	if s.others == nil && added.covers(&s.longest) {
		s.longest = added
		return
	}
	if s.others == nil {
		s.others = &filterList{sketcher: newSketcher(on.total.resources)}
	}
	s.others.append(s.longest)
	s.others.add(added, now)
	s.longest = s.others.takeLongest()
}

// forgetIfAllExpired gives back the memory of an agent that nobody refuses any more.
func (f *agentFilters) forgetIfAllExpired(now time.Time) {
	if f.sets.len() > 0 && !now.Before(f.until) {
		*f = agentFilters{}
	}
}
