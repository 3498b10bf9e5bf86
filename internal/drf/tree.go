// Package drf ranks a tree of paths by weighted dominant resource fairness.
//
// Every path that is a client has an entry: a hidden child named path + "/.",
// which competes with the paths below it. An entry may have members as its own
// children, as a role has frameworks.
//
// Charges take effect on the order only at [Tree.Settle]. So a walk sees the
// order as it was when it began, without anyone having copied it.
package drf

import (
	"fmt"
	"iter"
	"maps"
	"math"
	"strings"

	"github.com/allot/allot/internal/quantity"
)

// EntrySuffix ends the name of an entry.
const EntrySuffix = "/."

// A Tree holds nodes whose leaves carry a T. The zero Tree is empty, and must
// not be copied once used.
type Tree[T any] struct {
	// Excluded are names that count toward no share. Set it before the total.
	Excluded []string

	root    Node[T]
	paths   map[string]*Node[T]
	entries map[string]*Node[T] // by the path of the client
	weights map[string]float64  // those that are not 1
	total   quantity.Vector
	basis   quantity.Vector // total, without the excluded names

	moved    []*Node[T] // nodes whose rank is out of date
	allMoved bool
	created  uint64 // how many nodes there have been
}

// Total returns what shares are measured against.
func (t *Tree[T]) Total() quantity.Vector { return t.total }

// SetTotal changes what shares are measured against.
func (t *Tree[T]) SetTotal(total quantity.Vector) {
	basis := total.Without(t.Excluded)
	t.allMoved = t.allMoved || !basis.Equal(&t.basis)
	t.total, t.basis = total, basis
}

// Weight returns the weight of a path, whether or not it is in the tree.
func (t *Tree[T]) Weight(path string) float64 {
	if weight, ok := t.weights[path]; ok {
		return weight
	}
	return 1
}

// SetWeight sets the weight of a path, whether or not it is in the tree.
func (t *Tree[T]) SetWeight(path string, weight float64) error {
	if !(weight > 0) || math.IsInf(weight, 0) {
		return fmt.Errorf("the weight %v is not positive and finite", weight)
	}
	if t.weights == nil {
		t.weights = map[string]float64{}
	}
	if t.weights[path] = weight; weight == 1 {
		delete(t.weights, path)
	}
	if n := t.paths[path]; n != nil {
		n.weight = weight
		t.touch(n)
	}
	return nil
}

// Weighted yields the paths whose weight is not 1, in no order.
func (t *Tree[T]) Weighted() iter.Seq[string] { return maps.Keys(t.weights) }

// Paths yields the clients and their ancestors, in no order.
func (t *Tree[T]) Paths() iter.Seq[string] { return maps.Keys(t.paths) }

// Root returns the node above all others.
func (t *Tree[T]) Root() *Node[T] { return &t.root }

// Find returns the node of a path, or nil.
func (t *Tree[T]) Find(path string) *Node[T] { return t.paths[path] }

// Entry returns the entry of a path, or nil if that is no client.
func (t *Tree[T]) Entry(path string) *Node[T] { return t.entries[path] }

// Enter makes a valid path a client, unless it is one, and returns its entry.
func (t *Tree[T]) Enter(path string) *Node[T] {
	if t.paths == nil {
		t.paths, t.entries = map[string]*Node[T]{}, map[string]*Node[T]{}
	}
	if t.entries[path] == nil {
		t.entries[path] = t.add(t.grow(path), path+EntrySuffix, ".")
	}
	return t.entries[path]
}

// grow returns the node of a path, and adds it and its ancestors if need be.
func (t *Tree[T]) grow(path string) *Node[T] {
	if n := t.paths[path]; n != nil {
		return n
	}
	parent, i := &t.root, strings.LastIndexByte(path, '/')
	if i >= 0 {
		parent = t.grow(path[:i])
	}
	if entry := t.entries[parent.name]; entry != nil && entry.alone() {
		entry.count = parent.count // until now the two were one
	}
	n := t.add(parent, path, path[i+1:])
	n.weight = t.Weight(path)
	t.paths[path] = n
	return n
}

// AddMember gives an entry a child of weight 1, which is in no lane. No other
// child may have that name.
func (t *Tree[T]) AddMember(entry *Node[T], name string) *Node[T] { return t.add(entry, name, name) }

// add makes a child. Its name ends in last, and before that is the same as its siblings'.
func (t *Tree[T]) add(parent *Node[T], name, last string) *Node[T] {
	t.created++
	n := &Node[T]{name: name, initials: initials(last), parent: parent, weight: 1, priority: scramble(t.created)}
	former := parent.children
	wasAlone := former != nil && former.alone()
	if n.link(); wasAlone {
		t.touch(former) // an only child's rank is not kept up
	}
	return n
}

// Remove takes out a leaf that is charged nothing, and each ancestor that this
// leaves without children.
func (t *Tree[T]) Remove(n *Node[T]) {
	n.SetLanes(0)
	for ; n != &t.root && n.children == nil; n = n.parent {
		n.unlink()
		t.untouch(n)
		if t.entries[n.parent.name] == n {
			delete(t.entries, n.parent.name)
		} else if t.paths[n.name] == n {
			delete(t.paths, n.name)
		}
	}
}
