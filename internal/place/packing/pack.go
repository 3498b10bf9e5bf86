package packing

import (
	"cmp"
	"math"
	"slices"
)

// Pack returns, for each agent, the shape of each task that it gets. It places as
// much as it can, measured as the sum of the shares of each dimension, and then
// uses as few agents as it can. The result depends on the problem alone, and
// the work grows in proportion to its size.
//
// It fills one agent at a time (fill.go). If tasks are left, it trades placed
// ones for larger ones (trade.go). Last it tries to empty agents (eject.go).
func Pack(problem Problem) [][]int {
	if len(problem.Free) == 0 || len(problem.Shapes) == 0 {
		return make([][]int, len(problem.Free))
	}
	measures := newMeasures(problem)
	var best *packing
	if !measures.overloaded {
		best = newPacking(problem, measures)
		best.fillToPlaceAll()
		best.placeRest()
	}
	if best == nil || best.waitingTasks > 0 {
		most := newPacking(problem, measures)
		most.fillToPlaceMost()
		most.trade()
		if best == nil || most.waitingWorth() < best.waitingWorth() {
			best = most
		}
	}
	best.emptyAgents()
	if problem.Final {
		best.moveToSmallerAgent()
	}
	return best.tasks
}

// measures makes amounts of different dimensions comparable.
type measures struct {
	// share is the part of the whole supply that one unit of each dimension is.
	share []float64
	// scarcity is share, lowered for the dimensions that are in less demand than the tightest.
	scarcity []float64
	// overloaded says that the demand exceeds the supply in some dimension.
	overloaded bool
	tasks      int
	// largestFirst has the agents that some shape may use, by their size at scarcity.
	largestFirst []int
}

func newMeasures(problem Problem) *measures {
	dimensions := len(problem.Free[0])
	supply := make([]float64, dimensions)
	usable := problem.usableAgents()
	for _, agent := range usable {
		for d, amount := range problem.Free[agent] {
			supply[d] += float64(amount)
		}
	}
	m := &measures{share: make([]float64, dimensions), scarcity: make([]float64, dimensions)}
	load := make([]float64, dimensions)
	for d := range supply {
		if supply[d] > 0 {
			m.share[d] = 1 / supply[d]
		}
	}
	for _, shape := range problem.Shapes {
		m.tasks += shape.Count
		for d, amount := range shape.Demand {
			load[d] += float64(amount) * float64(shape.Count) * m.share[d]
		}
	}
	highest := slices.Max(load)
	m.overloaded = highest > 1+1e-9
	for d := range load {
		if highest > 0 {
			// A dimension that is half as tight almost never decides, hence the power.
			m.scarcity[d] = m.share[d] * math.Pow(load[d]/highest, 4)
		}
	}
	size := make([]float64, len(problem.Free))
	for _, agent := range usable {
		size[agent] = weigh(problem.Free[agent], m.scarcity)
	}
	slices.SortFunc(usable, func(a, b int) int { return cmp.Or(cmp.Compare(size[b], size[a]), a-b) })
	m.largestFirst = usable
	return m
}

func weigh(v Vector, weights []float64) float64 {
	total := 0.0
	for d, amount := range v {
		total += float64(amount) * weights[d]
	}
	return total
}

// A packing is an answer in the making.
type packing struct {
	Problem
	*measures
	worth  []float64 // It has each shape's demand, weighed by share.
	weight []float64 // It has each shape's demand, weighed by scarcity.

	left         []Vector // It has what each agent has left.
	tasks        [][]int  // It has the shapes of each agent's tasks.
	waiting      []int    // It has the number of unplaced tasks of each shape.
	waitingTasks int
	effort       int // It is how many more comparisons the ejection search may make.
}

func newPacking(problem Problem, m *measures) *packing {
	p := &packing{
		Problem:      problem,
		measures:     m,
		left:         NewVectors(len(problem.Free), len(m.share)),
		tasks:        make([][]int, len(problem.Free)),
		waitingTasks: m.tasks,
		effort:       max(min(modestEffort, earlyEffortPerTask*m.tasks), effortPerTask*m.tasks),
	}
	for agent, free := range problem.Free {
		copy(p.left[agent], free)
	}
	for _, shape := range problem.Shapes {
		p.waiting = append(p.waiting, shape.Count)
		p.worth = append(p.worth, weigh(shape.Demand, m.share))
		p.weight = append(p.weight, weigh(shape.Demand, m.scarcity))
	}
	return p
}

func (p *packing) fits(shape, agent int) bool {
	return p.left[agent].Contains(p.Shapes[shape].Demand) && p.Shapes[shape].Allowed.Has(agent)
}

func (p *packing) put(shape, agent int) {
	p.left[agent].Sub(p.Shapes[shape].Demand)
	p.tasks[agent] = append(p.tasks[agent], shape)
	p.waiting[shape]--
	p.waitingTasks--
}

func (p *packing) remove(shape, agent int) {
	tasks := p.tasks[agent]
	last := len(tasks) - 1
	at := last
	for tasks[at] != shape {
		at--
	}
	tasks[at] = tasks[last]
	p.tasks[agent] = tasks[:last]
	p.left[agent].Add(p.Shapes[shape].Demand)
	p.waiting[shape]++
	p.waitingTasks++
}

func (p *packing) waitingWorth() float64 {
	total := 0.0
	for shape, count := range p.waiting {
		total += float64(count) * p.worth[shape]
	}
	return total
}

// agentsWhere returns the agents for which keep is true, the largest first.
func (p *packing) agentsWhere(keep func(agent int) bool) []int {
	return slices.DeleteFunc(slices.Clone(p.largestFirst), func(agent int) bool { return !keep(agent) })
}

// isOpened reports whether an agent is in use only because of this packing.
func (p *packing) isOpened(agent int) bool { return !p.InUse[agent] && len(p.tasks[agent]) > 0 }

// lightestOpened returns the agents that this packing took into use, the least loaded first.
func (p *packing) lightestOpened() []int {
	var agents []int
	load := make([]float64, len(p.Free))
	for agent, tasks := range p.tasks {
		if !p.isOpened(agent) {
			continue
		}
		agents = append(agents, agent)
		for _, shape := range tasks {
			load[agent] += p.weight[shape]
		}
	}
	slices.SortFunc(agents, func(a, b int) int { return cmp.Or(cmp.Compare(load[a], load[b]), a-b) })
	return agents
}

// moveToSmallerAgent moves the tasks of the least loaded agent to the smallest
// idle one that holds them all, which leaves a large agent whole for a large task.
func (p *packing) moveToSmallerAgent() {
	opened := p.lightestOpened()
	if len(opened) == 0 {
		return
	}
	from := opened[0]
	used := slices.Clone(p.Free[from])
	used.Sub(p.left[from])
	shapes := slices.Compact(slices.Sorted(slices.Values(p.tasks[from])))
	best := from
	for agent, free := range p.Free {
		if p.InUse[agent] || p.isOpened(agent) || !free.Contains(used) {
			continue
		}
		order := cmp.Or(cmp.Compare(free[GPUs], p.Free[best][GPUs]), cmp.Compare(weigh(free, p.share), weigh(p.Free[best], p.share)))
		if order < 0 && !slices.ContainsFunc(shapes, func(shape int) bool { return !p.Shapes[shape].Allowed.Has(agent) }) {
			best = agent
		}
	}
	p.tasks[from], p.tasks[best] = p.tasks[best], p.tasks[from]
}
