package pick

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/allot/allot/internal/spans"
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
