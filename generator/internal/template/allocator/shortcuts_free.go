package allocator

// A freeCache measures each part of one agent's free resources once, however many
// subscriptions see that part.
type freeCache struct {
	agent *agent
	// whole is all that is free. It points to the agent's total, or else to wholeStorage.
	whole        *portion
	wholeStorage portion
	// unreserved has what roles without a reservation on the agent see, by the
	// features that are hidden from them. An element is good if measured says so.
	unreserved [allFeatures + 1]portion
	measured   [allFeatures + 1]bool
	// withReserved is the latest result for a role that may use a reservation.
	withReserved portion
}

// load must be called for each agent, and again when what is free on it changes.
func (f *freeCache) load(agent *agent) {
	f.agent = agent
	clear(f.measured[:])
	if agent.allFree {
		f.whole = &agent.total
		return
	}
	f.wholeStorage.measure(agent.free)
	f.whole = &f.wholeStorage
}

func (f *freeCache) within(within scope) *portion {
	hidden := within.hidden & f.agent.features
	usable := 0
	if within.role != everything.role {
		usable = f.agent.countOwnersAbove(within.role)
	}
	switch {
	case hidden == 0 && (within.role == everything.role || usable == len(f.agent.owners)):
		return f.whole
	case usable > 0:
		f.withReserved.measure(f.agent.freeWithin(within))
		return &f.withReserved
	case !f.measured[hidden]:
		f.unreserved[hidden].measure(f.agent.freeWithin(within))
		f.measured[hidden] = true
	}
	return &f.unreserved[hidden]
}
