package planner

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"time"

	"github.com/allot/allot/internal/fixed"
	"github.com/allot/allot/internal/quantity"
	"github.com/allot/allot/internal/timeline"
)

// Limits on input.
const (
	MaxStages    = 1000
	MaxResources = 100     // names in the capacity
	MaxCycles    = 100_000 // of the shortest period in the maximum period
	// MaxTime is the last millisecond of the year 9999. Nothing is placed later.
	MaxTime = 253402300799999
	// MaxLength is the longest length of time, which a time.Duration can hold.
	MaxLength = math.MaxInt64 / int64(time.Millisecond)
	// Whole is a share of 100 percent.
	Whole = 100 * fixed.One
)

// Clamp returns the time nearest to t that a plan covers.
func Clamp(t int64) int64 { return min(max(t, -MaxTime), MaxTime) }

// Config is a plan's settings, with every default filled in.
type Config struct {
	Capacity              quantity.Vector
	MaxContainer          quantity.Limits
	Step, MaxPeriod       int64
	UserPeak, UserAverage int64 // shares of capacity, up to Whole
	UserWindow            int64
	ListedOrder, Earliest bool
}

func (c *Config) check() error {
	for _, l := range []struct {
		name   string
		length int64
	}{{"step", c.Step}, {"maximum period", c.MaxPeriod}, {"user's window", c.UserWindow}} {
		if l.length <= 0 || l.length > MaxLength {
			return fmt.Errorf("the %s is %d ms; it must be positive and under 292 years", l.name, l.length)
		}
	}
	if min(c.UserPeak, c.UserAverage) <= 0 || max(c.UserPeak, c.UserAverage) > Whole {
		return errors.New("a user's share must be above 0 and at most 100 percent")
	}
	names := 0
	for range c.Capacity.All() {
		names++
	}
	if names > MaxResources {
		return fmt.Errorf("the capacity names %d resources, past the limit of %d", names, MaxResources)
	}
	return nil
}

// averaged reports whether the average limit can refuse what the peak allows.
func (c *Config) averaged() bool { return c.UserAverage < c.UserPeak }

// perUser reports whether any limit on a user can refuse what capacity allows.
func (c *Config) perUser() bool { return min(c.UserPeak, c.UserAverage) < Whole }

// round returns how long a gang of the given duration is held.
func (c *Config) round(duration int64) int64 { return (duration + c.Step - 1) / c.Step * c.Step }

// A space gives each resource a dimension, and holds the limits in each. It
// does not change once made.
type space struct {
	names                  []string
	capacity, peak, steady []int64 // steady is what a user may hold all the time
	window                 timeline.Window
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

// gang appends the size of one gang of stage to dst.
func (s *space) gang(dst []int64, stage *Stage) []int64 {
	for _, name := range s.names {
		dst = append(dst, times(stage.Size.Get(name), stage.Gang))
	}
	return dst
}

func (s *space) vector(amounts []int64) quantity.Vector {
	var b quantity.Builder
	for d, amount := range amounts {
		b.Add(s.names[d], max(amount, 0))
	}
	return b.Vector()
}

func (s *space) intervals(steps *timeline.Steps) []Interval {
	out := make([]Interval, steps.Len())
	for i := range out {
		out[i] = Interval{steps.Times[i], steps.Times[i+1], s.vector(steps.Value(i))}
	}
	return out
}

// times multiplies numbers that are not negative, stopping at MaxInt64.
func times(a, b int64) int64 {
	if hi, lo := bits.Mul64(uint64(a), uint64(b)); hi == 0 && lo <= math.MaxInt64 {
		return int64(lo)
	}
	return math.MaxInt64
}
