package reconcile

import (
	"slices"
	"time"
)

// An Outcome is what an update says of a Mesos task.
type Outcome int

// The outcomes. The first four are of a task that is alive.
const (
	IsStaging     Outcome = iota // The master has it, and the agent may not.
	IsStarting                   // The agent has it.
	IsRunning                    // It runs.
	IsDying                      // The agent is killing it.
	IsUnreachable                // Its agent does not answer.
	IsUnknown                    // The master has lost track of it, and it may still run.
	IsGone                       // It has ended with its agent, or the agent does not know it.
	WasDropped                   // It never ran.
	WasRefused                   // It never ran, since it is not valid.
	HasFailed                    // It has ended badly, or was killed.
	HasFinished                  // It has ended well.
)

// IsAlive reports whether the Mesos task is known not to have ended.
func (o Outcome) IsAlive() bool { return o <= IsDying }

// An Update is news of one Mesos task.
type Update struct {
	Launch
	Outcome Outcome
	// Healthy is nil if the update does not say.
	Healthy *bool
	// FromAgent says that its agent or executor wrote it, and Answers that it is an answer
	// to a question.
	FromAgent, Answers bool
	// OffersInvalid says that the master dropped the whole call that was to launch it.
	OffersInvalid bool
	// Text describes an end.
	Text string
}

// showsAgentHadIt reports whether the agent must have got the launch, and so
// everything before it in the same call.
func (u Update) showsAgentHadIt() bool {
	return u.Outcome.IsAlive() && u.Outcome != IsStaging || u.Outcome == HasFinished || u.Outcome == HasFailed && u.FromAgent
}

// Launched records that a call that launches a task is going out.
func (s *State) Launched(t *Task, run *Run, now time.Time) {
	if t.Lost != nil {
		s.drop(t, t.Lost)
	}
	run.Launched = now
	run.Pending = slices.Clone(run.LaunchIDs)
	run.unheard = true
	run.ask = retry{at: now.Add(2 * firstRetry)}
	t.Run = run
	t.Version = run.Definition
	t.HasRun = true
	t.Tries++
	t.misfits = 0
	t.preemptedBy = ""
	t.roomUntil = time.Time{}
	s.register(t, run)
	s.change(t)
}

// Adopt takes a Mesos task that is alive as a launch of a wanted task, if it is from
// before the records were lost and the task has not been launched since.
func (s *State) Adopt(t *Task, run *Run, now time.Time) {
	launchID := run.LaunchIDs[0]
	if s.Framework.Recovering && run.Attempt > s.Framework.Attempts {
		s.Framework.Attempts = run.Attempt
		s.Framework.AdoptsBelow = run.Attempt + 1
	}
	switch {
	case run.Attempt >= s.Framework.AdoptsBelow:
	case t.Run.IsLive() && t.Run.Attempt == run.Attempt:
		t.Run.LaunchIDs = append(t.Run.LaunchIDs, launchID)
		t.Run.Pending = append(t.Run.Pending, launchID)
		s.register(t, t.Run)
		s.change(t)
	case !t.HasRun && t.Claim == nil:
		s.Launched(t, run, now)
		if t.KeepsClaim() {
			s.setClaim(t, &Claim{ClaimKey: ClaimKey{TaskID: t.ID}, AgentID: run.AgentID})
		}
	}
}

// Updated records an update.
func (s *State) Updated(update Update, now time.Time) {
	t, run := s.Launch(update.ID)
	if run == nil {
		s.updateZombie(update, now)
		return
	}
	if update.showsAgentHadIt() {
		s.confirmLaunch(t, run)
	}
	if run == t.Lost {
		s.updateLost(t, update, now)
		return
	}
	s.touch(t)
	switch {
	case update.Outcome.IsAlive():
		s.noteAlive(t, run, update, now)
	case update.Outcome == IsUnreachable:
		run.doubted, run.unheard = false, false
		if !run.isUnreachable() {
			run.Unreachable = now
			run.Serving = time.Time{}
			run.ask = retry{at: now.Add(2 * firstRetry)}
			s.change(t)
		}
	default:
		s.noteOneEnded(t, run, update, now)
	}
}

func (s *State) confirmLaunch(t *Task, run *Run) {
	if !run.Started {
		run.Started = true
		s.change(t)
	}
	if t.Unconfirmed && run.Attempt >= t.doubt.attempt {
		s.setClaim(t, t.Claim)
	}
}

