package quantity

import (
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/allot/allot/internal/value/fixed"
)

// names has some that have a slot, and enough others to be searched by halves.
var names = []string{"a", "b", "cpus", "d", "disk", "e", "f", "gpus", "h", "mem", "ports", "z"}

// A model is amounts by name, as a plain map.
type model map[string]int64

func draw(random *rand.Rand) model {
	m := model{}
	for range random.IntN(1 + random.IntN(20)) {
		m[names[random.IntN(len(names))]] = []int64{0, 1, 2, 3, fixed.Max}[random.IntN(5)]
	}
	return m
}

func (m model) items() []Item {
	var items []Item
	for name, amount := range m {
		items = append(items, Item{name, amount})
	}
	return items
}

func forRandomPairs(check func(a, b model)) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		check(draw(random), draw(random))
	}
}

func forEveryName(holds func(name string) bool) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !holds(name) })
}

// wantAmounts checks that got yields the model, sorted by name.
func wantAmounts(t *testing.T, what string, got iter.Seq2[string, int64], want model) {
	t.Helper()
	var order []string
	for name := range got {
		order = append(order, name)
	}
	if !maps.Equal(maps.Collect(got), want) || !slices.Equal(order, slices.Sorted(maps.Keys(want))) {
		t.Fatalf("%s is %v in the order %v, want %v", what, maps.Collect(got), order, want)
	}
}

// wantVector checks that got has the given amount of each name.
func wantVector(t *testing.T, what string, got Vector, amount func(name string) int64) {
	t.Helper()
	want := model{}
	for _, name := range names {
		if amount(name) > 0 {
			want[name] = amount(name)
		}
	}
	wantAmounts(t, what, got.All(), want)
	if rebuilt := Of(want.items()...); !got.Equal(&rebuilt) || got.IsEmpty() != (len(want) == 0) {
		t.Fatalf("%s is stored as %+v, but the same amounts give %+v", what, got, rebuilt)
	}
}

func TestVectorArithmeticAgainstAMap(t *testing.T) {
	forRandomPairs(func(a, b model) {
		x, y := Of(a.items()...), Of(b.items()...)
		sum, difference, capped := x, x, x
		sum.Add(&y)
		difference.Sub(&y)
		capped.Cap(&y)
		added := func(name string) int64 { return fixed.Add(a[name], b[name]) }
		wantVector(t, "the sum", sum, added)
		wantVector(t, "the sum of items", Of(append(a.items(), b.items()...)...), added)
		wantVector(t, "the difference", difference, func(name string) int64 { return a[name] - b[name] })
		wantVector(t, "the capped", capped, func(name string) int64 { return min(a[name], b[name]) })
		wantVector(t, "the rest", x.Without(slices.Collect(maps.Keys(b))), func(name string) int64 {
			if _, dropped := b[name]; dropped {
				return 0
			}
			return a[name]
		})
		wantVector(t, "the operand afterwards", x, func(name string) int64 { return a[name] })
	})
}

func TestVectorComparisonsAgainstAMap(t *testing.T) {
	forRandomPairs(func(a, b model) {
		x, y := Of(a.items()...), Of(b.items()...)
		for what, c := range map[string]struct {
			got   bool
			holds func(name string) bool
		}{
			"contains": {x.Contains(&y), func(name string) bool { return a[name] >= b[name] }},
			"equal":    {x.Equal(&y), func(name string) bool { return a[name] == b[name] }},
			"disjoint": {!x.Overlaps(&y), func(name string) bool { return a[name] == 0 || b[name] == 0 }},
			"can add":  {x.CanAdd(&y), func(name string) bool { return a[name]+b[name] >= 0 }},
		} {
			if c.got != forEveryName(c.holds) {
				t.Fatalf("%v and %v: %s is %t", a, b, what, c.got)
			}
		}
	})
}

func TestLargestRatioIgnoresWhatTheTotalLacks(t *testing.T) {
	total := Of(Item{"cpus", 4000}, Item{"seats", 10000})
	for want, part := range map[float64]Vector{
		0:    Of(Item{"gpus", 1000}, Item{"other", 1000}),
		0.25: Of(Item{"cpus", 1000}, Item{"seats", 1000}),
		0.5:  Of(Item{"cpus", 1000}, Item{"seats", 5000}),
	} {
		if got := part.LargestRatio(&total); got != want {
			t.Errorf("%+v has the ratio %v, want %v", part, got, want)
		}
	}
}

func TestLimitsAgainstAMap(t *testing.T) {
	forRandomPairs(func(a, b model) {
		limits, other, used := LimitsOf(a.items()...), LimitsOf(b.items()...), Of(b.items()...)
		left, widened := model{}, model{}
		allows, contains := true, true
		for name, limit := range a {
			otherLimit, bothLimit := b[name]
			left[name] = max(limit-b[name], 0)
			if bothLimit {
				widened[name] = max(limit, otherLimit)
			}
			allows = allows && b[name] <= limit
			contains = contains && bothLimit && otherLimit <= limit
		}
		wantAmounts(t, "what is left", limits.Sub(&used).All(), left)
		wantAmounts(t, "the widened", limits.Widen(other).All(), widened)
		wantAmounts(t, "the operand afterwards", limits.All(), a)
		wantVector(t, "the capped", limits.Cap(&used), func(name string) int64 {
			if limit, limited := a[name]; limited {
				return min(limit, b[name])
			}
			return b[name]
		})
		if limits.Allows(&used) != allows || limits.Contains(other) != contains {
			t.Fatalf("%v and %v: want allows to be %t and contains %t", a, b, allows, contains)
		}
		if limits.Equal(other) != maps.Equal(a, b) || limits.IsEmpty() != (len(a) == 0) {
			t.Fatalf("%v and %v: equal is %t and empty is %t", a, b, limits.Equal(other), limits.IsEmpty())
		}
	})
}
