package reconcile

import "time"

const (
	// forgiveAfter is how long a task has to serve before its early ends are forgotten.
	forgiveAfter = 10 * time.Minute
	// unusedClaimWait is how long a task waits to see whether a reservation was made, on
	// which it is known never to have run.
	unusedClaimWait = 2 * time.Minute
	// A new definition is rejected once so many offers of the task's reservation, over
	// so long a time, have not let it start.
	misfitsToReject = 3
	misfitTime      = 20 * time.Second
)

func (p *Plan) decideTask(s *State, t *Task, now time.Time) {
	for _, run := range t.Runs() {
		p.decideRun(s, t, run, now)
	}
	p.decideLost(t, now)
	p.decideClaim(s, t, now)
	if t.Spec == nil {
		if t.Run == nil && t.Outgoing == nil && (t.HasRun || t.Finished != "" || t.MayHaveData) {
			p.do(retire, t)
		}
		return
	}

	if t.Run.hasServedFor(t.Spec.Rollout.HealthyFor, now) {
		if !t.isStale() && (t.Good == "" || !t.Replacing.IsZero()) {
			p.do(arrive, t)
		}
		// An outgoing launch stays only if the rollout has turned back to it.
		if t.Outgoing.IsLive() && (!t.isStale() || t.Outgoing.Definition != t.target()) {
			p.stop(t, t.Outgoing, CauseRollout)
		}
	}
	if old := t.Outgoing; t.Run == nil && old.IsLive() && old.Definition == t.NextDefinition() && !s.isNear(s.Window(old.AgentID), now) {
		// It was only to move, and its window is over or called off.
		p.do(stay, t)
	}
	if t.Ends > 0 && t.Run.hasServedFor(forgiveAfter, now) {
		p.do(forgive, t)
	}
	if t.misfits >= misfitsToReject && now.Sub(t.misfitSince) >= misfitTime {
		p.steps = append(p.steps, step{action: reject, task: t, text: t.Why})
	}
}

func (p *Plan) decideRun(s *State, t *Task, run *Run, now time.Time) {
	isUnreachable := run.isUnreachable() && !run.doubted
	switch {
	case run.Stopping && isUnreachable:
		p.doTo(giveUpRun, t, run)
	case run.Stopping:
		if run.ask.isDue(now) {
			p.Kill = append(p.Kill, run.launches()...)
			p.doTo(askAbout, t, run)
		}
	case s.Framework.Uninstalling:
		p.stop(t, run, CauseUninstall)
	case t.Spec == nil:
		p.stop(t, run, CauseRemoved)
	case run.Broken:
		p.stop(t, run, CauseMember)
	case t.preemptedBy != "":
		p.stop(t, run, CausePreempted)
	case isUnreachable && !t.Spec.Stateful && (run == t.Outgoing || !now.Before(t.patienceEnds(run))):
		p.doTo(giveUpRun, t, run)
	case isUnreachable && t.Spec.Gang != "" && !now.Before(t.patienceEnds(run)):
		// It stays with its data, but its gang cannot run without it.
		p.stop(t, run, CauseGang)
	case len(run.Pending) > 0 && !run.doubted && !isUnreachable && !now.Before(t.startDeadline(run)):
		p.doTo(timeOut, t, run)
	case (run.unheard || isUnreachable) && run.ask.isDue(now):
		p.Reconcile = append(p.Reconcile, run.launches()...)
		p.doTo(askAbout, t, run)
	}
}

// decideLost deals with a launch that was given up. While a claim is in doubt, only
// news of that launch can show that nothing has been written there.
func (p *Plan) decideLost(t *Task, now time.Time) {
	switch {
	case t.Lost == nil:
	case !t.Unconfirmed && (t.Spec == nil || !t.Spec.Once):
		p.doTo(forgetRun, t, t.Lost)
	case t.Unconfirmed && t.Lost.ask.isDue(now):
		p.Reconcile = append(p.Reconcile, t.Lost.launches()...)
		p.doTo(askAbout, t, t.Lost)
	}
}

func (p *Plan) decideClaim(s *State, t *Task, now time.Time) {
	switch {
	case t.Claim != nil && s.Framework.Uninstalling:
		p.do(releaseClaim, t)
	case !t.KeepsClaim() || t.Run != nil || s.Framework.Recovering:
	case t.Claim == nil:
		if stray := s.bestStray(t.ID); stray != nil {
			p.steps = append(p.steps, step{action: takeStray, task: t, stray: stray})
		}
	case t.hasUnusedClaim() && !now.Before(t.doubt.unusedSince.Add(unusedClaimWait)):
		p.do(abandonClaim, t)
	}
}

// bestStray returns the reservation that is likeliest to have a task's data, or nil.
func (s *State) bestStray(taskID string) (best *Stray) {
	for _, stray := range s.strays[taskID] {
		if !stray.Unused && (best == nil || len(stray.Claim.Volumes) > len(best.Claim.Volumes)) {
			best = stray
		}
	}
	return best
}

func (t *Task) hasUnusedClaim() bool {
	return t.Unconfirmed && t.Confirmed == nil && t.Lost == nil && !t.doubt.unusedSince.IsZero()
}

func (t *Task) patienceEnds(run *Run) time.Time { return run.Unreachable.Add(t.Spec.UnreachableAfter) }

func (t *Task) startDeadline(run *Run) time.Time { return run.Launched.Add(t.Spec.StartTimeout) }

func (r *Run) launches() []Launch {
	launches := make([]Launch, len(r.LaunchIDs))
	for i, id := range r.LaunchIDs {
		launches[i] = Launch{ID: id, AgentID: r.AgentID}
	}
	return launches
}

// nextLook returns when time alone may next change a fact or a decision about a task.
func (s *State) nextLook(t *Task, now time.Time) (next time.Time) {
	consider := func(applies bool, at time.Time) {
		if applies {
			next = earliest(now, next, at)
		}
	}
	for _, run := range t.Runs() {
		consider(run.Stopping || run.unheard || run.isUnreachable(), run.ask.at)
		window := s.Window(run.AgentID)
		consider(!window.Start.IsZero(), window.Start.Add(-s.config.Drain))
		consider(true, window.End)
	}
	if t.Lost != nil {
		consider(t.Unconfirmed, t.Lost.ask.at)
	}
	if t.Spec == nil {
		return next
	}

	consider(!t.Replacing.IsZero(), s.trialDeadline(t))
	consider(t.hasUnusedClaim(), t.doubt.unusedSince.Add(unusedClaimWait))
	run := t.Run
	if run == nil {
		consider(true, t.NotBefore)
		consider(!s.Ticks, t.NotBefore.Add(-s.heartbeat))
		return next
	}
	consider(run.isUnreachable(), t.patienceEnds(run))
	consider(len(run.Pending) > 0, t.startDeadline(run))
	consider(run.serves(), run.Serving.Add(t.Spec.Rollout.HealthyFor))
	consider(run.serves() && t.Ends > 0, run.Serving.Add(forgiveAfter))
	consider(true, t.roomUntil)
	return next
}
