package reconcile

import "iter"

// A list keeps values in the order in which they joined it. The values hold their own
// nodes, so that joining and leaving take constant time and no memory.
type list[T any] struct {
	head, tail *node[T]
	len        int
}

// A node is the place of one value in at most one list.
type node[T any] struct {
	value      T
	prev, next *node[T]
	list       *list[T]
}

// moveTo puts the node at the end of a list, or of none. It stays where it is if it is
// in that list already. The result says whether it has newly joined a list.
func (n *node[T]) moveTo(to *list[T]) (joined bool) {
	if n.list == to {
		return false
	}
	if n.list != nil {
		n.unlink()
	}
	if to == nil {
		return false
	}
	n.list = to
	n.prev = to.tail
	if to.tail == nil {
		to.head = n
	} else {
		to.tail.next = n
	}
	to.tail = n
	to.len++
	return true
}

func (n *node[T]) unlink() {
	if n.prev == nil {
		n.list.head = n.next
	} else {
		n.prev.next = n.next
	}
	if n.next == nil {
		n.list.tail = n.prev
	} else {
		n.next.prev = n.prev
	}
	n.list.len--
	*n = node[T]{value: n.value}
}

// first returns the oldest value, or the zero value.
func (l *list[T]) first() (value T) {
	if l.head == nil {
		return value
	}
	return l.head.value
}

// all gives the values, oldest first. The one that was just given may leave the list.
func (l *list[T]) all() iter.Seq[T] {
	return func(yield func(T) bool) {
		for n := l.head; n != nil; {
			next := n.next
			if !yield(n.value) {
				return
			}
			n = next
		}
	}
}

// onlyIf returns the list if a condition holds, and otherwise none.
func (l *list[T]) onlyIf(holds bool) *list[T] {
	if holds {
		return l
	}
	return nil
}
