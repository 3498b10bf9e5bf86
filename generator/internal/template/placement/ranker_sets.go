package placement

import (
	"cmp"
	"math"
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
		pools       []int
		score, rank float64
	}
	better := func(a, b rankedSet) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.rank, b.rank)) }
	var ranked []rankedSet
	for _, set := range sets {
		best := rankedSet{score: math.Inf(-1), rank: math.Inf(1)}
		for _, pool := range set {
			if !r.pools.hasRoom(s, pool) {
				continue
			}
			this := rankedSet{pools: set, rank: r.rank(pool)}
			if task := s.next(); task.Prefer != nil {
				this.score = task.Prefer(r.pools.candidate(task, pool))
			}
			if best.pools == nil || better(this, best) < 0 {
				best = this
			}
		}
		if best.pools != nil {
			ranked = append(ranked, best)
		}
	}
	slices.SortStableFunc(ranked, better)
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
