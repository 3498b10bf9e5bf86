package drf

import "github.com/allot/allot/internal/quantity"

// A Node is a path, an entry or a member. With a pointer for T it is three
// cache lines: one for walking, one for comparing, and one for charging.
type Node[T any] struct {
	left, right, up *Node[T] // in the treap of siblings
	parent          *Node[T]
	children        *Node[T] // the top of their treap
	reach           Lanes    // the lanes of the node, and of left and right
	lanes           Lanes    // a leaf's own, or else those of all children
	priority        uint32
	movedAt         int32 // 1 + its place in Tree.moved, or 0

	// rank is where the node stood at the last Settle. Siblings are in order of it.
	rank     rank
	initials uint64 // the first bytes of name that siblings need not share
	name     string
	count    uint64
	weight   float64
	// Value is the caller's.
	Value T

	charged quantity.Vector
}

type rank struct {
	share float64
	count uint64
}

// Parent returns the node above n, or nil for the root.
func (n *Node[T]) Parent() *Node[T] { return n.parent }

// Charged returns the sum of n's charges.
func (n *Node[T]) Charged() quantity.Vector { return n.charged }

// Share returns n's dominant share, divided by its weight.
func (t *Tree[T]) Share(n *Node[T]) float64 { return n.charged.LargestRatio(&t.basis) / n.weight }

// Charge adds to what n is charged. It leaves n's ancestors to the caller,
// because they may be paying for a shared volume already.
func (t *Tree[T]) Charge(n *Node[T], amounts *quantity.Vector) {
	n.charged.Add(amounts)
	t.touch(n)
}

// Refund undoes a Charge.
func (t *Tree[T]) Refund(n *Node[T], amounts *quantity.Vector) {
	n.charged.Sub(amounts)
	t.touch(n)
}

// Count records one more allocation for n and its ancestors.
func (t *Tree[T]) Count(n *Node[T]) {
	for ; n != nil; n = n.parent {
		n.count++
		t.touch(n)
	}
}

// touch notes that n's rank is out of date. That of an only child does not matter.
func (t *Tree[T]) touch(n *Node[T]) {
	if n.movedAt == 0 && !n.alone() {
		t.moved = append(t.moved, n)
		n.movedAt = int32(len(t.moved))
	}
}

func (t *Tree[T]) untouch(n *Node[T]) {
	if n.movedAt == 0 {
		return
	}
	last := len(t.moved) - 1
	t.moved[n.movedAt-1], t.moved[last].movedAt = t.moved[last], n.movedAt
	t.moved[last], n.movedAt = nil, 0
	t.moved = t.moved[:last]
}

// Settle brings the order up to date. It costs a logarithm for each node that
// has changed, and a change of the total changes them all.
func (t *Tree[T]) Settle() {
	if t.allMoved {
		t.touchAll(t.root.children)
		t.allMoved = false
	}
	for i, n := range t.moved {
		t.moved[i], n.movedAt = nil, 0
		if now := (rank{t.Share(n), n.count}); now != n.rank {
			n.unlink()
			n.rank = now
			n.link()
		}
	}
	t.moved = t.moved[:0]
}

func (t *Tree[T]) touchAll(n *Node[T]) {
	for ; n != nil; n = n.right {
		t.touch(n)
		t.touchAll(n.left)
		t.touchAll(n.children)
	}
}
