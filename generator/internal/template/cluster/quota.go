package cluster

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
	"github.com/allot/allot/generator/internal/template/placement"
	"github.com/allot/allot/internal/value/quantity"
)

// The allocator says how much room a role has. This file spends that room on tasks.

// An allowance is what is left of a role's room. The zero allowance has no bound.
type allowance struct{ next, total sdk.ResourceLimits }

func allowanceOf(bound allocator.Bound) allowance { return allowance{bound.Next, bound.Total} }

// tasks returns how many tasks it allows that each cost so much, or math.MaxInt for any number.
func (a allowance) tasks(cost sdk.ResourceQuantities) int {
	if !a.next.Allows(cost) {
		return 0
	}
	count := int64(math.MaxInt)
	for name := range cost.All() {
		if left, bound := a.total.Thousandths(name); bound {
			count = min(count, left/cost.Thousandths(name))
		}
	}
	return int(count)
}

func (a *allowance) spend(cost sdk.ResourceQuantities) { a.total = a.total.Sub(cost) }

// bounds reports whether holding a resource spends any of the allowance.
func (a allowance) bounds(resource sdk.Resource) bool {
	_, bound := a.total.Thousandths(resource.Name())
	return bound && !allocator.QuotaCharge(sdk.Of(resource)).IsEmpty()
}

// costOf returns how much of the allowance it takes to hold some resources.
func (a allowance) costOf(resources sdk.Resources) sdk.ResourceQuantities {
	return a.bounded(allocator.QuotaCharge(resources))
}

// fullCost returns the cost of a task that takes nothing from reservations.
func (a allowance) fullCost(task sdk.Request) sdk.ResourceQuantities {
	needs := slices.DeleteFunc(task.Needs(), func(n sdk.Need) bool {
		isReserved := n.Role != "" && n.Role != "*" || len(n.Labels) > 0 || n.Volume != ""
		return isReserved || n.Revocable || n.Amount == 0 || n.Name == "ports"
	})
	// Some of the needs of a request make a valid one.
	charged, _ := sdk.NewRequest(needs...)
	return a.bounded(charged.Quantities())
}

func (a allowance) bounded(amounts sdk.ResourceQuantities) sdk.ResourceQuantities {
	var kept quantity.Builder
	for name, amount := range quantity.Vector(amounts).All() {
		if _, bound := a.total.Thousandths(name); bound {
			kept.Add(name, amount)
		}
	}
	return sdk.ResourceQuantities(kept.Vector())
}

// weigh returns the largest part of the allowance that a cost takes of any name.
func (a allowance) weigh(cost sdk.ResourceQuantities) float64 {
	var largest float64
	for name, amount := range cost.All() {
		left, _ := a.total.Get(name)
		largest = max(largest, amount/left)
	}
	return largest
}

// times returns so many times a cost, which is known not to overflow.
func times(cost sdk.ResourceQuantities, count int) sdk.ResourceQuantities {
	var product quantity.Builder
	for name, amount := range quantity.Vector(cost).All() {
		product.Add(name, amount*int64(count))
	}
	return sdk.ResourceQuantities(product.Vector())
}

// A roleQuota is the room of one role, as if no offer were outstanding.
type roleQuota struct {
	allocator.Room
	role string
	// allocator is nil if the cluster has no quota.
	allocator *allocator.Allocator
}

func (c *Cluster) quotaOf(role string) (*roleQuota, error) {
	q := &roleQuota{role: role}
	if len(c.quotaConfigs()) == 0 {
		return q, nil
	}
	var err error
	q.allocator, err = c.allocatorWithoutOffers(c.Options)
	if err != nil {
		return nil, err
	}
	q.Room, err = q.allocator.Room(role)
	return q, err
}

func (q *roleQuota) allowance() allowance { return allowance{q.Next, q.Total} }

