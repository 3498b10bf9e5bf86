package packing

import (
	"iter"
	"math/bits"
	"slices"
)

// maxListed is the most members that a Set keeps in a list.
const maxListed = 32

// A Set holds some of the agents of a problem, by number. It never changes.
type Set struct {
	// words has a bit for each agent. A set whose members take less room than that has
	// them in few instead, so that a set for each agent does not cost their square.
	words []uint64
	few   []int
	size  int
}

// SetOf returns the set of some members, in rising order, among so many agents. It
// takes over that slice.
func SetOf(agents int, members []int) *Set {
	words := (agents + 63) / 64
	if len(members) <= maxListed && len(members) < words {
		return &Set{few: members, size: len(members)}
	}
	set := &Set{words: make([]uint64, words), size: len(members)}
	for _, agent := range members {
		set.add(agent)
	}
	return set
}

// NewSet returns the agents from 0 to agents-1 for which member is true.
func NewSet(agents int, member func(agent int) bool) *Set {
	var members []int
	for agent := range agents {
		if member(agent) {
			members = append(members, agent)
		}
	}
	return SetOf(agents, members)
}

func (s *Set) add(agent int) { s.words[agent/64] |= 1 << (agent % 64) }

// Has reports whether an agent is in the set.
func (s *Set) Has(agent int) bool {
	if word := uint(agent) / 64; word < uint(len(s.words)) {
		return s.words[word]&(1<<(uint(agent)%64)) != 0
	}
	for i := range s.few {
		if s.few[i] >= agent {
			return s.few[i] == agent
		}
	}
	return false
}

// Len returns the number of agents in the set.
func (s *Set) Len() int { return s.size }

// All yields the agents in rising order.
func (s *Set) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, agent := range s.few {
			if !yield(agent) {
				return
			}
		}
		for i, word := range s.words {
			for ; word != 0; word &= word - 1 {
				if !yield(i*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// Members returns the agents in rising order, in a new slice.
func (s *Set) Members() []int { return slices.AppendSeq(make([]int, 0, s.size), s.All()) }

// isSmallAmong reports whether it is quicker to go through the set than through so many agents.
func (s *Set) isSmallAmong(agents int) bool { return s.size <= max(maxListed, agents/32) }
