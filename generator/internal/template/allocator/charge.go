package allocator

import (
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/fair/quota"
)

// A payer pays once for each shared volume that it holds on an agent. It is a
// subscription, or if framework is nil, a role. A role's ancestors pay what it does.
type payer struct {
	agent     *agent
	role      string
	framework *framework
}

// charge adds what a holding has gained to the shares of its subscription and its
// roles. It returns what the caller must count toward quota.
func (a *Allocator) charge(held *holding, gained *portion) *quota.Usage {
	forFramework, forRole := gained, gained
	if gained.hasShared {
		forFramework, forRole = payable(held, gained.resources, a.sharedCopies.Hold)
	}
	leaf := held.subscription.node
	a.tree.Charge(leaf, &forFramework.scalars)
	for role := leaf.Parent(); role != nil; role = role.Parent() {
		a.tree.Charge(role, &forRole.scalars)
	}
	return &forRole.Usage
}

// refund undoes charge.
func (a *Allocator) refund(held *holding, lost *portion) *quota.Usage {
	forFramework, forRole := lost, lost
	if lost.hasShared {
		forFramework, forRole = payable(held, lost.resources, a.sharedCopies.Release)
	}
	leaf := held.subscription.node
	a.tree.Refund(leaf, &forFramework.scalars)
	for role := leaf.Parent(); role != nil; role = role.Parent() {
		a.tree.Refund(role, &forRole.scalars)
	}
	return &forRole.Usage
}

// payable records a change of copies for both of a holding's payers, and returns
// the part of it that each pays for.
func payable(held *holding, changed sdk.Resources, record func(payer, sdk.Resources) sdk.Resources) (forFramework, forRole *portion) {
	sub := held.subscription
	forFramework, forRole = new(portion), new(portion)
	forFramework.measure(record(payer{held.agent, sub.role, sub.framework}, changed))
	forRole.measure(record(payer{held.agent, sub.role, nil}, changed))
	return forFramework, forRole
}

// chargeOutsideCycle counts what a holding has gained toward shares and quota.
func (a *Allocator) chargeOutsideCycle(held *holding, resources sdk.Resources) {
	var gained portion
	gained.measure(resources)
	a.ledger.Hold(held.subscription.holder, a.charge(held, &gained))
}

// refundOutsideCycle undoes a grant, or chargeOutsideCycle.
func (a *Allocator) refundOutsideCycle(held *holding, resources sdk.Resources) {
	var lost portion
	lost.measure(resources)
	a.ledger.Release(held.subscription.holder, a.refund(held, &lost))
}
