package reconcile

import "time"

// Want records that a task should run. canStart says of an earlier definition whether
// the owner could still start the task with it.
func (s *State) Want(id string, spec Spec, canStart func(definition string) bool) *Task {
	t := s.taskNamed(id)
	if t.Spec != nil && *t.Spec == spec {
		return t
	}
	t.Spec = &spec
	before := t.Versions
	if run := t.Run; run.IsLive() && t.Good == "" && run.Definition != spec.Definition && !run.Serving.IsZero() {
		t.Good = run.Definition
	}
	if t.Rejected != spec.Definition {
		t.Rejected, t.Why = "", ""
	}
	for _, definition := range []*string{&t.Good, &t.Version} {
		if *definition != "" && *definition != spec.Definition && !canStart(*definition) {
			*definition = ""
		}
	}
	t.isChanged = t.isChanged || t.Versions != before
	if t.Finished != "" && !spec.Once {
		t.Finished = ""
		t.isChanged = true
	}
	s.touch(t)
	return t
}

// Unwant records that a task should not run.
func (s *State) Unwant(t *Task) {
	t.Spec = nil
	s.touch(t)
}

// Restart records that a wanted task is to start again now, as it is wanted and with
// all of its attempts. So do the others of its gang.
func (s *State) Restart(t *Task) {
	for _, member := range t.Unit() {
		member.Finished = ""
		member.History = History{LastEnd: member.LastEnd}
		s.change(member)
	}
	t.Version, t.Rejected, t.Why = "", "", ""
	t.misfits = 0
	for _, run := range t.Runs() {
		s.stop(t, run, CauseRestart)
	}
	if t.Lost != nil {
		s.stop(t, t.Lost, CauseRestart)
	}
}

// Replace is Restart for a task that is also to give up its reservation.
func (s *State) Replace(t *Task) {
	t.MayHaveData = false
	if t.Claim != nil {
		s.Free(*t.Claim)
	}
	s.Restart(t)
}

// Free records that a reservation is to be torn down.
func (s *State) Free(claim Claim) {
	release := s.releases[claim.ClaimKey]
	if release == nil {
		release = &Release{Claim: claim}
	}
	if stray := s.Stray(claim.ClaimKey); stray != nil {
		release.Claim = stray.Claim
		release.Seen = stray.Unused
		s.dropStray(stray)
	}
	if t := s.tasks[claim.TaskID]; t != nil && t.Claim != nil && t.Claim.Token == claim.Token {
		release.Claim = *t.Claim
		// If a launch that was given up may hold it, offers without it prove nothing.
		mayNotExist := t.Unconfirmed && t.Confirmed == nil || claim.Token == ""
		release.Seen = mayNotExist && t.Lost == nil && !t.Run.isUnreachable()
		if t.Run != nil {
			release.ExecutorID = t.Run.ExecutorID
		}
		s.setClaim(t, nil)
	}
	release.since = time.Time{}
	s.RestoreRelease(release)
	s.changeClaim(claim.ClaimKey)
	s.hasNewNeed = true
}

// RestoreRelease adds a release as it was stored.
func (s *State) RestoreRelease(release *Release) {
	s.releases[release.Claim.ClaimKey] = release
	if release.Operation != "" {
		s.unreserving[release.Operation] = release
	}
	release.look.value, release.active.value, release.onAgent.value = release, release, release
	release.onAgent.moveTo(&s.agentNamed(release.Claim.AgentID).releases)
	s.releaseAgenda.markDue(&release.look)
}

// RestoreStray adds a stray as it was stored.
func (s *State) RestoreStray(stray *Stray) {
	s.strays[stray.Claim.TaskID] = append(s.strays[stray.Claim.TaskID], stray)
	stray.onAgent.value = stray
	stray.onAgent.moveTo(&s.agentNamed(stray.Claim.AgentID).strays)
}

// Uninstall records that nothing is wanted any more, not even the data.
func (s *State) Uninstall(now time.Time) {
	s.Framework.Uninstalling = true
	for _, t := range s.sortedTasks() {
		s.Unwant(t)
	}
	s.watch(now)
}
