package packing

import (
	"cmp"
	"slices"
)

// A Gang is tasks that are of use only all together.
type Gang []Part

// A Part is some of a gang's tasks.
type Part struct {
	// Shape is a position in the problem's Shapes.
	Shape, Count int
}

// ChooseGangs is for more gangs than fit. It returns them all by their positions: first
// the chosen ones, whose tasks the agents may hold together, and then the others. Each
// part has the best first, and gangs that are alike keep their order. The Count of
// each shape is not read.
//
// A gang that is taken first come, first served may use up a scarce kind of agent for
// little gain, and so shut out many others. So each resource of each kind of agent gets
// a price, which rises while the gangs that are worth their cost ask for more of it
// than there is. The best gangs are those that place the most for what they cost. These
// are the prices of the linear program in which a kind of agent is one large agent.
func ChooseGangs(problem Problem, gangs []Gang) (chosen, others []int) {
	m := newMarket(problem, gangs)
	for range marketRounds {
		m.quote()
		m.correctPrices()
		m.blur *= blurDecay
	}
	m.quote()

	order := make([]int, len(gangs))
	costPerWorth := make([]float64, len(gangs))
	for i, gang := range gangs {
		order[i] = i
		costPerWorth[i] = m.costOf(gang) / m.worth[i]
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(costPerWorth[a], costPerWorth[b]) })
	for _, i := range order {
		if m.sell(gangs[i]) {
			chosen = append(chosen, i)
		} else {
			others = append(others, i)
		}
	}
	return chosen, others
}

// maxKinds bounds the kinds of agent that have prices of their own.
const maxKinds = 32

// sortIntoKinds returns a kind for each agent, and their number. Agents are of one kind
// if they agree in having gpus and the same shapes may use them, as far as maxKinds allows.
func sortIntoKinds(problem Problem) (kindOf []int, count int) {
	kindOf = make([]int, len(problem.Free))
	sizes := []int{len(problem.Free)}
	splitBy := func(set *Set) {
		var inside, movesTo [maxKinds]int
		for agent := range set.All() {
			inside[kindOf[agent]]++
		}
		for k := range sizes {
			movesTo[k] = k
			if inside[k] > 0 && inside[k] < sizes[k] && len(sizes) < maxKinds {
				movesTo[k] = len(sizes)
				sizes[k] -= inside[k]
				sizes = append(sizes, inside[k])
			}
		}
		for agent := range set.All() {
			kindOf[agent] = movesTo[kindOf[agent]]
		}
	}
	splitBy(NewSet(len(problem.Free), func(agent int) bool { return lacksGPUs(problem.Free[agent]) }))
	seen := map[*Set]bool{}
	for _, shape := range problem.Shapes {
		if !seen[shape.Allowed] {
			seen[shape.Allowed] = true
			splitBy(shape.Allowed)
		}
	}
	return kindOf, len(sizes)
}
