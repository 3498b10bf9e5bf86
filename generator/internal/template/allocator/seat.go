package allocator

import (
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/drf"
)

// A seat is one framework in one role. It lasts while the framework subscribes
// to the role, or has a holding or a filter under it.
type seat struct {
	framework *framework
	role      string
	account   *account
	topLevel  bool // only then does the account's quota bind the seat
	// node is the seat's place in the tree. It is nil unless the framework has
	// been added, and subscribes to the role or holds something under it.
	node *node

	subscribed bool
	terms
	barriers barriers
	hidden   features
	lanes    drf.Lanes // in the queue everyone; none unless the seat is eligible

	stopped bool // by a limit

	holdings []*holding
	occupied int // how many of the holdings are more than filters
	// lastGrant and lastOffer are the same resources, without and with the role.
	lastGrant, lastOffer sdk.Resources
}

// seat returns a framework's seat in a valid role, which it makes if need be.
func (a *Allocator) seat(f *framework, role string) *seat {
	s := f.seats[role]
	if s == nil {
		s = &seat{framework: f, role: role, account: a.account(role), topLevel: topLevel(role) == role}
		s.account.seats++
		f.seats[role] = s
	}
	return s
}

func (a *Allocator) join(s *seat) {
	if s.node == nil {
		s.node = a.tree.AddMember(a.tree.Enter(s.role), s.framework.id)
		s.node.Value = s
	}
}

// review brings the tree into line with a seat that has changed, and forgets
// the seat if nothing is left of it.
func (a *Allocator) review(s *seat) {
	f := s.framework
	if f.added && (s.subscribed || s.occupied > 0) {
		a.join(s)
		a.setEligible(s, s.subscribed && !s.suppressed && !f.inactive)
	} else if s.node != nil {
		a.tree.Remove(s.node)
		s.node, s.lanes = nil, 0
	}
	if s.subscribed || len(s.holdings) > 0 || f.seats[s.role] != s {
		return
	}
	delete(f.seats, s.role)
	s.account.seats--
	a.closeIfIdle(s.account)
	if !f.added && len(f.seats) == 0 {
		delete(a.frameworks, f.id)
	}
}

func (a *Allocator) setEligible(s *seat, eligible bool) {
	var lanes drf.Lanes
	if eligible {
		lanes = s.barriers.lanesPast()
	}
	if lanes&^s.lanes != 0 {
		a.era++
	}
	s.lanes = lanes
	s.enqueue(unlimited)
}

// enqueue puts a seat, if it is eligible, in the queue everyone and in one other.
func (s *seat) enqueue(q queue) {
	if q == unlimited && s.stopped {
		q = everyone
	}
	s.node.SetLanes(s.lanes | q.lanes(s.lanes))
}

// offerOf returns a grant with the seat's role on it. Agents are much alike,
// so it is often the same as the last time.
func (s *seat) offerOf(grant sdk.Resources, hasVolumes bool) sdk.Resources {
	if hasVolumes || !grant.Equal(s.lastGrant) {
		s.lastGrant, s.lastOffer = grant, s.tag(grant)
	}
	return s.lastOffer
}

func (s *seat) tag(r sdk.Resources) sdk.Resources {
	tagged, _ := r.Allocate(s.role) // a seat's role is valid
	return tagged
}
