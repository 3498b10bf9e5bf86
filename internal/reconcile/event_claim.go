package reconcile

import (
	"slices"
	"time"
)

// For so long an agent's offers have to lack a reservation before it counts as gone.
// An orphan that is wrongly forgotten is never looked for again, so it gets longer.
const (
	absenceOfClaim   = 3 * time.Second
	absenceOfAdopted = 10 * time.Second
	absenceOfOrphan  = time.Minute
)

func (s *State) missClaim(t *Task, now time.Time) {
	if t.doubt.miss(now, absenceOfClaim) || t.doubt.refused {
		s.setClaim(t, nil)
	}
}

// missAdoptedClaim gives an adopted task a reservation that was taken for another, once
// no other has turned up. A master offers what a launch held before it reports the end.
func (s *State) missAdoptedClaim(t *Task, offer Offer, now time.Time) {
	stray := s.bestStray(t.ID)
	if stray != nil && stray.Claim.AgentID == offer.AgentID && t.doubt.miss(now, absenceOfAdopted) {
		s.takeClaim(t, stray.Claim)
	}
}

func (s *State) missRelease(release *Release, now time.Time) {
	if release.hasFailed && len(release.Claim.Volumes) > 0 {
		// A volume that a failed call was to destroy is known to be there.
		return
	}
	// The offers that were to tear it down may still hold it, until they are declined.
	if release.teardown.isDue(now.Add(-2*firstRetry)) && release.miss(now, absenceOfClaim) {
		s.dropRelease(release)
	}
}

func (s *State) missStray(stray *Stray, now time.Time) {
	span := absenceOfOrphan
	if stray.Unused {
		span = absenceOfClaim
	}
	if stray.miss(now, span) {
		s.dropStray(stray)
	}
}

// mayBeInUse reports whether something may keep a part of a release out of the offers.
func (s *State) mayBeInUse(release *Release, executors []string) bool {
	t := s.tasks[release.Claim.TaskID]
	isStopping := t != nil && t.Run != nil && t.Run.Stopping
	mayHoldIt := func(id string) bool { return id == release.ExecutorID || !s.usesExecutor(release.Claim.AgentID, id) }
	return isStopping || len(s.zombies) > 0 || slices.ContainsFunc(executors, mayHoldIt)
}

// sight records that a reservation is offered.
func (s *State) sight(seen Claim, now time.Time) {
	t, stray := s.tasks[seen.TaskID], s.Stray(seen.ClaimKey)
	// An adopted task's claim has no token. A reservation whose volumes were offered
	// while that task ran is another.
	mayBeAdopted := stray == nil || len(stray.Claim.Volumes) == 0
	lacksToken := t != nil && t.Claim != nil && t.Claim.Token == ""
	release, unnamed := s.releases[seen.ClaimKey], s.releases[ClaimKey{TaskID: seen.TaskID}]
	switch {
	case release != nil:
		release.absence = absence{}
		if release.Claim.AgentID != seen.AgentID {
			release.Claim.AgentID = seen.AgentID
			s.RestoreRelease(release)
			s.changeClaim(seen.ClaimKey)
		}
	case t != nil && t.Claim != nil && t.Claim.Token == seen.Token:
		s.sightClaim(t, seen, now)
	case lacksToken && t.Run != nil && t.Run.doubted:
		// Whose it is depends on whether that launch still runs.
	case lacksToken && mayBeAdopted && (t.Run == nil || t.Run.isUnreachable()):
		s.takeClaim(t, seen)
		s.sightClaim(t, seen, now)
	case unnamed != nil && mayBeAdopted && unnamed.Claim.AgentID == seen.AgentID:
		s.dropRelease(unnamed)
		s.Free(seen)
	case stray != nil && stray.Claim.AgentID == seen.AgentID && len(seen.Volumes) <= len(stray.Claim.Volumes):
		stray.absence = absence{}
	default:
		if stray != nil {
			seen = *seen.with(stray.Claim.Volumes)
			s.dropStray(stray)
		}
		s.addStray(&Stray{Claim: seen})
	}
}

func (s *State) sightClaim(t *Task, seen Claim, now time.Time) {
	for _, run := range []*Run{t.Run, t.Lost} {
		if run != nil && run.AgentID != seen.AgentID {
			// The machine has returned under a new id, and the master will never say what became of this.
			s.noteEnd(t, run, false, "its agent has returned under a new id", now)
			s.end(t, run, now)
		}
	}
	mayBeInUse := t.Run != nil || t.Lost != nil
	switch {
	case t.Unconfirmed && !mayBeInUse:
		s.setClaim(t, seen.with(t.Confirmed.volumes()))
	case t.Unconfirmed:
		t.Confirmed = seen.with(t.Confirmed.volumes())
		s.change(t)
	case seen.AgentID != t.Claim.AgentID || len(seen.with(t.Claim.Volumes).Volumes) > len(t.Claim.Volumes):
		s.setClaim(t, seen.with(t.Claim.Volumes))
	}
}

