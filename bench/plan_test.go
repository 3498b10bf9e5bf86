package bench

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"testing"
	"time"

	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/reservation"
)

// A stream is submissions to one plan, as recorded from YARN.
type stream struct {
	Capacity  struct{ Memory, Vcores int }
	Step      time.Duration `json:"step_ms"`
	MaxPeriod time.Duration `json:"max_period_ms"`
	Now       int64         `json:"now_ms"`
	Policy    struct {
		Peak    float64       `json:"instantaneous_pct"`
		Average float64       `json:"average_pct"`
		Window  time.Duration `json:"window_ms"`
	}
	Submissions []submission
}

type submission struct {
	User       string
	Definition reservation.Definition
}

func readStreams(b *testing.B, name string) (streams []stream) {
	f, err := os.Open("../conformance/testdata/yarn/" + name + ".jsonl.gz")
	succeed(b, err)
	defer func() { succeed(b, f.Close()) }()
	unzipped, err := gzip.NewReader(f)
	succeed(b, err)
	for lines := json.NewDecoder(unzipped); lines.More(); {
		var s stream
		succeed(b, lines.Decode(&s))
		streams = append(streams, s)
	}
	return streams
}

// tenfold keeps the density: ten copies of s lie end to end, and take turns to submit.
func (s stream) tenfold() stream {
	var span time.Duration
	for _, sub := range s.Submissions {
		span = max(span, sub.Definition.Arrival.Sub(time.UnixMilli(s.Now)))
	}
	var all []submission
	for _, sub := range s.Submissions {
		for range 10 {
			all = append(all, sub)
			d := &sub.Definition
			d.Arrival, d.Deadline = d.Arrival.Add(span), d.Deadline.Add(span)
		}
	}
	s.Submissions = all
	return s
}

func (s stream) admit(b *testing.B) *reservation.Plan {
	plan, err := reservation.New(reservation.Config{
		Capacity: sdk.MustParseQuantities(fmt.Sprintf("mem:%d; cpus:%d", s.Capacity.Memory, s.Capacity.Vcores)),
		Step:     s.Step * time.Millisecond, MaxPeriod: s.MaxPeriod * time.Millisecond,
		UserPeakPercent: s.Policy.Peak, UserAveragePercent: s.Policy.Average, UserWindow: s.Policy.Window * time.Millisecond,
		Now: func() time.Time { return time.UnixMilli(s.Now) },
	})
	succeed(b, err)
	var refusal *reservation.Refusal
	for _, sub := range s.Submissions {
		if _, err := plan.Submit(plan.NewID(), sub.User, sub.Definition); !errors.As(err, &refusal) {
			succeed(b, err)
		}
	}
	return plan
}

// admitting also reports what was booked. A recurrence counts once.
func admitting(streams ...stream) func(*testing.B) {
	return func(b *testing.B) {
		for b.Loop() {
			for _, s := range streams {
				s.admit(b)
			}
		}
		var admitted, mebibyteHours float64
		for _, s := range streams {
			for _, booking := range s.admit(b).List(time.Time{}, time.Time{}) {
				admitted++
				for _, a := range booking.Allocations() {
					mebibyteHours += a.Amount.Get("mem") * a.End.Sub(a.Start).Hours()
				}
			}
		}
		b.ReportMetric(admitted, "admitted")
		b.ReportMetric(mebibyteHours/1024, "GiB-hours")
	}
}

func BenchmarkPlan(b *testing.B) {
	scale := readStreams(b, "scale")[0]
	b.Run("streams", admitting(readStreams(b, "streams")...))
	b.Run("1000", admitting(scale))
	b.Run("10000", admitting(scale.tenfold()))
	for _, gangs := range []int{1000, 1_000_000} {
		stage := reservation.Stage{Size: sdk.MustParseQuantities("cpus:1; mem:1024"), Containers: gangs, Gang: 1, Duration: time.Minute}
		one := scale
		one.Submissions = []submission{{"", reservation.Definition{
			Stages: reservation.AllOf(stage), Deadline: time.UnixMilli(scale.Now).AddDate(100, 0, 0),
		}}}
		b.Run(fmt.Sprint("gangs/", gangs), admitting(one))
	}
}
