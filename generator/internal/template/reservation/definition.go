package reservation

import (
	"time"

	"github.com/allot/allot/internal/booking/planner"
)

// A Definition says what a user wants, and between which times. Its JSON is the
// reservation-definition of YARN's REST API.
type Definition struct {
	// Stages is the work, as made by [AllOf], [AnyOf], [InOrder] or [BackToBack].
	Stages Stages
	// Arrival and Deadline are the window that all the work must lie in. Nothing
	// is booked in the past, so a zero Arrival means from now on.
	Arrival, Deadline time.Time
	// Earliest asks for the earliest start at or after Arrival, and lets a zero
	// Deadline mean that there is none. Of [AnyOf] it books the alternative that
	// starts first. A recurrence starts at the first time from which every
	// occurrence fits; its Deadline, if it has one, bounds the first occurrence,
	// and may be more than a period away. YARN has no such request.
	Earliest bool

	// Period, unless zero, repeats the placement found for the first window. It
	// must divide [Config.MaxPeriod], and be no shorter than the window or, with
	// Earliest, than the work. It is a fixed length of time, and knows nothing of
	// daylight saving.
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
		Earliest: d.Earliest, Name: d.Name, Priority: int64(d.Priority),
	}
}

func definitionOf(r *planner.Request) Definition {
	d := Definition{
		Stages:  Stages{r.Interpreter, r.Stages},
		Arrival: instant(r.Arrival), Deadline: instant(r.Deadline), Period: duration(r.Period),
		Earliest: r.Earliest, Name: r.Name, Priority: int32(r.Priority),
	}
	if r.LacksDeadline() {
		d.Deadline = time.Time{}
	}
	if r.Earliest && r.Arrival == 0 {
		d.Arrival = time.Time{}
	}
	if r.Until != 0 {
		d.Until = instant(r.Until)
	}
	return d
}
