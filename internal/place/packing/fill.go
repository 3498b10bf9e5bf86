package packing

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// tighteningSwaps bounds the swaps on an agent that has just been filled.
const tighteningSwaps = 4

// A filler fills one agent at a time. It starts with the task that is hardest to
// place, and goes on with whichever points most nearly the way of what is left,
// so that all dimensions run out together.
type filler struct {
	*packing
	weights    []float64
	directions []float64 // It has each shape's weighed demand at length 1, one after another.
	bonus      []float64 // It favours the shapes that few agents allow.
	widest     int       // It is the most agents that any shape may use.

	// A shape that only a few agents allow is in the pinned list of each, where a sample
	// would hardly ever find it otherwise. general has the other shapes.
	general    *shapeList
	pinned     map[int]*shapeList
	byRules    map[*Set]*shapeList
	filled     []bool
	candidates []int
	wanted     []float64
	room       Vector
}

func (p *packing) newFiller(weights []float64) *filler {
	f := &filler{
		packing: p,
		weights: weights,
		general: &shapeList{},
		pinned:  map[int]*shapeList{},
		byRules: map[*Set]*shapeList{},
		filled:  make([]bool, len(p.Free)),
		room:    make(Vector, len(weights)),
		wanted:  make([]float64, len(weights)),
	}
	for _, shape := range p.Shapes {
		f.widest = max(f.widest, shape.Allowed.Len())
	}
	for _, shape := range p.Shapes {
		f.directions = append(f.directions, f.direction(shape.Demand)...)
		f.bonus = append(f.bonus, 1-float64(shape.Allowed.Len())/float64(max(f.widest, 1)))
	}
	// A shuffled list makes any stretch of it a fair sample.
	for _, shape := range newRandom().Perm(len(p.Shapes)) {
		allowed := p.Shapes[shape].Allowed
		if f.byRules[allowed] == nil {
			f.byRules[allowed] = &shapeList{}
		}
		f.byRules[allowed].shapes = append(f.byRules[allowed].shapes, shape)
		for _, list := range f.listsOf(shape) {
			list.shapes = append(list.shapes, shape)
		}
	}
	return f
}

// listsOf returns the general or pinned lists that a shape belongs in.
func (f *filler) listsOf(shape int) []*shapeList {
	few := f.Shapes[shape].Allowed.few
	if few == nil {
		return []*shapeList{f.general}
	}
	lists := make([]*shapeList, len(few))
	for i, agent := range few {
		if f.pinned[agent] == nil {
			f.pinned[agent] = &shapeList{}
		}
		lists[i] = f.pinned[agent]
	}
	return lists
}

// sample sets the candidates to some of the shapes that may use an agent and fit room,
// and reports whether it has looked at all.
func (f *filler) sample(agent int, room Vector) (seenAll bool) {
	f.candidates = f.general.sample(f.candidates[:0], f.packing, agent, room)
	pinned := f.pinned[agent]
	if pinned != nil {
		f.candidates = pinned.sample(f.candidates, f.packing, agent, room)
	}
	return len(f.general.shapes) <= sampleSize && (pinned == nil || len(pinned.shapes) <= sampleSize)
}

// newRandom returns the same numbers in every run.
func newRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 1)) }

// direction returns v, weighed and scaled to length 1. The next call overwrites it.
func (f *filler) direction(v Vector) []float64 {
	squares := 0.0
	for d, amount := range v {
		f.wanted[d] = float64(amount) * f.weights[d]
		squares += f.wanted[d] * f.wanted[d]
	}
	if squares > 0 {
		scale := 1 / math.Sqrt(squares)
		for d := range f.wanted {
			f.wanted[d] *= scale
		}
	}
	return f.wanted
}

// fillToPlaceAll is for a supply that may hold every task. Tasks without gpus
// come last, so most of them go in the room that the others leave.
func (p *packing) fillToPlaceAll() {
	f := p.newFiller(p.scarcity)
	withGPUs, without := f.hardestFirst()
	f.fillAgentsInUse()
	f.open(f.confined(withGPUs), f.idleAgents(anyAgent))
	f.open(f.confined(without), f.idleAgents(lacksGPUs))
	f.open(withGPUs, f.bestCoverFirst(f.idleAgents(anyAgent)))
	f.open(without, f.bestCoverFirst(f.idleAgents(lacksGPUs)))
	f.open(without, f.bestCoverFirst(f.idleAgents(anyAgent)))
}

// fillToPlaceMost is for a supply that is too small. Tasks without gpus first
// get the agents without any, so that they strand none.
func (p *packing) fillToPlaceMost() {
	f := p.newFiller(p.share)
	_, without := f.hardestFirst()
	f.open(without, f.idleAgents(lacksGPUs))
	f.fillAgentsInUse()
	for _, agent := range f.idleAgents(anyAgent) {
		f.fill(agent, nil)
	}
}

// hardestFirst returns the shapes that need gpus and those that do not. Those
// that the fewest agents allow come first, and then the largest.
func (f *filler) hardestFirst() (withGPUs, without []int) {
	shapes := make([]int, len(f.Shapes))
	for shape := range shapes {
		shapes[shape] = shape
	}
	slices.SortFunc(shapes, func(a, b int) int {
		return cmp.Or(f.Shapes[a].Allowed.Len()-f.Shapes[b].Allowed.Len(), cmp.Compare(f.weight[b], f.weight[a]), a-b)
	})
	for _, shape := range shapes {
		if f.Shapes[shape].Demand[GPUs] > 0 {
			withGPUs = append(withGPUs, shape)
		} else {
			without = append(without, shape)
		}
	}
	return withGPUs, without
}

