package suite

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/allot/allot/conformance/internal/recorded"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/reservation"
)

type planSize struct{ Memory, Vcores int64 }

func (s planSize) String() string { return fmt.Sprintf("mem:%d;cpus:%d", s.Memory, s.Vcores) }

// A planScenario is one line of a recording from YARN.
type planScenario struct {
	ID           string
	Capacity     planSize
	MaxContainer planSize      `json:"max_container"`
	Step         time.Duration `json:"step_ms"`
	MaxPeriod    time.Duration `json:"max_period_ms"`
	Now          int64         `json:"now_ms"`
	Policy       struct {
		Peak    float64       `json:"instantaneous_pct"`
		Average float64       `json:"average_pct"`
		Window  time.Duration `json:"window_ms"`
	}
	Submissions []planEntry
	Summary     struct {
		Aligned struct {
			Accepted   int
			MemoryTime float64 `json:"memory_mb_s"`
		}
	}
}

type planEntry struct {
	User, Rule, Op  string
	Definition      json.RawMessage
	Valid, Accepted bool
	Greedy          struct{ Accepted bool }
	Audit           []string
	Target          int
	Capacity        planSize
	Now             int64 `json:"now_ms"`
}

func (s planScenario) rig(t *testing.T) *planRig {
	return newPlanRig(t, reservation.Config{
		Capacity: sdk.MustParseQuantities(s.Capacity.String()), MaxContainer: sdk.MustParseLimits(s.MaxContainer.String()),
		Step: s.Step * time.Millisecond, MaxPeriod: s.MaxPeriod * time.Millisecond,
		UserPeakPercent: s.Policy.Peak, UserAveragePercent: s.Policy.Average, UserWindow: s.Policy.Window * time.Millisecond,
	}, s.Now)
}

func (r *planRig) submitJSON(t *testing.T, e planEntry) (reservation.Booking, *reservation.Refusal) {
	var d reservation.Definition
	if err := json.Unmarshal(e.Definition, &d); err != nil {
		return reservation.Booking{}, planRefusal(t, err)
	}
	return r.submit(t, e.User, d)
}

// CheckRecordedYarnSingle refuses what YARN's validator refuses, and for the same
// reason. It admits what either planner placed, unless a stricter rule forbids it.
func CheckRecordedYarnSingle(t *testing.T) {
	recorded.Each(t, "yarn/single", func(t *testing.T, s planScenario) {
		r, e := s.rig(t), s.Submissions[0]
		_, refusal := r.submitJSON(t, e)
		r.wantKept(t)
		stricter := s.stricter(t, e)
		switch {
		case refusal == nil && (!e.Valid || stricter != ""):
			t.Errorf("admitted despite %s%s", e.Rule, stricter)
		case refusal == nil:
		case !e.Valid && string(refusal.Reason) != e.Rule && stricter == "":
			t.Errorf("refused for %s, and by YARN for %s", refusal.Reason, e.Rule)
		case stricter == "" && (e.Accepted || e.Greedy.Accepted || fmt.Sprint(e.Audit) == "[feasible]") && !s.needsThePast(t, e):
			t.Errorf("YARN or its audit placed it, but: %v", refusal)
		}
	})
}

// planREST is a definition, read without the SDK.
type planREST struct {
	Arrival, Deadline int64
	Requests          struct {
		Stages []struct {
			Capability planSize
			Containers int64 `json:"num-containers"`
			Gang       int64 `json:"min-concurrency"`
			Duration   int64
		} `json:"reservation-request"`
	} `json:"reservation-requests"`
}

// stricter names a rule that the definition breaks, and YARN's validator lacks.
func (s planScenario) stricter(t *testing.T, e planEntry) string {
	var d planREST
	wantSame(t, "error", nil, json.Unmarshal(e.Definition, &d))
	if d.Arrival >= d.Deadline {
		return "an empty window"
	}
	for _, st := range d.Requests.Stages {
		switch c := st.Capability; {
		case st.Duration <= 0 || st.Gang < 1 || st.Containers < 1 || st.Containers%st.Gang != 0:
			return "a bad count or duration"
		case min(c.Memory, c.Vcores) < 0 || c == planSize{} || c.Memory > s.MaxContainer.Memory || c.Vcores > s.MaxContainer.Vcores:
			return "a bad container"
		}
	}
	return ""
}

// needsThePast reports whether the definition would have been admitted at its arrival.
func (s planScenario) needsThePast(t *testing.T, e planEntry) bool {
	var d reservation.Definition
	if json.Unmarshal(e.Definition, &d) != nil || d.Arrival.UnixMilli() >= s.Now {
		return false
	}
	// What is left of the window must be refused rightly.
	r := s.rig(t)
	rules := r.rules()
	if p, ok := rules.Place(planPromise(e.User, d), nil, s.Now, rules.Step); ok {
		t.Errorf("it fits what is left of the window: %+v", p.Batches)
	}
	s.Now = d.Arrival.UnixMilli()
	_, refusal := s.rig(t).submit(t, e.User, d)
	return refusal == nil
}

// CheckRecordedYarnStreams admits more than YARN's default planner over all the
// streams, with no less memory-time, and overbooks none.
func CheckRecordedYarnStreams(t *testing.T) {
	for _, name := range []string{"streams", "scale"} {
		t.Run(name, func(t *testing.T) {
			var admitted, yarnAdmitted int
			var memoryTime, yarnMemoryTime float64
			recorded.Each(t, "yarn/"+name, func(t *testing.T, s planScenario) {
				r := s.rig(t)
				for _, e := range s.Submissions {
					b, _ := r.submitJSON(t, e)
					for _, a := range b.Allocations() {
						memoryTime += a.Amount.Get("mem") * a.End.Sub(a.Start).Seconds()
					}
				}
				r.wantKept(t)
				admitted += len(r.all())
				yarnAdmitted, yarnMemoryTime = yarnAdmitted+s.Summary.Aligned.Accepted, yarnMemoryTime+s.Summary.Aligned.MemoryTime
			})
			t.Logf("admitted %d with %.4g MiB s; YARN %d with %.4g", admitted, memoryTime, yarnAdmitted, yarnMemoryTime)
			if admitted*1090 < yarnAdmitted*1156 || memoryTime < yarnMemoryTime {
				t.Error("want 6% more admitted than YARN, and no less memory-time")
			}
		})
	}
}
