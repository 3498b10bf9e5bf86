package placement

import (
	"fmt"
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/place/constraint"
	"github.com/allot/allot/internal/place/packing"
)

// A poolSet is the offers of one call of Place. Pools are known by their numbers.
//
// It keeps each pool twice: as an sdk.Offer, from which every task is really taken,
// and as a vector of free amounts, on which the searches work. Once the tasks are
// being placed, only the journal changes either.
type poolSet struct {
	frameworkID string
	list        []pool
	// all has the number of each pool.
	all []int
	// agents are in the order of their first offers.
	agents     []*agentState
	agentsByID map[string]*agentState
	// columns has the fields that some constraint has asked for.
	columns map[string]*constraint.Column
	// byRarity has the pools that offered each resource. It is nil until it is needed.
	byRarity map[rarity][]int
	// byValue has the subsets that withValue has returned.
	byValue map[columnValue]*subset

	dimensions dimensions
	// free has, for each pool, what a bare amount can still be taken from.
	free []packing.Vector
}

// An agentState is an agent that has offers.
type agentState struct {
	Agent
	pools []int
	// tasks counts the running and placed tasks. here lists them, if any task asks.
	tasks int
	here  []Running
	// executors has those that run or are placed there. One that the caller has
	// not described is nil.
	executors map[string]*executorDescription
	// capacity is what the agent offered and what the running tasks hold on it.
	capacity []float64
}

// A pool is the offers of one agent to one role, merged.
type pool struct {
	agent *agentState
	given sdk.Offer
	remainder
	teardown []*operation
}

// A remainder is what is left of a pool.
type remainder struct {
	// offer has what any task may take.
	offer sdk.Offer
	// labelled has the reservations with labels that are not a stateful task's.
	labelled sdk.Resources
}

func checkOffers(offers []sdk.Offer) error {
	ids := make(map[string]bool, len(offers))
	for i, offer := range offers {
		switch {
		case offer.AgentID() == "":
			return fmt.Errorf("offer %d names no agent", i+1)
		case offer.FrameworkID() != offers[0].FrameworkID():
			return fmt.Errorf("the offers are made to both the frameworks %.80q and %.80q", offers[0].FrameworkID(), offer.FrameworkID())
		case offer.ID() != "" && ids[offer.ID()]:
			return fmt.Errorf("offer %.80q is given twice", offer.ID())
		}
		ids[offer.ID()] = true
	}
	return nil
}

// newPoolSet merges the offers into pools. They have no vectors until measure is called.
func newPoolSet(offers []sdk.Offer) (*poolSet, error) {
	if err := checkOffers(offers); err != nil {
		return nil, err
	}
	merged, err := sdk.GroupOffers(offers...)
	if err != nil {
		return nil, err
	}
	p := &poolSet{
		list:       make([]pool, len(merged)),
		all:        make([]int, len(merged)),
		agentsByID: make(map[string]*agentState, len(merged)),
		columns:    map[string]*constraint.Column{},
	}
	for i, offer := range merged {
		p.frameworkID = offer.FrameworkID()
		agent := p.agentsByID[offer.AgentID()]
		if agent == nil {
			agent = &agentState{Agent: AgentOf(offer)}
			p.agentsByID[agent.ID] = agent
			p.agents = append(p.agents, agent)
		}
		agent.pools = append(agent.pools, i)
		p.list[i] = pool{agent: agent, given: offer, remainder: remainderOf(offer)}
		p.all[i] = i
	}
	return p, nil
}

// remainderOf sets the labelled reservations of an offer apart.
func remainderOf(offer sdk.Offer) remainder {
	resources := offer.Resources()
	labelled := resources.Filter(sdk.Resource.IsLabelled)
	if labelled.IsEmpty() {
		return remainder{offer: offer}
	}
	return remainder{offer: offer.WithResources(resources.Sub(labelled)), labelled: labelled}
}

