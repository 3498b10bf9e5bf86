package packing

import (
	"math"
	"math/bits"

	"github.com/allot/allot/internal/ranking"
)

// An Index finds the agents that have room for a task, in the order of a rank.
// It is a binary tree over the agents. Each node has the most that any agent
// below it has free and the best rank, so a search skips what is full or worse.
type Index struct {
	leaves int // It is a power of two. Agent a is node leaves+a, and the root is node 1.
	most   []Vector
	best   []ranking.Entry
	free   []Vector
	rank   func(agent int) float64
}

// NewIndex returns an index of agents whose free amounts and ranks may change,
// provided that [Index.Update] follows. Equal ranks go by the agents' numbers.
func NewIndex(free []Vector, dimensions int, rank func(agent int) float64) *Index {
	leaves := 1 << bits.Len(uint(len(free)))
	index := &Index{leaves: leaves, most: NewVectors(2*leaves, dimensions), best: make([]ranking.Entry, 2*leaves), free: free, rank: rank}
	for agent := range leaves {
		index.best[leaves+agent] = ranking.Entry{Rank: math.Inf(1), ID: agent}
		if agent < len(free) {
			index.setLeaf(agent)
		}
	}
	for node := leaves - 1; node > 0; node-- {
		index.join(node)
	}
	return index
}

// Update takes note of a change to one agent.
func (x *Index) Update(agent int) {
	x.setLeaf(agent)
	for node := (x.leaves + agent) / 2; node > 0; node /= 2 {
		x.join(node)
	}
}

func (x *Index) setLeaf(agent int) {
	copy(x.most[x.leaves+agent], x.free[agent])
	x.best[x.leaves+agent].Rank = x.rank(agent)
}

func (x *Index) join(node int) {
	left, right := 2*node, 2*node+1
	for d := range x.most[node] {
		x.most[node][d] = max(x.most[left][d], x.most[right][d])
	}
	x.best[node] = x.best[left]
	if x.best[right].Before(x.best[left]) {
		x.best[node] = x.best[right]
	}
}

// A Search gives each agent that has room for a demand once, the best first.
// While it lasts, only the agents that it has given may change.
type Search struct {
	index   *Index
	demand  Vector
	allowed *Set
	// frontier has the nodes that are yet to be looked into. The ID of each is its
	// best agent, followed by levelBits bits for its height above the leaves.
	frontier ranking.Heap
}

const (
	levelBits = 5
	// fewAgents is the size of a set that is quicker to list than to search for.
	fewAgents = 64
)

// Search starts a search among the allowed agents.
func (x *Index) Search(demand Vector, allowed *Set) *Search {
	search := &Search{index: x, demand: demand, allowed: allowed}
	if allowed.Len() > fewAgents {
		search.push(1, bits.Len(uint(x.leaves))-1)
		return search
	}
	for _, agent := range allowed.Members() {
		search.push(x.leaves+agent, 0)
	}
	return search
}

func (s *Search) push(node, level int) {
	best := s.index.best[node]
	if best.ID < len(s.index.free) && s.index.most[node].Contains(s.demand) {
		s.frontier.Push(ranking.Entry{Rank: best.Rank, ID: best.ID<<levelBits | level})
	}
}

// Next returns the next agent with its rank, and reports whether there is one.
func (s *Search) Next() (ranking.Entry, bool) {
	for entry, found := s.frontier.Pop(); found; entry, found = s.frontier.Pop() {
		agent := entry.ID >> levelBits
		leaf := s.index.leaves + agent
		// Walk down to the node's best agent, and keep each branch that is passed.
		hasRoom := true
		for level := entry.ID&(1<<levelBits-1) - 1; level >= 0 && hasRoom; level-- {
			s.push(leaf>>level^1, level)
			hasRoom = s.index.most[leaf>>level].Contains(s.demand)
		}
		if hasRoom && s.allowed.Has(agent) {
			return ranking.Entry{Rank: entry.Rank, ID: agent}, true
		}
	}
	return ranking.Entry{}, false
}
