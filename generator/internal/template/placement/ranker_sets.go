package placement

import (
	"slices"

	"github.com/allot/allot/internal/place/constraint"
)

// colocationSets returns the sets of pools that share the values that a shape's
// tasks have to share, and that have room for one. The set with the best pool comes first.
func (r *ranker) colocationSets(s *shape) [][]int {
	sets, known := r.colocations[s.colocatedBy]
	if !known {
		sets = constraint.ColocationSets(s.counters, r.pools.all)
		r.colocations[s.colocatedBy] = sets
	}
	type rankedSet struct {
		pools []int
		best  choice
	}
	var ranked []rankedSet
	for _, set := range sets {
		var this rankedSet
		for _, pool := range set {
			if !r.pools.hasRoom(s, pool) {
				continue
			}
			if c := r.choiceOf(s.next(), pool); this.pools == nil || bestChoiceFirst(c, this.best) < 0 {
				this = rankedSet{set, c}
			}
		}
		if this.pools != nil {
			ranked = append(ranked, this)
		}
	}
	slices.SortStableFunc(ranked, func(a, b rankedSet) int { return bestChoiceFirst(a.best, b.best) })
	ordered := make([][]int, len(ranked))
	for i := range ranked {
		ordered[i] = ranked[i].pools
	}
	return ordered
}

// roomiestSet returns the best set of pools that may hold all the tasks of a
// shape, or else the one that may hold the most.
func (r *ranker) roomiestSet(s *shape) []int {
	var best []int
	most := 0
	for _, set := range r.colocationSets(s) {
		room := r.pools.roomFor(s, set)
		if room >= s.left() {
			return set
		}
		if room > most {
			best, most = set, room
		}
	}
	return best
}
