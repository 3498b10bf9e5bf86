package planner

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/allot/allot/internal/booking/timeline"
	"github.com/allot/allot/internal/value/quantity"
)

// A Span is the numbers from Start to just before End: times, or occurrences.
type Span = timeline.Span

// A Run is Gangs gangs of one stage that start together, then as many again
// each time those end, for Waves waves in all.
type Run struct {
	Stage               int
	Start, Gangs, Waves int64
}

// end returns when the last wave ends, if each has the given length.
func (r Run) end(length int64) int64 { return r.Start + r.Waves*length }

func (r Run) piece(gang []int64, length int64) timeline.Piece {
	return timeline.Piece{Start: r.Start, End: r.end(length), Unit: gang, Count: r.Gangs}
}

// An ID names a booking.
type ID struct{ Cluster, Sequence int64 }

// An End says that one occurrence was extended or cut short. Its runs are cut off
// at Time, or else those that end last are held until then.
type End struct {
	Occurrence, Time int64
	// Wanted is the end that it had before it gave way in a repair. It is zero if
	// the owner chose Time.
	Wanted int64
}

// A Booking is an accepted request. Once it is bound to a planner it never changes.
type Booking struct {
	ID       ID
	User     string
	Accepted int64
	Order    int64 // Order grows with each acceptance.
	Request  Request
	Runs     []Run   // Runs places the first occurrence, and is sorted by start and then stage.
	Ends     []End   // Ends is sorted by occurrence.
	Skipped  []Span  // Skipped has the occurrences lost to outages, in order.
	History  []Event // History has what repairs did to it, oldest first.
	// Evicted says that it has lost every occurrence that had not started before
	// EvictedAt, and the rest of any that had. It is kept only as a record.
	Evicted   bool
	EvictedAt int64

	space *space
	// placed has a piece for each run, and every occurrence as it was placed.
	placed *timeline.Load
	// parts is what is held: placed, with the Ends and without the Skipped.
	parts []part
}

// A part is occurrences of a booking that are alike and follow each other.
type part struct {
	*timeline.Load
	number int64 // number is that of the first of them.
}

// bind returns a copy of b that knows what it holds in the planner's space.
func (p *Planner) bind(b Booking) *Booking {
	pieces := make([]timeline.Piece, len(b.Runs))
	units := make([]int64, 0, len(b.Runs)*len(p.space.names))
	for i, run := range b.Runs {
		stage, unitStart := &b.Request.Stages[run.Stage], len(units)
		units = p.space.appendGang(units, stage)
		pieces[i] = run.piece(units[unitStart:], p.config.length(stage))
	}
	b.space = p.space
	b.placed = timeline.NewLoad(pieces, timeline.Once)
	b.placed.Repeat = b.Request.repeat(b.placed.First.Start, b.window().End)
	b.parts = b.divide()
	return &b
}

// window returns the window of the first occurrence. Of an open request, that is
// the time at which it was placed.
func (b *Booking) window() Span {
	if b.Request.isOpen() {
		return b.placed.First
	}
	return b.Request.window()
}

// isAsPlaced reports whether no occurrence was lost, extended or cut short.
func (b *Booking) isAsPlaced() bool { return len(b.Ends) == 0 && len(b.Skipped) == 0 && !b.Evicted }

// count returns how many occurrences b has, with those that are skipped.
func (b *Booking) count() int64 {
	if b.Evicted {
		return b.startedBefore(b.EvictedAt)
	}
	return b.placed.Times
}

// startedBefore returns how many occurrences were to start before a time.
func (b *Booking) startedBefore(at int64) int64 {
	return max(b.placed.Meeting(b.placed.First, Span{Start: -timeline.Forever, End: at}).End, 0)
}

// divide returns the parts, in order.
func (b *Booking) divide() []part {
	if b.isAsPlaced() {
		return []part{{b.placed, 0}}
	}
	var parts []part
	ends := b.Ends
	for _, kept := range subtractSpans([]Span{{Start: 0, End: b.count()}}, b.Skipped) {
		for !kept.IsEmpty() {
			for len(ends) > 0 && ends[0].Occurrence < kept.Start {
				ends = ends[1:]
			}
			alike := kept
			if len(ends) > 0 {
				alike.End = min(kept.End, max(ends[0].Occurrence, kept.Start+1))
			}
			parts = append(parts, part{timeline.NewLoad(b.pieces(alike.Start), b.placed.Only(alike)), alike.Start})
			kept.Start = alike.End
		}
	}
	return parts
}

