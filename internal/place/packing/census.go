package packing

import (
	"cmp"
	"math"
	"slices"
)

const (
	// scansBeforeTree is how many questions a census answers by looking at every agent.
	scansBeforeTree = 32
	// agentsPerLeaf is the size at which a box is no longer split.
	agentsPerLeaf = 8
)

// A Census says what some agents lack for a task. Their free amounts must not
// change while it is in use.
//
// If it is asked often, it sorts the agents into nested boxes of similar ones (a
// k-d tree). A box that is all short of the same thing is then counted at once.
type Census struct {
	free      []Vector
	root      *box
	questions int
}

type box struct {
	// agents are in rising order in a leaf. first is the lowest.
	agents      []int
	first       int
	least, most Vector
	halves      []*box // It is empty in a leaf.
}

// NewCensus returns a census of some agents, in rising order, and takes over that slice.
func NewCensus(free []Vector, agents []int) *Census {
	census := &Census{free: free}
	if len(agents) > 0 {
		census.root = census.newBox(agents)
	}
	return census
}

func (c *Census) newBox(agents []int) *box {
	b := &box{agents: agents, first: slices.Min(agents), least: slices.Clone(c.free[agents[0]]), most: slices.Clone(c.free[agents[0]])}
	for _, agent := range agents {
		for d, amount := range c.free[agent] {
			b.least[d] = min(b.least[d], amount)
			b.most[d] = max(b.most[d], amount)
		}
	}
	return b
}

// split halves a box along the next dimension in which its agents differ, and so on down.
func (c *Census) split(b *box, d int) {
	if len(b.agents) <= agentsPerLeaf || slices.Equal(b.least, b.most) {
		slices.Sort(b.agents)
		return
	}
	d %= len(b.least)
	for b.least[d] == b.most[d] {
		d = (d + 1) % len(b.least)
	}
	slices.SortFunc(b.agents, func(x, y int) int { return cmp.Or(cmp.Compare(c.free[y][d], c.free[x][d]), x-y) })
	// The cut goes between two amounts, so that agents that are alike stay together.
	middle := c.free[b.agents[len(b.agents)/2]][d]
	if middle == b.most[d] {
		middle--
	}
	cut := slices.IndexFunc(b.agents, func(agent int) bool { return c.free[agent][d] <= middle })
	b.halves = []*box{c.newBox(b.agents[:cut]), c.newBox(b.agents[cut:])}
	for _, half := range b.halves {
		c.split(half, d+1)
	}
}

// A Lack is the answer of a [Census] for one demand.
type Lack struct {
	// Short counts each agent that is short under the first dimension that it is short of.
	Short []int
	// Nearest is the agent that is short by the least, or -1 if none is short.
	Nearest int
	// Gap is the [Gap] of Nearest.
	Gap float64
	// WithRoom counts the agents that are not short, and FirstWithRoom is the lowest
	// of them, or -1.
	WithRoom, FirstWithRoom int
}

// Gap returns the parts of a demand that free lacks, added over the dimensions.
func Gap(free, demand Vector) float64 {
	gap := 0.0
	for d, amount := range demand {
		if free[d] < amount {
			gap += float64(amount-free[d]) / float64(amount)
		}
	}
	return gap
}

// A question is one call of Lack.
type question struct {
	Lack
	free   []Vector
	demand Vector
	apart  []int
}

// Lack says what the agents lack for demand. It leaves out those in apart, which are
// some of the census's in rising order.
func (c *Census) Lack(demand Vector, apart []int) Lack {
	q := question{free: c.free, demand: demand, apart: apart}
	q.Lack = Lack{Short: make([]int, len(demand)), Nearest: -1, Gap: math.Inf(1), FirstWithRoom: -1}
	if c.root == nil {
		return q.Lack
	}
	c.questions++
	if c.questions == scansBeforeTree {
		c.split(c.root, 0)
	}
	q.count(c.root)
	for _, agent := range apart {
		q.add(firstShort(c.free[agent], demand), -1)
	}
	q.findNearest(c.root)
	if q.WithRoom > 0 {
		q.findFirstWithRoom(c.root)
	}
	return q.Lack
}

// WithRoom returns the agents that are not short of demand.
func (c *Census) WithRoom(demand Vector) []int {
	if c.root == nil {
		return nil
	}
	return c.appendWithRoom(nil, c.root, demand)
}

func (c *Census) appendWithRoom(agents []int, b *box, demand Vector) []int {
	if !b.most.Contains(demand) {
		return agents
	}
	for _, half := range b.halves {
		agents = c.appendWithRoom(agents, half, demand)
	}
	if b.halves != nil {
		return agents
	}
	for _, agent := range b.agents {
		if c.free[agent].Contains(demand) {
			agents = append(agents, agent)
		}
	}
	return agents
}

// firstShort returns the first dimension in which free is less than demand, or -1.
func firstShort(free, demand Vector) int {
	for d, amount := range demand {
		if free[d] < amount {
			return d
		}
	}
	return -1
}

// add counts some agents whose firstShort is given.
func (q *question) add(short, agents int) {
	if short < 0 {
		q.WithRoom += agents
	} else {
		q.Short[short] += agents
	}
}

func (q *question) leavesOut(agent int) bool {
	_, found := slices.BinarySearch(q.apart, agent)
	return found
}

func (q *question) count(b *box) {
	if d := firstShort(b.least, q.demand); d < 0 || b.most[d] < q.demand[d] {
		q.add(d, len(b.agents))
		return
	}
	for _, half := range b.halves {
		q.count(half)
	}
	if b.halves != nil {
		return
	}
	for _, agent := range b.agents {
		q.add(firstShort(q.free[agent], q.demand), 1)
	}
}

func (q *question) findNearest(b *box) {
	least := Gap(b.most, q.demand)
	if least >= q.Gap || b.least.Contains(q.demand) {
		return
	}
	if b.halves != nil {
		nearer := 0
		if Gap(b.halves[1].most, q.demand) < Gap(b.halves[0].most, q.demand) {
			nearer = 1
		}
		q.findNearest(b.halves[nearer])
		q.findNearest(b.halves[1-nearer])
		return
	}
	for _, agent := range b.agents {
		if gap := Gap(q.free[agent], q.demand); gap > 0 && gap < q.Gap && !q.leavesOut(agent) {
			q.Nearest, q.Gap = agent, gap
		}
		if q.Gap == least {
			return
		}
	}
}

func (q *question) findFirstWithRoom(b *box) {
	isEarlier := func(agent int) bool { return q.FirstWithRoom < 0 || agent < q.FirstWithRoom }
	if !isEarlier(b.first) || !b.most.Contains(q.demand) {
		return
	}
	for _, half := range b.halves {
		q.findFirstWithRoom(half)
	}
	if b.halves != nil {
		return
	}
	at := slices.IndexFunc(b.agents, func(agent int) bool { return q.free[agent].Contains(q.demand) && !q.leavesOut(agent) })
	if at >= 0 && isEarlier(b.agents[at]) {
		q.FirstWithRoom = b.agents[at]
	}
}
