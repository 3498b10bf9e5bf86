package placement

import (
	"cmp"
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
	l := &level{shapes: slices.SortedFunc(slices.Values(shapes), hardestFirst), final: final}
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

// hasGangsToChooseFrom reports whether there are several gangs of plain amounts, with more
// tasks than a search can rearrange.
func (l *level) hasGangsToChooseFrom() bool {
	gangs, tasks := 0, 0
	for _, g := range l.gangs {
		if g.isBulk() {
			gangs++
			tasks += tasksLeft(g.shapes)
		}
	}
	return gangs > 1 && tasks > searchableTasks
}

// placeAll places the tasks of each priority in turn.
func (p *placer) placeAll() {
	for _, gang := range p.work.gangs {
		slices.SortFunc(gang.shapes, hardestFirst)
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
	supply := make([]float64, len(p.pools.dimensions.names))
	for _, free := range p.pools.free {
		addAmounts(supply, free, 1)
	}
	demand := make([]float64, len(p.pools.dimensions.names))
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

// A plan is one way to place a level.
type plan struct {
	order poolOrder
	// bulkFirst packs the plain amounts before the gangs and the other tasks.
	bulkFirst bool
	// oneAtATime treats the plain amounts as any other task.
	oneAtATime bool
	// choosesGangs places the gangs that fill the most, and not the first that fit.
	choosesGangs bool
	// onlyIfWhole says that the plan counts only if it places every task.
	onlyIfWhole bool
}

func (p *placer) usualOrder() poolOrder {
	if p.options.Strategy == Spread {
		return leastLoadedFirst
	}
	return largestIdleFirst
}

// plans returns the ways to place a level that are worth a try, the usual one first.
func (p *placer) plans(l *level) []plan {
	plans := []plan{{order: largestIdleFirst}}
	if l.hasGangsToChooseFrom() {
		plans = append(plans, plan{order: largestIdleFirst, choosesGangs: true})
	}
	if len(l.single)+len(l.gangs) > 0 {
		if len(l.bulk) > 0 {
			plans = append(plans, plan{order: largestIdleFirst, bulkFirst: true}, plan{order: largestIdleFirst, oneAtATime: true})
		}
		plans = append(plans, plan{order: smallestIdleFirst})
	}
	if p.options.Strategy != Spread {
		return plans
	}
	// An uneven load is better than a task that is left over for no need.
	for i := range plans {
		plans[i].onlyIfWhole = true
	}
	return slices.Insert(plans, 0, plan{order: leastLoadedFirst, oneAtATime: true})
}

// placeLevel follows each plan in turn, and keeps the best outcome.
func (p *placer) placeLevel(l *level) {
	mark := p.journal.mark()
	plans := p.plans(l)
	prefers := slices.ContainsFunc(l.shapes, (*shape).hasPreference)
	seeksFewerAgents := tasksLeft(l.shapes) <= fewTasks && p.options.Strategy != Spread && !prefers

	var best outcome
	var bestSteps []step
	for i, plan := range plans {
		p.follow(l, plan)
		result := p.outcomeOf(l, mark)
		whole := tasksLeft(l.shapes) == 0
		isBest := i == 0 || result.beats(best) && (whole || !plan.onlyIfWhole)
		if isBest && (whole && !seeksFewerAgents || i == len(plans)-1) {
			bestSteps = nil
			break
		}
		steps := p.journal.setAside(mark)
		if isBest {
			best, bestSteps = result, steps
		}
	}
	p.journal.replay(bestSteps)
	p.searchLevel(l, mark)
}

// follow places a level by one plan. Afterwards no task of it fits anywhere, unless
// placing another task has lifted a constraint.
func (p *placer) follow(l *level, plan plan) {
	p.ranker.order = plan.order
	for _, s := range l.reserved {
		p.placeShape(s)
	}
	if plan.bulkFirst {
		p.placeInBulk(l.bulk, p.pools.all, false)
	}
	if plan.choosesGangs {
		p.gangs.placeMost(l.gangs)
	} else {
		p.gangs.placeEach(l.gangs)
	}
	if plan.oneAtATime {
		for _, s := range l.shapes {
			if s.gang == nil {
				p.placeShape(s)
			}
		}
		return
	}
	for _, s := range l.single {
		p.placeShape(s)
	}
	if !plan.bulkFirst {
		p.placeInBulk(l.bulk, p.pools.all, l.final)
	}
	for _, s := range l.bulk {
		p.placeShape(s)
	}
}

// An outcome measures what a plan has achieved.
type outcome struct {
	tasks int
	// worth is the part of the supply that is placed, and gangWorth that in gangs.
	worth, gangWorth float64
	// agents counts the agents that the plan took into use.
	agents int
}

func (p *placer) outcomeOf(l *level, mark int) outcome {
	var result outcome
	for _, s := range l.shapes {
		result.tasks += s.placed
		result.worth += float64(s.placed) * s.worth
		if s.gang != nil {
			result.gangWorth += float64(s.placed) * s.worth
		}
	}
	added := map[*agentState]int{}
	steps := p.journal.since(mark)
	for i := range steps {
		agent := p.pools.list[steps[i].pool].agent
		added[agent]++
		if added[agent] == agent.tasks {
			result.agents++
		}
	}
	return result
}

func (o outcome) beats(other outcome) bool {
	return cmp.Or(cmp.Compare(o.gangWorth, other.gangWorth), cmp.Compare(o.worth, other.worth), o.tasks-other.tasks, other.agents-o.agents) > 0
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
