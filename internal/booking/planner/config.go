package planner

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"time"

	"github.com/allot/allot/internal/booking/timeline"
	"github.com/allot/allot/internal/value/fixed"
	"github.com/allot/allot/internal/value/quantity"
)

// Limits on input.
const (
	MaxStages  = 1000
	MaxOutages = 10_000
	// MaxResources bounds the names in the capacity.
	MaxResources = 100
	// MaxCycles bounds how often a period goes into the maximum period.
	MaxCycles = 100_000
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
	UserPeak, UserAverage int64 // These are shares of capacity, up to Whole.
	UserWindow            int64
	ListedOrder, Earliest bool
}

func (c *Config) check() error {
	for _, setting := range []struct {
		name   string
		length int64
	}{{"step", c.Step}, {"maximum period", c.MaxPeriod}, {"user's window", c.UserWindow}} {
		if setting.length <= 0 || setting.length > MaxLength {
			return fmt.Errorf("the %s is %d ms; it must be positive and under 292 years", setting.name, setting.length)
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

// limitsAverage reports whether the average limit can refuse what the peak allows.
func (c *Config) limitsAverage() bool { return c.UserAverage < c.UserPeak }

// limitsUsers reports whether any limit on a user can refuse what capacity allows.
func (c *Config) limitsUsers() bool { return min(c.UserPeak, c.UserAverage) < Whole }

// length returns how long a gang of a stage is held.
func (c *Config) length(stage *Stage) int64 { return roundUp(stage.Duration, c.Step) }

// span returns the time from the first start of a request's runs to their last end.
func (c *Config) span(request *Request, runs []Run) timeline.Span {
	span := timeline.Span{Start: timeline.Forever, End: -timeline.Forever}
	for _, run := range runs {
		span.Start = min(span.Start, run.Start)
		span.End = max(span.End, run.end(c.length(&request.Stages[run.Stage])))
	}
	return span
}

func roundUp(length, step int64) int64 { return (length + step - 1) / step * step }

// times multiplies numbers that are not negative, stopping at MaxInt64.
func times(a, b int64) int64 {
	if hi, lo := bits.Mul64(uint64(a), uint64(b)); hi == 0 && lo <= math.MaxInt64 {
		return int64(lo)
	}
	return math.MaxInt64
}
