package allocator

import (
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/fair/quota"
)

// A subscription is one framework in one role. After the framework has left the
// role, it stays for as long as it has a holding or a filter.
type subscription struct {
	framework *framework
	role      string
	// node is its place in the fair order. It is nil unless the framework has been
	// added, and subscribes to the role or holds something under it.
	node *node
	// holder is its place in the quota ledger.
	holder quota.Holder

	subscribed bool
	terms
	constraints constraintGroups

	holdings holdingSlots
	// model is an earlier offer with many kinds of resource, from which later ones take the role.
	model sdk.Resources
	// wholeOffer is the total of wholeInventory with the role on it.
	wholeInventory *inventory
	wholeOffer     sdk.Resources

	// Its filters are kept by the agents, and count only if they have this generation.
	filterGeneration uint64
	// If hasFilters is true, it may have some until filtersUntil.
	hasFilters   bool
	filtersUntil time.Time
}

func (s *subscription) isEligible() bool {
	return s.subscribed && !s.suppressed && !s.framework.inactive
}

// subscriptionOf returns that of a framework in a valid role, and makes it if need be.
func (a *Allocator) subscriptionOf(framework *framework, role string) *subscription {
	sub := framework.subscriptions[role]
	if sub == nil {
		sub = &subscription{framework: framework, role: role, holder: a.ledger.Open(role)}
		framework.subscriptions[role] = sub
	}
	return sub
}

// join puts a subscription in the fair order, unless it is there.
func (a *Allocator) join(sub *subscription) {
	if sub.node != nil {
		return
	}
	sub.node = a.tree.AddMember(a.tree.Enter(sub.role), sub.framework.id)
	sub.node.Value = sub
	a.shortcuts.subscriptionChanged(sub)
}

// review brings the fair order into line with a subscription that has changed, and
// forgets the subscription if nothing is left of it.
func (a *Allocator) review(sub *subscription) {
	framework := sub.framework
	isMember := sub.subscribed || sub.holdings.len() > 0
	if framework.added && isMember {
		a.join(sub)
		a.shortcuts.subscriptionChanged(sub)
	} else if sub.node != nil {
		a.tree.Remove(sub.node)
		sub.node = nil
	}

	isFiltering := !isMember && sub.hasFilters && a.now().Before(sub.filtersUntil)
	isForgotten := framework.subscriptions[sub.role] != sub
	if isMember || isFiltering || isForgotten {
		return
	}
	delete(framework.subscriptions, sub.role)
	a.ledger.Close(sub.holder)
	if !framework.added && len(framework.subscriptions) == 0 {
		delete(a.frameworks, framework.id)
	}
}

// offerOf returns a grant with the subscription's role on it. Agents that share an
// inventory and are granted whole share the result too.
func (s *subscription) offerOf(granted *portion, from *inventory) sdk.Resources {
	isWhole := granted == &from.total
	if isWhole && from == s.wholeInventory {
		return s.wholeOffer
	}
	offer := s.allocate(granted.resources)
	if offer.Len() >= s.model.Len() {
		s.model = offer
	}
	if isWhole {
		s.wholeInventory, s.wholeOffer = from, offer
	}
	return offer
}

// allocate returns resources with the subscription's role on them.
func (s *subscription) allocate(resources sdk.Resources) sdk.Resources {
	if !s.model.IsEmpty() {
		return resources.AllocateLike(s.model)
	}
	allocated, _ := resources.Allocate(s.role) // A subscription's role is valid.
	return allocated
}
