package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
	"github.com/allot/allot/generator/internal/template/placement"
	roles "github.com/allot/allot/internal/value/role"
)

// A Placing asks where some tasks would go in a cluster.
type Placing struct {
	// Tasks are placed under their roles. An empty role means the framework's only one,
	// or else "*". A running task whose name is the App of one of them counts toward
	// its constraints.
	Tasks []placement.Task
	// Framework, if set, is the ID or name of the framework that launches them, whose
	// capabilities and offer constraints then apply. Otherwise it is one that has only
	// the capabilities that the tasks need.
	Framework string
	// Options says how to place. Its Region is not used: that is the cluster's.
	Options placement.Options
}

// A Layout is the answer to a [Placing].
type Layout struct {
	// Placed is in the order of placing, and Unplaced in that of the tasks.
	Placed   []placement.Placement
	Unplaced []Unplaced
	// Offers has what was free on each agent that could be used, and Used, by the ID of each, what was not.
	Offers []sdk.Offer
	Used   map[string]sdk.Resources
	// LeftOut says why the other agents could not.
	LeftOut []Reason
	// Gaps has those of the cluster that bear on the answer.
	Gaps []Gap
}

// An Unplaced is a task that is left over.
type Unplaced struct {
	placement.Unplaced
	// Quota, unless it is empty, says which rule of quota stops the task. Its Reason
	// then counts every agent under that [allocator.Rule].
	Quota string
}

// String says why the task is left over.
func (u Unplaced) String() string {
	if u.Quota != "" {
		return "quota: " + u.Quota
	}
	return u.Reason.String()
}

// Place places tasks as [placement.Place] does, on what is sure to be offered to
// them and within their roles' quota. For tasks of one kind it places as many as
// [Cluster.Capacity] counts, unless the options keep them from agents that are near maintenance.
//
// It is an error if a constraint names a field that no agent has. If ctx ends first, that is the error.
func (c *Cluster) Place(ctx context.Context, placing Placing) (*Layout, error) {
	f, err := c.launcherOf(&placing)
	if err != nil {
		return nil, err
	}
	names, byRole, err := tasksByRole(placing.Tasks, f, placing.Framework != "")
	if err != nil {
		return nil, err
	}
	layout := &Layout{Used: make(map[string]sdk.Resources, len(c.Agents)), Gaps: append(c.capacityGaps(false), c.roleGaps(names...)...)}
	// The copy gains the tasks of each role in turn.
	current := *c.worstFor(names...)
	if len(names) > 1 {
		current.Agents = slices.Clone(current.Agents)
	}
	placing.Options.Region = current.Domain.Region
	if placing.Framework != "" {
		placing.Options.Region = "" // The framework's capabilities decide.
	}
	for i, role := range names {
		p, err := current.placeUnder(ctx, role, byRole[role], f, placing.Options, layout)
		if err != nil {
			return nil, err
		}
		if i < len(names)-1 {
			p.chargeAgents()
		}
	}
	order := make(map[string]int, len(layout.Unplaced))
	for i := 0; i < len(placing.Tasks) && len(layout.Unplaced) > 1; i++ {
		order[placing.Tasks[i].ID] = i
	}
	slices.SortFunc(layout.Unplaced, func(a, b Unplaced) int { return order[a.ID] - order[b.ID] })
	return layout, nil
}

// launcherOf checks the tasks against the cluster, and returns the framework that would launch them.
func (c *Cluster) launcherOf(placing *Placing) (Framework, error) {
	f := frameworkFor()
	// Placement keeps each task in its region unless it asks for another.
	f.Capabilities.RegionAware = true
	var constraints []placement.Constraints
	for _, task := range kindsOf(placing.Tasks) {
		constraints = append(constraints, task.Constraints)
		for _, request := range requestsOf(task) {
			f.enable(request)
		}
	}
	if err := CheckFields(c.Fields(), constraints...); err != nil || placing.Framework == "" {
		return f, err
	}
	return c.Framework(placing.Framework)
}

// kindsOf returns the first of each row of tasks that are alike.
func kindsOf(tasks []placement.Task) []*placement.Task {
	var kinds []*placement.Task
	for i := range tasks {
		if i == 0 || !isSameKind(&tasks[i], &tasks[i-1]) {
			kinds = append(kinds, &tasks[i])
		}
	}
	return kinds
}

