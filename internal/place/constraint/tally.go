package constraint

import (
	"iter"
	"slices"
)

// A Tally counts the tasks of one app for each value of one field. The zero
// Tally has counted none.
type Tally struct {
	counts  counts // It has the values in use, by code, without Missing.
	missing int    // It counts the tasks on agents that lack the field.
	// valuesAt says how many values have each count, and least is its smallest key.
	valuesAt counts
	least    int
	first    int // It is the code of the first task that was counted.
	removals int // It rises whenever tasks are taken back.
}

// IsEmpty reports whether no task is counted.
func (t *Tally) IsEmpty() bool { return t.counts.len() == 0 && t.missing == 0 }

// Count returns how many tasks have a value other than Missing.
func (t *Tally) Count(code int) int { return t.counts.get(code) }

// Add counts more tasks for a value. A negative number takes back the latest
// that were added.
func (t *Tally) Add(code, tasks int) {
	if t.IsEmpty() {
		t.first = code
	}
	if tasks < 0 {
		t.removals++
	}
	if code == Missing {
		t.missing += tasks
		return
	}
	after := t.counts.add(code, tasks)
	if before := after - tasks; before > 0 {
		t.valuesAt.add(before, -1)
	}
	if after > 0 {
		t.valuesAt.add(after, 1)
	}

	switch {
	case after > 0 && after < t.least:
		t.least = after
	case t.valuesAt.get(t.least) == 0:
		t.least = Unlimited
		for count := range t.valuesAt.keys() {
			t.least = min(t.least, count)
		}
	}
}

// maxListedCounts is how many keys are quicker to scan than to hash.
const maxListedCounts = 16

// counts maps keys to numbers other than zero. Most apps are small, and a map for each
// would cost more than placing their tasks. The zero value is empty.
type counts struct {
	// listed has them all until there are too many, and from then on mapped does.
	listed []keyCount
	mapped map[int]int
}

type keyCount struct{ key, count int }

func (c *counts) len() int { return len(c.listed) + len(c.mapped) }

func (c *counts) get(key int) int {
	for _, listed := range c.listed {
		if listed.key == key {
			return listed.count
		}
	}
	return c.mapped[key]
}

// add changes the number of a key, and returns what it is then.
func (c *counts) add(key, change int) int {
	if c.mapped == nil && len(c.listed) == maxListedCounts {
		c.mapped = map[int]int{}
		for _, listed := range c.listed {
			c.mapped[listed.key] = listed.count
		}
		c.listed = nil
	}
	count := c.get(key) + change
	switch {
	case c.mapped == nil:
		c.listed = slices.DeleteFunc(c.listed, func(listed keyCount) bool { return listed.key == key })
		if count != 0 {
			c.listed = append(c.listed, keyCount{key, count})
		}
	case count == 0:
		delete(c.mapped, key)
	default:
		c.mapped[key] = count
	}
	return count
}

// keys yields the keys in no fixed order.
func (c *counts) keys() iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, listed := range c.listed {
			if !yield(listed.key) {
				return
			}
		}
		for key := range c.mapped {
			if !yield(key) {
				return
			}
		}
	}
}
