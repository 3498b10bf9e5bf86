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

// A search answers one query. It chooses what to look at, and which way of placing
// to try next. Each step hands its result to the one after it:
//
//	read the room -> pack loosely -> arrange, or else pace, keep steady or exhaust -> settle
type search struct {
	config *Config
	space  *space
	reader roomReader
	wants  wants
	gaveUp bool // gaveUp says that a budget ran out in this horizon.

	*searchMemory
}

// searchMemory is the arrays of a search, which are kept for the next. No part
// refers to another, and a search reads nothing here that it has not written.
type searchMemory struct {
	draft   draft
	choices []*stage
	room    room
	placer  placer
	settler settlerMemory
	scratch timeline.Steps
}

// spareMemory has what is not in use, so that all plans share it.
var spareMemory = sync.Pool{New: func() any { return new(searchMemory) }}

// release keeps the memory for another search, unless it has grown unusually large.
func (m *searchMemory) release() {
	m.draft.average.user = nil
	if cap(m.room.booked.Times)+cap(m.draft.runs) <= 1<<16 {
		spareMemory.Put(m)
	}
}

// ask returns the sorted runs of a placement, or why there is none.
func (p *Planner) ask(q *query) ([]Run, *Refusal) {
	memory := spareMemory.Get().(*searchMemory)
	user, draft := p.usage(q.user), &memory.draft
	draft.job.set(q, p.space)
	draft.average = averageLimit{applies: p.config.limitsAverage(), user: user, window: p.space.window, onTrial: draft.average.onTrial}

	s := search{config: &p.config, space: p.space, wants: q.wants, searchMemory: memory}
	s.reader = roomReader{job: &draft.job, config: &p.config, space: p.space, total: p.total, user: user}
	runs, refusal := s.answer(q.request)
	memory.release()
	return runs, refusal
}

func (s *search) answer(request *Request) ([]Run, *Refusal) {
	s.choices = s.choices[:0]
	for i := range s.draft.job.all {
		s.choices = append(s.choices, &s.draft.job.all[i])
	}
	if request.Interpreter == Any {
		return s.placeAny(request)
	}
	return s.placeAll(request.Interpreter, s.choices)
}

// find leaves a legal placement in the draft. It tries the quick ways first, and
// the thorough ones only in the last horizon.
func (s *search) find(isLast bool) bool {
	draft, room := &s.draft, &s.room.allowed
	draft.budget = searchBudget
	loose, fits := s.placer.packLoosely(draft, room)
	s.gaveUp = s.gaveUp || draft.budget.Spent()
	if !fits {
		return false
	}
	if s.try(func() bool { return s.placer.arrange(draft, loose, isLast) }) {
		return true
	}
	if draft.average.applies && s.try(func() bool { return s.placer.pace(draft, room) }) {
		return true
	}
	if draft.average.applies && s.try(func() bool { return s.placer.keepSteady(draft, &s.room, s.space.steady, isLast) }) {
		return true
	}
	return isLast && s.try(func() bool { return exhaust(draft, room) })
}

// try gives one way of placing its budget.
func (s *search) try(way func() bool) bool {
	s.draft.budget = searchBudget
	found := way()
	s.draft.average.release(0)
	s.gaveUp = s.gaveUp || s.draft.budget.Spent()
	return found
}

// finish improves the placement in the draft, and returns a sorted copy.
func (s *search) finish() []Run {
	if s.wants.best && !s.staysEarly() {
		if load := s.reader.load(&s.room, &s.scratch); load != nil {
			s.draft.budget = settleBudget
			settle(&s.draft, &s.room.allowed, load, s.space.capacity, &s.settler)
		}
	}
	runs := slices.Clone(s.draft.runs)
	slices.SortFunc(runs, func(a, b Run) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Stage, b.Stage), cmp.Compare(a.Waves, b.Waves), cmp.Compare(a.Gangs, b.Gangs))
	})
	return runs
}

// staysEarly reports whether the plan or the request wants work as early as it fits.
func (s *search) staysEarly() bool { return s.config.Earliest || s.draft.job.earliest }
