package placement

import (
	"fmt"
	"slices"
	"time"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/reconcile"
)

func (c Claim) record() reconcile.Claim {
	return reconcile.Claim{ClaimKey: reconcile.ClaimKey{TaskID: c.TaskID, Token: c.Token}, Role: c.Role, AgentID: c.Agent.ID, Volumes: slices.Clone(c.Volumes)}
}

func (r *records) claimOf(c reconcile.Claim) Claim {
	return Claim{TaskID: c.TaskID, Token: c.Token, Role: c.Role, Agent: *r.machines.agent(c.AgentID), Volumes: slices.Clone(c.Volumes)}
}

// Orphans returns the framework's reservations that no task uses, sorted by task:
// those of the tasks that have been removed, and any others that offers have shown.
// They stay until [Scheduler.Release]. One that was not in its agent's latest offer has
// no Resources.
func (s *Scheduler) Orphans() []Orphan {
	if s.records == nil {
		return nil
	}
	var orphans []Orphan
	for _, claim := range s.records.state.Orphans() {
		offered := s.records.machines.free(claim.AgentID).Labelled(OwnerLabel, s.records.owner())
		offered = offered.Labelled(TaskLabel, claim.TaskID).Labelled(TokenLabel, claim.Token)
		orphans = append(orphans, Orphan{Claim: s.records.claimOf(claim), Resources: offered})
	}
	return orphans
}

// Release tears down orphans once they are offered. Their data is lost. It is an
// error if a task that should run has one of the claims: see [Scheduler.Replace].
func (s *Scheduler) Release(claims ...Claim) ([]*pb.Call, error) {
	return s.do("release", byOperator, func(time.Time) error {
		for _, claim := range claims {
			t := s.records.state.Task(claim.TaskID)
			isRecorded := t != nil && t.Claim != nil && t.Claim.Token == claim.Token
			switch {
			case !isRecorded && (claim.TaskID == "" || claim.Token == ""):
				return fmt.Errorf("the claim of task %.80q lacks its TaskID or Token", claim.TaskID)
			case isRecorded && t.KeepsClaim():
				return fmt.Errorf("task %.80q still has that claim", claim.TaskID)
			}
		}
		for _, claim := range claims {
			s.records.machines.restore(claim.Agent)
			s.records.state.Free(claim.record())
		}
		return nil
	})
}

// Releasing returns the claims that are to be torn down and are not yet seen to be
// gone, sorted by task. After an uninstall, they are what an operator has to remove
// if their agents return.
func (s *Scheduler) Releasing() []Claim {
	if s.records == nil {
		return nil
	}
	var claims []Claim
	for _, release := range s.records.state.Releases() {
		claims = append(claims, s.records.claimOf(release.Claim))
	}
	return claims
}

// Uninstall kills every task, tears down every reservation with its data, and then
// removes the framework. Go on handling events until [Scheduler.Uninstalled]. An agent
// that is away is waited for only as long as [Config].Patience. A new scheduler on the
// same Store goes on with the uninstall, and installs nothing.
func (s *Scheduler) Uninstall() ([]*pb.Call, error) {
	return s.do("uninstall", byOperator, func(now time.Time) error {
		if s.records.state.Framework.Uninstalling {
			return nil
		}
		wanted := slices.DeleteFunc(slices.Clone(s.records.roster.inOrder()), func(e *entry) bool { return e.task == nil })
		s.records.state.Uninstall(now)
		return s.records.changeTasks(nil, wanted)
	})
}

// Uninstalled reports whether the TEARDOWN call has been returned. The master answers
// that only by closing the stream, so the Store is kept until [Scheduler.Removed].
func (s *Scheduler) Uninstalled() bool { return s.records != nil && s.records.state.Framework.TornDown }

// Removed reports whether the master has confirmed an uninstall, and the Store has been
// emptied. To get there, subscribe once more after the stream has closed, and give
// [Scheduler.Handle] the ERROR event that answers.
func (s *Scheduler) Removed() bool { return s.records != nil && s.records.identity.isRemoved }
