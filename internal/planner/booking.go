package planner

import (
	"slices"

	"github.com/allot/allot/internal/quantity"
	"github.com/allot/allot/internal/timeline"
)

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

// Equal reports whether b and o are the same in every exported field.
func (b *Booking) Equal(o *Booking) bool {
	return b.ID == o.ID && b.User == o.User && b.Accepted == o.Accepted && b.Request.Equal(&o.Request) && slices.Equal(b.Runs, o.Runs)
}

// Span returns when the first occurrence starts and ends.
func (b *Booking) Span() (start, end int64) {
	if b.load == nil {
		return 0, 0
	}
	return b.load.Start, b.load.End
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
