package allocator

import "github.com/allot/allot/internal/value/quantity"

// limitedSubscriptions are those that a limit has kept from an offer. They are out
// of belowLimitGroup, and one comparison can rule them all out for an agent.
type limitedSubscriptions struct {
	list []*subscription
	// None of them may be granted more than mostAllowed, or accepts less than lowestMinimum.
	mostAllowed   quantity.Limits
	lowestMinimum minimum
	// loosening is the ledger's number of that name when mostAllowed was last checked.
	loosening uint64
}

func (l *limitedSubscriptions) add(c *cycle, sub *subscription) {
	groups := sub.node.Groups()
	if groups&belowLimitGroup == 0 {
		return
	}
	sub.node.SetGroups(groups &^ belowLimitGroup)
	allowed := c.quota.Limits(sub.holder)
	if len(l.list) == 0 {
		l.mostAllowed = allowed
	}
	l.list = append(l.list, sub)
	l.mostAllowed = l.mostAllowed.Widen(allowed)
	l.lowestMinimum.include(sub.minimum)
}

// rulesOut reports whether all of them would be refused what is free, given that
// nobody can be granted more of its plain resources than spare.
func (l *limitedSubscriptions) rulesOut(free *portion, spare *quantity.Vector) bool {
	if len(l.list) == 0 {
		return false
	}
	allowed := l.mostAllowed.Cap(spare)
	return !l.lowestMinimum.acceptsWithPlain(free, &allowed)
}

// recheck starts afresh if a limit has come to allow one of them more than mostAllowed.
func (l *limitedSubscriptions) recheck(c *cycle) {
	if l.loosening == c.ledger.Loosening() {
		return
	}
	l.loosening = c.ledger.Loosening()
	for name, most := range l.mostAllowed.All() {
		for _, sub := range l.list {
			if c.quota.Limit(sub.holder, name).Left > most {
				l.reset()
				return
			}
		}
	}
}

func (l *limitedSubscriptions) reset() {
	for _, sub := range l.list {
		if sub.node != nil && sub.isEligible() {
			sub.node.SetGroups(sub.node.Groups() | belowLimitGroup)
		}
	}
	*l = limitedSubscriptions{loosening: l.loosening}
}
