package placement

import "slices"

// A gang is the shapes whose tasks are placed all together or not at all.
type gang struct {
	name   string
	number int
	shapes []*shape // They have the hardest first.
	// searchLimit says that the last search for a place stopped at its limit.
	searchLimit bool
}

// joinGang adds the new shape of a task to the task's gang, if it has one.
func (p *planner) joinGang(gangs map[string]*gang, task *waitingTask) {
	if task.Gang == "" {
		return
	}
	g := gangs[task.Gang]
	if g == nil {
		g = &gang{name: task.Gang, number: len(p.gangs)}
		gangs[task.Gang] = g
		p.gangs = append(p.gangs, g)
	}
	g.shapes = append(g.shapes, task.shape)
	task.shape.gang = g
}

// placeGangs places each gang that it can, in order. While they are few and small,
// it moves the earlier ones to make room for a later one.
func (p *planner) placeGangs(gangs []*gang) {
	mark := len(p.steps)
	var placed []*shape
	for _, g := range gangs {
		if p.placeGang(g) || len(placed) > 0 && p.placeAnew(mark, placed, g) {
			placed = append(placed, g.shapes...)
		}
	}
}

// placeAnew searches for a way to place a gang along with the shapes that have
// been placed since a mark, and leaves those as they are if it finds none.
func (p *planner) placeAnew(mark int, placed []*shape, g *gang) bool {
	if len(p.steps)-mark+tasksLeft(g.shapes) > searchableTasks {
		return false
	}
	steps := p.setAside(mark)
	shapes := slices.SortedFunc(slices.Values(slices.Concat(placed, g.shapes)), hardestFirst)
	if p.search(shapes, p.everyPool, stepsForALevel) == searchFound {
		return true
	}
	p.replay(steps)
	return false
}

// placeGang places all of a gang, and reports whether it could. It tries the quick
// ways in each rack, or whatever else the tasks have to share, before it searches.
func (p *planner) placeGang(g *gang) bool {
	g.searchLimit = false
	sets := p.setsFor(g)
	if len(sets) == 1 && p.placeQuickly(g, sets[0]) {
		return true
	}
	var possible [][]int
	for _, set := range sets {
		if !p.mayHold(g.shapes, p.orEveryPool(set)) {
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
func (p *planner) setsFor(g *gang) [][]int {
	first := g.shapes[0]
	differs := func(s *shape) bool { return s.gathersBy != first.gathersBy || s.model().home != nil }
	if first.gathersBy == "" || slices.ContainsFunc(g.shapes, differs) {
		return [][]int{nil}
	}
	return p.gatheringsFor(first)
}

func (p *planner) orEveryPool(set []int) []int {
	if set == nil {
		return p.everyPool
	}
	return set
}

// placeQuickly gives each task of a gang its best pool, and takes all back if one finds none.
func (p *planner) placeQuickly(g *gang, within []int) bool {
	mark := len(p.steps)
	for _, s := range g.shapes {
		p.placeInTurn(s, within)
		if s.left() > 0 {
			p.takeBack(mark)
			return false
		}
	}
	return true
}

// packGang packs a gang of plain amounts, which works for more tasks than a search does.
func (p *planner) packGang(g *gang) bool {
	if slices.ContainsFunc(g.shapes, func(s *shape) bool { return !s.isBulk() }) {
		return false
	}
	mark := len(p.steps)
	p.placeInBulk(g.shapes, false)
	if p.placeQuickly(g, nil) {
		return true
	}
	p.takeBack(mark)
	return false
}

// mayHold reports false if some pools surely cannot take what is left of some shapes.
func (p *planner) mayHold(shapes []*shape, pools []int) bool {
	demand := make([]float64, len(p.names))
	for _, s := range shapes {
		home := s.model().home
		switch {
		case s.left() == 0:
		case home != nil && home.pool < 0:
			return false
		case home == nil && p.roomFor(s, pools) < s.left():
			return false
		}
		addAmounts(demand, s.demand, s.left())
	}
	supply := make([]float64, len(p.names))
	for _, pool := range pools {
		if slices.ContainsFunc(shapes, func(s *shape) bool { return s.left() > 0 && p.hasRoom(s, pool) }) {
			addAmounts(supply, p.free[pool], 1)
		}
	}
	return !exceeds(demand, supply)
}
