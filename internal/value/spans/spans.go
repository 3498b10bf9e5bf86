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

// Set is spans in rising order, with a gap between any two. Only Insert and
// Remove write to a Set that they are given.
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
	skips := b.dwarfs(a)
nextSpan:
	for _, span := range a {
		if skips {
			j += b[j:].search(span.Begin)
		}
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
	if a.dwarfs(b) {
		return !slices.ContainsFunc(b, a.lacks)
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

// dwarfs reports whether a is so much longer than b that a search in it for each span
// of b is quicker than a walk.
func (a Set) dwarfs(b Set) bool { return len(a) > 32*len(b) }

// search returns the position of the first span that ends at number or later.
func (a Set) search(number uint64) int {
	at, _ := slices.BinarySearchFunc(a, number, func(s Span, number uint64) int { return cmp.Compare(s.End, number) })
	return at
}

// lacks reports whether some number of s is not in a.
func (a Set) lacks(s Span) bool {
	at := a.search(s.End)
	return at == len(a) || a[at].Begin > s.Begin
}

// Insert returns a with the numbers of s. It reuses a's array.
func (a Set) Insert(s Span) Set {
	begin := a.search(max(s.Begin, 1) - 1)
	end := begin
	for end < len(a) && s.reaches(a[end]) {
		s = Span{min(s.Begin, a[end].Begin), max(s.End, a[end].End)}
		end++
	}
	return slices.Replace(a, begin, end, s)
}

// Remove returns a without the numbers of s. It reuses a's array.
func (a Set) Remove(s Span) Set {
	begin := a.search(s.Begin)
	end := begin
	for end < len(a) && a[end].Begin <= s.End {
		end++
	}
	left := a[begin:end].Minus(Set{s})
	if begin == 0 && len(left) == 0 {
		return a[end:] // Ports are mostly taken from the lowest up, and this moves none.
	}
	return slices.Replace(a, begin, end, left...)
}
