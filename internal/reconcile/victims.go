package reconcile

import (
	"cmp"
	"slices"
)

// A Victim is something that could be stopped to make room on an agent.
type Victim struct {
	// Cost is how many tasks would have to stop, which is more than one for a gang.
	Cost int
	// Priority is its own. Among equal costs, the least important go first.
	Priority int
	// Frees has the amount of each resource that it holds there.
	Frees []float64
}

// victimSearchBudget limits the sets that are tried for one agent.
const victimSearchBudget = 2000

// FewestVictims returns the positions of the cheapest set of victims that makes room, and
// whether there is any. The set frees at least what is lacking, and passes the test, which
// knows of whatever amounts cannot say. If the search runs out of budget, it returns a set
// that makes room and has no victim to spare.
func FewestVictims(victims []Victim, lacking []float64, makesRoom func(chosen []int) bool) ([]int, bool) {
	search := victimSearch{victims: victims, lacking: lacking, makesRoom: makesRoom, budget: victimSearchBudget}
	for i := range victims {
		search.order = append(search.order, i)
	}
	slices.SortStableFunc(search.order, func(a, b int) int {
		return cmp.Or(cmp.Compare(search.use(b), search.use(a)), cmp.Compare(victims[b].Priority, victims[a].Priority))
	})
	if !search.suffices(search.order) {
		return nil, false
	}
	search.best = slices.Clone(search.order)
	for i := len(search.best) - 1; i >= 0; i-- {
		if fewer := slices.Delete(slices.Clone(search.best), i, i+1); search.suffices(fewer) {
			search.best = fewer
		}
	}
	search.extend(nil, 0)
	return search.best, true
}

type victimSearch struct {
	victims   []Victim
	lacking   []float64
	makesRoom func([]int) bool
	// order has the most useful victims first.
	order  []int
	best   []int
	budget int
}

// use returns the part of what is lacking that a victim frees for each task that it costs.
func (v *victimSearch) use(victim int) (use float64) {
	for resource, amount := range v.lacking {
		if amount > 0 {
			use += min(v.victims[victim].Frees[resource]/amount, 1)
		}
	}
	return use / float64(v.victims[victim].Cost)
}

func (v *victimSearch) suffices(chosen []int) bool {
	// Amounts have three decimals, so this is more than any error of rounding.
	const slack = 1e-4
	for resource, amount := range v.lacking {
		for _, victim := range chosen {
			amount -= v.victims[victim].Frees[resource]
		}
		if amount > slack {
			return false
		}
	}
	return v.makesRoom(chosen)
}

func (v *victimSearch) cost(chosen []int) (cost int) {
	for _, victim := range chosen {
		cost += v.victims[victim].Cost
	}
	return cost
}

// extend tries each cheaper set that adds victims from a place in the order on.
func (v *victimSearch) extend(chosen []int, from int) {
	for i := from; i < len(v.order) && v.budget > 0; i++ {
		more := append(slices.Clip(chosen), v.order[i])
		if v.cost(more) >= v.cost(v.best) {
			continue
		}
		v.budget--
		if v.suffices(more) {
			v.best = more
		} else {
			v.extend(more, i+1)
		}
	}
}
