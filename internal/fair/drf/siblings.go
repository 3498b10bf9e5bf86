package drf

import "encoding/binary"

// Siblings form a treap: a search tree by rank and name that is also a heap by
// a scrambled priority, which keeps it about balanced. Unlike a plain heap it
// can be walked in order from any node, with no state.

// scramble turns a serial number into a priority, with SplitMix64's mixer.
func scramble(x uint64) uint32 {
	x *= 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return uint32(x >> 32)
}

// before reports whether n goes ahead of a sibling.
func (n *Node[T]) before(sibling *Node[T]) bool {
	switch {
	case n.rank.share != sibling.rank.share:
		return n.rank.share < sibling.rank.share
	case n.rank.count != sibling.rank.count:
		return n.rank.count < sibling.rank.count
	case n.initials != sibling.initials:
		return n.initials < sibling.initials
	}
	return n.name < sibling.name
}

// initials returns a number that orders texts as their first eight bytes do.
// Ties in rank are the rule, and it settles most without a read of the names.
func initials(text string) uint64 {
	var first [8]byte
	copy(first[:], text)
	return binary.BigEndian.Uint64(first[:])
}

func (n *Node[T]) isOnlyChild() bool { return n.up == nil && n.left == nil && n.right == nil }

// link puts n among its parent's children. It hangs n at the bottom of the
// treap, and then raises it as far as its priority says.
func (n *Node[T]) link() {
	var above *Node[T]
	place := &n.parent.children
	for *place != nil {
		above = *place
		above.treapGroups |= n.groups
		if n.before(above) {
			place = &above.left
		} else {
			place = &above.right
		}
	}
	*place = n
	n.up = above
	n.treapGroups = n.groups
	for n.up != nil && n.up.priority < n.priority {
		n.rotateUp()
	}
}

// unlink takes n out from among its parent's children. It lowers n until at most
// one node hangs from it, which then takes its place.
func (n *Node[T]) unlink() {
	for n.left != nil && n.right != nil {
		if n.left.priority > n.right.priority {
			n.left.rotateUp()
		} else {
			n.right.rotateUp()
		}
	}
	successor := n.left
	if successor == nil {
		successor = n.right
	}
	n.replaceWith(successor)
	n.up.updateTreapGroups()
	n.left, n.right, n.up = nil, nil, nil
}

// replaceWith hangs other, which may be nil, where n hangs.
func (n *Node[T]) replaceWith(other *Node[T]) {
	switch {
	case n.up == nil:
		n.parent.children = other
	case n.up.left == n:
		n.up.left = other
	default:
		n.up.right = other
	}
	if other != nil {
		other.up = n.up
	}
}

// rotateUp puts n above the node that it hangs from, and keeps the order.
func (n *Node[T]) rotateUp() {
	lowered := n.up
	lowered.replaceWith(n)
	lowered.up = n

	var between *Node[T]
	if lowered.left == n {
		between = n.right
		lowered.left = between
		n.right = lowered
	} else {
		between = n.left
		lowered.right = between
		n.left = lowered
	}
	if between != nil {
		between.up = lowered
	}

	n.treapGroups = lowered.treapGroups
	lowered.treapGroups = lowered.groups | lowered.left.groupsWithin() | lowered.right.groupsWithin()
}

// groupsWithin returns the groups that have a leaf in the treap whose top is n, which may be nil.
func (n *Node[T]) groupsWithin() Groups {
	if n == nil {
		return 0
	}
	return n.treapGroups
}

// updateTreapGroups repairs treapGroups from n, which may be nil, to the top of its treap.
func (n *Node[T]) updateTreapGroups() {
	for node := n; node != nil; node = node.up {
		groups := node.groups | node.left.groupsWithin() | node.right.groupsWithin()
		if groups == node.treapGroups {
			return
		}
		node.treapGroups = groups
	}
}