// Equal reports whether b and o are the same in every exported field but Order.
func (b *Booking) Equal(o *Booking) bool {
	return b.ID == o.ID && b.User == o.User && b.Accepted == o.Accepted && b.Request.Equal(&o.Request) &&
		slices.Equal(b.Runs, o.Runs) && slices.Equal(b.Ends, o.Ends) && slices.Equal(b.Skipped, o.Skipped) &&
		slices.Equal(b.History, o.History) && b.Evicted == o.Evicted && b.EvictedAt == o.EvictedAt
}

// SamePlace reports whether b and o were placed alike.
func (b *Booking) SamePlace(o *Booking) bool { return slices.Equal(b.Runs, o.Runs) }

// Span returns when the first occurrence starts and ends.
func (b *Booking) Span() Span {
	if b.placed == nil {
		return Span{}
	}
	return b.occurrence(0).Span
}

// meets reports whether the window of any occurrence meets a time, or one that
// was extended does.
func (b *Booking) meets(during Span) bool {
	if !b.placed.Meeting(b.window(), during).IsEmpty() {
		return true
	}
	return slices.ContainsFunc(b.Ends, func(end End) bool {
		return !b.occurrence(end.Occurrence).Intersect(during).IsEmpty()
	})
}

// closes returns when the last window closes or, if that is later, the booking ends.
func (b *Booking) closes() int64 {
	closes := b.window().End + b.placed.Last()
	if b.Evicted {
		// It is remembered for as long as the first occurrence that it lost would have lasted.
		closes = max(b.EvictedAt, b.window().End+b.placed.Shift(min(b.count(), b.placed.Times-1)))
	}
	if len(b.Ends) > 0 {
		last := b.Ends[len(b.Ends)-1]
		closes = max(closes, last.Time, last.Wanted)
	}
	return closes
}

// At returns what b holds at a time.
func (b *Booking) At(at int64) quantity.Vector {
	moment := Span{Start: Clamp(at), End: Clamp(at) + 1}
	sum := make([]int64, len(b.space.names))
	for _, part := range b.parts {
		for _, piece := range part.Pieces {
			if part.Meeting(piece.Span(), moment).IsEmpty() {
				continue
			}
			for dim := range sum {
				sum[dim] += piece.Unit[dim] * piece.Count
			}
		}
	}
	return b.space.vector(sum)
}

// Peak returns the most of each resource that b holds at any time of during.
func (b *Booking) Peak(during Span) quantity.Vector {
	greatest := make([]int64, len(b.space.names))
	for _, part := range b.parts {
		if during.IsEmpty() || part.Meeting(part.First, during).IsEmpty() {
			continue
		}
		sum := timeline.Sum(part.Pieces)
		for i := range sum.Len() {
			if part.Meeting(sum.Span(i), during).IsEmpty() {
				continue
			}
			for dim, amount := range sum.Value(i) {
				greatest[dim] = max(greatest[dim], amount)
			}
		}
	}
	return b.space.vector(greatest)
}

// An Interval is a time for which an amount is held.
type Interval struct {
	Span
	Amount quantity.Vector
}

// Intervals returns what the first occurrence holds, from its start to its end.
func (b *Booking) Intervals() []Interval { return b.sum(b.pieces(0)) }

// Held yields the intervals of every occurrence that meet a time and hold anything, in order.
func (b *Booking) Held(during Span) iter.Seq[Interval] {
	return func(yield func(Interval) bool) {
		for _, part := range b.parts {
			met := part.Meeting(part.First, during)
			if met.IsEmpty() {
				continue
			}
			intervals := b.sum(part.Pieces)
			for number := met.Start; number < met.End; number++ {
				for _, interval := range intervals {
					interval.Span = interval.Shift(part.Shift(number))
					if !interval.Amount.IsEmpty() && !interval.Intersect(during).IsEmpty() && !yield(interval) {
						return
					}
				}
			}
		}
	}
}

// HeldInFirstPeriod is Held for one period's occurrences, from the first that is not skipped.
func (b *Booking) HeldInFirstPeriod() iter.Seq[Interval] {
	if len(b.parts) == 0 {
		return b.Held(Span{})
	}
	first := b.parts[0]
	last := min(first.number+int64(max(bits.OnesCount8(uint8(b.Request.Days)), 1)), b.count()) - 1
	return b.Held(Span{Start: first.First.Start, End: b.occurrence(last).End})
}

func (b *Booking) sum(pieces []timeline.Piece) []Interval {
	sum := timeline.Sum(pieces)
	intervals := make([]Interval, sum.Len())
	for i := range intervals {
		intervals[i] = Interval{sum.Span(i), b.space.vector(sum.Value(i))}
	}
	return intervals
}
