package timeline

import "math"

// A region is the time that one entry of a tree covers, with the least and the
// greatest value there in each dimension.
type region struct {
	Span
	low, high []int64
	isStep    bool // isStep says that the value is constant.
}

// A verdict tells a walk what to do with a region.
type verdict int

const (
	passOver verdict = iota
	lookInside
	stopWalking
)

// walk shows visit the regions that meet span, in order of time, starting with
// the largest. Looking inside a step is the same as passing over it.
func (t *tree) walk(span Span, visit func(*region) verdict) {
	clear(t.level)
	t.walkBelow(t.root, math.MaxInt64, span, visit)
}

// walkBelow walks a node that lasts until end, and reports whether to go on.
// It keeps t.level at the value before the entry in hand.
func (t *tree) walkBelow(n *node, end int64, span Span, visit func(*region) verdict) bool {
	highs, lows := n.bounds()
	shown := &t.region
	for i := t.skipTo(n, span.Start); i < len(n.starts); i++ {
		if n.starts[i] >= span.End {
			return false
		}
		shown.Span = Span{n.starts[i], n.endOf(i, end)}
		shown.isStep = n.isLeaf()
		for dim, level := range t.level {
			shown.high[dim] = level + highs[i*t.dims+dim]
			shown.low[dim] = level + lows[i*t.dims+dim]
		}
		switch verdict := visit(shown); {
		case verdict == stopWalking:
			return false
		case verdict == passOver || n.isLeaf():
			addTo(t.level, t.entry(n.changes, i), 1)
		case !t.walkBelow(n.children[i], shown.End, span, visit):
			return false
		}
	}
	return true
}

// skipTo returns the entry of n that holds a time, or the first if the time lies
// before n, and adds the changes before that entry to t.level.
func (t *tree) skipTo(n *node, at int64) int {
	if at <= n.starts[0] {
		return 0
	}
	i := Index(n.starts, at)
	skipped := n.changes[:i*t.dims]
	for dim, level := range t.level {
		for j := dim; j < len(skipped); j += t.dims {
			level += skipped[j]
		}
		t.level[dim] = level
	}
	return i
}

// read extends dst until to with every step. It stops early once dst has more
// than most steps.
func (t *tree) read(dst *Steps, to int64, most int) {
	if dst.End() < to {
		clear(t.level)
		t.readBelow(t.root, math.MaxInt64, dst, to, most)
	}
}

func (t *tree) readBelow(n *node, end int64, dst *Steps, to int64, most int) {
	first := t.skipTo(n, dst.End())
	if !n.isLeaf() {
		for i := first; i < len(n.starts) && dst.End() < to && dst.Len() <= most; i++ {
			t.readBelow(n.children[i], n.endOf(i, end), dst, to, most)
		}
		return
	}
	for i := first; i < len(n.starts) && n.starts[i] < to; i++ {
		dst.Times = append(dst.Times, min(n.endOf(i, end), to))
		for dim, change := range t.entry(n.changes, i) {
			t.level[dim] += change
			dst.Values = append(dst.Values, t.level[dim])
		}
	}
}

// readAbove extends dst until to with the value, or with floor where that is greater.
func (t *tree) readAbove(dst *Steps, to int64, floor []int64) {
	t.walk(Span{dst.End(), to}, func(r *region) verdict {
		if !r.isStep && !within(r.high, floor) {
			return lookInside
		}
		raiseTo(dst.Extend(min(r.End, to), r.high), floor)
		dst.join()
		return passOver
	})
}

// raise lifts greatest to the greatest value during span.
func (t *tree) raise(greatest []int64, span Span) {
	t.walk(span, func(r *region) verdict {
		if within(r.high, greatest) {
			return passOver
		}
		if !r.isStep && r.Intersect(span) != r.Span {
			return lookInside
		}
		raiseTo(greatest, r.high)
		return passOver
	})
}

// firstAbove returns the first time of span at which the value is above limit,
// and in which dimension. If there is none, it returns the end of span and -1.
func (t *tree) firstAbove(span Span, limit []int64) (at int64, dim int) {
	at, dim = span.End, -1
	t.walk(span, func(r *region) verdict {
		excess := excessIn(r.high, limit)
		if excess < 0 {
			return passOver
		}
		if !r.isStep {
			return lookInside
		}
		at, dim = max(r.Start, span.Start), excess
		return stopWalking
	})
	return at, dim
}

// firstWithin returns the first time of span at which the value is within limit,
// or else the end of span.
func (t *tree) firstWithin(span Span, limit []int64) int64 {
	at := span.End
	t.walk(span, func(r *region) verdict {
		if !within(r.low, limit) {
			return passOver
		}
		if !r.isStep {
			return lookInside
		}
		at = max(r.Start, span.Start)
		return stopWalking
	})
	return at
}

// lastAbove returns the end of the last step that meets span and is above limit,
// and whether there is one.
func (t *tree) lastAbove(span Span, limit []int64) (end int64, found bool) {
	clear(t.level)
	return t.lastAboveBelow(t.root, math.MaxInt64, span, limit)
}

// lastAboveBelow walks backward through a node that lasts until end. It keeps
// t.level at the value after the entry in hand.
func (t *tree) lastAboveBelow(n *node, end int64, span Span, limit []int64) (int64, bool) {
	highs, _ := n.bounds()
	for i := len(n.starts) - 1; i >= 0 && end > span.Start; i-- {
		change := t.entry(n.changes, i)
		above := false
		if n.starts[i] < span.End {
			for dim, high := range t.entry(highs, i) {
				above = above || t.level[dim]-change[dim]+high > limit[dim]
			}
		}
		switch {
		case !above:
			addTo(t.level, change, -1)
		case n.isLeaf():
			return end, true
		default:
			if at, found := t.lastAboveBelow(n.children[i], end, span, limit); found {
				return at, true
			}
		}
		end = n.starts[i]
	}
	return 0, false
}

// nextChange returns the first time after from at which the value changes, or Forever.
func (t *tree) nextChange(from int64) int64 {
	next := int64(Forever)
	for n := t.root; ; {
		i := Index(n.starts, from)
		next = n.endOf(i, next)
		if n.isLeaf() {
			return next
		}
		n = n.children[i]
	}
}

// lastChange returns the time from which the value stays zero.
func (t *tree) lastChange() int64 {
	n := t.root
	for !n.isLeaf() {
		n = n.children[len(n.children)-1]
	}
	return n.starts[len(n.starts)-1]
}
