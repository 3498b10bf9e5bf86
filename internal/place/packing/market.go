package packing

import (
	"math"
	"slices"
)

const (
	// The prices are corrected marketRounds times. The blur starts at firstBlur, and
	// shrinks by blurDecay each time.
	marketRounds = 50
	firstBlur    = 0.3
	blurDecay    = 0.96
	// stepPerBlur is by how much a price is corrected. With larger steps the prices swing.
	stepPerBlur = 0.7
)

// A kind is agents that the same shapes may use, as one large agent.
type kind struct {
	// largest has the most that one of the agents has free, in each dimension.
	largest Vector
	// supply is what they have together, and price is for one unit.
	supply, price []float64
	// asked is what the tasks would take at that price.
	asked  []float64
	agents int
}

// A market has the prices by which gangs are chosen.
//
// If each task went only to its cheapest kind, all would swing to and fro and the prices
// would never settle. So choices are blurred: a task is split among the kinds, and a gang
// whose cost is near its worth is partly wanted. The blur is the difference in cost, as a
// part of the worth, at which a choice is about a third as likely.
type market struct {
	gangs []Gang
	// worth has the part of the whole supply that each gang would place.
	worth []float64
	kinds []kind
	// buyers has one for each shape.
	buyers []buyer
	blur   float64
	// sales is working memory for sell.
	sales []sale
}

// A buyer is the tasks of one shape.
type buyer struct {
	demand Vector
	// cost is the least that one costs at the last quote.
	worth, cost float64
	options     []option
}

// An option is a kind that may hold a task. The task is split among them by their weights.
type option struct {
	kind   *kind
	weight float64
}

func newMarket(problem Problem, gangs []Gang) *market {
	m := &market{gangs: gangs, worth: make([]float64, len(gangs)), buyers: make([]buyer, len(problem.Shapes)), blur: firstBlur}
	if len(problem.Free) == 0 {
		return m
	}
	share := newMeasures(problem).share
	for i, shape := range problem.Shapes {
		m.buyers[i] = buyer{demand: shape.Demand, worth: max(weigh(shape.Demand, share), math.SmallestNonzeroFloat32)}
	}
	for i, gang := range gangs {
		for _, part := range gang {
			m.worth[i] += float64(part.Count) * m.buyers[part.Shape].worth
		}
	}
	kindOf, count := sortIntoKinds(problem)
	for range count {
		zeros := make([]float64, len(share))
		m.kinds = append(m.kinds, kind{largest: make(Vector, len(share)), supply: zeros, asked: slices.Clone(zeros), price: slices.Clone(share)})
	}
	for agent, free := range problem.Free {
		k := &m.kinds[kindOf[agent]]
		k.agents++
		k.largest.raise(free)
		addTimes(k.supply, free, 1)
	}
	m.findOptions(problem.Shapes, kindOf)
	return m
}

func (m *market) findOptions(shapes []Shape, kindOf []int) {
	allowedKinds := map[*Set]*[maxKinds]bool{}
	for i, shape := range shapes {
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
				m.buyers[i].options = append(m.buyers[i].options, option{kind: &m.kinds[k]})
			}
		}
	}
}

func addTimes(sum []float64, v Vector, times float64) {
	for d, amount := range v {
		sum[d] += float64(amount) * times
	}
}

// quote works out what each task costs, and how it is split. One that no kind holds costs
// infinitely much.
func (m *market) quote() {
	// No option is ruled out altogether, since it may be the last that has room.
	const leastExponent = -200
	for i := range m.buyers {
		b := &m.buyers[i]
		b.cost = math.Inf(1)
		for _, option := range b.options {
			b.cost = min(b.cost, weigh(b.demand, option.kind.price))
		}
		for j, option := range b.options {
			extra := weigh(b.demand, option.kind.price) - b.cost
			b.options[j].weight = float64(option.kind.agents) * math.Exp(max(-extra/b.worth/m.blur, leastExponent))
		}
	}
}

func (m *market) costOf(gang Gang) float64 {
	total := 0.0
	for _, part := range gang {
		total += float64(part.Count) * m.buyers[part.Shape].cost
	}
	return total
}

// correctPrices raises the price of what the gangs that are worth their cost would take
// too much of, and lowers the others. The step shrinks with the blur.
func (m *market) correctPrices() {
	wanted := make([]float64, len(m.buyers))
	for i, gang := range m.gangs {
		likelihood := 1 / (1 + math.Exp((m.costOf(gang)/m.worth[i]-1)/m.blur))
		for _, part := range gang {
			wanted[part.Shape] += likelihood * float64(part.Count)
		}
	}
	for i, b := range m.buyers {
		total := 0.0
		for _, option := range b.options {
			total += option.weight
		}
		for _, option := range b.options {
			addTimes(option.kind.asked, b.demand, wanted[i]*option.weight/total)
		}
	}
	for _, kind := range m.kinds {
		for d, supply := range kind.supply {
			if supply > 0 {
				kind.price[d] *= math.Exp(stepPerBlur * m.blur * min(kind.asked[d]/supply-1, 1))
			}
		}
		clear(kind.asked)
	}
}

// A sale is the part of a task that one kind takes.
type sale struct {
	kind   *kind
	demand Vector
	part   float64
}

// sell splits each task of a gang among the kinds that have enough left for it, and takes
// it from their supply. If there is none for some task, it takes nothing and reports false.
func (m *market) sell(gang Gang) bool {
	m.sales = m.sales[:0]
	for _, part := range gang {
		for range part.Count {
			before := len(m.sales)
			m.sales = m.buyers[part.Shape].buy(m.sales)
			if len(m.sales) > before {
				continue
			}
			for _, sale := range m.sales {
				addTimes(sale.kind.supply, sale.demand, sale.part)
			}
			return false
		}
	}
	return true
}

// buy takes one task from the supply, and appends the sales that make it up.
func (b *buyer) buy(sales []sale) []sale {
	total := 0.0
	for _, option := range b.options {
		if option.kind.holds(b.demand) {
			total += option.weight
		}
	}
	for _, option := range b.options {
		if option.kind.holds(b.demand) {
			addTimes(option.kind.supply, b.demand, -option.weight/total)
			sales = append(sales, sale{option.kind, b.demand, option.weight / total})
		}
	}
	return sales
}

func (k *kind) holds(demand Vector) bool {
	for d, amount := range demand {
		if k.supply[d] < float64(amount)-0.5 { // The half makes up for rounding.
			return false
		}
	}
	return true
}
