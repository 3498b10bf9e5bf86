package packing

import (
	"cmp"
	"slices"
)

// tradeRounds bounds how often each agent is visited.
const tradeRounds = 4

// trade swaps placed tasks for waiting ones that are worth more. A small task
// that is swapped out often fits the gap on another agent in the next round.
func (p *packing) trade() {
	scratch := make(Vector, len(p.share))
	for round := range tradeRounds {
		samples := p.waitingSamples()
		traded := false
		for agent := range p.Free {
			for p.waitingTasks > 0 && p.tradeOn(agent, samples[(agent+round)%len(samples)], scratch) {
				traded = true
			}
		}
		if !traded {
			return
		}
	}
}

// waitingSamples deals the waiting shapes into lists of at most sampleSize, each
// with the most worth first.
func (p *packing) waitingSamples() [][]int {
	var shapes []int
	for shape, count := range p.waiting {
		if count > 0 {
			shapes = append(shapes, shape)
		}
	}
	slices.SortFunc(shapes, func(a, b int) int { return cmp.Or(cmp.Compare(p.worth[b], p.worth[a]), a-b) })
	samples := make([][]int, 1+len(shapes)/sampleSize)
	for i, shape := range shapes {
		samples[i%len(samples)] = append(samples[i%len(samples)], shape)
	}
	return samples
}

// maxTraded bounds the tasks of one agent that are considered for a trade.
const maxTraded = 32

// tradeOn makes the best trade on one agent: one of the offered shapes comes in,
// and at most one task goes out. It reports whether there was one that gains.
func (p *packing) tradeOn(agent int, offered []int, room Vector) bool {
	if in := p.worthiest(offered, agent, p.left[agent], 0); in >= 0 {
		p.put(in, agent)
		return true
	}
	bestIn, bestOut, bestGain := -1, -1, 0.0
	tasks := p.tasks[agent][:min(len(p.tasks[agent]), maxTraded)]
	for i, out := range tasks {
		if slices.Contains(tasks[:i], out) {
			continue
		}
		copy(room, p.left[agent])
		room.Add(p.Shapes[out].Demand)
		if in := p.worthiest(offered, agent, room, p.worth[out]+bestGain); in >= 0 && p.worth[in] > p.worth[out] {
			bestIn, bestOut, bestGain = in, out, p.worth[in]-p.worth[out]
		}
	}
	if bestIn < 0 {
		return false
	}
	p.remove(bestOut, agent)
	p.put(bestIn, agent)
	return true
}

// worthiest returns the first of the shapes that waits, fits room on the agent
// and is worth more than least. It returns -1 if there is none.
func (p *packing) worthiest(shapes []int, agent int, room Vector, least float64) int {
	for _, shape := range shapes {
		if p.worth[shape] <= least {
			break
		}
		if p.waiting[shape] > 0 && room.Contains(p.Shapes[shape].Demand) && p.Shapes[shape].Allowed.Has(agent) {
			return shape
		}
	}
	return -1
}
