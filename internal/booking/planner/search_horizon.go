package planner

import "github.com/allot/allot/internal/booking/timeline"

// The first horizon is so many times as long as the stages one after another, and
// each later one is so many times as long as the last.
const (
	firstHorizon  = 32
	horizonGrowth = 4
)

// placeAll places all of stages. It looks a short way ahead first, and further
// only if it must, so that a window of years costs no more than it has to.
func (s *search) placeAll(interpreter Interpreter, stages []*stage) ([]Run, *Refusal) {
	if len(stages) == 1 && interpreter != NoGap {
		interpreter = Ordered
	}
	job := &s.draft.job
	job.interpreter, job.stages = interpreter, stages
	var least, sum int64
	for _, st := range stages {
		least = interpreter.combine(least, st.length)
		sum += st.length
	}
	if least > job.window.Length() {
		return nil, Refuse(WindowTooShort, "rounded up to the step, the work takes at least %s, and %s of the window is left",
			lengthText(least), lengthText(job.window.Length())).In(job.onlyStage(), "")
	}
	horizon, arrival := times(sum, firstHorizon), job.window.Start
	if start := s.pastBacklog(horizon); start > arrival {
		job.window.Start = start
		runs, refusal := s.widen(horizon)
		job.window.Start = arrival
		if refusal == nil {
			return runs, nil
		}
	}
	return s.widen(horizon)
}

// pastBacklog returns a time shortly before a gang of each stage first fits, if
// that is more than a horizon ahead, and else the start of the window. Skipping
// to it costs far less than a search.
func (s *search) pastBacklog(horizon int64) int64 {
	window := s.draft.job.window
	if horizon >= window.Length() || s.staysEarly() && len(s.draft.job.stages) > 1 {
		return window.Start
	}
	first, limit := window.Start, make([]int64, len(s.space.capacity))
	for _, st := range s.draft.job.stages {
		for dim, capacity := range s.space.capacity {
			limit[dim] = capacity - st.gang[dim]
		}
		start, found := s.reader.total.FirstFit(timeline.Span{Start: first, End: window.End + st.length}, st.length, limit)
		if !found {
			return window.Start
		}
		first = start
		// Recurrences may fill the gaps that the other bookings leave. To skip those too
		// would only shorten the way to the earliest placement, but could change another.
		if total := s.reader.total; total.Repeats() && s.staysEarly() && !s.draft.average.applies && s.draft.job.repeat.Period == 0 {
			first = total.PastBacklog(timeline.Span{Start: first, End: window.End}, st.length, limit)
		}
	}
	if first < window.Start+horizon || first >= window.End {
		return window.Start
	}
	return first - horizon/4
}

// widen searches ever longer horizons.
func (s *search) widen(horizon int64) ([]Run, *Refusal) {
	window := s.draft.job.window
	triedOneGang := false
	for ; ; horizon *= horizonGrowth {
		isLast := horizon >= window.Length()
		s.gaveUp, s.draft.average.passedIn = false, -1
		if !triedOneGang && horizon/horizonGrowth > s.config.MaxPeriod && s.reader.total.Repeats() {
			triedOneGang = true
			if refusal := s.refuseUnlessOneGangFits(); refusal != nil {
				return nil, refusal
			}
		}
		if !s.reader.read(&s.room, window.Start+min(horizon, window.Length())) {
			return nil, Refuse(SearchLimit, "the bookings change too often within the window to search it all")
		}
		if s.find(isLast) {
			return s.finish(), nil
		}
		if isLast {
			return nil, s.explain()
		}
	}
}

// refuseUnlessOneGangFits refuses the stages if the whole window lacks room for
// even one gang of each. That takes few cycles of the recurrences to show, where
// all the gangs would take many.
func (s *search) refuseUnlessOneGangFits() *Refusal {
	gangs := make([]int64, len(s.draft.job.stages))
	for i, st := range s.draft.job.stages {
		gangs[i] = st.gangs
		st.gangs = 1
	}
	defer func() {
		for i, st := range s.draft.job.stages {
			st.gangs = gangs[i]
		}
	}()
	if !s.reader.read(&s.room, s.draft.job.window.End) {
		return nil
	}
	s.draft.budget = searchBudget
	_, fits := s.placer.packLoosely(&s.draft, &s.room.allowed)
	if fits || s.draft.budget.Spent() {
		return nil
	}
	return s.explain()
}
