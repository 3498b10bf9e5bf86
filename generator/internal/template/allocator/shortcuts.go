package allocator

import (
	"slices"
	"time"

	"github.com/allot/allot/internal/fair/drf"
	"github.com/allot/allot/internal/value/quantity"
)

// shortcuts is the [selector] that leaves out tries which are bound to be refused.
// Each shortcut rests on one fact:
//
//   - Lowest minimum. What reaches no eligible subscription's minimum is refused to all.
//   - Owed. The first stage refuses a subscription to which no guarantee owes anything.
//   - At a limit. Limits never allow more as a cycle goes on, so one bound can rule
//     out all the subscriptions that a limit has stopped.
//   - Reserved. If the unreserved part of an agent is too little for anyone, only the
//     roles with reservations there can be offered it.
//   - Refused by all. If every subscription was refused an agent for a reason other
//     than quota, each is refused again until it or the agent changes, or a filter expires.
//   - Measured once. Subscriptions with one scope see the same part of an agent.
//
// Outside a cycle it must be told of each change that can turn a refusal into a
// grant, through agentChanged and subscriptionChanged. The ledger tells of quota's.
type shortcuts struct {
	// epoch changes whenever some subscription may have come to accept more.
	epoch uint64
	// lowestMinimum accepts whatever any eligible subscription did in minimumEpoch.
	lowestMinimum minimum
	minimumEpoch  uint64
	atLimit       limitedSubscriptions

	// The rest is about the agent that is being visited.
	freeCache freeCache
	selection selection
	// refusal is what the agent's note will say, if refusedByAll still holds at the end.
	refusal      refusalNote
	refusedByAll bool
	prefetcher   prefetcher
}

// Beside everySubscription, the tree has these groups. A walk of one passes over
// the subscriptions outside it in logarithmic time.
const (
	// eligibleGroup has those that are subscribed, active and not suppressed.
	eligibleGroup drf.Groups = everySubscription << (iota + 1)
	// belowLimitGroup has the eligible ones that are not in shortcuts.atLimit.
	belowLimitGroup
	// owedGroup has, during the first stage, all eligible ones that are owed anything.
	owedGroup
)

// A refusalNote says that every subscription was refused an agent, whatever the quota.
type refusalNote struct {
	// written is false for no note.
	written bool
	// expires says that a filter was a cause, and the first to end does so at until.
	expires bool
	epoch   uint64
	until   time.Time
}

func (n *refusalNote) holds(epoch uint64, now time.Time) bool {
	return n.written && n.epoch == epoch && (!n.expires || now.Before(n.until))
}

// agentChanged must be called when what is free on an agent changes, or its
// description, or when its filters are dropped.
func (*shortcuts) agentChanged(agent *agent) { agent.refusal.written = false }

// subscriptionChanged must be called when a subscription joins the tree, when its
// terms or its eligibility change, and when its filters are dropped.
func (s *shortcuts) subscriptionChanged(sub *subscription) {
	if !sub.isEligible() {
		sub.node.SetGroups(everySubscription)
		return
	}
	sub.node.SetGroups(everySubscription | eligibleGroup | belowLimitGroup)
	s.epoch++
}

func (s *shortcuts) screen(c *cycle, agents, list []*agent) []*agent {
	list = slices.Grow(list, len(agents))
	for _, agent := range agents {
		switch {
		case !agent.takesPart():
		case agent.free.IsEmpty() || agent.refusal.holds(s.epoch, c.time):
			list = append(list, nil)
		default:
			list = append(list, agent)
		}
	}
	return list
}

func (s *shortcuts) forEachAgent(c *cycle, visit func(*cycle, *agent)) {
	if !slices.ContainsFunc(c.agents.list, func(agent *agent) bool { return agent != nil }) {
		return
	}
	if c.stage == guaranteeStage {
		s.refresh(c)
		fillOwedGroup(c)
		defer emptyOwedGroup(c)
	}
	var batch [prefetchBatch]*agent
	for places := range slices.Chunk(c.agents.places, len(batch)) {
		if c.stage == guaranteeStage && c.tree.Next(nil, owedGroup) == nil {
			return
		}
		for _, agent := range s.prefetcher.fetchAgents(batch[:0], c.agents.list, places) {
			visit(c, agent)
		}
	}
}

// refresh forgets what events since the last cycle have made untrue.
func (s *shortcuts) refresh(c *cycle) {
	if s.minimumEpoch == s.epoch {
		s.atLimit.recheck(c)
		return
	}
	s.atLimit.reset()
	s.minimumEpoch = s.epoch
	s.lowestMinimum = nil
	for leaf := c.tree.Next(nil, eligibleGroup); leaf != nil; leaf = c.tree.Next(leaf, eligibleGroup) {
		s.lowestMinimum.include(leaf.Value.minimum)
	}
}

