package quota

import (
	"slices"

	"github.com/allot/allot/internal/value/fixed"
	"github.com/allot/allot/internal/value/quantity"
)

// A Bound is what one rule of quota leaves a role.
type Bound struct {
	// Roles are those whose quota it is, sorted.
	Roles []string
	// Next is the most that one cycle grants, and Total the most that any number do.
	Next, Total quantity.Limits
	// Kept is what the rule keeps from the role for guarantees that are not met.
	Kept quantity.Vector
}

// holderFor returns a Holder that decisions treat like one for a valid role. It
// opens no account, and so must not be granted anything.
func (l *Ledger) holderFor(role string) Holder {
	if !l.Nested {
		top := topLevel(role)
		return Holder{account: l.accounts[top], governed: top == role}
	}
	for nested := true; nested; role, nested = parentOf(role) {
		if account := l.accounts[role]; account != nil {
			return Holder{account: account, governed: true}
		}
	}
	return Holder{}
}

// LimitBounds returns what each limit that governs a valid role leaves it, starting with the nearest.
func (c *Cycle) LimitBounds(role string) []Bound {
	var bounds []Bound
	var owed quantity.Vector
	for account := c.ledger.holderFor(role).governor(); account != nil; account = account.parent {
		owed.Add(&account.open)
		if account.limits.IsEmpty() {
			continue
		}
		var items []quantity.Item
		var kept quantity.Builder
		for name := range account.limits.All() {
			limit := account.leaves(name, owed.Get(name))
			items = append(items, quantity.Item{Name: name, Amount: limit.Left})
			kept.Add(name, limit.Kept)
		}
		left := quantity.LimitsOf(items...)
		bounds = append(bounds, Bound{Roles: []string{account.role}, Next: left, Total: left, Kept: kept.Vector()})
	}
	return bounds
}

// HeadroomBound returns what the guarantees of others leave a valid role, and
// whether they keep anything from it.
func (c *Cycle) HeadroomBound(role string) (Bound, bool) {
	holder := c.ledger.holderFor(role)
	var owed quantity.Vector
	for account := holder.governor(); account != nil; account = account.parent {
		owed.Add(&account.open)
	}
	// In a flat ledger, a grant to a nested role is not owed. It does lower the need of
	// its top-level role once the cycle ends, and so as much becomes spare again.
	var regained quantity.Vector
	if holder.account != nil && !holder.governed {
		regained = holder.account.need
	}

	bound := Bound{Kept: c.Need}
	bound.Kept.Sub(&owed)
	var next, total []quantity.Item
	for name := range bound.Kept.All() {
		left := fixed.Add(owed.Get(name), c.Spare(name))
		next = append(next, quantity.Item{Name: name, Amount: left})
		if left > 0 {
			left = fixed.Add(left, regained.Get(name))
		}
		total = append(total, quantity.Item{Name: name, Amount: left})
	}
	bound.Next, bound.Total = quantity.LimitsOf(next...), quantity.LimitsOf(total...)

	for _, account := range c.ledger.cluster.guaranteed {
		isAllOwed := account.role == topLevel(role) && owed.Contains(&account.need)
		if !account.need.IsEmpty() && !isAllOwed {
			bound.Roles = append(bound.Roles, account.role)
		}
	}
	slices.Sort(bound.Roles)
	return bound, !bound.Kept.IsEmpty()
}
