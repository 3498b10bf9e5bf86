package placement

import "slices"

// placeGangs places each gang that it can, in order. While they are few and small,
// it moves the earlier ones to make room for a later one.
func (p *placer) placeGangs(gangs []*gang) {
	mark := p.journal.mark()
	var placed []*shape
	for _, g := range gangs {
		if p.placeGang(g) || len(placed) > 0 && p.placeAnew(mark, placed, g) {
			placed = append(placed, g.shapes...)
		}
	}
}

// placeAnew searches for a way to place a gang along with the shapes that have
// been placed since a mark, and leaves those as they are if it finds none.
func (p *placer) placeAnew(mark int, placed []*shape, g *gang) bool {
	if p.journal.mark()-mark+tasksLeft(g.shapes) > searchableTasks {
		return false
	}
	steps := p.journal.setAside(mark)
	shapes := slices.SortedFunc(slices.Values(slices.Concat(placed, g.shapes)), hardestFirst)
	if p.search(shapes, p.pools.all, stepsForALevel) == searchFound {
		return true
	}
	p.journal.replay(steps)
	return false
}

// placeGang places all of a gang, and reports whether it could. It tries the quick
// ways in each rack, or whatever else the tasks have to share, before it searches.
func (p *placer) placeGang(g *gang) bool {
	g.searchLimit = false
	sets := p.setsFor(g)
	if len(sets) == 1 && p.placeQuickly(g, sets[0]) {
		return true
	}
	var possible [][]int
	for _, set := range sets {
		if !p.pools.mayHold(g.shapes, p.orEveryPool(set)) {
			continue
		}
		if len(sets) > 1 && p.placeQuickly(g, set) {
			return true
		}
		possible = append(possible, p.orEveryPool(set))
	}
	if len(possible) > 0 && p.packGang(g) {
		return true
	}
	for _, set := range possible {
		switch p.search(g.shapes, set, stepsForAGang) {
		case searchFound:
			return true
		case searchStopped:
			g.searchLimit = true
		case searchExhausted:
		}
	}
	return false
}

// setsFor returns the sets of pools of which a gang has to keep to one. That is a
// single nil, for all pools, unless each of its tasks has to share the same fields.
func (p *placer) setsFor(g *gang) [][]int {
	first := g.shapes[0]
	differs := func(s *shape) bool { return s.colocatedBy != first.colocatedBy || s.model().reservation != nil }
	if first.colocatedBy == "" || slices.ContainsFunc(g.shapes, differs) {
		return [][]int{nil}
	}
	return p.ranker.colocationSets(first)
}

func (p *placer) orEveryPool(set []int) []int {
	if set == nil {
		return p.pools.all
	}
	return set
}

// placeQuickly gives each task of a gang its best pool, and takes all back if one finds none.
func (p *placer) placeQuickly(g *gang, within []int) bool {
	mark := p.journal.mark()
	for _, s := range g.shapes {
		p.placeInTurn(s, within)
		if s.left() > 0 {
			p.journal.takeBack(mark)
			return false
		}
	}
	return true
}

// packGang packs a gang of plain amounts, which works for more tasks than a search does.
func (p *placer) packGang(g *gang) bool {
	if slices.ContainsFunc(g.shapes, func(s *shape) bool { return !s.isBulk() }) {
		return false
	}
	mark := p.journal.mark()
	p.placeInBulk(g.shapes, false)
	if p.placeQuickly(g, nil) {
		return true
	}
	p.journal.takeBack(mark)
	return false
}
