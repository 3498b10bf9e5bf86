package allocator

import (
	"slices"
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
	agent.filters.add(sub, filter{refused: refused, until: until}, now)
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
	// until is when the last of all expires.
	until time.Time
}

// A filterSet is the filters of one subscription on one agent.
type filterSet struct {
	// The filters have been dropped if generation is not the subscription's.
	generation uint64
	// until is when the last of them expires.
	until time.Time
	// list is in order of expiry. No filter in it covers another, so refusals that
	// repeat do not pile up.
	list []filter
}

func (s *filterSet) isInForce(sub *subscription, now time.Time) bool {
	return now.Before(s.until) && s.generation == sub.filterGeneration
}

// covering returns, of the filters in force that contain all of an offer, the one
// that lasts longest. It returns nil if there is none.
func (f *agentFilters) covering(sub *subscription, offer sdk.Resources, now time.Time) *filter {
	set := f.sets.find(sub)
	if set == nil || !set.isInForce(sub, now) {
		return nil
	}
	for i := len(set.list) - 1; i >= 0 && now.Before(set.list[i].until); i-- {
		if set.list[i].refused.Contains(offer) {
			return &set.list[i]
		}
	}
	return nil
}

func (f *agentFilters) add(sub *subscription, added filter, now time.Time) {
	if f.sets.len() == 0 || added.until.After(f.until) {
		f.until = added.until
	}
	set := f.sets.find(sub)
	if set != nil && set.isInForce(sub, now) {
		set.add(added, now)
		return
	}
	fresh := filterSet{generation: sub.filterGeneration, until: added.until, list: []filter{added}}
	if set != nil {
		*set = fresh
		return
	}
	f.makeRoom(now)
	f.sets.add(sub, fresh)
}

// makeRoom removes the sets that are no longer in force, if the table is full. It
// leaves room for a share of those that are, so that its cost is spread over many calls.
func (f *agentFilters) makeRoom(now time.Time) {
	sets := &f.sets
	if len(sets.values) < cap(sets.values) {
		return
	}
	for place := sets.len() - 1; place >= 0; place-- {
		if !sets.values[place].isInForce(sets.keys[place], now) {
			sets.removeAt(place)
		}
	}
	sets.values = slices.Grow(sets.values, sets.len()/4)
}

func (s *filterSet) add(added filter, now time.Time) {
	if slices.ContainsFunc(s.list, func(old filter) bool { return old.covers(&added) }) {
		return
	}
	s.list = slices.DeleteFunc(s.list, func(old filter) bool { return !now.Before(old.until) || added.covers(&old) })
	place := len(s.list)
	for place > 0 && s.list[place-1].until.After(added.until) {
		place--
	}
	s.list = slices.Insert(s.list, place, added)
	s.until = s.list[len(s.list)-1].until
}

// forgetIfAllExpired gives back the memory of an agent that nobody refuses any more.
func (f *agentFilters) forgetIfAllExpired(now time.Time) {
	if f.sets.len() > 0 && !now.Before(f.until) {
		*f = agentFilters{}
	}
}
