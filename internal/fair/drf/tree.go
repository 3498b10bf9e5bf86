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

	"github.com/allot/allot/internal/value/quantity"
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
	entries map[string]*Node[T] // The key is the path of the client.
	weights map[string]float64  // A weight of 1 is left out.
	total   quantity.Vector
	// fairTotal is total without the excluded names.
	fairTotal quantity.Vector

	// stale lists the nodes whose rank is out of date, unless allStale says that all are.
	stale    []*Node[T]
	allStale bool
	// created counts the nodes that there have been.
	created uint64
}

// Total returns what shares are measured against.
func (t *Tree[T]) Total() quantity.Vector { return t.total }

// SetTotal changes what shares are measured against.
func (t *Tree[T]) SetTotal(total quantity.Vector) {
	fairTotal := total.Without(t.Excluded)
	if !fairTotal.Equal(&t.fairTotal) {
		t.allStale = true
	}
	t.total, t.fairTotal = total, fairTotal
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
	if weight <= 0 || math.IsNaN(weight) || math.IsInf(weight, 0) {
		return fmt.Errorf("the weight %v is not positive and finite", weight)
	}
	if t.weights == nil {
		t.weights = map[string]float64{}
	}
	if weight == 1 {
		delete(t.weights, path)
	} else {
		t.weights[path] = weight
	}
	if node := t.paths[path]; node != nil {
		node.weight = weight
		t.markStale(node)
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
		t.paths = map[string]*Node[T]{}
		t.entries = map[string]*Node[T]{}
	}
	if t.entries[path] == nil {
		t.entries[path] = t.addChild(t.addPath(path), path+EntrySuffix, ".")
	}
	return t.entries[path]
}

// addPath returns the node of a path, and adds it and its ancestors if need be.
func (t *Tree[T]) addPath(path string) *Node[T] {
	if node := t.paths[path]; node != nil {
		return node
	}
	parent := &t.root
	slash := strings.LastIndexByte(path, '/')
	if slash >= 0 {
		parent = t.addPath(path[:slash])
	}
	// A client and its entry count as one node until the client has a path below it.
	if entry := t.entries[parent.name]; entry != nil && entry.isOnlyChild() {
		entry.count = parent.count
	}
	node := t.addChild(parent, path, path[slash+1:])
	node.weight = t.Weight(path)
	t.paths[path] = node
	return node
}

// AddMember gives an entry a child of weight 1, which is in no group. No other
// child may have that name.
func (t *Tree[T]) AddMember(entry *Node[T], name string) *Node[T] {
	return t.addChild(entry, name, name)
}

// addChild makes a node. Its name ends in lastPart, and before that is the same as its siblings'.
func (t *Tree[T]) addChild(parent *Node[T], name, lastPart string) *Node[T] {
	t.created++
	child := &Node[T]{name: name, initials: initials(lastPart), parent: parent, weight: 1, priority: scramble(t.created)}
	sibling := parent.children
	hadOnlyChild := sibling != nil && sibling.isOnlyChild()
	child.link()
	if hadOnlyChild {
		t.markStale(sibling) // The rank of an only child is not kept up.
	}
	return child
}

// Remove takes out a leaf that is charged nothing, and each ancestor that this
// leaves without children.
func (t *Tree[T]) Remove(leaf *Node[T]) {
	leaf.SetGroups(0)
	for node := leaf; node != &t.root && node.children == nil; node = node.parent {
		node.unlink()
		t.unmarkStale(node)
		if t.entries[node.parent.name] == node {
			delete(t.entries, node.parent.name)
		} else if t.paths[node.name] == node {
			delete(t.paths, node.name)
		}
	}
}
