package timeline

import (
	"cmp"
	"slices"
)

// Steps is a step function from time to a vector, over a bounded range. Step i
// lasts from Times[i] to Times[i+1]. Methods that fill a Steps reuse its arrays.
type Steps struct {
	Times  []int64
	Values []int64 // the vectors, end to end
	dims   int
}

// Reset makes s the empty function at time from.
func (s *Steps) Reset(dims int, from int64) {
	s.dims, s.Times, s.Values = dims, append(s.Times[:0], from), s.Values[:0]
}

// shed lets go of s's arrays if they have grown unusually large.
func (s *Steps) shed() {
	if cap(s.Times) > 1<<16 {
		*s = Steps{}
	}
}

// Len returns the number of steps.
func (s *Steps) Len() int { return len(s.Times) - 1 }

// End returns where the last step ends.
func (s *Steps) End() int64 { return s.Times[len(s.Times)-1] }

// Value returns the vector of step i. It is s's own memory.
func (s *Steps) Value(i int) []int64 { return s.Values[i*s.dims : (i+1)*s.dims] }

// Index returns the step of times that holds t, which must not precede them.
func Index(times []int64, t int64) int {
	lo, hi := 0, len(times)
	for hi-lo > 1 {
		if mid := int(uint(lo+hi) >> 1); times[mid] <= t {
			lo = mid
		} else {
			hi = mid
		}
	}
	return lo
}

// Extend adds a step that lasts until end, and returns its vector: a copy of value.
func (s *Steps) Extend(end int64, value []int64) []int64 {
	s.Times, s.Values = append(s.Times, end), append(s.Values, value...)
	return s.Values[len(s.Values)-s.dims:]
}

// join merges the last step into the one before it, if they are equal.
func (s *Steps) join() {
	if n := s.Len(); n > 1 && slices.Equal(s.Value(n-1), s.Value(n-2)) {
		s.Times[n-1] = s.Times[n]
		s.Times, s.Values = s.Times[:n], s.Values[:(n-1)*s.dims]
	}
}

// Set makes s a copy of o.
func (s *Steps) Set(o *Steps) {
	s.dims, s.Times, s.Values = o.dims, append(s.Times[:0], o.Times...), append(s.Values[:0], o.Values...)
}

// Left makes s what load leaves of limit, stopping at zero.
func (s *Steps) Left(limit []int64, load *Steps) {
	s.Set(load)
	for i := range s.Len() {
		value := s.Value(i)
		for d := range value {
			value[d] = max(limit[d]-value[d], 0)
		}
	}
}

// Min makes s the lesser of a and b, which cover the same range.
func (s *Steps) Min(a, b *Steps) { s.pick(a, b, false) }

// pick makes s the greater or the lesser of a and b, in each dimension.
func (s *Steps) pick(a, b *Steps, greater bool) {
	s.Reset(a.dims, a.Times[0])
	for i, j := 0, 0; i < a.Len(); {
		end := min(a.Times[i+1], b.Times[j+1])
		value := s.Extend(end, a.Value(i))
		for d, other := range b.Value(j) {
			if other > value[d] == greater {
				value[d] = other
			}
		}
		s.join()
		if a.Times[i+1] == end {
			i++
		}
		if b.Times[j+1] == end {
			j++
		}
	}
}

// A Piece is Count times the vector Unit, held from Start until End.
type Piece struct {
	Start, End int64
	Unit       []int64
	Count      int64
}

// An edge is where a piece begins, or with a negative count where it ends.
type edge struct {
	at, count int64
	piece     *Piece
}

// An Adder sums pieces. It keeps its working memory between calls.
type Adder struct {
	edges []edge
	sum   []int64
}

// Add makes dst the sum of base and sign times pieces, over the range of base.
func (a *Adder) Add(dst, base *Steps, pieces []Piece, sign int64) {
	for i := range pieces {
		a.note(&pieces[i], 0, sign)
	}
	dst.Reset(base.dims, base.Times[0])
	a.flush(dst, base)
}

func (a *Adder) note(p *Piece, shift, sign int64) {
	a.edges = append(a.edges, edge{p.Start + shift, sign * p.Count, p}, edge{p.End + shift, -sign * p.Count, p})
}

// flush extends dst by base plus the pieces noted, and forgets those.
func (a *Adder) flush(dst, base *Steps) {
	slices.SortFunc(a.edges, func(x, y edge) int { return cmp.Compare(x.at, y.at) })
	a.sum = append(a.sum[:0], make([]int64, base.dims)...)
	edges := a.edges
	for i := 0; i < base.Len(); {
		for ; len(edges) > 0 && edges[0].at <= dst.End(); edges = edges[1:] {
			addTo(a.sum, edges[0].piece.Unit, edges[0].count)
		}
		end := base.Times[i+1]
		if len(edges) > 0 {
			end = min(end, edges[0].at)
		}
		addTo(dst.Extend(end, base.Value(i)), a.sum, 1)
		dst.join()
		if end == base.Times[i+1] {
			i++
		}
	}
	a.edges = a.edges[:0]
}

func addTo(sum, unit []int64, count int64) {
	for d, amount := range unit {
		sum[d] += amount * count
	}
}
