package cluster

import (
	"context"
	"maps"
	"strconv"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/placement"
)

// A placer places the tasks of one role within its quota. Placement knows nothing of
// quota, so where that binds, the placer hands it the tasks in portions that quota allows.
type placer struct {
	quota   *roleQuota
	options placement.Options
	// given has the offer of each of the agents, offers what is left of that, and used
	// what was in use before. positions finds each by an agent's ID.
	agents        []*Agent
	given, offers []sdk.Offer
	used          []sdk.Resources
	positions     map[string]int
	running       []placement.Running
	executors     []placement.RunningExecutor
	// started has the agent and ID of each of those executors.
	started map[[2]string]bool

	budget   allowance
	placed   []placement.Placement
	unplaced []Unplaced
}

func newPlacer(quota *roleQuota, options placement.Options, agents int) *placer {
	return &placer{
		quota: quota, options: options, given: make([]sdk.Offer, 0, agents), running: make([]placement.Running, 0, agents),
		positions: make(map[string]int, agents), started: map[[2]string]bool{},
	}
}

// othersApp is the app of all that is used on an agent. No task would be named so.
const othersApp = "\x00others"

func (p *placer) addOffer(agent *Agent, free, used sdk.Resources) error {
	offer, err := agent.offer(free.AllocatableTo(p.quota.role), p.quota.role)
	p.positions[agent.ID] = len(p.agents)
	p.agents = append(p.agents, agent)
	p.given = append(p.given, offer)
	p.used = append(p.used, used)
	if !used.IsEmpty() {
		p.addRunning(placement.Running{App: othersApp, Agent: agent.Fields(), Resources: used})
	}
	return err
}

func (p *placer) addRunning(task placement.Running) {
	task.ID = "(running)-" + strconv.Itoa(len(p.running))
	p.running = append(p.running, task)
}

// chargeAgents adds all that was placed to what the agents use.
func (p *placer) chargeAgents() {
	isCharged := map[[2]string]bool{}
	for i := range p.placed {
		agent := p.agents[p.positions[p.placed[i].Agent.ID]]
		agent.Unattributed = agent.Unattributed.Add(p.takenBy(&p.placed[i], isCharged))
	}
}

func (p *placer) try(offers []sdk.Offer, tasks []placement.Task) (placement.Result, error) {
	return placement.Place(placement.Problem{Offers: offers, Waiting: tasks, Running: p.running, Executors: p.executors, Options: p.options})
}

// placeAll places the tasks all at once, and starts again only if quota does not allow the result.
func (p *placer) placeAll(ctx context.Context, tasks []placement.Task) error {
	result, err := p.try(p.given, tasks)
	if err != nil {
		return err
	}
	p.budget = p.quota.allowance()
	if len(p.quota.Bounds) > 0 && len(p.withinBudget(result.Placed)) < len(result.Placed) {
		return p.placeWithinQuota(ctx, tasks, result.Unplaced)
	}
	p.placed = result.Placed
	for _, left := range result.Unplaced {
		p.unplaced = append(p.unplaced, Unplaced{Unplaced: left})
	}
	return nil
}

// withinBudget returns what each placement takes, in their order, until quota allows no more.
func (p *placer) withinBudget(placements []placement.Placement) []sdk.Resources {
	var allowed []sdk.Resources
	trial := p.budget
	isCharged := maps.Clone(p.started)
	for i := range placements {
		taken := p.takenBy(&placements[i], isCharged)
		cost := trial.costOf(taken)
		if trial.tasks(cost) == 0 {
			break
		}
		trial.spend(cost)
		allowed = append(allowed, taken)
	}
	return allowed
}

// keep takes as many of the placements as quota allows, and returns how many that is.
// Each meets its constraints given those before it, so any start of the list is sound,
// provided that it has all of a gang or none.
func (p *placer) keep(placements []placement.Placement) int {
	taken := p.withinBudget(placements)
	kept := len(taken)
	isCut := map[string]bool{}
	for i := len(placements) - 1; i >= 0; i-- {
		gang := placements[i].Gang
		if i < kept && isCut[gang] {
			for _, dropped := range placements[i:kept] {
				isCut[dropped.Gang] = dropped.Gang != ""
			}
			kept = i
		}
		isCut[gang] = isCut[gang] || i >= kept && gang != ""
	}
	byAgent := map[int]*sum{}
	for i := range placements[:kept] {
		at := p.positions[placements[i].Agent.ID]
		if byAgent[at] == nil {
			byAgent[at] = &sum{}
		}
		byAgent[at].add(taken[i])
		p.record(placements[i], taken[i])
	}
	for at, all := range byAgent {
		p.offers[at] = p.offers[at].WithResources(p.offers[at].Resources().Sub(all.total().NonShared()))
	}
	return kept
}

// takenBy returns what a placement takes from its offer. isCharged notes the executors that are charged for.
func (p *placer) takenBy(placed *placement.Placement, isCharged map[[2]string]bool) sdk.Resources {
	taken := placed.Resources
	if key := [2]string{placed.Agent.ID, placed.ExecutorID}; placed.Executor != nil && !isCharged[key] {
		isCharged[key] = true
		// Placement has made the message of valid resources.
		own, _ := sdk.FromProto(placed.Executor.Resources...)
		taken = taken.Add(own)
	}
	if taken.Reserved().IsEmpty() {
		return taken
	}
	// A stateful task holds reservations that it makes of what it is offered.
	offered := p.given[p.positions[placed.Agent.ID]].Resources()
	found := within(taken, offered)
	made, _ := take(offered.Unreserved(), flatten(taken.Sub(found)), "")
	return found.Add(made)
}

func (p *placer) record(placed placement.Placement, taken sdk.Resources) {
	p.budget.spend(p.budget.costOf(taken))
	p.placed = append(p.placed, placed)
	p.running = append(p.running, placed.Running)
	if key := [2]string{placed.Agent.ID, placed.ExecutorID}; placed.Executor != nil && !p.started[key] {
		p.started[key] = true
		p.executors = append(p.executors, placement.RunningExecutor{AgentID: placed.Agent.ID, Info: placed.Executor})
	}
}
