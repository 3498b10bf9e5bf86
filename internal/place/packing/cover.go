package packing

import (
	"math"
	"slices"

	"github.com/allot/allot/internal/place/ranking"
)

const (
	// priceRounds is how many sets of prices are tried.
	priceRounds = 24
	// priceBlur is the most by which an agent's value is raised at random.
	priceBlur = 0.02
)

// bestCoverFirst reorders agents so that as few as possible, from the start, add up
// to the demand of the waiting tasks. It otherwise keeps their order.
//
// Which agent is the largest depends on what runs out. So it ranks agents by
// their value at some prices, raises the price of the dimension that is the last
// to be covered, and tries again with a smaller step. Each agent's value is
// blurred a little, so that at the right prices two kinds of agent come out mixed.
func (p *packing) bestCoverFirst(agents []int) []int {
	demand := make([]float64, len(p.share))
	for shape, count := range p.waiting {
		for d, amount := range p.Shapes[shape].Demand {
			demand[d] += float64(count) * float64(amount)
		}
	}
	random := newRandom()
	blur := make([]float64, len(p.Free))
	for _, agent := range agents {
		blur[agent] = 1 + priceBlur*random.Float64()
	}

	prices := slices.Clone(p.scarcity)
	var best []int
	ranked := make(ranking.Heap, 0, len(agents))
	step := 2.0
	for range priceRounds {
		ranked = ranked[:0]
		for _, agent := range agents {
			ranked.Push(ranking.Entry{Rank: -weigh(p.Free[agent], prices) * blur[agent], ID: agent})
		}
		cover, last := p.cover(demand, &ranked)
		if last < 0 {
			break
		}
		if best == nil || len(cover) < len(best) {
			best = cover
		}
		prices[last] *= math.Exp(step)
		step *= 0.85
	}

	chosen := make([]bool, len(p.Free))
	for _, agent := range best {
		chosen[agent] = true
	}
	rest := slices.DeleteFunc(slices.Clone(agents), func(agent int) bool { return chosen[agent] })
	first := slices.DeleteFunc(agents, func(agent int) bool { return !chosen[agent] })
	copy(agents[len(first):], rest)
	return agents
}

// cover takes agents from a heap until they add up to demand. It returns them
// and the dimension that was covered last, which is -1 if they never do.
func (p *packing) cover(demand []float64, ranked *ranking.Heap) (agents []int, last int) {
	lacking := slices.Clone(demand)
	for entry, found := ranked.Pop(); found; entry, found = ranked.Pop() {
		agents = append(agents, entry.ID)
		covered := true
		for d, amount := range p.Free[entry.ID] {
			if lacking[d] > 0 {
				last = d
			}
			lacking[d] -= float64(amount)
			covered = covered && lacking[d] <= 0
		}
		if covered {
			return agents, last
		}
	}
	return nil, -1
}
