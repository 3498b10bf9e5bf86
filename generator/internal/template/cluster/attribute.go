package cluster

import (
	"maps"
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
)

// attribute works out who holds what of an agent. The agent's own figure of use
// counts, and its tasks and executors are found within that. So no holder has
// anything that the agent lacks, and none but a shared volume is held twice.
func (b *builder) attribute(agent *Agent, record *agentRecord, holders []*holderRecord) {
	var users []*holderRecord
	for _, holder := range holders {
		if holder.kind != offerHolder {
			users = append(users, holder)
		}
	}
	switch {
	case record.used.isExact():
		b.attributeFull(agent, record.used.full, users)
	case record.usedParts != nil:
		b.attributeFull(agent, b.usedByReservation(agent.Total, record.usedParts), users)
	case record.used != nil:
		b.attributeFlat(agent, b.resources(record.used, ""), users)
	case b.says.has(saysTasks):
		var used sdk.Resources
		for _, user := range users {
			used = used.Add(b.plain(user))
		}
		b.attributeFlat(agent, used, users)
	default:
		agent.UseUnknown = true
		agent.Unattributed = agent.Total
	}
	if len(users) < len(holders) {
		b.attributeOffers(agent, holders)
	}
}

// usedByReservation returns the use that an agent's own /state gives, reservation by reservation.
func (b *builder) usedByReservation(total sdk.Resources, parts *split) sdk.Resources {
	used, _ := take(total.Unreserved(), b.resources(parts.unreserved, ""), "")
	for _, part := range parts.reserved {
		reserved, _ := take(total.ReservedTo(part.role), b.resources(part.listing, ""), "")
		used = used.Add(reserved)
	}
	return used
}

// attributeFull divides up a use that is given resource by resource.
func (b *builder) attributeFull(agent *Agent, used sdk.Resources, users []*holderRecord) {
	// left is what no user has claimed yet, by the role that it is allocated to.
	left := used.ByAllocationRole()
	allocationRoles := slices.Sorted(maps.Keys(left))
	free := agent.Total
	for _, role := range allocationRoles {
		left[role] = within(left[role].Unallocate(), free)
		free = free.Sub(left[role].NonShared())
	}
	var claimedVolumes sdk.Resources
	for _, user := range users {
		source := user.role
		if _, found := left[source]; !found {
			source = ""
		}
		taken := b.find(user, left[source])
		left[source] = left[source].Sub(taken.NonShared())
		claimedVolumes = claimedVolumes.Add(taken.Shared())
		b.add(agent, user, taken)
	}
	for _, role := range allocationRoles {
		agent.Unattributed = agent.Unattributed.Add(b.allocate(left[role].Sub(claimedVolumes), role))
	}
}

// attributeFlat divides up a use that is given as plain amounts.
func (b *builder) attributeFlat(agent *Agent, used sdk.Resources, users []*holderRecord) {
	free := agent.Total
	agent.ReservationsInUseUnknown = !used.Scalars().IsEmpty() && !free.Reserved().Scalars().IsEmpty()
	for _, user := range users {
		wanted := within(b.plain(user), used)
		taken, missing := take(free, wanted, user.role)
		free = free.Sub(taken.NonShared())
		used = used.Sub(wanted).Add(missing)
		b.add(agent, user, taken)
	}
	agent.Unattributed, _ = take(free, used, "")
}

func (b *builder) attributeOffers(agent *Agent, holders []*holderRecord) {
	free := agent.Free()
	for _, offer := range holders {
		if offer.kind == offerHolder {
			taken := b.find(offer, free)
			free = free.Sub(taken.NonShared())
			b.add(agent, offer, taken)
		}
	}
}

// find returns the part of pool that a holder has.
func (b *builder) find(holder *holderRecord, pool sdk.Resources) sdk.Resources {
	if holder.resources.isFull {
		return within(holder.resources.full.Unallocate(), pool)
	}
	taken, _ := take(pool, b.plain(holder), holder.role)
	return taken
}

// plain returns a holder's resources without reservations or a role.
func (b *builder) plain(holder *holderRecord) sdk.Resources {
	if holder.resources.isFull {
		return holder.resources.full.Unallocate().ToUnreserved()
	}
	return b.resources(holder.resources, "")
}

func (b *builder) add(agent *Agent, record *holderRecord, resources sdk.Resources) {
	holder := Holder{ID: record.id, Framework: record.framework, Role: record.role, Resources: b.allocate(resources, record.role)}
	switch record.kind {
	case taskHolder:
		agent.Tasks = append(agent.Tasks, Task{Holder: holder, Name: record.name, Executor: record.executor, State: record.state})
	case executorHolder:
		agent.Executors = append(agent.Executors, holder)
	case offerHolder:
		agent.Offers = append(agent.Offers, holder)
	}
}

func (b *builder) allocate(resources sdk.Resources, role string) sdk.Resources {
	if role == "" {
		return resources
	}
	allocated, err := resources.Allocate(role)
	b.check(err)
	return allocated
}
