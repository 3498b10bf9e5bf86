package quantity

import (
	"iter"
	"slices"

	"github.com/allot/allot/internal/value/fixed"
)

// Limits maps names to upper bounds; an absent name is unlimited and zero is a
// bound. The zero Limits bounds nothing. Values are immutable. An SDK's
// ResourceLimits is a Limits under another name.
type Limits struct {
	items []Item // They are sorted by name, and no name repeats.
}

// LimitsOf returns the given bounds. None may be negative, and no name may repeat.
func LimitsOf(items ...Item) Limits {
	return Limits{slices.SortedFunc(slices.Values(items), byName)}
}

// Get returns the bound on name, if there is one.
func (l Limits) Get(name string) (int64, bool) { return lookup(l.items, name) }

// IsEmpty reports whether nothing is bounded.
func (l Limits) IsEmpty() bool { return len(l.items) == 0 }

// All yields the bounds, sorted by name.
func (l Limits) All() iter.Seq2[string, int64] {
	return func(yield func(string, int64) bool) {
		for _, item := range l.items {
			if !yield(item.Name, item.Amount) {
				return
			}
		}
	}
}

// Allows reports whether v exceeds no bound.
func (l Limits) Allows(v *Vector) bool {
	for _, item := range l.items {
		if v.Get(item.Name) > item.Amount {
			return false
		}
	}
	return true
}

// Sub lowers each bound by v's amount, stopping at zero.
func (l Limits) Sub(v *Vector) Limits {
	items := slices.Clone(l.items)
	for i := range items {
		items[i].Amount = fixed.Sub(items[i].Amount, v.Get(items[i].Name))
	}
	return Limits{items}
}

// Contains reports whether every bound of l is in o too, and no larger there.
func (l Limits) Contains(o Limits) bool {
	for _, item := range l.items {
		if bound, ok := o.Get(item.Name); !ok || bound > item.Amount {
			return false
		}
	}
	return true
}

// Equal reports whether l and o have the same bounds.
func (l Limits) Equal(o Limits) bool { return slices.Equal(l.items, o.items) }
