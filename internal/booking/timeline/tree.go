package timeline

import (
	"math"
	"slices"
)

// fanout is the most entries in one node.
const fanout = 24

// A tree is a step function over all of time, which is zero at both ends. It is
// a B+ tree of the times at which the value changes, and by how much, so adding
// to a range of any length changes two entries and those above them.
//
// No change is zero, except for the first, which lies before every real time.
type tree struct {
	dims int
	root *node
	size int // size counts the changes.

	misfits misfits

	// These are working memory for a walk.
	level  []int64
	region region
	steps  Steps
}

// A node has a list of entries, each of which lasts until the next one starts.
// An entry of a leaf is one step, and an entry of a branch is a child.
type node struct {
	starts []int64
	// changes has a vector for each entry: its last value less the value before it.
	changes []int64

	// The rest is nil in a leaf. highs and lows have each entry's greatest and
	// least values, less the value before it.
	children    []*node
	highs, lows []int64
}

func newTree(dims int) *tree {
	memory := make([]int64, 3*dims)
	return &tree{
		dims:   dims,
		root:   &node{starts: []int64{math.MinInt64}, changes: make([]int64, dims)},
		level:  memory[:dims],
		region: region{low: memory[dims : 2*dims], high: memory[2*dims:]},
	}
}

func (n *node) isLeaf() bool { return n.children == nil }

// bounds returns the highs and the lows of a branch or a leaf.
func (n *node) bounds() (highs, lows []int64) {
	if n.isLeaf() {
		return n.changes, n.changes
	}
	return n.highs, n.lows
}

// endOf returns when entry i ends, in a node that lasts until end.
func (n *node) endOf(i int, end int64) int64 {
	if i+1 < len(n.starts) {
		return n.starts[i+1]
	}
	return end
}

// entry returns vector i of those that lie end to end in vectors.
func (t *tree) entry(vectors []int64, i int) []int64 { return vectors[i*t.dims : (i+1)*t.dims] }

// add adds count times unit, which is nowhere negative, over span.
func (t *tree) add(span Span, unit []int64, count int64) {
	if !span.IsEmpty() {
		t.change(span.Start, unit, count)
		t.change(span.End, unit, -count)
		if count < 0 && len(t.misfits.cells) > 0 {
			t.reviseMisfits(span)
		}
	}
}

// change adds count times unit from a time on. Until a later change undoes that,
// the tree must not be read. Only add may lower the value.
func (t *tree) change(at int64, unit []int64, count int64) {
	t.changeBelow(t.root, at, unit, count)
	if len(t.root.starts) > fanout {
		old := t.root
		t.root = &node{}
		t.insertChild(t.root, 0, old)
		t.splitChild(t.root, 0)
	}
	for len(t.root.children) == 1 {
		t.root = t.root.children[0]
	}
}

// changeBelow may leave n empty or too full, for its parent to mend.
func (t *tree) changeBelow(n *node, at int64, unit []int64, count int64) {
	i := Index(n.starts, at)
	if n.isLeaf() {
		t.changeLeaf(n, i, at, unit, count)
		return
	}
	child := n.children[i]
	t.changeBelow(child, at, unit, count)
	switch {
	case len(child.starts) == 0:
		t.deleteEntry(n, i)
	case len(child.starts) > fanout:
		t.splitChild(n, i)
	default:
		t.summarize(n, i)
	}
}

// changeLeaf makes the change in a leaf whose entry i holds the time.
func (t *tree) changeLeaf(leaf *node, i int, at int64, unit []int64, count int64) {
	if leaf.starts[i] != at {
		i++
		leaf.starts = slices.Insert(leaf.starts, i, at)
		leaf.changes = slices.Insert(leaf.changes, i*t.dims, unit...)
		clear(t.entry(leaf.changes, i))
		t.size++
	}
	change := t.entry(leaf.changes, i)
	addTo(change, unit, count)
	if !slices.ContainsFunc(change, func(amount int64) bool { return amount != 0 }) {
		t.deleteEntry(leaf, i)
		t.size--
	}
}

func (t *tree) deleteEntry(n *node, i int) {
	from, to := i*t.dims, (i+1)*t.dims
	n.starts = slices.Delete(n.starts, i, i+1)
	n.changes = slices.Delete(n.changes, from, to)
	if !n.isLeaf() {
		n.children = slices.Delete(n.children, i, i+1)
		n.highs = slices.Delete(n.highs, from, to)
		n.lows = slices.Delete(n.lows, from, to)
	}
}

// insertChild makes child entry i of a branch.
func (t *tree) insertChild(branch *node, i int, child *node) {
	blank := make([]int64, t.dims)
	branch.starts = slices.Insert(branch.starts, i, 0)
	branch.children = slices.Insert(branch.children, i, child)
	branch.changes = slices.Insert(branch.changes, i*t.dims, blank...)
	branch.highs = slices.Insert(branch.highs, i*t.dims, blank...)
	branch.lows = slices.Insert(branch.lows, i*t.dims, blank...)
	t.summarize(branch, i)
}

// splitChild moves the later half of child i into a new child beside it.
func (t *tree) splitChild(branch *node, i int) {
	const half = fanout / 2
	child, later := branch.children[i], &node{}
	child.starts, later.starts = cut(child.starts, half)
	child.changes, later.changes = cut(child.changes, half*t.dims)
	if !child.isLeaf() {
		child.children, later.children = cut(child.children, half)
		child.highs, later.highs = cut(child.highs, half*t.dims)
		child.lows, later.lows = cut(child.lows, half*t.dims)
	}
	t.summarize(branch, i)
	t.insertChild(branch, i+1, later)
}

// cut returns the first n items of list, and a copy of the rest with room to grow.
func cut[T any](list []T, n int) (first, rest []T) {
	rest = append(make([]T, 0, len(list)), list[n:]...)
	return list[:n], rest
}

// summarize works out entry i of a branch from its child.
func (t *tree) summarize(branch *node, i int) {
	child := branch.children[i]
	highs, lows := child.bounds()
	branch.starts[i] = child.starts[0]
	for dim := range t.dims {
		level, high, low := int64(0), highs[dim], lows[dim]
		for j := dim; j < len(child.changes); j += t.dims {
			high = max(high, level+highs[j])
			low = min(low, level+lows[j])
			level += child.changes[j]
		}
		at := i*t.dims + dim
		branch.changes[at], branch.highs[at], branch.lows[at] = level, high, low
	}
}
