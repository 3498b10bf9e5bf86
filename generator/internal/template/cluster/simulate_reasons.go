package cluster

import (
	"fmt"
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
)

// A reasonFinder says why the frameworks of a simulation wait.
type reasonFinder struct {
	*simulation
	explainer *explainer
	families  []*family
	// found has the reasons of frameworks that are alike.
	found map[waiter][]Reason
}

// A waiter is all that the reasons of a framework depend on.
type waiter struct {
	demand       *sharedDemand
	capabilities sdk.FrameworkCapabilities
	// id is empty for a new framework that has one workload.
	id string
}

func (s *simulation) newReasonFinder(families []*family) *reasonFinder {
	x := &explainer{cluster: s.cluster, allocator: s.allocator}
	return &reasonFinder{simulation: s, explainer: x, families: families, found: map[waiter][]Reason{}}
}

// reasonsOf returns why a framework's next task waits, starting with what holds on the most agents.
func (f *reasonFinder) reasonsOf(owner *scheduler) ([]Reason, error) {
	if len(owner.waiting) == 0 {
		at := slices.IndexFunc(owner.queues, func(q *queue) bool { return q.left > 0 })
		if at < 0 {
			return []Reason{}, nil
		}
		return []Reason{{Rule: NotStarted, Text: fmt.Sprintf("it starts in round %d", owner.queues[at].start), Agents: len(f.agents)}}, nil
	}
	q := owner.waiting[0]
	key := waiter{demand: q.sharedDemand, capabilities: owner.Capabilities}
	if !owner.isNew || len(owner.queues) > 1 {
		key.id = owner.ID
	}
	if reasons, known := f.found[key]; known {
		return slices.Clone(reasons), nil
	}
	if f.Progress != nil {
		f.Progress(f.round, f.launched)
	}
	limit := f.limitInTheWay(q.demand)
	var counter reasonCounter
	var classes []agentClass
	for _, family := range f.families {
		classes = family.appendMerged(classes, q.demand, limit.Rule != "")
	}
	slices.SortFunc(classes, func(a, b agentClass) int { return a.position - b.position })
	for _, class := range classes {
		reason, err := f.reasonOn(&class, q, limit)
		if err != nil {
			return nil, err
		}
		counter.add(reason, class.first.Name(), class.agents)
	}
	f.found[key] = counter.sorted()
	return slices.Clone(f.found[key]), nil
}

// limitInTheWay names a limit that leaves no room for another task. Its Rule is empty if there is none.
func (f *reasonFinder) limitInTheWay(d *demand) Reason {
	// The role has been checked, and so have those above it.
	room, _ := f.allocator.Room(d.role)
	for _, bound := range room.Bounds {
		budget := allowanceOf(bound)
		if bound.Rule != allocator.Limit || budget.tasks(budget.fullCost(d.task)) > 0 {
			continue
		}
		status, _ := f.allocator.Role(bound.Roles[0])
		reason := Reason{
			Rule:   allocator.Limit,
			Text:   fmt.Sprintf("another task would pass the limits of %s (%v)", status.Role, status.Limits),
			Remedy: "raise the limits of " + status.Role,
		}
		if !bound.Kept.IsEmpty() {
			reason.Text += fmt.Sprintf(", of which %v is kept for the guarantees of other roles below it", bound.Kept)
		}
		return reason
	}
	return Reason{}
}

// reasonOn gives the cause that lasts longest. That is first the agent's size, then
// a limit, a rule that bars the agent, what is in use there, and last what is held back.
func (f *reasonFinder) reasonOn(class *agentClass, q *queue, limit Reason) (Reason, error) {
	obstacle := q.obstacle(class.first.Total, class.free)
	if obstacle.Rule == TooLarge {
		return obstacle, nil
	}
	e, err := f.allocator.Explain(q.scheduler.ID, q.role, class.first.ID)
	if err != nil {
		return Reason{}, err
	}
	wouldBeOffered := e.Rule == allocator.Eligible || e.Rule == allocator.Filter
	isAboutAmounts := wouldBeOffered || slices.Contains([]allocator.Rule{
		allocator.NothingFree, allocator.Minimum, allocator.Reserved, allocator.Limit, allocator.Headroom,
	}, e.Rule)
	switch {
	case wouldBeOffered && len(q.shortfalls(q.usable(e.Resources))) == 0:
		return Reason{Rule: allocator.Eligible, Text: "there is room, but the run ended first"}, nil
	case limit.Rule != "":
		return limit, nil
	case isAboutAmounts && class.first.UseUnknown:
		return useUnknown, nil
	case isAboutAmounts && obstacle.Rule != "":
		return obstacle, nil
	case wouldBeOffered:
		// The task fits what is free but not the offer, so quota has kept the rest.
		lacking := namesOfNeeds(q.shortfalls(q.usable(e.Resources)), "or")
		return Reason{Rule: allocator.Headroom, Text: "quota leaves too little " + lacking + " in what would be offered"}, nil
	}
	return f.explainer.describe(e, q.scheduler.Framework, q.role, class.first), nil
}
