package planner

import (
	"slices"

	"github.com/allot/allot/internal/quantity"
	"github.com/allot/allot/internal/timeline"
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
	Stages            []Stage // never written
	Arrival, Deadline int64
	Period            int64 // zero means once
	Until             int64 // zero means without end
	Name              string
	Priority          int64
}

// Equal reports whether r and o are the same in every field.
func (r *Request) Equal(o *Request) bool {
	return r.Name == o.Name && r.Priority == o.Priority && r.sameNeed(o)
}

// sameNeed reports whether every placement of r is one of o.
func (r *Request) sameNeed(o *Request) bool {
	return r.Interpreter == o.Interpreter && r.Arrival == o.Arrival && r.Deadline == o.Deadline &&
		r.Period == o.Period && r.Until == o.Until && slices.EqualFunc(r.Stages, o.Stages, Stage.Equal)
}

// window returns the arrival and deadline, kept within the times a plan covers.
func (r *Request) window() (arrival, deadline int64) { return Clamp(r.Arrival), Clamp(r.Deadline) }

// Repeat says how often a valid r happens.
func (r *Request) Repeat() timeline.Repeat {
	switch {
	case r.Period == 0:
		return timeline.Repeat{Times: 1}
	case r.Until == 0:
		return timeline.Repeat{Period: r.Period, Times: timeline.Forever / r.Period}
	}
	return timeline.Repeat{Period: r.Period, Times: (Clamp(r.Until)-Clamp(r.Deadline))/r.Period + 1}
}
