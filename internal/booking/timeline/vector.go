package timeline

import "math"

// addTo adds count times unit to sum.
func addTo(sum, unit []int64, count int64) {
	for dim, amount := range unit {
		sum[dim] += amount * count
	}
}

// raiseTo lifts each entry of vector to at least that of floor.
func raiseTo(vector, floor []int64) {
	for dim, amount := range floor {
		vector[dim] = max(vector[dim], amount)
	}
}

// excessIn returns the first dimension in which vector is above limit, or -1.
func excessIn(vector, limit []int64) int {
	for dim, amount := range vector {
		if amount > limit[dim] {
			return dim
		}
	}
	return -1
}

func within(vector, limit []int64) bool { return excessIn(vector, limit) < 0 }

// AddCapped adds numbers that are not negative, stopping at MaxInt64.
func AddCapped(a, b int64) int64 { return a + min(b, math.MaxInt64-a) }
