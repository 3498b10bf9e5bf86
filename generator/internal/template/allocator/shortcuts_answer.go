package allocator

import (
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
)

// recentOffers remembers the offers of the latest cycle, which is what most answers
// are about. It spares an answer two steps, and each rests on one fact:
//
//   - Finding the holding. A framework, a role and an agent have one holding at most,
//     so one that has all three is the one that a search would find. Answers tend to
//     come in the order of the offers, so it is looked for where the last one was.
//   - Taking the role off. If a holding's offered part has not changed since a cycle
//     made all of it, then resources identical to that offer are that part.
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
}

func (r *recentOffers) reset() {
	clear(r.list)
	r.list = r.list[:0]
	r.answered = 0
}

func (r *recentOffers) makeRoom(offers int) { r.list = slices.Grow(r.list, offers) }

// record notes an offer that is new, or that has grown.
func (r *recentOffers) record(held *holding, resources sdk.Resources) {
	offer := recentOffer{held, resources}
	if int(held.offerPlace) < len(r.list) {
		r.list[held.offerPlace] = offer
		return
	}
	r.list = append(r.list, offer)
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
	place := int(held.offerPlace)
	return held.isAsOffered && place < len(r.list) && r.list[place].held == held && allocated.Identical(r.list[place].resources)
}
