package placement

import (
	"maps"
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/place/packing"
)

// maxDimensions bounds the length of the vectors. Any further names are left to
// sdk.Offer.Fit alone, which is slower and as exact.
const maxDimensions = 16

// amounts is the offers as vectors.
type amounts struct {
	// names has the resource of each dimension. The first is "gpus".
	names []string
	// free has, for each pool, what a bare amount can still be taken from.
	free []packing.Vector
	// share is the part of the whole supply that one unit of each dimension is.
	share []float64
}

// measure chooses the dimensions, and makes vectors of the shapes and the pools.
func (p *planner) measure(running []Running) {
	p.chooseDimensions()
	demands := packing.NewVectors(len(p.shapes), len(p.names))
	p.free = packing.NewVectors(len(p.pools), len(p.names))
	supply := make([]float64, len(p.names))
	for _, agent := range p.agents {
		agent.capacity = make([]float64, len(p.names))
		for _, pool := range agent.pools {
			p.remeasure(pool)
			addAmounts(agent.capacity, p.free[pool], 1)
			addAmounts(supply, p.free[pool], 1)
		}
	}
	p.share = make([]float64, len(p.names))
	for d, amount := range supply {
		if amount > 0 {
			p.share[d] = 1 / amount
		}
	}
	for i, shape := range p.shapes {
		shape.demand = demands[i]
		p.fill(shape.demand, shape.least)
		shape.worth = p.weigh(shape.demand)
	}
	held := make(packing.Vector, len(p.names))
	for _, task := range running {
		if agent := p.agentsByID[task.Agent.ID]; agent != nil {
			p.fill(held, task.Resources.Quantities())
			addAmounts(agent.capacity, held, 1)
		}
	}
}

// chooseDimensions takes the names that the tasks ask for, the usual ones first.
// A reason blames the first dimension that an agent is short of.
func (p *planner) chooseDimensions() {
	asked := map[string]bool{}
	for _, shape := range p.shapes {
		for name := range shape.least.All() {
			asked[name] = true
		}
	}
	p.names = []string{packing.GPUs: "gpus"}
	for _, name := range slices.Concat([]string{"cpus", "mem", "disk", "ports"}, slices.Sorted(maps.Keys(asked))) {
		if asked[name] && len(p.names) < maxDimensions && !slices.Contains(p.names, name) {
			p.names = append(p.names, name)
		}
	}
	if len(p.names) < maxDimensions {
		return
	}
	for _, shape := range p.shapes {
		for name := range shape.least.All() {
			shape.exact = shape.exact && slices.Contains(p.names, name)
		}
	}
}

func (a *amounts) fill(vector packing.Vector, quantities sdk.ResourceQuantities) {
	for d, name := range a.names {
		vector[d] = quantities.Thousandths(name)
	}
}

// remeasure sets a pool's vector from its offer.
func (p *planner) remeasure(pool int) { p.fill(p.free[pool], p.pools[pool].offer.Available()) }

// weigh returns the sum of the parts of the supply that a vector is.
func (a *amounts) weigh(vector packing.Vector) float64 {
	total := 0.0
	for d, amount := range vector {
		total += float64(amount) * a.share[d]
	}
	return total
}

// addAmounts adds a multiple of a vector to a sum, which as floats cannot overflow.
func addAmounts(sum []float64, vector packing.Vector, times int) {
	for d, amount := range vector {
		sum[d] += float64(amount) * float64(times)
	}
}

// exceeds reports whether a demand is surely above a supply in some dimension.
func exceeds(demand, supply []float64) bool {
	const rounding = 1 + 1e-9
	for d := range demand {
		if demand[d] > supply[d]*rounding {
			return true
		}
	}
	return false
}
