package ranking

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestHeapPopsByRankAndThenByID(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var heap Heap
	var model []Entry
	for range 2000 {
		if random.IntN(5) < 3 {
			entry := Entry{Rank: float64(random.IntN(8)), ID: random.IntN(50)}
			heap.Push(entry)
			model = append(model, entry)
			continue
		}
		got, found := heap.Pop()
		if found != (len(model) > 0) {
			t.Fatalf("Pop reports %v with %d entries", found, len(model))
		}
		if !found {
			continue
		}
		slices.SortFunc(model, func(a, b Entry) int { return cmp.Or(cmp.Compare(a.Rank, b.Rank), a.ID-b.ID) })
		if got != model[0] {
			t.Fatalf("got %v, want %v", got, model[0])
		}
		model = model[1:]
	}
}
