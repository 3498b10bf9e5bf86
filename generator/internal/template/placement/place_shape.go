package placement

import (
	"slices"

	"github.com/allot/allot/internal/place/constraint"
	"github.com/allot/allot/internal/place/packing"
	"github.com/allot/allot/internal/place/ranking"
)

// placeShape places as many of a shape's tasks as fit, one at a time.
func (p *placer) placeShape(s *shape) {
	if s.left() > 1 && s.choosesValue() {
		p.placeInTurn(s, p.ranker.roomiestSet(s))
	}
	p.placeInTurn(s, nil)
}

// placeInTurn gives each task of a shape the best pool that takes it, among all or
// among some, until one finds none.
func (p *placer) placeInTurn(s *shape, within []int) {
	if s.left() == 0 {
		return
	}
	if own := s.model().reservation; own != nil {
		if own.pool >= 0 && s.filter.allowed.Has(own.pool) {
			p.tryOn(s, own.pool)
		}
		return
	}
	queue := constraint.NewQueue(s.counters, p.ranker.sourceFor(s, within))
	for s.left() > 0 {
		pool, found := queue.Next()
		if !found {
			return
		}
		if p.tryOn(s, pool) && p.pools.free[pool].Contains(s.demand) {
			queue.Return(ranking.Entry{Rank: p.ranker.rank(pool), ID: pool})
		}
	}
}

// placeInBulk places the tasks of shapes that are just amounts, all at once. It may
// miss a gap, which placeInTurn then finds.
func (p *placer) placeInBulk(shapes []*shape, final bool) {
	shapes = slices.DeleteFunc(slices.Clone(shapes), func(s *shape) bool { return s.left() == 0 || !p.ranker.fitsSomewhere(s) })
	if len(shapes) == 0 {
		return
	}
	problem := packing.Problem{Free: p.pools.free, InUse: make([]bool, len(p.pools.list)), Shapes: make([]packing.Shape, len(shapes)), Final: final}
	for pool := range p.pools.list {
		problem.InUse[pool] = p.pools.list[pool].agent.isInUse()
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

// tryOn places a shape's next task on a pool, and reports whether it could. The
// caller has seen to the filter and the counters.
func (p *placer) tryOn(s *shape, pool int) bool {
	task := s.next()
	if task.Allow != nil && !task.Allow(p.pools.candidate(task, pool)) {
		return false
	}
	next, err := p.fitter.fit(task, pool)
	if err != nil || !next.launches() {
		return false
	}
	p.journal.commit(next)
	return true
}
