package constraint

import "slices"

// A Counter applies a rule that counts to the tasks in a tally.
type Counter struct {
	Rule   *Rule
	Column *Column
	Tally  *Tally
	// Eligible lists the codes of the values that the task could have. MAX_SKEW
	// compares with the emptiest of these and of those in the tally.
	Eligible []int

	// The values Eligible[:inUse] had tasks when the tally had made so many removals.
	inUse, removals int
}

// Allows reports whether one more task may go on an agent.
func (c *Counter) Allows(agent int) bool {
	return c.Room(c.Column.Codes[agent], c.Minimum()) > 0
}

// Minimum returns the count that a rule that evens measures from. It changes
// only with the tally, so one result serves for any number of calls to Room.
func (c *Counter) Minimum() int {
	tally := c.Tally
	values := tally.counts.len()
	if values == 0 || !c.Rule.Evens() {
		return 0
	}
	least := tally.least
	if c.Rule.Operator == MaxSkew && c.hasUnusedValue() {
		return 0
	}
	if c.Rule.Operator == GroupBy && tally.missing > 0 {
		// For Marathon, the tasks on agents that lack the field are one more group.
		values++
		least = min(least, tally.missing)
	}
	if values < c.Rule.groups {
		return 0
	}
	return least
}

// hasUnusedValue reports whether some eligible value has no task.
func (c *Counter) hasUnusedValue() bool {
	if c.removals != c.Tally.removals {
		c.inUse, c.removals = 0, c.Tally.removals
	}
	for c.inUse < len(c.Eligible) && c.Tally.Count(c.Eligible[c.inUse]) > 0 {
		c.inUse++
	}
	return c.inUse < len(c.Eligible)
}

// Room returns how many more tasks may have a value while the minimum stays as it is.
func (c *Counter) Room(code, minimum int) int {
	if code == Missing {
		return 0
	}
	count := c.Tally.Count(code)
	switch c.Rule.Operator {
	case Unique, MaxPer:
		return max(c.Rule.Limit()-count, 0)
	case GroupBy:
		return max(minimum+1-count, 0)
	case MaxSkew:
		return max(minimum+c.Rule.limit-count, 0)
	}
	if c.Tally.IsEmpty() || c.Tally.first == code {
		return Unlimited
	}
	return 0
}

// Bound returns a number of tasks that the rule never lets agents exceed, if
// each has room for so many. room is parallel to agents.
func (c *Counter) Bound(agents, room []int) int {
	column := c.Column
	if len(column.sums) < len(column.Values) {
		column.sums = make([]int, len(column.Values))
	}
	for i, agent := range agents {
		column.sums[column.Codes[agent]] += room[i]
	}
	total, largest := 0, 0
	for _, agent := range agents {
		code := column.Codes[agent]
		tasks := column.sums[code]
		if tasks == 0 {
			continue
		}
		column.sums[code] = 0
		if !c.Rule.Evens() {
			tasks = min(tasks, c.Room(code, 0))
		}
		total += tasks
		largest = max(largest, tasks)
	}
	if c.Rule.Colocates() {
		return largest
	}
	return total
}

// Capacity returns how many more tasks the rule allows on all the values there are, up to limit.
func (c *Counter) Capacity(limit int) int {
	if c.Rule.Limit() == Unlimited {
		return limit
	}
	total := 0
	for code := 0; code < len(c.Column.Values) && total < limit; code++ {
		total += min(c.Room(code, 0), limit-total)
	}
	return total
}

// Settled returns the code of the one value that a rule that colocates still allows. It
// reports false for any other rule, and before the first task.
func (c *Counter) Settled() (code int, settled bool) {
	return c.Tally.first, c.Rule.Colocates() && !c.Tally.IsEmpty()
}

// Blame is for agents that some counter refuses, when they are too many to look at. It
// returns a rule that is the [FirstRefusal] of each of them, apart from some exceptions.
// It returns nil if there would be more exceptions than limit.
func Blame(counters []*Counter, limit int) (rule *Rule, exceptions []int) {
	for i, counter := range counters {
		if !slices.ContainsFunc(counters[i:], func(later *Counter) bool { return later.Rule != counter.Rule }) {
			return counter.Rule, exceptions // An agent that has come this far has nothing else to break.
		}
		if code, settled := counter.Settled(); settled {
			agents := counter.Column.AgentsWith(code)
			if len(exceptions)+len(agents) > limit {
				break
			}
			return counter.Rule, append(exceptions, agents...)
		}
		// Any other rule refuses only values that have tasks.
		minimum := counter.Minimum()
		for code := range counter.Tally.counts.keys() {
			if counter.Room(code, minimum) > 0 {
				continue
			}
			agents := counter.Column.AgentsWith(code)
			if len(exceptions)+len(agents) > limit {
				return nil, nil
			}
			exceptions = append(exceptions, agents...)
		}
	}
	return nil, nil
}
