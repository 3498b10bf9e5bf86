package framework

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/allot/allot/client"
	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/gen/v1/master"
)

// A DuplicateError says that the Store is empty, but the master has a framework of the
// same name and role. To install another would run every task twice, and start the
// stateful ones on empty volumes.
//
// A master does not list the frameworks that its access lists hide from the principal,
// so those are not found.
type DuplicateError struct {
	// ID, Name and Role are those of the framework that the master has.
	ID, Name, Role string
}

// Error says what was found, and how to adopt it.
func (e *DuplicateError) Error() string {
	return fmt.Sprintf("the master already has a framework named %.80q in the role %.80q, but the Store is empty; "+
		"use that framework's Store or, if it is lost, adopt the framework by putting its id %.80q in Config.Framework", e.Name, e.Role, e.ID)
}

// ErrUninstalled says that the framework was uninstalled while this scheduler stood by,
// which so does not install it again.
var ErrUninstalled = errors.New("the framework was uninstalled while this scheduler stood by")

// checkInstall says why an empty Store must not lead to a subscription, if it must not.
func (f *Framework) checkInstall(ctx context.Context, removed removedSet) error {
	if f.config.AllowDuplicate {
		return nil
	}
	known, err := f.listFrameworks(ctx)
	if err != nil {
		return fmt.Errorf("the Store is empty, and the master did not say whether it has this framework already: %w", err)
	}
	own := f.config.Framework
	isAdopted := func(other *master.Response_GetFrameworks_Framework) bool {
		return other.GetFrameworkInfo().GetId().GetValue() == own.GetId().GetValue()
	}
	if slices.ContainsFunc(known.GetFrameworks(), isAdopted) {
		return nil
	}
	for _, other := range known.GetFrameworks() {
		if role, isTwin := sharedRole(own, other.GetFrameworkInfo()); isTwin {
			return &DuplicateError{ID: other.GetFrameworkInfo().GetId().GetValue(), Name: own.GetName(), Role: role}
		}
	}
	for _, other := range known.GetCompletedFrameworks() {
		_, isTwin := sharedRole(own, other.GetFrameworkInfo())
		if isTwin && removed != nil && !removed[other.GetFrameworkInfo().GetId().GetValue()] {
			return ErrUninstalled
		}
	}
	return nil
}

// A removedSet has the ids of the frameworks that a master had removed by some time. It
// is nil if that is not known.
type removedSet map[string]bool

// listRemoved asks briefly, since a scheduler has to stand for election even with no master.
func (f *Framework) listRemoved(ctx context.Context) removedSet {
	if f.config.AllowDuplicate {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	reply, err := f.config.Client.Call(ctx, &master.Call{Type: master.Call_GET_FRAMEWORKS.Enum()})
	if err != nil {
		f.config.Logger.WarnContext(ctx, "an uninstall by another scheduler would go unnoticed, since the master did not list its frameworks", "error", err)
		return nil
	}
	removed := removedSet{}
	for _, gone := range reply.GetGetFrameworks().GetCompletedFrameworks() {
		removed[gone.GetFrameworkInfo().GetId().GetValue()] = true
	}
	return removed
}

// sharedRole returns a role that two frameworks of one name both have.
func sharedRole(own, other *pb.FrameworkInfo) (role string, found bool) {
	if own.GetName() != other.GetName() {
		return "", false
	}
	for _, role := range rolesOf(own) {
		if slices.Contains(rolesOf(other), role) {
			return role, true
		}
	}
	return "", false
}

// listFrameworks asks a leader that can know them all. After a failover it learns of a
// framework from the agents that run its tasks, and so has to have heard from each.
func (f *Framework) listFrameworks(ctx context.Context) (*master.Response_GetFrameworks, error) {
	var pause backoff
	for {
		var agents, frameworks *master.Response
		err := f.config.Client.Read(ctx, func(leader *client.Leader) (err error) {
			agents, err = leader.Call(ctx, &master.Call{Type: master.Call_GET_AGENTS.Enum()})
			if err == nil {
				frameworks, err = leader.Call(ctx, &master.Call{Type: master.Call_GET_FRAMEWORKS.Enum()})
			}
			return err
		})
		awaited := len(agents.GetGetAgents().GetRecoveredAgents())
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case client.IsPermanent(err):
			return nil, err
		case err != nil:
			f.config.Logger.WarnContext(ctx, "waiting for a master", "error", err)
		case awaited > 0:
			f.config.Logger.InfoContext(ctx, "waiting to install until the agents have returned to the new master", "agents", awaited)
		default:
			return frameworks.GetGetFrameworks(), nil
		}
		pause.wait(ctx)
	}
}
