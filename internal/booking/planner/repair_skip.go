package planner

import (
	"slices"

	"github.com/allot/allot/internal/booking/timeline"
)

// skipOverloaded returns the recurrence b, which is in the plan, without those of
// its occurrences during r.outages that have not started, and pass the capacity or
// the user's peak. It returns b itself if there are none.
func (r *repair) skipOverloaded(b *Booking) *Booking {
	r.audit.budget = auditBudget
	var lost []Span
	for _, part := range b.parts {
		for _, outage := range r.outages {
			for _, numbers := range r.overloaded(b.User, part.Load, outage) {
				lost = append(lost, numbers.Shift(part.number))
			}
		}
	}
	if r.audit.budget.Spent() {
		r.err = errTooIntricate
	}
	lost = subtractSpans(uniteSpans(lost), []Span{{Start: 0, End: b.startedBefore(r.now)}})
	if len(lost) == 0 {
		return b
	}
	lesser := *b
	lesser.Skipped = uniteSpans(append(lost, b.Skipped...))
	return r.planner.bind(lesser)
}

// overloaded returns the numbers of a load's occurrences during an outage that
// pass the capacity or the user's peak.
func (r *repair) overloaded(user string, load *timeline.Load, outage Span) (numbers []Span) {
	outage.Start = max(outage.Start, r.audit.since)
	met := load.Meeting(load.First, outage)
	if outage.IsEmpty() || met.IsEmpty() {
		return nil
	}
	isOverloaded := func(number int64) bool {
		return r.audit.atOnce(user, load.Pieces, load.Shift(number), timeline.Once) != nil
	}
	// The first may have begun before the audit does, so it stands for no other.
	if isOverloaded(met.Start) {
		numbers = append(numbers, Span{Start: met.Start, End: met.Start + 1})
	}
	met.Start++
	later, _ := r.planner.total.Select(load, met, &r.audit.budget, isOverloaded)
	return append(numbers, later...)
}

// regainAll gives bookings back what they lost during a time, as far as that is yet
// to come and fits. The most important come first.
func (p *Planner) regainAll(during Span, now int64) error {
	var harmed []*Booking
	for _, b := range p.bookings {
		if len(b.Skipped) > 0 || len(b.Ends) > 0 {
			harmed = append(harmed, b)
		}
	}
	slices.SortFunc(harmed, leastImportantFirst)
	during.Start = max(during.Start, now)
	r := repair{planner: p, audit: p.audit(min(p.since, now)), now: now, started: now + 1, outages: []Span{during}}
	for _, b := range slices.Backward(harmed) {
		r.regainRest(b, during)
		if b := p.Get(b.ID); b != nil {
			r.regainOccurrences(b, during)
		}
	}
	return r.err
}

// regainOccurrences gives b back the skipped occurrences that meet a time, have
// not started, and fit.
func (r *repair) regainOccurrences(b *Booking, during Span) {
	p := r.planner
	wanted := Span{Start: timeline.Forever, End: b.placed.Meeting(b.placed.First, during).End}
	for occurrence := range b.Occurrences(during) {
		if occurrence.Start >= r.now {
			wanted = Span{Start: occurrence.Number, End: max(wanted.End, occurrence.Number+1)}
			break
		}
	}
	if wanted.IsEmpty() {
		return
	}
	draft := *b
	draft.Skipped = subtractSpans(b.Skipped, []Span{wanted})
	if slices.Equal(draft.Skipped, b.Skipped) {
		return
	}
	greater := p.bind(draft)
	if !r.tryInPlaceOf(b, greater) {
		return
	}
	greater = r.skipOverloaded(greater)
	p.put(b.ID, greater)
	if !r.fits(greater) {
		p.put(b.ID, b)
	}
}
