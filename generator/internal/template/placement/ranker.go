package placement

import (
	"math"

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
	prefers := s.model().Prefer != nil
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

// byPreference gives the pools with the highest score first, and those by their rank.
func (r *ranker) byPreference(s *shape, within []int) source {
	task := s.next()
	var scored, tied ranking.Heap
	for _, pool := range within {
		if !r.pools.hasRoom(s, pool) {
			continue
		}
		score := task.Prefer(r.pools.candidate(task, pool))
		if math.IsNaN(score) {
			score = math.Inf(-1)
		}
		scored.Push(ranking.Entry{Rank: -score, ID: pool})
	}
	position := 0.0
	return func() (ranking.Entry, bool) {
		if len(tied) == 0 && len(scored) > 0 {
			for best := scored[0].Rank; len(scored) > 0 && scored[0].Rank == best; {
				entry, _ := scored.Pop()
				tied.Push(ranking.Entry{Rank: r.rank(entry.ID), ID: entry.ID})
			}
		}
		entry, found := tied.Pop()
		position++
		return ranking.Entry{Rank: position, ID: entry.ID}, found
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
