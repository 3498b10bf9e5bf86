package spans

import (
	"math"
	"math/bits"
	"slices"
	"testing"
)

// fromBits is the set of base+i for each bit i of mask.
func fromBits(mask uint8, base uint64) Set {
	var s Set
	for i := range uint64(8) {
		if mask>>i&1 == 0 {
			continue
		}
		if i == 0 || mask>>(i-1)&1 == 0 {
			s = append(s, Span{Begin: base + i})
		}
		s[len(s)-1].End = base + i
	}
	return s
}

// Every pair of subsets of eight numbers, at the bottom and the top of uint64.
func TestAgainstBits(t *testing.T) {
	for _, base := range []uint64{0, math.MaxUint64 - 7} {
		for pair := range 1 << 16 {
			x, y := uint8(pair), uint8(pair>>8)
			a, b := fromBits(x, base), fromBits(y, base)
			union := fromBits(x|y, base)
			_, err := Disjoint(slices.Concat(a, b))
			if !slices.Equal(a.Union(b), union) || !slices.Equal(Merge(slices.Concat(a, b)), union) ||
				!slices.Equal(a.Minus(b), fromBits(x&^y, base)) || a.Contains(b) != (y&^x == 0) ||
				a.Count() != uint64(bits.OnesCount8(x)) || (err == nil) != (x&y == 0) {
				t.Fatalf("%v and %v: union %v, minus %v, contains %v, count %d, overlap %v", a, b, a.Union(b), a.Minus(b), a.Contains(b), a.Count(), err)
			}
		}
	}
}

func TestLongResults(t *testing.T) {
	var even, odd Set
	for n := uint64(0); n < 1000; n += 2 {
		even, odd = append(even, Span{n, n}), append(odd, Span{n + 1, n + 1})
	}
	if all := even.Union(odd); !slices.Equal(all.Minus(odd), even) || !slices.Equal(even.Union(even), even) || len(all) != 1 {
		t.Errorf("the union is %v", all)
	}
}

// Every subset of eight numbers, with every span among them.
func TestChangesInPlaceAgainstBits(t *testing.T) {
	for _, base := range []uint64{0, math.MaxUint64 - 7} {
		for pair := range 1 << 16 {
			x, y := uint8(pair), uint8(pair>>8)
			b := fromBits(y, base)
			if len(b) != 1 {
				continue
			}
			with, without := fromBits(x, base).Insert(b[0]), fromBits(x, base).Remove(b[0])
			if !slices.Equal(with, fromBits(x|y, base)) || !slices.Equal(without, fromBits(x&^y, base)) {
				t.Fatalf("%v and %v: inserted %v, removed %v", fromBits(x, base), b, with, without)
			}
		}
	}
}

func TestAShortSetBesideALongOne(t *testing.T) {
	var long Set
	for n := uint64(10); n < 1000; n += 10 {
		long = append(long, Span{n, n + 4})
	}
	for begin := range uint64(1010) {
		short := Set{{begin, begin + 2}}
		var want Set
		for n := begin; n <= begin+2; n++ {
			if n < 10 || n >= 1000 || n%10 > 4 {
				want = want.extend(Span{n, n})
			}
		}
		if got := short.Minus(long); !slices.Equal(got, want) || long.Contains(short) != (want == nil) {
			t.Fatalf("%v: minus gives %v, want %v; contained is %v", short, got, want, long.Contains(short))
		}
	}
}
