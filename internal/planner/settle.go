package planner

import (
	"iter"

	"github.com/allot/allot/internal/timeline"
)

// Which placement a request gets decides how many later ones fit. Those have
// windows of their own, and are refused where the plan peaks. So settle moves a
// placement toward the valleys: it lowers the integral of the squared load.
// Below the floor nothing is scarce, so there work stays early and packed, and
// leaves whole stretches free for large gangs.
const (
	floor  = 0.5 // of capacity
	widths = 3   // a stage is tried in one wave, and in up to so many
)

// settle replaces the placement in s.runs with the cheapest that it finds.
func (s *search) settle() {
	s.survey()
	s.best, s.bestCost = append(s.best[:0], s.runs...), s.cost(s.runs)
	if s.interpreter == NoGap || s.interpreter == Ordered && len(s.stages) > 1 {
		s.settleChain()
	}
	for _, st := range s.stages {
		if s.interpreter != NoGap && s.worthTrying() {
			s.settleStage(st)
		}
	}
	s.runs, s.best = s.best, s.runs
}

func (s *search) worthTrying() bool { return s.bestCost > 0 && !s.budget.Spent() }

// survey sets the level of each step of s.booked: the largest share of capacity
// that is booked, of the resources that the stages need.
func (s *search) survey() {
	s.levels = append(s.levels[:0], make([]float64, s.booked.Len())...)
	for d, capacity := range s.space.capacity {
		needed := false
		for _, st := range s.stages {
			needed = needed || st.gang[d] > 0
		}
		for i := 0; needed && i < len(s.levels); i++ {
			s.levels[i] = max(s.levels[i], float64(s.booked.Value(i)[d])/float64(capacity))
		}
	}
}

// cost returns how much runs add to the integral of the squared level. Products
// are converted so that no processor fuses them, and all agree on the result.
func (s *search) cost(runs []Run) (cost float64) {
	t, end := s.span(runs)
	for step := timeline.Index(s.booked.Times, t); t < end && s.budget.Spend(1+len(runs)/4); {
		own, until := 0.0, end
		for _, run := range runs {
			st := &s.all[run.Stage]
			if run.Start > t {
				until = min(until, run.Start)
			} else if stop := run.Start + run.Waves*st.length; stop > t {
				own, until = own+float64(st.share*float64(run.Gangs)), min(until, stop)
			}
		}
		for t < until {
			next := min(until, s.booked.Times[step+1])
			if before, after := s.levels[step], s.levels[step]+own; after > floor {
				before = max(before, floor)
				cost += float64((after - before) * (after + before) * float64(next-t))
			}
			if t = next; t == s.booked.Times[step+1] {
				step++
			}
		}
	}
	return cost
}

// offer keeps s.runs, which cost so much, if they are the best yet.
func (s *search) offer(cost float64) {
	if cost < s.bestCost*(1-1e-9) && !s.budget.Spent() && s.allowed(s.runs) {
		s.best, s.bestCost = append(s.best[:0], s.runs...), cost
	}
}

// edges yields the times from lo to hi at which a valley begins, going in
// direction dir: the first, and those at which the level falls.
func (s *search) edges(dir direction, lo, hi int64) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		first := lo
		if dir == backward {
			first = hi
		}
		ok, times := yield(first), s.booked.Times
		for i := timeline.Index(times, lo) + 1; ok && i < len(s.levels) && times[i] < hi && s.worthTrying(); i++ {
			if (s.levels[i] < s.levels[i-1]) == (dir == forward) {
				ok = yield(times[i])
			}
		}
	}
}

// settleChain tries the stages back to back, with one of them at a valley's edge.
func (s *search) settleChain() {
	for _, st := range s.stages {
		st.measure(&s.room)
	}
	for i := range s.stages {
		for dir, pivot := range []int{i, i + 1} { // the stage starts there, or ends there
			for t := range s.edges(directions[dir], s.from, s.room.End()) {
				if s.worthTrying() && s.chainAt(pivot, t, false) {
					s.offer(s.cost(s.runs))
				}
			}
		}
	}
}

// settleStage tries other places for one stage, while the others stay.
func (s *search) settleStage(st *stage) {
	lo, hi := s.from, s.room.End()
	s.runs = s.runs[:0]
	for _, run := range s.best {
		if run.Stage == st.index {
			continue
		}
		s.runs = append(s.runs, run)
		if s.interpreter == Ordered && run.Stage < st.index {
			lo = max(lo, s.piece(run).End)
		} else if s.interpreter == Ordered {
			hi = min(hi, run.Start)
		}
	}
	// Stages in order do not overlap, so each has a cost and lanes of its own.
	mark, room, priced, rest := len(s.runs), &s.room, len(s.runs), 0.0
	if s.interpreter == All {
		s.take(&s.rest, &s.room, s.runs)
		room, priced = &s.rest, 0
	} else {
		rest = s.cost(s.runs)
	}
	st.measure(room)
	for p, dir := range s.packings(st, lo, hi) {
		s.runs = s.runs[:mark]
		if _, ok := s.pack(st, p); ok {
			st.turn(s.runs[mark:], dir)
			s.offer(rest + s.cost(s.runs[priced:]))
		}
	}
}

// packings yields ways to pack st between lo and hi: from each valley's edge,
// at each width.
func (s *search) packings(st *stage, lo, hi int64) iter.Seq2[packing, direction] {
	return func(yield func(packing, direction) bool) {
		for waves := int64(1); waves <= min(widths, st.gangs, (hi-lo)/st.length); waves++ {
			for _, dir := range directions {
				for t := range s.edges(dir, lo, hi) {
					p := st.packing(dir, t*int64(dir))
					p.to, p.width = max(lo*int64(dir), hi*int64(dir)), (st.gangs+waves-1)/waves
					if s.worthTrying() && p.to-p.from >= waves*st.length && !yield(p, dir) {
						return
					}
				}
			}
		}
	}
}
