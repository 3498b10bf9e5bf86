package planner

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/allot/allot/internal/timeline"
)

// explain says which limit and which resource stopped the search just made.
func (s *search) explain() *Refusal {
	if !s.careful {
		return &Refusal{Reason: NoRoom}
	}
	reason, room, text := NoRoom, &s.free, "too little %s is free within the window"
	switch {
	case s.overAverage >= 0:
		name := s.space.names[s.overAverage]
		return Refuse(UserAverage, "the user's average of %q over %s would pass the limit", name, lengthText(s.config.UserWindow)).In(s.onlyStage(), name)
	case s.gaveUp:
		reason, room, text = SearchLimit, &s.room, "the search used up its budget before it found room; %s is the scarcest"
	case s.config.UserPeak < Whole && s.roughlyFits(&s.free):
		reason, room, text = UserPeak, &s.room, "the user would hold more of %s at once than the limit allows"
	}
	name := s.space.names[s.scarcest(room)]
	return Refuse(reason, text, strconv.Quote(name)).In(s.onlyStage(), name)
}

// roughlyFits reports whether the quick ways of searching place the stages in
// room, whatever the user's average.
func (s *search) roughlyFits(room *timeline.Steps) bool {
	config, relaxed := s.config, *s.config
	relaxed.UserAverage = Whole
	s.config, s.budget = &relaxed, settleBudget
	defer func() { s.config = config }()
	return s.possible(room) && s.arrange(room)
}

// scarcest returns a dimension that is too small by itself. If there is none,
// it returns the one of which the stages need the largest part.
func (s *search) scarcest(room *timeline.Steps) int {
	var dims []int
	need := make([]float64, len(s.space.names))
	for d := range need {
		var have, want float64
		for i := range room.Len() {
			have += float64(float64(room.Value(i)[d]) * float64(room.Times[i+1]-room.Times[i]))
		}
		for _, st := range s.stages {
			want += float64(float64(st.gang[d]) * float64(times(st.gangs, st.length)))
		}
		if want > 0 {
			dims, need[d] = append(dims, d), want/have
		}
	}
	slices.SortStableFunc(dims, func(a, b int) int { return cmp.Compare(need[b], need[a]) })
	for _, d := range dims {
		s.lowered.Set(room)
		for i := range s.lowered.Values {
			if i%len(need) != d {
				s.lowered.Values[i] = math.MaxInt64
			}
		}
		if len(dims) == 1 || !s.roughlyFits(&s.lowered) {
			return d
		}
	}
	return dims[0]
}
