package planner

import (
	"iter"

	"github.com/allot/allot/internal/booking/timeline"
)

const (
	// scarceLevel is the share of capacity above which a resource is scarce.
	scarceLevel = 0.5
	// mostWaves bounds the shapes that are tried: a stage in one wave, in two, and so on.
	mostWaves = 3
)

// A settler improves a legal placement.
//
// Which placement a request gets decides how many later ones fit. Those have
// windows of their own, and are refused where the plan peaks. So a placement is
// moved toward the times of least load: it is given the least integral of the
// squared load. Where nothing is scarce there is no cost, so there work stays
// early and packed, and leaves whole stretches free for large gangs.
type settler struct {
	draft    *draft
	room     *timeline.Steps
	times    []int64 // times are where the load changes.
	bestCost float64

	*settlerMemory
}

// settlerMemory is the arrays that one settler after another fills anew.
type settlerMemory struct {
	// levels has, for the step from each of times, the largest share of capacity
	// that is booked of a resource that the job needs.
	levels     []float64
	best       []Run
	rest       timeline.Steps
	stageRooms []gangRoom
	stageRoom  gangRoom
}

// settle replaces the placement in the draft with the cheapest that it finds in
// room, given everyone's load over the same horizon.
func settle(d *draft, room, load *timeline.Steps, capacity []int64, memory *settlerMemory) {
	s := settler{draft: d, room: room, times: load.Times, settlerMemory: memory}
	s.setLevels(load, capacity)
	s.best = append(s.best[:0], s.draft.runs...)
	s.bestCost = s.cost(s.best)
	interpreter := s.draft.job.interpreter
	if interpreter == NoGap || interpreter == Ordered && len(s.draft.job.stages) > 1 {
		s.settleChain()
	}
	for _, st := range s.draft.job.stages {
		if interpreter != NoGap && s.worthTrying() {
			s.settleStage(st)
		}
	}
	s.draft.runs, s.best = s.best, s.draft.runs
}

func (s *settler) worthTrying() bool { return s.bestCost > 0 && !s.draft.budget.Spent() }

func (s *settler) setLevels(load *timeline.Steps, capacity []int64) {
	s.levels = append(s.levels[:0], make([]float64, load.Len())...)
	for dim, amount := range capacity {
		if !s.draft.job.needs(dim) {
			continue
		}
		for i := range s.levels {
			s.levels[i] = max(s.levels[i], float64(load.Value(i)[dim])/float64(amount))
		}
	}
}

// cost returns how much runs add to the integral of the squared level. Products
// are converted so that no processor fuses them, and all agree on the result.
func (s *settler) cost(runs []Run) (cost float64) {
	span := s.draft.job.span(runs)
	now, step := span.Start, timeline.Index(s.times, span.Start)
	for now < span.End && s.draft.budget.Spend(1+len(runs)/4) {
		share, until := s.shareAt(runs, now, span.End)
		for now < until {
			next := min(until, s.times[step+1])
			if after := s.levels[step] + share; after > scarceLevel {
				before := max(s.levels[step], scarceLevel)
				cost += float64((after - before) * (after + before) * float64(next-now))
			}
			now = next
			if now == s.times[step+1] {
				step++
			}
		}
	}
	return cost
}

// shareAt returns the share of capacity that runs hold now, and until when they
// do, which is at most end.
func (s *settler) shareAt(runs []Run, now, end int64) (share float64, until int64) {
	until = end
	for _, run := range runs {
		st := &s.draft.job.all[run.Stage]
		if run.Start > now {
			until = min(until, run.Start)
		} else if runEnd := run.end(st.length); runEnd > now {
			share += float64(st.share * float64(run.Gangs))
			until = min(until, runEnd)
		}
	}
	return share, until
}