// tasksByRole divides the tasks, and returns their roles with that of the most important task first.
func tasksByRole(tasks []placement.Task, f Framework, isKnown bool) ([]string, map[string][]placement.Task, error) {
	var names []string
	byRole := map[string][]placement.Task{}
	priority := map[string]int{}
	for _, task := range tasks {
		if isKnown {
			choice, err := f.rolesToTry(task.Role)
			if err != nil {
				return nil, nil, err
			}
			if len(choice) > 1 {
				return nil, nil, fmt.Errorf("the framework %.80q has the roles %s, so its tasks need a role", cmp.Or(f.Name, f.ID), someOf(choice))
			}
			task.Role = choice[0]
		}
		role := cmp.Or(task.Role, "*")
		if byRole[role] == nil {
			if err := roles.Validate(role); err != nil {
				return nil, nil, err
			}
			names = append(names, role)
			priority[role] = task.Priority
		}
		priority[role] = min(priority[role], task.Priority)
		if len(names) == 1 && byRole[role] == nil {
			byRole[role] = make([]placement.Task, 0, len(tasks))
		}
		byRole[role] = append(byRole[role], task)
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(priority[a], priority[b]) })
	return names, byRole, nil
}

// placeUnder places the tasks of one role, and adds them to the layout.
func (c *Cluster) placeUnder(ctx context.Context, role string, tasks []placement.Task, f Framework, options placement.Options, layout *Layout) (*placer, error) {
	quota, err := c.quotaOf(role)
	if err != nil {
		return nil, err
	}
	p := newPlacer(quota, options, len(c.Agents))
	kinds := kindsOf(tasks)
	c.addNamesakes(p, kinds)
	leftOut, err := c.offerTo(p, f, kinds)
	if err != nil {
		return nil, err
	}
	if layout.LeftOut == nil {
		layout.LeftOut = leftOut
	}
	layout.Offers = slices.Grow(layout.Offers, len(p.given))
	for _, offer := range p.given {
		if _, isListed := layout.Used[offer.AgentID()]; !isListed {
			layout.Offers = append(layout.Offers, offer)
			layout.Used[offer.AgentID()] = p.used[p.positions[offer.AgentID()]]
		}
	}
	if err := p.placeAll(ctx, tasks); err != nil {
		return nil, err
	}
	layout.Placed = append(layout.Placed, p.placed...)
	layout.Unplaced = append(layout.Unplaced, p.unplaced...)
	return p, nil
}

// offerTo gives a placer what the framework would be offered of each agent, and says why any is left out.
func (c *Cluster) offerTo(p *placer, f Framework, kinds []*placement.Task) ([]Reason, error) {
	x, err := c.accessFor(f, p.quota.role)
	if err != nil {
		return nil, err
	}
	var asked []sdk.Request
	for _, task := range kinds {
		asked = append(asked, requestsOf(task)...)
	}
	x.limitTo(p.quota.Room, asked)

	var leftOut reasonCounter
	for i := range c.Agents {
		agent := &c.Agents[i]
		if !agent.IsActive() {
			leftOut.add(inactiveReason(agent), agent.Name(), 1)
			continue
		}
		used := agent.Used()
		free := agent.Total.Sub(used.NonShared())
		e, err := x.preview(agent, free)
		if err != nil {
			return nil, err
		}
		switch e.Rule {
		case allocator.Eligible:
			err = p.addOffer(agent, e.Resources.Add(x.cutFrom(free)), used)
		case allocator.NothingFree, allocator.Minimum, allocator.Reserved:
			err = p.addOffer(agent, sdk.Resources{}, used)
		default:
			leftOut.add(x.describe(e, agent), agent.Name(), 1)
		}
		if err != nil {
			return nil, err
		}
	}
	return leftOut.sorted(), nil
}

// addNamesakes tells a placer of the running tasks that are of the waiting apps.
func (c *Cluster) addNamesakes(p *placer, kinds []*placement.Task) {
	isWaiting := map[string]bool{}
	for _, task := range kinds {
		isWaiting[cmp.Or(task.App, task.ID)] = true
	}
	for i := range c.Agents {
		for _, task := range c.Agents[i].Tasks {
			if isWaiting[task.Name] {
				p.addRunning(placement.Running{App: task.Name, Agent: c.Agents[i].Fields()})
			}
		}
	}
}
