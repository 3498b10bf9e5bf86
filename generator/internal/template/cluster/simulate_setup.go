package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
	roles "github.com/allot/allot/internal/value/role"
)

// A simulation is a scenario that is being played.
type simulation struct {
	*Scenario
	// before is the cluster as it was given. cluster has the changes, and the
	// frameworks as they are registered with the allocator.
	before, cluster *Cluster
	allocator       *allocator.Allocator
	random          *rand.Rand // It is nil without a seed.

	// agents is in the order in which they are offered.
	agents     []*simulatedAgent
	agentsByID map[string]*simulatedAgent
	schedulers []*scheduler
	// schedulersByID goes by the ID of the framework.
	schedulersByID map[string]*scheduler
	queues         []*queue
	// demands has each kind of task once, by its role and text.
	demands map[string]*sharedDemand
	// wanted has the kinds that are waiting, and arrivals counts the times that it has grown.
	wanted   []*sharedDemand
	arrivals int

	round, launched int
	// lastChange is the last round in which anything happened.
	lastChange int

	lostForGood []LostTask
	// roleGaps is about the roles of workloads that nothing else mentions.
	roleGaps []Gap
}

// A scheduler plays one framework.
type scheduler struct {
	*Framework
	isNew  bool
	queues []*queue
	// waiting has the queues that have started and still have tasks to launch.
	waiting []*queue

	running, finished int
	// lost counts the tasks on lost agents.
	lost  int
	holds sdk.ResourceQuantities
	// waits counts the tasks that were launched, by the rounds that they waited.
	waits   map[int]int
	history []Step
}

// A queue is the tasks of one workload.
type queue struct {
	*sharedDemand
	scheduler *scheduler
	// left is how many are yet to be launched, or math.MaxInt if they never run out.
	left                      int
	perOffer, start, duration int
	started                   bool
	// ending has the tasks that will end, in that order.
	ending []launch
	// relaunches has the lost units that the queue stands for, if any. members is how
	// many tasks each of those has, and is otherwise 1.
	relaunches []lostUnit
	members    int
}

// A sharedDemand is a kind of task, with the number of queues that have one waiting.
type sharedDemand struct {
	*demand
	waitingQueues int
}

func newSimulation(before *Cluster, scenario *Scenario) (*simulation, error) {
	s := &simulation{Scenario: scenario, before: before, demands: map[string]*sharedDemand{}}
	if scenario.Seed != nil {
		s.random = rand.New(rand.NewPCG(*scenario.Seed, 0))
	}
	lost, err := s.applyChanges()
	if err != nil {
		return nil, err
	}
	if len(before.Agents) > 0 {
		var asked []string
		for _, workload := range scenario.Workloads {
			asked = append(asked, cmp.Or(workload.Role, "*"))
		}
		s.roleGaps = s.cluster.roleGaps(asked...)
	}
	owners, err := s.addFrameworks()
	if err != nil {
		return nil, err
	}
	if err := s.queueLostTasks(lost); err != nil {
		return nil, err
	}
	for i, workload := range scenario.Workloads {
		if err := s.addWorkload(s.schedulersByID[owners[i]], workload); err != nil {
			return nil, fmt.Errorf("framework %.80q: %w", workload.Framework, err)
		}
	}
	for _, scheduler := range s.schedulers {
		scheduler.prepare(s.cluster.Options.Minimum)
	}
	s.settleAgents()
	for id, held := range s.cluster.holdings() {
		if scheduler := s.schedulersByID[id]; scheduler != nil {
			scheduler.running, scheduler.holds = held.tasks, held.amounts.total()
		}
	}
	options := s.cluster.Options
	// The clock stands still, so an offer that is of no use is never made again.
	options.Now = func() time.Time { return time.Time{} }
	s.allocator, err = s.cluster.allocatorWithoutOffers(options)
	return s, err
}

// applyChanges makes the scenario's changes, and returns the agents that are lost.
func (s *simulation) applyChanges() (lost []Agent, err error) {
	changes := s.Changes
	if changes.Lose != nil {
		changes.Lose = func(agent Agent) bool {
			isLost := s.Lose(agent)
			if isLost {
				lost = append(lost, agent)
			}
			return isLost
		}
	}
	s.cluster, err = s.before.With(changes)
	if err != nil {
		return nil, err
	}
	if len(s.cluster.Agents)+len(lost) == 0 {
		return nil, errors.New("there are no agents")
	}
	return lost, nil
}

// settleAgents sets up the agents, with what the dumps leave open settled against the waiting tasks.
func (s *simulation) settleAgents() {
	waiting := map[string]bool{}
	for _, q := range s.queues {
		waiting[q.role] = true
	}
	s.cluster = s.cluster.worstFor(sortedKeys(waiting)...)
	s.agentsByID = make(map[string]*simulatedAgent, len(s.cluster.Agents))
	for i := range s.cluster.Agents {
		agent := &simulatedAgent{Agent: &s.cluster.Agents[i], checkedAt: notChecked}
		s.agents = append(s.agents, agent)
		s.agentsByID[agent.ID] = agent
	}
}

