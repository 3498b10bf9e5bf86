package cluster

import (
	"cmp"
	"slices"
	"sort"

	sdk "github.com/allot/allot/generator/internal/template"
)

// attribute works out who holds what of an agent. The agent's own figure of use
// counts, and its tasks and executors are found within that. So no holder has
// anything that the agent lacks, and none but a shared volume is held twice.
func (b *builder) attribute(agent *Agent, record *agentRecord, holders []*holderRecord) {
	slices.SortStableFunc(holders, func(x, y *holderRecord) int { return cmp.Compare(x.kind, y.kind) })
	end := sort.Search(len(holders), func(i int) bool { return holders[i].kind == offerHolder })
	users, offers := holders[:end], holders[end:]
	// isFound says that the agent is known to have all that it is said to use.
	isFound := false
	switch {
	case record.used.isExact():
		b.attributeFull(agent, record.used.full, users)
	case record.usedParts != nil:
		b.attributeFull(agent, b.usedByReservation(agent.Total, record.usedParts), users)
	case record.used != nil && isPlain(agent.Total) && !slices.ContainsFunc(users, isInFull) && agent.Total.Contains(b.resources(record.used, "")):
		// Amounts say all there is to say here, so the use is as exact as a full one.
		used := b.resources(record.used, "")
		agent.Unattributed = used.Sub(b.shareOut(agent, users, used))
		isFound = true
	case record.used != nil:
		b.attributeFlat(agent, b.resources(record.used, ""), users)
	default:
		b.attributeFlat(agent, b.plainSum(users), users)
	}
	b.noteDoubts(agent, record, users, isFound)
	if len(offers) > 0 {
		b.shareOut(agent, offers, agent.Free())
	}
}

func isInFull(holder *holderRecord) bool { return holder.resources.isFull }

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
	free := agent.Total
	var claimed sdk.Resources
	for _, role := range sortedKeys(left) {
		left[role] = within(left[role].Unallocate(), free)
		free = free.Sub(left[role].NonShared())
	}
	bySource := map[string][]*holderRecord{}
	for _, user := range users {
		source := user.role
		if _, found := left[source]; !found {
			source = ""
		}
		bySource[source] = append(bySource[source], user)
	}
	for _, source := range sortedKeys(bySource) {
		taken := b.shareOut(agent, bySource[source], left[source])
		if rest, found := left[source]; found {
			left[source] = rest.Sub(taken.NonShared())
		}
		claimed = claimed.Add(taken.Shared())
	}
	for _, role := range sortedKeys(left) {
		agent.Unattributed = agent.Unattributed.Add(b.allocate(left[role].Sub(claimed), role))
	}
}

// attributeFlat divides up a use that is given as plain amounts.
func (b *builder) attributeFlat(agent *Agent, used sdk.Resources, users []*holderRecord) {
	free := agent.Total.Scalars()
	amounts := used.Scalars()
	agent.ReservationsInUseUnknown = !amounts.IsEmpty() && !free.Reserved().IsEmpty()
	members, _ := take(agent.Total, used.Sub(amounts), "")

	taken := b.eachWithin(users, members, func(user *holderRecord, members sdk.Resources) sdk.Resources {
		asked := b.plain(user)
		wanted := within(asked.Scalars(), amounts)
		scalars, missing := take(free, wanted, user.role)
		free = free.Sub(scalars.NonShared())
		amounts = amounts.Sub(wanted).Add(missing)
		own, _ := take(members, membersOf(asked), "")
		b.add(agent, user, scalars.Add(own))
		return own
	})
	rest, _ := take(free, amounts, "")
	agent.Unattributed = rest.Add(members.Sub(taken))
}

// shareOut gives each holder its part of a pool, and returns what they have together.
func (b *builder) shareOut(agent *Agent, holders []*holderRecord, pool sdk.Resources) sdk.Resources {
	return b.eachWithin(holders, pool, func(holder *holderRecord, left sdk.Resources) sdk.Resources {
		var taken sdk.Resources
		if holder.resources.isFull {
			taken = within(holder.resources.full.Unallocate(), left)
		} else {
			taken, _ = take(left, b.plain(holder), holder.role)
		}
		b.add(agent, holder, taken)
		return taken
	})
}

// eachWithin lets each holder in turn claim from what is left of a pool, and returns
// the sum of the claims.
//
// Taking one port from a pool copies all of its ranges. So a long list is halved, and
// each half is shown only the ports that it asks for, which changes no claim.
func (b *builder) eachWithin(holders []*holderRecord, pool sdk.Resources, claim func(*holderRecord, sdk.Resources) sdk.Resources) sdk.Resources {
	const fewHolders = 32
	var claimed sdk.Resources
	if len(holders) <= fewHolders {
		for _, holder := range holders {
			taken := claim(holder, pool)
			pool = pool.Sub(taken.NonShared())
			claimed = claimed.Add(taken)
		}
		return claimed
	}
	for half := range slices.Chunk(holders, (len(holders)+1)/2) {
		asked, _ := take(pool, membersOf(b.plainSum(half)), "")
		taken := b.eachWithin(half, pool.Scalars().Add(asked), claim)
		pool = pool.Sub(taken.NonShared())
		claimed = claimed.Add(taken)
	}
	return claimed
}

// plain returns a holder's resources as a flat listing would give them.
func (b *builder) plain(holder *holderRecord) sdk.Resources {
	if holder.resources.isFull {
		return flatten(holder.resources.full)
	}
	return b.resources(holder.resources, "")
}

func (b *builder) plainSum(holders []*holderRecord) sdk.Resources {
	var all sum
	for _, holder := range holders {
		all.add(b.plain(holder))
	}
	return all.total()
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