func (s *State) updateZombie(update Update, now time.Time) {
	z := s.zombies[update.ID]
	switch {
	case z == nil && update.Outcome.IsAlive() && update.ID != "":
		z = &zombie{Launch: update.Launch}
		z.look.value = z
		s.zombies[z.ID] = z
		s.zombieAgenda.markDue(&z.look)
	case z != nil && !update.Outcome.IsAlive():
		s.zombieAgenda.postpone(&z.look, time.Time{})
		delete(s.zombies, z.ID)
		// It may leave an executor or a reservation behind.
		s.watch(now)
	}
}

// updateLost records news of a launch that was given up, when no other has followed it.
func (s *State) updateLost(t *Task, update Update, now time.Time) {
	run := t.Lost
	switch {
	case update.Outcome.IsAlive():
		// It is the task's launch again. If it was being stopped, that goes on.
		t.Run, t.Lost = run, nil
		run.ask = retry{}
		s.noteAlive(t, run, update, now)
		s.change(t)
	case update.Outcome != IsUnreachable && update.Outcome != IsUnknown:
		s.noteOneEnded(t, run, update, now)
	}
}

func (s *State) noteAlive(t *Task, run *Run, update Update, now time.Time) {
	sizes := func() [3]int { return [3]int{len(run.Pending), len(run.Unchecked), len(run.Unhealthy)} }
	sizesBefore, wasUnreachable, wasServing := sizes(), run.isUnreachable(), !run.Serving.IsZero()
	run.doubted, run.unheard = false, false
	run.Offers = nil
	run.Unreachable = time.Time{}
	run.dying = run.dying || update.Outcome == IsDying
	if update.Outcome == IsRunning {
		run.Pending = without(run.Pending, update.ID)
	}
	if update.Healthy != nil {
		run.Unhealthy = without(run.Unhealthy, update.ID)
		if *update.Healthy {
			run.Unchecked = without(run.Unchecked, update.ID)
			run.Checked = true
		} else {
			run.Unhealthy = append(run.Unhealthy, update.ID)
		}
	}
	run.noteServing(now)
	if sizes() != sizesBefore || wasUnreachable || wasServing == run.Serving.IsZero() {
		s.change(t)
	}
}

func (r *Run) noteServing(now time.Time) {
	switch {
	case len(r.Pending)+len(r.Unchecked)+len(r.Unhealthy) > 0 || r.dying || r.Broken || r.isUnreachable():
		r.Serving = time.Time{}
	case r.Serving.IsZero():
		r.Serving = now
	}
}

func without(ids []string, id string) []string {
	return slices.DeleteFunc(ids, func(other string) bool { return other == id })
}

// noteOneEnded records the end of one Mesos task of a launch.
func (s *State) noteOneEnded(t *Task, run *Run, update Update, now time.Time) {
	s.change(t)
	if update.Answers {
		// The master never got the call, so it still counts the offers as held.
		s.declineSoon(run.Offers, now)
	}
	run.Offers = nil
	if update.Outcome == IsUnknown && !run.Broken {
		s.giveUp(t, run, update.Text, now)
		return
	}

	isLast := len(run.LaunchIDs) == 1
	switch {
	case update.Outcome != HasFinished:
		s.noteBadEnd(t, run, update, now)
	case !isLast:
		// The rest of the group runs on.
	case t.Spec != nil && t.Spec.Once && !run.Broken && run.Cause != CauseRestart && run.Cause != CauseGang:
		t.Finished = run.Definition
		t.LastEnd = update.Text
	default:
		s.noteEnd(t, run, true, update.Text, now)
	}
	if isLast {
		s.end(t, run, now)
		return
	}
	delete(s.launches, update.ID)
	for _, ids := range []*[]string{&run.LaunchIDs, &run.Pending, &run.Unchecked, &run.Unhealthy} {
		*ids = without(*ids, update.ID)
	}
	run.noteServing(now)
}

