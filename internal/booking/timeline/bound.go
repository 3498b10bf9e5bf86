package timeline

// Ceiling returns a vector that the sum does not pass during span. It counts a
// recurrence at its peak for all its life, and so looks at no occurrence. The
// vector is good until the timeline is next used.
func (t *Timeline) Ceiling(span Span) []int64 {
	clear(t.ceiling)
	t.once.raise(t.ceiling, span)
	peak, _ := t.repeating.during(span)
	for dim, amount := range peak {
		t.ceiling[dim] = AddCapped(t.ceiling[dim], amount)
	}
	return t.ceiling
}

// surelyWithin reports whether the ceiling alone shows that the sum stays within
// limit during span. It says no if nothing repeats, since the exact answer is
// then as quick.
func (t *Timeline) surelyWithin(span Span, limit []int64) bool {
	return t.Repeats() && within(t.Ceiling(span), limit)
}

// Above returns a dimension in which the sum is above limit during some
// occurrence of first, from the time since on. It returns -1 if there is none,
// and also if the budget runs out, so the caller must look at the budget.
func (t *Timeline) Above(limit []int64, first Span, repeat Repeat, since int64, budget *Budget) int {
	number, underWay := repeat.since(first, since)
	if dim := t.aboveDuring(limit, underWay, budget); dim >= 0 || number >= repeat.Times {
		return dim
	}
	rest := Span{first.Start + repeat.Shift(number), repeat.Cover(first).End}
	if repeat.Period > 0 && within(t.Ceiling(rest), limit) {
		return -1
	}
	for shift := range t.distinctShifts(first, repeat, number) {
		if dim := t.aboveDuring(limit, first.Shift(shift), budget); dim >= 0 || budget.Spent() {
			return dim
		}
	}
	return -1
}

// aboveDuring is Above for one span. Between two rises it looks at one cycle.
func (t *Timeline) aboveDuring(limit []int64, span Span, budget *Budget) int {
	if span.IsEmpty() || !budget.Spend(1) || t.surelyWithin(span, limit) {
		return -1
	}
	for !span.IsEmpty() {
		part := span
		if t.Repeats() && span.Length() > t.repeating.cycle {
			part.End = span.Start + t.repeating.cycle
			if stretch := (Span{span.Start, min(t.nextRise(span.Start), span.End)}); t.FollowsClocks() && stretch.End > part.End {
				if dim := t.aboveAroundClockChanges(limit, stretch, budget); dim >= 0 || budget.Spent() {
					return dim
				}
				span.Start = stretch.End
				continue
			}
		}
		sum := t.exact(part, budget)
		if sum == nil {
			return -1
		}
		if _, dim := sum.firstAbove(part, limit); dim >= 0 || part == span {
			return dim
		}
		span.Start = max(part.End, t.nextRise(span.Start))
	}
	return -1
}

// aboveAroundClockChanges is Above for a stretch between two rises.
func (t *Timeline) aboveAroundClockChanges(limit []int64, stretch Span, budget *Budget) int {
	for part := range t.Unlike(stretch, 1) {
		sum := t.exact(part, budget)
		if sum == nil {
			return -1
		}
		if _, dim := sum.firstAbove(part, limit); dim >= 0 {
			return dim
		}
	}
	return -1
}

// Outline makes dst cover span with steps of one width, each of which has the
// greatest sum during that step of any occurrence. It fails if the budget runs out.
func (t *Timeline) Outline(dst *Steps, span Span, width int64, repeat Repeat, budget *Budget) bool {
	clear(t.ceiling)
	dst.Reset(t.dims, span.Start)
	for dst.End() < span.End {
		dst.Extend(min(dst.End()+width, span.End), t.ceiling)
	}
	for shift := range t.distinctShifts(span, repeat, 0) {
		occurrence := span.Shift(shift)
		sum := t.exact(occurrence, budget)
		if sum == nil {
			return false
		}
		cell := 0 // This is the step of dst in which the region starts.
		sum.walk(occurrence, func(r *region) verdict {
			for dst.Times[cell+1]+shift <= r.Start {
				cell++
			}
			inOneCell := r.Start >= occurrence.Start && r.End <= dst.Times[cell+1]+shift
			if !r.isStep && !inOneCell {
				return lookInside
			}
			for i := cell; i < dst.Len() && dst.Times[i]+shift < r.End; i++ {
				raiseTo(dst.Value(i), r.high)
			}
			return passOver
		})
	}
	return true
}
