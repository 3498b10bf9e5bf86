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
		out = out.extend(s)
		previous = s
	}
	return out, nil
}

// extend adds a span that begins no earlier than any in a.
func (a Set) extend(s Span) Set {
	if last := len(a) - 1; last >= 0 && a[last].reaches(s) {
		a[last].End = max(a[last].End, s.End)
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

// Union returns the numbers in a or b.
func (a Set) Union(b Set) Set {
	if len(a) == 0 || len(b) > 0 && b[0].Begin < a[0].Begin {
		a, b = b, a
	}
	if len(b) == 0 {
		return a
	}
	// Most unions add a few spans to a set, or join spans of the two.
	const fewSpans = 8
	out := make(Set, 0, max(len(a), len(b))+min(len(a), len(b), fewSpans))
	open := a[0] // It is the last span of the result so far, which may still grow.
	add := func(next Span) {
		if open.reaches(next) {
			open.End = max(open.End, next.End)
			return
		}
		out = append(out, open)
		open = next
	}
	for _, span := range a[1:] {
		for len(b) > 0 && b[0].Begin < span.Begin {
			add(b[0])
			b = b[1:]
		}
		add(span)
	}
	for _, span := range b {
		add(span)
	}
	out = append(out, open)
	if len(out)+fewSpans < cap(out)/2 {
		return slices.Clone(out) // A short result must not keep a long array alive.
	}
	return out
}

// Minus returns the numbers in a that are not in b.
func (a Set) Minus(b Set) Set {
	// A result of the usual size is built here, and copied to an array that just fits.
	var buffer [128]Span
	out := buffer[:0]
	j := 0
nextSpan:
	for _, span := range a {
		for ; j < len(b) && b[j].Begin <= span.End; j++ {
			cut := b[j]
			if cut.End < span.Begin {
				continue
			}
			if cut.Begin > span.Begin {
				out = append(out, Span{span.Begin, cut.Begin - 1})
			}
			if cut.End >= span.End {
				continue nextSpan // The cut may reach into the next span too.
			}
			span.Begin = cut.End + 1
		}
		out = append(out, span)
	}
	return append(Set(nil), out...)
}

// Contains reports whether every number in b is in a.
func (a Set) Contains(b Set) bool {
	if len(a) == 0 {
		return len(b) == 0
	}
	i := 0
	held := a[0]
	for _, span := range b {
		for held.End < span.End {
			i++
			if i >= len(a) {
				return false
			}
			held = a[i]
		}
		if held.Begin > span.Begin {
			return false
		}
	}
	return true
}
