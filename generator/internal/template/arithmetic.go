package sdk

import (
	"slices"

	"github.com/allot/allot/internal/fixed"
)

// seek returns where k is in entries, or where it would go. It looks near the
// start first, so a merge costs one step for each entry when the operands are
// alike, and a logarithm when one is much the smaller.
func seek(entries []entry, k *kind) (i int, found bool) {
	low, high := 0, len(entries)
	for step := 1; low < high; step = min(2*step, len(entries)) {
		i = min(low+step-1, (low+high)/2)
		switch order := entries[i].kind.compare(k); {
		case order == 0:
			return i, true
		case order < 0:
			low = i + 1
		default:
			high = i
		}
	}
	return low, false
}

// alike returns how many leading entries of a and b have the very same kinds.
// Operands mostly do, and then a merge needs no search.
func alike(a, b []entry) int {
	n := 0
	for n < len(a) && n < len(b) && a[n].kind == b[n].kind {
		n++
	}
	return n
}

// Add returns r plus o. Scalars add, ranges and sets unite, and copies of an
// indivisible resource are counted. Nothing wraps: a scalar stops at
// 9223372036854775.807 and a count at 1,000,000.
func (r Resources) Add(o Resources) Resources {
	a, b := r.entries, o.entries
	if len(a) == 0 {
		return o
	} else if len(b) == 0 {
		return r
	}
	n := alike(a, b)
	out := make([]entry, len(a)+len(b)-n)
	copy(out, a)
	out = out[:n]
	for i, e := range b[:n] {
		// Writing only the number spares the collector's write barrier.
		if sum := &out[i]; e.members == nil {
			sum.n = min(fixed.Add(sum.n, e.n), e.kind.most)
		} else {
			sum.value = sum.members.union(e.members)
		}
	}
	a = a[n:]
	for _, e := range b[n:] {
		i, found := seek(a, e.kind)
		out, a = append(out, a[:i]...), a[i:]
		if found {
			e, a = entry{a[0].kind, a[0].plus(e.value, e.kind.most)}, a[1:]
		}
		out = append(out, e)
	}
	if len(a) > 0 {
		out = append(out, a...)
	}
	return Resources{out}
}

// Sub returns r minus o, stopping at zero. Kinds never mix, so subtracting
// reserved cpus from unreserved ones, or one size of a volume from another,
// changes nothing. Use [Resources.SubChecked] where that would be a mistake.
func (r Resources) Sub(o Resources) Resources {
	a, b := r.entries, o.entries
	if len(a) == 0 || len(b) == 0 {
		return r
	}
	out := make([]entry, len(a))
	copy(out, a)
	// While the kinds are alike and some of each number is left, only numbers change.
	n := 0
	for ; n < len(out) && n < len(b) && out[n].kind == b[n].kind && out[n].n > b[n].n; n++ {
		out[n].n -= b[n].n
	}
	if n == len(b) {
		return Resources{out}
	}
	out, a = out[:n], a[n:]
	for _, e := range b[n:] {
		if len(a) == 0 || a[0].kind != e.kind {
			i, found := seek(a, e.kind)
			if out, a = append(out, a[:i]...), a[i:]; !found {
				continue
			}
		}
		if left := a[0].minus(e.value); !left.isEmpty() {
			out = append(out, entry{a[0].kind, left})
		}
		a = a[1:]
	}
	return Resources{append(out, a...)}
}

// SubChecked returns r minus o if r contains o. Otherwise it returns r and a
// [*MissingError].
func (r Resources) SubChecked(o Resources) (Resources, error) {
	if !r.Contains(o) {
		return r, &MissingError{Missing: o.Sub(r)}
	}
	return r.Sub(o), nil
}

// Contains reports whether r has, of every kind, at least as much or as many
// copies as o. It does not allocate.
func (r Resources) Contains(o Resources) bool {
	a, i := r.entries, 0
	for _, e := range o.entries {
		// Among a few entries, the very same kind is quicker to find than its place.
		for j := i; j < min(i+4, len(a)); j++ {
			if a[j].kind == e.kind {
				i = j
				break
			}
		}
		if i == len(a) || a[i].kind != e.kind {
			skip, found := seek(a[i:], e.kind)
			if i += skip; !found {
				return false
			}
		}
		if !a[i].contains(e.value) {
			return false
		}
		i++
	}
	return true
}

// Equal reports whether r and o contain each other.
func (r Resources) Equal(o Resources) bool {
	return slices.EqualFunc(r.entries, o.entries, func(a, b entry) bool { return a.kind.same(b.kind) && a.equal(b.value) })
}
