package cluster

import (
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
)

// Asking why each framework waits on each agent would cost their product. So agents that
// must give the same reason are put together, and only the first of them is asked.

// An agentClass is agents that are alike at the end of a run, so that the first can stand for all.
type agentClass struct {
	first *Agent
	// position is the first's among all agents.
	position, agents int
	free             sdk.Resources
}

// A family is classes that differ only in what is free.
type family struct {
	classes []*agentClass
	// isOrdinary says that nothing in their total is reserved, revocable or indivisible,
	// so that all of it is offered to whoever is offered any.
	isOrdinary bool
	// columns has, by name, how much is free in each class. They are made on first use.
	columns map[string][]int64
}

// classify groups the agents, and adds them up. Each agent is a family of its own
// if a framework has offer constraints, which may tell any two apart.
func (s *simulation) classify() ([]*family, Totals, error) {
	type kind struct {
		id, total, region string
		status            AgentStatus
		capabilities      sdk.AgentCapabilities
		useUnknown        bool
	}
	type state struct {
		*family
		free string
	}
	isConstrained := slices.ContainsFunc(s.queues, func(q *queue) bool { return q.left > 0 && q.scheduler.OfferConstraints != nil })
	isWaiting := slices.ContainsFunc(s.queues, func(q *queue) bool { return q.left > 0 })
	var families []*family
	var sums totalsBuilder
	byKind, byState := map[kind]*family{}, map[state]*agentClass{}
	for i := range s.cluster.Agents {
		agent := &s.cluster.Agents[i]
		status, err := s.allocator.Agent(agent.ID)
		if err != nil {
			return nil, Totals{}, err
		}
		var used sum
		for _, holding := range status.Holdings {
			used.add(holding.Launched)
		}
		sums.add(agent, used.total())
		if !isWaiting {
			continue
		}

		key := kind{"", status.Total.String(), agent.Domain.Region, agent.Status, agent.capabilities(), agent.UseUnknown}
		if isConstrained {
			key.id = agent.ID
		}
		if byKind[key] == nil {
			byKind[key] = &family{isOrdinary: isPlain(status.Total) && status.Total.Revocable().IsEmpty()}
			families = append(families, byKind[key])
		}
		now := state{byKind[key], status.Free.String()}
		if byState[now] == nil {
			byState[now] = &agentClass{first: agent, position: i, free: status.Free}
			now.classes = append(now.classes, byState[now])
		}
		byState[now].agents++
	}
	return families, sums.totals(), nil
}

func (f *family) column(name string) []int64 {
	if f.columns[name] == nil {
		if f.columns == nil {
			f.columns = map[string][]int64{}
		}
		for _, class := range f.classes {
			f.columns[name] = append(f.columns[name], class.free.Quantities().Thousandths(name))
		}
	}
	return f.columns[name]
}

// appendMerged appends the family's classes to a list, with those merged that give a task the same reason.
//
// On ordinary agents that is safe in two cases. A limit that leaves no room for the task
// stops it on all of them. And where some amounts are lacking, the reason depends only on
// which names those are, and on whether anything at all is free.
func (f *family) appendMerged(list []agentClass, d *demand, isLimited bool) []agentClass {
	const mostNames = 7
	var columns [][]int64
	var needs []int64
	for name := range d.amounts.All() {
		if len(f.classes) > 1 {
			columns, needs = append(columns, f.column(name)), append(needs, d.amounts.Thousandths(name))
		}
	}
	// merged has one more than the place in the list of the class for each set of causes.
	var merged [2 << mostNames]int
	for i, class := range f.classes {
		causes := 0
		for name, column := range columns {
			if column[i] < needs[name] {
				causes |= 2 << name
			}
		}
		switch {
		case !f.isOrdinary || len(needs) > mostNames:
			causes = 0
		case isLimited:
			causes = 1
		case class.free.IsEmpty():
			causes |= 1
		}
		if causes != 0 && merged[causes] != 0 {
			list[merged[causes]-1].agents += class.agents
			continue
		}
		list = append(list, *class)
		merged[causes] = len(list)
	}
	return list
}
