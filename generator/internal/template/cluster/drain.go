package cluster

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/placement"
)

// A DrainQuery asks how agents can go down for patching. The zero DrainQuery asks it of all.
type DrainQuery struct {
	// Where picks the agents to patch. The others stay up, and may take tasks.
	Where placement.Constraints
	// AtOnce is the most agents in one batch. Zero stands for no limit.
	AtOnce int
}

// A DrainPlan is the answer to a [DrainQuery]. Its JSON is the output of "allot drain --json".
type DrainPlan struct {
	// Batches has the hostnames of the agents that go down together, in order. Each batch
	// must be back before the next goes down.
	Batches [][]string `json:"batches"`
	// Blocked has the other agents that were asked about, sorted by hostname.
	Blocked []Blocked `json:"blocked"`
	// Moves is in the order of the batches. A task may move more than once.
	Moves []Move `json:"moves"`
	// Gaps has those of the cluster that bear on the answer, and Warnings has the cluster's.
	Gaps     []Gap    `json:"gaps"`
	Warnings []string `json:"warnings"`
}

// A Blocked is an agent that cannot go down while everything keeps running.
type Blocked struct {
	ID       string `json:"id"`
	Hostname string `json:"hostname"`
	// Tasks has the IDs of those that are in the way.
	Tasks  []string `json:"tasks"`
	Reason string   `json:"reason"`
}

// A Move is where a task would start again when its agent goes down.
type Move struct {
	// Batch counts from 1.
	Batch int    `json:"batch"`
	Task  string `json:"task"`
	// Framework is the name of the task's framework.
	Framework string `json:"framework"`
	// From and To are hostnames.
	From string `json:"from"`
	To   string `json:"to"`
}

// Drain plans in which batches agents can go down, so that every task has room to
// start again on an agent that is up, that its framework is offered, and within quota.
// An agent comes back empty, and then takes tasks of later batches.
//
// A task with a persistent volume blocks its agent, and so does one on a port that no
// other agent offers. A task keeps a port that is below 1024, that lies in a range of
// fewer than 10, or that at most half of the other agents have; for the rest any will do.
// The tasks of one executor move together. What is used beyond the tasks that the dumps
// list moves as one. No dump has a task's own constraints, so the plan ignores those.
//
// Every plan is sound, but the search is greedy: one with fewer batches may exist, and
// an agent that is blocked for want of room might go down if other tasks moved too.
// If ctx ends first, that is the error.
func (c *Cluster) Drain(ctx context.Context, query DrainQuery) (*DrainPlan, error) {
	if query.AtOnce < 0 {
		return nil, fmt.Errorf("a batch of at most %d agents is none", query.AtOnce)
	}
	isPicked, err := Matching(query.Where)
	if err := cmp.Or(err, CheckFields(c.Fields(), query.Where)); err != nil {
		return nil, err
	}
	d, err := newDrain(c.worstFor(), isPicked)
	if err != nil {
		return nil, err
	}
	d.atOnce = cmp.Or(query.AtOnce, math.MaxInt)
	d.plan.Gaps = c.GapsAbout(TopicUse, TopicReservations, TopicDisks, TopicFrameworks, TopicQuota, TopicUnmodelled)
	d.plan.Warnings = append([]string{}, c.Warnings...)

	// Agents come back empty, so one that is stuck at first may find room in the end.
	stuck, err := d.patch(ctx, d.waiting)
	if err == nil && len(d.plan.Batches) > 0 {
		stuck, err = d.patch(ctx, stuck)
	}
	if err != nil {
		return nil, err
	}
	for _, h := range stuck {
		d.block(h, h.stuck)
	}
	slices.SortStableFunc(d.plan.Blocked, func(a, b Blocked) int { return cmp.Compare(a.Hostname, b.Hostname) })
	return d.plan, nil
}

// A drain is a plan in the making.
type drain struct {
	plan   *DrainPlan
	atOnce int
	// waiting has the agents to patch, starting with the emptiest.
	waiting []*host
	rooms   *roomFinder
	quota   *drainQuota
	// frameworkNames goes by their IDs.
	frameworkNames map[string]string
}

// A host is an agent as the plan has left it so far.
type host struct {
	Agent
	free  sdk.Resources
	units []*unit
	// slot is its place in the roomFinder.
	slot int
	// tookIn is the last batch whose tasks it took.
	tookIn int
	// stuck is what kept it up when it was last tried.
	stuck obstruction
}

// An obstruction is some tasks that cannot move, and why.
type obstruction struct {
	tasks  []string
	reason string
}

func newDrain(c *Cluster, isPicked func(placement.Agent) bool) (*drain, error) {
	quota, err := newDrainQuota(c)
	if err != nil {
		return nil, err
	}
	d := &drain{plan: &DrainPlan{Batches: [][]string{}, Blocked: []Blocked{}, Moves: []Move{}}, quota: quota, frameworkNames: map[string]string{}}
	for _, f := range c.Frameworks {
		d.frameworkNames[f.ID] = f.Name
	}
	var staying []*host
	census := newPortCensus(c.Agents)
	load := map[*host]float64{}
	for i := range c.Agents {
		h := &host{Agent: c.Agents[i], free: c.Agents[i].Free()}
		if !isPicked(h.Fields()) {
			staying = append(staying, h)
			continue
		}
		total := h.Total.ScalarQuantities()
		if found := h.prepareUnits(census, total); found.reason != "" {
			d.block(h, found)
			staying = append(staying, h)
			continue
		}
		load[h] = shareOf(total.Sub(h.free.ScalarQuantities()), total)
		d.waiting = append(d.waiting, h)
	}
	slices.SortStableFunc(d.waiting, func(a, b *host) int { return cmp.Compare(load[a], load[b]) })
	d.rooms = newRoomFinder(c, staying, d.waiting)
	return d, nil
}

