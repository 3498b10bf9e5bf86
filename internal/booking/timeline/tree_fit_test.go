package timeline

import (
	"math/rand/v2"
	"testing"
)

// What a tree remembers of earlier searches must never hide a fit, whatever
// is added or removed in between.
func TestFirstFitBehindALongBacklog(t *testing.T) {
	const end = 6000
	random := rand.New(rand.NewPCG(1, 2))
	sum, levels := newTree(1), make([]int64, end+100)
	add := func(span Span, count int64) {
		sum.add(span, []int64{1}, count)
		for at := span.Start; at < span.End; at++ {
			levels[at] += count
		}
	}
	for at := range int64(end) {
		add(Span{at, at + 1}, 2+random.Int64N(6))
	}
	for range 1500 {
		start := random.Int64N(end - 2000)
		add(Span{start, start + 1 + random.Int64N([]int64{8, 8, 8, 2000}[random.IntN(4)])}, []int64{-1, 1}[random.IntN(2)])

		from, length, limit := random.Int64N(end/4), 3+random.Int64N(6), random.Int64N(5)
		want := from
		for at := from; at < want+length; at++ {
			if levels[at] > limit {
				want = at + 1
			}
		}
		if got, _ := sum.firstFit(Span{from, end + 100}, length, []int64{limit}); got != want {
			t.Fatalf("%d under %d from %d first fits at %d, want %d", length, limit, from, got, want)
		}
	}
}
