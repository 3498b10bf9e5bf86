package planner

import (
	"github.com/allot/allot/internal/timeline"
)

// look reads the timelines from s.from until to, and works out the room.
func (s *search) look(to int64) bool {
	budget := timeline.Budget(readBudget)
	if !s.read(&s.booked, s.total, to, &budget) {
		return false
	}
	s.free.Left(s.space.capacity, &s.booked)
	if s.user == nil {
		s.room.Set(&s.free)
		return true
	}
	if !s.read(&s.used, s.user, to, &budget) {
		return false
	}
	s.limit(&s.room, s.space.peak)
	return true
}

// limit makes dst what is free, and keeps the user within most.
func (s *search) limit(dst *timeline.Steps, most []int64) {
	s.scratch.Left(most, &s.used)
	dst.Min(&s.free, &s.scratch)
}

// read makes dst the greatest load that any occurrence would meet.
//
// A long stretch in which only recurrences happen looks the same in every
// cycle. What fits in its middle fits near its start too, so the middle is not
// read, and counts as full.
func (s *search) read(dst *timeline.Steps, load *timeline.Timeline, to int64, budget *timeline.Budget) bool {
	if s.repeat.Period > 0 || !s.total.Repeats() || to-s.from <= s.config.MaxPeriod {
		return load.Peak(dst, s.from, to, s.repeat, s.from, budget)
	}
	dst.Reset(len(s.space.names), s.from)
	for t := s.from; t < to && budget.Spend(1); {
		until, cycle := s.total.Quiet(t)
		if s.user != nil {
			own, _ := s.user.Quiet(t)
			until = min(until, own)
		}
		until = min(until, to)
		if keep := s.serial(cycle); cycle > 1 && keep < (until-t)/4 {
			load.Read(dst, t+keep, budget)
			dst.Extend(until-keep, s.space.capacity)
		}
		t = until
	}
	return load.Read(dst, to, budget)
}

// serial returns how long the gangs take one at a time, if each waits a cycle,
// and for the user's average to recover.
func (s *search) serial(cycle int64) int64 {
	if s.config.averaged() {
		cycle += s.config.UserWindow
	}
	total := cycle
	for _, st := range s.stages {
		total += min(times(st.gangs, st.length+cycle), MaxTime)
	}
	return total
}

// take makes dst what runs leave of room.
func (s *search) take(dst, room *timeline.Steps, runs []Run) {
	s.pieces = s.pieces[:0]
	for _, run := range runs {
		s.pieces = append(s.pieces, s.piece(run))
	}
	s.adder.Add(dst, room, s.pieces, -1)
	s.budget.Spend(dst.Len())
}

func (s *search) piece(run Run) timeline.Piece {
	st := &s.all[run.Stage]
	return run.piece(st.gang, st.length)
}

// span returns when the first of runs starts and the last ends.
func (s *search) span(runs []Run) (start, end int64) {
	start, end = timeline.Forever, -timeline.Forever
	for _, run := range runs {
		start, end = min(start, run.Start), max(end, run.Start+run.Waves*s.all[run.Stage].length)
	}
	return start, end
}
