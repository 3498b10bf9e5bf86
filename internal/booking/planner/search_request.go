package planner

import (
	"cmp"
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
		if next := request.nextArrival(now); next < q.window.End {
			q.window.Start = next
		}
		return p.placeOpenRecurrence(q)
	}
	return p.placeRepeating(q, q.window.End, func(int64) int64 { return q.window.End })
}

// placeRepeating asks a query with the repeat of its request. firstDeadline says
// when the first window closes, for work that may start from a time on.
func (p *Planner) placeRepeating(q query, startBefore int64, firstDeadline func(start int64) int64) ([]Run, *Refusal) {
	if q.request.Zone != nil {
		return p.placeInZone(q, startBefore, firstDeadline)
	}
	q.repeat = q.request.repeat(q.window.Start, firstDeadline(q.window.Start))
	return p.ask(&q)
}

// placeInZone places a recurrence that follows a zone's clocks, as early as it
// fits. How far apart its occurrences are depends on when it starts, so each
// stretch of starts that are alike in that gets a search of its own.
func (p *Planner) placeInZone(q query, startBefore int64, firstDeadline func(start int64) int64) ([]Run, *Refusal) {
	request, early := q.request, *q.request
	early.Earliest = true
	q.request = &early
	var firstRefusal *Refusal
	for _, starts := range request.Zone.AlikeStarts(Span{Start: q.window.Start, End: startBefore}, request.Period, request.Days) {
		q.window.Start = starts.Start
		q.repeat = request.repeat(starts.Start, firstDeadline(starts.Start))
		runs, refusal := p.ask(&q)
		if refusal == nil && runs[0].Start >= starts.End {
			refusal = Refuse(NoRoom, "too little is free at any time at which the repeat could start")
		}
		if refusal == nil {
			refusal = checkGaps(q.repeat, p.config.span(request, runs))
		}
		if refusal == nil {
			return runs, nil
		}
		firstRefusal = cmp.Or(firstRefusal, refusal)
	}
	return nil, cmp.Or(firstRefusal, Refuse(WindowTooShort, "what is left of the window has none of the days of the week"))
}

// checkGaps refuses a recurrence of which one occurrence would run into the next.
func checkGaps(repeat timeline.Repeat, first Span) *Refusal {
	if gap := repeat.ShortestGap(); repeat.Period > 0 && first.Length() > gap {
		return Refuse(WindowOverPeriod, "the work takes %s, and some occurrences start only %s apart", lengthText(first.Length()), lengthText(gap))
	}
	return nil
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
	firstDeadline := func(start int64) int64 { return min(start+length, latestEnd) }
	startBefore := min(start+request.Period, latestEnd)

	// Work may run over into the next period, as long as it does not meet itself.
	q.window = timeline.Span{Start: start, End: min(start+request.Period+length, latestEnd)}
	runs, refusal := p.placeRepeating(q, startBefore, firstDeadline)
	if refusal != nil || p.config.span(request, runs).Length() <= request.Period {
		return runs, refusal
	}
	q.window.End = startBefore
	return p.placeRepeating(q, startBefore, firstDeadline)
}
