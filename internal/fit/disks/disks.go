// Package disks places items, each in one piece, in bins: volumes on disks.
package disks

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
	// Bin is an index, or -1 if no room was found for the item.
	Bin int
	// Room is then the largest item of its class that would still have fitted.
	Room int64
	// GaveUp is then true if the search stopped at its limit, so that there may
	// be a way to place every item after all.
	GaveUp bool
}

// Place returns a placement for each item, and prefers earlier bins. If it
// finds no way to place them all, it places those that it can. It writes to
// the budgets.
func Place(items []Item, bins []Bin, allowed func(class, bin int) bool) []Placement {
	s := search{
		items:   items,
		bins:    bins,
		choices: map[int][]int{},
		used:    make([]int64, len(bins)),
		placed:  make([]Placement, len(items)),
	}
	s.listChoices(allowed)
	s.sortItems()
	if s.firstFit() {
		return s.placed
	}

	partial := slices.Clone(s.placed)
	for item, placement := range partial {
		if placement.Bin >= 0 {
			s.remove(item, placement.Bin)
		}
	}
	if s.backtrack(0, 0) {
		return s.placed
	}
	for item := range partial {
		partial[item].GaveUp = s.gaveUp && partial[item].Bin < 0
	}
	return partial
}

// A search is the state of one call of Place. Items and bins go by their indexes.
type search struct {
	items []Item
	bins  []Bin
	// choices lists, for each class, the bins that it may go in.
	choices map[int][]int
	// order lists the items in the order in which they are placed.
	order []int
	// used says how much of each bin's Whole is taken, or else of its Size.
	used   []int64
	placed []Placement
	steps  int
	gaveUp bool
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
	binsWithRoom := make([]int, len(s.items))
	for i, item := range s.items {
		s.order = append(s.order, i)
		for _, bin := range s.choices[item.Class] {
			if item.Size <= s.room(bin) {
				binsWithRoom[i]++
			}
		}
	}
	slices.SortStableFunc(s.order, func(i, j int) int {
		a, b := s.items[i], s.items[j]
		return cmp.Or(binsWithRoom[i]-binsWithRoom[j], cmp.Compare(b.Size, a.Size), a.Class-b.Class)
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

func (s *search) put(item, bin int) {
	s.charge(bin, 1, s.items[item].Size)
	s.placed[item] = Placement{Bin: bin}
}

func (s *search) remove(item, bin int) { s.charge(bin, -1, -s.items[item].Size) }

// charge counts items of a total size against a bin and its budgets.
func (s *search) charge(bin int, count, size int64) {
	if s.bins[bin].Whole == 0 {
		s.used[bin] += size
	} else {
		s.used[bin] += count
	}
	for _, budget := range s.bins[bin].Budgets {
		*budget -= size
	}
}

// firstFit puts each item in the first bin with room, and reports whether all had one.
func (s *search) firstFit() bool {
	var failed []int
	for _, i := range s.order {
		item := s.items[i]
		bins := s.choices[item.Class]
		first := slices.IndexFunc(bins, func(bin int) bool { return item.Size <= s.room(bin) })
		if first >= 0 {
			s.put(i, bins[first])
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

// backtrack tries every way to place the items from s.order[depth] on. The item
// before went to the bin at previousChoice in its list of choices.
func (s *search) backtrack(depth, previousChoice int) bool {
	if depth == len(s.order) {
		return true
	}
	item := s.order[depth]
	firstChoice := 0
	if depth > 0 && s.items[item] == s.items[s.order[depth-1]] {
		firstChoice = previousChoice // Swapping equal items changes nothing.
	}
	bins := s.choices[s.items[item].Class]
	for choice := firstChoice; choice < len(bins); choice++ {
		if s.steps == maxSteps {
			s.gaveUp = true
			return false
		}
		s.steps++
		bin := bins[choice]
		if s.items[item].Size > s.room(bin) {
			continue
		}
		s.put(item, bin)
		if s.backtrack(depth+1, choice) {
			return true
		}
		s.remove(item, bin)
	}
	return false
}
