package placement

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// An offerView is what some offers show of the framework's reservations.
type offerView struct {
	// volumes has the paths of the volumes of each reservation that is offered.
	volumes map[claimKey][]string
	// tasks has the tasks that those are of, leaving out the released ones.
	tasks map[string]bool
}

func (s *Scheduler) viewOf(offers []sdk.Offer) offerView {
	view := offerView{volumes: map[claimKey][]string{}, tasks: map[string]bool{}}
	owner := cmp.Or(s.config.Options.Owner, s.framework.ID)
	for _, offer := range offers {
		for resource := range offer.Resources().Labelled(OwnerLabel, owner).All() {
			labels := resource.Labels()
			key := claimKey{labels[TaskLabel], labels[TokenLabel]}
			paths := view.volumes[key]
			if resource.IsPersistentVolume() {
				paths = append(paths, resource.ContainerPath())
			}
			view.volumes[key] = paths
			if s.releases[key] == nil {
				view.tasks[key.taskID] = true
			}
		}
	}
	return view
}

// confirmed returns as much of a claim as is sure to exist: what was sure before,
// and what the offers show. That is nil if nothing is.
func (view offerView) confirmed(claim Claim, before *Claim) *Claim {
	paths, offered := view.volumes[claim.key()]
	if !offered {
		return before
	}
	claim.Volumes = withPaths(paths)
	if before != nil {
		claim.Volumes = withPaths(paths, before.Volumes...)
	}
	return &claim
}

// noteClaim records a claim from Place. What the calls are to make of it is in doubt
// until the task is heard of, or an offer shows it.
func (s *Scheduler) noteClaim(view offerView, claim Claim) {
	record := s.change(claim.TaskID)
	before := record.Claim
	if record.Unconfirmed {
		before = record.Confirmed
	}
	record.Confirmed = view.confirmed(claim, before)
	record.Claim, record.Unconfirmed, record.MayHaveData = &claim, true, false
}

func (s *Scheduler) settleClaim(id string, claim *Claim) {
	record := s.change(id)
	record.Claim, record.Confirmed, record.Unconfirmed = claim, nil, false
}

// learnFrom settles what new offers decide: the claims that are in doubt, the
// releases that are done, and what the agents of running tasks are like.
func (s *Scheduler) learnFrom(view offerView, fresh []sdk.Offer) {
	offered := map[poolKey]sdk.Offer{}
	agents := map[string]Agent{}
	for _, offer := range fresh {
		offered[poolKey{offer.AgentID(), offer.Role()}] = offer
		agents[offer.AgentID()] = AgentOf(offer)
	}
	offerFor := func(claim Claim) (sdk.Offer, bool) {
		if offer, found := offered[poolKey{claim.Agent.ID, claim.Role}]; found {
			return offer, true
		}
		offer, found := offered[poolKey{agentID: claim.Agent.ID}]
		return offer, found
	}

	for id, record := range s.records {
		if run := record.Run; run != nil {
			if agent, found := agents[run.Agent.ID]; found && agent.Hostname != run.Agent.Hostname {
				s.change(id).Run.Agent = agent
			}
		} else if record.Unconfirmed {
			if _, found := offerFor(*record.Claim); found {
				s.settleClaim(id, view.confirmed(*record.Claim, record.Confirmed))
			}
		}
	}
	for key, release := range s.releases {
		offer, found := offerFor(release.Claim)
		_, remains := view.volumes[key]
		run := s.recordOf(key.taskID).Run
		mayBeInUse := run != nil && run.Stopping || offer.HasExecutor(release.ExecutorID)
		if release.Seen && found && !remains && !mayBeInUse {
			delete(s.releases, key)
			s.changedReleases[key] = true
		}
	}
}

func (s *Scheduler) noteOrphans(offers []sdk.Offer, orphans []Orphan) {
	for _, offer := range offers {
		delete(s.orphans, poolKey{offer.AgentID(), cmp.Or(offer.Role(), s.config.Framework.GetRole())})
	}
	for _, orphan := range orphans {
		key := poolKey{orphan.Claim.Agent.ID, orphan.Claim.Role}
		s.orphans[key] = append(s.orphans[key], orphan)
		if s.framework.Uninstalling {
			s.release(orphan.Claim)
		}
	}
}

// Orphans returns the framework's reservations that no task uses, sorted by task:
// those of the tasks that have been removed, and any others that offers have shown.
// They stay until [Scheduler.Release]. One that has not been offered since its task
// was removed has no Resources.
func (s *Scheduler) Orphans() []Orphan {
	all := map[claimKey]Orphan{}
	for _, record := range s.records {
		if record.Claim != nil {
			all[record.Claim.key()] = Orphan{Claim: *record.Claim}
		}
	}
	for _, orphans := range s.orphans {
		for _, orphan := range orphans {
			all[orphan.Claim.key()] = orphan
		}
	}
	var orphans []Orphan
	for _, key := range slices.SortedFunc(maps.Keys(all), compareClaimKeys) {
		if s.releases[key] == nil && !s.isKept(key) {
			orphans = append(orphans, all[key])
		}
	}
	return orphans
}

