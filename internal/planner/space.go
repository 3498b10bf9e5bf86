package planner

import (
	"github.com/allot/allot/internal/quantity"
	"github.com/allot/allot/internal/timeline"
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
	s := &space{names: names, window: timeline.Window{Length: c.UserWindow}}
	for _, name := range names {
		amount := c.Capacity.Get(name)
		s.capacity = append(s.capacity, amount)
		s.peak = append(s.peak, timeline.AreaOf(amount, c.UserPeak).Over(Whole))
		s.steady = append(s.steady, timeline.AreaOf(amount, c.UserAverage).Over(Whole))
		s.window.Limit = append(s.window.Limit, timeline.AreaOf(amount, c.UserWindow).Scale(c.UserAverage, Whole))
	}
	return s
}

// appendGang appends the size of one gang of stage to dst.
func (s *space) appendGang(dst []int64, stage *Stage) []int64 {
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
