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

// A Run is Gangs gangs of one stage that start together, then as many again
// each time those end, for Waves waves in all.
type Run struct {
	Stage               int
	Start, Gangs, Waves int64
}

// An ID names a booking.
type ID struct{ Cluster, Sequence int64 }

// A Booking is an accepted request. Its exported fields never change.
type Booking struct {
	ID       ID
	User     string
	Accepted int64
	Request  Request
	Runs     []Run // of the first occurrence, sorted by start and then stage

	age   int64 // grows with each acceptance
	space *space
	load  *timeline.Load // a piece for each run
}

// Span returns when the first occurrence starts and ends.
func (b *Booking) Span() (start, end int64) { return b.load.Start, b.load.End }

// Length returns how long each gang of run i lasts.
func (b *Booking) Length(i int) int64 {
	return (b.load.Pieces[i].End - b.load.Pieces[i].Start) / b.Runs[i].Waves
}

// At returns what b holds at time t.
func (b *Booking) At(t int64) quantity.Vector {
	sum := make([]int64, len(b.space.names))
	for _, p := range b.load.Pieces {
		if lo, hi := b.load.Meeting(p.Start, p.End, Clamp(t), Clamp(t)+1); lo < hi {
			for d := range sum {
				sum[d] += p.Unit[d] * p.Count
			}
		}
	}
	return b.space.vector(sum)
}

// Intervals returns what the first occurrence holds, from its start to its end.
func (b *Booking) Intervals() []Interval {
	var nothing, sum timeline.Steps
	nothing.Reset(len(b.space.names), b.load.Start)
	nothing.Extend(b.load.End, make([]int64, len(b.space.names)))
	new(timeline.Adder).Add(&sum, &nothing, b.load.Pieces, 1)
	return b.space.intervals(&sum)
}

// An Interval is an amount held from Start until End.
type Interval struct {
	Start, End int64
	Amount     quantity.Vector
}
