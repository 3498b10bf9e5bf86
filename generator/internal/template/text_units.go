package sdk

import (
	"github.com/allot/allot/internal/value/quantity"
	"github.com/allot/allot/internal/value/role"
)

// A grammar says how the amounts in a text may be written.
type grammar int

const (
	mesosGrammar grammar = iota // Amounts are bare numbers.
	withUnits
)

// ParseWithUnits is [Parse] for text that people write, in which an amount may
// have a unit. Mesos itself reads no such text.
//
// An amount of mem or disk is in megabytes unless it ends in B, K, M, G, T or P,
// in either case. As in Mesos, these are powers of 1,024, so 16G, 16Gi, 16GB and
// 16GiB are all 16384. Any other amount may end in m for thousandths, so
// "cpus:500m" is half a cpu, while "mem:500m" is 500 megabytes.
func ParseWithUnits(text string) (Resources, error) {
	return parseResources(text, role.Any, withUnits)
}

// ParseQuantitiesWithUnits is [ParseQuantities] with the units of [ParseWithUnits].
func ParseQuantitiesWithUnits(text string) (ResourceQuantities, error) {
	items, err := scanAmounts(text, withUnits, false)
	return ResourceQuantities(quantity.Of(items...)), err
}

// ParseLimitsWithUnits is [ParseLimits] with the units of [ParseWithUnits].
func ParseLimitsWithUnits(text string) (ResourceLimits, error) {
	items, err := scanAmounts(text, withUnits, true)
	return ResourceLimits(quantity.LimitsOf(items...)), err
}