// prepareUnits lists what must move from the host, the largest first, and returns what cannot.
func (h *host) prepareUnits(census *portCensus, total sdk.ResourceQuantities) obstruction {
	h.units = h.Agent.units()
	if h.UseUnknown || !h.InDoubt.IsEmpty() {
		return obstruction{reason: "the dumps do not say for sure what runs there"}
	}
	for _, rest := range h.unattributed() {
		h.units = append(h.units, &unit{tasks: []string{unlistedTasks}, role: rest.Role, resources: rest.Resources})
	}
	var found obstruction
	var reasons []string
	m := census.moverFrom(&h.Agent, h.IsActive())
	for _, u := range h.units {
		m.prepare(u)
		if u.obstacle != "" {
			found.tasks = append(found.tasks, u.tasks...)
			reasons = append(reasons, u.name()+" "+u.obstacle)
		}
	}
	const mostReasons = 3
	found.reason = strings.Join(reasons[:min(len(reasons), mostReasons)], "; ")
	if len(reasons) > mostReasons {
		found.reason += fmt.Sprintf("; and %d more", len(reasons)-mostReasons)
	}
	size := func(u *unit) float64 { return shareOf(u.request.Quantities(), total) }
	slices.SortStableFunc(h.units, func(a, b *unit) int { return cmp.Compare(size(b), size(a)) })
	return found
}

func (d *drain) block(h *host, by obstruction) {
	d.plan.Blocked = append(d.plan.Blocked, Blocked{ID: h.ID, Hostname: h.Name(), Tasks: append([]string{}, by.tasks...), Reason: by.reason})
}

// patch adds batches until each of the hosts is in one, or is stuck even by itself.
func (d *drain) patch(ctx context.Context, hosts []*host) (stuck []*host, err error) {
	// A batch ends after so many more misses than it has agents, which keeps the work
	// in proportion to the cluster.
	const spareMisses = 8
	for len(hosts) > 0 {
		number := len(d.plan.Batches) + 1
		var batch, missed []*host
		tried := 0
		for ; tried < len(hosts) && len(batch) < d.atOnce && len(missed) < len(batch)+spareMisses; tried++ {
			h := hosts[tried]
			isEmptied, err := d.tryToEmpty(h, number)
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			switch {
			case isEmptied:
				batch = append(batch, h)
			case len(batch) == 0:
				stuck = append(stuck, h)
			default:
				missed = append(missed, h)
			}
		}
		if err := d.endBatch(batch); err != nil {
			return nil, err
		}
		hosts = hosts[tried-len(missed):]
		copy(hosts, missed)
	}
	return stuck, nil
}

// A landing is a unit on its new host.
type landing struct {
	unit  *unit
	to    *host
	taken sdk.Resources
}

// tryToEmpty takes a host down in a batch and moves all that runs on it, or else changes nothing.
func (d *drain) tryToEmpty(h *host, batch int) (bool, error) {
	if h.tookIn == batch {
		return false, nil
	}
	d.rooms.begin(h)
	if err := d.quota.remove(h); err != nil {
		return false, err
	}
	landings, err := d.land(h)
	if err != nil {
		return false, err
	}
	if len(landings) < len(h.units) || !d.quota.keepsEarlierMoves() {
		d.rooms.undo(h, landings)
		return false, d.quota.restore(h, landings)
	}
	for _, l := range landings {
		l.to.tookIn = batch
		l.to.units = append(l.to.units, l.unit)
		d.quota.commit(l)
		for _, id := range l.unit.tasks {
			framework := cmp.Or(d.frameworkNames[l.unit.framework], l.unit.framework)
			d.plan.Moves = append(d.plan.Moves, Move{Batch: batch, Task: id, Framework: framework, From: h.Name(), To: l.to.Name()})
		}
	}
	return true, nil
}

// land finds room for the units of a host, and stops at the first that has none.
func (d *drain) land(h *host) ([]landing, error) {
	var landings []landing
	for _, u := range h.units {
		budget, err := d.quota.allowanceFor(u)
		if err != nil {
			return nil, err
		}
		next, err := d.rooms.find(u, budget)
		if err != nil {
			return nil, err
		}
		if next.to == nil {
			h.stuck = obstruction{u.tasks, fmt.Sprintf("no room was found for %s on another agent: it needs %.200s", u.name(), u.request)}
			if budget.tasks(budget.fullCost(u.request)) == 0 {
				h.stuck.reason = fmt.Sprintf("quota would not let %s start again: it needs %.200s, and its role would have room for %v", u.name(), u.request, budget.next)
			}
			break
		}
		if err := d.quota.hold(next); err != nil {
			return nil, err
		}
		landings = append(landings, next)
	}
	return landings, nil
}

// endBatch brings the hosts of a batch back, with nothing on them.
func (d *drain) endBatch(batch []*host) error {
	if len(batch) == 0 {
		return nil
	}
	var names []string
	for _, h := range batch {
		names = append(names, h.Name())
		h.Tasks, h.Executors, h.Unattributed = nil, nil, sdk.Resources{}
		h.free, h.units = h.Total, nil
		d.rooms.settle(h)
	}
	slices.Sort(names)
	d.plan.Batches = append(d.plan.Batches, names)
	return d.quota.endBatch(batch)
}
