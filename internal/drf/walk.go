package drf

import "iter"

// Lanes is a set of up to 64 lanes, whose meaning is the caller's. A walk
// visits the leaves in one lane, and passes over any number of others in
// logarithmic time.
type Lanes uint64

// Members yields the children of an entry, which may be nil, whatever their lanes.
func (n *Node[T]) Members() iter.Seq[*Node[T]] {
	return func(yield func(*Node[T]) bool) { _ = n == nil || n.children.each(yield) }
}

func (n *Node[T]) each(yield func(*Node[T]) bool) bool {
	return n == nil || n.left.each(yield) && yield(n) && n.right.each(yield)
}

// SetLanes says which lanes a leaf is in. It may be called during a walk.
func (n *Node[T]) SetLanes(lanes Lanes) {
	for n.parent != nil && n.lanes != lanes {
		n.lanes = lanes
		n.updateReach()
		n, lanes = n.parent, n.parent.children.reach
	}
}

// Next returns the leaf of a lane that follows the given one in a depth-first
// walk, or the first if after is nil. It returns nil at the end.
func (t *Tree[T]) Next(after *Node[T], lane Lanes) *Node[T] {
	if after == nil {
		return t.root.children.firstLeaf(lane)
	}
	for n := after; n.parent != nil; n = n.parent {
		if leaf := n.leafOfLaterSibling(lane); leaf != nil {
			return leaf
		}
	}
	return nil
}

// NextBelow is Next for only the leaves below the given nodes.
func (t *Tree[T]) NextBelow(after *Node[T], lane Lanes, tops []*Node[T]) *Node[T] {
	var best *Node[T]
	for _, top := range tops {
		var leaf *Node[T]
		switch {
		case after != nil && after.isBelow(top):
			if next := t.Next(after, lane); next != nil && next.isBelow(top) {
				return next
			}
		case after == nil || after.precedes(top):
			leaf = top.children.firstLeaf(lane)
		}
		if leaf != nil && (best == nil || leaf.precedes(best)) {
			best = leaf
		}
	}
	return best
}

// firstLeaf returns the first leaf of a lane in the treap whose top is n, which may be nil.
func (n *Node[T]) firstLeaf(lane Lanes) *Node[T] {
	if n.reached()&lane == 0 {
		return nil
	}
	for {
		switch {
		case n.left.reached()&lane != 0:
			n = n.left
		case n.lanes&lane == 0:
			n = n.right
		case n.children != nil:
			n = n.children
		default:
			return n
		}
	}
}

func (n *Node[T]) leafOfLaterSibling(lane Lanes) *Node[T] {
	for n.right.reached()&lane == 0 {
		for n.up != nil && n.up.right == n {
			n = n.up
		}
		switch n = n.up; {
		case n == nil:
			return nil
		case n.lanes&lane == 0:
		case n.children == nil:
			return n
		default:
			return n.children.firstLeaf(lane)
		}
	}
	return n.right.firstLeaf(lane)
}

func (n *Node[T]) isBelow(top *Node[T]) bool {
	for n != nil && n != top {
		n = n.parent
	}
	return n != nil
}

func (n *Node[T]) depth() int {
	depth := 0
	for ; n.parent != nil; n = n.parent {
		depth++
	}
	return depth
}

// precedes reports whether a walk is done with n before it comes to o.
func (n *Node[T]) precedes(o *Node[T]) bool {
	deeper := n.depth() - o.depth()
	for ; deeper > 0; deeper-- {
		n = n.parent
	}
	for ; deeper < 0; deeper++ {
		o = o.parent
	}
	for n.parent != o.parent {
		n, o = n.parent, o.parent
	}
	return n.before(o)
}