func fillOwedGroup(c *cycle) {
	if c.quota.Need.IsEmpty() {
		return
	}
	for role := range c.ledger.Needy() {
		top := c.governedBy(role)
		if top == nil {
			continue
		}
		for leaf := top.NextBelow(nil, eligibleGroup); leaf != nil; leaf = top.NextBelow(leaf, eligibleGroup) {
			leaf.SetGroups(leaf.Groups() | owedGroup)
		}
	}
}

func emptyOwedGroup(c *cycle) {
	for leaf := c.tree.Next(nil, owedGroup); leaf != nil; leaf = c.tree.Next(leaf, owedGroup) {
		leaf.SetGroups(leaf.Groups() &^ owedGroup)
	}
}

func (s *shortcuts) free(_ *agent, within scope) *portion { return s.freeCache.within(within) }

func (s *shortcuts) first(c *cycle, agent *agent) *subscription {
	if agent.free.IsEmpty() {
		return nil
	}
	s.refusedByAll = true
	s.refusal = refusalNote{written: true, epoch: s.epoch}
	s.selectFor(c, agent)
	return s.advance(c, agent, nil)
}

func (s *shortcuts) next(c *cycle, agent *agent, last *subscription, decided decision) *subscription {
	if c.stage == guaranteeStage {
		if owed := c.quota.Owed(last.holder); owed.IsEmpty() {
			last.node.SetGroups(last.node.Groups() &^ owedGroup)
		}
	}
	switch decided.rule {
	case Eligible:
		if agent.free.IsEmpty() {
			return nil
		}
		s.refusedByAll = false
		s.selectFor(c, agent)
	case Limit:
		s.refusedByAll = false
		if c.stage == fairShareStage {
			s.atLimit.add(c, last)
		}
	case Headroom, notOwed:
		s.refusedByAll = false
	case Filter:
		s.noteFilter(decided)
	}
	return s.advance(c, agent, last.node)
}

func (s *shortcuts) noteFilter(decided decision) {
	if decided.offer != decided.visible {
		// Under other quota the offer would be larger, and the filter might not cover it.
		s.refusedByAll = false
	}
	if !s.refusal.expires || decided.filter.until.Before(s.refusal.until) {
		s.refusal.expires = true
		s.refusal.until = decided.filter.until
	}
}

// advance returns the next subscription of the selection, or ends the visit.
func (s *shortcuts) advance(c *cycle, agent *agent, after *node) *subscription {
	var leaf *node
	switch {
	case s.selection.group == 0:
	case s.selection.reservedOnly:
		leaf = c.tree.NextBelowAny(after, s.selection.group, s.selection.owners)
	default:
		leaf = c.tree.Next(after, s.selection.group)
	}
	if leaf == nil && s.refusedByAll {
		agent.refusal = s.refusal
	}
	return subscriptionAt(leaf)
}

// A selection is the subscriptions that are worth trying on an agent.
type selection struct {
	// group is 0 if none is.
	group drf.Groups
	// reservedOnly narrows the group to the subscriptions below the owners, which
	// are the roles that have reservations on the agent.
	reservedOnly bool
	owners       []*node
}

// selectFor works out the selection for what is now free on an agent.
func (s *shortcuts) selectFor(c *cycle, agent *agent) {
	s.freeCache.load(agent)
	free := s.freeCache.within(everything)
	s.selection.group = 0
	s.selection.reservedOnly = false
	if !s.lowestMinimum.accepts(free) {
		return
	}
	if c.stage == guaranteeStage {
		s.refusedByAll = false
		if free.Plain.Overlaps(&c.quota.Need) {
			s.selection.group = owedGroup
		}
		return
	}

	// Nobody can be granted more of the plain resources than this.
	spare := c.quota.WithinSpare(free.Plain)
	if !spare.Equal(&free.Plain) {
		s.refusedByAll = false
		if !s.lowestMinimum.acceptsWithPlain(free, &spare) {
			return
		}
	}
	s.selection.group = eligibleGroup
	if s.atLimit.rulesOut(free, &spare) {
		s.refusedByAll = false
		s.selection.group = belowLimitGroup
	}
	if len(agent.owners) > 0 && !s.unreservedMayDo(free, &spare) {
		s.selectOwners(c, agent)
	}
}

// unreservedMayDo reports whether what is not reserved may be enough for anyone.
func (s *shortcuts) unreservedMayDo(free *portion, spare *quantity.Vector) bool {
	unreserved := free.scalarsWithPlain(spare)
	unreserved.Sub(&free.Reserved)
	return s.lowestMinimum.acceptsWithScalars(free, &unreserved)
}

func (s *shortcuts) selectOwners(c *cycle, agent *agent) {
	s.selection.reservedOnly = true
	s.selection.owners = s.selection.owners[:0]
	for _, role := range agent.owners {
		if owner := c.tree.Find(role); owner != nil {
			s.selection.owners = append(s.selection.owners, owner)
		}
	}
}
