package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
	"github.com/allot/allot/generator/internal/template/placement"
)

// A counting works out one [Capacity], on a cluster in which nothing is left open.
type counting struct {
	*taskCounter
	cluster *Cluster
	access  *access
	quota   *roleQuota
	where   placement.Constraints

	answer *Capacity
	// rooms has the agents that may take tasks, and stops says why the others do not.
	rooms []agentRoom
	stops reasonCounter
}

// An agentRoom is the room that one agent has for the tasks.
type agentRoom struct {
	agent *Agent
	// free is all that is free, and offered is the part that the framework's capabilities do not hide.
	free, offered sdk.Resources
	// filled is what comes of fitting as many as may go there.
	filled filling
	// stop says what keeps one more from the agent, unless that is just what is free.
	stop Reason
}

// count returns all of an answer that depends on the agents.
func (c *Cluster) count(query Query, f Framework, role string) (*Capacity, error) {
	demand, err := newDemand(query.Task, role)
	if err != nil {
		return nil, err
	}
	n := &counting{
		taskCounter: newTaskCounter(demand), cluster: c, where: query.Where,
		answer: &Capacity{Task: query.Task, Role: role, Agents: len(c.Agents), ByAgent: []AgentCapacity{}, Quota: []QuotaRoom{}},
	}
	n.access, err = c.accessFor(f, role)
	if err != nil {
		return nil, err
	}
	n.quota, err = c.quotaOf(role)
	if err != nil {
		return nil, err
	}
	n.access.limitTo(n.quota.Room, []sdk.Request{query.Task})
	for _, step := range []func() error{n.findRooms, n.applyConstraints, n.applyQuota} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	n.addUp()
	return n.answer, nil
}

// findRooms fits as many tasks as will go on each agent.
func (n *counting) findRooms() error {
	n.rooms = make([]agentRoom, 0, len(n.cluster.Agents))
	for i := range n.cluster.Agents {
		agent := &n.cluster.Agents[i]
		if reason := exclusion(agent, n.where); reason.Rule != "" {
			n.stops.add(reason, agent.Name(), 1)
			continue
		}
		if err := n.addRoom(agent); err != nil {
			return err
		}
	}
	return nil
}

func (n *counting) addRoom(agent *Agent) error {
	free := agent.Free()
	filled, err := n.fill(free, math.MaxInt)
	if err != nil {
		return err
	}
	room := agentRoom{agent: agent, free: free, offered: free, filled: filled}
	if filled.tasks == 0 {
		n.rooms = append(n.rooms, room)
		return nil
	}
	e, err := n.access.preview(agent, free)
	if err != nil {
		return err
	}
	if e.Rule != allocator.Eligible {
		n.noteBarrier(e, filled.tasks)
		n.stops.add(n.access.describe(e, agent), agent.Name(), 1)
		return nil
	}
	if hidden := free.AllocatableTo(n.role).Sub(e.Resources); !hidden.Filter(n.asksFor).IsEmpty() {
		room.offered = free.Sub(hidden)
		room.filled, err = n.fill(room.offered, math.MaxInt)
	}
	if room.filled.tasks < filled.tasks {
		room.stop = Reason{Rule: allocator.Capability, Text: "the framework lacks a capability for what else is free"}
	}
	n.rooms = append(n.rooms, room)
	return err
}

func (n *counting) noteBarrier(e allocator.Explanation, tasks int) {
	switch e.Capability {
	case "GPU_RESOURCES":
		n.answer.OnGPUAgents += tasks
	case "REGION_AWARE":
		n.answer.InOtherRegions += tasks
	}
}

// exclusion says why an agent takes no task, whatever it has free. Its Rule is empty if it may take some.
func exclusion(agent *Agent, where placement.Constraints) Reason {
	for _, constraint := range where {
		if !constraint.Counts() && !constraint.Allows(agent.Fields()) {
			return Reason{Rule: Constrained, Text: fmt.Sprintf("the agent does not meet %.200s", constraint)}
		}
	}
	if !agent.IsActive() {
		return inactiveReason(agent)
	}
	return Reason{}
}

func inactiveReason(agent *Agent) Reason {
	reason := Reason{Rule: allocator.AgentInactive, Text: "the agent is " + string(agent.Status), Remedy: "reactivate the agent with REACTIVATE_AGENT"}
	switch agent.Status {
	case Disconnected:
		reason.Remedy = "bring the agent back in touch with the master"
	case Down:
		reason = Reason{Rule: allocator.Maintenance, Text: "the agent is down for maintenance", Remedy: "end the maintenance with STOP_MAINTENANCE"}
	}
	return reason
}

