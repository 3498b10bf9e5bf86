package packing

import (
	"math"
	"math/rand/v2"
	"slices"
)

const (
	// The search may make effortPerTask comparisons for each task. In a small
	// problem one agent matters more, so it gets earlyEffortPerTask, up to modestEffort.
	effortPerTask      = 400
	earlyEffortPerTask = 10_000
	modestEffort       = 4_000_000
	// failureCost is the part of its weight that a shape's cost rises by.
	failureCost = 0.1
	// agentsPerEjection bounds the agents on which one task tries to push others out.
	agentsPerEjection = 16
	// maxEjectable bounds the tasks of one agent that are considered for that.
	maxEjectable = 16
)

// An ejector finds room for a few tasks on agents that are nearly full. A task
// that fits nowhere pushes out one or two others, which then look for room in
// their turn. A shape costs more to push out each time that it fails to find room,
// so the search turns to the tasks that are easy to place, and does not go in circles.
type ejector struct {
	*packing
	agents  []int // It has the agents that may take tasks.
	cost    []float64
	random  *rand.Rand
	pending []int
	moves   []move // It has the changes that a failure takes back.
	lacking Vector
}

type move struct {
	shape, agent int
	in           bool
}

func (p *packing) newEjector(agents []int) *ejector {
	return &ejector{packing: p, agents: agents, cost: slices.Clone(p.weight), random: newRandom(), lacking: make(Vector, len(p.share))}
}

// placeRest tries to find room for the tasks that filling left over.
func (p *packing) placeRest() {
	if p.waitingTasks == 0 {
		return
	}
	e := p.newEjector(p.agentsWhere(func(int) bool { return true }))
	for shape := range p.Shapes {
		for p.waiting[shape] > 0 && p.effort > 0 {
			e.pending = append(e.pending[:0], shape)
			if !e.settle(p.effort / 4) {
				break
			}
		}
	}
}

// emptyAgents moves the tasks of the least loaded agents onto the others, for as
// long as that succeeds.
func (p *packing) emptyAgents() {
	e := p.newEjector(p.agentsWhere(func(agent int) bool { return p.InUse[agent] || p.isOpened(agent) }))
	spare := make([]float64, len(p.share))
	for _, agent := range e.agents {
		for d, amount := range p.left[agent] {
			spare[d] += float64(amount)
		}
	}
	for _, agent := range p.lightestOpened() {
		if p.effort <= 0 {
			return
		}
		if !canSpare(spare, p.Free[agent]) || !e.empty(agent) {
			continue
		}
		for d, amount := range p.Free[agent] {
			spare[d] -= float64(amount)
		}
	}
}

// canSpare reports whether the unused amounts add up to a whole agent.
func canSpare(spare []float64, agent Vector) bool {
	for d, amount := range agent {
		if spare[d] < float64(amount) {
			return false
		}
	}
	return true
}

func (e *ejector) empty(agent int) bool {
	at := slices.Index(e.agents, agent)
	e.agents = slices.Delete(e.agents, at, at+1)
	e.effort -= len(e.agents) / 8
	e.pending = e.pending[:0]
	for len(e.tasks[agent]) > 0 {
		e.pushOut(e.tasks[agent][len(e.tasks[agent])-1], agent)
	}
	if e.settle(e.effort/3 + 1000) {
		return true
	}
	e.agents = append(e.agents, agent)
	return false
}

func (e *ejector) pushOut(shape, agent int) {
	e.remove(shape, agent)
	e.moves = append(e.moves, move{shape, agent, false})
	e.pending = append(e.pending, shape)
}

// settle places all the pending tasks within some effort, or else takes back every move.
func (e *ejector) settle(effort int) bool {
	stopAt := e.effort - effort
	for len(e.pending) > 0 && e.effort > stopAt {
		last := len(e.pending) - 1
		shape := e.pending[last]
		e.pending = e.pending[:last]
		agent := e.findRoom(shape)
		if agent < 0 {
			e.cost[shape] += failureCost * e.weight[shape]
			agent = e.makeRoom(shape)
		}
		if agent < 0 {
			e.pending = slices.Insert(e.pending, 0, shape)
			continue
		}
		e.put(shape, agent)
		e.moves = append(e.moves, move{shape, agent, true})
	}
	settled := len(e.pending) == 0
	if !settled {
		e.takeBack()
	}
	e.moves = e.moves[:0]
	return settled
}

func (e *ejector) takeBack() {
	for _, m := range slices.Backward(e.moves) {
		if m.in {
			e.remove(m.shape, m.agent)
		} else {
			e.put(m.shape, m.agent)
		}
	}
}

// findRoom returns an agent that a task fits as it is, or -1.
func (e *ejector) findRoom(shape int) int {
	demand, allowed := e.Shapes[shape].Demand, e.Shapes[shape].Allowed
	for i, agent := range e.agents {
		if e.left[agent].Contains(demand) && allowed.Has(agent) {
			e.effort -= 2 + i
			return agent
		}
	}
	e.effort -= 1 + len(e.agents)
	return -1
}

// An ejection is one or two tasks to push out of an agent. second may be -1.
type ejection struct {
	agent, first, second int
	cost                 float64
}

// makeRoom pushes out the cheapest tasks that make room for one of a shape, and
// returns their agent, or -1.
func (e *ejector) makeRoom(shape int) int {
	if len(e.agents) == 0 {
		return -1
	}
	best := ejection{agent: -1, cost: math.Inf(1)}
	tried := 0
	for range 4 * min(agentsPerEjection, len(e.agents)) {
		agent := e.agents[e.random.IntN(len(e.agents))]
		if !e.Shapes[shape].Allowed.Has(agent) {
			continue
		}
		e.improve(&best, shape, agent)
		tried++
		if tried == agentsPerEjection {
			break
		}
	}
	if best.agent >= 0 {
		e.pushOut(best.first, best.agent)
	}
	if best.agent >= 0 && best.second >= 0 {
		e.pushOut(best.second, best.agent)
	}
	return best.agent
}

// improve replaces best if there is a cheaper way to make room on an agent.
func (e *ejector) improve(best *ejection, shape, agent int) {
	tasks := e.tasks[agent]
	if len(tasks) > maxEjectable {
		tasks = tasks[e.random.IntN(len(tasks)-maxEjectable+1):][:maxEjectable]
	}
	e.effort -= len(tasks)
	for i, first := range tasks {
		if first == shape || e.cost[first] >= best.cost {
			continue
		}
		copy(e.lacking, e.Shapes[shape].Demand)
		e.lacking.Sub(e.left[agent])
		if e.Shapes[first].Demand.Contains(e.lacking) {
			*best = ejection{agent, first, -1, e.cost[first]}
			continue
		}
		e.lacking.Sub(e.Shapes[first].Demand)
		e.effort -= len(tasks) - i
		for _, second := range tasks[i+1:] {
			cost := e.cost[first] + e.cost[second]
			if second != shape && cost < best.cost && e.Shapes[second].Demand.Contains(e.lacking) {
				*best = ejection{agent, first, second, cost}
			}
		}
	}
}
