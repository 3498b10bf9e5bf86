package placement

import (
	"github.com/allot/allot/internal/place/constraint"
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

// A usage is how full a pool or a subset is.
type usage struct {
	// size is the part of the supply that is free there, from 0 to 1.
	size           float64
	hasGPUs, inUse bool
	// load is the largest part of any resource that is used. It and tasks are needed
	// only for leastLoadedFirst.
	load  float64
	tasks int
}

// rank returns a place in the order. The lowest comes first.
func (order poolOrder) rank(u usage) float64 {
	if order == leastLoadedFirst {
		// The number of tasks, and then the room, only decide between equal loads.
		return u.load + 1e-7*float64(u.tasks) - 1e-8*u.size
	}
	// Agents with gpus to spare come last, so a task without any strands none.
	class := 0.0
	if u.hasGPUs {
		class += 4
	}
	switch {
	case u.inUse:
		return class + u.size
	case order == smallestIdleFirst:
		return class + 2 + u.size
	}
	return class + 3 - u.size
}

// A ranker finds the best pools for a task, in the order that is set.
type ranker struct {
	pools   *poolSet
	order   poolOrder
	indexes [poolOrders]lazyIndex
	// queries lets the shapes that ask the same go on from where the last one stopped.
	queries map[queryKey]*packing.Query
	// partitions has one for each colocatedBy that has been asked about.
	partitions map[string]*partition
}

type queryKey struct {
	allowed, within *packing.Set
	demand          [maxDimensions]int64
	// needs is a shape's, for a query from which the pools that it does not fit are dropped.
	needs string
}

func newQueryKey(demand packing.Vector, allowed, within *packing.Set) queryKey {
	key := queryKey{allowed: allowed, within: within}
	copy(key.demand[:], demand)
	return key
}

func newRanker(pools *poolSet) *ranker {
	return &ranker{pools: pools, queries: map[queryKey]*packing.Query{}, partitions: map[string]*partition{}}
}

// A lazyIndex is nil until it is needed, and then lags behind by the pools in changed.
type lazyIndex struct {
	index   *packing.Index
	changed []int
}

// noteChange has to follow every change to an agent or its pools.
func (r *ranker) noteChange(agent *agentState) {
	if len(r.partitions) > 0 {
		for _, partition := range r.partitions {
			partition.noteChange(agent)
		}
	}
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

// rank returns a pool's place in the order.
func (r *ranker) rank(pool int) float64 {
	agent := r.pools.list[pool].agent
	u := r.pools.dimensions.usageOf(r.pools.free[pool])
	u.inUse = agent.isInUse()
	if r.order == leastLoadedFirst {
		u.load, u.tasks = r.load(agent), agent.tasks
	}
	return r.order.rank(u)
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

// query returns the query for a shape's tasks among the pools of two sets, which may be nil.
func (r *ranker) query(s *shape, allowed, within *packing.Set) *packing.Query {
	key := newQueryKey(s.demand, allowed, within)
	key.needs = s.needs
	query := r.queries[key]
	if query == nil {
		query = &packing.Query{Demand: s.demand, Allowed: allowed, Within: within}
		r.queries[key] = query
	}
	return query
}

// search returns a source of the pools that match a query. It is good until a pool
// that it has not given changes, or another search follows a change.
func (r *ranker) search(query *packing.Query) constraint.Source {
	lazy := &r.indexes[r.order]
	if lazy.index == nil {
		lazy.index = packing.NewIndex(r.pools.free, r.rank)
	}
	for _, pool := range lazy.changed {
		lazy.index.Update(pool)
	}
	lazy.changed = lazy.changed[:0]
	return lazy.index.Search(query).Next
}

// withRoom returns a source of the pools in a subset that have room for a task of a
// shape, by their rank.
func (r *ranker) withRoom(s *shape, within *subset) constraint.Source {
	switch {
	case within == nil:
		if s.query == nil {
			s.query = r.query(s, s.filter.allowed, nil)
		}
		return r.search(s.query)
	case within.large != nil:
		return r.search(r.query(s, s.filter.allowed, within.large))
	}
	var ranked ranking.Heap
	for _, pool := range within.members {
		if r.pools.hasRoom(s, pool) {
			ranked.Push(ranking.Entry{Rank: r.rank(pool), ID: pool})
		}
	}
	return ranked.Pop
}

// noteMisfit says that a task does not fit a pool that has the amounts for it, as when its
// port is taken. No task with the same needs then does, until the pool's agent changes.
func (*ranker) noteMisfit(s *shape, pool int) {
	if s.needs != "" && s.query != nil {
		s.query.Drop(pool)
	}
}

// sourceFor is withRoom in the order in which a shape's next task wants the pools.
func (r *ranker) sourceFor(s *shape, within *subset) constraint.Source {
	if s.hasPreference() {
		return r.byPreference(s, r.pools.membersOf(within))
	}
	return r.withRoom(s, within)
}

// queueFor returns the pools of a subset that a shape's counters allow, the best first.
func (r *ranker) queueFor(s *shape, within *subset) *constraint.Queue {
	if within == nil && !s.hasPreference() {
		for _, counter := range s.counters {
			if sources := r.sourcesByValue(s, counter); sources != nil {
				return constraint.NewQueueByValue(s.counters, counter, sources)
			}
		}
	}
	return constraint.NewQueue(s.counters, r.sourceFor(s, within))
}

// sourcesByValue returns a source for each value of a counter's field, if the values are
// few and have many pools each, and otherwise nil. The tasks go where they would without.
func (r *ranker) sourcesByValue(s *shape, counter *constraint.Counter) []constraint.Source {
	values := len(counter.Column.Values) - 1
	if counter.Rule.Colocates() || values > fewPools/2 || values*fewPools > s.filter.allowed.Len() {
		return nil
	}
	var sources []constraint.Source
	for code := constraint.Missing + 1; code <= values; code++ {
		sources = append(sources, r.withRoom(s, r.pools.withValue(counter.Column, code)))
	}
	return sources
}

// fitsSomewhere reports whether any pool has room for one task of a shape.
func (r *ranker) fitsSomewhere(s *shape) bool {
	if last := s.filter.lastWithRoom; last >= 0 && r.pools.hasRoom(s, last) {
		return true
	}
	entry, found := r.withRoom(s, nil)()
	if found {
		s.filter.lastWithRoom = entry.ID
	}
	return found
}
