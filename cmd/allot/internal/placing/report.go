package placing

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/cluster"
	"github.com/allot/allot/sdk/v1/placement"
)

// maxReportMiB is the limit on the names, resources and reasons that a report repeats for each instance.
const maxReportMiB = 256

var errReportTooLarge = fmt.Errorf("the answer expands past the limit of %d MiB; lower the counts, or shorten the agents' names and reservations", maxReportMiB)

// A Report is the answer, as --json prints it.
type Report struct {
	Strategy placement.Strategy `json:"strategy"`
	// Placed and Unplaced have an item for each instance, in the order of the file.
	Placed   []Placed   `json:"placed"`
	Unplaced []Unplaced `json:"unplaced"`
	// Agents has every agent that could be used.
	Agents []Agent `json:"agents"`

	// Tasks has an item for each of the file's.
	Tasks []TaskSummary `json:"-"`
	// Notes says what the reader should know about the input.
	Notes []string `json:"-"`
	// Resources has the names that the tasks ask for, the usual ones first.
	Resources []string `json:"-"`
}

// A Placed is an instance that has an agent.
type Placed struct {
	Task string `json:"task"`
	// Instance counts from 0 within the task.
	Instance int `json:"instance"`
	// Agent is the agent's id.
	Agent     string `json:"agent"`
	Hostname  string `json:"hostname,omitempty"`
	Resources string `json:"resources"`
}

// An Unplaced is an instance that is left over.
type Unplaced struct {
	Task     string  `json:"task"`
	Instance int     `json:"instance"`
	Reason   string  `json:"reason"`
	Causes   []Cause `json:"causes"`
	// Nearest is the id of the agent that came nearest.
	Nearest string `json:"nearest,omitempty"`
	// SearchLimit says that the instance's gang may fit after all.
	SearchLimit bool `json:"search_limit,omitempty"`
}

// A Cause is a number of agents that do not take an instance for one reason.
type Cause struct {
	Cause   placement.Cause `json:"cause"`
	Subject string          `json:"subject,omitempty"`
	Agents  int             `json:"agents"`
}

// An Agent says how full an agent ends up.
type Agent struct {
	ID       string `json:"agent"`
	Hostname string `json:"hostname,omitempty"`
	// Tasks counts the instances that it gets, and Placed is what they take.
	Tasks  int                    `json:"tasks"`
	Placed sdk.ResourceQuantities `json:"placed"`
	// Offered is what was free before, and Running what was in use.
	Offered sdk.ResourceQuantities `json:"offered"`
	Running sdk.ResourceQuantities `json:"running"`

	// byTask has what each task takes, by its place in the file.
	byTask map[int]sdk.ResourceQuantities
}

// Name returns the agent's hostname, or else its id.
func (a Agent) Name() string { return cmp.Or(a.Hostname, a.ID) }

// Total returns how much of a resource is free or in use.
func (a Agent) Total(name string) float64 { return a.Offered.Add(a.Running).Get(name) }

// Used returns how much of a resource is in use, once the instances are placed.
func (a Agent) Used(name string) float64 { return a.Placed.Add(a.Running).Get(name) }

// A TaskSummary says where the instances of one task went.
type TaskSummary struct {
	Name          string
	Count, Placed int
	// Agents has the agents that got any, in the order of the report's.
	Agents []AgentCount
	// Reason is why the rest are left over.
	Reason string
}

// An AgentCount is a number of instances on one agent.
type AgentCount struct {
	Name  string
	Count int
	// position is the agent's place in the report.
	position int
}

// AgentsUsed returns the agents that get an instance.
func (r *Report) AgentsUsed() []Agent {
	return slices.DeleteFunc(slices.Clone(r.Agents), func(agent Agent) bool { return agent.Tasks == 0 })
}

func newReport(s *Scenario, result *cluster.Layout, instances []instance) (*Report, error) {
	report := &Report{Strategy: s.strategy(), Agents: []Agent{}, Resources: s.resourceNames()}
	report.Placed, report.Unplaced = make([]Placed, 0, len(result.Placed)), make([]Unplaced, 0, len(result.Unplaced))
	for _, task := range s.Tasks {
		report.Tasks = append(report.Tasks, TaskSummary{Name: task.Name, Count: task.count()})
	}
	positions := report.addAgents(result)

	placements := make([]*placement.Placement, len(instances))
	for i := range result.Placed {
		placements[positionOf(result.Placed[i].ID)] = &result.Placed[i]
	}
	size := 0
	for i, placed := range placements {
		if placed == nil {
			continue
		}
		report.addPlaced(instances[i], placed, positions[placed.Agent.ID])
		size += len(report.Placed[len(report.Placed)-1].Resources) + len(placed.Agent.ID) + len(placed.Agent.Hostname)
		if size > maxReportMiB<<20 {
			return nil, errReportTooLarge
		}
	}
	for i := range report.Tasks {
		report.Tasks[i].mergeAgents()
	}
	for _, unplaced := range result.Unplaced {
		report.addUnplaced(instances[positionOf(unplaced.ID)], unplaced)
		size += len(report.Unplaced[len(report.Unplaced)-1].Reason)
		if size > maxReportMiB<<20 {
			return nil, errReportTooLarge
		}
	}
	return report, nil
}

