package planner

import (
	"slices"

	"github.com/allot/allot/internal/booking/timeline"
)

// mayMove reports whether b may be given another place.
func (r *repair) mayMove(b *Booking) bool {
	if b.Evicted || b.placed.First.Start < r.started {
		return false
	}
	return b.Request.Period == 0 || r.moveRecurrences && len(b.Ends) == 0
}

// move adds b, which is not in the plan, in a new place if there is one.
func (r *repair) move(b *Booking) bool {
	if len(b.Ends) > 0 {
		return r.shift(b)
	}
	runs, refusal := r.planner.place(b.User, &b.Request, r.now, wants{best: true})
	if refusal != nil {
		return false
	}
	moved := *b
	moved.Runs, moved.Skipped = runs, nil
	r.planner.add(r.planner.bind(moved))
	return true
}

// shift is move for a booking that was extended or cut short. Placing its request
// again would undo that, so what it holds is moved as a whole: as a chain with a
// stage for each of its steps.
func (r *repair) shift(b *Booking) bool {
	shape := Request{Interpreter: NoGap, Earliest: true}
	for _, interval := range b.Intervals() {
		shape.Stages = append(shape.Stages, Stage{Size: interval.Amount, Containers: 1, Gang: 1, Duration: interval.Length()})
	}
	if len(shape.Stages) > MaxStages {
		return false
	}
	// The runs as placed must stay inside the request's window, and the end must
	// stay a time that a plan covers.
	asked, span := b.Request.window(), b.Span()
	latestShift := min(asked.End-b.placed.First.End, MaxTime-b.Ends[0].Time)
	window := Span{Start: max(asked.Start, r.now), End: span.End + latestShift}
	runs, refusal := r.planner.ask(&query{user: b.User, request: &shape, window: window, repeat: timeline.Once, step: 1})
	if refusal != nil {
		return false
	}
	by := runs[0].Start - span.Start
	moved := *b
	moved.Ends = []End{{Time: b.Ends[0].Time + by}}
	moved.Runs = slices.Clone(b.Runs)
	for i := range moved.Runs {
		moved.Runs[i].Start += by
	}
	r.planner.add(r.planner.bind(moved))
	return true
}