func (s *State) noteBadEnd(t *Task, run *Run, update Update, now time.Time) {
	if run.Broken {
		return
	}
	// An agent turns a task away if it lacks its user, for example, and would do so again.
	turnedAway := !run.Started && update.FromAgent && !update.Answers
	// An agent repeats an update until it is acknowledged, so a task that it does not
	// know and has never reported has not run.
	neverRan := !run.Started && !turnedAway && (update.Outcome == WasDropped || update.Outcome == IsGone && update.Answers)
	// A launch is also refused if the reservation before it was.
	lacksClaim := !run.Started && update.Outcome == WasRefused && t.Unconfirmed
	if neverRan || lacksClaim {
		t.Tries = max(t.Tries-1, 0)
		t.doubt.unusedSince = now
	}
	if update.OffersInvalid && t.Unconfirmed && run.Attempt == t.doubt.attempt {
		s.setClaim(t, t.Confirmed)
	}
	if lacksClaim {
		t.avoid(run.AgentID)
	}
	isFault := update.Outcome == HasFailed || turnedAway || update.Outcome == WasRefused && !lacksClaim
	s.noteEnd(t, run, isFault, update.Text, now)
	run.Broken = true
}

// Unlaunchable records that no call could be made for a task, which counts as a failure.
func (s *State) Unlaunchable(t *Task, why string, now time.Time) {
	t.HasRun = true
	t.Tries++
	t.Failures++
	s.backOff(t, why, now)
}

func (s *State) backOff(t *Task, why string, now time.Time) {
	t.LastEnd = why
	t.NotBefore = now.Add(doubled(t.Spec.Backoff, t.Ends, t.Spec.MaxBackoff))
	t.Ends++
	s.change(t)
}

// rememberedFailures is how many of the agents that a task has failed on it avoids.
const rememberedFailures = 8

// noteEnd counts an end that nobody asked for toward the task's back-off.
func (s *State) noteEnd(t *Task, run *Run, isFault bool, text string, now time.Time) {
	if run != t.Run || run.Stopping || run.Broken || t.Spec == nil {
		return
	}
	s.backOff(t, text, now)
	if isFault {
		t.Failures++
		t.avoid(run.AgentID)
	}
}

func (t *Task) avoid(agentID string) {
	t.FailedOn = append(without(t.FailedOn, agentID), agentID)
	t.FailedOn = t.FailedOn[max(len(t.FailedOn)-rememberedFailures, 0):]
}

// giveUp goes on without a launch that may still run. If it returns it is a zombie,
// unless it is a job that could yet finish or could show that a claim was made.
func (s *State) giveUp(t *Task, run *Run, text string, now time.Time) {
	s.noteEnd(t, run, false, text, now)
	isJob := t.Spec != nil && t.Spec.Once && t.Spec.Gang == "" && !run.Broken
	matters := run == t.Run && (isJob || t.Unconfirmed)
	s.end(t, run, now)
	if matters {
		t.Lost = run
		run.Serving = time.Time{}
		run.ask = retry{at: now.Add(2 * firstRetry)}
		s.register(t, run)
	}
}

// end drops a launch, whose resources are now free.
func (s *State) end(t *Task, run *Run, now time.Time) {
	s.drop(t, run)
	s.hasNewNeed = true
	if run.ExecutorID != "" || t.Claim != nil && t.Claim.Token == "" {
		// An offer will show an executor without tasks, or an adopted task's reservation.
		s.watch(now)
	}
}

func (s *State) drop(t *Task, run *Run) {
	for _, launchID := range run.LaunchIDs {
		delete(s.launches, launchID)
	}
	for _, place := range []**Run{&t.Run, &t.Outgoing, &t.Lost} {
		if *place == run {
			*place = nil
		}
	}
	if a := s.agents[run.AgentID]; a != nil && len(a.inverseOffers) > 0 {
		a.due.moveTo(&s.dueAgents)
	}
	s.change(t)
}

// stop records that a launch is to be killed.
func (s *State) stop(t *Task, run *Run, cause Cause) {
	if cause == CauseRestart && run.Stopping {
		run.Cause = cause
	}
	if run.IsLive() {
		run.Stopping = true
		run.Cause = cause
		run.ask = retry{}
	}
	s.change(t)
}

// AgentLost records that the master has lost an agent. After a failover it says no
// more than that, so its tasks have to be asked about.
func (s *State) AgentLost(agentID string, now time.Time) {
	for t, run := range s.RunsOn(agentID) {
		if !run.isUnreachable() && !run.Stopping {
			run.unheard = true
			run.ask = retry{at: now}
			s.touch(t)
		}
	}
}
