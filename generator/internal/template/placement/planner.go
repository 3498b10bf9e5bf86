package placement

import (
	"cmp"
	"fmt"
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/place/constraint"
)

// A planner is the state of one call of Place.
//
// It keeps each offer twice: as an sdk.Offer, from which every task is really
// taken, and as a vector of free amounts, on which the searches work. Each change
// is a step that can be taken back, so that a gang or a whole plan can be tried.
type planner struct {
	options     Options
	frameworkID string

	agents     []*agentState // They are in the order of their first offers.
	agentsByID map[string]*agentState
	pools      []pool
	everyPool  []int // It has the number of each pool.
	amounts

	tasks   []waitingTask
	shapes  []*shape
	gangs   []*gang
	columns map[string]*constraint.Column
	filters map[filterKey]*filter
	// apps and gangScopes have only the apps and gangs whose tasks something counts.
	apps, gangScopes map[string]*scope
	// listsTasks says that some task has Allow or Prefer, which need lists of tasks.
	listsTasks bool

	steps []step
	order
	gatherings   map[string][][]int
	searchBudget int
	stalled      []stalled

	claims   []Claim // It has the claims that were corrected from the offers.
	released []Claim
	orphans  []Orphan
	// usedTokens has every claim that the problem or its offers name.
	usedTokens map[claimKey]bool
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
	stock
	teardown []*operation
}

// A stock is what is left of a pool.
type stock struct {
	// offer has what any task may take.
	offer sdk.Offer
	// labelled has the reservations with labels that are not a stateful task's.
	labelled sdk.Resources
}

// A waitingTask is a task of the problem, with what is known about it.
type waitingTask struct {
	*Task
	shape *shape
	// app and gang are nil if nothing counts their tasks.
	app, gang *scope
	// home is nil unless the task is stateful and has a reservation already.
	home   *home
	placed bool
}

func newPlanner(problem Problem) (*planner, error) {
	if err := problem.Options.check(); err != nil {
		return nil, err
	}
	if err := checkTasks(problem.Waiting, problem.Running); err != nil {
		return nil, err
	}
	p := &planner{
		options:      problem.Options,
		tasks:        make([]waitingTask, len(problem.Waiting)),
		steps:        make([]step, 0, len(problem.Waiting)),
		columns:      map[string]*constraint.Column{},
		filters:      map[filterKey]*filter{},
		apps:         map[string]*scope{},
		gangScopes:   map[string]*scope{},
		gatherings:   map[string][][]int{},
		searchBudget: stepsForAllSearches,
	}
	for i := range p.tasks {
		p.tasks[i].Task = &problem.Waiting[i]
	}
	if err := p.readOffers(problem.Offers); err != nil {
		return nil, err
	}
	if err := p.findReservations(problem); err != nil {
		return nil, err
	}
	if err := p.readExecutors(problem); err != nil {
		return nil, err
	}
	p.makeShapes()
	p.measure(problem.Running)
	p.countRunning(problem.Running)
	return p, nil
}

func (p *planner) readOffers(offers []sdk.Offer) error {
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
		p.frameworkID = offer.FrameworkID()
	}
	p.options.Owner = cmp.Or(p.options.Owner, p.frameworkID)

	merged, err := sdk.GroupOffers(offers...)
	if err != nil {
		return err
	}
	p.pools = make([]pool, len(merged))
	p.everyPool = make([]int, len(merged))
	p.agentsByID = make(map[string]*agentState, len(merged))
	for i, offer := range merged {
		agent := p.agentsByID[offer.AgentID()]
		if agent == nil {
			agent = &agentState{Agent: AgentOf(offer)}
			p.agentsByID[agent.ID] = agent
			p.agents = append(p.agents, agent)
		}
		agent.pools = append(agent.pools, i)
		p.pools[i] = pool{agent: agent, given: offer, stock: stockOf(offer)}
		p.everyPool[i] = i
	}
	return nil
}

// stockOf sets the labelled reservations of an offer apart.
func stockOf(offer sdk.Offer) stock {
	resources := offer.Resources()
	labelled := resources.Filter(sdk.Resource.IsLabelled)
	if labelled.IsEmpty() {
		return stock{offer: offer}
	}
	return stock{offer: offer.WithResources(resources.Sub(labelled)), labelled: labelled}
}

// readExecutors notes which executors run on each agent.
func (p *planner) readExecutors(problem Problem) error {
	for i := range p.pools {
		for _, id := range p.pools[i].given.ExecutorIDs() {
			p.pools[i].agent.addExecutor(id, nil)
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
func (p *planner) column(field string) *constraint.Column {
	column := p.columns[field]
	if column == nil {
		column = constraint.NewColumn(len(p.pools), func(pool int) constraint.Value { return p.pools[pool].agent.value(field) })
		p.columns[field] = column
	}
	return column
}

// candidate returns a pool as a task's Allow and Prefer see it.
func (p *planner) candidate(task *waitingTask, pool int) Candidate {
	agent := p.pools[pool].agent
	return Candidate{Agent: agent.Agent, Offer: p.pools[pool].offer, Here: slices.Clip(agent.here), Peers: slices.Clip(task.app.tasks)}
}
