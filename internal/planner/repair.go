package planner

import (
	"cmp"
	"errors"
	"slices"

	"github.com/allot/allot/internal/quantity"
	"github.com/allot/allot/internal/timeline"
)

// A Change is what a new capacity did to one booking. After is nil if the
// booking was evicted.
type Change struct{ Before, After *Booking }

// checkBudget bounds the check of one booking against the rest.
const checkBudget = 16 * readBudget

var errTooIntricate = errors.New("the recurrences are too intricate to check against a new capacity")

// WithCapacity returns a planner with another capacity from now on, and the
// bookings that had to change, oldest first. It leaves p as it is.
func (p *Planner) WithCapacity(capacity quantity.Vector, now int64) (*Planner, []Change, error) {
	config, before := p.config, p.Bookings()
	config.Capacity = capacity
	q, err := newPlanner(config, now, before)
	if err != nil {
		return nil, nil, err
	}
	q.accepted = p.accepted
	for _, b := range before {
		q.add(q.bind(*b))
	}
	r := repair{Planner: q, now: now}
	if r.run(); r.failed {
		return nil, nil, errTooIntricate
	}
	var changes []Change
	for _, b := range before {
		if after := q.bookings[b.ID]; after == nil || !slices.Equal(after.Runs, b.Runs) {
			changes = append(changes, Change{b, after})
		}
	}
	return q, changes, nil
}

// A repair brings a planner within its limits.
type repair struct {
	*Planner
	now    int64
	failed bool // a check ran out of budget
}

func (r *repair) run() {
	suspects := slices.DeleteFunc(r.Bookings(), r.fits)
	slices.SortFunc(suspects, func(a, b *Booking) int { // least important first
		return cmp.Or(cmp.Compare(b.Request.Priority, a.Request.Priority), cmp.Compare(b.age, a.age))
	})
	suspects = slices.DeleteFunc(suspects, func(b *Booking) bool {
		if r.fits(b) {
			return true
		}
		if r.remove(b); r.move(b) {
			return true
		}
		r.add(b)
		return false
	})
	var evicted []*Booking
	for _, b := range suspects {
		if !r.fits(b) {
			r.remove(b)
			evicted = append(evicted, b)
		}
	}
	// A large eviction may have made a smaller one needless.
	for _, b := range slices.Backward(evicted) {
		if r.add(b); !r.fits(b) {
			r.remove(b)
			r.move(b)
		}
	}
}

func (r *repair) fits(b *Booking) bool {
	budget := timeline.Budget(checkBudget)
	ok := r.failed || r.within(b, &budget)
	r.failed = r.failed || budget.Spent()
	return ok
}

// move adds b, which was removed, in a new place, if it has not started and there is one.
func (r *repair) move(b *Booking) bool {
	if b.load.Start < r.now {
		return false
	}
	runs, refusal := r.place(b.User, &b.Request, r.now, true)
	if refusal != nil {
		return false
	}
	moved := *b
	moved.Runs = runs
	r.add(r.bind(moved))
	return true
}

// within reports whether b, which has been added, holds nothing of a resource
// while that is past a limit, since the capacity was set.
func (p *Planner) within(b *Booking, budget *timeline.Budget) bool {
	used, never := p.users[b.User], func(timeline.Excess) bool { return false }
	for _, piece := range b.load.Pieces {
		if !p.under(p.total, p.space.capacity, piece, b.load.Repeat, budget) ||
			used != nil && !p.under(used, p.space.peak, piece, b.load.Repeat, budget) ||
			p.config.averaged() && !used.Excesses(p.space.window, piece, b.load.Repeat, p.since, budget, never) {
			return false
		}
	}
	return true
}

func (p *Planner) under(load *timeline.Timeline, limit []int64, piece timeline.Piece, r timeline.Repeat, budget *timeline.Budget) bool {
	peak := &p.search.scratch
	if !load.Peak(peak, piece.Start, piece.End, r, p.since, budget) {
		return false
	}
	for i, amount := range peak.Values {
		// A sum that has wrapped around is past any limit too.
		if d := i % len(limit); piece.Unit[d] > 0 && uint64(amount) > uint64(limit[d]) {
			return false
		}
	}
	return true
}
