package timeline

// A Window limits the area of the sum in every interval of one length.
type Window struct {
	Length int64
	Limit  []Area // for each dimension
}

// An Excess is an interval whose area passes a Window's limit.
type Excess struct {
	End int64 // of the interval
	Dim int
	By  Area
}

// Excesses reports the intervals that meet an occurrence of p after since, and
// pass w's limit in a dimension that p holds. It reports some if there are any,
// among them the worst, and stops when report returns false. It returns false
// if it stopped, or the budget ran out.
func (t *Timeline) Excesses(w Window, p Piece, r Repeat, since int64, budget *Budget, report func(Excess) bool) bool {
	// check visits the intervals that meet [start, end).
	check := func(start, end int64) bool {
		start = max(start, since)
		return start >= end || t.slide(w, p.Unit, start-w.Length+1, end-1, budget, report)
	}
	k, _ := r.Meeting(p.Start, p.End, since, Forever)
	if r.Period > 0 && k < r.Times && p.Start+k*r.Period < since {
		if !check(p.Start+k*r.Period, p.End+k*r.Period) {
			return false
		}
		k++
	}
	for lo, hi := range t.distinct(p.Start-w.Length, p.End+w.Length, r, k) {
		together := int64(1)
		if r.Period-(p.End-p.Start) < w.Length { // no interval fits between two occurrences
			together = hi - lo
		}
		for k := lo; k < hi; k += together {
			if !check(p.Start+k*r.Period, p.End+(k+together-1)*r.Period) {
				return false
			}
		}
	}
	return true
}

// slide visits the intervals that start from first to last. Their area changes
// at a steady rate until either end meets a step, so only those are looked at.
func (t *Timeline) slide(w Window, unit []int64, first, last int64, budget *Budget, report func(Excess) bool) bool {
	s := &t.occurrence
	defer s.shed()
	s.Reset(t.once.dims, first)
	if !t.Read(s, last+w.Length+1, budget) {
		return false
	}
	for d := range unit {
		if unit[d] > 0 && !s.slide(w, d, last, report) {
			return false
		}
	}
	return true
}

func (s *Steps) slide(w Window, d int, last int64, report func(Excess) bool) bool {
	var area Area
	start, tail, head := s.Times[0], 0, 0 // the steps at the interval's start and end
	for ; s.Times[head+1] <= start+w.Length; head++ {
		area = area.Add(AreaOf(s.Value(head)[d], s.Times[head+1]-s.Times[head]))
	}
	area = area.Add(AreaOf(s.Value(head)[d], start+w.Length-s.Times[head]))
	for {
		if w.Limit[d].Less(area) && !report(Excess{start + w.Length, d, area.Sub(w.Limit[d])}) {
			return false
		}
		if start == last {
			return true
		}
		next := min(s.Times[tail+1], s.Times[head+1]-w.Length, last)
		area = area.Add(AreaOf(s.Value(head)[d]-s.Value(tail)[d], next-start))
		if start = next; start == s.Times[tail+1] {
			tail++
		}
		if start+w.Length == s.Times[head+1] {
			head++
		}
	}
}
