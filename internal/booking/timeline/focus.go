package timeline

import (
	"math"
	"slices"
)

// A Focus says what about the sum matters to a search for room.
type Focus struct {
	// Ample is a sum that leaves room for everything at once, so that any lower
	// sum is no better. It is nowhere above Limit.
	Ample []int64
	// Limit is the greatest sum that leaves room for anything at all.
	Limit []int64
	// Length is the shortest time for which room is of any use.
	Length int64
}

// focusedMemory is the working memory of ReadFocused and what it calls.
type focusedMemory struct {
	openings, narrowed []Span
	shifts             []int64
	greatest, gap      Steps
	full               []int64
}

// ReadFocused is ReadPeak without the detail that does not matter to a focus. A
// sum below Ample reads as Ample. A time reads as MaxInt64 unless it lies in an
// opening: a stretch of at least Length in which the sum stays within Limit.
// So it costs about what its answer is long, however often the sum changes.
func (t *Timeline) ReadFocused(dst *Steps, to int64, repeat Repeat, focus Focus, budget *Budget) bool {
	span, memory := Span{dst.End(), to}, &t.focused
	if span.IsEmpty() {
		return true
	}
	if !t.findOpenings(span, repeat, focus, budget) {
		return false
	}
	if memory.full == nil {
		memory.full = slices.Repeat([]int64{math.MaxInt64}, t.dims)
	}
	for _, opening := range memory.openings {
		if dst.End() < opening.Start {
			dst.Extend(opening.Start, memory.full)
		}
		if !t.readOpening(dst, opening, focus, budget) {
			return false
		}
	}
	if dst.End() < to {
		dst.Extend(to, memory.full)
	}
	return true
}

// findOpenings sets t.focused.openings to those that every occurrence of span
// has, and t.focused.shifts to the occurrences in which the sum may pass Ample.
func (t *Timeline) findOpenings(span Span, repeat Repeat, focus Focus, budget *Budget) bool {
	memory := &t.focused
	memory.openings = memory.openings[:0]
	memory.shifts = memory.shifts[:0]
	if span.Length() < focus.Length {
		return true
	}
	memory.openings = append(memory.openings, span)
	if t.surelyWithin(repeat.Cover(span), focus.Ample) {
		return true
	}
	for shift := range t.distinctShifts(span, repeat, 0) {
		open := Span{memory.openings[0].Start, memory.openings[len(memory.openings)-1].End}.Shift(shift)
		if !budget.Spend(1) {
			return false
		}
		if t.surelyWithin(open, focus.Ample) {
			continue
		}
		sum := t.exact(open, budget)
		if sum == nil {
			return false
		}
		memory.shifts = append(memory.shifts, shift)
		memory.narrow(sum, shift, focus, budget)
		if len(memory.openings) == 0 {
			break
		}
	}
	return !budget.Spent()
}

// narrow keeps the parts of the openings that are also open in sum, shift later.
func (m *focusedMemory) narrow(sum *tree, shift int64, focus Focus, budget *Budget) {
	m.narrowed = m.narrowed[:0]
	for _, opening := range m.openings {
		rest := opening.Shift(shift)
		for budget.Spend(1) {
			start, found := sum.firstFit(rest, focus.Length, focus.Limit)
			if !found {
				break
			}
			rest.Start, _ = sum.firstAbove(Span{start, rest.End}, focus.Limit)
			m.narrowed = append(m.narrowed, Span{start, rest.Start}.Shift(-shift))
		}
	}
	m.openings, m.narrowed = m.narrowed, m.openings
}

// readOpening extends dst over one opening.
func (t *Timeline) readOpening(dst *Steps, opening Span, focus Focus, budget *Budget) bool {
	if slices.Equal(focus.Ample, focus.Limit) {
		dst.Extend(opening.End, focus.Ample)
		return true
	}
	greatest := &t.focused.greatest
	greatest.Reset(t.dims, opening.Start)
	greatest.Extend(opening.End, focus.Ample)
	for _, shift := range t.focused.shifts {
		sum := t.exact(opening.Shift(shift), budget)
		if sum == nil {
			return false
		}
		t.occurrence.Reset(t.dims, opening.Start+shift)
		sum.readAbove(&t.occurrence, opening.End+shift, focus.Ample)
		if !budget.Spend(t.occurrence.Len() + greatest.Len()/8) {
			return false
		}
		t.raiseToOccurrence(greatest, shift)
	}
	dst.Times = append(dst.Times, greatest.Times[1:]...)
	dst.Values = append(dst.Values, greatest.Values...)
	return true
}