// applyConstraints lowers the agents' tasks to what the constraints admit.
func (n *counting) applyConstraints() error { return n.distribute(n.where, n.rooms) }

// distribute lowers the tasks of some rooms to what constraints such as UNIQUE admit.
func (t *taskCounter) distribute(where placement.Constraints, rooms []agentRoom) error {
	if !slices.ContainsFunc(where, placement.Constraint.Counts) {
		return nil
	}
	agents, counts := make([]placement.Agent, len(rooms)), make([]int, len(rooms))
	for i := range rooms {
		agents[i], counts[i] = rooms[i].agent.Fields(), rooms[i].filled.tasks
	}
	shares, err := where.Distribute(agents, counts)
	if err != nil {
		return err
	}
	for i, share := range shares {
		if share.Count < counts[i] {
			stop := Reason{Rule: Constrained, Text: fmt.Sprintf("%.200s allows no more", share.StoppedBy)}
			if err := t.refill(&rooms[i], share.Count, stop); err != nil {
				return err
			}
		}
	}
	return nil
}

// refill gives an agent another number of tasks, for a reason.
func (t *taskCounter) refill(room *agentRoom, tasks int, stop Reason) (err error) {
	room.stop = stop
	room.filled, err = t.fill(room.offered, tasks)
	return err
}

// stopOn says what keeps one more task from an agent.
func (n *counting) stopOn(room *agentRoom) Reason {
	agent, left := room.agent, room.free.Sub(room.filled.taken)
	switch {
	case room.stop.Rule != "":
		return room.stop
	case agent.UseUnknown:
		return useUnknown
	case !agent.InDoubt.IsEmpty() && n.obstacle(agent.Total, left.Add(agent.InDoubt)).Rule == "":
		return inDoubt
	}
	// Only a port that the agent has in two reservations leaves no obstacle.
	if reason := n.obstacle(agent.Total, left); reason.Rule != "" {
		return reason
	}
	return Reason{Rule: NoFit, Text: fmt.Sprintf("%.200s is in use", n.named)}
}

// addUp fills in the answer from the rooms.
func (n *counting) addUp() {
	answer := n.answer
	var free, stranded, reservedForOthers tally
	for i := range n.rooms {
		room := &n.rooms[i]
		agent, filled, stop := room.agent, room.filled, n.stopOn(room)
		n.stops.add(stop, agent.Name(), 1)
		free.add(filled.before)
		stranded.add(filled.after)
		reservedForOthers.add(filled.outOfReach)
		if filled.tasks > 0 {
			answer.Count += filled.tasks
			answer.ByAgent = append(answer.ByAgent, AgentCapacity{
				ID: agent.ID, Hostname: agent.Hostname, Zone: agent.Domain.Zone,
				Count: filled.tasks, Stranded: filled.after, Stop: stop.Text, Maintenance: agent.window(),
			})
		}
	}
	answer.Stops = n.stops.sorted()
	answer.Free, answer.Stranded, answer.ReservedForOthers = free.total(), stranded.total(), reservedForOthers.total()
	slices.SortStableFunc(answer.ByAgent, func(a, b AgentCapacity) int { return b.Count - a.Count })
	answer.Maintenance = windowCounts(answer.ByAgent)
}

// window returns nil if no maintenance is known to be planned.
func (a *Agent) window() *Window {
	if a.Unavailability.IsZero() && !a.Scheduled {
		return nil
	}
	return &Window{a.Unavailability.Start.UTC(), a.Unavailability.End.UTC()}
}

func windowCounts(agents []AgentCapacity) []WindowCount {
	byWindow := map[Window]WindowCount{}
	for _, agent := range agents {
		if window := agent.Maintenance; window != nil {
			earlier := byWindow[*window]
			byWindow[*window] = WindowCount{*window, earlier.Agents + 1, earlier.Count + agent.Count}
		}
	}
	counts := slices.AppendSeq([]WindowCount{}, maps.Values(byWindow))
	slices.SortFunc(counts, func(a, b WindowCount) int { return cmp.Or(a.Start.Compare(b.Start), a.End.Compare(b.End)) })
	return counts
}
