package sdk

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// MergeOffers returns one Offer that holds all of the given ones, so that a task
// can take from several. One ACCEPT call then names all of its [Offer.IDs].
//
// The result has the first offer's [Policy]. Where the offers describe their
// agent differently, the first that says anything is believed. As for a master,
// it is an error if they differ in agent, framework or role, or if an id repeats.
func MergeOffers(offers ...Offer) (Offer, error) {
	switch len(offers) {
	case 0:
		return Offer{}, nil
	case 1:
		return offers[0], nil
	}
	if err := checkMergeable(offers); err != nil {
		return Offer{}, fmt.Errorf("merge offers: %w", err)
	}
	merged := terms{role: offers[0].Role(), policy: offers[0].given().policy, origin: &origin{}}
	var entries []entry
	for _, offer := range offers {
		entries = append(entries, offer.settled().entries...)
		merged.executors = append(merged.executors, offer.given().executors...)
		merged.history = merged.history.plus(offer.given().history)
		merged.origin.include(offer.origin())
	}
	merged.executors = distinctExecutors(merged.executors)
	return newOffer(collect(entries), merged), nil
}

// GroupOffers merges the offers of each agent, framework and role, as
// [MergeOffers] does, and returns them in the order in which each first appears.
// An offer that names no agent stays alone. It is an error if an id repeats in a group.
func GroupOffers(offers ...Offer) ([]Offer, error) {
	type groupKey struct{ agent, framework, role string }
	positions := make(map[groupKey]int, len(offers))
	groups := make([][]Offer, 0, len(offers))
	for i, offer := range offers {
		key := groupKey{offer.AgentID(), offer.FrameworkID(), offer.Role()}
		if at, seen := positions[key]; seen && key.agent != "" {
			groups[at] = append(groups[at], offer)
			continue
		}
		positions[key] = len(groups)
		groups = append(groups, offers[i:i+1:i+1]) // The capacity keeps append off the caller's array.
	}
	merged := make([]Offer, len(groups))
	for i, group := range groups {
		offer, err := MergeOffers(group...)
		if err != nil {
			return nil, err
		}
		merged[i] = offer
	}
	return merged, nil
}

func checkMergeable(offers []Offer) error {
	first := offers[0]
	seen := map[string]bool{}
	for _, offer := range offers {
		differ := func(what, a, b string) error {
			return fmt.Errorf("offer %.80q has the %s %.80q, but offer %.80q has %.80q", first.ID(), what, a, offer.ID(), b)
		}
		switch {
		case offer.AgentID() != first.AgentID():
			return differ("agent", first.AgentID(), offer.AgentID())
		case offer.FrameworkID() != first.FrameworkID():
			return differ("framework", first.FrameworkID(), offer.FrameworkID())
		case offer.Role() != first.Role():
			return differ("role", first.Role(), offer.Role())
		}
		for _, id := range offer.origin().ids {
			if seen[id] {
				return fmt.Errorf("offer %.80q is given twice", id)
			}
			seen[id] = true
		}
	}
	return nil
}

// include adds other's ids to an origin that is still being built, and fills in what it lacks.
func (from *origin) include(other *origin) {
	from.ids = append(from.ids, other.ids...)
	from.framework = other.framework
	from.agent = other.agent
	from.hostname = cmp.Or(from.hostname, other.hostname)
	from.domain = cmp.Or(from.domain, other.domain)
	if from.attributes.Len() == 0 {
		from.attributes = other.attributes
	}
	if from.unavailability.IsZero() {
		from.unavailability = other.unavailability
	}
}

// distinctExecutors sorts executors by id, in place. Of those with one id it
// keeps one, with known resources if there is such a one.
func distinctExecutors(executors []runningExecutor) []runningExecutor {
	slices.SortStableFunc(executors, func(a, b runningExecutor) int {
		return cmp.Or(strings.Compare(a.id, b.id), b.resources.Len()-a.resources.Len())
	})
	return slices.CompactFunc(executors, func(a, b runningExecutor) bool { return a.id == b.id })
}
