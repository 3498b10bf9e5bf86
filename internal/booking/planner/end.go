package planner

import (
	"slices"
	"sort"
	"time"

	"github.com/allot/allot/internal/syntax/units"
)

// SetEnd extends or cuts short the occurrence of a booking that is under way, or
// else the next. An end that has passed is taken as now.
func (p *Planner) SetEnd(id ID, end, now int64) (*Booking, error) {
	old := p.Get(id)
	if old == nil {
		return nil, ErrUnknownID
	}
	occurrence, found := old.Next(now)
	if !found {
		// One that ends at this very moment can still go on without a break.
		occurrence, found = old.Next(now - 1)
	}
	if !found {
		return nil, Refuse(BadEnd, "the booking has ended")
	}
	if refusal := old.checkEnd(End{Occurrence: occurrence.Number, Time: end}); refusal != nil {
		return nil, refusal
	}
	end = max(end, now)
	changed := p.withEnd(old, End{Occurrence: occurrence.Number, Time: end})
	if end > occurrence.End {
		if found := p.tryExtension(old, changed, occurrence.End); found != nil {
			return nil, p.refuseExtension(found, old, occurrence, end)
		}
	}
	p.put(id, changed)
	return changed, nil
}

// checkEnd makes the checks that need no timeline.
func (b *Booking) checkEnd(end End) *Refusal {
	start := b.placed.First.Start + b.placed.Shift(end.Occurrence)
	nextStart := b.placed.First.Start + b.placed.Shift(end.Occurrence+1)
	switch {
	case end.Time <= start:
		return Refuse(BadEnd, "the end %s is not after the start, %s", timeText(end.Time), timeText(start))
	case end.Time > MaxTime:
		return Refuse(BadEnd, "the end is after the year 9999")
	case end.Occurrence+1 < b.placed.Times && end.Time > nextStart:
		return Refuse(BadEnd, "the end %s is after the next occurrence starts, at %s", timeText(end.Time), timeText(nextStart))
	}
	return nil
}

// withEnd returns b with another end for one occurrence.
func (p *Planner) withEnd(b *Booking, end End) *Booking {
	changed := *b
	changed.Ends = slices.Clone(b.Ends)
	i, found := b.findEnd(end.Occurrence)
	if found {
		changed.Ends = slices.Delete(changed.Ends, i, i+1)
	}
	if asPlaced := b.placed.First.End + b.placed.Shift(end.Occurrence); end.Time != asPlaced || end.Wanted != 0 {
		changed.Ends = slices.Insert(changed.Ends, i, end)
	}
	return p.bind(changed)
}

// tryExtension returns the limit that extended would break in place of old, if
// any. They are the same before the time from. It leaves the plan as it is.
func (p *Planner) tryExtension(old, extended *Booking, from int64) *breach {
	p.remove(old)
	defer p.put(old.ID, old)
	if p.bookingOverflows(extended) {
		return &breach{reason: SearchLimit}
	}
	p.add(extended)
	return p.audit(from).booking(extended)
}

// refuseExtension words a breach, and adds how far the occurrence could go.
func (p *Planner) refuseExtension(found *breach, b *Booking, occurrence Occurrence, end int64) *Refusal {
	refusal := p.refusal(found)
	if found.reason == SearchLimit {
		return refusal
	}
	const second = 1000
	seconds := sort.Search(int(min((end-occurrence.End)/second, 1<<30)), func(i int) bool {
		tried := End{Occurrence: occurrence.Number, Time: occurrence.End + int64(i+1)*second}
		return p.tryExtension(b, p.withEnd(b, tried), occurrence.End) != nil
	})
	if seconds == 0 {
		refusal.Detail += ", so the booking cannot be extended"
	} else {
		refusal.Detail += ", so the booking can be extended by at most " + units.FormatLength(time.Duration(seconds)*time.Second)
	}
	return refusal
}
