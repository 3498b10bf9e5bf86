package placement

import (
	"cmp"
	"math"
	"slices"

	"github.com/allot/allot/internal/place/packing"
	"github.com/allot/allot/internal/place/ranking"
)

// A poolOrder is a way to rank the pools for tasks that are placed one at a time.
type poolOrder int

const (
	// largestIdleFirst fills the agents in use, and then takes the largest idle
	// one, which leads to few agents.
	largestIdleFirst poolOrder = iota
	// smallestIdleFirst keeps the large agents whole for large tasks instead.
	smallestIdleFirst
	// leastLoadedFirst is Spread.
	leastLoadedFirst
	// poolOrders is the number of ways.
	poolOrders
)

// A ranker finds the best pools for a task, in the order that is set.
type ranker struct {
	pools   *poolSet
	order   poolOrder
	indexes [poolOrders]lazyIndex
	// colocations has the sets of pools that share their values, for each shape's colocatedBy.
	colocations map[string][][]int
}

// A lazyIndex is nil until it is needed, and then lags behind by the pools in changed.
type lazyIndex struct {
	index   *packing.Index
	changed []int
}

// noteChange has to follow every change to an agent or its pools.
func (r *ranker) noteChange(agent *agentState) {
	for i := range r.indexes {
		lazy := &r.indexes[i]
		if lazy.index == nil {
			continue
		}
		lazy.changed = append(lazy.changed, agent.pools...)
		if len(lazy.changed) > len(r.pools.list) {
			// By now a new index costs less than bringing this one up to date.
			*lazy = lazyIndex{}
		}
	}
}

// rank returns a pool's place in the order. The lowest comes first.
func (r *ranker) rank(pool int) float64 {
	agent := r.pools.list[pool].agent
	size := r.pools.dimensions.weigh(r.pools.free[pool]) / float64(len(r.pools.dimensions.names)) // It is from 0 to 1.
	if r.order == leastLoadedFirst {
		// The number of tasks, and then the room, only decide between equal loads.
		return r.load(agent) + 1e-7*float64(agent.tasks) - 1e-8*size
	}
	// Agents with gpus to spare come last, so a task without any strands none.
	class := 0.0
	if r.pools.free[pool][packing.GPUs] > 0 {
		class += 4
	}
	switch {
	case agent.isInUse():
		return class + size
	case r.order == smallestIdleFirst:
		return class + 2 + size
	}
	return class + 3 - size
}

// load returns the largest part of any resource that is used on an agent.
func (r *ranker) load(agent *agentState) float64 {
	load := 0.0
	for d, capacity := range agent.capacity {
		used := capacity
		for _, pool := range agent.pools {
			used -= float64(r.pools.free[pool][d])
		}
		if capacity > 0 {
			load = max(load, used/capacity)
		}
	}
	return load
}

// A source gives pools that may have room for a task, the best first.
type source = func() (ranking.Entry, bool)

// withRoom returns a source of the pools in a set that hold a demand. It ends the
// source that it returned before.
func (r *ranker) withRoom(demand packing.Vector, pools *packing.Set) source {
	lazy := &r.indexes[r.order]
	if lazy.index == nil {
		lazy.index = packing.NewIndex(r.pools.free, r.rank)
	}
	for _, pool := range lazy.changed {
		lazy.index.Update(pool)
	}
	lazy.changed = lazy.changed[:0]
	return lazy.index.Search(demand, pools).Next
}

// sourceFor returns the pools for a shape's next task, from all or from some.
func (r *ranker) sourceFor(s *shape, within []int) source {
	prefers := s.hasPreference()
	if within == nil && !prefers {
		return r.withRoom(s.demand, s.filter.allowed)
	}
	if within == nil {
		within = r.pools.all
	}
	if prefers {
		return r.byPreference(s, within)
	}
	var ranked ranking.Heap
	for _, pool := range within {
		if r.pools.hasRoom(s, pool) {
			ranked.Push(ranking.Entry{Rank: r.rank(pool), ID: pool})
		}
	}
	return ranked.Pop
}

// A choice is a pool with all that decides how much a task wants it.
type choice struct {
	pool int
	// penalty is for an agent that the task avoids, and score is from its Prefer.
	penalty     int
	score, rank float64
}

func bestChoiceFirst(a, b choice) int {
	return cmp.Or(a.penalty-b.penalty, cmp.Compare(b.score, a.score), cmp.Compare(a.rank, b.rank))
}

func (r *ranker) choiceOf(task *waitingTask, pool int) choice {
	c := choice{pool: pool, penalty: task.avoid.penalty(r.pools.list[pool].agent.ID), rank: r.rank(pool)}
	if task.Prefer != nil {
		c.score = task.Prefer(r.pools.candidate(task, pool))
	}
	if math.IsNaN(c.score) {
		c.score = math.Inf(-1)
	}
	return c
}

// byPreference gives the pools that a task wants most first, and those by their rank.
func (r *ranker) byPreference(s *shape, within []int) source {
	var choices []choice
	for _, pool := range within {
		if r.pools.hasRoom(s, pool) {
			choices = append(choices, r.choiceOf(s.next(), pool))
		}
	}
	// Most tasks take the first pool, so the others are sorted only when they are asked for.
	given := 0
	return func() (ranking.Entry, bool) {
		if given == len(choices) {
			return ranking.Entry{}, false
		}
		switch given {
		case 0:
			at := slices.Index(choices, slices.MinFunc(choices, bestChoiceFirst))
			choices[0], choices[at] = choices[at], choices[0]
		case 1:
			slices.SortFunc(choices[1:], func(a, b choice) int { return cmp.Or(bestChoiceFirst(a, b), a.pool-b.pool) })
		}
		given++
		return ranking.Entry{Rank: float64(given), ID: choices[given-1].pool}, true
	}
}

// fitsSomewhere reports whether any pool has room for one task of a shape.
func (r *ranker) fitsSomewhere(s *shape) bool {
	if last := s.filter.lastWithRoom; last >= 0 && r.pools.hasRoom(s, last) {
		return true
	}
	entry, found := r.withRoom(s.demand, s.filter.allowed)()
	if found {
		s.filter.lastWithRoom = entry.ID
	}
	return found
}
