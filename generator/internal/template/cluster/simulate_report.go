package cluster

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
	"github.com/allot/allot/internal/value/quantity"
)

// A Report is the state in which a simulation ended. Its JSON is the output of
// "allot simulate --json". Each Before is nil if the cluster began with no agents.
type Report struct {
	Rounds int `json:"rounds"`
	// Settled is false if the run was stopped while things could still change.
	Settled bool `json:"settled"`
	Totals
	// Before is the cluster as it was given, without the scenario's changes.
	Before *Totals `json:"before,omitempty"`

	// Frameworks has the cluster's, and then the new ones in the order of their workloads.
	Frameworks []FrameworkReport `json:"frameworks"`
	// Roles is sorted by name.
	Roles []RoleReport `json:"roles"`

	// LostForGood has the tasks of lost agents that do not run again.
	LostForGood []LostTask `json:"lost_for_good,omitempty"`

	// Gaps has those of the cluster that bear on the run.
	Gaps []Gap `json:"gaps,omitempty"`
	// Warnings lists what the scenario may say, but what looks like a slip.
	Warnings []string `json:"warnings,omitempty"`

	// basis is what shares are fractions of.
	basis sdk.ResourceQuantities
}

// Totals is the sums over a cluster's agents, active or not, counted as by [Count].
type Totals struct {
	Agents int                    `json:"agents"`
	Total  sdk.ResourceQuantities `json:"total"`
	Used   sdk.ResourceQuantities `json:"used"`
	Free   sdk.ResourceQuantities `json:"free"`
}

// A Standing is what a framework or a role has at one moment.
type Standing struct {
	// Running counts tasks.
	Running int                    `json:"running"`
	Holds   sdk.ResourceQuantities `json:"holds"`
	// Share is the largest fraction of any resource in Holds. It is not divided by a weight.
	Share float64 `json:"share"`
}

// A FrameworkReport is what one framework ended up with.
type FrameworkReport struct {
	Name string `json:"name"`
	// ID is empty for a framework that the scenario adds.
	ID string `json:"id,omitempty"`
	// Role is its role, or its roles joined by commas.
	Role string `json:"role"`
	Standing
	Before   *Standing `json:"before,omitempty"`
	Finished int       `json:"finished"`
	// Lost counts its tasks on the agents that were lost, whether or not they run again.
	Lost int `json:"lost,omitempty"`
	// Waiting counts the tasks that are yet to be launched. It is nil if they never run out.
	Waiting *int `json:"waiting"`
	// Waited is nil if it launched no task.
	Waited *Waits `json:"waited"`
	// Reasons says why its next task is not launched, and has each agent once.
	Reasons []Reason `json:"reasons"`

	// Task is what its first workload asks for.
	Task sdk.Request `json:"-"`
	// History has round 0, which follows the changes, and each later round that
	// changed what it holds. It is nil without [Scenario.KeepHistory].
	History []Step `json:"-"`
}

// Waits is how many rounds tasks waited to be launched. One that is launched in
// its workload's first round has waited none.
type Waits struct {
	// Tasks counts those that were launched.
	Tasks   int     `json:"tasks"`
	Mean    float64 `json:"mean"`
	Median  int     `json:"median"`
	Longest int     `json:"longest"`
}

// A Step is what a framework has at the end of one round.
type Step struct {
	Round, Running int
	Holds          sdk.ResourceQuantities
}

// A RoleReport is what a role and those below it ended up with.
type RoleReport struct {
	Name   string                 `json:"name"`
	Weight float64                `json:"weight"`
	Holds  sdk.ResourceQuantities `json:"holds"`
	// Share is not divided by the weight.
	Share      float64                `json:"share"`
	Guarantees sdk.ResourceQuantities `json:"guarantees"`
	Limits     sdk.ResourceLimits     `json:"limits"`
	Consumed   sdk.ResourceQuantities `json:"consumed"`
	Before     *Standing              `json:"before,omitempty"`
}

// ShareOf returns the largest fraction of any of the cluster's scalars that holds has,
// but for the names that count toward no share.
func (r *Report) ShareOf(holds sdk.ResourceQuantities) float64 { return shareOf(holds, r.basis) }

func shareOf(holds, basis sdk.ResourceQuantities) float64 { return DominantShare(&holds, &basis) }

// shareBasis returns what shares are fractions of.
func (c *Cluster) shareBasis() sdk.ResourceQuantities {
	var scalars tally
	for i := range c.Agents {
		scalars.add(c.Agents[i].Total.ScalarQuantities())
	}
	all := quantity.Vector(scalars.total())
	return sdk.ResourceQuantities(all.Without(c.Options.FairnessExclude))
}

func (s *simulation) report(ctx context.Context, rounds int) (*Report, error) {
	families, totals, err := s.classify()
	if err != nil {
		return nil, err
	}
	r := &Report{Rounds: rounds, Settled: true, Totals: totals, basis: s.cluster.shareBasis(), Frameworks: []FrameworkReport{}, Roles: []RoleReport{}}
	finder := s.newReasonFinder(families)
	for _, scheduler := range s.schedulers {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		row := scheduler.report(r)
		row.Reasons, err = finder.reasonsOf(scheduler)
		if err != nil {
			return nil, err
		}
		r.Frameworks = append(r.Frameworks, row)
	}
	for _, role := range s.allocator.Roles() {
		r.Roles = append(r.Roles, RoleReport{
			Name: role.Role, Weight: role.Weight, Holds: role.Held, Share: r.ShareOf(role.Held),
			Guarantees: role.Guarantees, Limits: role.Limits, Consumed: role.Consumed,
		})
	}
	if len(s.before.Agents) > 0 {
		r.addBefore(s.before)
		r.Gaps = s.before.GapsAbout(TopicUse, TopicReservations, TopicFrameworks, TopicQuota, TopicWeights, TopicSettings, TopicUnmodelled)
		r.Gaps = append(r.Gaps, s.roleGaps...)
	}
	r.Warnings = s.warnings()
	return r, nil
}

