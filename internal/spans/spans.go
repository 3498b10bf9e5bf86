// Package spans holds sets of uint64 as runs of consecutive numbers.
package spans

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// Span is the numbers from Begin to End, both included.
type Span struct{ Begin, End uint64 }

// Set is spans in rising order, with a gap between any two. No function here
// writes to a Set that it is given.
type Set []Span

// Check reports an inverted span.
func (s Span) Check() error {
	if s.Begin > s.End {
		return fmt.Errorf("range begins at %d, after its end %d", s.Begin, s.End)
	}
	return nil
}

func sort(list []Span) {
	slices.SortFunc(list, func(a, b Span) int { return cmp.Compare(a.Begin, b.Begin) })
}

// Merge returns the union of list, in which no span is inverted. It reuses
// list's array.
func Merge(list []Span) Set {
	sort(list)
	out := Set(list[:0])
	for _, s := range list {
		out = out.extend(s)
	}
	return out
}

// Disjoint is Merge for spans that must be neither inverted nor overlapping.
func Disjoint(list []Span) (Set, error) {
	sort(list)
	out := Set(list[:0])
	var previous Span
	for i, s := range list {
		if err := s.Check(); err != nil {
			return nil, err
		}
		if i > 0 && s.Begin <= previous.End {
			return nil, fmt.Errorf("ranges %d-%d and %d-%d overlap", previous.Begin, previous.End, s.Begin, s.End)
		}
		out, previous = out.extend(s), s
	}
	return out, nil
}

// extend adds a span that begins no earlier than any in a.
func (a Set) extend(s Span) Set {
	if n := len(a) - 1; n >= 0 && a[n].reaches(s) {
		a[n].End = max(a[n].End, s.End)
		return a
	}
	return append(a, s)
}

// reaches reports whether s overlaps or touches a span that begins no earlier.
func (s Span) reaches(next Span) bool { return next.Begin <= s.End || next.Begin-1 == s.End }

// Count returns how many numbers a holds, or math.MaxUint64 if it holds all.
func (a Set) Count() uint64 {
	var n uint64
	for _, s := range a {
		if s.End-s.Begin == math.MaxUint64 {
			return math.MaxUint64
		}
		n += s.End - s.Begin + 1
	}
	return n
}

// scratch is where a result of the usual size is built, before it is copied to
// an array that just fits.
type scratch [128]Span

// Union returns the numbers in a or b.
func (a Set) Union(b Set) Set {
	if len(a) == 0 || len(b) > 0 && b[0].Begin < a[0].Begin {
		a, b = b, a
	}
	if len(b) == 0 {
		return a
	}
	var buf scratch
	out, open, j := buf[:0], a[0], 0
	add := func(next Span) {
		if open.reaches(next) {
			open.End = max(open.End, next.End)
		} else {
			out, open = append(out, open), next
		}
	}
	for _, s := range a[1:] {
		for ; j < len(b) && b[j].Begin < s.Begin; j++ {
			add(b[j])
		}
		add(s)
	}
	for _, s := range b[j:] {
		add(s)
	}
	return append(Set(nil), append(out, open)...)
}

// Minus returns the numbers in a that are not in b.
func (a Set) Minus(b Set) Set {
	var buf scratch
	out := buf[:0]
	j := 0
next:
	for _, s := range a {
		for ; j < len(b) && b[j].Begin <= s.End; j++ {
			cut := b[j]
			if cut.End < s.Begin {
				continue
			}
			if cut.Begin > s.Begin {
				out = append(out, Span{s.Begin, cut.Begin - 1})
			}
			if cut.End >= s.End {
				continue next // cut may reach into the next span too
			}
			s.Begin = cut.End + 1
		}
		out = append(out, s)
	}
	return append(Set(nil), out...)
}

// Contains reports whether every number in b is in a.
func (a Set) Contains(b Set) bool {
	i := 0
	for _, s := range b {
		for i < len(a) && a[i].End < s.End {
			i++
		}
		if i == len(a) || a[i].Begin > s.Begin {
			return false
		}
	}
	return true
}
