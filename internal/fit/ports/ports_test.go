package ports

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/allot/allot/internal/value/spans"
)

// holders maps each number to its holder, and fails unless the pieces rise.
func holders(t *testing.T, pieces []Piece) map[uint64]int {
	got := map[uint64]int{}
	for i, p := range pieces {
		if p.Begin > p.End || i > 0 && p.Begin <= pieces[i-1].End {
			t.Fatalf("the pieces are %v", pieces)
		}
		for n := range p.size() {
			got[p.Begin+n] = p.Holder
		}
	}
	return got
}

func TestResolveAndWithoutAgainstAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 2000 {
		base := []uint64{0, math.MaxUint64 - 19}[round%2]
		draw := func() spans.Span {
			a, b := base+random.Uint64N(20), base+random.Uint64N(20)
			return spans.Span{Begin: min(a, b), End: max(a, b)}
		}
		var pieces []Piece
		want := map[uint64]int{}
		for holder := random.IntN(7); holder >= 0; holder-- {
			p := Piece{Span: draw(), Holder: holder}
			pieces = append(pieces, p)
			for n := range p.size() {
				want[p.Begin+n] = holder
			}
		}
		pieces = Resolve(pieces)
		if diff := cmp.Diff(want, holders(t, pieces)); diff != "" {
			t.Fatalf("Resolve (-want +got):\n%s", diff)
		}
		used := draw()
		for n := range used.End - used.Begin + 1 {
			delete(want, used.Begin+n)
		}
		if diff := cmp.Diff(want, holders(t, Without(pieces, spans.Set{used}))); diff != "" {
			t.Fatalf("Without (-want +got):\n%s", diff)
		}
	}
}

// tiers has ten numbers in the second tier, around two in the first.
func tiers() []Piece {
	return []Piece{
		{Span: spans.Span{Begin: 1, End: 5}, Holder: 2, Tier: 1},
		{Span: spans.Span{Begin: 10, End: 11}},
		{Span: spans.Span{Begin: 20, End: 24}, Holder: 1, Tier: 1},
	}
}

func numbers(pieces []Piece) []uint64 {
	var list []uint64
	for _, p := range pieces {
		for n := range p.size() {
			list = append(list, p.Begin+n)
		}
	}
	return list
}

func TestLowestTakesTheBestTierFirst(t *testing.T) {
	order := []uint64{10, 11, 1, 2, 3, 4, 5, 20, 21, 22, 23, 24}
	for count := 1; count <= len(order)+1; count++ {
		if diff := cmp.Diff(order[:min(count, len(order))], numbers(Lowest(tiers(), uint64(count)))); diff != "" {
			t.Errorf("the lowest %d (-want +got):\n%s", count, diff)
		}
	}
}

func TestRandomIsEvenWithinATier(t *testing.T) {
	const draws = 2000
	source := rand.NewPCG(1, 2)
	times := map[uint64]int{}
	for range draws {
		picked := numbers(Random(tiers(), 5, source))
		if len(picked) != 5 || picked[0] != 10 || picked[1] != 11 || picked[2] >= picked[3] || picked[3] >= picked[4] {
			t.Fatalf("picked %v", picked)
		}
		for _, n := range picked[2:] {
			times[n]++
		}
	}
	for n, got := range times {
		if want := draws * 3 / 10; len(times) != 10 || got < want-80 || got > want+80 {
			t.Errorf("%d is one of %d numbers, and came %d times, want about %d", n, len(times), got, want)
		}
	}
}

func TestCountStopsAtTheTop(t *testing.T) {
	halves := []Piece{{Span: spans.Span{End: 1 << 63}}, {Span: spans.Span{Begin: 1<<63 + 1, End: math.MaxUint64}}}
	if got := Count(halves); got != math.MaxUint64 {
		t.Errorf("every number counts %d", got)
	}
}
