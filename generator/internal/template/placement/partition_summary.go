package placement

import (
	"math"
	"slices"

	"github.com/allot/allot/internal/place/packing"
)

// summarizedPlaces are the places, from the largest down, at which a summary has the free
// amounts of a subset's pools. A gang that needs 8 hosts needs the 8th largest to hold a task.
var summarizedPlaces = [...]int{1, 2, 3, 4, 6, 8, 12, 16, 32}

// A subsetSummary is the parts of one vector, which says what a subset has or what a gang asks of one.
type subsetSummary struct {
	// total is the sum over the pools, and pools their number.
	total packing.Vector
	pools *int64
	// largest has a vector for each of summarizedPlaces, one after another.
	largest packing.Vector
}

func (p *partition) summaryLength() int {
	return len(p.pools.dimensions.names)*(1+len(summarizedPlaces)) + 1
}

func (p *partition) summaryOf(vector packing.Vector) subsetSummary {
	dimensions := len(p.pools.dimensions.names)
	return subsetSummary{total: vector[:dimensions], pools: &vector[dimensions], largest: vector[dimensions+1:]}
}

func (s subsetSummary) at(position int) packing.Vector {
	return s.largest[position*len(s.total):][:len(s.total)]
}

// isSummed reports whether the totals have a dimension. One whose sum could overflow
// is left at zero, in them and in what is asked of them, and so rules nothing out.
func (p *partition) isSummed(d int) bool { return p.pools.dimensions.share[d] > 2.0/math.MaxInt64 }

// findLargest brings the largest amounts of a subset up to date. A large subset would take
// too long, so it is said to have any amount.
func (p *partition) findLargest(number int) {
	subset, summary := p.subsets[number], p.summaryOf(p.summaries[number])
	if subset.large != nil {
		for i := range summary.largest {
			summary.largest[i] = math.MaxInt64
		}
		return
	}
	amounts := make([]int64, len(subset.members))
	for d := range summary.total {
		for i, pool := range subset.members {
			amounts[i] = p.pools.free[pool][d]
		}
		slices.Sort(amounts)
		for position, place := range summarizedPlaces {
			if place <= len(amounts) {
				summary.at(position)[d] = amounts[len(amounts)-place]
			}
		}
	}
}

// ask adds so many tasks of a shape to what a query asks of a subset.
func (p *partition) ask(query *packing.Query, s *shape, tasks int) {
	// A limit on the tasks of one value is also one on those of one pool.
	pools := 1
	for _, counter := range s.counters {
		pools = max(pools, (tasks-1)/counter.Rule.Limit()+1)
	}
	if s.oneAPool {
		pools = tasks
	}
	after, _ := slices.BinarySearch(summarizedPlaces[:], pools+1)

	asked := p.summaryOf(query.Demand)
	*asked.pools = max(*asked.pools, int64(pools))
	largest := asked.at(after - 1)
	for d, amount := range s.demand {
		largest[d] = max(largest[d], amount)
		if p.isSummed(d) {
			asked.total[d] += min(amount, (math.MaxInt64-asked.total[d])/int64(tasks)) * int64(tasks)
		}
	}
}
