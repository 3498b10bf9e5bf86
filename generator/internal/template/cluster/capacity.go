package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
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
	// Where must hold for the tasks, which count as one new app. So
	// "rack:IS:r1" picks agents, and "hostname:UNIQUE" allows one task on each.
	Where placement.Constraints
	// Without takes away the agents that meet every constraint in any one of its lists.
	Without []placement.Constraints
}

// A Capacity is the answer to a [Query]. Its JSON is the output of "allot fit
// --json" for a dump.
type Capacity struct {
	// Fits is true if Count is above zero.
	Fits bool `json:"fits"`
	// Count is how many tasks fit. It looks at resources alone, and not at quota
	// or maintenance. Where the dumps leave open what is free, it is the number
	// that is sure to fit, and AtMost is the number that may. Otherwise the two are equal.
	Count  int `json:"count"`
	AtMost int `json:"at_most"`

	Task sdk.Request `json:"need"`
	Role string      `json:"role"`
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
	// OnGPUAgents is how many are on agents that a master offers only to
	// frameworks with GPU_RESOURCES. It is zero if the task asks for gpus.
	OnGPUAgents int `json:"on_gpu_agents"`
	// InOtherRegions is how many are on agents that a master offers only to frameworks with REGION_AWARE.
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
// not that is on offer. Only active agents count.
//
// It is an error if the task asks for nothing that can run out, or for a name
// that is an attribute and no resource.
func (c *Cluster) Capacity(query Query) (*Capacity, error) {
	role := cmp.Or(query.Role, "*")
	if err := roles.Validate(role); err != nil {
		return nil, err
	}
	if query.Task.IsEmpty() {
		return nil, errors.New("the task asks for nothing, so any number fits")
	}
	if err := c.CheckNames(query.Task); err != nil {
		return nil, err
	}
	demand, err := newDemand(query.Task, role)
	if err != nil {
		return nil, err
	}
	left, lost, err := c.without(query.Without)
	if err != nil {
		return nil, err
	}
	answer := &Capacity{
		Task: query.Task, Role: role, Agents: len(left.Agents), Lost: lost,
		Gaps:     c.capacityGaps(query.Task),
		Warnings: append(append([]string{}, c.Warnings...), c.queryWarnings(query, lost)...),
	}
	if err := answer.count(left, newTaskCounter(demand), query.Where); err != nil {
		return nil, err
	}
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

func (c *Cluster) capacityGaps(task sdk.Request) []Gap {
	topics := []Topic{TopicUse, TopicReservations, TopicQuota, TopicMaintenance}
	if slices.Contains(namesAskedFor(task), "disk") {
		topics = append(topics, TopicDisks)
	}
	return c.GapsAbout(topics...)
}

func (c *Cluster) queryWarnings(query Query, lost *Loss) []string {
	warnings := c.unknownNames(namesAskedFor(query.Task))
	for _, constraint := range slices.Concat(query.Where, slices.Concat(query.Without...)) {
		hasField := func(a Agent) bool {
			_, found := a.Fields().Field(constraint.Field())
			return found
		}
		if !constraint.IsZero() && !slices.ContainsFunc(c.Agents, hasField) {
			warning := fmt.Sprintf("no agent has the field %.80q", constraint.Field())
			if field := constraint.Field(); field == "zone" || field == "region" {
				warning += fmt.Sprintf("; did you mean %q?", "@"+field)
			}
			warnings = append(warnings, warning)
		}
	}
	if lost != nil && lost.Agents == 0 {
		warnings = append(warnings, "no agent meets the constraints of those to leave out")
	}
	return warnings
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
		used.add(Count(agent.Used()))
		return true
	}})
	lost.Total, lost.Used = total.total(), used.total()
	return left, lost, err
}

// An agentRoom is the room that one agent has for the tasks.
type agentRoom struct {
	agent *Agent
	// free is the least that may be free, whoever it is reserved for.
	free sdk.Resources
	// filled is what comes of fitting as many as will go, and atMost is the most that may go.
	filled filling
	atMost int
}

// count fills in all that depends on the agents.
func (answer *Capacity) count(c *Cluster, counter *taskCounter, where placement.Constraints) error {
	picks := slices.DeleteFunc(slices.Clone(where), placement.Constraint.Counts)
	var stops reasonCounter
	var rooms []agentRoom
	for i := range c.Agents {
		agent := &c.Agents[i]
		if reason := exclusion(agent, picks); reason.Rule != "" {
			stops.add(reason, agent.Name(), 1)
			continue
		}
		room, err := counter.roomOn(agent)
		if err != nil {
			return err
		}
		rooms = append(rooms, room)
	}
	shares, err := distribute(where, rooms, func(room *agentRoom) int { return room.filled.tasks })
	if err != nil {
		return err
	}
	var sums capacitySums
	answer.ByAgent = []AgentCapacity{}
	for i := range rooms {
		room := &rooms[i]
		stop, err := counter.stopOn(room, shares[i])
		if err != nil {
			return err
		}
		stops.add(stop, room.agent.Name(), 1)
		answer.addAgent(c, room, stop, &sums)
	}
	answer.Fits, answer.Stops = answer.Count > 0, stops.sorted()
	answer.finish(&sums)

	answer.AtMost = answer.Count
	if slices.ContainsFunc(rooms, func(room agentRoom) bool { return room.atMost > room.filled.tasks }) {
		if err := answer.raiseAtMost(where, rooms); err != nil {
			return err
		}
	}
	answer.Quota, err = c.quotaRooms(counter.demand, sums.reservedTaken.total())
	return err
}

