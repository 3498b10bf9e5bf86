package planner

// place places all of stages. It looks a short way ahead first, and further only
// if it must, so that a window of years costs no more than it has to.
func (s *search) place(interpreter Interpreter, stages []*stage) ([]Run, *Refusal) {
	if len(stages) == 1 && interpreter != NoGap {
		interpreter = Ordered
	}
	s.interpreter, s.stages = interpreter, stages
	var least, sum int64
	for _, st := range stages {
		least, sum = interpreter.combine(least, st.length), sum+st.length
	}
	if least > s.to-s.from {
		return nil, Refuse(WindowTooShort, "rounded up to the step, the work takes at least %s, and %s of the window is left",
			lengthText(least), lengthText(s.to-s.from)).In(s.onlyStage(), "")
	}
	ahead, from := times(sum, 32), s.from
	if s.from = s.pastBacklog(ahead); s.from > from {
		runs, refusal := s.widen(ahead)
		if s.from = from; refusal == nil {
			return runs, nil
		}
	}
	return s.widen(ahead)
}

// pastBacklog returns a time shortly before a gang of each stage first fits, if
// that is more than a horizon ahead. Skimming to it costs far less than a search.
func (s *search) pastBacklog(ahead int64) int64 {
	if ahead >= s.to-s.from || s.config.Earliest && len(s.stages) > 1 {
		return s.from
	}
	first, most := s.from, make([]int64, len(s.space.capacity))
	for _, st := range s.stages {
		for d, capacity := range s.space.capacity {
			most[d] = capacity - st.gang[d]
		}
		first = s.total.FirstFit(first, s.to, st.length, most)
	}
	if first < s.from+ahead || first >= s.to {
		return s.from
	}
	return first - ahead/4
}

// widen searches ever longer horizons.
func (s *search) widen(ahead int64) ([]Run, *Refusal) {
	for probed := false; ; ahead *= 4 {
		last := ahead >= s.to-s.from
		s.gaveUp, s.overAverage = false, -1
		if !probed && ahead/4 > s.config.MaxPeriod && s.total.Repeats() {
			probed = true
			if refusal := s.neverFits(); refusal != nil {
				return nil, refusal
			}
		}
		if !s.look(s.from + min(ahead, s.to-s.from)) {
			return nil, Refuse(SearchLimit, "the bookings change too often within the window to search it all")
		}
		if s.find(last) {
			return s.finish(), nil
		}
		if last {
			return nil, s.explain()
		}
	}
}

// neverFits refuses the stages if the whole window lacks room for even one gang
// of each. That takes few cycles of the recurrences to show, where all the
// gangs would take many.
func (s *search) neverFits() *Refusal {
	gangs := make([]int64, len(s.stages))
	for i, st := range s.stages {
		gangs[i], st.gangs = st.gangs, 1
	}
	defer func() {
		for i, st := range s.stages {
			st.gangs = gangs[i]
		}
	}()
	if s.budget = searchBudget; s.look(s.to) && !s.possible(&s.room) && !s.budget.Spent() {
		return s.explain()
	}
	return nil
}

// onlyStage returns the index of the stage being placed, or -1 if there are several.
func (s *search) onlyStage() int {
	if len(s.stages) > 1 {
		return -1
	}
	return s.stages[0].index
}
