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
func (n *Node[T]) before(o *Node[T]) bool {
	switch {
	case n.rank.share != o.rank.share:
		return n.rank.share < o.rank.share
	case n.rank.count != o.rank.count:
		return n.rank.count < o.rank.count
	case n.initials != o.initials:
		return n.initials < o.initials
	}
	return n.name < o.name
}

// initials returns a number that orders texts as their first eight bytes do.
// Ties in rank are the rule, and it settles most without a read of the names.
func initials(text string) uint64 {
	var b [8]byte
	copy(b[:], text)
	return binary.BigEndian.Uint64(b[:])
}

func (n *Node[T]) alone() bool { return n.up == nil && n.left == nil && n.right == nil }

// link puts n among its parent's children.
func (n *Node[T]) link() {
	place := &n.parent.children
	for at := *place; at != nil; at = *place {
		at.reach |= n.lanes
		if n.up, place = at, &at.right; n.before(at) {
			place = &at.left
		}
	}
	*place, n.reach = n, n.lanes
	for n.up != nil && n.up.priority < n.priority {
		n.rise()
	}
}

// unlink takes n out from among its parent's children.
func (n *Node[T]) unlink() {
	for n.left != nil && n.right != nil {
		if n.left.priority > n.right.priority {
			n.left.rise()
		} else {
			n.right.rise()
		}
	}
	heir := n.left
	if heir == nil {
		heir = n.right
	}
	n.replaceWith(heir)
	n.up.updateReach()
	n.left, n.right, n.up = nil, nil, nil
}

// replaceWith hangs o, which may be nil, where n hangs.
func (n *Node[T]) replaceWith(o *Node[T]) {
	switch {
	case n.up == nil:
		n.parent.children = o
	case n.up.left == n:
		n.up.left = o
	default:
		n.up.right = o
	}
	if o != nil {
		o.up = n.up
	}
}

// rise rotates n above the node that it hangs from.
func (n *Node[T]) rise() {
	top := n.up
	top.replaceWith(n)
	var between *Node[T]
	if top.left == n {
		between, top.left, n.right = n.right, n.right, top
	} else {
		between, top.right, n.left = n.left, n.left, top
	}
	if top.up = n; between != nil {
		between.up = top
	}
	n.reach, top.reach = top.reach, top.lanes|top.left.reached()|top.right.reached()
}

func (n *Node[T]) reached() Lanes {
	if n == nil {
		return 0
	}
	return n.reach
}

// updateReach repairs reach from n, which may be nil, to the top of its treap.
func (n *Node[T]) updateReach() {
	for ; n != nil; n = n.up {
		reach := n.lanes | n.left.reached() | n.right.reached()
		if reach == n.reach {
			return
		}
		n.reach = reach
	}
}
