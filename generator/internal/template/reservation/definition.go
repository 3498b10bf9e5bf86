package reservation

import (
	"time"

	"github.com/allot/allot/internal/planner"
)

// A Definition says what a user wants, and between which times. Its JSON is the
// reservation-definition of YARN's REST API.
type Definition struct {
	// Stages is the work, as made by [AllOf], [AnyOf], [InOrder] or [BackToBack].
	Stages Stages
	// Arrival and Deadline are the window that all the work must lie in. Nothing
	// is booked in the past, so a zero Arrival means from now on.
	Arrival, Deadline time.Time

	// Period, unless zero, repeats the placement found for the first window. It
	// must be no shorter than the window, and divide [Config.MaxPeriod]. It is a
	// fixed length of time, and knows nothing of daylight saving.
	Period time.Duration
	// Until, unless zero, ends the recurrence: the last occurrence is the last
	// whose window closes by then. YARN has no such end.
	Until time.Time

	// Name is a label.
	Name string
	// Priority decides who is evicted when capacity shrinks. Smaller is more important.
	Priority int32
}

// Equal reports whether a plan would take d and o for the same definition.
func (d Definition) Equal(o Definition) bool {
	a, b := d.request(), o.request()
	return a.Equal(&b)
}

func (d Definition) request() planner.Request {
	return planner.Request{
		Interpreter: d.Stages.interpreter, Stages: d.Stages.list,
		Arrival: ceil(d.Arrival), Deadline: floor(d.Deadline), Period: millis(d.Period), Until: floor(d.Until),
		Name: d.Name, Priority: int64(d.Priority),
	}
}

func definitionOf(r *planner.Request) Definition {
	d := Definition{
		Stages:  Stages{r.Interpreter, r.Stages},
		Arrival: instant(r.Arrival), Deadline: instant(r.Deadline), Period: duration(r.Period),
		Name: r.Name, Priority: int32(r.Priority),
	}
	if r.Until != 0 {
		d.Until = instant(r.Until)
	}
	return d
}
