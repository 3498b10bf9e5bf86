package drf

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/allot/allot/internal/value/quantity"
)

const (
	everyone Groups = 1 << iota
	chosen
)

func amount(name string, thousandths int64) *quantity.Vector {
	vector := quantity.Of(quantity.Item{Name: name, Amount: thousandths})
	return &vector
}

func newTree(paths ...string) *Tree[string] {
	tree := &Tree[string]{Excluded: []string{"gpus"}}
	tree.SetTotal(quantity.Of(quantity.Item{Name: "cpus", Amount: 100}, quantity.Item{Name: "gpus", Amount: 1}))
	for _, path := range paths {
		entry := tree.Enter(path)
		entry.Value = path
		entry.SetGroups(everyone)
	}
	return tree
}

func chargeUp(tree *Tree[string], leaf *Node[string], amounts *quantity.Vector) {
	for node := leaf; node != nil; node = node.Parent() {
		tree.Charge(node, amounts)
	}
}

func wantWalk(t *testing.T, next func(after *Node[string]) *Node[string], want ...string) {
	t.Helper()
	var got []string
	for leaf := next(nil); leaf != nil; leaf = next(leaf) {
		got = append(got, leaf.Value)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the walk gives %q, want %q", got, want)
	}
}

func wantOrder(t *testing.T, tree *Tree[string], group Groups, want ...string) {
	t.Helper()
	wantWalk(t, func(after *Node[string]) *Node[string] { return tree.Next(after, group) }, want...)
}

func TestChargesCountFromTheNextSettle(t *testing.T) {
	tree := newTree("a", "a/x", "b")
	chargeUp(tree, tree.Entry("a"), amount("cpus", 10))
	chargeUp(tree, tree.Entry("b"), amount("gpus", 1))
	wantOrder(t, tree, everyone, "a", "a/x", "b")
	tree.Settle()
	wantOrder(t, tree, everyone, "b", "a/x", "a")
}

func TestWeights(t *testing.T) {
	tree := newTree("a", "b")
	chargeUp(tree, tree.Entry("a"), amount("cpus", 30))
	chargeUp(tree, tree.Entry("b"), amount("cpus", 20))
	for _, path := range []string{"a", "absent"} {
		if err := tree.SetWeight(path, 2); err != nil {
			t.Fatal(err)
		}
	}
	for _, weight := range []float64{0, -1, math.NaN(), math.Inf(1)} {
		if tree.SetWeight("a", weight) == nil {
			t.Errorf("the weight %v is accepted", weight)
		}
	}
	tree.Settle()
	wantOrder(t, tree, everyone, "a", "b")
	if share := tree.Share(tree.Find("a")); share != 0.15 || tree.Weight("b") != 1 {
		t.Errorf("the share of a is %v, and the weight of b is %v", share, tree.Weight("b"))
	}
	if weighted := slices.Sorted(tree.Weighted()); !slices.Equal(weighted, []string{"a", "absent"}) {
		t.Errorf("the weighted paths are %q", weighted)
	}
}

func TestRemoveTakesChildlessAncestors(t *testing.T) {
	tree := newTree("a/x/p", "a/y", "b")
	tree.Remove(tree.Entry("a/x/p"))
	if paths := slices.Sorted(tree.Paths()); !slices.Equal(paths, []string{"a", "a/y", "b"}) {
		t.Errorf("the paths are %q", paths)
	}
	wantOrder(t, tree, everyone, "a/y", "b")
}

func TestWalksBelowNodes(t *testing.T) {
	tree := newTree("a/x", "a/y", "b", "c/x", "c/y")
	wantWalk(t, func(after *Node[string]) *Node[string] { return tree.Find("c").NextBelow(after, everyone) }, "c/x", "c/y")

	tops := []*Node[string]{tree.Find("c"), tree.Find("a/y"), tree.Find("c/x")}
	wantWalk(t, func(after *Node[string]) *Node[string] { return tree.NextBelowAny(after, everyone, tops) }, "a/y", "c/x", "c/y")
	if next := tree.NextBelowAny(tree.Entry("b"), everyone, tops); next.Value != "c/x" {
		t.Errorf("after a leaf outside them all comes %q", next.Value)
	}
}

func TestMembersStayInTheOrderOfASortedList(t *testing.T) {
	type member struct {
		node           *Node[string]
		charged, count int64
	}
	random := rand.New(rand.NewPCG(1, 2))
	tree := newTree()
	var members []*member
	for step := range 3000 {
		if len(members) < 40 {
			name := fmt.Sprint("a-long-name-", step)
			added := &member{node: tree.AddMember(tree.Enter("role"), name)}
			added.node.Value = name
			members = append(members, added)
		}
		place := random.IntN(len(members))
		changed := members[place]
		switch random.IntN(6) {
		case 0:
			tree.Refund(changed.node, amount("cpus", changed.charged))
			tree.Remove(changed.node)
			members = slices.Delete(members, place, place+1)
		case 1:
			tree.Count(changed.node)
			changed.count++
		case 2:
			tree.Charge(changed.node, amount("cpus", 1))
			changed.charged++
		case 3:
			changed.node.SetGroups(everyone)
		default:
			changed.node.SetGroups(everyone | chosen)
		}
		tree.Settle()

		slices.SortFunc(members, func(a, b *member) int {
			return cmp.Or(cmp.Compare(a.charged, b.charged), cmp.Compare(a.count, b.count), cmp.Compare(a.node.Value, b.node.Value))
		})
		var want []string
		for _, member := range members {
			if member.node.Groups()&chosen != 0 {
				want = append(want, member.node.Value)
			}
		}
		wantOrder(t, tree, chosen, want...)
	}
}
