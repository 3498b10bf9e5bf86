package timeline

import "iter"

// nextRise returns the first time after from at which a recurrence begins, or the
// loads that happen once change. Until then the sum is never above what it was
// one cycle earlier, since recurrences only repeat or end.
func (t *Timeline) nextRise(from int64) int64 {
	return min(t.once.nextChange(from), firstAfter(t.repeating.starts, from))
}

// NextChange returns the first time after from at which something begins or
// ends, other than an occurrence of a recurrence, or else Forever. Until then the
// sum repeats every [Timeline.Cycle].
func (t *Timeline) NextChange(from int64) int64 {
	return min(t.nextRise(from), firstAfter(t.repeating.ends, from))
}

// Cycle returns how often the recurrences that are alive at a time repeat
// together, which is 1 if there are none.
func (t *Timeline) Cycle(at int64) int64 { return t.repeating.cycleAt(at) }

// distinct yields numbers of occurrences of first, starting at the given one.
// Over any occurrence left out, the sum is nowhere higher than over one yielded.
func (t *Timeline) distinct(first Span, repeat Repeat, number int64) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		if repeat.Period == 0 {
			yield(Span{number, 1})
			return
		}
		for number < repeat.Times {
			start := first.Start + number*repeat.Period
			rise := t.nextRise(start)
			// The occurrences below ended lie wholly before the rise, and those
			// below begun start before it.
			ended := min(floorDiv(rise-first.End, repeat.Period)+1, repeat.Times)
			begun := min(ceilDiv(rise-first.Start, repeat.Period), repeat.Times)
			wanted, next := Span{number, begun}, begun
			if ended > number+1 {
				if cycleEnd := number + t.occurrencesInCycle(start, repeat.Period); cycleEnd < ended {
					wanted.End, next = cycleEnd, ended
				}
			}
			// What happens without end has no last occurrence that differs.
			if !yield(wanted) || rise > Forever/2 {
				return
			}
			number = next
		}
	}
}

// occurrencesInCycle returns after how many periods from a time the sum repeats.
func (t *Timeline) occurrencesInCycle(at, period int64) int64 {
	return lcm(t.Cycle(at), period) / period
}

// distinctShifts yields how long after first each occurrence of distinct comes.
func (t *Timeline) distinctShifts(first Span, repeat Repeat, number int64) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for numbers := range t.distinct(first, repeat, number) {
			for k := numbers.Start; k < numbers.End; k++ {
				if !yield(k * repeat.Period) {
					return
				}
			}
		}
	}
}

// since returns the number of the first occurrence of first that starts at or
// after a time, and what is left by then of the one before it.
func (r Repeat) since(first Span, at int64) (number int64, underWay Span) {
	if at <= first.Start {
		return 0, Span{}
	}
	number = 1
	if r.Period > 0 {
		number = min(ceilDiv(at-first.Start, r.Period), r.Times)
	}
	return number, Span{at, first.End + (number-1)*r.Period}
}

// Select returns those of the numbered occurrences of first that pass a test.
// The test must depend only on the sum during the occurrence, so that the answers
// for one cycle hold until the next change. Select fails if the budget runs out.
func (t *Timeline) Select(first Span, period int64, numbers Span, budget *Budget, test func(number int64) bool) ([]Span, bool) {
	var selected, pattern []Span
	for number := numbers.Start; number < numbers.End; {
		start := first.Start + number*period
		alike := Span{number, min(floorDiv(t.NextChange(start)-first.End, period)+1, numbers.End)}
		alike.End = max(alike.End, number+1)
		cycle := alike.Length()
		if cycle > 1 {
			cycle = min(cycle, t.occurrencesInCycle(start, period))
		}
		pattern = pattern[:0]
		for k := number; k < number+cycle && budget.Spend(1); k++ {
			if test(k) {
				pattern = AppendSpan(pattern, Span{k, k + 1})
			}
		}
		selected = appendPattern(selected, pattern, cycle, alike, budget)
		if budget.Spent() {
			return nil, false
		}
		number = alike.End
	}
	return selected, true
}

// spanCost is what Select charges for each span of a pattern that it repeats,
// which bounds the memory of its answer.
const spanCost = 256

// appendPattern appends the spans of pattern, which lie in the first cycle of
// whole, and their like in each later cycle.
func appendPattern(list, pattern []Span, cycle int64, whole Span, budget *Budget) []Span {
	if len(pattern) == 0 {
		return list
	}
	if pattern[0].Length() == cycle {
		return AppendSpan(list, whole)
	}
	for shift := int64(0); shift < whole.Length() && budget.Spend(spanCost*len(pattern)); shift += cycle {
		for _, span := range pattern {
			list = AppendSpan(list, span.Shift(shift).Intersect(whole))
		}
	}
	return list
}
