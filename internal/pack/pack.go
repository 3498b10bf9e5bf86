// Package pack places items, each in one piece, in bins: volumes on disks.
package pack

import (
	"cmp"
	"math"
	"slices"
)

// maxSteps bounds the search for another placement once the first has failed,
// since in general the problem is NP-hard. A step is one look at one bin.
const maxSteps = 1_000_000

// Unlimited is the Whole of a bin that any number of items may use.
const Unlimited = math.MaxInt64

// A Bin is room for items.
type Bin struct {
	Size int64
	// Whole is how many items the bin takes, each of up to Size. If it is zero,
	// items share Size.
	Whole int64
	// Budgets are further bounds on the sum of the items, shared with other bins.
	Budgets []*int64
}

// An Item needs room in one bin.
type Item struct {
	Size int64
	// Class is the same for items that may go in the same bins.
	Class int
}

// A Placement says where an item goes.
type Placement struct {
	// Bin is an index, or -1 if there is no room for the item.
	Bin int
	// Room is then the largest item of its class that would still have fitted.
	Room int64
}

// Place returns a placement for each item, and prefers earlier bins. If it
// finds no way to place them all, it places those that it can. It writes to
// the budgets.
func Place(items []Item, bins []Bin, allowed func(class, bin int) bool) []Placement {
	s := search{items: items, bins: bins, choices: map[int][]int{}, used: make([]int64, len(bins)), placed: make([]Placement, len(items))}
	s.listChoices(allowed)
	s.sortItems()
	if s.greedy() {
		return s.placed
	}
	partial := slices.Clone(s.placed)
	for i, p := range partial {
		if p.Bin >= 0 {
			s.move(i, p.Bin, -1)
		}
	}
	if s.exhaust(0, 0) {
		return s.placed
	}
	return partial
}

type search struct {
	items   []Item
	bins    []Bin
	choices map[int][]int // by class, the bins that it may go in
	order   []int         // of items
	used    []int64       // of each bin's Whole, or else of its Size
	placed  []Placement
	steps   int
}

// listChoices asks once about each class and bin.
func (s *search) listChoices(allowed func(class, bin int) bool) {
	for _, item := range s.items {
		if _, known := s.choices[item.Class]; known {
			continue
		}
		var list []int
		for bin := range s.bins {
			if allowed(item.Class, bin) {
				list = append(list, bin)
			}
		}
		s.choices[item.Class] = list
	}
}

// sortItems puts first the items that the fewest bins have room for, and then the largest.
func (s *search) sortItems() {
	roomy := make([]int, len(s.items))
	for i, item := range s.items {
		s.order = append(s.order, i)
		for _, bin := range s.choices[item.Class] {
			if item.Size <= s.room(bin) {
				roomy[i]++
			}
		}
	}
	slices.SortStableFunc(s.order, func(i, j int) int {
		a, b := s.items[i], s.items[j]
		return cmp.Or(roomy[i]-roomy[j], cmp.Compare(b.Size, a.Size), a.Class-b.Class)
	})
}

// room returns the largest item that a bin still takes, or -1.
func (s *search) room(bin int) int64 {
	b := &s.bins[bin]
	room := b.Size
	if b.Whole == 0 {
		room -= s.used[bin]
	} else if s.used[bin] == b.Whole {
		return -1
	}
	for _, budget := range b.Budgets {
		room = min(room, *budget)
	}
	return room
}

// move puts an item in a bin if sign is 1, and takes it out if sign is -1.
func (s *search) move(item, bin int, sign int64) {
	size := sign * s.items[item].Size
	if s.bins[bin].Whole == 0 {
		s.used[bin] += size
	} else {
		s.used[bin] += sign
	}
	for _, budget := range s.bins[bin].Budgets {
		*budget -= size
	}
	s.placed[item] = Placement{Bin: bin}
}

// greedy puts each item in the first bin with room, and reports whether all had one.
func (s *search) greedy() bool {
	var failed []int
	for _, i := range s.order {
		item := s.items[i]
		bins := s.choices[item.Class]
		if at := slices.IndexFunc(bins, func(bin int) bool { return item.Size <= s.room(bin) }); at >= 0 {
			s.move(i, bins[at], 1)
		} else {
			failed = append(failed, i)
		}
	}
	for _, i := range failed {
		s.placed[i].Bin = -1
		for _, bin := range s.choices[s.items[i].Class] {
			s.placed[i].Room = max(s.placed[i].Room, s.room(bin))
		}
	}
	return failed == nil
}

// exhaust tries every way to place the items from s.order[depth] on. The item
// before went to its choice number previous.
func (s *search) exhaust(depth, previous int) bool {
	if depth == len(s.order) {
		return true
	}
	i, first := s.order[depth], 0
	if depth > 0 && s.items[i] == s.items[s.order[depth-1]] {
		first = previous // swapping equal items changes nothing
	}
	bins := s.choices[s.items[i].Class]
	for at := first; at < len(bins) && s.steps < maxSteps; at++ {
		if s.steps++; s.items[i].Size > s.room(bins[at]) {
			continue
		}
		if s.move(i, bins[at], 1); s.exhaust(depth+1, at) {
			return true
		}
		s.move(i, bins[at], -1)
	}
	return false
}
