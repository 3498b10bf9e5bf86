package planner

import (
	"cmp"
	"math"
	"slices"

	"github.com/allot/allot/internal/booking/timeline"
)

// explain says which limit and which resource stopped the search just made.
func (s *search) explain() *Refusal {
	if !s.wants.reason {
		return &Refusal{Reason: NoRoom}
	}
	if dim := s.draft.average.passedIn; dim >= 0 {
		name := s.space.names[dim]
		return Refuse(UserAverage, averageText, name, lengthText(s.config.UserWindow)).In(s.draft.job.onlyStage(), name)
	}
	reason, room, text := NoRoom, &s.room.free, "too little %q is free within the window"
	switch {
	case s.gaveUp:
		reason, room, text = SearchLimit, &s.room.allowed, "the search used up its budget before it found room; %q is the scarcest"
	case s.config.UserPeak < Whole && s.roughlyFits(&s.room.free):
		reason, room, text = UserPeak, &s.room.allowed, peakText
	}
	name := s.space.names[s.scarcest(room)]
	return Refuse(reason, text, name).In(s.draft.job.onlyStage(), name)
}

// roughlyFits reports whether the quick ways place the stages in room, whatever
// the user's average.
func (s *search) roughlyFits(room *timeline.Steps) bool {
	applies := s.draft.average.applies
	s.draft.average.applies = false
	s.draft.budget = settleBudget
	fits := s.placer.place(&s.draft, room, true)
	s.draft.average.applies = applies
	return fits
}

// scarcest returns a dimension of room, which is a part of s.room, that is too
// small by itself. If there is none, it returns the one of which the stages need
// the largest part.
func (s *search) scarcest(room *timeline.Steps) int {
	dims := s.neededDimensions(room)
	if len(dims) == 1 {
		return dims[0]
	}
	for _, dim := range dims {
		// Without the detail, a time that is short of one resource seems short of all.
		if !s.room.detailed && !s.reader.readFocused(&s.room, room.End(), dim) {
			break
		}
		s.scratch.Set(room)
		for i := range s.scratch.Values {
			if i%len(s.space.names) != dim {
				s.scratch.Values[i] = math.MaxInt64
			}
		}
		if !s.roughlyFits(&s.scratch) {
			return dim
		}
	}
	return dims[0]
}

// neededDimensions returns those that the stages need, starting with the one of
// which they need the largest part of room.
func (s *search) neededDimensions(room *timeline.Steps) []int {
	var dims []int
	part := make([]float64, len(s.space.names))
	for dim := range part {
		var have, need float64
		for i := range room.Len() {
			have += float64(float64(room.Value(i)[dim]) * float64(room.Span(i).Length()))
		}
		if !s.room.detailed {
			have = float64(s.space.capacity[dim])
		}
		for _, st := range s.draft.job.stages {
			need += float64(float64(st.gang[dim]) * float64(times(st.gangs, st.length)))
		}
		if need > 0 {
			dims = append(dims, dim)
			part[dim] = need / have
		}
	}
	slices.SortStableFunc(dims, func(a, b int) int { return cmp.Compare(part[b], part[a]) })
	return dims
}
