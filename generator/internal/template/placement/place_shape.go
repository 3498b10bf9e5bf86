package placement

import (
	"cmp"
	"math"
	"slices"

	"github.com/allot/allot/internal/place/constraint"
	"github.com/allot/allot/internal/place/packing"
	"github.com/allot/allot/internal/place/ranking"
)

// placeShape places as many of a shape's tasks as fit, one at a time.
func (p *planner) placeShape(s *shape) {
	if s.left() > 1 && s.choosesValue() {
		p.placeInTurn(s, p.roomiestGathering(s))
	}
	p.placeInTurn(s, nil)
}

// placeInTurn gives each task of a shape the best pool that takes it, among all or
// among some, until one finds none.
func (p *planner) placeInTurn(s *shape, within []int) {
	if s.left() == 0 {
		return
	}
	if home := s.model().home; home != nil {
		if home.pool >= 0 && s.filter.allowed.Has(home.pool) && p.countRefusal(s, home.pool).cause == "" {
			p.tryOn(s, home.pool)
		}
		return
	}
	queue := constraint.NewQueue(s.counters, p.sourceFor(s, within))
	for s.left() > 0 {
		pool, found := queue.Next()
		if !found {
			return
		}
		if p.tryOn(s, pool) && p.free[pool].Contains(s.demand) {
			queue.Return(ranking.Entry{Rank: p.rank(pool), ID: pool})
		}
	}
}

// placeInBulk places the tasks of shapes that are just amounts, all at once. It may
// miss a gap, which placeInTurn then finds.
func (p *planner) placeInBulk(shapes []*shape, final bool) {
	shapes = slices.DeleteFunc(slices.Clone(shapes), func(s *shape) bool { return s.left() == 0 || !p.fitsSomewhere(s) })
	if len(shapes) == 0 {
		return
	}
	problem := packing.Problem{Free: p.free, InUse: make([]bool, len(p.pools)), Shapes: make([]packing.Shape, len(shapes)), Final: final}
	for pool := range p.pools {
		problem.InUse[pool] = p.pools[pool].agent.isInUse()
	}
	for i, s := range shapes {
		problem.Shapes[i] = packing.Shape{Demand: s.demand, Count: s.left(), Allowed: s.filter.allowed}
	}
	for pool, tasks := range packing.Pack(problem) {
		for _, i := range tasks {
			p.tryOn(shapes[i], pool)
		}
	}
}

// fitsSomewhere reports whether any pool has room for one task of a shape.
func (p *planner) fitsSomewhere(s *shape) bool {
	if last := s.filter.lastWithRoom; last >= 0 && p.hasRoom(s, last) {
		return true
	}
	entry, found := p.withRoom(s.demand, s.filter.allowed)()
	if found {
		s.filter.lastWithRoom = entry.ID
	}
	return found
}

// choosesValue reports whether the next task of a shape decides where the rest go,
// as the first of an app does under "rack:CLUSTER".
func (s *shape) choosesValue() bool {
	return slices.ContainsFunc(s.counters, func(counter *constraint.Counter) bool {
		return counter.Rule.Gathers() && counter.Tally.IsEmpty()
	})
}

// gatheringsFor returns the sets of pools that share the values that a shape's
// tasks have to share, and that have room for one. The set with the best pool comes first.
func (p *planner) gatheringsFor(s *shape) [][]int {
	sets, known := p.gatherings[s.gathersBy]
	if !known {
		sets = constraint.Gatherings(s.counters, p.everyPool)
		p.gatherings[s.gathersBy] = sets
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
			if !p.hasRoom(s, pool) {
				continue
			}
			this := rankedSet{pools: set, rank: p.rank(pool)}
			if task := s.next(); task.Prefer != nil {
				this.score = task.Prefer(p.candidate(task, pool))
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

// roomiestGathering returns the best set of pools that may hold all the tasks of a
// shape, or else the one that may hold the most.
func (p *planner) roomiestGathering(s *shape) []int {
	var best []int
	most := 0
	for _, set := range p.gatheringsFor(s) {
		room := p.roomFor(s, set)
		if room >= s.left() {
			return set
		}
		if room > most {
			best, most = set, room
		}
	}
	return best
}

// roomFor returns a number of a shape's tasks that some pools cannot exceed.
func (p *planner) roomFor(s *shape, within []int) int {
	var pools, room []int
	total := 0
	for _, pool := range within {
		if !p.hasRoom(s, pool) {
			continue
		}
		times := p.free[pool].Times(s.demand, s.left())
		total += times
		if len(s.counters) > 0 {
			pools = append(pools, pool)
			room = append(room, times)
		}
	}
	for _, counter := range s.counters {
		total = min(total, counter.Bound(pools, room))
	}
	return total
}
