package cluster

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sort"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
	"github.com/allot/allot/generator/internal/template/placement"
)

// This file has the way that a placer takes where quota does not allow all the tasks that fit.

// A lot is waiting tasks that go together: those of one gang, or some that are alike.
type lot struct {
	tasks  []placement.Task
	isGang bool
	// isDoubtful says that some of them found no room even without quota.
	isDoubtful bool
}

// placeWithinQuota places the tasks by priority. misfits are those that found no room without quota.
func (p *placer) placeWithinQuota(ctx context.Context, tasks []placement.Task, misfits []placement.Unplaced) error {
	p.offers = slices.Clone(p.given)
	lots := lotsOf(tasks, misfits)
	for len(lots) > 0 {
		priority := lots[0].tasks[0].Priority
		end := sort.Search(len(lots), func(i int) bool { return lots[i].tasks[0].Priority > priority })
		if err := p.placeLevel(ctx, lots[:end]); err != nil {
			return err
		}
		lots = lots[end:]
	}
	return nil
}

// lotsOf divides the tasks, and sorts the lots by priority and then by whether they are doubtful.
func lotsOf(tasks []placement.Task, misfits []placement.Unplaced) []*lot {
	isMisfit := map[string]bool{}
	for _, misfit := range misfits {
		isMisfit[misfit.ID] = true
	}
	var lots []*lot
	var current *lot
	gangs := map[string]*lot{}
	for i, task := range tasks {
		switch {
		case gangs[task.Gang] != nil:
			current = gangs[task.Gang]
		case i == 0 || !isSameKind(&tasks[i], &tasks[i-1]):
			current = &lot{isGang: task.Gang != ""}
			lots = append(lots, current)
		}
		if current.isGang {
			gangs[task.Gang] = current
		}
		current.tasks = append(current.tasks, task)
		current.isDoubtful = current.isDoubtful || isMisfit[task.ID]
	}
	var sure, doubtful []*lot
	for _, next := range lots {
		if next.isDoubtful {
			doubtful = append(doubtful, next)
		} else {
			sure = append(sure, next)
		}
	}
	lots = slices.Concat(sure, doubtful)
	slices.SortStableFunc(lots, func(a, b *lot) int { return cmp.Compare(a.tasks[0].Priority, b.tasks[0].Priority) })
	return lots
}

// isSameKind reports whether two tasks are copies of one, as [placement.Task.Times] makes them.
func isSameKind(a, b *placement.Task) bool {
	return a.App == b.App && a.App != "" && a.Gang == b.Gang && a.Priority == b.Priority &&
		slices.EqualFunc(requestsOf(a), requestsOf(b), sdk.Request.Equal) &&
		slices.EqualFunc(a.Constraints, b.Constraints, func(x, y placement.Constraint) bool { return x == y || x.Equal(y) })
}

// requestsOf returns what a task and the members of its group ask for.
func requestsOf(task *placement.Task) []sdk.Request {
	requests := []sdk.Request{task.Request}
	for _, member := range task.Group {
		requests = append(requests, member.Request)
	}
	return requests
}

func (p *placer) fullCost(task *placement.Task) sdk.ResourceQuantities {
	var cost sdk.ResourceQuantities
	for _, request := range requestsOf(task) {
		cost = cost.Add(p.budget.fullCost(request))
	}
	return cost
}

