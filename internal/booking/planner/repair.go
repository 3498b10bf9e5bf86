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
	// outages is when a recurrence may skip occurrences, rather than be evicted.
	outages []Span
	// moveRecurrences allows a change to every occurrence of one that has not started.
	moveRecurrences bool

	err error // err is set once a check has run out of budget.
}

// repairAll repairs the whole plan.
func (p *Planner) repairAll(now int64) error {
	r := repair{planner: p, audit: p.audit(p.since), now: now, outages: p.outages.times(), moveRecurrences: true}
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
	r := repair{planner: p, audit: p.audit(min(p.since, during.Start)), now: now, outages: []Span{during}}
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
		if !r.fits(b) && !r.giveWay(b) && r.mayMove(b) {
			r.move(b)
		}
	}
	return r.err
}

// fits reports whether b, which is in the plan, breaks no limit. After an error
// everything is said to fit, so that the repair ends quickly.
func (r *repair) fits(b *Booking) bool {
	if r.err != nil {
		return true
	}
	found := r.audit.booking(b)
	if found != nil && found.reason == SearchLimit {
		r.err = errTooIntricate
	}
	return found == nil
}

// giveWay has b, which is in the plan, skip the occurrences that outages leave no
// room for. If that is not enough it evicts b. It reports whether b is still booked.
func (r *repair) giveWay(b *Booking) bool {
	if b.Request.Period > 0 && len(r.outages) > 0 {
		if lesser := r.skipOverloaded(b); lesser != b && len(lesser.parts) > 0 {
			r.planner.put(b.ID, lesser)
			if r.fits(lesser) {
				return true
			}
		}
	}
	r.planner.put(b.ID, nil)
	return false
}
