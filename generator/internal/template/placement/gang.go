package placement

import (
	"slices"

	"github.com/allot/allot/internal/place/packing"
)

// A gangPlacer places gangs, each whole or not at all. It tries the quick way first,
// which gives each task its best pool, and searches only if that fails.
type gangPlacer struct {
	// placer places the single tasks and searches. The other pointers are to its parts.
	placer          *placer
	pools           *poolSet
	ranker          *ranker
	journal         *journal
	searches, tries *budget

	classes gangClasses
}

func newGangPlacer(p *placer) *gangPlacer {
	return &gangPlacer{placer: p, pools: p.pools, ranker: p.ranker, journal: p.journal, searches: &p.searches, tries: &p.tries}
}

// placeEach places each gang that it can, in order. While they are few and small,
// it moves the earlier ones to make room for a later one.
func (p *gangPlacer) placeEach(gangs []*gang) {
	mark := p.journal.mark()
	var placed []*shape
	for _, g := range gangs {
		class := p.classes.of(g)
		if class.mustFail(p.journal) {
			g.searchLimit = class.failure.searchLimit
			continue
		}
		if p.place(g) || len(placed) > 0 && p.placeAnew(mark, placed, g) {
			placed = append(placed, g.shapes...)
		} else {
			class.failure = &gangFailure{p.journal.checkpoint(), g.searchLimit}
		}
	}
}

// placeAnew searches for a way to place a gang along with the shapes that have
// been placed since a mark, and leaves those as they are if it finds none.
func (p *gangPlacer) placeAnew(mark int, placed []*shape, g *gang) bool {
	if p.journal.mark()-mark+tasksLeft(g.shapes) > searchableTasks {
		return false
	}
	steps := p.journal.setAside(mark)
	if p.placer.searchAnywhere(hardestFirst(slices.Concat(placed, g.shapes))) {
		return true
	}
	p.journal.replay(steps)
	return false
}

// place places all of a gang, and reports whether it could.
func (p *gangPlacer) place(g *gang) bool {
	p.searches.renew()
	result := searchFound
	switch {
	case g.isColocated():
		result = p.placeInOneSubset(g, p.classes.of(g))
	case !p.placeQuickly(g, nil):
		result = p.placeThoroughly(g, nil)
	}
	g.searchLimit = result == searchStopped
	return result == searchFound
}

// isColocated reports whether all of a gang has to keep to one subset, since each of its
// tasks has to share the same fields.
func (g *gang) isColocated() bool {
	first := g.shapes[0]
	return first.colocatedBy != "" && !slices.ContainsFunc(g.shapes, func(s *shape) bool { return s.colocatedBy != first.colocatedBy })
}

// placeInOneSubset tries the quick way in each rack, or whatever else the tasks have to
// share, before it searches in any.
func (p *gangPlacer) placeInOneSubset(g *gang, class *gangClass) searchResult {
	if class.quickly == nil {
		class.quickly, class.thoroughly = p.ranker.subsetQuery(g.shapes), p.ranker.subsetQuery(g.shapes)
	}
	if p.trySubsets(g, class.quickly, p.ranker.order) {
		return searchFound
	}
	// If there was no time for them all, the emptiest are the best hope.
	if p.tries.isSpent() && p.trySubsets(g, p.ranker.subsetQuery(g.shapes), leastLoadedFirst) {
		return searchFound
	}

	for subset := range p.subsetsToTry(g, class.thoroughly, p.ranker.order) {
		if p.searches.isSpent() {
			return searchStopped
		}
		switch p.placeThoroughly(g, subset) {
		case searchFound:
			return searchFound
		case searchStopped:
			class.undecided = true
		case searchExhausted:
		}
	}
	// What an earlier gang of the class could not decide has not been searched again.
	if class.undecided {
		return searchStopped
	}
	return searchExhausted
}

// trySubsets tries the quick way in one subset after another, while the budget lasts.
func (p *gangPlacer) trySubsets(g *gang, query *packing.Query, order poolOrder) bool {
	// Placing a task and taking it back is about as much work as so many steps.
	const stepsPerTask = 8
	p.tries.renew()
	for subset := range p.subsetsToTry(g, query, order) {
		if p.tries.isSpent() {
			break
		}
		steps := min(len(subset.members), fewPools) * len(g.shapes)
		if subset.large != nil || p.pools.mayHold(g.shapes, subset.members) {
			if p.placeQuickly(g, subset) {
				return true
			}
			steps += stepsPerTask * tasksLeft(g.shapes)
		}
		p.tries.spend(steps)
	}
	return false
}

// placeQuickly gives each task of a gang its best pool, and takes all back if one finds none.
func (p *gangPlacer) placeQuickly(g *gang, within *subset) bool {
	mark := p.journal.mark()
	for _, s := range g.shapes {
		p.placer.placeInTurn(s, within)
		if s.left() > 0 {
			p.journal.takeBack(mark)
			return false
		}
	}
	return true
}

// placeThoroughly packs a gang in a subset, or else searches there.
func (p *gangPlacer) placeThoroughly(g *gang, within *subset) searchResult {
	pools, result := p.placer.poolsToSearch(g.shapes, within, stepsForAGang)
	switch {
	case pools == nil:
		return result
	case p.pack(g, pools):
		return searchFound
	}
	return p.placer.search(g.shapes, pools, stepsForAGang)
}

// pack packs a gang of plain amounts, which works for more tasks than a search does.
func (p *gangPlacer) pack(g *gang, pools []int) bool {
	if !g.isBulk() {
		return false
	}
	mark := p.journal.mark()
	p.placer.placeInBulk(g.shapes, pools, false)
	if p.placeQuickly(g, nil) {
		return true
	}
	p.journal.takeBack(mark)
	return false
}

func (g *gang) isBulk() bool {
	return !slices.ContainsFunc(g.shapes, func(s *shape) bool { return !s.isBulk() })
}

// placePart places as many of a gang's tasks as it can. The trial has no reason yet.
func (p *gangPlacer) placePart(g *gang) gangTrial {
	mark := p.journal.mark()
	for before := -1; before < p.journal.mark(); {
		before = p.journal.mark()
		for _, s := range g.shapes {
			p.placer.placeShape(s)
		}
	}
	trial := gangTrial{fitted: p.journal.mark() - mark}
	trial.shape = slices.IndexFunc(g.shapes, func(s *shape) bool { return s.left() > 0 })
	if trial.shape >= 0 {
		trial.task = g.shapes[trial.shape].placed
	}
	return trial
}