func (answer *Capacity) raiseAtMost(where placement.Constraints, rooms []agentRoom) error {
	shares, err := distribute(where, rooms, func(room *agentRoom) int { return room.atMost })
	sum := 0
	for _, share := range shares {
		sum += share.Count
	}
	answer.AtMost = max(answer.Count, sum)
	return err
}

// exclusion says why an agent takes no task, whatever it has free. Its Rule is empty if it may take some.
func exclusion(agent *Agent, picks placement.Constraints) Reason {
	for _, constraint := range picks {
		if !constraint.Allows(agent.Fields()) {
			return Reason{Rule: Constrained, Text: fmt.Sprintf("the agent does not meet %.200s", constraint)}
		}
	}
	if !agent.IsActive() {
		return inactiveReason(agent)
	}
	return Reason{}
}

func inactiveReason(agent *Agent) Reason {
	remedy := "reactivate the agent with REACTIVATE_AGENT"
	if agent.Status == Disconnected {
		remedy = "bring the agent back in touch with the master"
	}
	return Reason{Rule: allocator.AgentInactive, Text: "the agent is " + string(agent.Status), Remedy: remedy}
}

// distribute shares out the tasks that the constraints admit.
func distribute(where placement.Constraints, rooms []agentRoom, tasks func(*agentRoom) int) ([]placement.Share, error) {
	if !slices.ContainsFunc(where, placement.Constraint.Counts) {
		shares := make([]placement.Share, len(rooms))
		for i := range rooms {
			shares[i].Count = tasks(&rooms[i])
		}
		return shares, nil
	}
	agents, counts := make([]placement.Agent, len(rooms)), make([]int, len(rooms))
	for i := range rooms {
		agents[i], counts[i] = rooms[i].agent.Fields(), tasks(&rooms[i])
	}
	return where.Distribute(agents, counts)
}

// capacitySums is what is added up over the agents.
type capacitySums struct {
	free, stranded, reservedForOthers tally
	// reservedTaken is what the tasks take from reservations, which quota counts already.
	reservedTaken tally
	windows       map[Window]WindowCount
}

func (answer *Capacity) addAgent(c *Cluster, room *agentRoom, stop Reason, sums *capacitySums) {
	agent, filled := room.agent, room.filled
	sums.free.add(filled.before)
	sums.stranded.add(filled.after)
	sums.reservedForOthers.add(filled.outOfReach)
	if filled.tasks == 0 {
		return
	}
	sums.reservedTaken.add(filled.taken.Reserved().ScalarQuantities())
	answer.Count += filled.tasks
	row := AgentCapacity{ID: agent.ID, Hostname: agent.Hostname, Zone: agent.Domain.Zone, Count: filled.tasks, Stranded: filled.after, Stop: stop.Text}
	if !agent.Unavailability.IsZero() {
		window := Window{agent.Unavailability.Start.UTC(), agent.Unavailability.End.UTC()}
		row.Maintenance = &window
		if sums.windows == nil {
			sums.windows = map[Window]WindowCount{}
		}
		sums.windows[window] = WindowCount{window, sums.windows[window].Agents + 1, sums.windows[window].Count + filled.tasks}
	}
	if !c.Options.OfferGPUsToAll && agent.Total.Thousandths("gpus") > 0 && filled.taken.Thousandths("gpus") == 0 {
		answer.OnGPUAgents += filled.tasks
	}
	if region := agent.Domain.Region; region != "" && c.Domain.Region != "" && region != c.Domain.Region {
		answer.InOtherRegions += filled.tasks
	}
	answer.ByAgent = append(answer.ByAgent, row)
}

func (answer *Capacity) finish(sums *capacitySums) {
	answer.Free, answer.Stranded, answer.ReservedForOthers = sums.free.total(), sums.stranded.total(), sums.reservedForOthers.total()
	slices.SortStableFunc(answer.ByAgent, func(a, b AgentCapacity) int { return b.Count - a.Count })
	answer.Maintenance = []WindowCount{}
	for _, window := range sums.windows {
		answer.Maintenance = append(answer.Maintenance, window)
	}
	slices.SortFunc(answer.Maintenance, func(a, b WindowCount) int { return cmp.Or(a.Start.Compare(b.Start), a.End.Compare(b.End)) })
}
