package planner

import (
	"cmp"
	"slices"
	"sync"

	"github.com/allot/allot/internal/booking/timeline"
)

// Budgets, in steps of a timeline visited or gangs tried. They count work and
// not time, so that the same calls always give the same plan.
const (
	searchBudget = 1 << 20 // Each way of searching one horizon gets this.
	settleBudget = 1 << 12 // Improving a placement gets this.
)

// A query is the input of a search.
type query struct {
	user    string
	request *Request
	window  timeline.Span // No part of the window is in the past.
	repeat  timeline.Repeat
	step    int64 // Durations are rounded up to a multiple of step.
	wants   wants
}

// wants says which parts of an answer are worth working out.
type wants struct {
	best   bool // best asks for a placement that is good, and not only legal.
	reason bool // reason asks for the true cause of a refusal.
}

// A search answers queries. It chooses what to look at and which way of placing
// to try next, and owns the memory that serves one query after another.
type search struct {
	config *Config
	space  *space
	wants  wants
	gaveUp bool // gaveUp says that a budget ran out in this horizon.

	job     job
	choices []*stage
	room    room
	draft   draft

	reader  roomReader
	average averageLimit
	chainer chainer
	placer  placer
	settler settler

	scratch timeline.Steps
}

// searches has those that are not in use, so that all plans share their memory.
var searches = sync.Pool{New: func() any { return newSearch() }}

// newSearch connects the parts of a search.
func newSearch() *search {
	s := &search{}
	s.draft = draft{job: &s.job}
	s.reader = roomReader{job: &s.job}
	s.average = averageLimit{job: &s.job, budget: &s.draft.budget}
	s.chainer = chainer{draft: &s.draft}
	s.placer = placer{job: &s.job, draft: &s.draft, average: &s.average, chainer: &s.chainer}
	s.settler = settler{job: &s.job, draft: &s.draft, average: &s.average, chainer: &s.chainer}
	return s
}

// turnTo makes the search look at one plan.
func (s *search) turnTo(config *Config, space *space, total *timeline.Timeline) {
	s.config, s.space = config, space
	s.reader.config, s.reader.space, s.reader.total = config, space, total
	s.average.applies, s.average.window = config.limitsAverage(), space.window
}

// isBloated reports whether a query has left unusually much memory behind.
func (s *search) isBloated() bool { return cap(s.room.booked.Times)+cap(s.draft.runs) > 1<<16 }

// answer returns the sorted runs of a placement, or why there is none. user is
// the sum of the user's bookings, or nil if no limit needs it.
func (s *search) answer(q *query, user *timeline.Timeline) ([]Run, *Refusal) {
	s.wants = q.wants
	s.reader.user, s.average.user = user, user
	s.job.set(q, s.space)
	s.choices = s.choices[:0]
	for i := range s.job.all {
		s.choices = append(s.choices, &s.job.all[i])
	}
	if q.request.Interpreter == Any {
		return s.placeAny(q.request)
	}
	return s.placeAll(q.request.Interpreter, s.choices)
}

// find leaves a legal placement in the draft. It tries the quick ways first, and
// the thorough ones only in the last horizon.
func (s *search) find(isLast bool) bool {
	room := &s.room.allowed
	if !s.try(func() bool { return s.placer.packLoosely(room) }) {
		return false
	}
	if s.try(func() bool { return s.placer.arrange(room, isLast) }) {
		return true
	}
	if s.average.applies && s.try(func() bool { return s.placer.pace(room) }) {
		return true
	}
	if s.average.applies && s.try(func() bool { return s.placer.keepSteady(&s.room, s.space.steady, isLast) }) {
		return true
	}
	return isLast && s.try(func() bool { return exhaust(&s.draft, &s.average, room) })
}

// try gives one way of placing its budget.
func (s *search) try(way func() bool) bool {
	s.draft.budget = searchBudget
	found := way()
	s.average.release(0)
	s.gaveUp = s.gaveUp || s.draft.budget.Spent()
	return found
}

// finish improves the placement in the draft, and returns a sorted copy.
func (s *search) finish() []Run {
	if s.wants.best && !s.staysEarly() {
		if load := s.reader.load(&s.room, &s.scratch); load != nil {
			s.draft.budget = settleBudget
			s.settler.settle(&s.room.allowed, load, s.space.capacity)
		}
	}
	runs := slices.Clone(s.draft.runs)
	slices.SortFunc(runs, func(a, b Run) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Stage, b.Stage), cmp.Compare(a.Waves, b.Waves), cmp.Compare(a.Gangs, b.Gangs))
	})
	return runs
}

// staysEarly reports whether the plan or the request wants work as early as it fits.
func (s *search) staysEarly() bool { return s.config.Earliest || s.job.earliest }