// setClaim gives a task a claim that is sure to exist, or none.
func (s *State) setClaim(t *Task, claim *Claim) {
	t.Claim, t.Confirmed, t.Unconfirmed = claim, nil, false
	t.MayHaveData = t.MayHaveData && claim == nil
	t.doubt = doubt{}
	s.change(t)
}

// takeClaim gives a task a reservation that has been offered.
func (s *State) takeClaim(t *Task, claim Claim) {
	if stray := s.Stray(claim.ClaimKey); stray != nil {
		s.dropStray(stray)
	}
	s.setClaim(t, &claim)
}

func (s *State) addStray(stray *Stray) {
	s.RestoreStray(stray)
	s.changeClaim(stray.Claim.ClaimKey)
	if t := s.tasks[stray.Claim.TaskID]; t != nil {
		s.touch(t)
	}
}

func (s *State) dropStray(stray *Stray) {
	id := stray.Claim.TaskID
	s.strays[id] = slices.DeleteFunc(s.strays[id], func(other *Stray) bool { return other == stray })
	if len(s.strays[id]) == 0 {
		delete(s.strays, id)
	}
	stray.onAgent.moveTo(nil)
	s.changeClaim(stray.Claim.ClaimKey)
}

func (s *State) dropRelease(release *Release) {
	delete(s.releases, release.Claim.ClaimKey)
	release.onAgent.moveTo(nil)
	release.active.moveTo(nil)
	s.releaseAgenda.postpone(&release.look, time.Time{})
	s.await(release, "")
}

// Claimed records that a call that makes or extends a reservation is going out.
func (s *State) Claimed(t *Task, claim Claim, attempt int64) {
	confirmed := t.Claim
	if t.Unconfirmed {
		confirmed = t.Confirmed
	}
	if stray := s.Stray(claim.ClaimKey); stray != nil {
		confirmed = &stray.Claim
		s.dropStray(stray)
	}
	s.setClaim(t, &claim)
	t.Confirmed, t.Unconfirmed = confirmed, true
	t.doubt.attempt = attempt
}

// Reserved records the feedback on a RESERVE for a task.
func (s *State) Reserved(t *Task, attempt int64, succeeded bool) {
	switch {
	case !t.Unconfirmed || t.doubt.attempt != attempt:
	case !succeeded:
		t.doubt.refused = true
	case t.Confirmed == nil:
		confirmed := *t.Claim
		confirmed.Volumes = nil
		t.Confirmed = &confirmed
		s.change(t)
	}
}

// IsDue reports whether a release is to be torn down if it is offered now. It is not
// while the outcome of the last try is open, since that may have been for another part.
func (r *Release) IsDue(now time.Time) bool { return r.Operation == "" && r.teardown.isDue(now) }

// TearingDown records that a call that tears down what an offer shows of a release is
// going out. The operation is the id of its last UNRESERVE, if that asks for feedback.
func (s *State) TearingDown(release *Release, offered Claim, executors []string, operation string, now time.Time) {
	release.Seen = true
	s.await(release, operation)
	release.destroying = offered.Volumes
	release.Claim.Volumes = slices.DeleteFunc(slices.Clone(release.Claim.Volumes), func(path string) bool { return slices.Contains(offered.Volumes, path) })
	release.Whole = len(release.Claim.Volumes) == 0 && !release.hasFailed && !s.mayBeInUse(release, executors)
	release.absence = absence{}
	release.teardown.sent(now, release.Claim.Token)
	release.ask = retry{at: now.Add(2 * firstRetry)}
	if release.active.list == nil {
		s.watchUntil = now.Add(watchTime)
	}
	s.releaseAgenda.markDue(&release.look)
}

// Unreserved records the last word on an UNRESERVE. Without success, the
// reservation is still there, whatever the offers show.
func (s *State) Unreserved(operation string, succeeded bool) {
	release := s.unreserving[operation]
	switch {
	case release == nil:
	case succeeded && release.Whole:
		s.dropRelease(release)
	case succeeded:
		s.await(release, "")
	default:
		s.await(release, "")
		release.Seen = false
		release.hasFailed = true
		release.Claim = *release.Claim.with(release.destroying)
	}
}

// await notes which operation a release awaits feedback on, if any.
func (s *State) await(release *Release, operation string) {
	delete(s.unreserving, release.Operation)
	release.Operation = operation
	if operation != "" {
		s.unreserving[operation] = release
	}
	s.changeClaim(release.Claim.ClaimKey)
}