func compareClaimKeys(a, b claimKey) int {
	return cmp.Or(cmp.Compare(a.taskID, b.taskID), cmp.Compare(a.token, b.token))
}

// isKept reports whether a reservation is, or is about to be, that of a task that should run.
func (s *Scheduler) isKept(key claimKey) bool {
	task, claim := s.wanted[key.taskID], s.recordOf(key.taskID).Claim
	return task != nil && task.isStateful() && (claim == nil || claim.Token == key.token)
}

// Release tears down orphans once they are offered. Their data is lost. It is an
// error if a task that should run has one of the claims: see [Scheduler.Replace].
func (s *Scheduler) Release(claims ...Claim) ([]*pb.Call, error) {
	return s.do("release", func() error {
		for _, claim := range claims {
			switch {
			case claim.TaskID == "" || claim.Token == "":
				return fmt.Errorf("the claim of task %.80q lacks its TaskID or Token", claim.TaskID)
			case s.releases[claim.key()] == nil && s.isKept(claim.key()):
				return fmt.Errorf("task %.80q still has that claim", claim.TaskID)
			}
		}
		for _, claim := range claims {
			s.release(claim)
		}
		return nil
	})
}

// Replace starts a task afresh, on any agent. A stateful task loses its data: its
// reservation is torn down if it is ever offered again. This is the only way in
// which such a task leaves an agent, even one that is gone for good.
func (s *Scheduler) Replace(taskID string) ([]*pb.Call, error) {
	return s.do("replace", func() error {
		if s.wanted[taskID] == nil {
			return fmt.Errorf("there is no task %.80q", taskID)
		}
		record := s.change(taskID)
		record.Finished, record.MayHaveData = "", false
		if record.Claim != nil {
			s.release(*record.Claim)
		}
		s.stop(taskID)
		s.askForOffers()
		return nil
	})
}

func (s *Scheduler) release(claim Claim) {
	if s.releases[claim.key()] == nil {
		s.releases[claim.key()] = &release{Claim: claim}
	}
	release := s.changeRelease(claim.key())
	release.waited = 0
	if record := s.recordOf(claim.TaskID); record.Claim != nil && record.Claim.Token == claim.Token {
		release.Seen = record.Unconfirmed && record.Confirmed == nil
		if task := s.wanted[claim.TaskID]; task != nil {
			release.ExecutorID = task.executor().ID
		}
		if record.Run != nil {
			release.ExecutorID = record.Run.ExecutorID
		}
		s.settleClaim(claim.TaskID, nil)
	}
	s.askForOffers()
}

// Releasing returns the claims that are to be torn down and are not yet seen to be
// gone, sorted by task. After an uninstall, they are what an operator has to remove
// if their agents return.
func (s *Scheduler) Releasing() []Claim {
	var claims []Claim
	for _, key := range slices.SortedFunc(maps.Keys(s.releases), compareClaimKeys) {
		claims = append(claims, s.releases[key].Claim)
	}
	return claims
}

func (s *Scheduler) ageReleases() {
	for _, release := range s.releases {
		release.waited += s.interval
	}
	if s.framework.Uninstalling {
		s.uninstallWaited += s.interval
	}
}

func (s *Scheduler) awaitsRelease() bool {
	for _, release := range s.releases {
		if release.waited < s.config.Patience {
			return true
		}
	}
	return false
}

// Uninstall kills every task, tears down every reservation with its data, and then
// removes the framework and empties the Store. Go on handling events until
// [Scheduler.Uninstalled]. An agent that is away is waited for only as long as
// [Config].Patience. A new scheduler on the same Store goes on with the uninstall.
func (s *Scheduler) Uninstall() ([]*pb.Call, error) {
	return s.do("uninstall", func() error {
		if s.framework.Uninstalling || s.uninstalled {
			return nil
		}
		s.framework.Uninstalling = true
		s.frameworkChanged = true
		for _, id := range s.recordIDs() {
			if claim := s.records[id].Claim; claim != nil {
				s.release(*claim)
			}
		}
		s.watchOffers()
		return s.setTasks(nil)
	})
}

// Uninstalled reports whether the TEARDOWN call has been returned.
func (s *Scheduler) Uninstalled() bool { return s.uninstalled }

func (s *Scheduler) finishUninstall() {
	if !s.framework.Uninstalling || !s.subscribed {
		return
	}
	isBusy := len(s.byLaunchID) > 0 || s.needsOffers()
	if isBusy && s.uninstallWaited < s.config.Patience {
		return
	}
	s.decline(s.held...)
	s.send(sdk.TeardownCall(s.framework.ID))
	s.session = session{}
	s.uninstalled = true
	s.forgetAll()
}
