package placement

import (
	"cmp"
	"slices"

	"github.com/allot/allot/internal/place/constraint"
)

type searchResult int

const (
	searchFound     searchResult = iota // Every task is placed.
	searchExhausted                     // There is no way to place them all.
	searchStopped                       // It ran out of steps.
)

// A search tries every way to place all the tasks of some shapes on some pools.
type search struct {
	placer *placer
	shapes []*shape
	within []int
	// anyOrder says that it can matter which shape goes first.
	anyOrder bool
	// sharers counts the pools that have each value, for the columns that matter.
	// It is nil unless pools that look alike are alike.
	sharers map[*constraint.Column]map[int]int
	// failed has a hash of each set of steps that leads nowhere.
	failed map[uint64]bool
	budget int
}

// poolsToSearch returns the pools among which to search for a place for some shapes,
// in place of a whole subset. If a search is of no use, it returns nil and says why.
func (p *placer) poolsToSearch(shapes []*shape, within *subset, most int) ([]int, searchResult) {
	if !p.pools.isSmall(within) && !p.ranker.mayHoldEach(shapes, within) {
		p.searches.spend(len(shapes))
		return nil, searchExhausted
	}
	limit := p.searches.available(most)
	pools, found := p.ranker.enoughPools(shapes, within, limit)
	if !found {
		p.searches.spend(min(limit, len(p.pools.list)))
		return nil, searchStopped
	}
	p.searches.spend(len(pools) * len(shapes))
	if len(pools) == 0 || !p.pools.mayHold(shapes, pools) {
		return nil, searchExhausted
	}
	return pools, searchStopped
}

// searchAnywhere places all the tasks of a few shapes, or else changes nothing and reports false.
func (p *placer) searchAnywhere(shapes []*shape) bool {
	p.searches.renew()
	pools, _ := p.poolsToSearch(shapes, nil, stepsForALevel)
	return pools != nil && p.search(shapes, pools, stepsForALevel) == searchFound
}

// search places all the tasks of some shapes in at most so many steps, or else changes nothing.
func (p *placer) search(shapes []*shape, within []int, most int) searchResult {
	budget := p.searches.available(most)
	s := &search{placer: p, shapes: shapes, within: within, anyOrder: orderMatters(shapes), failed: map[uint64]bool{}, budget: budget}
	s.countSharers()
	found := s.from(0)
	p.searches.spend(budget - s.budget)
	switch {
	case found:
		return searchFound
	case s.budget <= 0:
		return searchStopped
	}
	return searchExhausted
}

// orderMatters reports false if tasks that fit in one order fit in any.
func orderMatters(shapes []*shape) bool {
	same := func(a, b *constraint.Counter) bool { return a.Rule.String() == b.Rule.String() }
	counted := map[*scope]*shape{}
	for _, s := range shapes {
		if s.canOpenUp() || !s.exact {
			return true
		}
		for _, task := range s.tasks {
			for _, scope := range []*scope{task.app, task.gang} {
				if other := counted[scope]; scope != nil && other != nil && !slices.EqualFunc(s.counters, other.counters, same) {
					return true
				}
				counted[scope] = s
			}
		}
	}
	return false
}

func (s *search) countSharers() {
	if slices.ContainsFunc(s.shapes, func(shape *shape) bool { return !shape.isAmounts() }) {
		return
	}
	s.sharers = map[*constraint.Column]map[int]int{}
	for _, shape := range s.shapes {
		for _, counter := range shape.counters {
			if s.sharers[counter.Column] != nil {
				continue
			}
			counts := map[int]int{}
			for _, pool := range s.within {
				counts[counter.Column.Codes[pool]]++
			}
			s.sharers[counter.Column] = counts
		}
	}
}

