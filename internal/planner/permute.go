package planner

import (
	"cmp"
	"slices"

	"github.com/allot/allot/internal/timeline"
)

// maxOrders is how many orders of the stages permute tries: all, for four.
const maxOrders = 24

// permute packs the stages one after another, each into what the others left.
// It starts with the largest gangs, and tries other orders until one fits.
func (s *search) permute(room *timeline.Steps) bool {
	if s.tooMuch(room) >= 0 {
		return false
	}
	order := slices.Clone(s.stages)
	slices.SortStableFunc(order, func(a, b *stage) int {
		return cmp.Compare(b.share*float64(b.length), a.share*float64(a.length))
	})
	tries := 0
	// from tries the orders that keep the last i stages where they are.
	var from func(i int) (found, stop bool)
	from = func(i int) (found, stop bool) {
		if i == len(order)-1 {
			tries++
			found = s.packAll(room, order, forward) || s.packAll(room, order, backward)
			return found, found || tries == maxOrders || s.budget.Spent()
		}
		// The front changes first, because it matters most.
		last := len(order) - 1 - i
		for j := last; j >= 0 && !stop; j-- {
			order[j], order[last] = order[last], order[j]
			found, stop = from(i + 1)
			order[j], order[last] = order[last], order[j]
		}
		return found, stop
	}
	found, _ := from(0)
	return found
}

func (s *search) packAll(room *timeline.Steps, order []*stage, dir direction) bool {
	s.runs = s.runs[:0]
	s.rest.Set(room)
	mark := 0
	for _, st := range order {
		if len(s.runs) > 0 {
			s.take(&s.scratch, &s.rest, s.runs[mark:])
			s.rest, s.scratch, mark = s.scratch, s.rest, len(s.runs)
		}
		st.measure(&s.rest)
		if _, ok := s.pack(st, st.packing(dir, st.lanesFor(dir).Times[0])); !ok {
			return false
		}
		st.turn(s.runs[mark:], dir)
	}
	return s.allowed(s.runs)
}

// tooMuch returns a dimension in which the stages' area is more than the
// room's, or -1.
func (s *search) tooMuch(room *timeline.Steps) int {
	for d := range s.space.names {
		var have timeline.Area
		for i := range room.Len() {
			have = have.Add(timeline.AreaOf(room.Value(i)[d], room.Times[i+1]-room.Times[i]))
		}
		for _, st := range s.stages {
			need := st.area(d, st.gangs)
			if have.Less(need) {
				return d
			}
			have = have.Sub(need)
		}
	}
	return -1
}

// area returns the area of so many gangs in dimension d, or less if they are vast.
func (st *stage) area(d int, gangs int64) timeline.Area {
	return timeline.AreaOf(st.gang[d], times(gangs, st.length))
}
