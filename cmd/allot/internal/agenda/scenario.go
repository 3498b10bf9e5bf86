// Package agenda runs the scenarios of allot plan: submissions to one plan of
// timed reservations, in order.
package agenda

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/reservation"
)

// A Scenario is the content of a file.
type Scenario struct {
	Capacity     *amounts `json:"capacity" scenario:"required"`
	MaxContainer amounts  `json:"max_container"`
	Step         *length  `json:"step_ms"`
	MaxPeriod    *length  `json:"max_period_ms"`
	Now          *instant `json:"now_ms"`
	Policy       policy   `json:"policy"`
	ListedOrder  bool     `json:"listed_order"`
	Earliest     bool     `json:"earliest"`
	Submissions  []entry  `json:"submissions" scenario:"required"`

	// A recording of YARN has these too, and they change nothing.
	ID         ignored `json:"id"`
	Kind       ignored `json:"kind"`
	Calculator ignored `json:"calculator"`
	Agent      ignored `json:"agent"`
	Summary    ignored `json:"summary"`
}

type policy struct {
	Kind    string   `json:"kind"`
	Peak    *float64 `json:"instantaneous_pct"`
	Average *float64 `json:"average_pct"`
	Window  *length  `json:"window_ms"`
}

// An entry is a submission, or with Op another call.
type entry struct {
	User       string      `json:"user"`
	Definition *definition `json:"definition"`
	Op         string      `json:"op"`
	Target     *int        `json:"target"`
	Capacity   *amounts    `json:"capacity"`
	Now        *instant    `json:"now_ms"`

	// What a recording says that YARN answered.
	Valid      ignored `json:"valid"`
	Rule       ignored `json:"rule"`
	Accepted   ignored `json:"accepted"`
	Allocation ignored `json:"allocation"`
	Reason     ignored `json:"reason"`
	Greedy     ignored `json:"greedy"`
	Audit      ignored `json:"audit"`
	Remaining  ignored `json:"remaining"`
	Committed  ignored `json:"committed_memory_now"`
}

type ignored = json.RawMessage

func (s *Scenario) config(clock func() time.Time) (reservation.Config, error) {
	c := reservation.Config{
		Capacity: s.Capacity.quantities(), MaxContainer: sdk.ResourceLimits(s.MaxContainer),
		Step: s.Step.orZero(), MaxPeriod: s.MaxPeriod.orZero(), UserWindow: s.Policy.Window.orZero(),
		ListedOrder: s.ListedOrder, Earliest: s.Earliest, Now: clock,
	}
	var peakErr, averageErr error
	c.UserPeakPercent, peakErr = s.Policy.share("instantaneous_pct", s.Policy.Peak)
	c.UserAveragePercent, averageErr = s.Policy.share("average_pct", s.Policy.Average)
	if kind := s.Policy.Kind; kind != "" && kind != "no_overcommit" && kind != "capacity_over_time" {
		return c, fmt.Errorf("policy.kind: expected no_overcommit or capacity_over_time, found %.80q", kind)
	}
	if c.Capacity.IsEmpty() {
		return c, errors.New("capacity: it has no resources")
	}
	return c, cmp.Or(peakErr, averageErr)
}

func (p policy) share(key string, percent *float64) (float64, error) {
	switch {
	case percent == nil:
		return 100, nil
	case *percent < 0.001 || *percent > 100:
		return 0, fmt.Errorf("policy.%s: expected a percentage above 0 and up to 100, found %v", key, *percent)
	case p.Kind == "no_overcommit" && *percent != 100:
		return 0, fmt.Errorf("policy.%s: no_overcommit has no limits on users; use the kind capacity_over_time", key)
	}
	return *percent, nil
}

// start returns now_ms or else the first arrival, so that a file gives the same
// answer on any day.
func (s *Scenario) start() (time.Time, error) {
	if s.Now != nil {
		return time.Time(*s.Now), nil
	}
	var arrivals []int64
	for i, e := range s.Submissions {
		if e.Definition == nil {
			continue
		}
		if !e.Definition.arrives {
			return time.Time{}, fmt.Errorf("submissions[%d]: a definition with no arrival starts now, so the scenario needs now_ms", i)
		}
		arrivals = append(arrivals, e.Definition.message.GetArrival())
	}
	if len(arrivals) == 0 {
		return time.UnixMilli(0), nil
	}
	return time.UnixMilli(slices.Min(arrivals)), nil
}

// check makes sure that entry i has the keys of its op, and no others.
func (s *Scenario) check(i int) error {
	e := &s.Submissions[i]
	e.Op = cmp.Or(e.Op, "submit")
	needs, known := map[string][4]bool{
		"submit": {true}, "update": {true, true}, "delete": {1: true}, "shrink": {2: true}, "advance": {3: true},
	}[e.Op]
	if !known {
		return fmt.Errorf("unknown op %.80q; expected submit, update, delete, shrink or advance", e.Op)
	}
	given := [4]bool{e.Definition != nil, e.Target != nil, e.Capacity != nil, e.Now != nil}
	for k, key := range [4]string{"definition", "target", "capacity", "now_ms"} {
		if needs[k] && !given[k] {
			return fmt.Errorf("%s needs the key %q", e.Op, key)
		} else if given[k] && !needs[k] {
			return fmt.Errorf("%s takes no key %q", e.Op, key)
		}
	}
	if t := e.Target; t != nil && (*t < 0 || *t >= i || s.Submissions[*t].Definition == nil) {
		return fmt.Errorf("target %d is not the index, from 0, of an earlier entry with a definition", *t)
	}
	return nil
}
