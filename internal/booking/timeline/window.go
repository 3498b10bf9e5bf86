package timeline

// A Window limits the area of the sum in every interval of one length.
type Window struct {
	Length int64
	Limit  []Area // Limit has an area for each dimension.
}

// An Excess is an interval whose area passes a Window's limit.
type Excess struct {
	End int64 // End is the end of the interval.
	Dim int
	By  Area
}

// Excesses reports the intervals that meet an occurrence of piece after since,
// and pass the window's limit in a dimension that piece holds. It reports some if
// there are any, among them the worst, and stops when report returns false. It
// returns false if it stopped, or the budget ran out.
func (t *Timeline) Excesses(window Window, piece Piece, repeat Repeat, since int64, budget *Budget, report func(Excess) bool) bool {
	reach := Span{piece.Start - window.Length, piece.End + window.Length}
	if window.allows(t.Ceiling(repeat.Cover(reach)), piece.Unit) {
		return true
	}
	// check visits the intervals that meet span.
	check := func(span Span) bool {
		starts := Span{span.Start - window.Length + 1, span.End}
		return span.IsEmpty() || t.slide(window, piece.Unit, starts, budget, report)
	}
	number, underWay := repeat.since(piece.Span(), since)
	if !check(underWay) {
		return false
	}
	for numbers := range t.distinct(reach, repeat, number) {
		// If no interval fits between two occurrences, they are checked as one.
		together := int64(1)
		if repeat.longestGap()-piece.Span().Length() < window.Length {
			together = numbers.Length()
		}
		for k := numbers.Start; k < numbers.End; k += together {
			if !check(Span{piece.Start + repeat.Shift(k), piece.End + repeat.Shift(k+together-1)}) {
				return false
			}
		}
	}
	return true
}

// allows reports whether level may be held all the time, in the dimensions of unit.
func (w Window) allows(level, unit []int64) bool {
	for dim, amount := range unit {
		if amount > 0 && w.Limit[dim].Less(AreaOf(level[dim], w.Length)) {
			return false
		}
	}
	return true
}

// slide visits the intervals that start during starts, in the dimensions of unit.
func (t *Timeline) slide(window Window, unit []int64, starts Span, budget *Budget, report func(Excess) bool) bool {
	sum := &t.occurrence
	defer sum.shed()
	sum.Reset(t.dims, starts.Start)
	if !t.Read(sum, starts.End+window.Length, budget) {
		return false
	}
	for dim, amount := range unit {
		if amount > 0 && !window.slide(sum, dim, starts.End-1, report) {
			return false
		}
	}
	return true
}

// slide visits the intervals that start from the start of sum to last. Their area
// changes at a steady rate until either end meets a step, so only those are looked at.
func (w Window) slide(sum *Steps, dim int, last int64, report func(Excess) bool) bool {
	var area Area
	start := sum.Start()
	tail, head := 0, 0 // These are the steps at the interval's start and end.
	for ; sum.Times[head+1] <= start+w.Length; head++ {
		area = area.Add(AreaOf(sum.Value(head)[dim], sum.Span(head).Length()))
	}
	area = area.Add(AreaOf(sum.Value(head)[dim], start+w.Length-sum.Times[head]))
	for {
		if w.Limit[dim].Less(area) && !report(Excess{start + w.Length, dim, area.Sub(w.Limit[dim])}) {
			return false
		}
		if start == last {
			return true
		}
		next := min(sum.Times[tail+1], sum.Times[head+1]-w.Length, last)
		area = area.Add(AreaOf(sum.Value(head)[dim]-sum.Value(tail)[dim], next-start))
		start = next
		if start == sum.Times[tail+1] {
			tail++
		}
		if start+w.Length == sum.Times[head+1] {
			head++
		}
	}
}
