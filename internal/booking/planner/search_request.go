package planner

import (
	"sort"

	"github.com/allot/allot/internal/booking/timeline"
)

// place validates a request, and finds runs for it.
func (p *Planner) place(user string, request *Request, now int64, wants wants) ([]Run, *Refusal) {
	if refusal := p.config.validate(request, now); refusal != nil {
		return nil, refusal
	}
	q := query{user: user, request: request, window: request.window(), step: p.config.Step, wants: wants}
	q.window.Start = max(q.window.Start, now)
	if request.isOpen() && request.Period > 0 {
		return p.placeOpenRecurrence(q)
	}
	q.repeat = request.repeat(q.window.End)
	return p.ask(&q)
}

// placeOpenRecurrence places an open recurrence, in the first
// period from which every occurrence fits. One that starts a period later has
// only some of the same occurrences, so it fits if the earlier one does, and the
// first such period can be found by bisection.
func (p *Planner) placeOpenRecurrence(q query) ([]Run, *Refusal) {
	runs, refusal := p.placeInPeriod(q, 0)
	if refusal == nil || !refusal.isAboutRoom() {
		return runs, refusal
	}
	q.wants.reason = false
	fits := func(period int64) bool {
		_, refusal := p.placeInPeriod(q, period)
		return refusal == nil
	}
	lastPeriod := (q.window.Length() - q.request.leastLength(q.step)) / q.request.Period
	for refused := int64(0); refused < lastPeriod && p.changesAfter(q.user, q.window.Start+refused*q.request.Period); {
		tried := min(2*refused+1, lastPeriod)
		if fits(tried) {
			between := sort.Search(int(tried-refused-1), func(i int) bool { return fits(refused + 1 + int64(i)) })
			return p.placeInPeriod(q, refused+1+int64(between))
		}
		refused = tried
	}
	return nil, refusal
}

// changesAfter reports whether anything that a user's request from a time on has
// to allow for begins or ends later.
func (p *Planner) changesAfter(user string, from int64) bool {
	if used := p.users[user]; used != nil && used.NextChange(from-p.config.UserWindow) < timeline.Forever {
		return true
	}
	return p.total.NextChange(from) < timeline.Forever
}

// placeInPeriod places an open recurrence so that it starts in
// the given period, counted from the start of the query's window.
func (p *Planner) placeInPeriod(q query, period int64) ([]Run, *Refusal) {
	request, latestEnd := q.request, q.window.End
	length := request.leastLength(q.step)
	start := q.window.Start + period*request.Period
	// If the work ends later than this, its last occurrence may be dropped.
	q.repeat = request.repeat(min(start+length, latestEnd))

	// Work may run over into the next period, as long as it does not meet itself.
	q.window = timeline.Span{Start: start, End: min(start+request.Period+length, latestEnd)}
	runs, refusal := p.ask(&q)
	if refusal != nil || p.config.span(request, runs).Length() <= request.Period {
		return runs, refusal
	}
	q.window.End = min(start+request.Period, latestEnd)
	return p.ask(&q)
}
