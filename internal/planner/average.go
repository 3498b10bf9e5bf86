package planner

import (
	"slices"
	"sort"

	"github.com/allot/allot/internal/timeline"
)

// The user's average is no part of the room, because what it allows at one time
// depends on what is taken at others. Runs are instead added to the user's
// timeline on trial, and checked there.

// holdCost is the budget that the trial of one run takes, besides its reading.
const holdCost = 24

// allowed reports whether runs keep the user within the average limit.
func (s *search) allowed(runs []Run) bool {
	if !s.config.averaged() {
		return true
	}
	defer s.release(len(s.held))
	return s.hold(nil, runs...)
}

// hold counts runs toward the user's average until they are released, unless
// that passes the limit. Then it tells report, if there is one, of each excess.
func (s *search) hold(report func(timeline.Excess), runs ...Run) bool {
	pieces := make([]timeline.Piece, len(runs))
	for i, run := range runs {
		pieces[i] = s.piece(run)
	}
	load := timeline.NewLoad(pieces, s.repeat)
	s.user.Add(load)
	s.held = append(s.held, load)
	ok := s.budget.Spend(holdCost * len(runs))
	pieces = s.cover(pieces)
	for i := 0; ok && i < len(pieces); i++ {
		ok = s.user.Excesses(s.space.window, pieces[i], s.repeat, s.from, &s.budget, func(e timeline.Excess) bool {
			if s.overAverage = e.Dim; report != nil {
				report(e)
			}
			return report != nil
		})
	}
	if !ok {
		s.release(len(s.held) - 1)
	}
	return ok
}

// cover returns fewer pieces that meet the same intervals of the user's window,
// by joining neighbours of one size.
func (s *search) cover(pieces []timeline.Piece) []timeline.Piece {
	out := []timeline.Piece{pieces[0]}
	for _, p := range pieces[1:] {
		last := &out[len(out)-1]
		if gap := max(p.Start-last.End, last.Start-p.End); gap < s.config.UserWindow && slices.Equal(p.Unit, last.Unit) {
			last.Start, last.End = min(last.Start, p.Start), max(last.End, p.End)
		} else {
			out = append(out, p)
		}
	}
	return out
}

// release undoes all but the first n holds.
func (s *search) release(n int) {
	for _, load := range s.held[n:] {
		s.user.Remove(load)
	}
	s.held = slices.Delete(s.held, n, len(s.held))
}

// keepSteady searches a room in which the user never holds more than the
// average allows, and then ever lower ones. That suits work that must not
// pause, or is too long to pace.
func (s *search) keepSteady() bool {
	s.limit(&s.lowered, s.space.steady)
	if s.possible(&s.lowered) && s.arrange(&s.lowered) {
		return true
	}
	for halvings := 1; ; halvings++ {
		s.lowered.Set(&s.room)
		for i, free := range s.lowered.Values {
			s.lowered.Values[i] = min(free, s.space.steady[i%len(s.space.steady)]>>halvings)
		}
		if !s.possible(&s.lowered) {
			return false
		}
		if s.arrange(&s.lowered) {
			return true
		}
	}
}

// pace starts each gang as early as the room and the user's average allow.
func (s *search) pace() bool {
	if s.interpreter == NoGap {
		return false
	}
	s.runs = s.runs[:0]
	from := s.from
	for _, st := range s.stages {
		if !s.paceStage(st, from) {
			return false
		}
		if s.interpreter == Ordered {
			_, from = s.span(s.runs)
		}
	}
	return true
}

// patience is how many times in a row pace waits no longer than it must. After
// that each wait is at least twice the one before.
const patience = 16

func (s *search) paceStage(st *stage, from int64) bool {
	for left, waits := st.gangs, 0; left > 0; {
		if waits == 0 {
			s.take(&s.rest, &s.room, s.runs)
			st.measure(&s.rest)
		}
		mark, p := len(s.runs), st.packing(forward, from)
		p.gangs = left
		if _, ok := s.pack(st, p); !ok {
			return false
		}
		run := s.runs[mark]
		s.runs, from = s.runs[:mark], run.Start
		if wait := s.wait(st, from); wait > 0 {
			waits++
			// The last start is worth a try before leaping past it.
			leap := min(int64(1)<<min(max(waits-patience, 0), 50), p.to-st.length-from)
			from += max(wait, leap)
			continue
		}
		run = s.trim(run)
		if run.Gangs == 0 || !s.hold(nil, run) {
			return false
		}
		s.runs, left, waits = append(s.runs, run), left-run.Gangs*run.Waves, 0
	}
	return true
}

// wait returns how long after t, at the least, the average lets a gang start.
func (s *search) wait(st *stage, t int64) (wait int64) {
	defer s.release(len(s.held))
	s.hold(func(e timeline.Excess) {
		// So much less of the gang must lie in the interval.
		g := st.gang[e.Dim]
		less := min(e.By.Add(timeline.AreaOf(g-1, 1)).Over(g), st.length)
		if s.repeat.Period == 0 {
			inside := min(t+st.length, e.End) - max(t, e.End-s.config.UserWindow)
			less = e.End - max(inside-less, 0) - t
		}
		wait = max(wait, less)
	}, Run{st.index, t, 1, 1})
	return wait
}

// trim cuts run to the most waves that the average allows, or else to the most
// gangs of its first wave.
func (s *search) trim(run Run) Run {
	most := func(field *int64) {
		*field = int64(sort.Search(int(*field), func(n int) bool {
			*field = int64(n) + 1
			return !s.allowed([]Run{run})
		}))
	}
	if most(&run.Waves); run.Waves == 0 {
		run.Waves = 1
		most(&run.Gangs)
	}
	return run
}
