package quota

import (
	"slices"

	"github.com/allot/allot/internal/value/quantity"
)

// An account is one role's quota, and what its subtree consumes.
type account struct {
	parent     *account // It is nil for a top-level role.
	hasQuota   bool
	miscounted bool // It is listed in Ledger.miscounted.
	consumed   quantity.Vector

	role     string
	children map[*account]struct{}
	holders  int

	// The remaining fields are kept up only while the account has quota.
	guarantees quantity.Vector
	limits     quantity.Limits
	// counted is the consumption that decisions go by. It equals consumed except
	// during a cycle, when it follows the rules of [Cycle.Grant].
	counted quantity.Vector
	// The package comment defines open and need.
	open, need quantity.Vector
	below      childSums
}

// childSums adds up the accounts directly below one role, or the top-level ones.
type childSums struct {
	guaranteed       []*account // These are the children that have guarantees.
	guarantees, need quantity.Vector
}

func (a *account) adopt(child *account) {
	if a.children == nil {
		a.children = map[*account]struct{}{}
	}
	a.children[child] = struct{}{}
	child.parent = a
}

func (a *account) isUnused() bool {
	return a.holders == 0 && !a.hasQuota && len(a.children) == 0 && a.consumed.IsEmpty()
}

// sumsAbove returns the sums that an account is a part of.
func (l *Ledger) sumsAbove(account *account) *childSums {
	if account.parent == nil {
		return &l.cluster
	}
	return &account.parent.below
}

// recount makes decisions go by what an account really consumes. The caller must
// then do the same for its ancestors, or at least update their need.
func (l *Ledger) recount(account *account) {
	account.counted = account.consumed
	l.updateNeed(account)
}

// updateNeed works out an account's need again, and passes the change on to the
// sums above it.
func (l *Ledger) updateNeed(account *account) {
	above := l.sumsAbove(account)
	above.need.Sub(&account.need)

	account.open = account.guarantees
	account.open.Sub(&account.counted)
	account.open.Sub(&account.below.need)
	account.need = account.open
	account.need.Add(&account.below.need)

	above.need.Add(&account.need)
}

// replaceQuota gives an account other quota, and brings all that follows from it up to date.
func (l *Ledger) replaceQuota(changed *account, guarantees quantity.Vector, limits quantity.Limits) {
	above := l.sumsAbove(changed)
	if !changed.guarantees.IsEmpty() {
		above.guarantees.Sub(&changed.guarantees)
		place := slices.Index(above.guaranteed, changed)
		above.guaranteed = slices.Delete(above.guaranteed, place, place+1)
	}
	if !guarantees.IsEmpty() {
		l.overflowed = l.overflowed || !above.guarantees.CanAdd(&guarantees)
		above.guarantees.Add(&guarantees)
		above.guaranteed = append(above.guaranteed, changed)
	}

	changed.guarantees = guarantees
	changed.limits = limits
	changed.hasQuota = !guarantees.IsEmpty() || !limits.IsEmpty()
	for account := changed; account != nil; account = account.parent {
		l.recount(account)
	}
}

// afresh returns the sums as they follow from the children.
func (s *childSums) afresh() childSums {
	var sums childSums
	for _, child := range s.guaranteed {
		sums.guarantees.Add(&child.guarantees)
		sums.need.Add(&child.need)
	}
	return sums
}

// neediest returns the child that needs most of one resource, or nil if none needs any.
func (s *childSums) neediest(name string) *account {
	var found *account
	var most int64
	for _, child := range s.guaranteed {
		need := child.need.Get(name)
		if need > most || need == most && found != nil && child.role < found.role {
			found, most = child, need
		}
	}
	return found
}
