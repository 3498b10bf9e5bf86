package placement

import (
	"slices"

	"github.com/allot/allot/internal/place/constraint"
	"github.com/allot/allot/internal/place/packing"
)

// A partition divides the pools into the subsets that share the values of some fields,
// such as the racks. It keeps a summary of each, so that an index can find those that
// may hold a whole gang without a look at their pools.
type partition struct {
	pools   *poolSet
	subsets []*subset
	// subsetOf has the number of each pool's subset.
	subsetOf []int

	// summaries has a vector for each subset, as summaryOf describes. It is nil until a
	// search needs it.
	summaries []packing.Vector
	// capacities and inUse have what the agents of each subset have in all, and how many
	// of its pools are on agents in use.
	capacities [][]float64
	inUse      []int
	// hashes has for each subset the sum of a hash of each pool's free amounts.
	hashes  []uint64
	indexes [poolOrders]*packing.Index
	// uniform has what isUniform has found for the shapes with some filters.
	uniform map[uniformKey]bool
	// reachable has, for the pools of some filters, the subsets that they are in.
	reachable map[*packing.Set]*packing.Set

	// counted has each pool as the summaries count it, and changed lists the stale ones.
	counted []countedPool
	changed []int
}

type uniformKey struct {
	filter *filter
	subset *subset
}

type countedPool struct {
	hash         uint64
	free         packing.Vector
	inUse, stale bool
}

// newPartition divides the pools by the fields of the counters that colocate.
func newPartition(pools *poolSet, counters []*constraint.Counter) *partition {
	p := &partition{
		pools:     pools,
		subsetOf:  make([]int, len(pools.list)),
		uniform:   map[uniformKey]bool{},
		reachable: map[*packing.Set]*packing.Set{},
	}
	for number, members := range constraint.ColocationSets(counters, pools.all) {
		p.subsets = append(p.subsets, pools.newSubset(members))
		for _, pool := range members {
			p.subsetOf[pool] = number
		}
	}
	return p
}

func (p *partition) noteChange(agent *agentState) {
	if p.summaries == nil {
		return
	}
	for _, pool := range agent.pools {
		if !p.counted[pool].stale {
			p.counted[pool].stale = true
			p.changed = append(p.changed, pool)
		}
	}
}

func (p *partition) summarize() {
	dimensions := len(p.pools.dimensions.names)
	p.summaries = packing.NewVectors(len(p.subsets), p.summaryLength())
	p.hashes = make([]uint64, len(p.subsets))
	p.inUse = make([]int, len(p.subsets))
	for number, subset := range p.subsets {
		*p.summaryOf(p.summaries[number]).pools = int64(len(subset.members))
		p.capacities = append(p.capacities, make([]float64, dimensions))
	}
	for _, agent := range p.pools.agents {
		for d, amount := range agent.capacity {
			p.capacities[p.subsetOf[agent.pools[0]]][d] += amount
		}
	}
	p.counted = make([]countedPool, len(p.pools.list))
	for pool, free := range packing.NewVectors(len(p.pools.list), dimensions) {
		p.counted[pool].free = free
		p.recount(pool)
	}
	for number := range p.subsets {
		p.findLargest(number)
	}
}

// recount brings a pool's part of its summary up to date, and reports whether the pool
// has really changed. One that a gang has only tried has not.
func (p *partition) recount(pool int) (changed bool) {
	counted, number := &p.counted[pool], p.subsetOf[pool]
	counted.stale = false
	p.hashes[number] -= counted.hash
	counted.hash = 0
	for d, amount := range p.pools.free[pool] {
		if p.isSummed(d) {
			p.summaries[number][d] += amount - counted.free[d]
		}
		changed = changed || amount != counted.free[d]
		counted.free[d] = amount
		counted.hash = mix(counted.hash, amount)
	}
	p.hashes[number] += counted.hash
	inUse := p.pools.list[pool].agent.isInUse()
	switch {
	case inUse == counted.inUse:
		return changed
	case inUse:
		p.inUse[number]++
	default:
		p.inUse[number]--
	}
	counted.inUse = inUse
	return true
}

// refresh brings the summaries up to date. No earlier search may go on after it.
func (p *partition) refresh() {
	if p.summaries == nil {
		p.summarize()
	}
	var changed []int
	for _, pool := range p.changed {
		if p.recount(pool) {
			changed = append(changed, pool)
		}
	}
	for _, number := range p.subsetsOf(changed) {
		p.findLargest(number)
		for _, index := range p.indexes {
			if index != nil {
				index.Update(number)
			}
		}
	}
	p.changed = p.changed[:0]
}

// search returns a search of the subsets, which are ranked as if each were one agent.
func (p *partition) search(query *packing.Query, order poolOrder) *packing.Search {
	p.refresh()
	if p.indexes[order] == nil {
		p.indexes[order] = packing.NewIndex(p.summaries, func(number int) float64 { return order.rank(p.usageOf(number)) })
	}
	return p.indexes[order].Search(query)
}

func (p *partition) usageOf(number int) usage {
	free := p.summaryOf(p.summaries[number]).total
	u := p.pools.dimensions.usageOf(free)
	u.inUse = p.inUse[number] > 0
	for d, capacity := range p.capacities[number] {
		if capacity > 0 && p.isSummed(d) {
			u.load = max(u.load, 1-float64(free[d])/capacity)
		}
	}
	return u
}

// likeness returns a hash that is equal for two subsets, as of the last refresh, if a gang
// that stands alone cannot tell them apart. It reports false if that cannot be known.
func (p *partition) likeness(of *subset, shapes []*shape) (hash uint64, known bool) {
	for _, s := range shapes {
		key := uniformKey{s.filter, of}
		uniform, seen := p.uniform[key]
		if !seen {
			uniform = isUniform(of, s)
			p.uniform[key] = uniform
		}
		if !uniform {
			return 0, false
		}
	}
	return p.hashes[p.subsetOf[of.members[0]]], true
}

// isUniform reports whether the pools of a subset differ for a shape only in their amounts:
// it may use each, and each has its own value for every constraint that does not colocate.
func isUniform(of *subset, s *shape) bool {
	for _, counter := range s.counters {
		if !counter.Rule.Colocates() && len(counter.Column.CodesOf(of.members)) < len(of.members) {
			return false
		}
	}
	return !slices.ContainsFunc(of.members, func(pool int) bool { return !s.filter.allowed.Has(pool) })
}

// newQuery returns a query that asks nothing yet of the subsets in which a shape may use a pool.
func (p *partition) newQuery(s *shape) *packing.Query {
	allowed := s.filter.allowed
	if p.reachable[allowed] == nil {
		p.reachable[allowed] = packing.SetOf(len(p.subsets), p.subsetsOf(allowed.Members()))
	}
	return &packing.Query{Demand: make(packing.Vector, p.summaryLength()), Allowed: p.reachable[allowed]}
}

// subsetsOf returns the numbers of the subsets that some pools are in, in rising order.
func (p *partition) subsetsOf(pools []int) []int {
	numbers := make([]int, len(pools))
	for i, pool := range pools {
		numbers[i] = p.subsetOf[pool]
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}
