package reservation

import (
	"cmp"
	"fmt"
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/booking/planner"
	"github.com/allot/allot/internal/value/fixed"
	"github.com/allot/allot/internal/value/quantity"
)

// Config is a plan's settings. Only Capacity has no default.
type Config struct {
	// Capacity is one pool, with no agents, of at most 100 kinds of resource.
	Capacity sdk.ResourceQuantities
	// MaxContainer bounds the size of one container.
	MaxContainer sdk.ResourceLimits
	// Step is what durations are rounded up to a multiple of. Starts are not
	// rounded. The default is a second.
	Step time.Duration
	// MaxPeriod is what every period must divide. The default is 24 hours.
	MaxPeriod time.Duration

	// UserPeakPercent bounds what one user holds at any moment, in percent of
	// each resource's capacity. The default is 100. YARN calls this the
	// instantaneous limit.
	UserPeakPercent float64
	// UserAveragePercent bounds what one user holds on average over any interval
	// of length UserWindow, likewise. The default is 100.
	UserAveragePercent float64
	// UserWindow is the length of that interval. The default is 24 hours.
	UserWindow time.Duration

	// ListedOrder makes [AnyOf] prefer the first alternative that fits. By default
	// it prefers the cheapest: the least share of capacity times time, in the
	// resource of which it takes the largest share.
	ListedOrder bool
	// Earliest keeps work as early as the search finds room. By default work
	// moves within its window to avoid times that are more than half booked,
	// which lets a busy plan admit more. [Definition.Earliest] asks the same for
	// one request.
	Earliest bool

	// Now is the clock. The default is [time.Now]. It is called with the plan
	// locked, so it must not use the plan.
	Now func() time.Time
}

// settings fills in the defaults.
func (c Config) settings() (planner.Config, error) {
	var fault error
	length := func(name string, d, otherwise time.Duration) int64 {
		if d < 0 || d%time.Millisecond != 0 {
			fault = cmp.Or(fault, fmt.Errorf("%s is %v; it must be a positive whole number of milliseconds", name, d))
		}
		return cmp.Or(d, otherwise).Milliseconds()
	}
	percent := func(name string, p float64) int64 {
		n, err := fixed.FromFloat(cmp.Or(p, 100))
		if err != nil || n > planner.Whole {
			fault = cmp.Or(fault, fmt.Errorf("%s is %v; it must be from 0.001 to 100", name, p))
		}
		return n
	}
	settings := planner.Config{
		Capacity: quantity.Vector(c.Capacity), MaxContainer: quantity.Limits(c.MaxContainer),
		Step:        length("Step", c.Step, time.Second),
		MaxPeriod:   length("MaxPeriod", c.MaxPeriod, 24*time.Hour),
		UserPeak:    percent("UserPeakPercent", c.UserPeakPercent),
		UserAverage: percent("UserAveragePercent", c.UserAveragePercent),
		UserWindow:  length("UserWindow", c.UserWindow, 24*time.Hour),
		ListedOrder: c.ListedOrder, Earliest: c.Earliest,
	}
	return settings, fault
}

// Config returns the settings in force, with the defaults filled in.
func (p *Plan) Config() Config {
	p.lock()
	defer p.mu.Unlock()
	c := p.planner.Config()
	return Config{
		Capacity: sdk.ResourceQuantities(c.Capacity), MaxContainer: sdk.ResourceLimits(c.MaxContainer),
		Step: duration(c.Step), MaxPeriod: duration(c.MaxPeriod),
		UserPeakPercent: fixed.Float(c.UserPeak), UserAveragePercent: fixed.Float(c.UserAverage), UserWindow: duration(c.UserWindow),
		ListedOrder: c.ListedOrder, Earliest: c.Earliest, Now: p.clock,
	}
}
