package timeline

import "iter"

// Quiet returns how long after from nothing begins or ends, other than the
// occurrences of loads that repeat. Until then the sum repeats every cycle,
// which is 1 if the sum is constant.
func (t *Timeline) Quiet(from int64) (until, cycle int64) {
	_, until = t.once.next(t.once.find(from))
	cycle = 1
	for _, l := range t.repeating {
		if end := l.End + l.Last(); l.Start > from {
			until = min(until, l.Start)
		} else if end > from {
			until, cycle = min(until, end), lcm(cycle, l.Period)
		}
	}
	return until, cycle
}

// lcm cannot overflow, because a plan's periods all divide one number.
func lcm(a, b int64) int64 {
	x, y := a, b
	for y != 0 {
		x, y = y, x%y
	}
	return a / x * b
}

// distinct yields ranges lo to hi-1 of the occurrences of [from, to), starting
// at number k. Over any occurrence left out, the sum is as over one yielded.
func (t *Timeline) distinct(from, to int64, r Repeat, k int64) iter.Seq2[int64, int64] {
	return func(yield func(lo, hi int64) bool) {
		if r.Period == 0 {
			yield(0, 1)
			return
		}
		for k < r.Times {
			until, cycle := t.Quiet(from + k*r.Period)
			inside := min(floorDiv(until-to, r.Period)+1, r.Times) // those below lie wholly before until
			next := min(ceilDiv(until-from, r.Period), r.Times)
			hi := next
			if enough := k + lcm(cycle, r.Period)/r.Period; enough < inside {
				hi, next = enough, inside
			}
			// What happens without end has no last occurrence that differs.
			if !yield(k, hi) || until > Forever/2 {
				return
			}
			k = next
		}
	}
}

// Peak makes dst, over [from, to), the greatest sum at that point of any
// occurrence of the interval. Times before since count as empty. It fails if
// the budget runs out.
func (t *Timeline) Peak(dst *Steps, from, to int64, r Repeat, since int64, budget *Budget) bool {
	dst.Reset(t.once.dims, from)
	if r.Period == 0 && since <= from {
		return t.Read(dst, to, budget)
	}
	dst.Extend(to, t.zero())
	k, _ := r.Meeting(from, to, since, Forever)
	// The occurrence under way is cut short, so it stands for no other.
	if from+k*r.Period < since {
		if k < max(r.Times, 1) && !t.raise(dst, k*r.Period, since, budget) {
			return false
		}
		if k++; r.Period == 0 {
			return true
		}
	}
	for lo, hi := range t.distinct(from, to, r, k) {
		for k := lo; k < hi; k++ {
			if !t.raise(dst, k*r.Period, since, budget) {
				return false
			}
		}
	}
	return true
}

// zero returns the vector of the first point, which no load reaches.
func (t *Timeline) zero() []int64 { return t.once.value(cursor{}) }

// raise lifts dst to the sum that lies shift later.
func (t *Timeline) raise(dst *Steps, shift, since int64, budget *Budget) bool {
	from, to, o := dst.Times[0]+shift, dst.End()+shift, &t.occurrence
	o.Reset(t.once.dims, from)
	if since > from {
		o.Extend(min(since, to), t.zero())
	}
	if !t.Read(o, to, budget) {
		return false
	}
	for i := range o.Times {
		o.Times[i] -= shift
	}
	t.peak.pick(dst, o, true)
	*dst, t.peak = t.peak, *dst
	return budget.Spend(dst.Len() / 8)
}
