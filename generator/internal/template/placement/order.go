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

// order keeps the pools ranked.
type order struct {
	poolOrder poolOrder
	indexes   [poolOrders]lazyIndex
}

// A lazyIndex is nil until it is needed, and then lags behind by the pools in changed.
type lazyIndex struct {
	index   *packing.Index
	changed []int
}

func (p *planner) noteChange(agent *agentState) {
	for i := range p.indexes {
		lazy := &p.indexes[i]
		if lazy.index == nil {
			continue
		}
		lazy.changed = append(lazy.changed, agent.pools...)
		if len(lazy.changed) > len(p.pools) {
			// By now a new index costs less than bringing this one up to date.
			*lazy = lazyIndex{}
		}
	}
}

// rank returns a pool's place in the order. The lowest comes first.
func (p *planner) rank(pool int) float64 {
	agent := p.pools[pool].agent
	size := p.weigh(p.free[pool]) / float64(len(p.names)) // It is from 0 to 1.
	if p.poolOrder == leastLoadedFirst {
		// The number of tasks, and then the room, only decide between equal loads.
		return p.load(agent) + 1e-7*float64(agent.tasks) - 1e-8*size
	}
	// Agents with gpus to spare come last, so a task without any strands none.
	class := 0.0
	if p.free[pool][packing.GPUs] > 0 {
		class += 4
	}
	switch {
	case agent.isInUse():
		return class + size
	case p.poolOrder == smallestIdleFirst:
		return class + 2 + size
	}
	return class + 3 - size
}

// load returns the largest part of any resource that is used on an agent.
func (p *planner) load(agent *agentState) float64 {
	load := 0.0
	for d, capacity := range agent.capacity {
		used := capacity
		for _, pool := range agent.pools {
			used -= float64(p.free[pool][d])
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
func (p *planner) withRoom(demand packing.Vector, pools *packing.Set) source {
	lazy := &p.indexes[p.poolOrder]
	if lazy.index == nil {
		lazy.index = packing.NewIndex(p.free, p.rank)
	}
	for _, pool := range lazy.changed {
		lazy.index.Update(pool)
	}
	lazy.changed = lazy.changed[:0]
	return lazy.index.Search(demand, pools).Next
}

func (p *planner) hasRoom(s *shape, pool int) bool {
	return s.filter.allowed.Has(pool) && p.free[pool].Contains(s.demand)
}

// sourceFor returns the pools for a shape's next task, from all or from some.
func (p *planner) sourceFor(s *shape, within []int) source {
	prefers := s.model().Prefer != nil
	if within == nil && !prefers {
		return p.withRoom(s.demand, s.filter.allowed)
	}
	if within == nil {
		within = p.everyPool
	}
	if prefers {
		return p.byPreference(s, within)
	}
	var ranked ranking.Heap
	for _, pool := range within {
		if p.hasRoom(s, pool) {
			ranked.Push(ranking.Entry{Rank: p.rank(pool), ID: pool})
		}
	}
	return ranked.Pop
}

// byPreference gives the pools with the highest score first, and those by their rank.
func (p *planner) byPreference(s *shape, within []int) source {
	task := s.next()
	var scored, tied ranking.Heap
	for _, pool := range within {
		if !p.hasRoom(s, pool) {
			continue
		}
		score := task.Prefer(p.candidate(task, pool))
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
				tied.Push(ranking.Entry{Rank: p.rank(entry.ID), ID: entry.ID})
			}
		}
		entry, found := tied.Pop()
		position++
		return ranking.Entry{Rank: position, ID: entry.ID}, found
	}
}
