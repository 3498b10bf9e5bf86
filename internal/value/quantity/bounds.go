package quantity

import (
	"slices"

	"github.com/allot/allot/internal/value/fixed"
)

// Cap lowers each of v's amounts to o's, in place.
func (v *Vector) Cap(o *Vector) {
	for i := range v.slots {
		v.slots[i] = min(v.slots[i], o.slots[i])
	}
	if len(v.others) > 0 {
		v.others = combine(v.others, o.others, func(x, y int64) int64 { return min(x, y) })
	}
}

// Without returns v less the given names.
func (v *Vector) Without(names []string) Vector {
	rest := *v
	for _, name := range names {
		named := Of(Item{name, fixed.Max})
		rest.Sub(&named)
	}
	return rest
}

// Overlaps reports whether some name is in both v and o.
func (v *Vector) Overlaps(o *Vector) bool {
	for i := range v.slots {
		if v.slots[i] > 0 && o.slots[i] > 0 {
			return true
		}
	}
	return slices.ContainsFunc(v.others, func(item Item) bool { return o.Get(item.Name) > 0 })
}

// CanAdd reports whether adding o to v would be exact, with no sum cut short.
func (v *Vector) CanAdd(o *Vector) bool {
	for i := range v.slots {
		if v.slots[i] > fixed.Max-o.slots[i] {
			return false
		}
	}
	return !slices.ContainsFunc(o.others, func(item Item) bool { return v.Get(item.Name) > fixed.Max-item.Amount })
}

// LargestRatio returns the largest amount of v divided by that of total, over
// the names in total. Amounts become floats in whole units, as in Mesos, which
// decides how near ties fall.
func (v *Vector) LargestRatio(total *Vector) float64 {
	largest := 0.0
	consider := func(part, whole int64) {
		if part > 0 && whole > 0 {
			if ratio := fixed.Float(part) / fixed.Float(whole); ratio > largest {
				largest = ratio
			}
		}
	}
	for i := range v.slots {
		consider(v.slots[i], total.slots[i])
	}
	for _, item := range v.others {
		consider(item.Amount, total.Get(item.Name))
	}
	return largest
}

// Cap returns v with no amount above its bound.
func (l Limits) Cap(v *Vector) Vector {
	var excess Builder
	for _, item := range l.items {
		excess.Add(item.Name, fixed.Sub(v.Get(item.Name), item.Amount))
	}
	capped, cut := *v, excess.Vector()
	capped.Sub(&cut)
	return capped
}

// Widen returns the tightest limits that allow all that l does and all that o does.
func (l Limits) Widen(o Limits) Limits {
	if l.Contains(o) {
		return l
	}
	var items []Item
	for _, item := range l.items {
		if bound, ok := o.Get(item.Name); ok {
			items = append(items, Item{item.Name, max(item.Amount, bound)})
		}
	}
	return Limits{items}
}
