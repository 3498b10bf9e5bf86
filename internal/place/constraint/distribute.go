package constraint

import (
	"fmt"

	"github.com/allot/allot/internal/place/ranking"
)

const (
	// maxRoom bounds the room of one agent, so that no sum overflows.
	maxRoom = Unlimited >> 20
	// maxSingly bounds the tasks that are given out one at a time.
	maxSingly = 2_000_000
)

// A Share is how many tasks one agent gets.
type Share struct {
	Count int
	// StoppedBy is the first rule that refuses the agent one more. It is nil if
	// the agent has no room for one anyway, and none refuses it outright.
	StoppedBy *Rule
}

// Distribute gives as many like tasks as it can to agents that each have room
// for so many. columns has the column of each rule's field.
//
// The total is the most possible if the fields nest, as hosts do in racks, and
// at most one rule evens. A rule that evens uses every value that has room.
func Distribute(rules []*Rule, columns []*Column, room []int) ([]Share, error) {
	shares := make([]Share, len(room))
	for i, rule := range rules {
		matches := columns[i].Matching(rule)
		for agent, code := range columns[i].Codes {
			if !matches[code] && shares[agent].StoppedBy == nil {
				shares[agent].StoppedBy = rule
			}
		}
	}
	var eligible, withRoom []int
	for agent := range room {
		if room[agent] < 0 || room[agent] > maxRoom {
			return nil, fmt.Errorf("the room of agent %d is %d, which is not from 0 to %d", agent, room[agent], maxRoom)
		}
		if shares[agent].StoppedBy != nil {
			continue
		}
		eligible = append(eligible, agent)
		if room[agent] > 0 {
			withRoom = append(withRoom, agent)
		}
	}

	d := distribution{room: room, counts: make([]int, len(room))}
	for i, rule := range rules {
		if rule.Counts() {
			d.counters = append(d.counters, &Counter{Rule: rule, Column: columns[i], Eligible: columns[i].CodesOf(eligible)})
		}
	}
	if err := d.fillBest(withRoom); err != nil {
		return nil, err
	}
	for _, agent := range withRoom {
		shares[agent].Count = d.counts[agent]
		if d.counts[agent] < room[agent] {
			shares[agent].StoppedBy = FirstRefusal(d.counters, agent)
		}
	}
	return shares, nil
}

// FirstRefusal returns the rule of the first counter that refuses an agent, or nil.
func FirstRefusal(counters []*Counter, agent int) *Rule {
	for _, counter := range counters {
		if !counter.Allows(agent) {
			return counter.Rule
		}
	}
	return nil
}

// A distribution is the state of one call of Distribute.
type distribution struct {
	counters     []*Counter
	room, counts []int // They have an item for each agent.
}

// fillBest fills the set of agents that takes the most, among those that CLUSTER
// lets tasks share.
func (d *distribution) fillBest(agents []int) error {
	sets := ColocationSets(d.counters, agents)
	best, most := agents, -1
	for _, set := range sets {
		total, err := d.fill(set)
		if err != nil || len(sets) == 1 {
			return err
		}
		if total > most {
			best, most = set, total
		}
	}
	clear(d.counts)
	_, err := d.fill(best)
	return err
}

// ColocationSets splits agents into the sets that share a value for every rule that colocates.
func ColocationSets(counters []*Counter, agents []int) [][]int {
	sets := [][]int{agents}
	for _, counter := range counters {
		if !counter.Rule.Colocates() {
			continue
		}
		var finer [][]int
		for _, set := range sets {
			finer = append(finer, counter.Column.Split(set)...)
		}
		sets = finer
	}
	return sets
}

// fill starts from no tasks, adds them to the agents until the rules allow no
// more, and returns their number.
func (d *distribution) fill(agents []int) (int, error) {
	var evening []int
	for i, counter := range d.counters {
		if counter.Rule.Evens() {
			evening = append(evening, i)
		}
	}
	if len(evening) > 1 || len(evening) == 1 && d.limitsCross(d.counters[evening[0]].Column, agents) {
		return d.fillSingly(agents)
	}
	// A first round without the rule that evens shows where its minimum will end.
	total := d.fillTo(agents, Unlimited/2)
	if len(evening) == 1 {
		total = d.fillTo(agents, d.counters[evening[0]].Minimum())
	}
	return total, nil
}

// limitsCross reports whether two values of a column compete under some limit, as
// racks do when their zone has one.
func (d *distribution) limitsCross(column *Column, agents []int) bool {
	for _, counter := range d.counters {
		if counter.Rule.Evens() || counter.Rule.Colocates() {
			continue
		}
		within := map[int]int{}
		for _, agent := range agents {
			limited := counter.Column.Codes[agent]
			if code, seen := within[limited]; seen && code != column.Codes[agent] {
				return true
			}
			within[limited] = column.Codes[agent]
		}
	}
	return false
}

// fillTo gives each agent in turn all that the rules allow at a fixed minimum.
func (d *distribution) fillTo(agents []int, minimum int) int {
	d.reset(agents)
	total := 0
	for _, agent := range agents {
		tasks := d.room[agent]
		for _, counter := range d.counters {
			tasks = min(tasks, counter.Room(counter.Column.Codes[agent], minimum))
		}
		d.add(agent, tasks)
		total += tasks
	}
	return total
}

// fillSingly adds a task at a time, each on the agent that has the fewest.
func (d *distribution) fillSingly(agents []int) (int, error) {
	d.reset(agents)
	var all ranking.Heap
	for _, agent := range agents {
		all.Push(ranking.Entry{ID: agent})
	}
	queue := NewQueue(d.counters, all.Pop)
	for total := range maxSingly {
		agent, found := queue.Next()
		if !found {
			return total, nil
		}
		d.add(agent, 1)
		if d.counts[agent] < d.room[agent] {
			queue.Return(ranking.Entry{Rank: float64(d.counts[agent]), ID: agent})
		}
	}
	return 0, fmt.Errorf("these constraints are counted task by task, and admit more than the limit of %d", maxSingly)
}

func (d *distribution) reset(agents []int) {
	for _, agent := range agents {
		d.counts[agent] = 0
	}
	for i, old := range d.counters {
		d.counters[i] = &Counter{Rule: old.Rule, Column: old.Column, Tally: &Tally{}, Eligible: old.Eligible}
	}
}

func (d *distribution) add(agent, tasks int) {
	if tasks == 0 {
		return
	}
	d.counts[agent] += tasks
	for _, counter := range d.counters {
		counter.Tally.Add(counter.Column.Codes[agent], tasks)
	}
}