func (s *scheduler) report(r *Report) FrameworkReport {
	row := FrameworkReport{
		Name: cmp.Or(s.Name, s.ID), Role: strings.Join(s.Roles, ", "), Standing: Standing{s.running, s.holds, r.ShareOf(s.holds)},
		Finished: s.finished, Lost: s.lost, Waiting: pointer(0), Waited: summarizeWaits(s.waits), History: s.history,
	}
	if !s.isNew {
		row.ID = s.ID
	}
	if len(s.queues) > 0 {
		row.Task = s.queues[0].task
	}
	for _, q := range s.queues {
		if q.left == math.MaxInt {
			row.Waiting = nil
			break
		}
		*row.Waiting += q.left * q.members
	}
	return row
}

func summarizeWaits(tasksByWait map[int]int) *Waits {
	if len(tasksByWait) == 0 {
		return nil
	}
	waits := &Waits{}
	var sum int64
	for wait, tasks := range tasksByWait {
		waits.Tasks += tasks
		waits.Longest = max(waits.Longest, wait)
		sum += int64(wait) * int64(tasks)
	}
	waits.Mean = float64(sum) / float64(waits.Tasks)
	passed := 0
	for _, wait := range slices.Sorted(maps.Keys(tasksByWait)) {
		waits.Median = wait
		passed += tasksByWait[wait]
		if 2*passed >= waits.Tasks {
			break
		}
	}
	return waits
}

// addBefore notes how things stood in the cluster as it was given.
func (r *Report) addBefore(c *Cluster) {
	var sums totalsBuilder
	byRole, tasksByRole := ledger{}, map[string]int{}
	for i := range c.Agents {
		agent := &c.Agents[i]
		sums.add(agent, agent.Used())
		var used sum
		for holder := range agent.users() {
			for _, part := range holder.withKnownRoles() {
				used.add(part.Resources)
			}
		}
		for role, resources := range used.total().ByAllocationRole() {
			byRole.add(role, resources.ScalarQuantities())
		}
		for _, task := range agent.Tasks {
			for role := range lineage(task.Role) {
				tasksByRole[role]++
			}
		}
	}
	r.Before = pointer(sums.totals())
	basis, holdings := c.shareBasis(), c.holdings()
	for i := range r.Frameworks {
		standing := &Standing{}
		if held := holdings[r.Frameworks[i].ID]; held != nil && r.Frameworks[i].ID != "" {
			holds := held.amounts.total()
			standing = &Standing{held.tasks, holds, shareOf(holds, basis)}
		}
		r.Frameworks[i].Before = standing
	}
	byRole = byRole.bySubtree()
	for i := range r.Roles {
		holds := *byRole.get(r.Roles[i].Name)
		r.Roles[i].Before = &Standing{tasksByRole[r.Roles[i].Name], holds, shareOf(holds, basis)}
	}
}

// A totalsBuilder adds up agents as [Summarize] does.
type totalsBuilder struct {
	agents      int
	total, used tally
}

// add counts an agent and what is held on it. What is only in doubt there is not used.
func (b *totalsBuilder) add(agent *Agent, held sdk.Resources) {
	b.agents++
	b.total.add(Count(agent.Total))
	b.used.add(Count(held).Sub(Count(agent.InDoubt)))
}

func (b *totalsBuilder) totals() Totals {
	total, used := b.total.total(), b.used.total()
	return Totals{Agents: b.agents, Total: total, Used: used, Free: total.Sub(used)}
}

// hasRoom reports whether a waiting task could be placed.
func (r *Report) hasRoom() bool {
	return slices.ContainsFunc(r.Frameworks, func(f FrameworkReport) bool {
		return slices.ContainsFunc(f.Reasons, func(reason Reason) bool { return reason.Rule == allocator.Eligible })
	})
}

// warnings lists what is allowed but looks like a slip.
func (s *simulation) warnings() []string {
	var found warnings
	inUse := map[string]bool{}
	for _, scheduler := range s.schedulers {
		for _, role := range scheduler.Roles {
			for name := range lineage(role) {
				inUse[name] = true
			}
		}
	}
	names := slices.Clone(s.cluster.Options.FairnessExclude)
	for _, change := range s.Roles {
		if !inUse[change.Name] {
			found.add("no framework is in the role %q or below it", change.Name)
		}
		role := change.appliedTo(Role{})
		names = append(names, namesIn(role.Guarantees)...)
		names = append(names, sortedKeys(role.Limits.Proto())...)
	}
	warned := map[string]bool{}
	for _, q := range s.queues {
		top, _, _ := strings.Cut(q.role, "/")
		if top != q.role && !s.cluster.Options.NestedQuota && !warned[q.role] && s.cluster.Role(top).HasQuota() {
			found.add("as in Mesos, the quota of %q neither serves nor limits %s in %q; nested quota would", top, cmp.Or(q.scheduler.Name, q.scheduler.ID), q.role)
		}
		warned[q.role] = true
		names = append(names, namesAskedFor(q.task)...)
	}
	if excess := s.allocator.Headroom().Guaranteed.Sub(s.allocator.Total()); !excess.IsEmpty() {
		found.add("the guarantees exceed the whole cluster by %v, so they can never be met", excess)
	}
	for _, sentence := range s.cluster.unknownNames(names) {
		found.add("%s", sentence)
	}
	return found.list()
}
