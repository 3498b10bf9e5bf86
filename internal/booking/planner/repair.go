package planner

import (
	"cmp"
	"errors"
	"slices"
)

var errTooIntricate = errors.New("the recurrences are too intricate to check against the limits")

// A repair brings a planner back within its limits, by changing only bookings
// that break one. After an error the planner must be thrown away or rolled back.
type repair struct {
	planner *Planner
	audit   *audit
	now     int64
	// started is the time before which an occurrence must start to count as under way.
	started int64
	// outages is when a recurrence may skip occurrences, rather than be evicted.
	outages []Span
	// moveRecurrences allows a change to every occurrence of one that has not started.
	moveRecurrences bool

	err error // err is set once a check has run out of budget.
}

// repairAll repairs the whole plan.
func (p *Planner) repairAll(now int64) error {
	r := repair{planner: p, audit: p.audit(p.since), now: now, started: now, outages: p.outages.times(), moveRecurrences: true}
	return r.run(p.Bookings())
}

// repairForOutage repairs a plan that was within its limits before an outage.
func (p *Planner) repairForOutage(during Span, now int64) error {
	var overlapping []*Booking
	for _, b := range p.bookings {
		if slices.ContainsFunc(b.parts, func(part part) bool { return !part.Meeting(part.First, during).IsEmpty() }) {
			overlapping = append(overlapping, b)
		}
	}
	r := repair{planner: p, audit: p.audit(min(p.since, during.Start)), now: now, started: now, outages: []Span{during}}
	if during.Start > now {
		// What starts at this very moment has time to run before the outage.
		r.started++
	}
	return r.run(overlapping)
}

// leastImportantFirst orders bookings by priority, and equals by the newest first.
func leastImportantFirst(a, b *Booking) int {
	return cmp.Or(cmp.Compare(b.Request.Priority, a.Request.Priority), cmp.Compare(b.Order, a.Order))
}

// run repairs the plan, in which only the suspects can break a limit.
func (r *repair) run(suspects []*Booking) error {
	p := r.planner
	suspects = slices.DeleteFunc(suspects, r.fits)
	slices.SortFunc(suspects, leastImportantFirst)

	// First, whatever can move does so.
	var unmoved []*Booking
	for _, b := range suspects {
		if !r.mayMove(b) {
			unmoved = append(unmoved, b)
			continue
		}
		if r.fits(b) {
			continue
		}
		p.remove(b)
		if !r.move(b) {
			p.add(b)
			unmoved = append(unmoved, b)
		}
	}

	// Then the least important give way, until the rest fit.
	var harmed []*Booking
	for _, b := range unmoved {
		if !r.fits(b) {
			r.giveWay(b)
			harmed = append(harmed, b)
		}
	}

	// A large loss may have made a smaller one needless.
	for _, b := range slices.Backward(harmed) {
		p.put(b.ID, b)
		if r.fits(b) || r.giveWay(b) || !r.mayMove(b) {
			continue
		}
		evicted := p.bookings[b.ID]
		p.remove(evicted)
		if !r.move(b) {
			p.add(evicted)
		}
	}
	return r.err
}

// fits reports whether b, which is in the plan, breaks no limit. After an error
// everything is said to fit, so that the repair ends quickly.
func (r *repair) fits(b *Booking) bool { return r.err != nil || r.passes(r.audit.booking(b)) }

// passes reports whether a check found nothing, and notes one that ran out of budget.
func (r *repair) passes(found *breach) bool {
	if found != nil && found.reason == SearchLimit {
		r.err = errTooIntricate
	}
	return found == nil
}

// giveWay takes from b, which is in the plan, no more than it must. The occurrence
// under way ends when it first lacks room, and a recurrence skips those that
// outages leave no room for. If that is not enough, b loses all that has not
// started. giveWay reports whether b is still booked.
func (r *repair) giveWay(b *Booking) bool {
	p := r.planner
	lesser := r.cutShort(b)
	if b.Request.Period > 0 && len(r.outages) > 0 {
		lesser = r.skipOverloaded(lesser)
		p.put(b.ID, lesser)
	}
	_, hasTimeLeft := lesser.Next(r.now)
	// A recurrence that has only skipped occurrences left may still regain them.
	mayRegain := len(lesser.parts) > 0 && len(lesser.Skipped) > 0 && lesser.Skipped[len(lesser.Skipped)-1].End > b.startedBefore(r.now)
	if lesser != b && !b.Evicted && (hasTimeLeft || mayRegain) && r.fits(lesser) {
		return true
	}
	if r.stopRepeating(lesser) {
		return true
	}
	r.evict(b)
	return false
}
