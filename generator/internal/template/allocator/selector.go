package allocator

import "github.com/allot/allot/internal/fair/drf"

// A selector says which agents and subscriptions a cycle tries. It is the one seam
// between the policy and what makes it fast: [exhaustive] selects everything, and
// [shortcuts] leaves out most of it.
//
// No decision depends on which is used. A selector never grants, and never changes
// the order. It may only leave out a try that [cycle.decide] would refuse, and a
// refused try changes nothing. TestShortcutsChangeNoDecision runs both side by side.
type selector interface {
	// screen appends the agents that take part in cycles to list, in order. It may
	// append nil for one that can make no offer in this cycle.
	screen(c *cycle, agents, list []*agent) []*agent
	// forEachAgent visits the agents in the order of the present stage.
	forEachAgent(c *cycle, visit func(*cycle, *agent))
	// first returns the first subscription to try on an agent, or nil.
	first(c *cycle, agent *agent) *subscription
	// next returns the subscription to try after the last, or nil. It is told what
	// was decided for the last, which has been carried out.
	next(c *cycle, agent *agent, last *subscription, decided decision) *subscription
	// free returns what is free on the agent that is being visited, within a scope.
	// The result is good until the next call.
	free(agent *agent, within scope) *portion
}

func (a *Allocator) chooseSelector() selector {
	if a.withoutShortcuts {
		return exhaustive{}
	}
	return &a.shortcuts
}

// everySubscription is the group of the tree that all subscriptions are in.
const everySubscription drf.Groups = 1

// exhaustive selects every subscription on every agent, and remembers nothing.
type exhaustive struct{}

func (exhaustive) screen(_ *cycle, agents, list []*agent) []*agent {
	for _, agent := range agents {
		if agent.takesPart() {
			list = append(list, agent)
		}
	}
	return list
}

func (exhaustive) forEachAgent(c *cycle, visit func(*cycle, *agent)) {
	for _, place := range c.agents.places {
		visit(c, c.agents.list[place])
	}
}

func (exhaustive) first(c *cycle, _ *agent) *subscription {
	return subscriptionAt(c.tree.Next(nil, everySubscription))
}

func (exhaustive) next(c *cycle, _ *agent, last *subscription, _ decision) *subscription {
	return subscriptionAt(c.tree.Next(last.node, everySubscription))
}

func (exhaustive) free(agent *agent, within scope) *portion {
	free := new(portion)
	free.measure(agent.freeWithin(within))
	return free
}

// subscriptionAt returns the subscription of a leaf, or nil for none.
func subscriptionAt(leaf *node) *subscription {
	if leaf == nil {
		return nil
	}
	return leaf.Value
}
