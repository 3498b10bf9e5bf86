package placement

import (
	"iter"
	"slices"

	"github.com/allot/allot/internal/place/packing"
)

// Among up to poolsToRank pools, each subset is ranked by its best pool. Among more it
// is ranked as a whole, since the best pool is another for each shape.
const poolsToRank = 256

func (r *ranker) partitionFor(s *shape) *partition {
	if r.partitions[s.colocatedBy] == nil {
		r.partitions[s.colocatedBy] = newPartition(r.pools, s.counters)
	}
	return r.partitions[s.colocatedBy]
}

// subsetQuery returns a query for the subsets that may hold all of some shapes, whose
// tasks have to share the same fields.
func (r *ranker) subsetQuery(shapes []*shape) *packing.Query {
	partition := r.partitionFor(shapes[0])
	query := partition.newQuery(shapes[0])
	for _, s := range shapes {
		partition.ask(query, s, s.left())
	}
	return query
}

// subsetsFor yields the subsets of pools that share the values that a shape's tasks have
// to share, the best first. It may leave out those that do not match the query.
//
// The caller has to stop, or else leave the pools as they were. A subset that it goes on
// from is taken to be of no use to the query until that subset changes.
func (r *ranker) subsetsFor(s *shape, query *packing.Query, order poolOrder) iter.Seq[*subset] {
	partition := r.partitionFor(s)
	if settled := r.pools.settledFor(s); settled != nil {
		return slices.Values(r.subsetsWithin(s, settled))
	}
	if s.hasPreference() || len(r.pools.list) <= poolsToRank {
		return slices.Values(r.byBestPool(s, partition.subsets))
	}
	return func(yield func(*subset) bool) {
		search := partition.search(query, order)
		for entry, found := search.Next(); found && yield(partition.subsets[entry.ID]); entry, found = search.Next() {
			query.Drop(entry.ID)
		}
	}
}

// subsetsWithin is subsetsFor among the pools that have one of the values to be shared.
func (r *ranker) subsetsWithin(s *shape, settled *subset) []*subset {
	if len(settled.members) == 0 {
		return nil
	}
	partition := r.partitionFor(s)
	if first := partition.subsets[partition.subsetOf[settled.members[0]]]; len(first.members) == len(settled.members) {
		return []*subset{first}
	}
	var subsets []*subset
	for _, number := range partition.subsetsOf(settled.members) {
		subsets = append(subsets, partition.subsets[number])
	}
	return r.byBestPool(s, subsets)
}

// byBestPool returns those of some subsets that have room for a shape's next task. The
// one with the best pool comes first.
func (r *ranker) byBestPool(s *shape, subsets []*subset) []*subset {
	type rankedSubset struct {
		subset *subset
		best   choice
	}
	var ranked []rankedSubset
	for _, subset := range subsets {
		var this rankedSubset
		for _, pool := range subset.members {
			if !r.pools.hasRoom(s, pool) {
				continue
			}
			if c := r.choiceOf(s.next(), pool); this.subset == nil || bestChoiceFirst(c, this.best) < 0 {
				this = rankedSubset{subset, c}
			}
		}
		if this.subset != nil {
			ranked = append(ranked, this)
		}
	}
	slices.SortStableFunc(ranked, func(a, b rankedSubset) int { return bestChoiceFirst(a.best, b.best) })
	ordered := make([]*subset, len(ranked))
	for i := range ranked {
		ordered[i] = ranked[i].subset
	}
	return ordered
}

// roomiestSubset returns the best subset that may hold all the tasks of a shape, or else
// the one that may hold the most. If the budget runs out, it is the best of those seen.
// It is nil if none has room.
func (r *ranker) roomiestSubset(s *shape, budget *budget) *subset {
	if !r.fitsSomewhere(s) {
		return nil
	}
	budget.renew()
	for subset := range r.subsetsFor(s, r.subsetQuery([]*shape{s}), r.order) {
		if r.roomFor(s, subset) >= s.left() {
			return subset
		}
		budget.spend(min(len(subset.members), fewPools))
		if budget.isSpent() {
			break
		}
	}

	// The emptiest subsets come first now, and each has to promise more than the best so far.
	var best *subset
	most := 0
	partition := r.partitionFor(s)
	query := partition.newQuery(s)
	partition.ask(query, s, 1)
	budget.renew()
	for subset := range r.subsetsFor(s, query, leastLoadedFirst) {
		if room := r.roomFor(s, subset); room > most {
			best, most = subset, room
			clear(query.Demand)
			partition.ask(query, s, most+1)
		}
		budget.spend(min(len(subset.members), fewPools))
		if most >= s.left() || budget.isSpent() {
			break
		}
	}
	return best
}