// confined returns the shapes that may use less than half as many agents as some other.
func (f *filler) confined(hardestFirst []int) []int {
	end := slices.IndexFunc(hardestFirst, func(shape int) bool { return 2*f.Shapes[shape].Allowed.Len() >= f.widest })
	if end < 0 {
		return hardestFirst
	}
	return hardestFirst[:end]
}

func anyAgent(Vector) bool { return true }

func lacksGPUs(free Vector) bool { return free[GPUs] == 0 }

// idleAgents returns the agents of some kind that have no task, the largest first.
func (f *filler) idleAgents(kind func(free Vector) bool) []int {
	if f.waitingTasks == 0 {
		return nil
	}
	return f.agentsWhere(func(agent int) bool { return !f.InUse[agent] && !f.filled[agent] && kind(f.Free[agent]) })
}

func (f *filler) fillAgentsInUse() {
	for _, hasGPUs := range []bool{false, true} {
		for _, agent := range f.agentsWhere(func(agent int) bool { return f.InUse[agent] && hasGPUs == (f.Free[agent][GPUs] > 0) }) {
			f.fill(agent, nil)
		}
	}
}

// open gives each shape in turn the first of the agents that it fits, and fills that agent.
func (f *filler) open(shapes, agents []int) {
	// ahead has, for each set of rules, the agents from the first that may be of use.
	ahead := map[*Set][]int{}
	positions := make([]int, len(f.Free))
	for i, agent := range agents {
		positions[agent] = i + 1
	}
	for _, shape := range shapes {
		allowed := f.Shapes[shape].Allowed
		list, known := ahead[allowed]
		if !known {
			list = narrowed(agents, positions, allowed)
		}
		for len(list) > 0 && (f.filled[list[0]] || !allowed.Has(list[0])) {
			list = list[1:]
		}
		ahead[allowed] = list
		for _, agent := range list {
			if f.waiting[shape] == 0 {
				break
			}
			if !f.filled[agent] && f.fits(shape, agent) {
				f.put(shape, agent)
				f.fill(agent, allowed)
				f.tighten(agent)
			}
		}
	}
}

// narrowed returns some agents in their order, and leaves out those that are not allowed
// if that is most of them. positions has each agent's place, from 1, or 0 if it has none.
func narrowed(agents, positions []int, allowed *Set) []int {
	if !allowed.isSmallAmong(len(agents)) {
		return agents
	}
	list := slices.DeleteFunc(allowed.Members(), func(agent int) bool { return positions[agent] == 0 })
	slices.SortFunc(list, func(a, b int) int { return positions[a] - positions[b] })
	return list
}

// fill adds tasks to an agent until none of those that it looks at fits. It
// looks at the shapes with the given rules, if any, as well as at a sample of all.
func (f *filler) fill(agent int, rules *Set) {
	f.filled[agent] = true
	for placed := true; placed && f.waitingTasks > 0; {
		seenAll := f.sample(agent, f.left[agent])
		if !seenAll && rules != nil && len(f.byRules) > 1 {
			f.candidates = f.byRules[rules].sample(f.candidates, f.packing, agent, f.left[agent])
		}
		placed = false
		for shape := f.bestAligned(agent); shape >= 0; shape = f.bestAligned(agent) {
			f.put(shape, agent)
			placed = !seenAll
		}
	}
}

// bestAligned returns the candidate that suits what an agent has left, or -1 if
// none fits. It drops the candidates that no longer do.
func (f *filler) bestAligned(agent int) int {
	left := f.left[agent]
	wanted := f.direction(left)
	best, bestScore := -1, -1.0
	kept := f.candidates[:0]
	for _, shape := range f.candidates {
		if f.waiting[shape] == 0 || !left.Contains(f.Shapes[shape].Demand) {
			continue
		}
		kept = append(kept, shape)
		score := f.bonus[shape]
		for d, part := range f.directions[shape*len(wanted):][:len(wanted)] {
			score += part * wanted[d]
		}
		if score > bestScore || score == bestScore && f.weight[shape] > f.weight[best] {
			best, bestScore = shape, score
		}
	}
	f.candidates = kept
	return best
}

// tighten swaps an agent's tasks for waiting ones that leave less of it unused.
func (f *filler) tighten(agent int) {
	for range tighteningSwaps {
		in, out := f.bestSwap(agent)
		if in < 0 {
			return
		}
		f.remove(out, agent)
		f.put(in, agent)
		for _, list := range f.listsOf(out) {
			list.restore(out)
		}
	}
}

// bestSwap returns the shapes to put on an agent and to take off it, or -1 twice.
// The agent's first task stays, since the agent was chosen for it.
func (f *filler) bestSwap(agent int) (bestIn, bestOut int) {
	tasks := f.tasks[agent][1:]
	tasks = tasks[max(len(tasks)-maxEjectable, 0):]
	f.sample(agent, f.Free[agent])
	bestIn, bestOut = -1, -1
	bestGain := 0.0
	for i, out := range tasks {
		if slices.Contains(tasks[:i], out) {
			continue
		}
		copy(f.room, f.left[agent])
		f.room.Add(f.Shapes[out].Demand)
		for _, in := range f.candidates {
			gain := f.weight[in] - f.weight[out]
			if gain > bestGain && f.bonus[in] >= f.bonus[out] && f.room.Contains(f.Shapes[in].Demand) {
				bestIn, bestOut, bestGain = in, out, gain
			}
		}
	}
	return bestIn, bestOut
}
