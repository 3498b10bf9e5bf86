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

	"github.com/allot/allot/cmd/allot/internal/scenario"
	"github.com/allot/allot/internal/wire/jsondoc"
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
	ID         ignored `json:"id" scenario:"hidden"`
	Kind       ignored `json:"kind" scenario:"hidden"`
	Calculator ignored `json:"calculator" scenario:"hidden"`
	Agent      ignored `json:"agent" scenario:"hidden"`
	Summary    ignored `json:"summary" scenario:"hidden"`
}

type ignored = json.RawMessage

type policy struct {
	Kind    string   `json:"kind"`
	Peak    *float64 `json:"instantaneous_pct"`
	Average *float64 `json:"average_pct"`
	Window  *length  `json:"window_ms"`
}

// Decode reads a scenario from YAML or JSON.
func Decode(data []byte) (*Scenario, error) {
	var read Scenario
	if err := scenario.Decode(data, &read); err != nil {
		return nil, cmp.Or(refuseBody(data), err)
	}
	for i := range read.Submissions {
		if err := read.Submissions[i].normalize(read.Submissions[:i]); err != nil {
			return nil, fmt.Errorf("submissions[%d]: %w", i, err)
		}
	}
	return &read, nil
}

// bodyKeys are the outermost keys of the bodies of YARN's REST API.
var bodyKeys = []string{
	"reservation-definition", "reservation-requests", "reservation-id", "reservations",
	"reservation-submission-context", "reservation-update-context", "reservation-delete-context",
}

// refuseBody says how to make a scenario of data, if that is a body of YARN's
// REST API or a list of them. Otherwise it returns nil.
func refuseBody(data []byte) error {
	var raw json.RawMessage
	_ = scenario.Decode(data, &raw) // What cannot be read is no body.
	document, _ := jsondoc.Parse(raw)
	object := document.First().Or(document).MaybeObject()
	if !slices.ContainsFunc(bodyKeys, func(key string) bool { return object.Has(key) }) {
		return nil
	}
	const form = `{"capacity": {"memory": 65536, "vcores": 32}, "submissions": [BODY]}`
	if object.Has("capacity") {
		return errors.New("found the keys of a YARN submit body beside the capacity; put the body in a list of submissions, as in " + form)
	}
	return errors.New("found a body of YARN's REST API, such as a submit body, and no capacity to book it against; a scenario needs a capacity, as in " + form)
}

func (s *Scenario) config(clock func() time.Time) (reservation.Config, error) {
	config := reservation.Config{
		Capacity:     s.Capacity.quantities(),
		MaxContainer: sdk.ResourceLimits(s.MaxContainer),
		Step:         s.Step.orZero(),
		MaxPeriod:    s.MaxPeriod.orZero(),
		UserWindow:   s.Policy.Window.orZero(),
		ListedOrder:  s.ListedOrder,
		Earliest:     s.Earliest,
		Now:          clock,
	}
	if kind := s.Policy.Kind; kind != "" && kind != "no_overcommit" && kind != "capacity_over_time" {
		return config, fmt.Errorf("policy.kind: expected no_overcommit or capacity_over_time, found %.80q", kind)
	}
	if config.Capacity.IsEmpty() {
		return config, errors.New("capacity: it has no resources")
	}
	var peakErr, averageErr error
	config.UserPeakPercent, peakErr = s.Policy.share("instantaneous_pct", s.Policy.Peak)
	config.UserAveragePercent, averageErr = s.Policy.share("average_pct", s.Policy.Average)
	return config, cmp.Or(peakErr, averageErr)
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
		return s.Now.Time, nil
	}
	var arrivals []int64
	for i, entry := range s.Submissions {
		if entry.Definition == nil {
			continue
		}
		if !entry.Definition.given.Has("arrival") {
			return time.Time{}, fmt.Errorf("submissions[%d]: a definition with no arrival starts now, so the scenario needs now_ms", i)
		}
		arrivals = append(arrivals, entry.Definition.message.GetArrival())
	}
	if len(arrivals) == 0 {
		return time.UnixMilli(0), nil
	}
	return time.UnixMilli(slices.Min(arrivals)), nil
}
