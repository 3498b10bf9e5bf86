package reconcile

import (
	"cmp"
	"slices"
	"time"
)

// apply records a plan as carried out.
func (s *State) apply(plan *Plan, now time.Time) {
	for _, look := range plan.looked.tasks {
		s.taskAgenda.postpone(&look.task.look, look.next)
	}
	if plan.looked.group != nil {
		plan.looked.group.dueNode.moveTo(nil)
	}
	for _, step := range plan.steps {
		s.take(step, now)
	}
	if plan.framework != nil {
		s.noteRepeats(plan, now)
		s.applyToFramework(plan, now)
	}
	s.orders.add(plan.Orders)
}

func (o *Orders) add(more Orders) {
	o.Kill = append(o.Kill, more.Kill...)
	o.Reconcile = append(o.Reconcile, more.Reconcile...)
	o.ShutDown = append(o.ShutDown, more.ShutDown...)
	o.ReconcileOperations = append(o.ReconcileOperations, more.ReconcileOperations...)
	o.Decline = append(o.Decline, more.Decline...)
	o.AcceptInverse = append(o.AcceptInverse, more.AcceptInverse...)
	o.Survey = o.Survey || more.Survey
	o.Teardown = o.Teardown || more.Teardown
	if more.Revive || more.Suppress {
		o.Revive, o.Suppress = more.Revive, more.Suppress
	}
}

func (s *State) take(step step, now time.Time) {
	t, run := step.task, step.run
	if step.action == askAbout {
		run.ask.sent(now, t.ID)
		s.touch(t)
		return
	}
	s.change(t)
	switch step.action {
	case stopRun:
		s.stop(t, run, step.cause)
	case timeOut:
		s.noteEnd(t, run, true, "not running within "+t.Spec.StartTimeout.String(), now)
		s.stop(t, run, CauseTimeout)
	case giveUpRun:
		s.giveUp(t, run, "TASK_UNREACHABLE", now)
	case forgetRun:
		s.drop(t, run)
	case arrive:
		t.Good = cmp.Or(t.Good, t.Run.Definition)
		t.Replacing = time.Time{}
	case forgive:
		t.History = History{Tries: t.Tries, LastEnd: t.LastEnd}
	case rerun:
		t.Finished = ""
	case retire:
		t.Record = Record{Claim: t.Claim, Confirmed: t.Confirmed, Unconfirmed: t.Unconfirmed, Lost: t.Lost}
	case takeStray:
		s.takeClaim(t, step.stray.Claim)
	case abandonClaim:
		s.addStray(&Stray{Claim: *t.Claim, Unused: true})
		s.setClaim(t, nil)
	case releaseClaim:
		s.Free(*t.Claim)
	case update, surge:
		s.update(t, step, now)
	case stay:
		t.Run, t.Outgoing = t.Outgoing, nil
	case trust:
		t.Good = t.target()
	case reject:
		if t.Good == "" || t.Good == t.Spec.Definition {
			t.Good = cmp.Or(step.good, t.Good)
		}
		t.Rejected, t.Why = t.Spec.Definition, step.text
		t.misfits = 0
	case askAbout:
	}
}

// update has a task start anew, with the definition that it is to end up with unless it
// only moves.
func (s *State) update(t *Task, step step, now time.Time) {
	if step.cause == CauseRollout {
		t.Version = t.target()
		t.History = History{LastEnd: t.LastEnd}
		t.Replacing = now
		t.misfits = 0
	}
	switch {
	case step.action == surge:
		t.Run, t.Outgoing = nil, t.Run
	case t.Outgoing.IsLive() && t.Outgoing.Definition == t.Version:
		// The launch that was to be replaced is just what is wanted after all.
		t.Run, t.Outgoing = t.Outgoing, t.Run
		if t.Outgoing != nil {
			s.stop(t, t.Outgoing, step.cause)
		}
	case t.Run != nil:
		s.stop(t, t.Run, step.cause)
	}
}

