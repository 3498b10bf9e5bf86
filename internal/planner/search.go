package planner

import (
	"cmp"
	"slices"

	"github.com/allot/allot/internal/timeline"
)

// Budgets, in steps of a timeline visited or gangs tried. They count work and
// not time, so that the same calls always give the same plan.
const (
	readBudget   = 1 << 21 // to read the timelines over one horizon
	searchBudget = 1 << 20 // for each way of searching one horizon
	settleBudget = 1 << 12 // to improve a placement
)

// A search places one request. Its buffers serve one search after another.
type search struct {
	config      *Config
	space       *space
	total, user *timeline.Timeline // user is nil if no limit needs it
	repeat      timeline.Repeat
	from, to    int64
	careful     bool // whether the placement, or the reason for none, is wanted

	all         []stage  // by their index in the request
	stages      []*stage // those being placed
	interpreter Interpreter
	budget      timeline.Budget
	gaveUp      bool // whether a budget ran out
	overAverage int  // the dimension in which an average was last passed, or -1

	// Over the horizon: the load of everyone and of the user, what capacity
	// leaves, and what the user may have of that.
	booked, used, free, room timeline.Steps

	runs, best []Run // the placement being built, and the one to beat
	bestCost   float64
	held       []*timeline.Load // runs that count toward the user's average for now

	scratch, rest, lowered timeline.Steps
	levels                 []float64
	waves                  []wave
	pieces                 []timeline.Piece
	adder                  timeline.Adder
	choices                []*stage
}

// place finds runs for r. Unless careful, it only finds out whether it can.
func (p *Planner) place(user string, r *Request, now int64, careful bool) ([]Run, *Refusal) {
	if refusal := p.config.validate(r, now); refusal != nil {
		return nil, refusal
	}
	s := &p.search
	s.config, s.space, s.total, s.user, s.careful = &p.config, p.space, p.total, p.usage(user), careful
	s.begin(r, now)
	defer s.end()
	if r.Interpreter == Any {
		return s.placeAny(r)
	}
	return s.place(r.Interpreter, s.choices)
}

func (s *search) begin(r *Request, now int64) {
	s.from, s.to = r.window()
	s.from, s.repeat = max(s.from, now), r.Repeat()
	s.all, s.choices = slices.Grow(s.all[:0], len(r.Stages))[:len(r.Stages)], s.choices[:0]
	for i := range s.all {
		st, asked := &s.all[i], &r.Stages[i]
		st.index, st.gangs, st.length = i, asked.Containers/asked.Gang, s.config.round(asked.Duration)
		st.gang = s.space.gang(st.gang[:0], asked)
		st.weigh(s.space.capacity)
		s.choices = append(s.choices, st)
	}
}

// end lets go of the buffers after an unusually large search.
func (s *search) end() {
	if cap(s.booked.Times)+cap(s.runs) > 1<<16 {
		*s = search{}
	}
}

// find leaves a legal placement in s.runs. It tries the quick ways first.
func (s *search) find(thorough bool) bool {
	if !s.try(func() bool { return s.possible(&s.room) }) {
		return false
	}
	return s.try(func() bool { return s.arrange(&s.room) }) ||
		s.config.averaged() && (s.try(s.pace) || s.try(s.keepSteady)) ||
		thorough && s.try(s.exhaust)
}

// try gives one way of searching its budget.
func (s *search) try(way func() bool) bool {
	s.budget = searchBudget
	ok := way()
	s.release(0)
	s.gaveUp = s.gaveUp || s.budget.Spent()
	return ok
}

// possible reports whether the stages fit the room if they may leave gaps or,
// under All, if each has it to itself. It measures their lanes, and leaves
// their earliest such placement in s.runs.
func (s *search) possible(room *timeline.Steps) bool {
	s.runs = s.runs[:0]
	from := s.from
	for _, st := range s.stages {
		st.measure(room)
		end, ok := s.pack(st, st.packing(forward, from))
		if !ok {
			return false
		}
		if s.interpreter != All {
			from = end
		}
	}
	return true
}

// arrange turns what possible found into a legal placement.
func (s *search) arrange(room *timeline.Steps) bool {
	switch s.interpreter {
	case All:
		return s.permute(room)
	case NoGap:
		return s.chain()
	}
	return s.allowed(s.runs)
}

// finish improves the placement in s.runs, and returns a sorted copy.
func (s *search) finish() []Run {
	if s.careful && !s.config.Earliest {
		s.budget = settleBudget
		s.settle()
	}
	runs := slices.Clone(s.runs)
	slices.SortFunc(runs, func(a, b Run) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Stage, b.Stage), cmp.Compare(a.Waves, b.Waves), cmp.Compare(a.Gangs, b.Gangs))
	})
	return runs
}