// from goes on from the steps whose hash is given, and reports whether it placed the rest.
func (s *search) from(hash uint64) bool {
	waiting := slices.DeleteFunc(slices.Clone(s.shapes), func(shape *shape) bool { return shape.left() == 0 })
	if len(waiting) == 0 {
		return true
	}
	s.failed[hash] = true
	s.budget -= len(waiting) * len(s.within)
	if s.budget <= 0 || !s.placer.pools.mayHold(waiting, s.within) {
		return false
	}
	if !s.anyOrder {
		waiting = waiting[:1]
	}
	mark := s.placer.journal.mark()
	for _, shape := range waiting {
		for _, pool := range s.choices(shape) {
			next := hash + s.hashOf(shape, pool)
			if s.failed[next] || !s.tryOn(shape, pool) {
				continue
			}
			if s.from(next) {
				return true
			}
			s.placer.journal.takeBack(mark)
			if s.budget <= 0 {
				return false
			}
		}
	}
	return false
}

func (s *search) tryOn(shape *shape, pool int) bool {
	if !shape.exact {
		s.budget -= stepsForAFit
	}
	return s.placer.tryOn(shape, pool)
}

// hashOf returns what a step adds to the hash of a set of steps. The first of an
// app or a gang differs from the same step later on, as CLUSTER follows the first.
func (s *search) hashOf(shape *shape, pool int) uint64 {
	hash := mix(mix(1, shape.number), pool)
	task := shape.next()
	if s.anyOrder && task.app.isEmpty() {
		hash = mix(hash, 1)
	}
	if s.anyOrder && task.gang.isEmpty() {
		hash = mix(hash, 2)
	}
	return hash
}

// mix folds a number into a hash, with the finalizer of SplitMix64.
func mix[N int | int64](hash uint64, number N) uint64 {
	hash = (hash ^ uint64(number)) + 0x9e3779b97f4a7c15
	hash = (hash ^ hash>>30) * 0xbf58476d1ce4e5b9
	hash = (hash ^ hash>>27) * 0x94d049bb133111eb
	return hash ^ hash>>31
}

// choices returns the pools to try for a shape's next task, the best first. Of
// pools that no task could tell apart, it returns one.
func (s *search) choices(shape *shape) []int {
	if own := shape.model().reservation; own != nil {
		if !shape.filter.allowed.Has(own.pool) {
			return nil
		}
		return []int{own.pool}
	}
	var pools []int
	seen := map[uint64]bool{}
	next := s.placer.ranker.sourceFor(shape, &subset{members: s.within})
	for entry, found := next(); found; entry, found = next() {
		if shape.countRefusal(entry.ID).cause != "" {
			continue
		}
		if s.sharers != nil {
			likeness := s.likeness(entry.ID)
			if seen[likeness] {
				continue
			}
			seen[likeness] = true
		}
		pools = append(pools, entry.ID)
	}
	// Where a constraint evens the numbers out, the emptiest value is the one to try first.
	for _, counter := range shape.counters {
		if counter.Rule.Evens() {
			tasksAt := func(pool int) int { return counter.Tally.Count(counter.Column.Codes[pool]) }
			slices.SortStableFunc(pools, func(a, b int) int { return cmp.Compare(tasksAt(a), tasksAt(b)) })
		}
	}
	return pools
}

// likeness returns a hash of all that the shapes can tell about a pool. A value that
// no other pool has, such as a hostname, matters only by the number of its tasks.
func (s *search) likeness(pool int) uint64 {
	var hash uint64
	for _, amount := range s.placer.pools.free[pool] {
		hash = mix(hash, amount)
	}
	for _, shape := range s.shapes {
		if shape.filter.allowed.Has(pool) {
			hash = mix(hash, shape.number)
		}
		for _, counter := range shape.counters {
			code := counter.Column.Codes[pool]
			if s.sharers[counter.Column][code] == 1 && !counter.Rule.Colocates() {
				code = -1 - counter.Tally.Count(code)
			}
			hash = mix(hash, code)
		}
	}
	return hash
}
