package timeline

import (
	"math"
	"slices"
)

// firstFit returns the earliest start of a length of time inside span for which
// the value stays within limit, and whether there is one.
func (t *tree) firstFit(span Span, length int64, limit []int64) (start int64, found bool) {
	// Most fits are so near that the branches have nothing to add.
	const nearLengths = 32
	f := fitSearch{tree: t, span: span, length: length, limit: limit, start: span.Start}
	switch {
	case t.root.isLeaf() || span.Length()/nearLengths <= length:
		found = f.tryBefore(span.End)
	default:
		found = f.tryBefore(span.Start+nearLengths*length) || f.tryBelow(t.root, math.MaxInt64, slices.Clone(limit))
	}
	if !found {
		return 0, false
	}
	return f.start, true
}

// A fitSearch looks for the first fit in a span. None lies before start.
type fitSearch struct {
	tree   *tree
	span   Span
	length int64
	limit  []int64
	start  int64
}

// tryBefore moves the start on until it fits, or is no longer before a time. Each
// try skips to the end of the last obstacle, so short gaps between obstacles cost nothing.
func (f *fitSearch) tryBefore(before int64) bool {
	for f.start < before && f.start+f.length <= f.span.End {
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

// tryBelow tries the fits that end within a branch, which lasts until end. headroom
// is the limit less the value before the branch, and is overwritten.
func (f *fitSearch) tryBelow(branch *node, end int64, headroom []int64) bool {
	for i, child := range branch.children {
		if f.start+f.length > f.span.End {
			return false
		}
		covered := Span{branch.starts[i], branch.endOf(i, end)}
		if f.start+f.length <= covered.End && (f.tryBefore(covered.Start) || f.tryWithin(child, covered, headroom)) {
			return true
		}
		for dim, change := range f.tree.entry(branch.changes, i) {
			if f.limit[dim] < math.MaxInt64 {
				headroom[dim] -= change
			}
		}
	}
	return false
}

// tryWithin tries the fits that lie wholly within a node.
func (f *fitSearch) tryWithin(n *node, covered Span, headroom []int64) bool {
	pastLastStart := covered.End - f.length + 1
	if n.isLeaf() {
		return f.tryBefore(pastLastStart)
	}
	sought := misfit{end: covered.End, length: f.length, headroom: headroom}
	if slices.ContainsFunc(n.misfits, sought.followsFrom) {
		f.start = max(f.start, pastLastStart)
		return false
	}
	if f.tryBelow(n, covered.End, slices.Clone(headroom)) {
		return true
	}
	if covered.Intersect(f.span) == covered {
		n.noteMisfit(sought)
	}
	return false
}

// A misfit says that a branch, until end, has no length of time in which the value
// rises by no more than headroom over that before the branch. A branch keeps its
// misfits until it changes, so that one search after another passes over a long
// backlog at once. They decide no answer.
type misfit struct {
	end, length int64
	headroom    []int64
}

// followsFrom reports whether m asks for no less than a known misfit.
func (m misfit) followsFrom(known misfit) bool {
	return m.end <= known.end && m.length >= known.length && within(m.headroom, known.headroom)
}

// maxMisfits is how many misfits a branch keeps.
const maxMisfits = 32

func (n *node) noteMisfit(m misfit) {
	n.misfits = slices.DeleteFunc(n.misfits, func(old misfit) bool { return old.followsFrom(m) })
	if len(n.misfits) == maxMisfits {
		n.misfits = slices.Delete(n.misfits, 0, 1)
	}
	m.headroom = slices.Clone(m.headroom)
	n.misfits = append(n.misfits, m)
}