// readExecutors notes which executors run on each agent.
func (p *poolSet) readExecutors(problem Problem) error {
	for i := range p.list {
		for _, id := range p.list[i].given.ExecutorIDs() {
			p.list[i].agent.addExecutor(id, nil)
		}
	}
	for _, task := range problem.Running {
		if agent := p.agentsByID[task.Agent.ID]; agent != nil && task.ExecutorID != "" {
			agent.addExecutor(task.ExecutorID, nil)
		}
	}
	for i, executor := range problem.Executors {
		id := executor.Info.GetExecutorId().GetValue()
		if id == "" {
			return fmt.Errorf("executor %d has no id", i+1)
		}
		resources, err := sdk.FromProto(executor.Info.GetResources()...)
		if err != nil {
			return fmt.Errorf("executor %.80q: %w", id, err)
		}
		if agent := p.agentsByID[executor.AgentID]; agent != nil && agent.runsExecutor(id) {
			agent.addExecutor(id, &executorDescription{info: executor.Info, resources: resources})
		}
	}
	return nil
}

func (a *agentState) addExecutor(id string, description *executorDescription) {
	if a.executors == nil {
		a.executors = map[string]*executorDescription{}
	}
	a.executors[id] = description
}

func (a *agentState) runsExecutor(id string) bool {
	_, runs := a.executors[id]
	return runs
}

func (a *agentState) isInUse() bool { return a.tasks > 0 || len(a.executors) > 0 }

// column returns one field of every pool's agent.
func (p *poolSet) column(field string) *constraint.Column {
	column := p.columns[field]
	if column == nil {
		column = constraint.NewColumn(len(p.list), func(pool int) constraint.Value { return p.list[pool].agent.value(field) })
		p.columns[field] = column
	}
	return column
}

// candidate returns a pool as a task's Allow and Prefer see it.
func (p *poolSet) candidate(task *waitingTask, pool int) Candidate {
	agent := p.list[pool].agent
	return Candidate{Agent: agent.Agent, Offer: p.list[pool].offer, Here: slices.Clip(agent.here), Peers: slices.Clip(task.app.tasks)}
}

// measure makes a vector of each pool, and notes the capacity of each agent.
func (p *poolSet) measure(names []string, running []Running) {
	p.dimensions = dimensions{names: names}
	p.free = packing.NewVectors(len(p.list), len(names))
	supply := make([]float64, len(names))
	for _, agent := range p.agents {
		agent.capacity = make([]float64, len(names))
		for _, pool := range agent.pools {
			p.remeasure(pool)
			addAmounts(agent.capacity, p.free[pool], 1)
			addAmounts(supply, p.free[pool], 1)
		}
	}
	p.dimensions.setSupply(supply)
	held := make(packing.Vector, len(names))
	for _, task := range running {
		if agent := p.agentsByID[task.Agent.ID]; agent != nil {
			p.dimensions.fill(held, task.Resources.Quantities())
			addAmounts(agent.capacity, held, 1)
		}
	}
}

// remeasure sets a pool's vector from its offer.
func (p *poolSet) remeasure(pool int) {
	p.dimensions.fill(p.free[pool], p.list[pool].offer.Available())
}

// hasRoom reports whether a shape's filter allows a pool, and the pool has the amounts for one task.
func (p *poolSet) hasRoom(s *shape, pool int) bool {
	return s.filter.allowed.Has(pool) && p.free[pool].Contains(s.demand)
}

// packingProblem returns the problem of placing what is left of some shapes on some pools,
// which are in rising order. It numbers both by their positions.
func (p *poolSet) packingProblem(shapes []*shape, pools []int) packing.Problem {
	problem := packing.Problem{
		Free:   make([]packing.Vector, len(pools)),
		InUse:  make([]bool, len(pools)),
		Shapes: make([]packing.Shape, len(shapes)),
	}
	for i, pool := range pools {
		problem.Free[i] = p.free[pool]
		problem.InUse[i] = p.list[pool].agent.isInUse()
	}
	renumbered := map[*packing.Set]*packing.Set{}
	for i, s := range shapes {
		allowed := s.filter.allowed
		if len(pools) < len(p.list) {
			if renumbered[allowed] == nil {
				renumbered[allowed] = packing.NewSet(len(pools), func(at int) bool { return allowed.Has(pools[at]) })
			}
			allowed = renumbered[allowed]
		}
		problem.Shapes[i] = packing.Shape{Demand: s.demand, Count: s.left(), Allowed: allowed}
	}
	return problem
}