// positionOf undoes the making of an ID from a position, which cannot fail.
func positionOf(id string) int {
	position, _ := strconv.Atoi(id)
	return position
}

func (s *Scenario) resourceNames() []string {
	isAsked := map[string]bool{}
	for _, task := range s.Tasks {
		model := s.model(task)
		requests := []sdk.Request{model.Request, model.Executor.Request}
		for _, member := range model.Group {
			requests = append(requests, member.Request)
		}
		for _, request := range requests {
			for name := range request.Quantities().All() {
				isAsked[name] = true
			}
		}
		if len(model.Volumes) > 0 {
			isAsked["disk"] = true
		}
	}
	var names []string
	for _, name := range []string{"cpus", "mem", "gpus", "disk", "ports"} {
		if isAsked[name] {
			names = append(names, name)
		}
		delete(isAsked, name)
	}
	return append(names, slices.Sorted(maps.Keys(isAsked))...)
}

// addAgents lists the agents of the offers, and returns the place of each by its id.
func (r *Report) addAgents(result *cluster.Layout) map[string]int {
	positions := make(map[string]int, len(result.Offers))
	r.Agents = slices.Grow(r.Agents, len(result.Offers))
	for _, offer := range result.Offers {
		if _, seen := positions[offer.AgentID()]; !seen {
			positions[offer.AgentID()] = len(r.Agents)
			r.Agents = append(r.Agents, Agent{ID: offer.AgentID(), Hostname: offer.Hostname(), Running: result.Used[offer.AgentID()].Quantities()})
		}
		agent := &r.Agents[positions[offer.AgentID()]]
		agent.Offered = agent.Offered.Add(offer.Resources().Quantities())
	}
	return positions
}

func (r *Report) addPlaced(which instance, placed *placement.Placement, position int) {
	task, agent := &r.Tasks[which.task], &r.Agents[position]
	resources := placed.Resources.Unallocate()
	r.Placed = append(r.Placed, Placed{Task: task.Name, Instance: which.number, Agent: agent.ID, Hostname: agent.Hostname, Resources: resources.String()})
	task.Placed++
	task.Agents = append(task.Agents, AgentCount{Name: agent.Name(), Count: 1, position: position})

	agent.Tasks++
	agent.Placed = agent.Placed.Add(resources.Quantities())
	if agent.byTask == nil {
		agent.byTask = map[int]sdk.ResourceQuantities{}
	}
	agent.byTask[which.task] = agent.byTask[which.task].Add(resources.Quantities())
}

// mergeAgents leaves one item for each agent.
func (t *TaskSummary) mergeAgents() {
	slices.SortFunc(t.Agents, func(a, b AgentCount) int { return a.position - b.position })
	var merged []AgentCount
	for _, agent := range t.Agents {
		if last := len(merged) - 1; last >= 0 && merged[last].position == agent.position {
			merged[last].Count++
		} else {
			merged = append(merged, agent)
		}
	}
	t.Agents = merged
}

func (r *Report) addUnplaced(which instance, left cluster.Unplaced) {
	task := &r.Tasks[which.task]
	if task.Reason != "" {
		// The instances of a task are alike, and have one reason.
		unplaced := r.Unplaced[len(r.Unplaced)-1]
		unplaced.Instance = which.number
		r.Unplaced = append(r.Unplaced, unplaced)
		return
	}
	reason := left.Reason
	task.Reason = left.String()
	unplaced := Unplaced{Task: task.Name, Instance: which.number, Reason: task.Reason, Causes: []Cause{}}
	for _, count := range reason.Counts {
		unplaced.Causes = append(unplaced.Causes, Cause(count))
	}
	if reason.Nearest != nil {
		unplaced.Nearest = reason.Nearest.Agent.ID
	}
	unplaced.SearchLimit = reason.Gang != nil && reason.Gang.SearchLimit
	r.Unplaced = append(r.Unplaced, unplaced)
}