// consider keeps the draft, which costs so much, if it is the best yet.
func (s *settler) consider(cost float64) {
	if cost < s.bestCost*(1-1e-9) && !s.draft.budget.Spent() && s.draft.averageAllows(s.draft.runs) {
		s.best = append(s.best[:0], s.draft.runs...)
		s.bestCost = cost
	}
}

// starts yields the times of span that are worth packing from in a direction: its
// first, and those at which the level falls.
func (s *settler) starts(dir direction, span timeline.Span) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		first := span.Start
		if dir == backward {
			first = span.End
		}
		if !yield(first) {
			return
		}
		for i := timeline.Index(s.times, span.Start) + 1; i < len(s.levels) && s.times[i] < span.End && s.worthTrying(); i++ {
			falls := (s.levels[i] < s.levels[i-1]) == (dir == forward)
			if falls && !yield(s.times[i]) {
				return
			}
		}
	}
}

func (s *settler) horizon() timeline.Span {
	return timeline.Span{Start: s.room.Start(), End: s.room.End()}
}

// settleChain tries the stages back to back, with one of them starting where the
// level falls, or ending where it rises.
func (s *settler) settleChain() {
	s.stageRooms = resized(s.stageRooms, len(s.draft.job.stages))
	for i, st := range s.draft.job.stages {
		s.stageRooms[i].measure(st, s.room)
	}
	for i := range s.draft.job.stages {
		s.tryChains(i, forward)
		s.tryChains(i+1, backward) // Stage i ends where the next one starts.
	}
}

func (s *settler) tryChains(starting int, dir direction) {
	for start := range s.starts(dir, s.horizon()) {
		if s.worthTrying() && s.draft.buildChain(s.stageRooms, starting, start, false) {
			s.consider(s.cost(s.draft.runs))
		}
	}
}

// settleStage tries other places for one stage, while the others stay.
func (s *settler) settleStage(st *stage) {
	draft := s.draft
	span := s.keepOtherStages(st)
	others := len(draft.runs)

	// Stages in order do not overlap, so each has a room and a cost of its own.
	room, firstPriced, othersCost := s.room, others, 0.0
	if s.draft.job.interpreter == All {
		draft.subtract(&s.rest, s.room, draft.runs)
		room, firstPriced = &s.rest, 0
	} else {
		othersCost = s.cost(draft.runs)
	}
	s.stageRoom.measure(st, room)
	for p, dir := range s.packings(&s.stageRoom, span) {
		draft.keep(others)
		if _, ok := draft.pack(p); ok {
			st.toRealTime(draft.runs[others:], dir)
			s.consider(othersCost + s.cost(draft.runs[firstPriced:]))
		}
	}
}

// keepOtherStages makes the draft the best placement without one stage, and
// returns the time in which that stage may lie.
func (s *settler) keepOtherStages(st *stage) timeline.Span {
	span := s.horizon()
	s.draft.keep(0)
	for _, run := range s.best {
		if run.Stage == st.index {
			continue
		}
		s.draft.runs = append(s.draft.runs, run)
		if s.draft.job.interpreter != Ordered {
			continue
		}
		if run.Stage < st.index {
			span.Start = max(span.Start, s.draft.job.piece(run).End)
		} else {
			span.End = min(span.End, run.Start)
		}
	}
	return span
}

// packings yields ways to pack a stage into span: from each start, at each width.
func (s *settler) packings(stageRoom *gangRoom, span timeline.Span) iter.Seq2[packing, direction] {
	st := stageRoom.stage
	return func(yield func(packing, direction) bool) {
		for waves := int64(1); waves <= min(mostWaves, st.gangs, span.Length()/st.length); waves++ {
			for _, dir := range directions {
				for start := range s.starts(dir, span) {
					p := stageRoom.packing(dir, start*int64(dir))
					p.to = max(span.Start*int64(dir), span.End*int64(dir))
					p.width = (st.gangs + waves - 1) / waves
					if s.worthTrying() && p.to-p.from >= waves*st.length && !yield(p, dir) {
						return
					}
				}
			}
		}
	}
}
