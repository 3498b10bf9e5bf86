package timeline

// firstFit returns the earliest start of a length of time inside span for which
// the value stays within limit, and whether there is one.
func (t *tree) firstFit(span Span, length int64, limit []int64) (start int64, found bool) {
	if length > span.Length() {
		return 0, false
	}
	// Most fits are so near that it does not pay to remember the way to them. Where
	// much has had to be remembered, few are.
	nearLengths := int64(64)
	if len(t.misfits.cells) > 4*fewCells {
		nearLengths = 4
	}
	f := fitSearch{tree: t, span: span, length: length, limit: limit, start: span.Start}
	if f.tryBefore(span.Start+min(length, Forever/nearLengths)*nearLengths) || f.tryFar() {
		return f.start, true
	}
	return 0, false
}

// A fitSearch looks for the first fit in a span. None lies before start.
type fitSearch struct {
	tree   *tree
	span   Span
	length int64
	limit  []int64
	start  int64
}

func (f *fitSearch) isOver() bool { return f.start+f.length > f.span.End }

// tryBefore moves the start on until it fits, or is no longer before a time. Each
// try skips to the end of the last obstacle, so short gaps between obstacles cost nothing.
func (f *fitSearch) tryBefore(before int64) bool {
	for f.start < before && !f.isOver() {
		obstacleEnd, blocked := f.tree.lastAbove(Span{f.start, f.start + f.length}, f.limit)
		if !blocked {
			return true
		}
		if obstacleEnd >= f.start+f.length && obstacleEnd < f.span.End {
			obstacleEnd = f.tree.firstWithin(Span{obstacleEnd, f.span.End}, f.limit)
		}
		f.start = min(obstacleEnd, f.span.End)
	}
	return false
}

// tryFar tries ever larger cells, each from the start on.
func (f *fitSearch) tryFar() bool {
	for size := smallestCellFor(f.length); !f.isOver(); size = min(size+cellBits, largestCell) {
		if found, _ := f.tryCell(cell{size, f.start >> size}); found {
			return true
		}
	}
	return false
}

// tryCell tries the starts in a cell, unless they are known not to fit. It also
// returns a length that fits at none of them, or Forever if it has not learnt one.
func (f *fitSearch) tryCell(c cell) (found bool, tooLong int64) {
	starts := c.span()
	if f.start >= starts.End || f.isOver() {
		return false, Forever
	}
	tooLong = f.tree.misfits.shortest(c, f.limit)
	if tooLong > f.length {
		found, tooLong = f.examine(c)
		if tooLong <= f.length {
			f.tree.misfits.note(c, misfit{tooLong, f.limit})
		}
	}
	if !found {
		f.start = max(f.start, starts.End)
	}
	return found, tooLong
}

// examine is tryCell for a cell of which too little is known.
func (f *fitSearch) examine(c cell) (found bool, tooLong int64) {
	starts := c.span()
	if c.size == smallestCellFor(f.length) {
		if f.tree.readSteps(Span{starts.Start, starts.End + f.length}) {
			if longest := f.tree.steps.longestOpening(starts, f.limit); longest < f.length {
				return false, longest + 1
			}
		}
		if f.tryBefore(starts.End) {
			return true, Forever
		}
		if starts.Start < f.span.Start || starts.End+f.length > f.span.End {
			return false, Forever
		}
		return false, f.length
	}
	// To ask this of every third size is enough to pass over a long time with no room at all.
	if c.size%(3*cellBits) == 0 && f.tree.firstWithin(starts, f.limit) == starts.End {
		return false, 1
	}
	for part := range int64(1 << cellBits) {
		found, length := f.tryCell(cell{c.size - cellBits, c.number<<cellBits + part})
		if found {
			return true, Forever
		}
		tooLong = max(tooLong, length)
	}
	return false, tooLong
}

// readSteps reads the value during span into t.steps, unless it has too many steps.
func (t *tree) readSteps(span Span) bool {
	const mostSteps = 1024
	t.steps.Reset(t.dims, span.Start)
	t.read(&t.steps, span.End, mostSteps)
	return t.steps.End() == span.End
}

// longestOpening returns the length of the longest time that meets span and in which s stays within limit.
func (s *Steps) longestOpening(span Span, limit []int64) (longest int64) {
	openSince := s.Start()
	for i := 0; i < s.Len() && openSince < span.End; i++ {
		switch end := s.Times[i+1]; {
		case !within(s.Value(i), limit):
			openSince = end
		case end > span.Start:
			longest = max(longest, end-openSince)
		}
	}
	return longest
}
