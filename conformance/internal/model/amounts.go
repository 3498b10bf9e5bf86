package model

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Amounts maps names to thousandths. As quantities, an absent name is zero and
// no entry is zero. As limits, an absent name is unlimited and zero is kept.
type Amounts map[string]int64

// Add returns the sum of two quantities.
func (a Amounts) Add(other Amounts) Amounts {
	sum := Amounts{}
	maps.Copy(sum, a)
	for name, amount := range other {
		sum[name] += amount
	}
	return sum
}

// Sub returns the difference of two quantities, stopping at zero.
func (a Amounts) Sub(other Amounts) Amounts {
	difference := a.Remaining(other)
	maps.DeleteFunc(difference, func(_ string, amount int64) bool { return amount == 0 })
	return difference
}

// Contains reports whether quantities are at least as large as other.
func (a Amounts) Contains(other Amounts) bool { return len(other.Sub(a)) == 0 }

// Remaining returns limits less the quantities used, stopping at zero.
func (a Amounts) Remaining(used Amounts) Amounts {
	remaining := Amounts{}
	for name, limit := range a {
		remaining[name] = max(limit-used[name], 0)
	}
	return remaining
}

// Allows reports whether the quantities used exceed none of the limits.
func (a Amounts) Allows(used Amounts) bool {
	for name, limit := range a {
		if used[name] > limit {
			return false
		}
	}
	return true
}

// ContainsLimits reports whether each of the limits is also in other, and no larger there.
func (a Amounts) ContainsLimits(other Amounts) bool {
	for name, limit := range a {
		if otherLimit, limited := other[name]; !limited || otherLimit > limit {
			return false
		}
	}
	return true
}

// String prints the amounts sorted by name, as in "cpus:1.5; mem:64".
func (a Amounts) String() string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(a)) {
		entries = append(entries, name+":"+decimal(float64(a[name])/1000))
	}
	return joinEntries(entries)
}

func decimal(amount float64) string { return strconv.FormatFloat(amount, 'f', -1, 64) }

func joinEntries(entries []string) string {
	if len(entries) == 0 {
		return "{}"
	}
	return strings.Join(entries, "; ")
}
