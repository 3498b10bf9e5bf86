package placement

import (
	"encoding/binary"
	"iter"
	"slices"

	"github.com/allot/allot/internal/place/packing"
)

// A gangClass is gangs that are alike, with what has been learnt from trying them. Where
// one does not fit, none does, until some pool has more again.
type gangClass struct {
	// failure is the last time that one was left over, or nil.
	failure *gangFailure
	// undecided says that the search in some subset stopped at its limit.
	undecided bool
	// quickly and thoroughly find the subsets in which each way has yet to fail. They are
	// nil until a gang is to be placed in one subset.
	quickly, thoroughly *packing.Query
}

type gangFailure struct {
	at          checkpoint
	searchLimit bool
}

func (c *gangClass) mustFail(j *journal) bool { return c.failure != nil && j.follows(c.failure.at) }

// gangClasses sorts gangs into classes. The zero value is ready to use.
type gangClasses struct {
	byKey   map[string]*gangClass
	filters map[*filter]int // It gives each filter a number for the keys.
}

// standsAlone reports whether a gang's fate depends only on its own amounts and rules: not
// on a callback, on particular resources, or on other tasks that its constraints count.
func (g *gang) standsAlone() bool {
	return !slices.ContainsFunc(g.shapes, func(s *shape) bool { return !s.isAmounts() || !s.countsNoTask() })
}

// of returns the class of a gang that is not placed. That is a new one each time, unless
// the gang stands alone.
func (c *gangClasses) of(g *gang) *gangClass {
	if !g.standsAlone() {
		return &gangClass{}
	}
	if g.class != nil {
		return g.class
	}
	if c.byKey == nil {
		c.byKey, c.filters = map[string]*gangClass{}, map[*filter]int{}
	}
	key := c.keyOf(g)
	if c.byKey[key] == nil {
		c.byKey[key] = &gangClass{}
	}
	g.class = c.byKey[key]
	return g.class
}

// keyOf returns text that is equal for gangs that are alike. A filter stands for the
// constraints too, and the apps matter only by which tasks share one.
func (c *gangClasses) keyOf(g *gang) string {
	var key []byte
	apps := map[*scope]int{nil: 0}
	for _, s := range g.shapes {
		key = binary.AppendVarint(key, int64(numberFor(c.filters, s.filter)))
		for _, amount := range s.demand {
			key = binary.AppendVarint(key, amount)
		}
		key = binary.AppendVarint(key, int64(len(s.tasks)))
		for _, task := range s.tasks {
			key = binary.AppendVarint(key, int64(numberFor(apps, task.app)))
		}
	}
	return string(key)
}

// numberFor returns the number of a key, and gives it the next if it has none.
func numberFor[K comparable](numbers map[K]int, key K) int {
	number, known := numbers[key]
	if !known {
		number = len(numbers)
		numbers[key] = number
	}
	return number
}

// subsetsToTry is ranker.subsetsFor for a gang, without the subsets that are like an
// earlier one. The gang would fare in those as it did there.
func (p *gangPlacer) subsetsToTry(g *gang, query *packing.Query, order poolOrder) iter.Seq[*subset] {
	subsets := p.ranker.subsetsFor(g.shapes[0], query, order)
	if !g.standsAlone() {
		return subsets
	}
	partition := p.ranker.partitionFor(g.shapes[0])
	partition.refresh()
	return func(yield func(*subset) bool) {
		tried := map[uint64]bool{}
		for subset := range subsets {
			likeness, known := partition.likeness(subset, g.shapes)
			if known && tried[likeness] {
				continue
			}
			if !yield(subset) {
				return
			}
			if known {
				tried[likeness] = true
			}
		}
	}
}
