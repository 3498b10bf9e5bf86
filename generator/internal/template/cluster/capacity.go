package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/placement"
	roles "github.com/allot/allot/internal/value/role"
)

// A Query asks how many more tasks of one kind a cluster has room for.
type Query struct {
	// Task is what each task needs.
	Task sdk.Request
	// Role may use what is unreserved, and what is reserved for it or a role
	// above it. An empty role means "*", which has only what is unreserved.
	Role string
	// Framework, if set, is the ID or name of the framework that launches the tasks. Its
	// capabilities and offer constraints then apply, and Role must be one of its roles. If
	// Role is empty, it is that of them which has room for the most.
	Framework string
	// Count is how many tasks must fit for the answer to be yes. Zero stands for 1.
	Count int
	// Where must hold for the tasks, which count as one new app. So
	// "rack:IS:r1" picks agents, and "hostname:UNIQUE" allows one task on each.
	Where placement.Constraints
	// Without takes away the agents that meet every constraint in any one of its lists.
	Without []placement.Constraints
}

// A Capacity is the answer to a [Query]. Its JSON is the output of "allot fit
// --json" for a dump.
type Capacity struct {
	// Fits is true if Count is at least Wanted.
	Fits   bool `json:"fits"`
	Wanted int  `json:"wanted"`
	// Count is how many tasks are sure to fit, within the quota that is enforced. AtMost
	// is how many may. That is more where the dumps leave open what is free, and where
	// agents are offered only to some frameworks and the query names none.
	Count  int `json:"count"`
	AtMost int `json:"at_most"`

	Task sdk.Request `json:"need"`
	Role string      `json:"role"`
	// Framework is the ID of the one that the query names.
	Framework string `json:"framework,omitempty"`
	// Agents counts those that [Query.Without] leaves, active or not.
	Agents int `json:"agents"`
	// ByAgent has the agents that take a task, starting with those that take the most.
	ByAgent []AgentCapacity `json:"by_agent"`
	// Stops says what keeps one more task from each agent.
	Stops []Reason `json:"stops"`

	// Free is what the role may use and no task uses, on the active agents that
	// the constraints pick. Stranded is what the tasks would leave of that. Both
	// have only the names that the task asks for.
	Free     sdk.ResourceQuantities `json:"free"`
	Stranded sdk.ResourceQuantities `json:"stranded"`
	// ReservedForOthers is what else of those names is free on those agents.
	ReservedForOthers sdk.ResourceQuantities `json:"reserved_for_others"`

	// Quota has the limits and guarantees that bear on the tasks.
	Quota []QuotaRoom `json:"quota"`
	// Maintenance says how many of the tasks are on agents with each window, earliest first.
	Maintenance []WindowCount `json:"maintenance"`
	// OnGPUAgents is the room, quota aside, that Count leaves out because a master offers
	// those agents only to frameworks with GPU_RESOURCES.
	OnGPUAgents int `json:"on_gpu_agents"`
	// InOtherRegions is the same for REGION_AWARE.
	InOtherRegions int `json:"in_other_regions"`
	// Lost is what goes with [Query.Without], and is nil without it.
	Lost *Loss `json:"lost,omitempty"`

	// Gaps has those of the cluster that bear on the answer.
	Gaps []Gap `json:"gaps"`
	// Warnings has those of the cluster, and what looks like a slip in the query.
	Warnings []string `json:"warnings"`
}

// An AgentCapacity is the tasks that fit on one agent.
type AgentCapacity struct {
	ID       string `json:"id"`
	Hostname string `json:"hostname"`
	Zone     string `json:"zone,omitempty"`
	Count    int    `json:"count"`
	// Stranded is what the tasks would leave, of the names that they ask for.
	Stranded sdk.ResourceQuantities `json:"stranded"`
	// Stop says what keeps one more task from the agent.
	Stop string `json:"stop"`
	// Maintenance is nil if none is known to be planned.
	Maintenance *Window `json:"maintenance,omitempty"`
}

// A WindowCount is the tasks that would be on agents with one maintenance window.
type WindowCount struct {
	Window
	Agents int `json:"agents"`
	Count  int `json:"count"`
}

// A Loss is what goes with some agents. The tasks there would need room too,
// which [Capacity.Count] does not set aside: see [Cluster.Simulate].
type Loss struct {
	Agents int `json:"agents"`
	// Tasks counts those that the dumps list on the agents.
	Tasks int                    `json:"tasks"`
	Total sdk.ResourceQuantities `json:"total"`
	Used  sdk.ResourceQuantities `json:"used"`
}

