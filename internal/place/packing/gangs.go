package packing

import (
	"cmp"
	"math"
	"slices"
)

const (
	// maxKinds bounds the kinds of agent that have prices of their own.
	maxKinds = 32
	// The prices are corrected marketRounds times, by a step that starts at firstStep
	// and shrinks by stepDecay each time.
	marketRounds = 60
	firstStep    = 0.6
	stepDecay    = 0.94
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
	step := firstStep
	for range marketRounds {
		m.quote()
		m.correctPrices(step)
		step *= stepDecay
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

// A kind is agents that the same shapes may use, as one large agent.
type kind struct {
	// largest has the most that one of the agents has free, in each dimension.
	largest Vector
	// supply is what they have together, and price is for one unit.
	supply, price []float64
}

// A market has the prices by which gangs are chosen.
type market struct {
	shapes []Shape
	gangs  []Gang
	// worth has the part of the whole supply that each gang would place.
	worth []float64
	kinds []kind
	// usable has the kinds that may hold a task of each shape.
	usable [][]uint8
	// cheapest has the best of those at the last quote, and cost what a task costs there.
	cheapest []uint8
	cost     []float64
}

func newMarket(problem Problem, gangs []Gang) *market {
	m := &market{
		shapes:   problem.Shapes,
		gangs:    gangs,
		worth:    make([]float64, len(gangs)),
		usable:   make([][]uint8, len(problem.Shapes)),
		cheapest: make([]uint8, len(problem.Shapes)),
		cost:     make([]float64, len(problem.Shapes)),
	}
	if len(problem.Free) == 0 {
		return m
	}
	share := newMeasures(problem).share
	for i, gang := range gangs {
		for _, part := range gang {
			m.worth[i] += float64(part.Count) * weigh(m.shapes[part.Shape].Demand, share)
		}
	}
	kindOf, count := sortIntoKinds(problem)
	for range count {
		m.kinds = append(m.kinds, kind{largest: make(Vector, len(share)), supply: make([]float64, len(share)), price: slices.Clone(share)})
	}
	for agent, free := range problem.Free {
		k := &m.kinds[kindOf[agent]]
		k.largest.raise(free)
		addTimes(k.supply, free, 1)
	}
	m.findUsableKinds(kindOf)
	return m
}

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

func (m *market) findUsableKinds(kindOf []int) {
	allowedKinds := map[*Set]*[maxKinds]bool{}
	for i, shape := range m.shapes {
		allowed := allowedKinds[shape.Allowed]
		if allowed == nil {
			allowed = &[maxKinds]bool{}
			for agent := range shape.Allowed.All() {
				allowed[kindOf[agent]] = true
			}
			allowedKinds[shape.Allowed] = allowed
		}
		for k := range m.kinds {
			if allowed[k] && m.kinds[k].largest.Contains(shape.Demand) {
				m.usable[i] = append(m.usable[i], uint8(k))
			}
		}
	}
}

func addTimes(sum []float64, v Vector, times int) {
	for d, amount := range v {
		sum[d] += float64(amount) * float64(times)
	}
}

// quote finds the cheapest kind for each shape. One that has none costs infinitely much.
func (m *market) quote() {
	for i, shape := range m.shapes {
		m.cost[i] = math.Inf(1)
		for _, k := range m.usable[i] {
			if cost := weigh(shape.Demand, m.kinds[k].price); cost < m.cost[i] {
				m.cheapest[i], m.cost[i] = k, cost
			}
		}
	}
}

func (m *market) costOf(gang Gang) float64 {
	total := 0.0
	for _, part := range gang {
		total += float64(part.Count) * m.cost[part.Shape]
	}
	return total
}

// correctPrices raises the price of what the gangs that are worth their cost would take
// too much of, and lowers the others.
func (m *market) correctPrices(step float64) {
	asked := make([][]float64, len(m.kinds))
	for k := range asked {
		asked[k] = make([]float64, len(m.kinds[k].supply))
	}
	for i, gang := range m.gangs {
		if m.costOf(gang) >= m.worth[i] {
			continue
		}
		for _, part := range gang {
			addTimes(asked[m.cheapest[part.Shape]], m.shapes[part.Shape].Demand, part.Count)
		}
	}
	for k, kind := range m.kinds {
		for d, supply := range kind.supply {
			if supply > 0 {
				kind.price[d] *= math.Exp(step * min(asked[k][d]/supply-1, 1))
			}
		}
	}
}

// sell takes each task of a gang from the supply of the cheapest kind that has enough
// left. If there is none for some task, it takes nothing and reports false.
func (m *market) sell(gang Gang) bool {
	type sale struct {
		from   *kind
		demand Vector
	}
	var sales []sale
	for _, part := range gang {
		demand := m.shapes[part.Shape].Demand
		for range part.Count {
			from := m.cheapestWithRoom(part.Shape)
			if from == nil {
				for _, sale := range sales {
					addTimes(sale.from.supply, sale.demand, 1)
				}
				return false
			}
			addTimes(from.supply, demand, -1)
			sales = append(sales, sale{from, demand})
		}
	}
	return true
}

func (m *market) cheapestWithRoom(shape int) *kind {
	demand := m.shapes[shape].Demand
	var best *kind
	least := math.Inf(1)
	for _, k := range m.usable[shape] {
		kind := &m.kinds[k]
		if cost := weigh(demand, kind.price); cost < least && kind.holds(demand) {
			best, least = kind, cost
		}
	}
	return best
}

func (k *kind) holds(demand Vector) bool {
	for d, amount := range demand {
		if k.supply[d] < float64(amount) {
			return false
		}
	}
	return true
}
