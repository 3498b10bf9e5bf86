package cluster

import (
	"cmp"
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
)

// A drainQuota keeps an allocator in step with a drain, to ask it for each role's
// room. If the cluster has no quota, its allocator is nil and it does nothing.
type drainQuota struct {
	allocator *allocator.Allocator
	// charged is what the moves of the present batch have been offered so far.
	charged sdk.ResourceQuantities
}

func newDrainQuota(c *Cluster) (q *drainQuota, err error) {
	q = &drainQuota{}
	if len(c.quotaConfigs()) > 0 {
		q.allocator, err = c.allocatorWithoutOffers(c.Options)
	}
	return q, err
}

// offer returns a landing as the allocator holds it.
func (l landing) offer() allocator.Offer {
	role := cmp.Or(l.unit.role, "*")
	return allocator.Offer{Framework: cmp.Or(l.unit.framework, UnknownFramework), Role: role, Agent: l.to.ID, Resources: allocated(l.taken, role)}
}

// remove takes a host down. As in Mesos, its reservations and its part of the headroom go with it.
func (q *drainQuota) remove(h *host) error {
	if q.allocator == nil {
		return nil
	}
	return q.allocator.RemoveAgent(h.ID)
}

func (q *drainQuota) allowanceFor(u *unit) (allowance, error) {
	if q.allocator == nil {
		return allowance{}, nil
	}
	room, err := q.allocator.Room(cmp.Or(u.role, "*"))
	return allowance{room.Next, room.Total}, err
}

func (q *drainQuota) hold(l landing) error {
	if q.allocator == nil {
		return nil
	}
	return q.allocator.AddOffer(l.offer())
}

// keepsEarlierMoves reports whether the batch's earlier moves would still be offered, now
// that another host is down. That is sure if the guarantees are still covered.
func (q *drainQuota) keepsEarlierMoves() bool {
	if q.charged.IsEmpty() {
		return true
	}
	headroom := q.allocator.Headroom()
	uncovered := headroom.Unmet.Sub(headroom.Free)
	return uncovered.Sub(q.charged).Equal(uncovered)
}

// restore undoes remove, and hold for the landings.
func (q *drainQuota) restore(h *host, landings []landing) error {
	if q.allocator == nil {
		return nil
	}
	for _, l := range landings {
		offer := l.offer()
		if err := q.allocator.Decline(offer.Framework, offer.Agent, offer.Resources, 0); err != nil {
			return err
		}
	}
	return h.addTo(q.allocator)
}

// commit notes a landing on its host, so that restoring that host brings it back too.
func (q *drainQuota) commit(l landing) {
	if q.allocator == nil {
		return
	}
	offer := l.offer()
	l.to.Executors = append(slices.Clip(l.to.Executors), Holder{Framework: offer.Framework, Role: offer.Role, Resources: offer.Resources})
	q.charged = q.charged.Add(allocator.QuotaCharge(l.taken))
}

func (q *drainQuota) endBatch(batch []*host) error {
	q.charged = sdk.ResourceQuantities{}
	for i := 0; i < len(batch) && q.allocator != nil; i++ {
		if err := batch[i].addTo(q.allocator); err != nil {
			return err
		}
	}
	return nil
}
