package cluster

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
	"github.com/allot/allot/generator/internal/template/placement"
	"github.com/allot/allot/internal/value/fixed"
)

// A QuotaRoom is how many tasks one rule of quota leaves room for.
type QuotaRoom struct {
	// Rule is [allocator.Limit] for a limit of the role or of one above it, and
	// [allocator.Headroom] for the guarantees of other roles.
	Rule allocator.Rule `json:"rule"`
	// Roles are those whose quota it is.
	Roles []string `json:"roles"`
	// Count is the most tasks that it allows, which may be more than fit.
	Count int `json:"count"`
	// Enforced is false for the limit of a role above the tasks' own, to which
	// Mesos does not hold them. [allocator.Options.NestedQuota] does.
	Enforced bool `json:"enforced"`
	// Text says all that in a sentence.
	Text string `json:"text"`
}

// maxPlacedForCount limits the tasks that are placed one by one to count them.
const maxPlacedForCount = 500_000

// applyQuota lowers the agents' tasks to what the role's room allows, and lists its bounds.
func (n *counting) applyQuota() error {
	if n.quota.allocator == nil {
		return nil
	}
	budget := n.quota.allowance()
	spending := n.spending()
	if spending.isWithin(budget) {
		n.listBounds(spending, nil)
		return nil
	}
	counts, err := n.countWithin(budget, spending)
	if err != nil {
		return err
	}
	stop := n.quotaStop()
	for i := range n.rooms {
		if counts[i] != n.rooms[i].filled.tasks {
			if err := n.refill(&n.rooms[i], counts[i], stop); err != nil {
				return err
			}
		}
	}
	return nil
}

// countWithin returns how many tasks each room gets, where quota does not allow them all.
func (n *counting) countWithin(budget allowance, all spending) ([]int, error) {
	if slices.ContainsFunc(n.where, placement.Constraint.Counts) {
		// Tasks cannot simply be left out, or the rest might no longer be spread as is asked.
		n.listBounds(all, nil)
		return n.countByPlacing(min(all.tasks, all.mostWithin(budget, n.task)))
	}
	runs, err := n.runsOf(n.rooms, budget)
	if err != nil {
		return nil, err
	}
	n.listBounds(all, runs)
	counts, _ := afford(runs, len(n.rooms), budget, math.MaxInt)
	return counts, nil
}

// A spending is what all the tasks that fit would take of quota, and the reservations that they may use.
type spending struct {
	tasks           int
	plain, reserved sdk.ResourceQuantities
}

func (n *counting) spending() spending {
	var all spending
	var plain, reserved tally
	for i := range n.rooms {
		filled := &n.rooms[i].filled
		all.tasks += filled.tasks
		plain.add(allocator.QuotaCharge(filled.taken))
		usable := filled.taken
		if n.rooms[i].stop.Rule == Constrained {
			// The constraints would also admit other agents in place of those that were picked.
			usable = n.usable(n.rooms[i].offered)
		}
		reserved.add(usable.Reserved().ScalarQuantities())
	}
	all.plain, all.reserved = plain.total(), reserved.total()
	return all
}

// isWithin is false unless the tasks are sure to be allowed.
func (s spending) isWithin(budget allowance) bool { return budget.tasks(s.plain) > 0 }

// mostWithin returns a bound on the tasks that an allowance pays for, beside the reservations.
func (s spending) mostWithin(budget allowance, task sdk.Request) int {
	most := int64(math.MaxInt)
	cost := budget.fullCost(task)
	for name := range cost.All() {
		left, _ := budget.total.Thousandths(name)
		most = min(most, fixed.Add(left, s.reserved.Thousandths(name))/cost.Thousandths(name))
	}
	return int(most)
}

// listBounds says how many tasks each rule of quota allows by itself. Without the runs, that is an upper bound.
func (n *counting) listBounds(all spending, runs []run) {
	quota := n.quota
	add := func(bound allocator.Bound, isEnforced bool) {
		budget := allowanceOf(bound)
		count := all.mostWithin(budget, n.task)
		if isEnforced && runs != nil && !all.isWithin(budget) {
			if _, afforded := afford(runs, len(n.rooms), budget, math.MaxInt); afforded < all.tasks {
				count = afforded
			}
		}
		if count == math.MaxInt {
			return
		}
		text, owners := quota.describe(bound, n.amounts)
		text += ", which allows " + counted(count, "task")
		if !isEnforced {
			text += fmt.Sprintf(", but Mesos does not hold %s to them", n.role)
		}
		n.answer.Quota = append(n.answer.Quota, QuotaRoom{Rule: bound.Rule, Roles: owners, Count: count, Enforced: isEnforced, Text: text})
	}
	if top, _, isBelow := strings.Cut(n.role, "/"); isBelow && !n.cluster.Options.NestedQuota {
		// The role is a valid one, and so is that above it.
		if above, _ := quota.allocator.Room(top); len(above.Bounds) > 0 && above.Bounds[0].Rule == allocator.Limit {
			add(above.Bounds[0], false)
		}
	}
	for _, bound := range quota.Bounds {
		add(bound, true)
	}
}

// quotaStop names the rule of quota that allows the fewest tasks.
func (n *counting) quotaStop() Reason {
	tightest := QuotaRoom{Rule: allocator.Limit, Count: math.MaxInt}
	for _, room := range n.answer.Quota {
		if room.Enforced && room.Count < tightest.Count {
			tightest = room
		}
	}
	if tightest.Rule == allocator.Headroom {
		return Reason{Rule: tightest.Rule, Text: "the rest is held back for the guarantees of " + someOf(tightest.Roles), Remedy: "lower the guarantees, or add agents"}
	}
	owner := cmp.Or(someOf(tightest.Roles), n.role)
	return Reason{Rule: tightest.Rule, Text: "the limits of " + owner + " allow no more", Remedy: "raise the limits of " + owner}
}

// countByPlacing places up to so many tasks as [Cluster.Place] does, and returns how many each room gets.
func (n *counting) countByPlacing(most int) ([]int, error) {
	if most > maxPlacedForCount {
		return nil, fmt.Errorf("quota allows up to %d such tasks, which is past the limit of %d for counting them under %v", most, maxPlacedForCount, n.where)
	}
	p := newPlacer(n.quota, placement.Options{}, len(n.rooms))
	for i := range n.rooms {
		if err := p.addOffer(n.rooms[i].agent, n.rooms[i].offered, n.rooms[i].agent.Used()); err != nil {
			return nil, err
		}
	}
	task := placement.Task{ID: "task", Request: n.task, Constraints: n.where, AllowMaintenance: true}
	if err := p.placeAll(context.Background(), task.Times(most)); err != nil {
		return nil, err
	}
	counts := make([]int, len(n.rooms))
	for _, placed := range p.placed {
		counts[p.positions[placed.Agent.ID]]++
	}
	return counts, nil
}
