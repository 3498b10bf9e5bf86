package quota

import (
	"iter"
	"strings"

	"github.com/allot/allot/internal/value/quantity"
)

// A Ledger has an account for each role that has quota, consumes any, or has a
// [Holder]. The zero Ledger is flat and empty, and must not be copied once used.
// The methods that only report may run at the same time as each other.
type Ledger struct {
	// Nested lets any role have quota, which then governs its subtree. Set it
	// before any other use.
	Nested bool

	accounts map[string]*account
	// cluster stands above the top-level accounts and sums their guarantees and
	// their need. It is not their parent, since it has no quota and consumes nothing.
	cluster childSums
	// overflowed says that the top-level guarantees have at some time added up to
	// more than an amount can hold, so that the running sums in cluster are inexact.
	overflowed bool

	// These sums over the cluster say how much of what is not held is not plain.
	reserved      quantity.Vector
	heldReserved  quantity.Vector
	freeRevocable quantity.Vector

	// miscounted lists the accounts in which the running cycle counts something other
	// than what they consume.
	miscounted []*account
	loosening  uint64
}

// A Holder stands for whoever holds resources under one role.
type Holder struct {
	account *account
	// governed is false for a nested role in a flat ledger. What it holds counts in
	// its top-level role's account, but that role's quota does not apply to it.
	governed bool
}

// A Usage is the scalars of some held resources, as far as quota cares for them.
type Usage struct {
	Plain, Reserved quantity.Vector
}

// Open returns a Holder for a valid role. Its account lasts at least until [Ledger.Close].
func (l *Ledger) Open(role string) Holder {
	account := l.accountFor(role)
	account.holders++
	return Holder{account: account, governed: account.role == role}
}

// Close ends the use of a Holder, which must hold nothing.
func (l *Ledger) Close(holder Holder) {
	holder.account.holders--
	l.forgetIfUnused(holder.account)
}

// Hold records resources that a holder has come by outside a cycle.
func (l *Ledger) Hold(holder Holder, usage *Usage) {
	l.heldReserved.Add(&usage.Reserved)
	l.consume(holder.account, &usage.Plain)
}

// Release undoes [Ledger.Hold] or [Cycle.Grant].
func (l *Ledger) Release(holder Holder, usage *Usage) {
	l.heldReserved.Sub(&usage.Reserved)
	l.giveBack(holder.account, &usage.Plain)
}

// Reserve records scalars that some agent has reserved for a valid role.
func (l *Ledger) Reserve(role string, amounts *quantity.Vector) {
	account := l.accountFor(role)
	l.reserved.Add(amounts)
	l.consume(account, amounts)
	l.forgetIfUnused(account)
}

// Unreserve undoes [Ledger.Reserve].
func (l *Ledger) Unreserve(role string, amounts *quantity.Vector) {
	account := l.accountFor(role)
	l.reserved.Sub(amounts)
	l.giveBack(account, amounts)
	l.forgetIfUnused(account)
}

// ReplaceFreeRevocable records a change in the revocable scalars that are free on one agent.
func (l *Ledger) ReplaceFreeRevocable(before, after *quantity.Vector) {
	l.freeRevocable.Sub(before)
	l.freeRevocable.Add(after)
}

// Loosening returns a number that changes whenever some holder's limits may have
// come to allow more than they did.
func (l *Ledger) Loosening() uint64 { return l.loosening }

func (l *Ledger) consume(from *account, amounts *quantity.Vector) {
	for account := from; account != nil; account = account.parent {
		account.consumed.Add(amounts)
		if account.hasQuota {
			l.recount(account)
		}
	}
}

func (l *Ledger) giveBack(from *account, amounts *quantity.Vector) {
	for account := from; account != nil; account = account.parent {
		account.consumed.Sub(amounts)
		if account.hasQuota {
			l.recount(account)
			l.loosening++
		}
	}
}

// accountFor returns the account that a role's consumption goes to first, and
// makes it and its ancestors if need be.
func (l *Ledger) accountFor(role string) *account {
	if !l.Nested {
		role = topLevel(role)
	}
	if found := l.accounts[role]; found != nil {
		return found
	}
	made := &account{role: role}
	if parentRole, nested := parentOf(role); nested {
		l.accountFor(parentRole).adopt(made)
	}
	if l.accounts == nil {
		l.accounts = map[string]*account{}
	}
	l.accounts[role] = made
	return made
}

func (l *Ledger) forgetIfUnused(from *account) {
	for account := from; account != nil && account.isUnused(); account = account.parent {
		delete(l.accounts, account.role)
		if account.parent != nil {
			delete(account.parent.children, account)
		}
	}
}

func topLevel(role string) string {
	top, _, _ := strings.Cut(role, "/")
	return top
}

func parentOf(role string) (parent string, nested bool) {
	slash := strings.LastIndexByte(role, '/')
	if slash < 0 {
		return "", false
	}
	return role[:slash], true
}

// A Status is one role's account.
type Status struct {
	Guarantees quantity.Vector
	Limits     quantity.Limits
	Consumed   quantity.Vector
	// Need is what is held back for the guarantees of the role and those below it.
	Need quantity.Vector
}

// Status reports on a role. In a flat ledger, that of a nested role is zero.
func (l *Ledger) Status(role string) Status {
	account := l.accounts[role]
	if account == nil {
		return Status{}
	}
	return Status{Guarantees: account.guarantees, Limits: account.limits, Consumed: account.consumed, Need: account.need}
}

// Roles yields the roles that have quota or consume any, in no order.
func (l *Ledger) Roles() iter.Seq[string] {
	return func(yield func(string) bool) {
		for role, account := range l.accounts {
			if (account.hasQuota || !account.consumed.IsEmpty()) && !yield(role) {
				return
			}
		}
	}
}

// Needy yields the top-level roles for whose subtrees something is held back.
func (l *Ledger) Needy() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, account := range l.cluster.guaranteed {
			if !account.need.IsEmpty() && !yield(account.role) {
				return
			}
		}
	}
}

// Guaranteed returns the sum of the top-level roles' guarantees.
func (l *Ledger) Guaranteed() quantity.Vector {
	if l.overflowed {
		return l.cluster.afresh().guarantees
	}
	return l.cluster.guarantees
}

// need returns the sum of the top-level roles' need.
func (l *Ledger) need() quantity.Vector {
	if l.overflowed {
		return l.cluster.afresh().need
	}
	return l.cluster.need
}

// Neediest returns the role for which most of one resource is held back, or ""
// if none is.
func (l *Ledger) Neediest(name string) string {
	role, open := "", int64(0)
	account := l.cluster.neediest(name)
	for account != nil && account.need.Get(name) > open {
		role, open = account.role, account.open.Get(name)
		account = account.below.neediest(name)
	}
	return role
}
