package quantity

import (
	"slices"

	"github.com/allot/allot/internal/value/fixed"
)

// Add adds o to v in place. Sums stop at fixed.Max.
func (v *Vector) Add(o *Vector) {
	for i := range v.slots {
		v.slots[i] = fixed.Add(v.slots[i], o.slots[i])
	}
	if len(o.others) > 0 {
		v.others = combine(v.others, o.others, fixed.Add)
	}
}

// Sub subtracts o from v in place, stopping at zero.
func (v *Vector) Sub(o *Vector) {
	for i := range v.slots {
		v.slots[i] = fixed.Sub(v.slots[i], o.slots[i])
	}
	if len(v.others) > 0 && len(o.others) > 0 {
		v.others = combine(v.others, o.others, fixed.Sub)
	}
}

// Contains reports whether v has at least o's amount of every name.
func (v *Vector) Contains(o *Vector) bool {
	for i := range v.slots {
		if v.slots[i] < o.slots[i] {
			return false
		}
	}
	for _, item := range o.others {
		if v.Get(item.Name) < item.Amount {
			return false
		}
	}
	return true
}

// Equal reports whether v and o have the same amounts.
func (v *Vector) Equal(o *Vector) bool {
	return v.slots == o.slots && slices.Equal(v.others, o.others)
}

// combine applies f to every name of a or b and keeps the positive results.
func combine(a, b []Item, f func(x, y int64) int64) []Item {
	out := make([]Item, 0, max(len(a), len(b)))
	for len(a)+len(b) > 0 {
		var item Item
		switch {
		case len(b) == 0 || len(a) > 0 && a[0].Name < b[0].Name:
			item = Item{a[0].Name, f(a[0].Amount, 0)}
			a = a[1:]
		case len(a) == 0 || b[0].Name < a[0].Name:
			item = Item{b[0].Name, f(0, b[0].Amount)}
			b = b[1:]
		default:
			item = Item{a[0].Name, f(a[0].Amount, b[0].Amount)}
			a, b = a[1:], b[1:]
		}
		if item.Amount > 0 {
			out = append(out, item)
		}
	}
	return out
}
