package planner

import (
	"math/bits"
	"slices"

	"github.com/allot/allot/internal/booking/timeline"
)

// A request is small if it has at most so many gangs, and so many times at
// which one could usefully start or end.
const (
	smallGangs = 16
	smallTimes = 48
)

// An exhaustion tries every placement of a small job. It walks forward in time,
// and at each useful time decides how many gangs of each stage start.
type exhaustion struct {
	job   *job
	draft *draft

	times    []int64         // times are the useful ones.
	room     timeline.Steps  // room is what is left, with a step from each useful time.
	left     []int64         // left counts the gangs to place, for each stage.
	end      int64           // end is when the last gang placed ends.
	deadEnds map[uint64]bool // deadEnds has hashes of the states that led nowhere.
}

// exhaust leaves a placement of the draft's job in it, if the job is small and
// there is one in room that the average allows.
func exhaust(draft *draft, room *timeline.Steps) bool {
	job := &draft.job
	var gangs int64
	for _, st := range job.stages {
		gangs += st.gangs
	}
	if gangs > smallGangs || job.outgrows(room) {
		return false
	}
	x := exhaustion{job: job, draft: draft, end: room.Start(), deadEnds: map[uint64]bool{}}
	x.times = x.usefulTimes(room)
	if x.times == nil {
		return false
	}
	for _, st := range job.stages {
		x.left = append(x.left, st.gangs)
	}
	x.room.Reset(len(room.Value(0)), room.Start())
	for i, end := range x.times[1:] {
		x.room.Extend(end, room.Value(timeline.Index(room.Times, x.times[i])))
	}
	draft.keep(0)
	return x.visit(0, 0, int(gangs))
}

// usefulTimes returns the times at which the room changes, and all that lie
// whole durations from those. Any placement can slide until its gangs start at
// such times. Under an average limit, every step counts too. The result is nil
// if there are too many.
func (x *exhaustion) usefulTimes(room *timeline.Steps) []int64 {
	var strides []int64
	for _, st := range x.job.stages {
		strides = append(strides, st.length, -st.length)
	}
	if x.draft.average.applies {
		strides = []int64{x.job.step, -x.job.step}
	}
	queue := slices.Clone(room.Times)
	sorted := slices.Clone(room.Times)
	for ; len(queue) > 0 && len(sorted) <= smallTimes; queue = queue[1:] {
		for _, stride := range strides {
			at := queue[0] + stride
			if i, known := slices.BinarySearch(sorted, at); !known && i > 0 && i < len(sorted) {
				sorted = slices.Insert(sorted, i, at)
				queue = append(queue, at)
			}
		}
	}
	if len(sorted) > smallTimes {
		return nil
	}
	return sorted
}

// visit places the remaining gangs. None starts before the given step of the
// room, and none at that step is of a stage before firstStage.
func (x *exhaustion) visit(step, firstStage, remaining int) bool {
	if remaining == 0 {
		return true
	}
	for ; x.draft.budget.Spend(1) && x.couldFit(step); step++ {
		for i := firstStage; i < len(x.job.stages); i++ {
			if x.mayStart(step, i) && x.start(step, i, remaining) {
				return true
			}
		}
		leavesGap := x.job.interpreter == NoGap && len(x.draft.runs) > 0 && x.end <= x.times[step]
		if leavesGap || x.noteDeadEnd(step) {
			break
		}
		firstStage = 0
	}
	return false
}

// noteDeadEnd notes that the search leaves a step with these gangs under way and
// these still to place, and reports whether it has done so before. Only an
// average looks further back than that.
func (x *exhaustion) noteDeadEnd(step int) (known bool) {
	if x.draft.average.applies {
		return false
	}
	hash := mix(uint64(step))
	for _, left := range x.left {
		hash = mix(hash + uint64(left))
	}
	for _, run := range x.draft.runs {
		if end := run.end(x.job.all[run.Stage].length); end > x.times[step] {
			hash = mix(hash + uint64(end)<<10 + uint64(run.Stage))
		}
	}
	known = x.deadEnds[hash]
	x.deadEnds[hash] = true
	x.draft.budget.Spend(4)
	return known
}

// mix scrambles a hash. It has no seed, so that every run of a program agrees.
func mix(hash uint64) uint64 {
	hi, lo := bits.Mul64(hash^0x5851f42d4c957f2d, 0x9e3779b97f4a7c15)
	return hi ^ lo
}

// couldFit reports whether the time and the area left from a step could be enough.
func (x *exhaustion) couldFit(step int) bool {
	var length int64
	for i, st := range x.job.stages {
		if x.left[i] > 0 {
			length = x.job.interpreter.combine(length, st.length)
		}
	}
	if x.times[step]+length > x.room.End() {
		return false
	}
	x.draft.budget.Spend((len(x.times) - step) / 4)
	for dim := range x.job.stages[0].gang {
		var need timeline.Area
		for i, st := range x.job.stages {
			need = need.Add(st.area(dim, x.left[i]))
		}
		if x.room.Area(dim, step).Less(need) {
			return false
		}
	}
	return true
}

// mayStart reports whether the interpreter lets a gang of stage i start at a step.
func (x *exhaustion) mayStart(step, i int) bool {
	st := x.job.stages[i]
	switch {
	case x.left[i] == 0:
		return false
	case x.job.interpreter == All:
		// A gang that could start sooner does no better here, unless for the average.
		return step == 0 || x.draft.average.applies || !x.hasRoom(step-1, st)
	case i > 0 && x.left[i-1] > 0:
		return false
	}
	return x.left[i] < st.gangs || x.end <= x.times[step]
}

func (x *exhaustion) hasRoom(step int, st *stage) bool {
	for dim, free := range x.room.Value(step) {
		if free < st.gang[dim] {
			return false
		}
	}
	return true
}

// start starts a gang of stage i at a step, and goes on from there.
func (x *exhaustion) start(step, i, remaining int) bool {
	st := x.job.stages[i]
	run := Run{Stage: st.index, Start: x.times[step], Gangs: 1, Waves: 1}
	pastStep := step
	for ; x.times[pastStep] < run.end(st.length); pastStep++ {
		if pastStep == x.room.Len() || !x.hasRoom(pastStep, st) {
			return false
		}
	}
	defer x.draft.average.release(len(x.draft.average.onTrial))
	if x.draft.average.applies && !x.draft.holdOnTrial(nil, run) {
		return false
	}
	endBefore, runsBefore := x.end, len(x.draft.runs)
	x.draft.runs = append(x.draft.runs, run)
	x.end = max(x.end, run.end(st.length))
	x.occupy(step, pastStep, i, 1)
	if x.visit(step, i, remaining-1) {
		return true
	}
	x.occupy(step, pastStep, i, -1)
	x.end = endBefore
	x.draft.keep(runsBefore)
	return false
}

// occupy takes gangs of stage i out of some steps of the room.
func (x *exhaustion) occupy(firstStep, pastStep, i int, gangs int64) {
	x.left[i] -= gangs
	for step := firstStep; step < pastStep; step++ {
		for dim, amount := range x.job.stages[i].gang {
			x.room.Value(step)[dim] -= gangs * amount
		}
	}
}
