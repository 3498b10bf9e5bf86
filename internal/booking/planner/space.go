package planner

import (
	"slices"

	"github.com/allot/allot/internal/booking/timeline"
	"github.com/allot/allot/internal/value/quantity"
)

// A space gives each resource a dimension, and holds the limits in each. It
// does not change once made.
type space struct {
	names    []string
	capacity []int64
	peak     []int64 // peak is what a user may hold at one time.
	steady   []int64 // steady is what a user may hold all the time.
	window   timeline.Window
}

func newSpace(c *Config, names []string) *space {
	dims := len(names)
	s := &space{names: names, capacity: make([]int64, dims), peak: make([]int64, dims), steady: make([]int64, dims)}
	s.window = timeline.Window{Length: c.UserWindow, Limit: make([]timeline.Area, dims)}
	for dim, name := range names {
		amount := c.Capacity.Get(name)
		s.capacity[dim] = amount
		s.peak[dim] = timeline.AreaOf(amount, c.UserPeak).Over(Whole)
		s.steady[dim] = timeline.AreaOf(amount, c.UserAverage).Over(Whole)
		s.window.Limit[dim] = timeline.AreaOf(amount, c.UserWindow).Scale(c.UserAverage, Whole)
	}
	return s
}

// appendGang appends the size of one gang of stage to dst.
func (s *space) appendGang(dst []int64, stage *Stage) []int64 {
	dst = slices.Grow(dst, len(s.names))
	for _, name := range s.names {
		dst = append(dst, times(stage.Size.Get(name), stage.Gang))
	}
	return dst
}

// vector names the amounts of each dimension.
func (s *space) vector(amounts []int64) quantity.Vector {
	var sum quantity.Builder
	for dim, amount := range amounts {
		sum.Add(s.names[dim], max(amount, 0))
	}
	return sum.Vector()
}
