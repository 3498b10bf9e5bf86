package drf

// Groups is a set of up to 64 groups of leaves, whose meaning is the caller's. A
// walk visits the leaves in one group, and passes over any number of others in
// logarithmic time.
type Groups uint64

// Groups returns the groups that a leaf is in.
func (n *Node[T]) Groups() Groups { return n.groups }

// SetGroups says which groups a leaf is in. It may be called during a walk.
func (n *Node[T]) SetGroups(groups Groups) {
	for node := n; node.parent != nil && node.groups != groups; node = node.parent {
		node.groups = groups
		node.updateTreapGroups()
		groups = node.parent.children.treapGroups
	}
}

// Next returns the leaf of a group that follows the given one in a depth-first
// walk, or the first if after is nil. It returns nil at the end.
func (t *Tree[T]) Next(after *Node[T], group Groups) *Node[T] {
	return t.root.NextBelow(after, group)
}

// NextBelow is [Tree.Next] for only the leaves below n, of which after must be one.
func (n *Node[T]) NextBelow(after *Node[T], group Groups) *Node[T] {
	if after == nil {
		return n.children.firstLeaf(group)
	}
	for node := after; node != n; node = node.parent {
		if leaf := node.firstLeafOfLaterSiblings(group); leaf != nil {
			return leaf
		}
	}
	return nil
}

// NextBelowAny is [Tree.Next] for only the leaves below any of the given nodes.
// The leaf after may be anywhere in the tree.
func (t *Tree[T]) NextBelowAny(after *Node[T], group Groups, tops []*Node[T]) *Node[T] {
	var earliest *Node[T]
	for _, top := range tops {
		var leaf *Node[T]
		switch {
		case after.isBelow(top):
			leaf = top.NextBelow(after, group)
		case after == nil || after.precedes(top):
			leaf = top.NextBelow(nil, group)
		}
		if leaf != nil && (earliest == nil || leaf.precedes(earliest)) {
			earliest = leaf
		}
	}
	return earliest
}

// firstLeaf returns the first leaf of a group in the treap whose top is n, which may be nil.
func (n *Node[T]) firstLeaf(group Groups) *Node[T] {
	if n.groupsWithin()&group == 0 {
		return nil
	}
	node := n
	for {
		switch {
		case node.left.groupsWithin()&group != 0:
			node = node.left
		case node.groups&group == 0:
			node = node.right
		case node.children != nil:
			node = node.children
		default:
			return node
		}
	}
}

// firstLeafOfLaterSiblings returns the first leaf of a group at or below the
// siblings that follow n, or nil.
func (n *Node[T]) firstLeafOfLaterSiblings(group Groups) *Node[T] {
	node := n
	for node.right.groupsWithin()&group == 0 {
		// The next sibling is the nearest one above that has this one on its left.
		for node.up != nil && node.up.right == node {
			node = node.up
		}
		node = node.up
		switch {
		case node == nil:
			return nil
		case node.groups&group == 0:
			continue
		case node.children == nil:
			return node
		default:
			return node.children.firstLeaf(group)
		}
	}
	return node.right.firstLeaf(group)
}

// isBelow reports whether n, which may be nil, is top or one of its descendants.
func (n *Node[T]) isBelow(top *Node[T]) bool {
	for node := n; node != nil; node = node.parent {
		if node == top {
			return true
		}
	}
	return false
}

func (n *Node[T]) depth() int {
	depth := 0
	for node := n; node.parent != nil; node = node.parent {
		depth++
	}
	return depth
}

// precedes reports whether a walk is done with n before it comes to other.
func (n *Node[T]) precedes(other *Node[T]) bool {
	first, second := n, other
	deeper := first.depth() - second.depth()
	for ; deeper > 0; deeper-- {
		first = first.parent
	}
	for ; deeper < 0; deeper++ {
		second = second.parent
	}
	for first.parent != second.parent {
		first, second = first.parent, second.parent
	}
	return first.before(second)
}