// Capacity says how many more tasks fit, where, and what stops the next. It fits
// them agent by agent, as [sdk.Offer.Fit] does, to what no task uses, whether or
// not that is on offer. It counts only active agents, only what the allocator would
// offer, and only the reservations that [sdk.Request.MayTake] allows.
//
// Unless the query names a framework, an agent that has gpus counts only if the task
// asks for some, and one in another region only if a constraint is on "@region" or "@zone".
//
// It is an error if the task asks for nothing that can run out, or for a name that is
// an attribute and no resource, or if a constraint names a field that no agent has.
func (c *Cluster) Capacity(query Query) (*Capacity, error) {
	if err := c.checkQuery(query); err != nil {
		return nil, err
	}
	left, lost, err := c.without(query.Without)
	if err != nil {
		return nil, err
	}
	f, names, err := c.askerOf(query)
	if err != nil {
		return nil, err
	}
	var answer *Capacity
	atMost := 0
	for _, role := range names {
		next, err := left.bound(query, f, role)
		if err != nil {
			return nil, err
		}
		atMost = max(atMost, next.AtMost)
		if answer == nil || next.Count > answer.Count {
			answer = next
		}
	}
	answer.AtMost, answer.Lost, answer.Wanted = atMost, lost, max(query.Count, 1)
	answer.Fits = answer.Count >= answer.Wanted
	if query.Framework != "" {
		answer.Framework = f.ID
	}
	answer.Gaps = append(c.capacityGaps(slices.Contains(namesAskedFor(query.Task), "disk")), c.roleGaps(answer.Role)...)
	answer.Warnings = append(append([]string{}, c.Warnings...), c.unknownNames(namesAskedFor(query.Task))...)
	if lost != nil && lost.Agents == 0 {
		answer.Warnings = append(answer.Warnings, "no agent meets the constraints of those to leave out")
	}
	return answer, nil
}

func (c *Cluster) checkQuery(query Query) error {
	switch {
	case query.Task.IsEmpty():
		return errors.New("the task asks for nothing, so any number fits")
	case query.Count < 0:
		return fmt.Errorf("the count is %d, but cannot be negative", query.Count)
	}
	return cmp.Or(
		roles.Validate(cmp.Or(query.Role, "*")),
		c.CheckNames(query.Task),
		CheckFields(c.Fields(), slices.Concat(query.Where, slices.Concat(query.Without...))),
	)
}

// askerOf returns the framework that would launch a query's tasks, and the roles that it might use.
func (c *Cluster) askerOf(query Query) (Framework, []string, error) {
	if query.Framework == "" {
		f := frameworkFor(query.Task)
		f.Capabilities.RegionAware = slices.ContainsFunc(query.Where, func(constraint placement.Constraint) bool {
			return constraint.Field() == "@region" || constraint.Field() == "@zone"
		})
		return f, []string{cmp.Or(query.Role, "*")}, nil
	}
	f, err := c.Framework(query.Framework)
	if err != nil {
		return f, nil, err
	}
	names, err := f.rolesToTry(query.Role)
	return f, names, err
}

// bound counts the tasks of one role in the worst case, and in the best if that differs.
func (c *Cluster) bound(query Query, f Framework, role string) (*Capacity, error) {
	answer, err := c.worstFor(role).count(query, f, role)
	if err != nil {
		return nil, err
	}
	answer.AtMost = answer.Count
	mayHaveMore := query.Framework == "" && answer.OnGPUAgents+answer.InOtherRegions > 0
	if c.isSettled() && !mayHaveMore {
		return answer, nil
	}
	if query.Framework == "" {
		f.Capabilities.GPUResources, f.Capabilities.RegionAware = true, true
	}
	best, err := c.bestFor(role).count(query, f, role)
	if err != nil {
		return nil, err
	}
	answer.AtMost = max(answer.Count, best.Count)
	return answer, nil
}

// CheckNames returns an error if a task asks for a name that agents have only as
// an attribute, as "rack:12" does.
func (c *Cluster) CheckNames(task sdk.Request) error {
	for _, name := range namesAskedFor(task) {
		isResource := func(a Agent) bool { return !a.Total.Named(name).IsEmpty() }
		isAttribute := func(a Agent) bool {
			_, found := a.Fields().Field(name)
			return found
		}
		// An attribute may well be named after one of Mesos's own resources, as gpus:none is.
		isUsual := slices.Contains([]string{"cpus", "mem", "disk", "gpus", "ports"}, name)
		if !isUsual && !slices.ContainsFunc(c.Agents, isResource) && slices.ContainsFunc(c.Agents, isAttribute) {
			return fmt.Errorf("%.80q is an attribute of the agents, and not a resource; ask for it with a constraint, as in %.80s:IS:value", name, name)
		}
	}
	return nil
}

func (c *Cluster) capacityGaps(needsDisk bool) []Gap {
	topics := []Topic{TopicUse, TopicReservations, TopicQuota, TopicMaintenance, TopicUnmodelled}
	if needsDisk {
		topics = append(topics, TopicDisks)
	}
	return c.GapsAbout(topics...)
}

// without returns what is left of c without the agents that match, and what is lost.
func (c *Cluster) without(lists []placement.Constraints) (*Cluster, *Loss, error) {
	if len(lists) == 0 {
		return c, nil, nil
	}
	matches, err := Matching(lists...)
	if err != nil {
		return nil, nil, err
	}
	lost := &Loss{}
	var total, used tally
	left, err := c.With(Changes{Lose: func(agent Agent) bool {
		if !matches(agent.Fields()) {
			return false
		}
		lost.Agents++
		lost.Tasks += len(agent.Tasks)
		total.add(Count(agent.Total))
		used.add(Count(agent.Used()).Sub(Count(agent.InDoubt)))
		return true
	}})
	lost.Total, lost.Used = total.total(), used.total()
	return left, lost, err
}
