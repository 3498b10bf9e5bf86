package allocator

import (
	"cmp"
	"slices"
	"strings"
)

// An agentList has all the agents. It sorts them only when a cycle asks.
type agentList struct {
	agents   []*agent // Some of these may have been removed.
	removed  int
	unsorted bool
}

func (l *agentList) add(added *agent) {
	if len(l.agents) > 0 && added.id < l.agents[len(l.agents)-1].id {
		l.unsorted = true
	}
	l.agents = append(l.agents, added)
}

func (l *agentList) remove(removed *agent) {
	removed.removed = true
	l.removed++
	if l.removed > len(l.agents)/2 {
		l.compact()
	}
}

func (l *agentList) compact() {
	l.agents = slices.DeleteFunc(l.agents, func(agent *agent) bool { return agent.removed })
	l.removed = 0
}

// sorted returns the agents by compare, which may be nil, and then by ID.
func (l *agentList) sorted(compare func(a, b string) int) []*agent {
	if l.removed > 0 {
		l.compact()
	}
	if compare != nil {
		slices.SortFunc(l.agents, func(a, b *agent) int { return cmp.Or(compare(a.id, b.id), strings.Compare(a.id, b.id)) })
	} else if l.unsorted {
		slices.SortFunc(l.agents, func(a, b *agent) int { return strings.Compare(a.id, b.id) })
	}
	l.unsorted = false
	return l.agents
}

// An agentOrder is the active agents of one cycle, in the order of the present stage.
type agentOrder struct {
	// list has nil in place of an agent that need not be visited. It keeps its
	// place, so that the others are shuffled as if it were there.
	list []*agent
	// places are indexes of list.
	places []int32
}

func (o *agentOrder) reset(list []*agent) {
	o.list = list
	o.places = slices.Grow(o.places[:0], len(list))[:len(list)]
}

// shuffle draws a stage's order. With a nil function, that is the order of the list.
func (o *agentOrder) shuffle(permute func(n int, swap func(i, j int))) {
	places := o.places
	for i := range places {
		places[i] = int32(i)
	}
	if permute != nil {
		permute(len(places), func(i, j int) { places[i], places[j] = places[j], places[i] })
	}
}

// count returns how many agents are to be visited.
func (o *agentOrder) count() int {
	count := 0
	for _, agent := range o.list {
		if agent != nil {
			count++
		}
	}
	return count
}

// forget lets go of the agents, which may be removed before the next cycle.
func (o *agentOrder) forget() { clear(o.list) }
