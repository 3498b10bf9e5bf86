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

// dimensions says what the numbers of a vector stand for.
type dimensions struct {
	// names has the resource of each dimension. The first is "gpus".
	names []string
	// share is the part of the whole supply that one unit of each dimension is.
	share []float64
}

// chooseDimensions returns the names that the tasks ask for, the usual ones first.
// A reason blames the first dimension that an agent is short of.
func chooseDimensions(shapes []*shape) []string {
	asked := map[string]bool{}
	for _, shape := range shapes {
		for name := range shape.least.All() {
			asked[name] = true
		}
	}
	names := []string{packing.GPUs: "gpus"}
	for _, name := range slices.Concat([]string{"cpus", "mem", "disk", "ports"}, slices.Sorted(maps.Keys(asked))) {
		if asked[name] && len(names) < maxDimensions && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (m *dimensions) setSupply(supply []float64) {
	m.share = make([]float64, len(supply))
	for d, amount := range supply {
		if amount > 0 {
			m.share[d] = 1 / amount
		}
	}
}

// cover reports whether a vector can hold all of some quantities.
func (m *dimensions) cover(quantities sdk.ResourceQuantities) bool {
	for name := range quantities.All() {
		if !slices.Contains(m.names, name) {
			return false
		}
	}
	return true
}

func (m *dimensions) fill(vector packing.Vector, quantities sdk.ResourceQuantities) {
	for d, name := range m.names {
		vector[d] = quantities.Thousandths(name)
	}
}

// weigh returns the sum of the parts of the supply that a vector is.
func (m *dimensions) weigh(vector packing.Vector) float64 {
	total := 0.0
	for d, amount := range vector {
		total += float64(amount) * m.share[d]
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
