package placement

import (
	"cmp"
	"slices"
)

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
	switch gangs, tasks := l.countBulkGangs(); {
	case gangs > manyGangs && gangs == len(l.gangs) && p.options.Strategy != Spread && p.pools.lackSupplyFor(l.gangs):
		return []plan{{order: largestIdleFirst, choosesGangs: true}}
	case gangs > 1 && tasks > searchableTasks:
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
	var bestLimits []bool
	for i, plan := range plans {
		p.follow(l, plan)
		result := p.outcomeOf(l, mark)
		whole := tasksLeft(l.shapes) == 0
		isBest := i == 0 || result.beats(best) && (whole || !plan.onlyIfWhole)
		if isBest && (whole && !seeksFewerAgents || i == len(plans)-1) {
			bestSteps, bestLimits = nil, nil
			break
		}
		steps := p.journal.setAside(mark)
		if isBest {
			best, bestSteps, bestLimits = result, steps, searchLimits(l.gangs)
		}
	}
	p.journal.replay(bestSteps)
	for i, limit := range bestLimits {
		l.gangs[i].searchLimit = limit
	}
	p.searchLevel(l, mark)
}

func searchLimits(gangs []*gang) []bool {
	limits := make([]bool, len(gangs))
	for i, g := range gangs {
		limits[i] = g.searchLimit
	}
	return limits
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
