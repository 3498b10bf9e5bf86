package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// This file says what a task needs in order to run on another agent, or why it cannot.
// [Cluster.Drain] and [Cluster.Simulate] both go by it.

// unlistedTasks is the name of what is used beyond the tasks that the dumps list.
const unlistedTasks = "(unlisted tasks)"

// A unit is what moves as one: a task, or an executor with all of its tasks.
type unit struct {
	// tasks has their IDs.
	tasks           []string
	framework, role string
	resources       sdk.Resources

	// request is what it needs elsewhere, unless obstacle says why it cannot move.
	request  sdk.Request
	obstacle string
}

func (u *unit) name() string {
	if len(u.tasks) > 1 {
		return "the executor of " + someOf(u.tasks)
	}
	return u.tasks[0]
}

// units returns what runs on an agent. An executor without tasks need not run again.
func (a *Agent) units() []*unit {
	var units []*unit
	executors := map[[2]string]*unit{}
	for _, executor := range a.Executors {
		executors[[2]string{executor.Framework, executor.ID}] = &unit{resources: executor.Resources}
	}
	for _, task := range a.Tasks {
		next := executors[[2]string{task.Framework, task.Executor}]
		if next == nil || task.Executor == "" {
			next = &unit{}
		}
		if len(next.tasks) == 0 {
			next.framework, next.role = task.Framework, task.Role
			units = append(units, next)
		}
		next.tasks = append(next.tasks, cmp.Or(task.ID, task.Name))
		next.resources = next.resources.Add(task.Resources)
	}
	return units
}

// A portCensus counts the active agents that have each port.
type portCensus struct {
	// begins and ends have those of every agent's ranges, sorted.
	begins, ends []uint64
	// agents counts those that have any port.
	agents int
}

func newPortCensus(agents []Agent) *portCensus {
	census := &portCensus{}
	for i := range agents {
		spans := agents[i].Total.Spans("ports")
		if len(spans) == 0 || !agents[i].IsActive() {
			continue
		}
		census.agents++
		for _, span := range spans {
			census.begins = append(census.begins, span.Begin)
			census.ends = append(census.ends, span.End)
		}
	}
	slices.Sort(census.begins)
	slices.Sort(census.ends)
	return census
}

func (c *portCensus) agentsWith(port uint64) int {
	begun := sort.Search(len(c.begins), func(i int) bool { return c.begins[i] > port })
	ended := sort.Search(len(c.ends), func(i int) bool { return c.ends[i] >= port })
	return begun - ended
}

// A mover works out what the units of one agent need elsewhere.
type mover struct {
	*portCensus
	from *Agent
	// ranges are the agent's own ports, and self is 1 if the census counts it too.
	ranges []sdk.Span
	self   int
}

func (c *portCensus) moverFrom(agent *Agent, isCounted bool) mover {
	m := mover{portCensus: c, from: agent, ranges: agent.Total.Spans("ports")}
	if isCounted {
		m.self = 1
	}
	return m
}

// prepare sets a unit's request, which is for the same amounts from any reservations, or its obstacle.
func (m mover) prepare(u *unit) {
	var needs []sdk.Need
	for resource := range u.resources.All() {
		switch {
		case resource.IsPersistentVolume():
			u.obstacle = fmt.Sprintf("has the persistent volume %.80s", resource.VolumeID())
			return
		case resource.Name() == "disk" && m.mayHaveVolume(u.role):
			u.obstacle = "may have a persistent volume, which only /slaves would show"
			return
		case resource.Name() == "ports" && resource.Type() == pb.Value_RANGES:
			continue
		}
		need := sdk.Need{Name: resource.Name(), Amount: resource.Amount(), Revocable: resource.IsRevocable()}
		if source := resource.Disk().GetSource(); source.GetType() != pb.Resource_DiskInfo_Source_UNKNOWN {
			need.Disk, need.Profile = sdk.DiskType(source.GetType().String()), source.GetProfile()
		}
		needs = append(needs, need)
	}
	same, others := sdk.Need{Name: "ports"}, sdk.Need{Name: "ports"}
	for _, span := range u.resources.Spans("ports") {
		port, agents := m.rarestIn(span)
		switch {
		case agents == 0:
			u.obstacle = fmt.Sprintf("uses the port %d, which no other agent offers", port)
			return
		case m.isAnyPort(span, agents):
			others.Amount += float64(span.End - span.Begin + 1)
		default:
			same.Spans = append(same.Spans, span)
		}
	}
	var err error
	u.request, err = sdk.NewRequest(append(needs, same, others)...)
	if err != nil {
		u.obstacle = "holds what no task can ask for: " + err.Error()
	}
}

// mayHaveVolume reports whether the dumps leave open that a role's disk on the agent is a volume.
func (m mover) mayHaveVolume(role string) bool {
	if !m.from.ReservationsInUseUnknown {
		return false
	}
	for disk := range m.from.Total.Named("disk").Reserved().All() {
		isHidden := strings.HasSuffix(disk.ReservationRole(), HiddenRole)
		mayBeVolume := m.from.DetailsUnknown || isHidden || disk.IsPersistentVolume()
		if mayBeVolume && (role == "" || isHidden || disk.IsAllocatableTo(role)) {
			return true
		}
	}
	return false
}

// rarestIn returns the port of a span that the fewest other agents have, and how many those are.
// Their number falls only where one of their ranges has ended.
func (m mover) rarestIn(span sdk.Span) (port uint64, agents int) {
	port, agents = span.Begin, m.agentsWith(span.Begin)
	for next := span.Begin; ; {
		at, _ := slices.BinarySearch(m.ends, next)
		if at == len(m.ends) || m.ends[at] >= span.End {
			return port, agents - m.self
		}
		next = m.ends[at] + 1
		if count := m.agentsWith(next); count < agents {
			port, agents = next, count
		}
	}
}

// isAnyPort reports whether a task is taken to have asked for any ports, and not for these.
// No dump says. It holds for those from a wide range, past the well-known ones, that most agents have.
func (m mover) isAnyPort(span sdk.Span, others int) bool {
	const firstOrdinaryPort, wideRange = 1024, 10
	at := sort.Search(len(m.ranges), func(i int) bool { return m.ranges[i].End >= span.Begin })
	isWide := at < len(m.ranges) && m.ranges[at].End-m.ranges[at].Begin+1 >= wideRange
	return span.Begin >= firstOrdinaryPort && isWide && 2*others > m.agents-m.self
}
