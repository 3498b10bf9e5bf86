package set

import (
	"slices"
	"testing"
)

// fromBits is the set that has one of five items for each bit of mask.
func fromBits(mask int) Set {
	var s Set
	for i, item := range []string{"", "a", "aa", "b", "c"} {
		if mask>>i&1 == 1 {
			s = append(s, item)
		}
	}
	return s
}

func TestEveryPairAgainstBits(t *testing.T) {
	for x := range 32 {
		for y := range 32 {
			a, b := fromBits(x), fromBits(y)
			if got := a.Union(b); !slices.Equal(got, fromBits(x|y)) {
				t.Fatalf("the union of %q and %q is %q", a, b, got)
			}
			if got := Merge(slices.Concat(b, a)); !slices.Equal(got, fromBits(x|y)) {
				t.Fatalf("%q and %q merge to %q", a, b, got)
			}
			if got := a.Minus(b); !slices.Equal(got, fromBits(x&^y)) {
				t.Fatalf("%q minus %q is %q", a, b, got)
			}
			if got := a.Contains(b); got != (y&^x == 0) {
				t.Fatalf("whether %q contains %q is %t", a, b, got)
			}
			if _, err := Distinct(slices.Concat(a, b)); (err == nil) != (x&y == 0) {
				t.Fatalf("%q and %q together give the error %v", a, b, err)
			}
			if !slices.Equal(a, fromBits(x)) || !slices.Equal(b, fromBits(y)) {
				t.Fatalf("the operands became %q and %q", a, b)
			}
		}
	}
}

func TestChangesInPlace(t *testing.T) {
	got := Set{"b", "d"}.Insert("c").Insert("a").Insert("d").Remove("b").Remove("e")
	if !slices.Equal(got, Set{"a", "c", "d"}) {
		t.Errorf("got %v", got)
	}
}
