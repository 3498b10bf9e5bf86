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
	s := search{items: items, bins: bins, allowed: allowed, used: make([]int64, len(bins)), placed: make([]Placement, len(items))}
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
	if s.exhaust(0) {
		return s.placed
	}
	return partial
}

type search struct {
	items   []Item
	bins    []Bin
	allowed func(class, bin int) bool
	order   []int   // of items
	used    []int64 // of each bin's Whole, or else of its Size
	placed  []Placement
	steps   int
}

// sortItems puts first the items that have the fewest bins to choose from, and then the largest.
func (s *search) sortItems() {
	choices := make([]int, len(s.items))
	for i := range s.items {
		s.order = append(s.order, i)
		for bin := range s.bins {
			if s.fits(i, bin) {
				choices[i]++
			}
		}
	}
	slices.SortStableFunc(s.order, func(i, j int) int {
		a, b := s.items[i], s.items[j]
		return cmp.Or(choices[i]-choices[j], cmp.Compare(b.Size, a.Size), a.Class-b.Class)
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

func (s *search) fits(item, bin int) bool {
	return s.items[item].Size <= s.room(bin) && s.allowed(s.items[item].Class, bin)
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
	all := true
	for _, item := range s.order {
		if bin := s.next(item, 0); bin < len(s.bins) {
			s.move(item, bin, 1)
		} else {
			s.placed[item], all = Placement{Bin: -1}, false
		}
	}
	for item, p := range s.placed {
		for bin := 0; p.Bin < 0 && bin < len(s.bins); bin++ {
			if s.allowed(s.items[item].Class, bin) {
				s.placed[item].Room = max(s.placed[item].Room, s.room(bin))
			}
		}
	}
	return all
}

// next returns the first bin from the given one on that takes an item, or len(s.bins).
func (s *search) next(item, bin int) int {
	for bin < len(s.bins) && !s.fits(item, bin) {
		bin++
	}
	return bin
}

// exhaust tries every way to place the items from s.order[depth] on.
func (s *search) exhaust(depth int) bool {
	if depth == len(s.order) {
		return true
	}
	item, first := s.order[depth], 0
	if depth > 0 && s.items[item] == s.items[s.order[depth-1]] {
		first = s.placed[s.order[depth-1]].Bin // swapping equal items changes nothing
	}
	for bin := first; bin < len(s.bins) && s.steps < maxSteps; bin++ {
		if s.steps++; !s.fits(item, bin) {
			continue
		}
		if s.move(item, bin, 1); s.exhaust(depth + 1) {
			return true
		}
		s.move(item, bin, -1)
	}
	return false
}

// Unlimited is the Whole of a bin that any number of items may use.
const Unlimited = math.MaxInt64
