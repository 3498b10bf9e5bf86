package planner

import (
	"math"
	"slices"

	"github.com/allot/allot/internal/booking/timeline"
)

// A gangRoom is how many gangs of one stage fit side by side at each time.
type gangRoom struct {
	stage  *stage
	counts timeline.Steps
	// mirrored is counts with time negated. It is empty until it is asked for.
	mirrored timeline.Steps
}

// measure makes g what room holds of a stage.
func (g *gangRoom) measure(st *stage, room *timeline.Steps) {
	g.stage = st
	g.mirrored.Times = g.mirrored.Times[:0]
	counts := &g.counts
	counts.Reset(1, room.Start())
	for i := range room.Len() {
		count := st.gangs
		for dim, free := range room.Value(i) {
			if size := st.gang[dim]; size > 0 && free < times(size, count) {
				count = free / size
			}
		}
		if last := counts.Len() - 1; last >= 0 && counts.Values[last] == count {
			counts.Times[last+1] = room.Times[i+1]
			continue
		}
		counts.Times = append(counts.Times, room.Times[i+1])
		counts.Values = append(counts.Values, count)
	}
}

// resized returns a list of n items that keeps the memory of those it had.
func resized[T any](list []T, n int) []T { return slices.Grow(list[:0], n)[:n] }

// A direction says which way time runs for a packing. Going backward, every
// time is negated until the runs are put into real time.
type direction int64

const (
	forward  direction = 1
	backward direction = -1
)

var directions = []direction{forward, backward}

// going returns the counts as they look in a direction.
func (g *gangRoom) going(dir direction) *timeline.Steps {
	if dir == forward {
		return &g.counts
	}
	if mirrored := &g.mirrored; len(mirrored.Times) == 0 {
		mirrored.Set(&g.counts)
		slices.Reverse(mirrored.Values)
		slices.Reverse(mirrored.Times)
		for i := range mirrored.Times {
			mirrored.Times[i] = -mirrored.Times[i]
		}
	}
	return &g.mirrored
}

// packing asks for all of the stage, as wide as it fits, at or after from.
func (g *gangRoom) packing(dir direction, from int64) packing {
	room := g.going(dir)
	return packing{stage: g.stage, room: room, gangs: g.stage.gangs, from: from, to: room.End(), width: math.MaxInt64}
}

// toRealTime converts runs that were packed in a direction.
func (st *stage) toRealTime(runs []Run, dir direction) {
	if dir == forward {
		return
	}
	for i := range runs {
		runs[i].Start = -runs[i].end(st.length)
	}
}
