package disks

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func anywhere(int, int) bool { return true }

// A problem has one budget, which bounds the first two bins together.
type problem struct {
	items   []Item
	bins    []Bin
	budget  int64
	allowed [2][3]bool
}

func drawProblem(random *rand.Rand) problem {
	p := problem{budget: random.Int64N(20)}
	for range 1 + random.IntN(5) {
		p.items = append(p.items, Item{Size: 1 + random.Int64N(5), Class: random.IntN(2)})
	}
	for bin := range 3 {
		p.bins = append(p.bins, Bin{Size: 1 + random.Int64N(9), Whole: max(0, random.Int64N(6)-3)})
		for class := range p.allowed {
			p.allowed[class][bin] = random.IntN(4) > 0
		}
	}
	return p
}

// isLegal judges the bins of the first items. A negative bin leaves an item out.
func (p problem) isLegal(choice []int) bool {
	var sizes, counts [3]int64
	for i, bin := range choice {
		if bin < 0 {
			continue
		}
		if !p.allowed[p.items[i].Class][bin] || p.items[i].Size > p.bins[bin].Size {
			return false
		}
		sizes[bin] += p.items[i].Size
		counts[bin]++
	}
	for i, bin := range p.bins {
		if bin.Whole == 0 && sizes[i] > bin.Size || bin.Whole > 0 && counts[i] > bin.Whole {
			return false
		}
	}
	return sizes[0]+sizes[1] <= p.budget
}

func (p problem) canComplete(choice []int) bool {
	if len(choice) == len(p.items) {
		return p.isLegal(choice)
	}
	return slices.ContainsFunc([]int{0, 1, 2}, func(bin int) bool { return p.canComplete(append(choice, bin)) })
}

func TestPlacesAllWheneverBruteForceCan(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		p := drawProblem(random)
		budget := p.budget
		p.bins[0].Budgets = []*int64{&budget}
		p.bins[1].Budgets = []*int64{&budget}
		var choice []int
		for i, placement := range Place(p.items, p.bins, func(class, bin int) bool { return p.allowed[class][bin] }) {
			choice = append(choice, placement.Bin)
			if placement.GaveUp || placement.Bin < 0 && placement.Room >= p.items[i].Size {
				t.Fatalf("%+v: item %d has the placement %+v", p, i, placement)
			}
		}
		if !p.isLegal(choice) || slices.Contains(choice, -1) == p.canComplete(nil) {
			t.Fatalf("%+v: the items go to %v", p, choice)
		}
	}
}

func TestPrefersEarlierBins(t *testing.T) {
	got := Place([]Item{{Size: 3}, {Size: 1}}, []Bin{{Size: 2}, {Size: 9}, {Size: 3}}, anywhere)
	if want := []Placement{{Bin: 1}, {Bin: 0}}; !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestSaysWhenItGivesUp(t *testing.T) {
	items := []Item{{Size: 1}}
	var bins []Bin
	for size := range int64(20) {
		items = append(items, Item{Size: 2 + size})
		bins = append(bins, Bin{Size: 100, Whole: 1})
	}
	if got := Place(items, bins, anywhere)[0]; got != (Placement{Bin: -1, GaveUp: true}) {
		t.Errorf("the smallest of 21 items for 20 bins has the placement %+v", got)
	}
}
