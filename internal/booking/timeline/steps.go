package timeline

import "slices"

// Steps is a step function from time to a vector, over a bounded range. Step i
// lasts from Times[i] to Times[i+1]. Methods that fill a Steps reuse its arrays.
type Steps struct {
	Times  []int64
	Values []int64 // Values has the vectors end to end.
	dims   int
}

// Reset makes s the empty function at time from.
func (s *Steps) Reset(dims int, from int64) {
	s.dims = dims
	s.Times = append(s.Times[:0], from)
	s.Values = s.Values[:0]
}

// Flat makes s one step of zeros.
func (s *Steps) Flat(dims int, span Span) {
	s.Reset(dims, span.Start)
	s.Times = append(s.Times, span.End)
	s.Values = append(s.Values, make([]int64, dims)...)
}

// shed lets go of the arrays if they have grown unusually large.
func (s *Steps) shed() {
	if cap(s.Times) > 1<<16 {
		*s = Steps{}
	}
}

// Len returns the number of steps.
func (s *Steps) Len() int { return len(s.Times) - 1 }

// Start returns where the first step starts.
func (s *Steps) Start() int64 { return s.Times[0] }

// End returns where the last step ends.
func (s *Steps) End() int64 { return s.Times[len(s.Times)-1] }

// Span returns the time that step i lasts.
func (s *Steps) Span(i int) Span { return Span{s.Times[i], s.Times[i+1]} }

// Value returns the vector of step i. It is s's own memory.
func (s *Steps) Value(i int) []int64 { return s.Values[i*s.dims : (i+1)*s.dims] }

// Area returns the area of one dimension, from step first on.
func (s *Steps) Area(dim, first int) Area {
	var area Area
	for i := first; i < s.Len(); i++ {
		area = area.Add(AreaOf(s.Values[i*s.dims+dim], s.Times[i+1]-s.Times[i]))
	}
	return area
}

// Max returns the greatest value in each dimension.
func (s *Steps) Max() []int64 {
	greatest := make([]int64, s.dims)
	for i := range s.Len() {
		raiseTo(greatest, s.Value(i))
	}
	return greatest
}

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
	s.Times = append(s.Times, end)
	s.Values = append(s.Values, value...)
	return s.Values[len(s.Values)-s.dims:]
}

// join merges the last step into the one before it, if they are equal.
func (s *Steps) join() {
	last := s.Len() - 1
	if last > 0 && slices.Equal(s.Value(last), s.Value(last-1)) {
		s.Times[last] = s.Times[last+1]
		s.Times = s.Times[:last+1]
		s.Values = s.Values[:last*s.dims]
	}
}

// shift moves every step later by so much.
func (s *Steps) shift(by int64) {
	for i := range s.Times {
		s.Times[i] += by
	}
}

// Set makes s a copy of other.
func (s *Steps) Set(other *Steps) {
	s.dims = other.dims
	s.Times = append(s.Times[:0], other.Times...)
	s.Values = append(s.Values[:0], other.Values...)
}

// Left makes s what load leaves of limit, stopping at zero.
func (s *Steps) Left(limit []int64, load *Steps) {
	s.Set(load)
	for i := range s.Len() {
		value := s.Value(i)
		for dim := range value {
			value[dim] = max(limit[dim]-value[dim], 0)
		}
	}
}

// Min makes s the lesser of a and b, which cover the same range.
func (s *Steps) Min(a, b *Steps) { s.merge(a, b, false) }

// merge makes s the greater or the lesser of a and b, in each dimension.
func (s *Steps) merge(a, b *Steps, greater bool) {
	s.Reset(a.dims, a.Start())
	for i, j := 0, 0; i < a.Len(); {
		end := min(a.Times[i+1], b.Times[j+1])
		value := s.Extend(end, a.Value(i))
		for dim, other := range b.Value(j) {
			if (other > value[dim]) == greater {
				value[dim] = other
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
