package bench

import (
	"math"
	"slices"
	"strings"

	sdk "github.com/allot/allot/sdk/v1"
)

// scoredAmounts has cpus, mem and gpus.
type scoredAmounts [3]float64

func scoredAmountsOf(quantities sdk.ResourceQuantities) scoredAmounts {
	return scoredAmounts{quantities.Get("cpus"), quantities.Get("mem"), quantities.Get("gpus")}
}

func (a scoredAmounts) at(prices scoredAmounts) float64 {
	return a[0]*prices[0] + a[1]*prices[1] + a[2]*prices[2]
}

// A machineType is all the agents that have one size and model.
type machineType struct {
	size  scoredAmounts
	model string
	count float64
	// price is for one unit, and asked is what the tasks would buy at that price.
	price, asked scoredAmounts
}

// A taskType is all the tasks that have one request and the same models.
type taskType struct {
	demand scoredAmounts
	usable []*machineType
	// worth is what one scores, and cost the least that it costs. wanted counts those whose
	// gangs are worth their cost.
	worth, cost, wanted float64
}

// gangBound returns a fill score that no placement can beat, if each run of so many tasks is a gang.
//
// Give each resource of each type of machine any price. The placed tasks cost no more than
// the machines do. So they score at most the machines' cost, plus what each gang scores above
// the least that it could cost. That holds for all prices. To find good ones, this raises those
// of what is asked for too much, with choices that are blurred less and less so that they settle.
func (p packingProblem) gangBound(size int) float64 {
	machines, worth := p.machineTypes()
	tasks, types := p.taskTypes(machines, worth)
	bound := math.Inf(1)
	for blur := 0.3; blur > 0.002; blur *= 0.997 {
		for _, task := range types {
			task.quote()
		}
		total := 0.0
		for gang := range slices.Chunk(tasks, size) {
			total += considerGang(gang, blur)
		}
		for _, task := range types {
			task.ask(blur)
		}
		for _, machine := range machines {
			total += machine.count * machine.size.at(machine.price)
			machine.correctPrices(blur)
		}
		bound = min(bound, total)
	}
	return bound
}

func (t *taskType) quote() {
	t.cost, t.wanted = math.Inf(1), 0
	for _, machine := range t.usable {
		t.cost = min(t.cost, t.demand.at(machine.price))
	}
}

// considerGang returns what a gang scores above its cost, if anything, and notes how much it is wanted.
func considerGang(gang []*taskType, blur float64) float64 {
	var worth, cost float64
	for _, task := range gang {
		worth += task.worth
		cost += task.cost
	}
	wanted := 1 / (1 + math.Exp((cost/worth-1)/blur))
	for _, task := range gang {
		task.wanted += wanted
	}
	return max(worth-cost, 0)
}

// ask divides the wanted tasks among the machines, with the most on the cheapest.
func (t *taskType) ask(blur float64) {
	weights, total := make([]float64, len(t.usable)), 0.0
	for i, machine := range t.usable {
		weights[i] = machine.count * math.Exp((t.cost-t.demand.at(machine.price))/t.worth/blur)
		total += weights[i]
	}
	for i, machine := range t.usable {
		for d, amount := range t.demand {
			machine.asked[d] += amount * t.wanted * weights[i] / total
		}
	}
}

func (m *machineType) correctPrices(step float64) {
	for d, amount := range m.size {
		if amount > 0 {
			m.price[d] *= math.Exp(step * min(m.asked[d]/(m.count*amount)-1, 1))
		}
	}
	m.asked = scoredAmounts{}
}

// machineTypes also returns the points that one unit of each resource scores.
func (p packingProblem) machineTypes() (machines []*machineType, worth scoredAmounts) {
	var supply sdk.ResourceQuantities
	for _, agent := range p.Agents {
		quantities := sdk.MustParse(agent.Resources).Quantities()
		supply = supply.Add(quantities)
		size, model := scoredAmountsOf(quantities), agent.Attributes["model"]
		at := slices.IndexFunc(machines, func(m *machineType) bool { return m.size == size && m.model == model })
		if at < 0 {
			at = len(machines)
			machines = append(machines, &machineType{size: size, model: model})
		}
		machines[at].count++
	}
	for d, amount := range scoredAmountsOf(supply) {
		worth[d] = 100 / amount / float64(len(worth))
	}
	for _, machine := range machines {
		machine.price = worth
	}
	return machines, worth
}

// taskTypes returns the type of each task, and each type once.
func (p packingProblem) taskTypes(machines []*machineType, worth scoredAmounts) (tasks, types []*taskType) {
	byText := map[string]*taskType{}
	for _, task := range p.Tasks {
		text := task.Request + " " + strings.Join(task.Models, " ")
		if byText[text] == nil {
			demand := scoredAmountsOf(sdk.MustParseRequest(task.Request).Quantities())
			cannotHold := func(m *machineType) bool {
				isTooSmall := m.size[0] < demand[0] || m.size[1] < demand[1] || m.size[2] < demand[2]
				return isTooSmall || len(task.Models) > 0 && !slices.Contains(task.Models, m.model)
			}
			byText[text] = &taskType{demand: demand, worth: demand.at(worth), usable: slices.DeleteFunc(slices.Clone(machines), cannotHold)}
			types = append(types, byText[text])
		}
		tasks = append(tasks, byText[text])
	}
	return tasks, types
}
