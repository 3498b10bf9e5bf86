package placement

import (
	"cmp"
	"slices"
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/reconcile"
)

// A task avoids the agents and the ports of its failures once it has ended early so
// often in a row. A stateful task is slower to give up its ports, by which its peers may know it.
const (
	endsToAvoid         = 2
	failuresToUnreserve = 3
)

// startable returns a wanted task as it is to start next.
func (r *records) startable(e *entry) Task {
	t := e.record
	task := r.versions.taskAt(e, t.NextDefinition())
	task.run = r.state.NextAttempt()
	task.keepsSizes = t.IsRejected()
	switch {
	case t.Claim != nil && t.KeepsClaim():
		if t.Failures >= failuresToUnreserve {
			task.avoid.ports = e.failedPorts
		}
		return task
	case t.Ends >= endsToAvoid:
		task.avoid = avoidance{agents: t.FailedOn, ports: e.failedPorts}
	}
	if allow, last := task.Allow, e.lastAgentID; r.census.isBlind(&task) {
		// Only where it was is it sure to leave the counts as they were.
		task.Allow = func(c Candidate) bool { return c.Agent.ID == last && (allow == nil || allow(c)) }
	}
	return task
}

// recount brings the census up to date in the middle of a step.
func (r *records) recount() {
	for t := range r.state.Touched() {
		r.census.count(r.roster.entries[t.ID], r.machines)
	}
}

// problem returns what Place has to know to put some tasks on some offers. That is
// little: of the running tasks, only those on the same agents.
func (d *dispatcher) problem(tasks []Task, offers []sdk.Offer, now time.Time) Problem {
	d.recount()
	problem := Problem{Offers: offers, Waiting: tasks, Options: d.config.Options, counted: d.census.source(tasks, offers)}
	problem.Options.Now = now
	problem.Options.Owner = d.owner()
	problem.Options.Region = cmp.Or(problem.Options.Region, d.region)

	isWaiting := map[string]bool{}
	var appsWithCallbacks []string
	needsRunning := problem.Options.Strategy == Spread
	for i := range tasks {
		e := d.roster.entries[tasks[i].ID]
		isWaiting[tasks[i].ID] = true
		needsRunning = needsRunning || tasks[i].hasExecutor() || e.task.callsBack()
		if claim := e.record.Claim; claim != nil && tasks[i].isStateful() {
			problem.Claims = append(problem.Claims, d.claimOf(*claim))
		}
		if e.task.callsBack() {
			appsWithCallbacks = append(appsWithCallbacks, tasks[i].app())
		}
	}

	isListed := map[*reconcile.Run]bool{}
	list := func(t *reconcile.Task, run *reconcile.Run) {
		if !isListed[run] {
			isListed[run] = true
			d.listRunning(&problem, d.roster.entries[t.ID], run, isWaiting[t.ID])
		}
	}
	for _, app := range slices.Compact(slices.Sorted(slices.Values(appsWithCallbacks))) {
		for t := range d.state.App(app) {
			for _, run := range t.Runs() {
				list(t, run)
			}
		}
	}
	for _, offer := range offers {
		for t, run := range d.state.RunsOn(offer.AgentID()) {
			list(t, run)
			if !needsRunning {
				// Packing asks only whether an agent is in use.
				break
			}
		}
	}
	return problem
}

func (r *records) listRunning(problem *Problem, e *entry, run *reconcile.Run, isWaiting bool) {
	l := e.launchOf(run)
	running := Running{ID: e.record.ID, App: e.counted.app, Gang: e.counted.gang, Agent: *r.machines.agent(run.AgentID), Resources: l.resources}
	if isWaiting {
		// The launch that a task replaces cannot go by the task's ID. No ID has a slash.
		running.ID += "/outgoing"
	}
	// The launch may never have been sent, so the offer knows better whether the executor runs.
	if !run.IsDoubted() {
		running.ExecutorID = run.ExecutorID
	}
	problem.Running = append(problem.Running, running)
	if l.executor != nil {
		problem.Executors = append(problem.Executors, RunningExecutor{AgentID: run.AgentID, Info: l.executor})
	}
}

// try returns what Place would do with some tasks, without asking their Prepare. A
// problem that it refuses places nothing.
func (d *dispatcher) try(tasks []Task, offers []sdk.Offer, now time.Time) Result {
	tasks = slices.Clone(tasks)
	for i := range tasks {
		tasks[i].Prepare = nil
	}
	result, _ := Place(d.problem(tasks, offers, now))
	return result
}
