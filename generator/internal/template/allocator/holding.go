package allocator

import (
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
)

// A holding is what one subscription has on one agent. It lasts while that is anything.
type holding struct {
	subscription *subscription
	agent        *agent
	// parts do not name the subscription's role.
	parts [2]sdk.Resources
	// place is the holding's slot in subscription.holdings.
	place int32
	// offerPlace is the index of its offer among those of the cycle with the number offerCycle.
	offerPlace int32
	offerCycle uint64
	// isAsOffered says that the offered part is that offer, no more and no less.
	isAsOffered bool
}

// A part of a holding is what is on offer, or what tasks use.
type part uint8

const (
	offered part = iota
	launched
)

func (h *holding) all() sdk.Resources { return h.parts[offered].Add(h.parts[launched]) }

func (h *holding) isEmpty() bool { return h.parts[offered].IsEmpty() && h.parts[launched].IsEmpty() }

func (h *holding) sharedVolumes() sdk.Resources {
	return h.parts[offered].Shared().Add(h.parts[launched].Shared())
}

func (h *holding) add(to part, resources sdk.Resources) {
	h.parts[to] = h.parts[to].Add(resources)
	h.isAsOffered = false
}

func (h *holding) remove(from part, resources sdk.Resources) {
	h.parts[from] = without(h.parts[from], resources)
	h.isAsOffered = false
}

// findHolding returns what a subscription has on the agent, or nil.
func (a *agent) findHolding(sub *subscription) *holding {
	if found := a.holdings.find(sub); found != nil {
		return *found
	}
	return nil
}

// listHoldings returns a new list, which stays whole while holdings come and go.
func (a *agent) listHoldings() []*holding { return slices.Clone(a.holdings.values) }

// holdingOf returns what a subscription has on an agent. If that is nothing it
// makes an empty holding, which the caller must fill.
func (a *Allocator) holdingOf(sub *subscription, agent *agent) *holding {
	if found := agent.findHolding(sub); found != nil {
		return found
	}
	made := &agent.inlineHolding
	if made.subscription != nil {
		made = a.newHolding()
	}
	if agent.holdings.keys == nil {
		agent.holdings.keys = agent.inlineKey[:0]
		agent.holdings.values = agent.inlineValue[:0]
	}
	made.subscription = sub
	made.agent = agent
	made.place = sub.holdings.add(made)
	agent.holdings.add(sub, made)
	return made
}

// newHolding returns a zero holding, and reuses one that was forgotten if it can.
func (a *Allocator) newHolding() *holding {
	last := len(a.spareHoldings) - 1
	if last < 0 {
		return new(holding)
	}
	spare := a.spareHoldings[last]
	a.spareHoldings = a.spareHoldings[:last]
	return spare
}

// forgetIfEmpty forgets a holding that has nothing left, and then perhaps its subscription.
func (a *Allocator) forgetIfEmpty(held *holding) {
	if !held.isEmpty() {
		return
	}
	sub, agent := held.subscription, held.agent
	agent.holdings.removeAt(agent.holdings.place(sub))
	sub.holdings.remove(held.place)

	*held = holding{}
	if held != &agent.inlineHolding {
		a.spareHoldings = append(a.spareHoldings, held)
	}
	if !sub.subscribed {
		a.review(sub)
	}
}

// hold adds resources to one part of a holding. It leaves what is free to the caller.
func (a *Allocator) hold(held *holding, to part, resources sdk.Resources) {
	held.add(to, resources)
	if held.subscription.framework.added {
		a.chargeOutsideCycle(held, resources)
	}
}

// unhold takes resources from a part that contains them. It leaves what is free,
// and forgetting the holding, to the caller.
func (a *Allocator) unhold(held *holding, from part, resources sdk.Resources) {
	held.remove(from, resources)
	if held.subscription.framework.added && !resources.IsEmpty() {
		a.refundOutsideCycle(held, resources)
	}
}

// discard forgets a holding. It leaves what is free to the caller.
func (a *Allocator) discard(held *holding) {
	a.unhold(held, offered, held.parts[offered])
	a.unhold(held, launched, held.parts[launched])
	a.forgetIfEmpty(held)
}

// holdingSlots has the holdings of one subscription. One that goes leaves its slot
// to the next that comes, so that no other has to move.
type holdingSlots struct {
	slots []*holding
	empty []int32
}

func (s *holdingSlots) len() int { return len(s.slots) - len(s.empty) }

// list returns a new list, which stays whole while holdings come and go.
func (s *holdingSlots) list() []*holding {
	return slices.DeleteFunc(slices.Clone(s.slots), func(held *holding) bool { return held == nil })
}

func (s *holdingSlots) add(held *holding) (slot int32) {
	if len(s.empty) == 0 {
		s.slots = append(s.slots, held)
		return int32(len(s.slots) - 1)
	}
	slot = s.empty[len(s.empty)-1]
	s.empty = s.empty[:len(s.empty)-1]
	s.slots[slot] = held
	return slot
}

func (s *holdingSlots) remove(slot int32) {
	s.slots[slot] = nil
	s.empty = append(s.empty, slot)
	if s.len() == 0 {
		s.slots, s.empty = s.slots[:0], s.empty[:0]
	}
}