// noteRepeats records when to ask again.
func (s *State) noteRepeats(plan *Plan, now time.Time) {
	s.idleExecutors = nil
	for _, z := range plan.looked.zombies {
		z.kill.sent(now, z.ID)
		s.zombieAgenda.postpone(&z.look, z.kill.at)
	}
	for _, a := range plan.looked.answers {
		a.repeats++
		// There is no jitter, so that offers that were declined together stay in one call.
		s.answerAgenda.postpone(&a.look, now.Add(doubled(2*firstRetry, a.repeats, surveyInterval)))
		if a.repeats == declineRepeats {
			s.OfferEnded(a.offerID)
		}
	}
	for _, asked := range plan.ReconcileOperations {
		s.unreserving[asked.ID].ask.sent(now, asked.ID)
	}
	for _, release := range plan.looked.releases {
		if release.since.IsZero() {
			release.since = now
		}
		patienceEnds := release.since.Add(s.config.Patience)
		release.active.moveTo(s.activeReleases.onlyIf(now.Before(patienceEnds)))
		next := earliest(now, patienceEnds)
		if release.Operation != "" {
			next = earliest(now, next, release.ask.at)
		}
		s.releaseAgenda.postpone(&release.look, next)
	}
	for _, a := range plan.looked.agents {
		a.due.moveTo(nil)
		if a.runs.len == 0 {
			a.inverseOffers = nil
		}
	}
}

func (s *State) applyToFramework(plan *Plan, now time.Time) {
	f := plan.framework
	if s.Framework.Uninstalling && s.uninstallSince.IsZero() {
		s.uninstallSince = now
	}
	if f.endsRecovery {
		s.Framework.Recovering = false
		s.hasNewNeed = true
		for _, t := range s.sortedTasks() {
			s.touch(t)
		}
	}
	if f.freesStrays {
		for _, claim := range s.Orphans() {
			s.Free(claim)
		}
	}
	if plan.Survey {
		s.noteSurvey(now)
	}
	if f.changesState || s.isPlacing {
		return
	}

	s.noteAsked(plan, now)
	switch {
	case f.beginsHold:
		s.hold.until = now.Add(jittered(holdTime, s.Framework.ID, s.hold.rounds))
		s.hold.rounds++
	case f.endsHold:
		s.hold.until = time.Time{}
		s.hold.endedAt = now
	}
	if plan.Teardown {
		s.Framework.TornDown = true
		s.teardown.sent(now, s.Framework.ID)
	}
	s.wake = earliest(now, f.wake, s.hold.until)
	if !s.isSuppressed {
		s.wake = earliest(now, s.wake, s.revive.at)
	}
}

func (s *State) noteAsked(plan *Plan, now time.Time) {
	switch {
	case plan.Suppress:
		s.isSuppressed = true
	case plan.Revive:
		if s.hasNewNeed || s.isSuppressed {
			s.revive = retry{}
		}
		s.isSuppressed = false
		s.revivedAt = now
		s.revive.sent(now, s.Framework.ID)
	}
	s.hasNewNeed = false
}

// noteSurvey records that the master is asked about every task. Those that it leaves
// out are then asked about by name.
func (s *State) noteSurvey(now time.Time) {
	// Nothing shows that a survey was lost, so the first is soon repeated.
	switch {
	case s.Framework.Recovering:
		s.nextSurvey = now.Add(firstRetry)
	case s.surveys == 0:
		s.nextSurvey = now.Add(time.Minute)
	default:
		s.nextSurvey = now.Add(surveyInterval)
	}
	s.surveys++
	for _, t := range slices.Collect(s.launched.all()) {
		if run := t.Run; run.IsLive() && !run.unheard && !run.isUnreachable() {
			run.unheard = true
			run.ask = retry{at: now.Add(2 * firstRetry)}
			s.touch(t)
		}
	}
	if len(s.releases) > s.activeReleases.len {
		// The agent of a release may have returned.
		s.watch(now)
	}
	// The last SUPPRESS may have been lost.
	s.isSuppressed = s.isSuppressed && s.wantsOffers(now)
}
