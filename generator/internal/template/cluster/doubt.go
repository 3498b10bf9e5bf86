package cluster

import (
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/value/quantity"
)

// This file holds the rule that what is unknown is never free. Wherever two
// statements about an agent disagree, or one is missing, the difference goes into
// [Agent].InDoubt.

// noteDoubts compares an agent with all else that the dumps say of it. If isFound is true,
// all of its stated use has been found in its total.
func (b *builder) noteDoubts(agent *Agent, record *agentRecord, users []*holderRecord, isFound bool) {
	listsAllUsers := b.says.has(saysTasks) && !record.useIsNull && !b.unreadable[record.id] && !b.unreadable[""]
	agent.UseUnknown = record.used == nil && !listsAllUsers || record.isFiltered && !record.hasWitness()
	if agent.UseUnknown || record.doubt != "" {
		agent.doubt(agent.Free())
		return
	}

	var listed tally
	for _, user := range users {
		listed.add(user.resources.quantities)
	}
	claimed := listed.total()
	if agent.ReservationsInUseUnknown || !agent.Total.Shared().IsEmpty() {
		// Each task lists a shared volume in full, so their disk may add up to more than is used.
		claimed = without(claimed, "disk")
	}
	if isFound && len(record.others) == 0 && record.used.quantities.Contains(claimed) {
		return
	}
	used := agent.Used()
	counted := Count(used)
	if !counted.Contains(claimed) {
		b.warnings.add("the tasks on %s hold %.200s more than it says is used, which does not count as free", record.label(), claimed.Sub(counted))
		agent.doubtAnywhere(b.plainSum(users).Sub(flatten(used)))
	}
	if record.used != nil && !counted.Contains(record.used.quantities) {
		agent.doubtAnywhere(flatten(b.resources(record.used, "")).Sub(flatten(used)))
	}
	for _, other := range record.others {
		b.doubtDifference(agent, used, other)
	}
}

// doubtDifference puts in doubt what is free on an agent, but not by another description of it.
func (b *builder) doubtDifference(agent *Agent, used sdk.Resources, other *agentRecord) {
	total := b.total(other)
	if other.hasFullTotal() && !agent.DetailsUnknown && other.used.isExact() {
		agent.doubt(agent.Free().Sub(total.Sub(other.used.full.Unallocate().NonShared())))
		return
	}
	if other.used != nil {
		agent.doubtAnywhere(flatten(b.resources(other.used, "")).Sub(flatten(used)))
	}
	if other.parts == nil && !other.total.isFull {
		agent.doubtAnywhere(flatten(agent.Total).Sub(total))
		return
	}
	theirs := total.ByReservationRole()
	for role, mine := range agent.Total.ByReservationRole() {
		if lacking := flatten(mine).Sub(flatten(theirs[role])); !lacking.IsEmpty() {
			taken, _ := take(agent.Free().ByReservationRole()[role], lacking, "")
			agent.doubt(taken)
		}
	}
}

// doubtUnseenUse holds back what the frameworks say that they use beyond what the agents
// do. A reply of the operator API leaves out the use of roles that an access list hides,
// and any one of its agents may have all of that.
func (b *builder) doubtUnseenUse(agents []Agent, records []*agentRecord) {
	isOpen := func(record *agentRecord) bool { return record.isReply && !record.hasWitness() }
	if !slices.ContainsFunc(records, isOpen) {
		return
	}
	var stated, seen tally
	for _, framework := range b.frameworks {
		if framework.used != nil {
			stated.add(framework.used.quantities)
		}
	}
	for i := range agents {
		seen.add(Count(agents[i].Used()))
	}
	// Ports and shared volumes do not add up alike for frameworks and for agents.
	unseen := without(stated.total().Sub(seen.total()), "disk", "ports")
	if unseen.IsEmpty() {
		return
	}
	b.warnings.add("the frameworks use %.200s more than the agents show, as if an access list hid some roles; that is held back on each agent", unseen)
	amounts := scalarsOf(unseen)
	for i, record := range records {
		if isOpen(record) {
			agents[i].doubtAnywhere(amounts)
		}
	}
}

// doubt takes some of what is free as neither surely free nor surely used.
func (a *Agent) doubt(resources sdk.Resources) {
	a.InDoubt = a.InDoubt.Add(resources.NonShared())
	a.Unattributed = a.Unattributed.Add(resources.NonShared())
}

// doubtAnywhere is doubt for plain amounts, which may be of any one of the reservations.
func (a *Agent) doubtAnywhere(amounts sdk.Resources) {
	if amounts.IsEmpty() {
		return
	}
	pools := a.Free().ByReservationRole()
	if a.ReservationsInUseUnknown {
		// The worst case moves all use to where it hurts, so once is enough.
		pools = map[string]sdk.Resources{"": a.Free()}
	}
	for _, free := range pools {
		taken, _ := take(free, amounts, "")
		a.doubt(taken)
	}
}

func without(amounts sdk.ResourceQuantities, names ...string) sdk.ResourceQuantities {
	all := quantity.Vector(amounts)
	return sdk.ResourceQuantities(all.Without(names))
}
