package placement

import (
	"slices"

	"github.com/allot/allot/internal/place/packing"
	"github.com/allot/allot/internal/place/ranking"
)

// placeShape places as many of a shape's tasks as fit, one at a time.
func (p *placer) placeShape(s *shape) {
	if s.left() > 1 && s.choosesValue() {
		p.placeInTurn(s, p.ranker.roomiestSubset(s, &p.tries))
	}
	p.placeInTurn(s, nil)
}

// placeInTurn gives each task of a shape the best pool that takes it in a subset,
// until one finds none.
func (p *placer) placeInTurn(s *shape, within *subset) {
	if s.left() == 0 {
		return
	}
	if own := s.model().reservation; own != nil {
		if own.pool >= 0 && s.filter.allowed.Has(own.pool) {
			p.tryOn(s, own.pool)
		}
		return
	}
	if within == nil {
		within = p.pools.settledFor(s)
	}
	settles := within == nil && s.choosesValue()
	queue := p.ranker.queueFor(s, within)
	for s.left() > 0 {
		pool, found := queue.Next()
		if !found {
			return
		}
		placed := p.tryOn(s, pool)
		switch {
		case !placed:
			p.ranker.noteMisfit(s, pool)
		case settles:
			p.placeInTurn(s, nil)
			return
		case p.pools.free[pool].Contains(s.demand):
			queue.Return(ranking.Entry{Rank: p.ranker.rank(pool), ID: pool})
		}
	}
}

// placeInBulk places the tasks of shapes that are just amounts on some pools, all at
// once. It may miss a gap, which placeInTurn then finds.
func (p *placer) placeInBulk(shapes []*shape, pools []int, final bool) {
	shapes = slices.DeleteFunc(slices.Clone(shapes), func(s *shape) bool { return s.left() == 0 || !p.ranker.fitsSomewhere(s) })
	if len(shapes) == 0 {
		return
	}
	problem := p.pools.packingProblem(shapes, pools)
	problem.Final = final
	for at, tasks := range packing.Pack(problem) {
		for _, i := range tasks {
			p.tryOn(shapes[i], pools[at])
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
