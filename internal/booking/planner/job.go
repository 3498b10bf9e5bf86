package planner

import (
	"slices"

	"github.com/allot/allot/internal/booking/timeline"
)

// A job is the work that is being placed: the input of every way of searching.
type job struct {
	interpreter Interpreter
	all         []stage  // all has the stages by their index in the request.
	stages      []*stage // stages are those to place: under Any, one at a time.
	window      timeline.Span
	repeat      timeline.Repeat
	step        int64
	earliest    bool // earliest says that the request itself asks for the earliest start.
}

// A stage is a Stage as the search sees it.
type stage struct {
	index         int     // index is its place in the request.
	gang          []int64 // gang is the size of one gang.
	gangs, length int64
	// dominant is the dimension in which a gang takes the largest share of capacity.
	dominant int
	share    float64
}

// set makes j the job of a query, reusing its memory.
func (j *job) set(q *query, space *space) {
	asked := q.request.Stages
	j.window, j.repeat = q.window, q.repeat
	j.step, j.earliest = q.step, q.request.Earliest
	j.all = resized(j.all, len(asked))
	for i := range j.all {
		st := &j.all[i]
		st.index = i
		st.gangs = asked[i].Containers / asked[i].Gang
		st.length = roundUp(asked[i].Duration, q.step)
		st.gang = space.appendGang(st.gang[:0], &asked[i])
		st.weigh(space.capacity)
	}
}

// onlyStage returns the index of the stage being placed, or -1 if there are several.
func (j *job) onlyStage() int {
	if len(j.stages) > 1 {
		return -1
	}
	return j.stages[0].index
}

// piece returns what a run holds.
func (j *job) piece(run Run) timeline.Piece {
	st := &j.all[run.Stage]
	return run.piece(st.gang, st.length)
}

// span returns the time from the first start of runs to their last end.
func (j *job) span(runs []Run) timeline.Span {
	span := timeline.Span{Start: timeline.Forever, End: -timeline.Forever}
	for _, run := range runs {
		span.Start = min(span.Start, run.Start)
		span.End = max(span.End, run.end(j.all[run.Stage].length))
	}
	return span
}

// needs reports whether any stage being placed holds a dimension.
func (j *job) needs(dim int) bool {
	return slices.ContainsFunc(j.stages, func(st *stage) bool { return st.gang[dim] > 0 })
}

// allAtOnce returns what the stages hold of a dimension if every gang runs at once.
func (j *job) allAtOnce(dim int) int64 {
	var sum int64
	for _, st := range j.stages {
		sum = timeline.AddCapped(sum, times(st.gang[dim], st.gangs))
	}
	return sum
}

// outgrows reports whether the stages have more area than room in some dimension.
func (j *job) outgrows(room *timeline.Steps) bool {
	for dim := range j.stages[0].gang {
		have := room.Area(dim, 0)
		for _, st := range j.stages {
			need := st.area(dim, st.gangs)
			if have.Less(need) {
				return true
			}
			have = have.Sub(need)
		}
	}
	return false
}

// area returns the area of so many gangs in a dimension, or less if they are vast.
func (st *stage) area(dim int, gangs int64) timeline.Area {
	return timeline.AreaOf(st.gang[dim], times(gangs, st.length))
}

// weigh sets the dominant dimension and its share.
func (st *stage) weigh(capacity []int64) {
	st.dominant, st.share = 0, 0
	for dim, amount := range st.gang {
		most := st.gang[st.dominant]
		if most == 0 || timeline.AreaOf(most, capacity[dim]).Less(timeline.AreaOf(amount, capacity[st.dominant])) {
			st.dominant = dim
		}
		st.share = float64(st.gang[st.dominant]) / float64(max(capacity[st.dominant], 1))
	}
}
