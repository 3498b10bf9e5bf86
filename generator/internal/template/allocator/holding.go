package allocator

import (
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
)

// A holding is what one seat has on one agent. It lasts while it has resources
// or filters. The resources do not name the seat's role.
type holding struct {
	seat              *seat
	agent             *agent
	offered, launched sdk.Resources
	filters           []filter

	inSeat, inAgent int32 // its places in their lists
}

var nothing sdk.Resources

func (h *holding) held() sdk.Resources { return h.offered.Add(h.launched) }

func (h *holding) isVacant() bool { return h.offered.IsEmpty() && h.launched.IsEmpty() }

// holdings is those of one agent.
type holdings struct {
	list  []*holding
	index map[*seat]*holding // once list has outgrown scanLimit
	// Most agents have one holding. It needs no allocation, and lies with the agent in memory.
	firstList [1]*holding
	first     holding // not in use if it has no seat
}

// scanLimit is how many holdings are quicker to scan than to index.
const scanLimit = 8

func (hs *holdings) find(s *seat) *holding {
	if hs.index != nil {
		return hs.index[s]
	}
	if i := slices.IndexFunc(hs.list, func(h *holding) bool { return h.seat == s }); i >= 0 {
		return hs.list[i]
	}
	return nil
}

// newHolding adds an empty holding for a seat that has none on the agent.
func newHolding(s *seat, g *agent) *holding {
	hs := &g.holdings
	h := &hs.first
	if h.seat != nil {
		h = new(holding)
	} else if hs.list == nil {
		hs.list = hs.firstList[:0]
	}
	*h = holding{seat: s, agent: g, inSeat: int32(len(s.holdings)), inAgent: int32(len(hs.list))}
	s.holdings, hs.list = append(s.holdings, h), append(hs.list, h)
	if hs.index != nil {
		hs.index[s] = h
	} else if len(hs.list) > scanLimit {
		for _, h := range hs.list {
			put(&hs.index, h.seat, h)
		}
	}
	return h
}

// tidy forgets a holding that has nothing left, and then perhaps its seat.
func (a *Allocator) tidy(h *holding) {
	s, hs := h.seat, &h.agent.holdings
	if h.isVacant() && len(h.filters) == 0 {
		s.holdings[len(s.holdings)-1].inSeat, hs.list[len(hs.list)-1].inAgent = h.inSeat, h.inAgent
		s.holdings, hs.list = removeAt(s.holdings, h.inSeat), removeAt(hs.list, h.inAgent)
		delete(hs.index, s)
		*h = holding{}
	}
	if !s.subscribed {
		a.review(s)
	}
}

// removeAt moves the last holding to place i.
func removeAt(list []*holding, i int32) []*holding {
	last := len(list) - 1
	list[i], list[last] = list[last], nil
	return list[:last]
}

// hold adds r to one part of a holding, offered or launched. It leaves what is
// free to the caller.
func (a *Allocator) hold(h *holding, part *sdk.Resources, r sdk.Resources) {
	if h.seat.framework.added {
		a.charge(h, r, h.volumes())
	}
	h.add(part, r)
}

func (h *holding) add(part *sdk.Resources, r sdk.Resources) {
	if h.isVacant() && !r.IsEmpty() {
		h.seat.occupied++
	}
	*part = part.Add(r)
}

// unhold takes r from a part that contains it. It leaves what is free, and
// tidying, to the caller.
func (a *Allocator) unhold(h *holding, part *sdk.Resources, r sdk.Resources) {
	if r.IsEmpty() {
		return
	}
	if *part = without(*part, r); h.isVacant() {
		h.seat.occupied--
	}
	if h.seat.framework.added {
		a.refund(h, r, h.volumes())
	}
}

// without is Sub, but allocates nothing in the usual case that nothing is left.
func without(all, part sdk.Resources) sdk.Resources {
	if all.Equal(part) {
		return nothing
	}
	return all.Sub(part)
}

func (h *holding) volumes() sdk.Resources { return h.offered.Shared().Add(h.launched.Shared()) }

// discard forgets a holding. It leaves what is free to the caller.
func (a *Allocator) discard(h *holding) {
	a.unhold(h, &h.offered, h.offered)
	a.unhold(h, &h.launched, h.launched)
	h.filters = nil
	a.tidy(h)
}

// free makes resources that are no longer held free again.
func (a *Allocator) free(g *agent, r sdk.Resources) {
	if g.overcommitted {
		a.recountFree(g)
	} else {
		a.setFree(g, g.free.Add(r.NonShared()))
	}
}
