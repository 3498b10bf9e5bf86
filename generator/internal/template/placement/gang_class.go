package placement

import (
	"encoding/binary"

	"github.com/allot/allot/internal/place/packing"
)

// A gangClass is gangs that are alike, with what has been learnt from trying them. Where
// one does not fit, none does, until some pool has more again.
type gangClass struct {
	// failedAt is when one was last left over, if failed is set.
	failed   bool
	failedAt checkpoint
	// searchLimit says that a search for one stopped at its limit.
	searchLimit bool
	// quickly and thoroughly find the subsets in which each way has yet to fail. They are
	// nil until a gang is to be placed in one subset.
	quickly, thoroughly *packing.Query
}

func (c *gangClass) noteFailure(j *journal) { c.failed, c.failedAt = true, j.checkpoint() }

func (c *gangClass) mustFail(j *journal) bool { return c.failed && j.follows(c.failedAt) }

// gangClasses sorts gangs into classes. The zero value is ready to use.
type gangClasses struct {
	byKey   map[string]*gangClass
	filters map[*filter]int // It gives each filter a number for the keys.
}

// of returns the class of a gang that is not placed. That is a new one each time for a
// gang whose fate depends on more than its own amounts and rules: on a callback, on
// particular resources, or on other tasks that its constraints count.
func (c *gangClasses) of(g *gang) *gangClass {
	for _, s := range g.shapes {
		if !s.isAmounts() {
			return &gangClass{}
		}
		for _, counter := range s.counters {
			if !counter.Tally.IsEmpty() {
				return &gangClass{}
			}
		}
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