// addFrameworks makes a scheduler for every framework, and returns the ID of each workload's.
func (s *simulation) addFrameworks() (owners []string, err error) {
	frameworks := s.cluster.Frameworks
	existing := len(frameworks)
	isExisting := map[string]bool{}
	for _, f := range frameworks {
		isExisting[f.ID], isExisting[f.Name] = true, true
	}
	isAdded := map[string]bool{}
	for _, workload := range s.Workloads {
		id := workload.Framework
		if isExisting[id] {
			f, err := s.before.Framework(id)
			if err != nil {
				return nil, err
			}
			id = f.ID
		} else if !isAdded[id] {
			isAdded[id] = true
			added := frameworkFor()
			added.ID, added.Name, added.Active = id, id, true
			frameworks = append(frameworks, added)
		}
		owners = append(owners, id)
	}
	s.cluster.Frameworks = frameworks
	s.schedulersByID = make(map[string]*scheduler, len(frameworks))
	for i := range frameworks {
		scheduler := &scheduler{Framework: &frameworks[i], isNew: i >= existing, waits: map[int]int{}}
		scheduler.Roles = slices.Clone(scheduler.Roles)
		s.schedulers = append(s.schedulers, scheduler)
		s.schedulersByID[scheduler.ID] = scheduler
	}
	return owners, nil
}

func (s *simulation) addWorkload(owner *scheduler, workload Workload) error {
	if workload.Role == "" && !owner.isNew {
		if len(owner.Roles) > 1 {
			return fmt.Errorf("it has the roles %s, so its tasks need a role", someOf(owner.Roles))
		}
		workload.Role = owner.onlyRole()
	}
	role := cmp.Or(workload.Role, "*")
	if err := roles.Validate(role); err != nil {
		return err
	}
	key := role + " " + workload.Task.String()
	if s.demands[key] == nil {
		demand, err := newDemand(workload.Task, role)
		if err != nil {
			return err
		}
		s.demands[key] = &sharedDemand{demand: demand}
	}
	q := &queue{
		sharedDemand: s.demands[key], scheduler: owner, left: workload.Tasks, members: 1,
		perOffer: cmp.Or(workload.TasksPerOffer, 1), start: cmp.Or(workload.Start, 1), duration: workload.Duration,
	}
	if workload.Endless {
		q.left = math.MaxInt
	}
	s.queues = append(s.queues, q)
	owner.queues = append(owner.queues, q)
	if !slices.Contains(owner.Roles, role) {
		owner.Roles = append(owner.Roles, role)
	}
	owner.Capabilities = sdk.FrameworkCapabilitiesFromProto(append(owner.Capabilities.Proto(), workload.Capabilities.Proto()...)...)
	owner.enable(workload.Task)
	return nil
}

// onlyRole returns the framework's role, or "" if it has none or several.
func (f *Framework) onlyRole() string {
	if len(f.Roles) != 1 {
		return ""
	}
	return f.Roles[0]
}

// prepare suppresses the framework's roles until its tasks arrive. Its tasks are
// its minimum, so that it is not offered what is too small for any of them. An offer
// must reach the minimum that it had, or else the master's, all the same.
func (s *scheduler) prepare(masters []sdk.ResourceQuantities) {
	const mostAlternatives = 16
	s.Suppressed = s.Roles
	sizes := map[string][]*pb.OfferFilters_ResourceQuantities{}
	for _, q := range s.queues {
		sizes[q.role] = append(sizes[q.role], raisedTo(q.amounts, s.minimumUnder(q.role, masters))...)
	}
	filters := s.OfferFilters
	s.OfferFilters = map[string]*pb.OfferFilters{}
	for role, alternatives := range sizes {
		if len(alternatives) > mostAlternatives {
			if own := filters[role]; own != nil {
				s.OfferFilters[role] = own
			}
			continue
		}
		s.OfferFilters[role] = &pb.OfferFilters{MinAllocatableResources: &pb.OfferFilters_MinAllocatableResources{Quantities: alternatives}}
	}
}

// minimumUnder returns the alternatives of which an offer to the framework must reach one.
func (f *Framework) minimumUnder(role string, masters []sdk.ResourceQuantities) []sdk.ResourceQuantities {
	own := f.OfferFilters[role].GetMinAllocatableResources()
	if own == nil {
		return masters
	}
	var alternatives []sdk.ResourceQuantities
	for _, message := range own.GetQuantities() {
		// What is not valid is no minimum.
		amounts, _ := sdk.QuantitiesFromProto(message.GetQuantities())
		alternatives = append(alternatives, amounts)
	}
	return alternatives
}

// raisedTo returns the least amounts that hold a task and reach a minimum.
func raisedTo(task sdk.ResourceQuantities, minimum []sdk.ResourceQuantities) []*pb.OfferFilters_ResourceQuantities {
	if len(minimum) == 0 || slices.ContainsFunc(minimum, task.Contains) {
		minimum = []sdk.ResourceQuantities{task}
	}
	var raised []*pb.OfferFilters_ResourceQuantities
	for _, least := range minimum {
		raised = append(raised, &pb.OfferFilters_ResourceQuantities{Quantities: task.Add(least.Sub(task)).Proto()})
	}
	return raised
}

// A holding is what one framework has across the cluster.
type holding struct {
	tasks   int
	amounts tally
}

// holdings goes by the ID of the framework. A shared volume counts once for each framework that uses it.
func (c *Cluster) holdings() map[string]*holding {
	all := map[string]*holding{}
	onAgent := map[string]*sum{}
	for i := range c.Agents {
		clear(onAgent)
		for holder := range c.Agents[i].users() {
			if onAgent[holder.Framework] == nil {
				onAgent[holder.Framework] = &sum{}
			}
			onAgent[holder.Framework].add(holder.Resources)
		}
		for id, resources := range onAgent {
			if all[id] == nil {
				all[id] = &holding{}
			}
			all[id].amounts.add(resources.total().Quantities())
		}
		for _, task := range c.Agents[i].Tasks {
			all[task.Framework].tasks++
		}
	}
	return all
}
