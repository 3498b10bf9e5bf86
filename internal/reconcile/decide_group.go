package reconcile

import (
	"fmt"
	"slices"
)

// decideGang keeps a gang whole: if one of its tasks has to start, all do.
func (p *Plan) decideGang(gang *group) {
	if gang.count(needy) == 0 {
		return
	}
	// A task that has only been added does not undo the work of a gang that has finished.
	startsAgain := gang.count(needyAgain)+gang.count(live) > 0
	for t := range gang.with[live].all() {
		p.stop(t, t.Run, CauseGang)
	}
	if startsAgain && gang.count(exhausted) == 0 {
		for t := range gang.with[finished].all() {
			p.do(rerun, t)
		}
	}
}

// decideApp takes an app's rollout, or its move ahead of maintenance, one step further.
func (p *Plan) decideApp(app *group) {
	policy := app.policy()
	isStopped := app.count(suspect) > 0
	switch {
	case app.count(condemned) > 0 && policy.Revert:
		p.revert(app)
	case app.count(onTrial) > 0 && app.count(stale)+app.count(unproven)+app.count(failing) == 0:
		for t := range app.with[onTrial].all() {
			p.do(trust, t)
		}
	case app.count(staleIdle) > 0 && !isStopped:
		for t := range app.with[staleIdle].all() {
			p.steps = append(p.steps, step{action: update, task: t, cause: CauseRollout})
		}
	}
	for _, next := range []fact{staleUnsure, staleBusy} {
		if len(p.steps) == 0 && !isStopped {
			p.replace(app.with[next].first(), CauseRollout)
		}
	}
	if t := app.with[leaving].first(); len(p.steps) == 0 && t != nil && t.maySurge() {
		p.replace(t, CauseWindow)
	}
	if len(p.steps) == 0 {
		// Without a surge, a task is stopped only once there is somewhere for it to go.
		p.replace(app.with[hasRoom].first(), CauseWindow)
	}
}

// policy returns that of an app's first task. The owner sees to it that all agree.
func (g *group) policy() Rollout { return g.with[inApp].first().Spec.Rollout }

// replace has a task that may be serving started anew, if its app can spare it.
func (p *Plan) replace(t *Task, cause Cause) {
	switch {
	case t == nil:
	case t.maySurge():
		p.steps = append(p.steps, step{action: surge, task: t, cause: cause})
	case !t.mayStop():
	case cause == CauseWindow:
		p.stop(t, t.Run, cause)
	default:
		for _, member := range t.Unit() {
			if member.is(stale) {
				p.steps = append(p.steps, step{action: update, task: member, cause: cause})
			}
		}
	}
}

func (t *Task) maySurge() bool {
	return t.Spec.CanSurge && t.Outgoing == nil && t.app.count(surging) < t.app.policy().Surge
}

// mayStop reports whether every app stays at its floor without a task and its gang.
// Tasks of unknown health may all be serving, or none. So one of them may go as if they
// all were, while a task that is known to serve has to wait until that is known of them too.
func (t *Task) mayStop() bool {
	type loss struct{ up, down int }
	losses := map[*group]loss{}
	unit := t.Unit()
	isKnownToServe := slices.ContainsFunc(unit, func(member *Task) bool { return member.is(up) || member.Run.serves() })
	for _, member := range unit {
		lost := losses[member.app]
		if member.is(up) || member.Run.mayServe() {
			lost.up++
		}
		if member.is(down) {
			lost.down++
		}
		losses[member.app] = lost
	}
	for app, lost := range losses {
		policy := app.policy()
		unsure := app.count(staleUnsure)
		if isKnownToServe {
			unsure = 0
		}
		switch {
		case lost.up == 0 || policy.Floor < 0:
		case policy.Floor > 0:
			if app.count(up)+unsure-lost.up < policy.Floor {
				return false
			}
		case app.count(down) > max(lost.down, unsure), policy.Surge > 0 && t.Spec.CanSurge:
			return false
		}
	}
	return !slices.ContainsFunc(unit, func(member *Task) bool { return member.Run.IsLive() && member.isOnLastAttempt() })
}

// revert takes all of an app back. A task that came with the new version has no good
// one of its own, and takes that of a task with the same definition.
func (p *Plan) revert(app *group) {
	why := app.with[condemned].first().trouble()
	goodBefore := map[string]string{}
	for t := range app.with[inApp].all() {
		if t.Good != "" && t.Good != t.Spec.Definition {
			goodBefore[t.Spec.Definition] = t.Good
		}
	}
	for t := range app.with[inApp].all() {
		if good := goodBefore[t.Spec.Definition]; good != "" && !t.IsRejected() {
			p.steps = append(p.steps, step{action: reject, task: t, text: why, good: good})
		}
	}
}

// trouble says why a task is suspect.
func (t *Task) trouble() string {
	switch t.Failures {
	case 0:
		return fmt.Sprintf("%.80q has not come up within %v", t.ID, t.Spec.StartTimeout)
	case 1:
		return fmt.Sprintf("%.80q has failed: %s", t.ID, t.LastEnd)
	}
	return fmt.Sprintf("%.80q has failed %d times: %s", t.ID, t.Failures, t.LastEnd)
}

// MayBePreempted reports whether stopping a task frees its resources, and lets it and
// its gang run again later.
func (t *Task) MayBePreempted() bool {
	isBound := func(member *Task) bool { return member.isOnLastAttempt() }
	return t.Spec != nil && !t.Spec.Stateful && !slices.ContainsFunc(t.Unit(), isBound)
}
