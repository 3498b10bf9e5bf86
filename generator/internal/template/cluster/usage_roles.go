package cluster

import (
	"cmp"
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
)

// A RoleUsage is the figures of one role.
type RoleUsage struct {
	Name   string   `json:"name"`
	Weight *float64 `json:"weight"`
	// CountsSubtree says that the amounts include the roles below this one, as
	// those of /roles and GET_ROLES do. Only top-level rows may then be summed.
	CountsSubtree bool `json:"counts_subtree"`
	// CountsOffers says that Used includes outstanding offers, because the dump
	// does not tell the two apart. That is so for GET_ROLES and an old /roles.
	CountsOffers bool `json:"counts_offers"`
	// Used is what is allocated to the role, reserved or not.
	Used *sdk.ResourceQuantities `json:"used"`
	// Offered is what its frameworks have been offered.
	Offered   *sdk.ResourceQuantities `json:"offered"`
	LiveTasks *sdk.ResourceQuantities `json:"live_tasks"`
	// Reserved is all that is reserved for the role, and ReservedFree is the part that nobody uses.
	Reserved     *sdk.ResourceQuantities `json:"reserved"`
	ReservedFree *sdk.ResourceQuantities `json:"reserved_free"`
	Quota        *QuotaUsage             `json:"quota"`
}

// A QuotaUsage is a role's guarantee and limit, and what counts against them.
type QuotaUsage struct {
	Guarantee sdk.ResourceQuantities `json:"guarantee"`
	Limit     sdk.ResourceLimits     `json:"limit"`
	// Consumed is what the role and those below it use, plus their unused
	// reservations. Offers add nothing.
	Consumed *sdk.ResourceQuantities `json:"consumed"`
	// Free is Limit less Consumed.
	Free *sdk.ResourceLimits `json:"free"`
}

// roleLedgers is what the agents and frameworks say of each role.
type roleLedgers struct {
	used, offered, tasks   ledger
	reserved, reservedUsed ledger
}

func (l roleLedgers) bySubtree() roleLedgers {
	return roleLedgers{l.used.bySubtree(), l.offered.bySubtree(), l.tasks.bySubtree(), l.reserved.bySubtree(), l.reservedUsed.bySubtree()}
}

func (d *Dump) roleUsages() []RoleUsage {
	own := d.roleLedgers()
	var subtree roleLedgers
	if len(d.roles) > 0 {
		subtree = own.bySubtree()
	}
	rows := []RoleUsage{}
	hasRow := map[string]bool{}
	for _, role := range d.roles {
		hasRow[role.name] = true
		rows = append(rows, role.usage(own, subtree))
	}
	for _, sums := range []ledger{own.used, own.tasks, own.reserved, own.offered} {
		for name := range sums {
			if !hasRow[name] {
				hasRow[name] = true
				rows = append(rows, own.row(name))
			}
		}
	}
	slices.SortStableFunc(rows, func(a, b RoleUsage) int { return cmp.Compare(a.Name, b.Name) })
	return rows
}

func (l roleLedgers) row(name string) RoleUsage {
	row := RoleUsage{
		Name: name, Used: l.used.get(name), Offered: l.offered.get(name),
		LiveTasks: l.tasks.get(name), Reserved: l.reserved.get(name),
	}
	if used := l.reservedUsed.get(name); used != nil && row.Reserved != nil {
		row.ReservedFree = pointer(row.Reserved.Sub(*used))
	}
	return row
}

// usage returns the role's row. The figures of a list of roles come first, but
// for one that mixes use with offers where the agents tell them apart.
func (r roleRecord) usage(own, subtree roleLedgers) RoleUsage {
	row := own.row(r.name)
	if r.used != nil {
		row = subtree.row(r.name)
		row.CountsSubtree = true
		if row.Used == nil || !r.usedHasOffers {
			row.Used, row.CountsOffers = r.used.sums(), r.usedHasOffers
		}
		row.Offered = cmp.Or(r.offered.sums(), row.Offered)
		row.Reserved = cmp.Or(r.reserved.sums(), row.Reserved)
	}
	if r.weight != nil {
		row.Weight = pointer(*r.weight)
	}
	if r.quota == nil {
		return row
	}
	row.Quota = &QuotaUsage{Guarantee: r.quota.guarantees, Limit: r.quota.limits, Consumed: r.quota.consumed.sums()}
	if all := subtree.row(r.name); row.Quota.Consumed == nil && all.Used != nil && all.ReservedFree != nil {
		row.Quota.Consumed = pointer(all.Used.Add(*all.ReservedFree))
	}
	if row.Quota.Consumed != nil {
		row.Quota.Free = pointer(row.Quota.Limit.Sub(*row.Quota.Consumed))
	}
	return row
}

