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
	agents      []int
	least, most Vector
	halves      []*box // It is empty in a leaf.
}

// NewCensus returns a census of the given agents, and takes over that slice.
func NewCensus(free []Vector, agents []int) *Census {
	census := &Census{free: free}
	if len(agents) > 0 {
		census.root = census.newBox(agents)
	}
	return census
}

func (c *Census) newBox(agents []int) *box {
	b := &box{agents: agents, least: slices.Clone(c.free[agents[0]]), most: slices.Clone(c.free[agents[0]])}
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
	// WithRoom lists the agents that are not short.
	WithRoom []int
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

// Lack says what the agents lack for demand.
func (c *Census) Lack(demand Vector) Lack {
	lack := Lack{Short: make([]int, len(demand)), Nearest: -1, Gap: math.Inf(1)}
	if c.root == nil {
		return lack
	}
	c.questions++
	if c.questions == scansBeforeTree {
		c.split(c.root, 0)
	}
	c.count(&lack, c.root, demand)
	c.findNearest(&lack, c.root, demand)
	return lack
}

func firstShort(free, demand Vector) int {
	for d, amount := range demand {
		if free[d] < amount {
			return d
		}
	}
	return -1
}

func (c *Census) count(lack *Lack, b *box, demand Vector) {
	if d := firstShort(b.least, demand); d >= 0 && b.most[d] < demand[d] {
		lack.Short[d] += len(b.agents)
		return
	}
	for _, half := range b.halves {
		c.count(lack, half, demand)
	}
	if b.halves != nil {
		return
	}
	for _, agent := range b.agents {
		if d := firstShort(c.free[agent], demand); d >= 0 {
			lack.Short[d]++
		} else {
			lack.WithRoom = append(lack.WithRoom, agent)
		}
	}
}

func (c *Census) findNearest(lack *Lack, b *box, demand Vector) {
	least := Gap(b.most, demand)
	if least >= lack.Gap {
		return
	}
	if b.halves != nil {
		nearer := 0
		if Gap(b.halves[1].most, demand) < Gap(b.halves[0].most, demand) {
			nearer = 1
		}
		c.findNearest(lack, b.halves[nearer], demand)
		c.findNearest(lack, b.halves[1-nearer], demand)
		return
	}
	for _, agent := range b.agents {
		if gap := Gap(c.free[agent], demand); gap > 0 && gap < lack.Gap {
			lack.Nearest, lack.Gap = agent, gap
		}
		if lack.Gap == least {
			return
		}
	}
}
