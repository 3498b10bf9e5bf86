package allocator

import (
	"errors"
	"fmt"
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/fair/sharing"
	roles "github.com/allot/allot/internal/value/role"
)

// Launch records that tasks now use r, which the framework was offered on the
// agent under one role. That changes no decision. If r is not on offer to it,
// the error wraps a [*sdk.MissingError].
func (a *Allocator) Launch(frameworkID, agentID string, r sdk.Resources) error {
	held, resources, err := a.findHeld(frameworkID, agentID, r, offered)
	if held == nil {
		return eventError("launch", frameworkID, agentID, err)
	}
	held.remove(offered, resources)
	held.add(launched, resources)
	return nil
}

// Decline frees r, which the framework was offered on the agent under one role
// and has not launched. r may be part of an offer, or span several. If it is
// not on offer, the error wraps a [*sdk.MissingError]. If the framework or the
// agent is gone, so is the offer: nothing happens, and that is no error.
//
// Unless refuse is zero, a filter then keeps r, and any part of it, from being
// offered to that framework and role for so long. As in Mesos, a negative time
// means 5 seconds, and it is cut to 365 days and raised to [Options].Interval.
func (a *Allocator) Decline(frameworkID, agentID string, r sdk.Resources, refuse time.Duration) error {
	return eventError("decline", frameworkID, agentID, a.giveBack(frameworkID, agentID, r, offered, refuse))
}

// Release frees r, which the framework's tasks used on the agent under one
// role. If they did not use it, the error wraps a [*sdk.MissingError]. If the
// framework or the agent is gone, nothing happens, and that is no error.
func (a *Allocator) Release(frameworkID, agentID string, r sdk.Resources) error {
	return eventError("release", frameworkID, agentID, a.giveBack(frameworkID, agentID, r, launched, 0))
}

func (a *Allocator) giveBack(frameworkID, agentID string, allocated sdk.Resources, from part, refuse time.Duration) error {
	held, resources, err := a.findHeld(frameworkID, agentID, allocated, from)
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	if held == nil {
		return err
	}
	isWholeOffer := from == offered && resources.Equal(held.parts[offered])
	if isWholeOffer {
		resources = held.parts[offered]
	}
	a.unhold(held, from, resources)
	a.makeFree(held.agent, resources, isWholeOffer)
	if refuse != 0 {
		a.addFilter(held.agent, held.subscription, resources, refuse)
	}
	a.forgetIfEmpty(held)
	return nil
}

// AddShared adds copies of shared volumes to what a framework is offered, so
// that several of its tasks can each launch with one. It must hold a copy of
// each already, under the same role.
func (a *Allocator) AddShared(frameworkID, agentID string, copies sdk.Resources) error {
	return eventError("add shared volumes", frameworkID, agentID, a.addShared(frameworkID, agentID, copies))
}

func (a *Allocator) addShared(frameworkID, agentID string, copies sdk.Resources) error {
	held, role, err := a.findHolding(frameworkID, agentID, copies)
	if err != nil || copies.IsEmpty() {
		return err
	}
	copies = copies.Unallocate()
	missing := copies
	if held != nil {
		missing = sharing.ApartFrom(copies, held.sharedVolumes())
	}
	if !missing.IsEmpty() {
		return missingError("a shared volume that it holds", role, missing)
	}
	a.hold(held, offered, copies)
	return nil
}

// AddOffer records an offer that no cycle of this allocator made, such as one that
// was outstanding when a cluster's state was saved. The framework holds it from now
// on, as if a cycle had made it, but quota, filters and capabilities are not consulted.
//
// The resources must be allocated to the offer's role or to none, and must not be
// reserved for another role. If they are not free, the error wraps a [*sdk.MissingError].
func (a *Allocator) AddOffer(offer Offer) error {
	return eventError("add offer", offer.Framework, offer.Agent, a.addOffer(offer))
}

