package timeline

import "iter"

// nextRise returns the first time after from at which a recurrence begins, or the
// loads that happen once change. Until then the sum is never above what it was
// one cycle earlier, since recurrences only repeat or end, unless clocks change.
func (t *Timeline) nextRise(from int64) int64 {
	if !t.Repeats() {
		return t.once.nextChange(from)
	}
	return min(t.once.nextChange(from), t.repeating.starts.nextChange(from))
}

// NextChange returns the first time after from at which something begins or
// ends, other than an occurrence of a recurrence, or else Forever. Until then the
// sum repeats every [Timeline.Cycle], unless clocks change.
func (t *Timeline) NextChange(from int64) int64 {
	if !t.Repeats() {
		return t.nextRise(from)
	}
	return min(t.nextRise(from), t.repeating.ends.nextChange(from))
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
		clocks := t.clocksWith(repeat)
		for number < repeat.Times {
			start := first.Start + repeat.Shift(number)
			rise := t.nextRise(start)
			// The occurrences below ended lie wholly before the rise, and those
			// below begun start before it.
			ended := min(repeat.Before(rise-first.End+1), repeat.Times)
			begun := min(repeat.Before(rise-first.Start), repeat.Times)
			wanted, next := Span{number, begun}, begun
			if ended > number+1 {
				cycle := lcm(t.Cycle(start), repeat.Period)
				cycleEnd := number + cycle/repeat.Period*repeat.perPeriod()
				switch {
				case cycleEnd >= ended:
				case len(clocks) == 0:
					wanted.End, next = cycleEnd, ended
				default:
					for _, numbers := range clocks.unlikeOccurrences(first, repeat, Span{number, ended}, cycle) {
						if !yield(numbers) {
							return
						}
					}
					wanted, next = Span{}, ended
				}
			}
			// What happens without end has no last occurrence that differs.
			if !wanted.IsEmpty() && !yield(wanted) || rise > Forever/2 {
				return
			}
			number = next
		}
	}
}

// unlikeOccurrences is unlike for the numbered occurrences of first.
func (c clocks) unlikeOccurrences(first Span, repeat Repeat, numbers Span, cycle int64) (unlike []Span) {
	starts := Span{repeat.Shift(numbers.Start), repeat.Shift(numbers.End-1) + 1}.Shift(first.Start)
	for part := range c.unlike(starts, cycle, sightOf(first, repeat, cycle)) {
		unlike = AppendSpan(unlike, Span{repeat.Before(part.Start - first.Start), repeat.Before(part.End - first.Start)})
	}
	return unlike
}

// distinctShifts yields how long after first each occurrence of distinct comes.
func (t *Timeline) distinctShifts(first Span, repeat Repeat, number int64) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for numbers := range t.distinct(first, repeat, number) {
			for k := numbers.Start; k < numbers.End; k++ {
				if !yield(repeat.Shift(k)) {
					return
				}
			}
		}
	}
}

// Select returns those of the numbered occurrences of a load that pass a test.
// The test must depend only on the sum during the occurrence, so that the answers
// for one cycle hold until the next change. Select fails if the budget runs out.
func (t *Timeline) Select(load *Load, numbers Span, budget *Budget, test func(number int64) bool) ([]Span, bool) {
	var selected, pattern []Span
	for number := numbers.Start; number < numbers.End; {
		alike, cycle := t.alike(load, Span{number, numbers.End})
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

// alike returns the first of the numbered occurrences of a load, and as many more
// as meet the same sum again every so many of them.
func (t *Timeline) alike(load *Load, numbers Span) (alike Span, every int64) {
	start := load.First.Start + load.Shift(numbers.Start)
	alike = Span{numbers.Start, min(load.Before(t.NextChange(start)-load.First.End+1), numbers.End)}
	if alike.Length() <= 1 {
		return Span{numbers.Start, numbers.Start + 1}, 1
	}
	cycle := lcm(t.Cycle(start), load.Period)
	if clocks := t.clocksWith(load.Repeat); len(clocks) > 0 {
		calm := clocks.calmUntil(start, sightOf(load.First, load.Repeat, cycle))
		alike.End = max(min(alike.End, load.Before(calm-load.First.Start)), alike.Start+1)
	}
	return alike, min(alike.Length(), cycle/load.Period*load.perPeriod())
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
