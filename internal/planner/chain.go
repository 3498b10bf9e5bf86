package planner

import (
	"iter"

	"github.com/allot/allot/internal/timeline"
)

// chain places the stages back to back, in the lanes that possible measured.
//
// A chain that fits can slide earlier until some stage starts where its lanes
// change. So each such time is tried as a pivot: that stage and the later ones
// are packed forward from it, and the earlier ones backward.
func (s *search) chain() bool {
	for _, stretch := range []bool{false, true} {
		s.best = s.best[:0]
		for i, st := range s.stages {
			for t := range s.pivots(st) {
				if s.chainAt(i, t, stretch) && s.allowed(s.runs) {
					if _, end := s.span(s.runs); len(s.best) == 0 || float64(end) < s.bestCost {
						s.best, s.bestCost = append(s.best[:0], s.runs...), float64(end)
					}
					break
				}
			}
		}
		if len(s.best) > 0 {
			s.runs, s.best = s.best, s.runs
			return true
		}
	}
	return false
}

// probes is how many more pivots are spread over the horizon when the user's
// average, which the lanes do not show, may decide.
const probes = 32

// pivots yields, in order, the times at which a chain might start stage st.
func (s *search) pivots(st *stage) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		l := &st.lanes
		stride := int64(timeline.Forever)
		if s.config.averaged() {
			stride = s.config.round((l.End()-l.Times[0])/probes + 1)
		}
		for i, lanes := range l.Values {
			for t := l.Times[i]; lanes > 0 && t < l.Times[i+1]; t += stride {
				if !s.budget.Spend(1) || !yield(t) {
					return
				}
			}
		}
		if s.config.averaged() && st == s.stages[len(s.stages)-1] {
			yield(l.End() - st.length)
		}
	}
}

// chainAt makes s.runs a chain in which stage i starts at t.
func (s *search) chainAt(i int, t int64, stretch bool) bool {
	s.runs = s.runs[:0]
	return s.link(i, forward, t, stretch) && s.link(i-1, backward, -t, stretch)
}

// link packs stage i without a hole from t, then the stages beyond it in
// direction dir. With stretch, a stage may last longer than it needs to, so as
// to carry the chain over a time at which the next one has no room.
func (s *search) link(i int, dir direction, t int64, stretch bool) bool {
	if i < 0 || i == len(s.stages) {
		return true
	}
	st, next, mark := s.stages[i], i+int(dir), len(s.runs)
	p := st.packing(dir, t)
	p.solid = true
	end, ok := s.pack(st, p)
	if !ok {
		return false
	}
	for longest := t + min(times(st.gangs, st.length), p.to-t); ; {
		st.turn(s.runs[mark:], dir)
		if ok && s.link(next, dir, end, stretch) {
			return true
		}
		s.runs = s.runs[:mark]
		if !stretch || end >= longest || s.budget.Spent() {
			return false
		}
		changes := s.stages[next].lanesFor(dir).Times
		end = min(changes[timeline.Index(changes, end)+1], longest)
		ok = s.bridge(st, p, end)
	}
}

// bridge appends a placement of st that lasts from p.from until end exactly. A
// single file of gangs covers that time, and the rest are packed beside it.
func (s *search) bridge(st *stage, p packing, end int64) bool {
	waves, over := (end-p.from)/st.length, (end-p.from)%st.length
	file := []Run{{st.index, p.from, 1, waves}, {st.index, end - st.length, 1, 1}}
	if over == 0 {
		file = file[:1]
	}
	s.pieces = s.pieces[:0]
	for _, run := range file {
		s.pieces, p.gangs = append(s.pieces, run.piece(oneLane, st.length)), p.gangs-run.Waves
	}
	s.adder.Add(&s.scratch, p.lanes, s.pieces, -1)
	s.budget.Spend(s.scratch.Len())
	for _, lanes := range s.scratch.Values {
		if lanes < 0 {
			return false
		}
	}
	if p.lanes, p.to, p.solid = &s.scratch, end, false; p.gangs > 0 {
		if _, ok := s.pack(st, p); !ok {
			return false
		}
	}
	s.runs = append(s.runs, file...)
	return true
}

var oneLane = []int64{1}
