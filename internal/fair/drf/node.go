package drf

import "github.com/allot/allot/internal/value/quantity"

// A Node is a path, an entry or a member. With a pointer for T it is three
// cache lines: one for walking, one for comparing, and one for charging.
type Node[T any] struct {
	// The node and its siblings form a treap, which siblings.go describes.
	left, right, up *Node[T]
	parent          *Node[T]
	// children is the top of the children's treap.
	children *Node[T]
	// groups is a leaf's own groups, or else the union of its children's.
	groups Groups
	// treapGroups is the union of groups over the node and all that hang from it in the treap.
	treapGroups Groups
	priority    uint32
	// stalePlace is one more than the node's index in Tree.stale, or 0.
	stalePlace int32

	// rank is where the node stood at the last Settle. Siblings are in order of it.
	rank rank
	// initials holds the first bytes of name that siblings need not share.
	initials uint64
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

// Share returns a node's dominant share, divided by its weight.
func (t *Tree[T]) Share(node *Node[T]) float64 {
	return node.charged.LargestRatio(&t.fairTotal) / node.weight
}

// Charge adds to what a node is charged. It leaves the ancestors to the caller,
// because they may be paying for a shared volume already.
func (t *Tree[T]) Charge(node *Node[T], amounts *quantity.Vector) {
	node.charged.Add(amounts)
	t.markStale(node)
}

// Refund undoes a Charge.
func (t *Tree[T]) Refund(node *Node[T], amounts *quantity.Vector) {
	node.charged.Sub(amounts)
	t.markStale(node)
}

// Count records one more allocation for a leaf and its ancestors.
func (t *Tree[T]) Count(leaf *Node[T]) {
	for node := leaf; node != nil; node = node.parent {
		node.count++
		t.markStale(node)
	}
}

// markStale notes that a node's rank is out of date. That of an only child does not matter.
func (t *Tree[T]) markStale(node *Node[T]) {
	if node.stalePlace == 0 && !node.isOnlyChild() {
		t.stale = append(t.stale, node)
		node.stalePlace = int32(len(t.stale))
	}
}

// unmarkStale takes a node off the list, and moves the last one into its place.
func (t *Tree[T]) unmarkStale(node *Node[T]) {
	if node.stalePlace == 0 {
		return
	}
	last := len(t.stale) - 1
	moved := t.stale[last]
	moved.stalePlace = node.stalePlace
	t.stale[node.stalePlace-1] = moved
	t.stale[last] = nil
	t.stale = t.stale[:last]
	node.stalePlace = 0
}

// Settle brings the order up to date. It costs a logarithm for each node that
// has changed, and a change of the total changes them all.
func (t *Tree[T]) Settle() {
	if t.allStale {
		t.markAllStale(t.root.children)
		t.allStale = false
	}
	for i, node := range t.stale {
		t.stale[i] = nil
		node.stalePlace = 0
		current := rank{share: t.Share(node), count: node.count}
		if current != node.rank {
			node.unlink()
			node.rank = current
			node.link()
		}
	}
	t.stale = t.stale[:0]
}

// markAllStale marks a treap of siblings, and all their descendants.
func (t *Tree[T]) markAllStale(top *Node[T]) {
	for node := top; node != nil; node = node.right {
		t.markStale(node)
		t.markAllStale(node.left)
		t.markAllStale(node.children)
	}
}
