package placement

import (
	"cmp"
	"maps"
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/place/packing"
)

// maxDimensions bounds the length of the vectors. For any further name, a filter finds
// the pools that have some, and sdk.Offer.Fit decides, which is slower and as exact.
const maxDimensions = 16

// dimensions says what the numbers of a vector stand for.
type dimensions struct {
	// names has the resource of each dimension. The first is "gpus".
	names []string
	// share is the part of the whole supply that one unit of each dimension is.
	share []float64
}

// chooseDimensions returns the names that the tasks ask for, the usual ones first.
// A reason blames the first dimension that an agent is short of. If they are too many,
// it keeps those that the most shapes ask for.
func chooseDimensions(shapes []*shape) []string {
	asked := map[string]int{}
	for _, shape := range shapes {
		for name := range shape.least.All() {
			asked[name]++
		}
	}
	names := []string{packing.GPUs: "gpus"}
	delete(asked, "gpus")
	for _, name := range []string{"cpus", "mem", "disk", "ports"} {
		if asked[name] > 0 {
			names = append(names, name)
			delete(asked, name)
		}
	}
	mostAskedFirst := func(a, b string) int { return cmp.Or(asked[b]-asked[a], cmp.Compare(a, b)) }
	others := slices.SortedFunc(maps.Keys(asked), mostAskedFirst)
	others = others[:min(len(others), maxDimensions-len(names))]
	slices.Sort(others)
	return append(names, others...)
}

func (m *dimensions) setSupply(supply []float64) {
	m.share = make([]float64, len(supply))
	for d, amount := range supply {
		if amount > 0 {
			m.share[d] = 1 / amount
		}
	}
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

// usageOf returns as much of a usage as the free amounts say.
func (m *dimensions) usageOf(free packing.Vector) usage {
	return usage{size: m.weigh(free) / float64(len(m.names)), hasGPUs: free[packing.GPUs] > 0}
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
