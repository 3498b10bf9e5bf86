package planner

import (
	"cmp"
	"slices"
	"sort"

	"github.com/allot/allot/internal/booking/timeline"
)

// underWay returns the occurrence of b that has started and not ended, and whether there is one.
func (r *repair) underWay(b *Booking) (Occurrence, bool) {
	occurrence, exists := b.Next(r.now)
	return occurrence, exists && occurrence.Start < r.started
}

// cutShort ends the occurrence of b that is under way when it first lacks room,
// and not before now. b is in the plan, and so is the result, which is b itself if
// that occurrence lacks nothing.
func (r *repair) cutShort(b *Booking) *Booking {
	occurrence, isUnderWay := r.underWay(b)
	if !isUnderWay {
		return b
	}
	end := r.latestEnd(b, occurrence)
	if end == occurrence.End || end <= occurrence.Start {
		return b
	}
	lesser := r.planner.withCut(b, occurrence, end)
	r.planner.put(b.ID, lesser)
	return lesser
}

// latestEnd returns the latest end from now on with which an occurrence of b, which
// is in the plan, breaks no limit. If there is none, it returns now.
func (r *repair) latestEnd(b *Booking, occurrence Occurrence) int64 {
	p, pieces := r.planner, b.pieces(occurrence.Number)
	end := latestThatFits(r.now, occurrence.End, func(end int64) bool {
		r.audit.budget = auditBudget
		return r.passes(r.audit.atOnce(b.User, piecesBefore(pieces, end), 0, timeline.Once))
	})
	if !p.config.limitsAverage() || b.Request.Period > 0 {
		return end
	}
	// What is held later counts in the average too, so each end is tried in the plan.
	defer p.put(b.ID, b)
	return latestThatFits(r.now, end, func(end int64) bool {
		tried := p.withCut(b, occurrence, end)
		p.put(b.ID, tried)
		return r.fits(tried)
	})
}

// latestThatFits returns the latest time after earliest and up to latest that
// fits, or else earliest. Whatever is earlier than a time that fits must fit too.
func latestThatFits(earliest, latest int64, fits func(int64) bool) int64 {
	if latest <= earliest || fits(latest) {
		return latest
	}
	for latest-earliest > 1 {
		if middle := earliest + (latest-earliest)/2; fits(middle) {
			earliest = middle
		} else {
			latest = middle
		}
	}
	return earliest
}

func piecesBefore(pieces []timeline.Piece, end int64) (before []timeline.Piece) {
	for _, piece := range pieces {
		piece.End = min(piece.End, end)
		if !piece.Span().IsEmpty() {
			before = append(before, piece)
		}
	}
	return before
}

// withCut returns b with an earlier end for an occurrence, which remembers the end that it wants.
func (p *Planner) withCut(b *Booking, occurrence Occurrence, end int64) *Booking {
	if end >= occurrence.End {
		return b
	}
	wanted := occurrence.End
	if i, found := b.findEnd(occurrence.Number); found {
		wanted = cmp.Or(b.Ends[i].Wanted, b.Ends[i].Time)
	}
	return p.withEnd(b, End{Occurrence: occurrence.Number, Time: end, Wanted: wanted})
}

// stopRepeating makes the occurrence of b that is under way its last, and reports
// whether there is one and b then fits.
func (r *repair) stopRepeating(b *Booking) bool {
	occurrence, isUnderWay := r.underWay(b)
	if !isUnderWay || b.Evicted || occurrence.Number+1 == b.placed.Times {
		return false
	}
	count := occurrence.Number + 1
	last := *b
	last.Request.Until = b.window().End + b.placed.Shift(occurrence.Number)
	last.Skipped = subtractSpans(b.Skipped, []Span{{Start: count, End: b.placed.Times}})
	last.Ends = b.Ends[:sort.Search(len(b.Ends), func(i int) bool { return b.Ends[i].Occurrence >= count })]
	stopped := r.planner.bind(last)
	r.planner.put(b.ID, stopped)
	return r.fits(stopped)
}

// evict leaves only the record of b in the plan, with the time that it has had.
func (r *repair) evict(b *Booking) {
	p := r.planner
	if occurrence, exists := b.Next(r.now); exists && occurrence.Start < r.now {
		b = p.withCut(b, occurrence, r.now)
	}
	evicted := *b
	evicted.Evicted, evicted.EvictedAt = true, r.now
	evicted.parts = evicted.divide()
	p.put(b.ID, &evicted)
}

// regainRest gives b back what it lost of an occurrence that was under way, as far
// as that fits without a break, if any of it lies during the given time.
func (r *repair) regainRest(b *Booking, during Span) {
	p := r.planner
	i := slices.IndexFunc(b.Ends, func(end End) bool {
		return end.Wanted != 0 && !during.Intersect(Span{Start: end.Time, End: end.Wanted}).IsEmpty()
	})
	if i < 0 || b.Evicted && !b.mayReturn() {
		return
	}
	cut, whole := b.Ends[i], *b
	whole.Evicted, whole.EvictedAt = false, 0
	greater := p.withEnd(&whole, End{Occurrence: cut.Occurrence, Time: cut.Wanted})
	if greater.occurrence(cut.Occurrence).Skipped || !r.tryInPlaceOf(b, greater) {
		return
	}
	greater = r.cutShort(greater)
	if greater.occurrence(cut.Occurrence).End <= max(cut.Time, r.now) || !r.fits(greater) {
		p.put(b.ID, b)
	}
}

// mayReturn reports whether an evicted booking may regain its rest: that is all
// that it lost, and it was an outage that evicted it.
func (b *Booking) mayReturn() bool {
	return b.count() == b.placed.Times && len(b.History) > 0 && b.History[len(b.History)-1].Outage != 0
}

// tryInPlaceOf puts greater in the plan in place of b, unless a sum would overflow.
func (r *repair) tryInPlaceOf(b, greater *Booking) bool {
	p := r.planner
	p.remove(b)
	if p.bookingOverflows(greater) {
		p.add(b)
		return false
	}
	p.add(greater)
	return true
}