// describe says what a bound leaves, and returns whose quota it is, as far as that
// concerns tasks that ask for some names.
func (q *roleQuota) describe(bound allocator.Bound, asked sdk.ResourceQuantities) (text string, owners []string) {
	if bound.Rule == allocator.Limit {
		text = fmt.Sprintf("the limits of %s leave %v", bound.Roles[0], bound.Total)
		if !bound.Kept.IsEmpty() {
			text += fmt.Sprintf(", once %v is kept for the guarantees of other roles below it", bound.Kept)
		}
		return text, bound.Roles
	}
	for _, role := range bound.Roles {
		// The role comes from the allocator, so it is a valid one.
		if status, _ := q.allocator.Role(role); !status.Unmet.Sub(asked).Equal(status.Unmet) {
			owners = append(owners, role)
		}
	}
	return fmt.Sprintf("%v is held back for the guarantees of %s", bound.Kept, someOf(owners)), owners
}

// A run is some tasks that follow each other on one agent, and that each cost the same.
// What is reserved costs nothing and is taken first, so an agent's runs rise in cost.
type run struct {
	// room is the agent's place in a list, and after counts its tasks before these.
	room, after, tasks int
	cost               sdk.ResourceQuantities
}

// runsOf divides the tasks that fit on each agent into runs, and returns the cheapest first.
func (t *taskCounter) runsOf(rooms []agentRoom, budget allowance) ([]run, error) {
	var runs []run
	var failure error
	for i := range rooms {
		room := &rooms[i]
		costOfFirst := func(tasks int) sdk.ResourceQuantities {
			if tasks == room.filled.tasks {
				return budget.costOf(room.filled.taken)
			}
			filled, err := t.fill(room.offered, tasks)
			failure = cmp.Or(failure, err)
			return budget.costOf(filled.taken)
		}
		var spent sdk.ResourceQuantities
		for after := 0; after < room.filled.tasks && failure == nil; {
			next := run{room: i, after: after, tasks: room.filled.tasks - after, cost: costOfFirst(after + 1).Sub(spent)}
			endsBefore := func(tasks int) bool { return !costOfFirst(after + tasks).Equal(spent.Add(times(next.cost, tasks))) }
			if endsBefore(next.tasks) {
				next.tasks = 1 + sort.Search(next.tasks-1, func(more int) bool { return endsBefore(more + 2) })
			}
			runs = append(runs, next)
			after += next.tasks
			spent = spent.Add(times(next.cost, next.tasks))
		}
	}
	slices.SortStableFunc(runs, func(a, b run) int { return cmp.Compare(budget.weigh(a.cost), budget.weigh(b.cost)) })
	return runs, failure
}

// cheapRuns is runsOf for just the tasks that cost less than in full, as far as the constraints admit them.
func (t *taskCounter) cheapRuns(rooms []agentRoom, where placement.Constraints, budget allowance) ([]run, error) {
	runs, err := t.runsOf(rooms, budget)
	if err != nil {
		return nil, err
	}
	full := budget.fullCost(t.task)
	runs = slices.DeleteFunc(runs, func(r run) bool { return r.cost.Contains(full) })
	if !slices.ContainsFunc(where, placement.Constraint.Counts) {
		return runs, nil
	}
	counts, _ := afford(runs, len(rooms), allowance{}, math.MaxInt)
	for i := range rooms {
		if err := t.refill(&rooms[i], counts[i], Reason{}); err != nil {
			return nil, err
		}
	}
	if err := t.distribute(where, rooms); err != nil {
		return nil, err
	}
	return t.runsOf(rooms, budget)
}

// afford takes up to so many tasks from the runs, in order and as far as the allowance
// goes. It returns how many each of the rooms gets, and their sum.
func afford(runs []run, rooms int, budget allowance, most int) (counts []int, total int) {
	counts = make([]int, rooms)
	for _, next := range runs {
		if counts[next.room] == next.after {
			tasks := min(next.tasks, most-total, budget.tasks(next.cost))
			counts[next.room] += tasks
			total += tasks
			budget.spend(times(next.cost, tasks))
		}
	}
	return counts, total
}
