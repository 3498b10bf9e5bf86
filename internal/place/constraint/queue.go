package constraint

import (
	"slices"

	"github.com/allot/allot/internal/place/ranking"
)

// A Source gives agents, the best first.
type Source = func() (ranking.Entry, bool)

// A Queue gives out agents for a run of like tasks: each time, the agent with
// the best rank that the counters allow. The tallies may only grow meanwhile.
//
// An agent that a limit refuses is dropped, since it will never pass. One that a
// rule that evens refuses waits with the others of its value, and only the best
// of them is looked at again when the minimum moves. So a run of tasks costs
// about as much as sorting the agents that it meets.
type Queue struct {
	counters []*Counter
	minimums []int // It is parallel to counters.
	// usedValuesToo is set once no value that GROUP_BY has yet to use can take a
	// task. Marathon would let every task have the first value, which is never the aim.
	usedValuesToo bool

	feeds []feed
	// byValue says that all the agents of one source have one value for the first counter.
	byValue bool

	ready    ranking.Heap
	waiting  map[counterValue]*waitingList
	lists    []*waitingList       // It has the values of waiting in a fixed order.
	calledUp map[int]*waitingList // It has the list that an agent in ready came from.
}

// A feed is a source with the agent that it gave last, or -1 once it has no more.
type feed struct {
	source Source
	latest int
}

type counterValue struct{ counter, code int }

// A waitingList holds the agents that one counter refused for one value.
type waitingList struct {
	counterValue
	agents   ranking.Heap
	calledUp bool // The best of its agents is in the ready heap.
}

// NewQueue returns a queue of the agents that source gives, best first.
func NewQueue(counters []*Counter, source Source) *Queue {
	return newQueue(counters, source)
}

// NewQueueByValue is NewQueue with a source for each value of the field of one of the
// counters. While that counter refuses a value, its source is left alone. So where
// few values have many agents each, as zones do, the agents of a full one cost nothing.
func NewQueueByValue(counters []*Counter, counter *Counter, sources []Source) *Queue {
	others := slices.DeleteFunc(slices.Clone(counters), func(other *Counter) bool { return other == counter })
	queue := newQueue(slices.Insert(others, 0, counter), sources...)
	queue.byValue = true
	return queue
}

func newQueue(counters []*Counter, sources ...Source) *Queue {
	queue := &Queue{counters: counters, minimums: make([]int, len(counters)), feeds: make([]feed, len(sources))}
	for i, source := range sources {
		queue.feeds[i].source = source
		queue.pull(&queue.feeds[i])
	}
	return queue
}

// Next removes and returns the best agent that may take one more task.
func (q *Queue) Next() (agent int, found bool) {
	q.updateMinimums()
	for {
		entry, found := q.ready.Pop()
		if !found && q.usedValuesToo {
			return 0, false
		}
		if !found {
			q.usedValuesToo = true
			q.updateMinimums()
			continue
		}
		q.replace(entry.ID)
		if q.admit(entry) {
			return entry.ID, true
		}
	}
}

// Return puts back an agent that Next gave, with its new rank.
func (q *Queue) Return(agent ranking.Entry) { q.ready.Push(agent) }

func (q *Queue) pull(from *feed) {
	from.latest = -1
	if entry, found := from.source(); found {
		from.latest = entry.ID
		q.ready.Push(entry)
	}
}

// replace brings in the successor of an agent that has left the ready heap.
func (q *Queue) replace(agent int) {
	// If the agent's value is refused, its successor is due only when it comes up again.
	isRefused := q.byValue && q.counters[0].Room(q.counters[0].Column.Codes[agent], q.minimums[0]) == 0
	if at := slices.IndexFunc(q.feeds, func(f feed) bool { return f.latest == agent }); at >= 0 && !isRefused {
		q.pull(&q.feeds[at])
	}
	if list := q.calledUp[agent]; list != nil {
		delete(q.calledUp, agent)
		list.calledUp = false
		q.callUp(list)
	}
}

// admit reports whether the counters allow an agent, and has it wait if they may later.
func (q *Queue) admit(agent ranking.Entry) bool {
	for i, counter := range q.counters {
		code := counter.Column.Codes[agent.ID]
		if counter.Room(code, q.minimums[i]) > 0 {
			continue
		}
		if counter.Rule.Evens() {
			list := q.listFor(counterValue{i, code})
			list.agents.Push(agent)
			list.calledUp = false // This agent may be better than one that was called up earlier.
		}
		return false
	}
	return true
}

func (q *Queue) listFor(key counterValue) *waitingList {
	if q.waiting == nil {
		q.waiting = map[counterValue]*waitingList{}
		q.calledUp = map[int]*waitingList{}
	}
	list := q.waiting[key]
	if list == nil {
		list = &waitingList{counterValue: key}
		q.waiting[key] = list
		q.lists = append(q.lists, list)
	}
	return list
}

// callUp moves the best agent of a list to the ready heap, if its value has room.
func (q *Queue) callUp(list *waitingList) {
	if list.calledUp || q.counters[list.counter].Room(list.code, q.minimums[list.counter]) == 0 {
		return
	}
	if entry, found := list.agents.Pop(); found {
		list.calledUp = true
		q.calledUp[entry.ID] = list
		q.ready.Push(entry)
	}
}

func (q *Queue) updateMinimums() {
	for i, counter := range q.counters {
		minimum := counter.Minimum()
		if counter.Rule.Operator == GroupBy && !q.usedValuesToo && counter.hasUnusedValue() {
			minimum = 0
		}
		if minimum == q.minimums[i] {
			continue
		}
		q.minimums[i] = minimum
		for _, list := range q.lists {
			q.callUp(list)
		}
	}
}
