package planner

import (
	"math/bits"
	"slices"

	"github.com/allot/allot/internal/timeline"
)

// A request is small if it has at most so many gangs, and so many times at
// which one could usefully start or end.
const (
	smallGangs = 16
	smallTimes = 48
)

// exhaust tries every placement of a small request.
func (s *search) exhaust() bool {
	x := exhaustion{search: s, end: s.from, seen: map[uint64]bool{}}
	var gangs int64
	for _, st := range s.stages {
		x.left, gangs = append(x.left, st.gangs), gangs+st.gangs
	}
	if gangs > smallGangs || s.tooMuch(&s.room) >= 0 {
		return false
	}
	if x.times = s.usefulTimes(); x.times == nil {
		return false
	}
	x.cells.Reset(len(s.space.names), s.from)
	for i, end := range x.times[1:] {
		x.cells.Extend(end, s.room.Value(timeline.Index(s.room.Times, x.times[i])))
	}
	s.runs = s.runs[:0]
	return x.visit(0, 0, int(gangs))
}

// usefulTimes returns the times at which the room changes, and all that lie
// whole durations from those. Any placement can slide until its gangs start at
// such times. Under an average limit, every step counts too. The result is nil
// if there are too many.
func (s *search) usefulTimes() []int64 {
	var strides []int64
	for _, st := range s.stages {
		strides = append(strides, st.length, -st.length)
	}
	if s.config.averaged() {
		strides = []int64{s.config.Step, -s.config.Step}
	}
	queue := slices.Clone(s.room.Times)
	sorted := slices.Clone(queue)
	for ; len(queue) > 0 && len(sorted) <= smallTimes; queue = queue[1:] {
		for _, stride := range strides {
			t := queue[0] + stride
			if i, known := slices.BinarySearch(sorted, t); !known && i > 0 && i < len(sorted) {
				sorted, queue = slices.Insert(sorted, i, t), append(queue, t)
			}
		}
	}
	if len(sorted) > smallTimes {
		return nil
	}
	return sorted
}

// An exhaustion walks forward in time, and at each useful time decides how many
// gangs of each stage start.
type exhaustion struct {
	*search
	times []int64
	cells timeline.Steps  // the room left, with a step for each useful time
	left  []int64         // gangs to place, for each stage
	end   int64           // of the gangs placed
	seen  map[uint64]bool // hashes of the states that led nowhere
}

// visit places the remaining gangs, none before time i, and none at it of a stage before j.
func (x *exhaustion) visit(i, j, remaining int) bool {
	if remaining == 0 {
		return true
	}
	for ; x.budget.Spend(1) && x.hopeful(i); i, j = i+1, 0 {
		for ; j < len(x.stages); j++ {
			if x.mayStart(i, j) && x.start(i, j, remaining) {
				return true
			}
		}
		if x.interpreter == NoGap && len(x.runs) > 0 && x.end <= x.times[i] || x.again(i) {
			break
		}
	}
	return false
}

// again reports whether the search has left time i before with the same gangs
// under way and the same still to place. Only an average looks further back.
func (x *exhaustion) again(i int) bool {
	if x.config.averaged() {
		return false
	}
	hash := mix(uint64(i))
	for _, left := range x.left {
		hash = mix(hash + uint64(left))
	}
	for _, run := range x.runs {
		if end := run.Start + x.all[run.Stage].length; end > x.times[i] {
			hash = mix(hash + uint64(end)<<10 + uint64(run.Stage))
		}
	}
	seen := x.seen[hash]
	x.seen[hash] = true
	x.budget.Spend(4)
	return seen
}

// mix scrambles h. It has no seed, so that every run of a program agrees.
func mix(h uint64) uint64 {
	hi, lo := bits.Mul64(h^0x5851f42d4c957f2d, 0x9e3779b97f4a7c15)
	return hi ^ lo
}

// hopeful reports whether the time and the area left from time i could be enough.
func (x *exhaustion) hopeful(i int) bool {
	var need int64
	for j, st := range x.stages {
		if x.left[j] > 0 {
			need = x.interpreter.combine(need, st.length)
		}
	}
	if x.times[i]+need > x.cells.End() {
		return false
	}
	x.budget.Spend((len(x.times) - i) / 4)
	for d := range x.space.names {
		var have, want timeline.Area
		for k := i; k < x.cells.Len(); k++ {
			have = have.Add(timeline.AreaOf(x.cells.Value(k)[d], x.times[k+1]-x.times[k]))
		}
		for j, st := range x.stages {
			want = want.Add(st.area(d, x.left[j]))
		}
		if have.Less(want) {
			return false
		}
	}
	return true
}

// mayStart reports whether the interpreter lets a gang of stage j start at time i.
func (x *exhaustion) mayStart(i, j int) bool {
	switch st := x.stages[j]; {
	case x.left[j] == 0:
		return false
	case x.interpreter == All:
		// A gang that could start sooner does no better here, unless for the average.
		return i == 0 || x.config.averaged() || !x.holds(i-1, st)
	case j > 0 && x.left[j-1] > 0:
		return false
	default:
		return x.left[j] < st.gangs || x.end <= x.times[i]
	}
}

func (x *exhaustion) holds(cell int, st *stage) bool {
	for d, free := range x.cells.Value(cell) {
		if free < st.gang[d] {
			return false
		}
	}
	return true
}

// start starts a gang of stage j at time i, and goes on from there.
func (x *exhaustion) start(i, j, remaining int) bool {
	st, run, past := x.stages[j], Run{x.stages[j].index, x.times[i], 1, 1}, i
	for ; x.times[past] < run.Start+st.length; past++ {
		if past == x.cells.Len() || !x.holds(past, st) {
			return false
		}
	}
	defer x.release(len(x.held))
	if x.config.averaged() && !x.hold(nil, run) {
		return false
	}
	end := x.end
	x.runs, x.end = append(x.runs, run), max(end, run.Start+st.length)
	x.occupy(i, past, j, 1)
	if x.visit(i, j, remaining-1) {
		return true
	}
	x.occupy(i, past, j, -1)
	x.runs, x.end = x.runs[:len(x.runs)-1], end
	return false
}

func (x *exhaustion) occupy(from, past, j int, gangs int64) {
	x.left[j] -= gangs
	for cell := from; cell < past; cell++ {
		for d, amount := range x.stages[j].gang {
			x.cells.Value(cell)[d] -= gangs * amount
		}
	}
}
