// Package set holds sets of strings as sorted slices.
package set

import (
	"fmt"
	"slices"
)

// Set is strings in rising order, each once. Only Insert and Remove write to a
// Set that they are given.
type Set []string

// Merge returns the distinct items of list. It reuses list's array.
func Merge(list []string) Set {
	slices.Sort(list)
	return slices.Compact(list)
}

// Distinct is Merge for items that must not repeat.
func Distinct(list []string) (Set, error) {
	slices.Sort(list)
	for i := 1; i < len(list); i++ {
		if list[i] == list[i-1] {
			return nil, fmt.Errorf("set item %.80q is repeated", list[i])
		}
	}
	return list, nil
}

// Union returns the items in a or b.
func (a Set) Union(b Set) Set {
	out := make(Set, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] == b[0]:
			b = b[1:]
		case a[0] < b[0]:
			out = append(out, a[0])
			a = a[1:]
		default:
			out = append(out, b[0])
			b = b[1:]
		}
	}
	return append(append(out, a...), b...)
}

// Minus returns the items in a that are not in b.
func (a Set) Minus(b Set) Set {
	out := make(Set, 0, len(a))
	for _, item := range a {
		for len(b) > 0 && b[0] < item {
			b = b[1:]
		}
		if len(b) == 0 || b[0] != item {
			out = append(out, item)
		}
	}
	return out
}

// Contains reports whether every item in b is in a.
func (a Set) Contains(b Set) bool {
	for _, item := range b {
		i, ok := slices.BinarySearch(a, item)
		if !ok {
			return false
		}
		a = a[i+1:]
	}
	return true
}

// Insert returns a with an item. It reuses a's array.
func (a Set) Insert(item string) Set {
	at, found := slices.BinarySearch(a, item)
	if found {
		return a
	}
	return slices.Insert(a, at, item)
}

// Remove returns a without an item. It reuses a's array.
func (a Set) Remove(item string) Set {
	at, found := slices.BinarySearch(a, item)
	if !found {
		return a
	}
	return slices.Delete(a, at, at+1)
}
