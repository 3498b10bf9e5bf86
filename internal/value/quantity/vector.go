// Package quantity stores named amounts, in thousandths. An SDK's
// ResourceQuantities is a Vector under another name, so code inside this
// module converts between the two at no cost.
package quantity

import (
	"iter"
	"slices"
	"strings"

	"github.com/allot/allot/internal/value/fixed"
)

// usual lists, in order, the names that have a slot of their own.
var usual = [...]string{"cpus", "disk", "gpus", "mem", "ports"}

// Item is one named amount.
type Item struct {
	Name   string
	Amount int64
}

// Vector maps names to positive amounts; an absent name is zero. The zero
// Vector is empty. Copies are independent, and arithmetic on the usual names
// does not allocate.
type Vector struct {
	slots [len(usual)]int64
	// others is sorted by name, with positive amounts and no usual name. Its
	// array is shared between copies and never written.
	others []Item
}

func slot(name string) int {
	switch name {
	case "cpus":
		return 0
	case "disk":
		return 1
	case "gpus":
		return 2
	case "mem":
		return 3
	case "ports":
		return 4
	}
	return -1
}

func byName(a, b Item) int { return strings.Compare(a.Name, b.Name) }

// lookup returns the amount of name among items, which are sorted by name.
func lookup(items []Item, name string) (int64, bool) {
	// Testing a few names for equality is cheaper than ordering them.
	if len(items) > len(usual) {
		i, _ := slices.BinarySearchFunc(items, Item{Name: name}, byName)
		items = items[i:min(i+1, len(items))]
	}
	for _, item := range items {
		if item.Name == name {
			return item.Amount, true
		}
	}
	return 0, false
}

// Of sums items, whose amounts must not be negative.
func Of(items ...Item) Vector {
	var b Builder
	for _, item := range items {
		b.Add(item.Name, item.Amount)
	}
	return b.Vector()
}

// Builder sums amounts that come in any order. The zero Builder is empty.
type Builder struct{ v Vector }

// Add adds an amount, which must not be negative.
func (b *Builder) Add(name string, amount int64) {
	if i := slot(name); i >= 0 {
		b.v.slots[i] = fixed.Add(b.v.slots[i], amount)
	} else if amount > 0 {
		b.v.others = append(b.v.others, Item{name, amount})
	}
}

// Vector returns the sum and empties b.
func (b *Builder) Vector() Vector {
	v := b.v
	b.v = Vector{}
	if len(v.others) < 2 {
		return v
	}
	slices.SortFunc(v.others, byName)
	sums := v.others[:1]
	for _, item := range v.others[1:] {
		if last := &sums[len(sums)-1]; last.Name == item.Name {
			last.Amount = fixed.Add(last.Amount, item.Amount)
		} else {
			sums = append(sums, item)
		}
	}
	v.others = sums
	return v
}

// Get returns the amount of name.
func (v *Vector) Get(name string) int64 {
	if i := slot(name); i >= 0 {
		return v.slots[i]
	}
	amount, _ := lookup(v.others, name)
	return amount
}

// IsEmpty reports whether every amount is zero.
func (v *Vector) IsEmpty() bool {
	return v.slots == [len(usual)]int64{} && len(v.others) == 0
}

// All yields the positive amounts, sorted by name.
func (v Vector) All() iter.Seq2[string, int64] {
	return func(yield func(string, int64) bool) {
		next, others := 0, v.others
		for next < len(usual) || len(others) > 0 {
			var item Item
			if next == len(usual) || len(others) > 0 && others[0].Name < usual[next] {
				item = others[0]
				others = others[1:]
			} else {
				item = Item{usual[next], v.slots[next]}
				next++
			}
			if item.Amount > 0 && !yield(item.Name, item.Amount) {
				return
			}
		}
	}
}
