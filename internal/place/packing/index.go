package packing

import (
	"slices"
	"sort"

	"github.com/allot/allot/internal/place/ranking"
)

// blockSize is the number of agents that a block starts with. It is split in two
// when it has twice as many.
const blockSize = 48

// An Index finds the agents that have room for a task, in the order of a rank.
// It keeps them sorted, in blocks, and a search skips each block that is known to
// be too full.
type Index struct {
	blocks []*block
	// entries has each agent's place in the order, as of its last update.
	entries []ranking.Entry
	free    []Vector
	rank    func(agent int) float64
	// updated lists the agents of the latest updates, and updates counts all there have been.
	updated []int
	updates int
}

// A block is a run of agents in the order. It is never empty.
type block struct {
	entries []ranking.Entry
	// most is at least what any of its agents has free, in each dimension.
	most Vector
}

// NewIndex returns an index of agents whose free amounts and ranks may change,
// provided that [Index.Update] follows. Equal ranks go by the agents' numbers.
func NewIndex(free []Vector, rank func(agent int) float64) *Index {
	index := &Index{entries: make([]ranking.Entry, len(free)), free: free, rank: rank}
	for agent := range free {
		index.entries[agent] = ranking.Entry{Rank: rank(agent), ID: agent}
	}
	sorted := slices.SortedFunc(slices.Values(index.entries), ranking.Entry.Compare)
	for entries := range slices.Chunk(sorted, blockSize) {
		index.blocks = append(index.blocks, index.newBlock(entries))
	}
	return index
}

func (x *Index) newBlock(entries []ranking.Entry) *block {
	b := &block{entries: slices.Clone(entries), most: slices.Clone(x.free[entries[0].ID])}
	x.measure(b)
	return b
}

// measure makes a block's bound exact.
func (x *Index) measure(b *block) {
	clear(b.most)
	for _, entry := range b.entries {
		b.most.raise(x.free[entry.ID])
	}
}

// Update takes note of a change to one agent. No earlier search may go on after it.
func (x *Index) Update(agent int) {
	x.remove(x.entries[agent])
	x.entries[agent].Rank = x.rank(agent)
	x.insert(x.entries[agent])

	// A query that has missed more updates than there are agents starts afresh.
	if len(x.updated) == 2*len(x.entries) {
		x.updated = slices.Delete(x.updated, 0, len(x.entries))
	}
	x.updated = append(x.updated, agent)
	x.updates++
}

// locate returns the block in which an entry belongs, and its position there.
func (x *Index) locate(entry ranking.Entry) (number, position int) {
	number = sort.Search(len(x.blocks)-1, func(i int) bool { return entry.Before(x.blocks[i+1].entries[0]) })
	position, _ = slices.BinarySearchFunc(x.blocks[number].entries, entry, ranking.Entry.Compare)
	return number, position
}

func (x *Index) remove(entry ranking.Entry) {
	number, position := x.locate(entry)
	b := x.blocks[number]
	b.entries = slices.Delete(b.entries, position, position+1)
	if len(b.entries) == 0 {
		x.blocks = slices.Delete(x.blocks, number, number+1)
	}
	x.measure(b)
}

func (x *Index) insert(entry ranking.Entry) {
	if len(x.blocks) == 0 {
		x.blocks = []*block{x.newBlock([]ranking.Entry{entry})}
		return
	}
	number, position := x.locate(entry)
	b := x.blocks[number]
	b.entries = slices.Insert(b.entries, position, entry)
	b.most.raise(x.free[entry.ID])
	if len(b.entries) == 2*blockSize {
		x.blocks = slices.Replace(x.blocks, number, number+1, x.newBlock(b.entries[:blockSize]), x.newBlock(b.entries[blockSize:]))
	}
}
