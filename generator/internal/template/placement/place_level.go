package placement

import (
	"maps"
	"slices"

	"github.com/allot/allot/internal/place/constraint"
)

const (
	// Up to fewLevels priorities are each packed as a whole. Past that, a level
	// needs a task for every poolsPerTask pools, since packing visits all of them.
	fewLevels    = 8
	poolsPerTask = 16
	// For up to fewTasks tasks every plan is tried, even after one has placed them all.
	fewTasks = 256
	// For up to searchableTasks tasks that no plan places, an exact search follows.
	searchableTasks = 16
	// Among more than manyGangs gangs that do not all fit, choosing is so much better than
	// taking the first that the other plans are not worth their time.
	manyGangs = 100
)

// A level is the tasks of one priority, or of several that all fit.
type level struct {
	// reserved has the shapes that have a reservation and no gang.
	reserved []*shape
	gangs    []*gang
	// bulk has the shapes that are just amounts, and single the rest. Each has the hardest first.
	single, bulk []*shape
	// shapes has all of those, and the gangs' shapes.
	shapes []*shape
	// final says that no less important task follows.
	final bool
}

func newLevel(shapes []*shape, final bool) *level {
	l := &level{shapes: hardestFirst(shapes), final: final}
	for _, s := range l.shapes {
		switch {
		case s.gang != nil:
			if s == s.gang.shapes[0] {
				l.gangs = append(l.gangs, s.gang)
			}
		case s.model().reservation != nil:
			l.reserved = append(l.reserved, s)
		case s.isBulk():
			l.bulk = append(l.bulk, s)
		default:
			l.single = append(l.single, s)
		}
	}
	slices.SortFunc(l.gangs, func(a, b *gang) int { return a.number - b.number })
	return l
}

// countBulkGangs counts the gangs that are just amounts, and their tasks.
func (l *level) countBulkGangs() (gangs, tasks int) {
	for _, g := range l.gangs {
		if g.isBulk() {
			gangs++
			tasks += tasksLeft(g.shapes)
		}
	}
	return gangs, tasks
}

// placeAll places the tasks of each priority in turn.
func (p *placer) placeAll() {
	for _, gang := range p.work.gangs {
		gang.shapes = hardestFirst(gang.shapes)
	}
	byPriority := map[int][]*shape{}
	for _, s := range p.work.shapes {
		byPriority[s.model().Priority] = append(byPriority[s.model().Priority], s)
	}
	var levels [][]*shape
	for _, priority := range slices.Sorted(maps.Keys(byPriority)) {
		levels = append(levels, byPriority[priority])
	}

	for i := p.placeTogether(levels); i < len(levels); i++ {
		l := newLevel(levels[i], i == len(levels)-1)
		p.resizeVolumes(l.shapes)
		if len(levels) <= fewLevels || tasksLeft(l.shapes)*poolsPerTask >= len(p.pools.list) {
			p.placeLevel(l)
		} else {
			p.follow(l, plan{order: p.usualOrder(), oneAtATime: true})
		}
		p.ranker.order = p.usualOrder()
		p.noteRetries(l)
		p.retryAll()
	}
}

// placeTogether places the most important levels as one, if that leaves none of
// their tasks over, and returns their number. Their priorities then decide nothing,
// and more tasks at once pack better.
func (p *placer) placeTogether(levels [][]*shape) int {
	if p.options.Strategy == Spread || len(levels) < 2 {
		return 0
	}
	tries := 1
	if len(p.work.tasks) <= fewTasks {
		tries = fewLevels
	}
	most := p.levelsWithinSupply(levels)
	for count := most; count > max(1, most-tries); count-- {
		l := newLevel(slices.Concat(levels[:count]...), count == len(levels))
		p.placeLevel(l)
		if tasksLeft(l.shapes) == 0 {
			return count
		}
		p.journal.takeBack(0)
	}
	return 0
}

// levelsWithinSupply returns how many levels, from the first, may fit together.
// A preference ends the count, as the more important task gets the first pick.
func (p *placer) levelsWithinSupply(levels [][]*shape) int {
	supply := p.pools.supply()
	demand := make([]float64, len(supply))
	for i, shapes := range levels {
		for _, s := range shapes {
			addAmounts(demand, s.demand, s.left())
			if s.hasPreference() || exceeds(demand, supply) || !p.ranker.fitsSomewhere(s) {
				return i
			}
		}
	}
	return len(levels)
}

// searchLevel looks for a way to place all of a small level that the plans have not.
func (p *placer) searchLevel(l *level, mark int) {
	left := tasksLeft(l.shapes)
	if left == 0 || left+p.journal.mark()-mark > searchableTasks || len(l.shapes) == 1 && l.shapes[0].isBulk() {
		return
	}
	// Marathon's GROUP_BY lets every task have one value, which the search would resort to.
	groupsBy := func(counter *constraint.Counter) bool { return counter.Rule.Operator == constraint.GroupBy }
	if slices.ContainsFunc(l.shapes, func(s *shape) bool { return s.gang == nil && slices.ContainsFunc(s.counters, groupsBy) }) {
		return
	}
	steps := p.journal.setAside(mark)
	p.ranker.order = p.usualOrder()
	if !p.searchAnywhere(l.shapes) {
		p.journal.replay(steps)
	}
}

// resizeVolumes takes the step of each task whose volumes have to change size. That
// is not part of any plan, since the task starts only on a later offer.
func (p *placer) resizeVolumes(shapes []*shape) {
	for _, s := range shapes {
		task := s.model()
		if task.reservation == nil || task.reservation.pool < 0 {
			continue
		}
		if next, err := p.fitter.fit(task, task.reservation.pool); err == nil && !next.launches() {
			p.journal.commit(next)
		}
	}
}
