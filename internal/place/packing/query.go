package packing

import (
	"math"
	"slices"

	"github.com/allot/allot/internal/place/ranking"
)

// maxRemembered is how many agents with room a query keeps from one search to the next.
const maxRemembered = 64

// These come before and after every agent in the order.
var (
	beforeAll = ranking.Entry{Rank: math.Inf(-1), ID: -1}
	afterAll  = ranking.Entry{Rank: math.Inf(1), ID: math.MaxInt}
)

// A Query asks an [Index] for the agents that have room for a demand.
//
// As a cluster fills, the order begins with ever more agents that are of no use to a
// task, and a block's bound does not rule all of them out. So a query remembers how far
// its searches have come. The next one goes on from there, and looks again only at the
// agents that have been updated since. That misses none: any other agent is as it was.
type Query struct {
	// Demand may be raised at any time, and never lowered. A search that is under way
	// may then still give some agents that have room only for the old one.
	Demand Vector
	// Allowed and Within, unless nil, each limit the agents.
	Allowed, Within *Set

	// When index had had so many updates, found had all the agents up to and including
	// passed that match and have not been dropped, in order.
	index   *Index
	updates int
	passed  ranking.Entry
	found   []ranking.Entry
	// given counts the entries of found that the latest search has returned.
	given int
}

// Drop says that an agent is of no use to the query. Searches may then leave it out,
// until it is updated.
func (q *Query) Drop(agent int) {
	at := slices.IndexFunc(q.found[:q.given], func(entry ranking.Entry) bool { return entry.ID == agent })
	if at >= 0 {
		q.found = slices.Delete(q.found, at, at+1)
		q.given--
	}
}

func (q *Query) matches(agent int) bool {
	return (q.Allowed == nil || q.Allowed.Has(agent)) && (q.Within == nil || q.Within.Has(agent)) && q.index.free[agent].Contains(q.Demand)
}

// narrowest returns the smaller of the query's sets, or nil if it has none.
func (q *Query) narrowest() *Set {
	if q.Allowed == nil || q.Within != nil && q.Within.Len() < q.Allowed.Len() {
		return q.Within
	}
	return q.Allowed
}

// catchUp brings what a query remembers up to date with an index.
func (q *Query) catchUp(x *Index) {
	missed := x.updates - q.updates
	q.updates = x.updates
	if q.index != x || missed > len(x.updated) {
		q.index, q.passed, q.found = x, beforeAll, q.found[:0]
		return
	}
	if missed == 0 {
		return
	}
	found := q.found[:0]
	consider := func(agent int) {
		if entry := x.entries[agent]; !q.passed.Before(entry) && q.matches(agent) {
			found = append(found, entry)
		}
	}
	for _, entry := range q.found {
		consider(entry.ID)
	}
	for _, agent := range x.updated[len(x.updated)-missed:] {
		consider(agent)
	}
	slices.SortFunc(found, ranking.Entry.Compare)
	q.found = slices.Compact(found)
	if len(q.found) > maxRemembered {
		q.found = slices.Clone(q.found[:maxRemembered])
		q.passed = q.found[maxRemembered-1]
	}
}

// A Search gives each agent that matches a query once, the best first.
// While it lasts, only the agents that it has given may change.
type Search struct {
	query *Query
	// overflowed says that Next has returned an agent that the query does not remember.
	overflowed bool

	// Once begun is set, what lies beyond the query's passed is either in listed, or
	// in entries and then blocks.
	begun   bool
	listed  ranking.Heap
	entries []ranking.Entry
	blocks  []*block
}

// Search starts a search, which ends any earlier one for the same query.
func (x *Index) Search(query *Query) *Search {
	query.catchUp(x)
	query.given = 0
	return &Search{query: query}
}

// Next returns the next agent with its rank, and reports whether there is one.
func (s *Search) Next() (ranking.Entry, bool) {
	q := s.query
	if q.given < len(q.found) {
		q.given++
		return q.found[q.given-1], true
	}
	entry, found := s.nextBeyond()
	switch {
	case s.overflowed:
	case !found:
		q.passed = afterAll
	case len(q.found) == maxRemembered:
		s.overflowed = true
	default:
		q.passed = entry
		q.found = append(q.found, entry)
		q.given++
	}
	return entry, found
}

// begin finds the agents that the query has not passed yet.
func (s *Search) begin() {
	s.begun = true
	q, x := s.query, s.query.index
	if q.passed == afterAll || len(x.blocks) == 0 {
		return
	}
	if set := q.narrowest(); set != nil && set.isSmallAmong(len(x.entries)) {
		for agent := range set.All() {
			if q.passed.Before(x.entries[agent]) && q.matches(agent) {
				s.listed.Push(x.entries[agent])
			}
		}
		return
	}
	if q.passed == beforeAll {
		s.blocks = x.blocks
		return
	}
	number, position := x.locate(q.passed)
	s.entries, s.blocks = x.blocks[number].entries[position:], x.blocks[number+1:]
	if len(s.entries) > 0 && s.entries[0] == q.passed {
		s.entries = s.entries[1:]
	}
}

func (s *Search) nextBeyond() (ranking.Entry, bool) {
	if !s.begun {
		s.begin()
	}
	if len(s.listed) > 0 {
		return s.listed.Pop()
	}
	for {
		for i, entry := range s.entries {
			if s.query.matches(entry.ID) {
				s.entries = s.entries[i+1:]
				return entry, true
			}
		}
		s.entries = nil
		next := slices.IndexFunc(s.blocks, func(b *block) bool { return b.most.Contains(s.query.Demand) })
		if next < 0 {
			s.blocks = nil
			return ranking.Entry{}, false
		}
		s.entries = s.blocks[next].entries
		s.blocks = s.blocks[next+1:]
	}
}
