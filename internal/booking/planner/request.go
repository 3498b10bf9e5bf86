package planner

import (
	"slices"

	"github.com/allot/allot/internal/booking/timeline"
	"github.com/allot/allot/internal/value/quantity"
)

// An Interpreter says how stages combine. The values are YARN's.
type Interpreter int

// The interpreters.
const (
	Any Interpreter = iota
	All
	Ordered
	NoGap
)

// A Stage asks for Containers containers of one size, Gang at a time.
type Stage struct {
	Size                       quantity.Vector
	Containers, Gang, Duration int64
}

// Equal reports whether s and o ask for the same.
func (s Stage) Equal(o Stage) bool {
	return s.Containers == o.Containers && s.Gang == o.Gang && s.Duration == o.Duration && s.Size.Equal(&o.Size)
}

// A Request is a reservation's definition.
type Request struct {
	Interpreter       Interpreter
	Stages            []Stage // Stages is never written.
	Arrival, Deadline int64
	// Earliest asks for the earliest start, and lets a Deadline of zero mean none.
	Earliest bool
	Period   int64 // A Period of zero means once.
	Until    int64 // An Until of zero means without end.
	// Zone, unless it is nil, has the period counted on its clocks. Then any Days
	// are those of each week on which the work starts.
	Zone     *Zone
	Days     timeline.Weekdays
	Name     string
	Priority int64
}

// Equal reports whether r and o are the same in every field.
func (r *Request) Equal(o *Request) bool {
	return r.Name == o.Name && r.Priority == o.Priority && r.sameNeed(o)
}

// sameNeed reports whether every placement of r is one of o.
func (r *Request) sameNeed(o *Request) bool {
	return r.Interpreter == o.Interpreter && r.Arrival == o.Arrival && r.Deadline == o.Deadline && r.Earliest == o.Earliest &&
		r.Period == o.Period && r.Until == o.Until && r.Zone.equal(o.Zone) && r.Days == o.Days &&
		slices.EqualFunc(r.Stages, o.Stages, Stage.Equal)
}

// LacksDeadline reports whether r may end at any time.
func (r *Request) LacksDeadline() bool { return r.Earliest && r.Deadline == 0 }

// isOpen reports whether r has no window that its occurrences could share: it
// has no deadline, or one that is more than a period after its arrival.
func (r *Request) isOpen() bool {
	return r.LacksDeadline() || r.Earliest && r.Period > 0 && Clamp(r.Deadline)-Clamp(r.Arrival) > r.Period
}

// window returns the time in which the first occurrence must lie, kept within
// the times that a plan covers.
func (r *Request) window() timeline.Span {
	window := timeline.Span{Start: Clamp(r.Arrival), End: Clamp(r.Deadline)}
	if r.LacksDeadline() {
		window.End = MaxTime
	}
	if r.isOpen() && r.Until != 0 {
		window.End = min(window.End, Clamp(r.Until))
	}
	return window
}

// repeat says how often a valid r happens, if it first starts at one time and its
// first window closes at the other.
func (r *Request) repeat(start, firstDeadline int64) timeline.Repeat {
	if r.Period == 0 {
		return timeline.Once
	}
	repeat := timeline.Every(r.Period)
	if r.Zone != nil {
		repeat = r.Zone.Every(r.Period, start, r.Days)
	}
	if r.Until != 0 {
		repeat.Times = max(repeat.Before(Clamp(r.Until)-firstDeadline+1), 1)
	}
	return repeat
}

// justNow is how long ago an arrival may be and still mean now, as one does that
// the caller took from a clock of its own.
const justNow = 60 * 1000

// nextArrival returns when an open recurrence may start. If its arrival has passed,
// that is when it next comes round, since now would be another time of day for good.
func (r *Request) nextArrival(now int64) int64 {
	arrival := Clamp(r.Arrival)
	if r.Arrival == 0 || arrival >= now-justNow {
		return max(arrival, now)
	}
	repeat := r.repeat(arrival, arrival)
	for number := repeat.Before(now - arrival); ; number++ {
		next := arrival + repeat.Shift(number)
		// An occurrence whose start the clocks skip is at another time of day too.
		if r.Zone == nil || (r.Zone.Wall(next)-r.Zone.Wall(arrival))%timeline.Day == 0 {
			return next
		}
	}
}

// leastLength returns the least time that the stages take, with their durations
// rounded up to a step.
func (r *Request) leastLength(step int64) int64 {
	length := roundUp(r.Stages[0].Duration, step)
	for _, stage := range r.Stages[1:] {
		length = r.Interpreter.combine(length, roundUp(stage.Duration, step))
	}
	return length
}

// combine returns the least time that stages of lengths a and b take.
func (i Interpreter) combine(a, b int64) int64 {
	switch i {
	case Any:
		return min(a, b)
	case All:
		return max(a, b)
	}
	return a + b
}
