package placement

import (
	"errors"
	"slices"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// A fitter works out what a task would really take from a pool.
type fitter struct {
	options      Options
	pools        *poolSet
	reservations *reservationSet
	journal      *journal
}

// fit returns the step that would put a task on a pool, and changes nothing. The
// error is a refusal, or comes from sdk.Offer.Fit or the checker.
func (f *fitter) fit(task *waitingTask, pool int) (step, error) {
	next := step{task: task, pool: pool, before: f.pools.list[pool].remainder}
	next.after = next.before
	if task.isStateful() {
		return f.fitStateful(next)
	}
	if len(task.avoid.ports) > 0 {
		if avoiding, err := f.fitWithoutPorts(next); err == nil {
			return avoiding, nil
		}
	}
	return f.fitStateless(next)
}

// fitWithoutPorts is fitStateless that keeps the ports that the task avoids out of its reach.
func (f *fitter) fitWithoutPorts(next step) (step, error) {
	resources := next.after.offer.Resources()
	avoided := next.task.avoid.portsIn(resources)
	next.after.offer = next.after.offer.WithResources(resources.Sub(avoided))
	next, err := f.fitStateless(next)
	next.after.offer = next.after.offer.WithResources(next.after.offer.Resources().Add(avoided))
	return next, err
}

// fitStateless takes the task of a step from what the step has in after.
func (f *fitter) fitStateless(next step) (step, error) {
	task := next.task
	labelled := task.shape.labelled
	if !labelled.IsEmpty() {
		next.after = next.after.opened(labelled)
	}
	var err error
	if task.hasExecutor() {
		next.after.offer, err = f.fitMembers(&next, next.after.offer)
	} else {
		var fit sdk.Fit
		fit, err = next.after.offer.Fit(task.Request)
		next.taken, next.after.offer = fit.Taken, fit.Remaining
	}
	if err != nil || labelled.IsEmpty() {
		return next, err
	}
	closed := remainderOf(next.after.offer)
	next.after = remainder{offer: closed.offer, labelled: closed.labelled.Add(next.after.labelled)}
	if task.hasExecutor() {
		return f.checkSharing(next)
	}
	return next, nil
}

// opened returns a remainder whose offer also holds the labelled resources that a request names.
func (s remainder) opened(request sdk.Request) remainder {
	named := s.labelled.Filter(request.MayTake)
	if named.IsEmpty() {
		return s
	}
	return remainder{offer: s.offer.WithResources(s.offer.Resources().Add(named)), labelled: s.labelled.Sub(named)}
}

// fitMembers takes a task's members and its executor from an offer, notes them in
// the step, and returns what remains.
func (f *fitter) fitMembers(next *step, offer sdk.Offer) (sdk.Offer, error) {
	task := next.task
	members := task.members()
	detail := &stepDetail{members: make([]sdk.Resources, len(members))}
	next.detail = detail
	executor := task.executor()
	if agent := f.pools.list[next.pool].agent; task.hasExecutor() && agent.runsExecutor(executor.ID) {
		detail.executor = agent.executors[executor.ID]
		if !detail.executor.canRun(task.Task, next.pool, offer.Role()) {
			return offer, refusal{CauseExecutor, executor.ID}
		}
	}

	for _, i := range narrowestFirst(members) {
		var fit sdk.Fit
		var err error
		if task.hasExecutor() && detail.executor == nil {
			fit, err = offer.FitWithExecutor(members[i].Request, sdk.Executor{ID: executor.ID, Request: executor.Request})
			detail.executor = &executorDescription{resources: fit.Executor, pool: next.pool}
			detail.startsExecutor = true
		} else {
			fit, err = offer.Fit(members[i].Request)
		}
		if err != nil {
			return offer, err
		}
		detail.members[i] = fit.Taken
		next.taken = next.taken.Add(fit.Taken)
		offer = fit.Remaining
	}
	return offer, nil
}

// narrowestFirst returns the positions of the members, with bare amounts last, so
// that those do not take a port that another member names.
func narrowestFirst(members []Member) []int {
	positions := make([]int, len(members))
	for i := range positions {
		positions[i] = i
	}
	slices.SortStableFunc(positions, func(a, b int) int {
		return trueFirst(!members[a].Request.IsAmountsOnly(), !members[b].Request.IsAmountsOnly())
	})
	return positions
}

// canRun reports whether a task from a pool may join the executor.
func (e *executorDescription) canRun(task *Task, pool int, role string) bool {
	switch {
	case e == nil:
		return false
	case e.info == nil:
		// Calls for other roles are judged apart, and must not depend on this one.
		return e.pool == pool
	case e.info.GetType() == pb.ExecutorInfo_DEFAULT && !task.isGroup():
		return false
	}
	for resource := range e.resources.All() {
		if held := resource.AllocationRole(); held != "" && role != "" && held != role {
			return false
		}
	}
	return true
}

// checkSharing asks the checker about a step that gives an executor or a group a
// shared volume. Unlike other tasks, those cannot share one copy of it.
func (f *fitter) checkSharing(next step) (step, error) {
	if next.taken.Add(next.detail.executor.resources).Shared().IsEmpty() {
		return next, nil
	}
	call := newCall(f.pools, next.pool, f.options.Principal)
	steps := f.journal.since(0)
	for i := range steps {
		if steps[i].pool == next.pool {
			call.add(&steps[i])
		}
	}
	call.add(&next)
	err := call.check()
	if refused := new(sdk.OperationError); errors.As(err, &refused) {
		return next, refusal{CauseRefused, string(refused.Cause)}
	}
	return next, err
}
