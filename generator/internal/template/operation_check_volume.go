package sdk

// This file has a master's rules for CREATE and DESTROY.

import (
	"fmt"
	"slices"

	pb "github.com/allot/allot/gen/v1"
)

func (call *acceptCall) create(volumes []Resource) (OperationOutcome, error) {
	if err := checkOperands(volumes); err != nil {
		return OperationOutcome{}, err
	}
	if err := checkWritableVolumes(volumes...); err != nil {
		return OperationOutcome{}, err
	}
	if err := call.volumes.checkIDsAreNew(volumes); err != nil {
		return OperationOutcome{}, err
	}
	if err := checkEach(volumes, call.checkCreator); err != nil {
		return OperationOutcome{}, err
	}
	outcome, err := call.convertEach(volumes, creating)
	if err == nil {
		call.forgetUsedSharedCopies()
	}
	return outcome, err
}

// checkWritableVolumes has the rules for how every operation but a launch names a volume.
func checkWritableVolumes(volumes ...Resource) error {
	for _, volume := range volumes {
		if err := checkIsVolume(volume); err != nil {
			return err
		}
		mount := volume.kind.msg.Disk.Volume
		if mount == nil {
			return fmt.Errorf("%v: %w", volume, errNotMounted)
		}
		if mount.GetMode() != pb.Volume_RW {
			return refuse(CauseReadOnly, "%v: only a task may name a volume without the mode RW", volume)
		}
	}
	return nil
}

func (call *acceptCall) checkCreator(volume Resource) error {
	if volume.IsShared() && !call.Framework.SharedResources {
		return refuse(CauseFrameworkCapability, "a shared volume needs the framework's capability SHARED_RESOURCES")
	}
	if err := call.checkAgentStores(volume); err != nil {
		return err
	}
	creator := volume.kind.msg.Disk.Persistence.GetPrincipal()
	if call.Principal != "" && creator != call.Principal {
		return refuse(CausePrincipal, "the volume's principal is %.80q, but the framework's is %.80q", creator, call.Principal)
	}
	return nil
}

// forgetUsedSharedCopies copies a quirk of Mesos: after a CREATE or a DESTROY, a
// LAUNCH can no longer use the copies of shared volumes that earlier tasks used.
func (call *acceptCall) forgetUsedSharedCopies() {
	call.sharedForLaunch.Reset()
	for _, e := range call.remaining.entries {
		if e.kind.isShared() {
			call.sharedForLaunch.insert(e)
		}
	}
}

func (call *acceptCall) destroy(list []Resource) (OperationOutcome, error) {
	// A master drops amounts of zero before it looks at the volumes, but not before it destroys them.
	volumes := slices.DeleteFunc(slices.Clone(list), Resource.IsEmpty)
	if err := checkOperands(volumes); err != nil {
		return OperationOutcome{}, err
	}
	if err := checkWritableVolumes(volumes...); err != nil {
		return OperationOutcome{}, err
	}
	if err := checkEach(volumes, call.checkOnAgent); err != nil {
		return OperationOutcome{}, err
	}
	if err := checkEach(volumes, call.checkUnused); err != nil {
		return OperationOutcome{}, err
	}
	call.rescindOffersOf(volumes)
	if len(volumes) < len(list) {
		return OperationOutcome{}, refuse(CauseSharedCopies, "it names an amount of zero, of which a master always finds another copy")
	}
	outcome, err := call.convertEach(volumes, destroying)
	if err == nil {
		call.forgetUsedSharedCopies()
	}
	return outcome, err
}

func (call *acceptCall) checkOnAgent(volume Resource) error {
	if call.volumes.has(volume) {
		return nil
	}
	return refuse(CauseVolumeUnknown, "the agent has no such volume: %w", &MissingError{Missing: Of(volume)})
}

func (call *acceptCall) checkUnused(volume Resource) error {
	switch {
	case !call.volumes.isInUse(volume):
		return nil
	case volume.IsShared():
		return refuse(CauseVolumeInUse, "a task or an executor holds another copy of it")
	}
	return refuse(CauseVolumeInUse, "a task or an executor uses it: %w", &MissingError{Missing: Of(volume)})
}

// rescindOffersOf takes back the other offers that hold one of the volumes. As
// the volumes carry their allocation, those are offers to the same role. A
// master does this even if the DESTROY then fails.
func (call *acceptCall) rescindOffersOf(volumes []Resource) {
	var kept []Offer
	for _, offer := range call.otherOffers {
		offered := offer.Resources()
		holds := func(volume Resource) bool { return offered.Count(volume) > 0 }
		if slices.ContainsFunc(volumes, holds) {
			call.rescinded = append(call.rescinded, offer.ID())
		} else {
			kept = append(kept, offer)
		}
	}
	call.otherOffers = kept
}