// placeLevel places the lots of one priority: first where reservations pay for a part,
// and then at the full cost. It gives a reason to each task that is left.
func (p *placer) placeLevel(ctx context.Context, lots []*lot) error {
	var reserved []int
	for i, offer := range p.offers {
		if !offer.Resources().Reserved().IsEmpty() {
			reserved = append(reserved, i)
		}
	}
	for i := 0; i < len(lots) && len(reserved) > 0; i++ {
		if err := cmp.Or(ctx.Err(), p.placeOnReservations(lots[i], reserved)); err != nil {
			return err
		}
	}
	for more := true; more; {
		var err error
		more, err = p.placePortion(lots)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	for _, left := range lots {
		p.refuse(left)
	}
	return nil
}

// placeOnReservations places the tasks of a lot that cost less than in full, the cheapest
// first. reserved has the positions of the offers that have reservations.
func (p *placer) placeOnReservations(waiting *lot, reserved []int) error {
	first := &waiting.tasks[0]
	cut := map[int]sdk.Resources{}
	needsMoreThanItsRequest := len(first.Group)+len(first.Volumes) > 0 || first.Executor.ID != ""
	if waiting.isGang || needsMoreThanItsRequest {
		for at, offer := range p.offers {
			cut[at] = offer.Resources().Filter(not(p.budget.bounds))
		}
	} else if err := p.cutToCheapTasks(waiting, reserved, cut); err != nil || len(cut) == 0 {
		return err
	}
	// Constraints that spread tasks must know of the other agents too.
	positions := slices.Sorted(maps.Keys(cut))
	if slices.ContainsFunc(first.Constraints, placement.Constraint.Counts) {
		positions = slices.Sorted(maps.Values(p.positions))
	}
	offers := make([]sdk.Offer, len(positions))
	for i, at := range positions {
		offers[i] = p.offers[at].WithResources(cut[at])
	}
	result, err := p.try(offers, waiting.tasks)
	if err != nil {
		return err
	}
	waiting.remove(idsOf(result.Placed[:p.keep(result.Placed)]))
	return nil
}

// cutToCheapTasks notes, by the position of each offer, just what the lot's cheap tasks would take of it.
func (p *placer) cutToCheapTasks(waiting *lot, reserved []int, cut map[int]sdk.Resources) error {
	first := &waiting.tasks[0]
	demand, err := newDemand(first.Request, p.quota.role)
	if err != nil {
		return err
	}
	counter := newTaskCounter(demand)
	var rooms []agentRoom
	for _, at := range reserved {
		room := agentRoom{agent: p.agents[at], offered: p.offers[at].Resources().Unallocate()}
		if exclusion(room.agent, first.Constraints).Rule != "" {
			continue
		}
		room.filled, err = counter.fill(room.offered, len(waiting.tasks))
		if err != nil {
			return err
		}
		rooms = append(rooms, room)
	}
	runs, err := counter.cheapRuns(rooms, first.Constraints, p.budget)
	if err != nil {
		return err
	}
	counts, _ := afford(runs, len(rooms), p.budget, len(waiting.tasks))
	for i, count := range counts {
		if count == 0 {
			continue
		}
		filled, err := counter.fill(rooms[i].offered, count)
		if err != nil {
			return err
		}
		cut[p.positions[rooms[i].agent.ID]] = allocated(filled.taken.Add(rooms[i].offered.Shared()), p.quota.role)
	}
	return nil
}

// placePortion places as many tasks as quota allows at their full cost, and reports
// whether there were any. Every task that it tries leaves its lot, or lets another be placed.
func (p *placer) placePortion(lots []*lot) (more bool, err error) {
	var portion []placement.Task
	lotOf := map[string]*lot{}
	trial := p.budget
	for _, waiting := range lots {
		for _, task := range waiting.tasks[:p.affordable(waiting, &trial)] {
			portion = append(portion, task)
			lotOf[task.ID] = waiting
		}
	}
	if len(portion) == 0 {
		return false, nil
	}
	result, err := p.try(p.offers, portion)
	if err != nil {
		return false, err
	}
	kept := p.keep(result.Placed)
	isPlaced := idsOf(result.Placed[:kept])
	for _, waiting := range lots {
		waiting.remove(isPlaced)
	}
	if kept < len(result.Placed) {
		// A task costs more than it asks for, as with a whole disk. The others are tried again.
		p.refuse(lotOf[result.Placed[kept].ID])
		return true, nil
	}
	for _, left := range result.Unplaced {
		// The rest of its lot would find no room either.
		waiting := lotOf[left.ID]
		for _, task := range waiting.tasks {
			p.unplaced = append(p.unplaced, Unplaced{Unplaced: placement.Unplaced{ID: task.ID, App: task.App, Reason: left.Reason}})
		}
		waiting.tasks = nil
	}
	return true, nil
}

// affordable returns how many tasks of a lot an allowance pays for in full, and spends that.
func (p *placer) affordable(waiting *lot, budget *allowance) int {
	if len(waiting.tasks) == 0 {
		return 0
	}
	if !waiting.isGang {
		cost := p.fullCost(&waiting.tasks[0])
		count := min(len(waiting.tasks), budget.tasks(cost))
		if count > 0 {
			budget.spend(times(cost, count))
		}
		return count
	}
	trial := *budget
	for i := range waiting.tasks {
		cost := p.fullCost(&waiting.tasks[i])
		if trial.tasks(cost) == 0 {
			return 0
		}
		trial.spend(cost)
	}
	*budget = trial
	return len(waiting.tasks)
}

// refuse leaves the rest of a lot over for quota, and names the bound that has the least room for it.
func (p *placer) refuse(waiting *lot) {
	if len(waiting.tasks) == 0 {
		return
	}
	cost := p.fullCost(&waiting.tasks[0])
	tightest := slices.MinFunc(p.quota.Bounds, func(a, b allocator.Bound) int {
		return cmp.Compare(allowanceOf(a).tasks(cost), allowanceOf(b).tasks(cost))
	})
	text, owners := p.quota.describe(tightest, cost)
	count := placement.Count{Cause: placement.Cause(tightest.Rule), Subject: someOf(owners), Agents: len(p.offers)}
	reason := placement.Reason{Agents: len(p.offers), Counts: []placement.Count{count}}
	for _, task := range waiting.tasks {
		p.unplaced = append(p.unplaced, Unplaced{placement.Unplaced{ID: task.ID, App: task.App, Reason: reason}, text + ", which allows no more"})
	}
	waiting.tasks = nil
}

func (l *lot) remove(isPlaced map[string]bool) {
	l.tasks = slices.DeleteFunc(l.tasks, func(task placement.Task) bool { return isPlaced[task.ID] })
}

func idsOf(placements []placement.Placement) map[string]bool {
	ids := make(map[string]bool, len(placements))
	for i := range placements {
		ids[placements[i].ID] = true
	}
	return ids
}