func (a *Allocator) addOffer(offer Offer) error {
	agent, err := a.agent(offer.Agent)
	if err != nil {
		return err
	}
	framework, err := a.framework(offer.Framework)
	if err != nil {
		return err
	}
	if err := checkOfferable(offer); err != nil || offer.Resources.IsEmpty() {
		return err
	}
	// A shared volume stays free, so one free copy serves for any number.
	resources := offer.Resources.Unallocate()
	missing := sharing.ApartFrom(resources, agent.free.Shared()).Sub(agent.free)
	if !missing.IsEmpty() {
		return missingError("free", offer.Role, missing)
	}
	taken := partOf(agent.free, resources.NonShared())
	a.holdAsGranted(a.subscriptionOf(framework, offer.Role), agent, offered, taken.Add(resources.Shared()))
	a.setFree(agent, without(agent.free, taken))
	return nil
}

func checkOfferable(offer Offer) error {
	if err := roles.Validate(offer.Role); err != nil {
		return err
	}
	for resource := range offer.Resources.Counts() {
		if role := resource.AllocationRole(); role != "" && role != offer.Role {
			return fmt.Errorf("%v is not allocated to the offer's role, %.80q", resource, offer.Role)
		}
		if !resource.IsAllocatableTo(offer.Role) {
			return fmt.Errorf("%v is reserved, and not for role %.80q or one above it", resource, offer.Role)
		}
	}
	return nil
}

// findHolding returns the role that some resources are allocated to, and what a
// framework holds on an agent under that role. The holding is nil if that is nothing.
func (a *Allocator) findHolding(frameworkID, agentID string, allocated sdk.Resources) (*holding, string, error) {
	agent, err := a.agent(agentID)
	if err != nil {
		return nil, "", err
	}
	framework := a.frameworks[frameworkID]
	if framework == nil {
		return nil, "", notFound("framework", frameworkID)
	}
	role, err := roleOf(allocated)
	if err != nil {
		return nil, "", err
	}
	return agent.findHolding(framework.subscriptions[role]), role, nil
}

var partNames = [...]string{offered: "on offer to it", launched: "launched by it"}

// findHeld returns the holding that has some resources in one of its parts, and
// those resources without their role. The holding is nil on an error, and if they are empty.
func (a *Allocator) findHeld(frameworkID, agentID string, allocated sdk.Resources, in part) (*holding, sdk.Resources, error) {
	usesRecent := in == offered && !a.withoutShortcuts
	var held *holding
	if usesRecent {
		held = a.recent.find(frameworkID, agentID, allocated)
	}
	if held == nil {
		found, role, err := a.findHolding(frameworkID, agentID, allocated)
		switch {
		case err != nil || allocated.IsEmpty():
			return nil, nothing, err
		case found == nil:
			return nil, nothing, missingError(partNames[in], role, allocated.Unallocate())
		}
		held = found
	}
	if usesRecent {
		a.recent.noteAnswer(held)
		if a.recent.isWholeOffer(held, allocated) {
			return held, held.parts[offered], nil
		}
	}
	resources := allocated.Unallocate()
	if !held.parts[in].Contains(resources) {
		return nil, nothing, missingError(partNames[in], held.subscription.role, resources.Sub(held.parts[in]))
	}
	return held, resources, nil
}

func missingError(wanted, role string, missing sdk.Resources) error {
	return fmt.Errorf("not %s under role %.80q: %w", wanted, role, &sdk.MissingError{Missing: missing})
}

// roleOf returns the one role that all the resources are allocated to, or "" if they are empty.
func roleOf(resources sdk.Resources) (string, error) {
	found := ""
	for resource := range resources.Counts() {
		role := resource.AllocationRole()
		if role == "" {
			return "", fmt.Errorf("%v is not allocated to a role", resource)
		}
		if found != "" && role != found {
			return "", fmt.Errorf("the resources are allocated to both %.80q and %.80q", found, role)
		}
		found = role
	}
	return found, nil
}

// eventError says which event err, which may be nil, is about.
func eventError(event, frameworkID, agentID string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s for framework %.80q on agent %.80q: %w", event, frameworkID, agentID, err)
}
