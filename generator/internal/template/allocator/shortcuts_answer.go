package allocator

import (
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
)

// recentOffers remembers the offers of the latest cycle, which is what most answers
// are about. It spares an answer three steps, and each rests on one fact:
//
//   - Finding the holding. A framework, a role and an agent have one holding at most,
//     so one that has all three is the one that a search would find. Answers tend to
//     come in the order of the offers, so it is looked for where the last one was.
//   - Taking the role off. If a holding's offered part has not changed since a cycle
//     made all of it, then resources identical to that offer are that part.
//   - Making it free. If nothing else has changed what is free since an offer was made,
//     then to give all of it back leaves free what was free before.
type recentOffers struct {
	list []recentOffer
	// answered is the place in list of the offer that the last answer was about.
	answered   int
	prefetcher prefetcher
}

type recentOffer struct {
	// held may since have been forgotten, or used again for something else.
	held *holding
	// resources has the role on it, as the framework was given it.
	resources sdk.Resources
	// freeBefore is what was free on the agent. It counts while the agent's freeChanges is freeAfter.
	freeBefore sdk.Resources
	freeAfter  uint64
}

func (r *recentOffers) reset() {
	clear(r.list)
	r.list = r.list[:0]
	r.answered = 0
}

func (r *recentOffers) makeRoom(offers int) { r.list = slices.Grow(r.list, offers) }

// add notes a new offer, just before it is taken from what is free.
func (r *recentOffers) add(held *holding, resources sdk.Resources) {
	r.list = append(r.list, recentOffer{held, resources, held.agent.free, held.agent.freeChanges + 1})
}

// grow notes what an offer has become by a second grant.
func (r *recentOffers) grow(held *holding, resources sdk.Resources) {
	r.list[held.offerPlace] = recentOffer{held: held, resources: resources}
}

// freeWithout returns what would be free on the agent without a holding's offered part, if that is known.
func (r *recentOffers) freeWithout(held *holding) (free sdk.Resources, isKnown bool) {
	offer := r.offerOf(held)
	if offer == nil || offer.freeAfter != held.agent.freeChanges || held.agent.overcommitted {
		return nothing, false
	}
	return offer.freeBefore, true
}

// offerOf returns the offer that is all of a holding's offered part, or nil.
func (r *recentOffers) offerOf(held *holding) *recentOffer {
	place := int(held.offerPlace)
	if !held.isAsOffered || place >= len(r.list) || r.list[place].held != held {
		return nil
	}
	return &r.list[place]
}

// find returns what the framework holds on the agent under the role of some resources,
// if the last answer or the offer after it was about that. Otherwise it returns nil.
func (r *recentOffers) find(frameworkID, agentID string, allocated sdk.Resources) *holding {
	for place := r.answered; place < min(r.answered+2, len(r.list)); place++ {
		held := r.list[place].held
		if held.agent == nil || held.agent.id != agentID || held.subscription.framework.id != frameworkID {
			continue
		}
		if r.isWholeOffer(held, allocated) {
			return held
		}
		if role, _ := roleOf(allocated); role == held.subscription.role {
			return held
		}
	}
	return nil
}

// noteAnswer notes that an answer is about a holding.
func (r *recentOffers) noteAnswer(held *holding) {
	place := int(held.offerPlace)
	if place == r.answered+1 && place < len(r.list) && place%prefetchBatch == 0 {
		r.prefetcher.fetchOffers(r.list[place:min(place+prefetchBatch, len(r.list))])
	}
	r.answered = place
}

// isWholeOffer reports whether some resources are known to be all that a holding has on offer.
func (r *recentOffers) isWholeOffer(held *holding, allocated sdk.Resources) bool {
	offer := r.offerOf(held)
	return offer != nil && allocated.Identical(offer.resources)
}
