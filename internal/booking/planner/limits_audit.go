package planner

import (
	"cmp"
	"math"
	"slices"

	"github.com/allot/allot/internal/booking/timeline"
)

// auditBudget bounds the check of one booking against the rest.
const auditBudget = 16 * readBudget

// An audit checks bookings that have been added to a planner. A booking breaks a
// limit if it holds a resource while that is past the limit, from some time on.
// Each check returns the breach that it finds, or nil. One that runs out of
// budget is a breach too, with the reason SearchLimit.
type audit struct {
	planner *Planner
	since   int64
	budget  timeline.Budget
	limit   []int64 // limit is working memory.
}

// A breach names a limit that is passed, as the reason for a refusal.
type breach struct {
	reason string
	dim    int
}

func (p *Planner) audit(since int64) *audit {
	return &audit{planner: p, since: since, budget: auditBudget, limit: make([]int64, len(p.space.names))}
}

// refusal says what the breach means for a change that was asked for.
func (p *Planner) refusal(found *breach) *Refusal {
	if found.reason == SearchLimit {
		return Refuse(SearchLimit, "the recurrences are too intricate to check")
	}
	name := p.space.names[found.dim]
	switch found.reason {
	case UserPeak:
		return Refuse(UserPeak, peakText, name).In(-1, name)
	case UserAverage:
		return Refuse(UserAverage, averageText, name, lengthText(p.config.UserWindow)).In(-1, name)
	}
	return Refuse(NoRoom, "too little %q is free", name).In(-1, name)
}

// booking checks every limit, with a budget of its own.
func (a *audit) booking(b *Booking) *breach {
	if found := a.bookingAtOnce(b); found != nil || !a.planner.config.limitsAverage() {
		return found
	}
	for _, part := range b.parts {
		if found := a.average(b.User, part.Pieces, part.Repeat); found != nil {
			return found
		}
	}
	return nil
}

// bookingAtOnce checks the capacity and the user's peak, with a budget of its own.
func (a *audit) bookingAtOnce(b *Booking) *breach {
	a.budget = auditBudget
	for _, part := range b.parts {
		if found := a.atOnce(b.User, part.Pieces, 0, part.Repeat); found != nil {
			return found
		}
	}
	return nil
}

// atOnce checks the capacity and the user's peak, for pieces that lie shift later.
func (a *audit) atOnce(user string, pieces []timeline.Piece, shift int64, repeat timeline.Repeat) *breach {
	p := a.planner
	used := p.users[user]
	for _, piece := range pieces {
		piece.Start, piece.End = piece.Start+shift, piece.End+shift
		if found := a.under(NoRoom, p.total, p.space.capacity, piece, repeat); found != nil {
			return found
		}
		if used == nil {
			continue
		}
		if found := a.under(UserPeak, used, p.space.peak, piece, repeat); found != nil {
			return found
		}
	}
	return nil
}

// under checks that a sum stays within limit while piece is held, in the
// dimensions that it holds.
func (a *audit) under(reason string, sum *timeline.Timeline, limit []int64, piece timeline.Piece, repeat timeline.Repeat) *breach {
	for dim, amount := range piece.Unit {
		a.limit[dim] = limit[dim]
		if amount == 0 {
			a.limit[dim] = math.MaxInt64
		}
	}
	return a.verdict(reason, sum.Above(a.limit, piece.Span(), repeat, a.since, &a.budget))
}

// average checks the user's average over the intervals that meet pieces.
func (a *audit) average(user string, pieces []timeline.Piece, repeat timeline.Repeat) *breach {
	passedIn := -1
	for _, piece := range pieces {
		within := a.planner.users[user].Excesses(a.planner.space.window, piece, repeat, a.since, &a.budget, func(excess timeline.Excess) bool {
			passedIn = excess.Dim
			return false
		})
		if !within {
			break
		}
	}
	return a.verdict(UserAverage, passedIn)
}

// verdict turns a dimension in which a limit is passed, or -1, into the answer.
func (a *audit) verdict(reason string, dim int) *breach {
	switch {
	case dim >= 0:
		return &breach{reason, dim}
	case a.budget.Spent():
		return &breach{reason: SearchLimit}
	}
	return nil
}

// userAverage checks one user's average for all of that user's bookings. Those
// that happen once are checked together, since they meet the same intervals.
func (a *audit) userAverage(user string, bookings []*Booking) *breach {
	var once []timeline.Piece
	for _, b := range bookings {
		for _, part := range b.parts {
			if part.Period == 0 {
				once = append(once, part.Pieces...)
				continue
			}
			a.budget = auditBudget
			if found := a.average(user, part.Pieces, part.Repeat); found != nil {
				return found
			}
		}
	}
	slices.SortFunc(once, func(x, y timeline.Piece) int { return cmp.Compare(x.Start, y.Start) })
	for dim := range a.limit {
		for _, piece := range a.timesHeld(once, dim) {
			a.budget = auditBudget
			if found := a.average(user, []timeline.Piece{piece}, timeline.Once); found != nil {
				return found
			}
		}
	}
	return nil
}

// timesHeld returns few pieces of one dimension that meet the same intervals as
// those of the sorted pieces that hold it.
func (a *audit) timesHeld(pieces []timeline.Piece, dim int) []timeline.Piece {
	unit := make([]int64, len(a.limit))
	unit[dim] = 1
	var held []timeline.Piece
	for _, piece := range pieces {
		if piece.Unit[dim] > 0 && piece.End > a.since {
			held = append(held, timeline.Piece{Start: piece.Start, End: piece.End, Unit: unit})
		}
	}
	if len(held) == 0 {
		return nil
	}
	window := a.planner.config.UserWindow
	return joinNeighbours(held, window, 2*window)
}

// overflows reports whether a sum would pass 64 bits if a load were added, which
// a timeline cannot hold. It also says so if it cannot tell.
func (p *Planner) overflows(load *timeline.Load) bool {
	bound := p.total.Ceiling(load.Life())
	for _, piece := range load.Pieces {
		for dim, amount := range piece.Unit {
			bound[dim] = timeline.AddCapped(bound[dim], times(amount, piece.Count))
		}
	}
	if !slices.Contains(bound, math.MaxInt64) {
		return false
	}
	budget, limit := timeline.Budget(auditBudget), make([]int64, len(bound))
	for _, piece := range load.Pieces {
		for dim, amount := range piece.Unit {
			limit[dim] = math.MaxInt64 - amount*piece.Count
		}
		if p.total.Above(limit, piece.Span(), load.Repeat, -MaxTime, &budget) >= 0 || budget.Spent() {
			return true
		}
		onTrial := timeline.NewLoad([]timeline.Piece{piece}, load.Repeat)
		p.total.Add(onTrial)
		defer p.total.Remove(onTrial)
	}
	return false
}

// bookingOverflows is overflows for a booking that has not been added.
func (p *Planner) bookingOverflows(b *Booking) bool {
	return slices.ContainsFunc(b.parts, func(part part) bool { return p.overflows(part.Load) })
}
