package quota

import (
	"slices"

	"github.com/allot/allot/internal/value/fixed"
	"github.com/allot/allot/internal/value/quantity"
)

// Unlimited is the amount that stands for no bound.
const Unlimited = fixed.Max

// A Cycle says what quota allows during one allocation cycle. What it allows a
// holder never grows while the cycle lasts.
//
// Until the first [Cycle.Grant] it has changed nothing, and may be dropped. After
// that, the ledger must not be changed in any other way before [Cycle.End].
type Cycle struct {
	ledger *Ledger
	// Need is what is held back for guarantees.
	Need quantity.Vector
	// Room is the plain resources that are free, as Mesos works them out. It is less
	// if an agent is overcommitted, or a shared volume is held under several roles.
	Room quantity.Vector
}

// Begin starts a cycle in a cluster with the given total of scalars, of which so much is held.
func (l *Ledger) Begin(total, held quantity.Vector) Cycle {
	idleReserved := l.reserved
	idleReserved.Sub(&l.heldReserved)

	room := total
	room.Sub(&held)
	room.Sub(&idleReserved)
	room.Sub(&l.freeRevocable)
	return Cycle{ledger: l, Need: l.need(), Room: room}
}

// Binds reports whether limits or headroom may keep anything from a holder.
func (c *Cycle) Binds(holder Holder) bool {
	if !c.Need.IsEmpty() {
		return true
	}
	for account := holder.governor(); account != nil; account = account.parent {
		if account.hasQuota && !account.limits.IsEmpty() {
			return true
		}
	}
	return false
}

// governor returns the nearest account whose quota applies to h, or nil. Those of
// its ancestors apply too.
func (h Holder) governor() *account {
	if !h.governed {
		return nil
	}
	return h.account
}

// Owed returns how much a holder may be granted on the strength of guarantees,
// whatever the headroom. It is within the holder's limits.
func (c *Cycle) Owed(holder Holder) quantity.Vector {
	var owed quantity.Vector
	for account := holder.governor(); account != nil; account = account.parent {
		owed.Add(&account.open)
	}
	if !c.ledger.Nested || owed.IsEmpty() {
		return owed // A role's guarantees are within its own limits.
	}
	var withinLimits quantity.Builder
	for name, amount := range owed.All() {
		withinLimits.Add(name, min(amount, c.Limit(holder, name).Left))
	}
	return withinLimits.Vector()
}

// A Limit is what the limits above a holder leave it of one resource.
type Limit struct {
	// Left is how much more the holder may be granted, or [Unlimited].
	Left int64
	// Role is the role whose limit leaves least, or "" if none has one.
	Role string
	// Kept is how much more that limit would leave, were it not kept for the
	// guarantees of other roles under it.
	Kept int64
}

// Limit returns what the limits above a holder leave it of one resource.
func (c *Cycle) Limit(holder Holder, name string) Limit {
	tightest := Limit{Left: Unlimited}
	var owed int64 // This sums what is open from the holder's role up to the account.
	for account := holder.governor(); account != nil; account = account.parent {
		if !account.hasQuota {
			continue
		}
		owed += account.open.Get(name)
		if limit := account.leaves(name, owed); limit.Left < tightest.Left {
			tightest = limit
		}
	}
	return tightest
}

// leaves returns what the account's own limit leaves a holder, which is owed so
// much by the guarantees from its role up to the account.
func (a *account) leaves(name string, owed int64) Limit {
	limit, limited := a.limits.Get(name)
	if !limited {
		return Limit{Left: Unlimited}
	}
	underLimit := fixed.Sub(limit, a.counted.Get(name))
	spare := fixed.Sub(underLimit, a.need.Get(name))
	left := min(underLimit, owed+spare)
	return Limit{Left: left, Role: a.role, Kept: underLimit - left}
}

// Limits returns [Cycle.Limit] for every name that has one.
func (c *Cycle) Limits(holder Holder) quantity.Limits {
	var items []quantity.Item
	for account := holder.governor(); account != nil; account = account.parent {
		for name := range account.limits.All() {
			if !slices.ContainsFunc(items, func(item quantity.Item) bool { return item.Name == name }) {
				items = append(items, quantity.Item{Name: name, Amount: c.Limit(holder, name).Left})
			}
		}
	}
	return quantity.LimitsOf(items...)
}

// Spare returns how much of one resource may be granted beyond what is owed. It
// is [Unlimited] if all guarantees are met.
func (c *Cycle) Spare(name string) int64 {
	if c.Need.IsEmpty() {
		return Unlimited
	}
	return fixed.Sub(c.Room.Get(name), c.Need.Get(name))
}

// WithinSpare returns amounts, each cut down to [Cycle.Spare].
func (c *Cycle) WithinSpare(amounts quantity.Vector) quantity.Vector {
	if !c.Need.IsEmpty() {
		spare := c.Room
		spare.Sub(&c.Need)
		amounts.Cap(&spare)
	}
	return amounts
}

// Grant records a grant whose plain resources come to plain, of which owed was
// given on the strength of guarantees. The holder is charged usage, which is less
// than was granted if its role already pays for a shared volume in the grant.
//
// Three rules of Mesos hold until the cycle ends. The cluster's need falls only by
// owed. Quota counts all of plain, even a volume that is paid for. And in a flat
// ledger, quota counts nothing that is granted to a nested role.
func (c *Cycle) Grant(holder Holder, plain, owed *quantity.Vector, usage *Usage) {
	ledger := c.ledger
	c.Room.Sub(plain)
	c.Need.Sub(owed)
	ledger.heldReserved.Add(&usage.Reserved)
	for account := holder.account; account != nil; account = account.parent {
		account.consumed.Add(&usage.Plain)
		if !account.hasQuota {
			continue
		}
		if holder.governed {
			account.counted.Add(plain)
			ledger.updateNeed(account)
		}
		if !account.miscounted && !account.counted.Equal(&account.consumed) {
			account.miscounted = true
			ledger.miscounted = append(ledger.miscounted, account)
		}
	}
}

// End brings quota into line with what the cycle's grants really consume.
func (c *Cycle) End() {
	ledger := c.ledger
	for _, first := range ledger.miscounted {
		first.miscounted = false
		if !first.consumed.Contains(&first.counted) {
			ledger.loosening++
		}
		for account := first; account != nil; account = account.parent {
			ledger.recount(account)
		}
	}
	clear(ledger.miscounted)
	ledger.miscounted = ledger.miscounted[:0]
}