func (d *Dump) roleLedgers() roleLedgers {
	if !d.says.has(saysAgents | saysFrameworks) {
		return roleLedgers{}
	}
	ledgers := roleLedgers{
		used:         d.allocatedOnAgents(func(a *agentRecord) *listing { return a.used }),
		offered:      d.allocatedOnAgents(func(a *agentRecord) *listing { return a.offered }),
		tasks:        d.taskLedger(func(task *holderRecord) string { return task.role }).ifRolesKnown(),
		reserved:     d.reservedOnAgents(),
		reservedUsed: d.reservationsInUse(),
	}
	if ledgers.used == nil {
		ledgers.used = d.usedByFrameworks()
	}
	if ledgers.offered == nil && d.says.has(saysTasks) {
		ledgers.offered = d.offeredToFrameworks()
	}
	return ledgers
}

// allocatedOnAgents sums what the agents use or offer by the role that it is
// allocated to. Only a full listing from Mesos 1.3 or later says that.
func (d *Dump) allocatedOnAgents(figure func(*agentRecord) *listing) ledger {
	if !d.says.has(saysAgents) {
		return nil
	}
	sums := ledger{}
	for _, agent := range d.agents {
		resources := figure(agent)
		if !resources.isExact() {
			return nil
		}
		for role, allocated := range resources.full.ByAllocationRole() {
			sums.add(role, Count(allocated))
		}
	}
	return sums.ifRolesKnown()
}

// reservedOnAgents sums the reservations by role. It is nil if no agent says what is reserved.
func (d *Dump) reservedOnAgents() ledger {
	sums, said := ledger{}, false
	for _, agent := range d.agents {
		said = said || agent.total.isFull || agent.parts != nil
		sums.addReserved(agent.total, agent.parts)
	}
	if !said {
		return nil
	}
	return sums
}

// reservationsInUse sums the reservations that are used, by the role that they are for.
func (d *Dump) reservationsInUse() ledger {
	sums := ledger{}
	for _, agent := range d.agents {
		if !agent.used.isExact() && agent.usedParts == nil {
			return nil
		}
		sums.addReserved(agent.used, agent.usedParts)
	}
	return sums
}

// addReserved adds reservations by role. They come from parts, or else from a full listing.
func (l ledger) addReserved(whole *listing, parts *split) {
	if parts != nil {
		for _, part := range parts.reserved {
			l.add(part.role, part.quantities)
		}
		return
	}
	for role, reserved := range whole.full.Reserved().ByReservationRole() {
		l.add(role, Count(reserved))
	}
}

// usedByFrameworks sums what the frameworks use by role. One with a single role
// states its figure, and for the others it is the sum over tasks and executors.
func (d *Dump) usedByFrameworks() ledger {
	if !d.says.has(saysFrameworks) {
		return nil
	}
	holders := map[string][]*holderRecord{}
	for _, holder := range d.holders {
		if holder.kind != offerHolder {
			holders[holder.framework] = append(holders[holder.framework], holder)
		}
	}
	sums := ledger{}
	for _, f := range d.frameworks {
		listsHolders := d.says.has(saysTasks) || f.detail == fromAgent
		switch {
		case listsHolders && (f.detail == fromAgent || d.isNarrowed || f.used != nil && f.onlyRole() == ""):
			for _, holder := range holders[f.ID] {
				sums.add(holder.role, holder.resources.quantities)
			}
		case f.used == nil:
			return nil
		default:
			var held tally
			for _, holder := range holders[f.ID] {
				held.add(holder.resources.quantities)
			}
			sums.add(f.onlyRole(), *withEveryPort(f.used, held.total()))
		}
	}
	return sums.ifRolesKnown()
}

func (d *Dump) offeredToFrameworks() ledger {
	sums := ledger{}
	for _, holder := range d.holders {
		if holder.kind == offerHolder {
			sums.add(holder.role, holder.resources.quantities)
		}
	}
	isOffering := func(a *agentRecord) bool { return a.offered == nil || !a.offered.quantities.IsEmpty() }
	if len(sums) == 0 && slices.ContainsFunc(d.agents, isOffering) {
		return nil
	}
	return sums.ifRolesKnown()
}
