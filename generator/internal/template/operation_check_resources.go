package sdk

// This file has a master's rules for a list of resources, whatever is done with them.

import (
	"fmt"
	"strings"
)

// checkCommon has the rules that nearly every operation and task starts with.
// They hold for an amount of zero too.
func checkCommon(list []Resource) error {
	gpus := Of(list...).Named("gpus").ScalarQuantities()
	if err := checkGPUs(gpus.Thousandths("gpus")); err != nil {
		return because(CauseFractionalGPUs, err)
	}
	if err := checkEach(list, checkDiskInfo); err != nil {
		return err
	}
	return checkEach(list, checkNotRevocablyReserved)
}

// checkEach returns the first error of rule, with the resource that broke it.
func checkEach(list []Resource, rule func(Resource) error) error {
	for _, r := range list {
		if err := rule(r); err != nil {
			return fmt.Errorf("%v: %w", r, err)
		}
	}
	return nil
}

func checkDiskInfo(r Resource) error {
	disk := r.kind.msg.Disk
	switch {
	case disk == nil:
		return nil
	case disk.Persistence == nil && disk.Volume != nil:
		return refuse(CauseDiskInfo, "disk.volume needs disk.persistence")
	case disk.Persistence == nil && disk.Source == nil:
		return refuse(CauseDiskInfo, "the field disk is set but empty")
	case disk.Persistence == nil:
		return nil
	case r.IsRevocable():
		return refuse(CauseRevocable, "a volume cannot be revocable")
	case !r.IsReserved():
		return refuse(CauseVolumeUnreserved, "a volume must be reserved")
	case disk.Volume == nil:
		return errNotMounted
	case disk.Volume.HostPath != nil:
		return refuse(CauseDiskInfo, "a volume cannot have a host_path")
	}
	return because(CauseVolumeID, checkDirectoryName("a volume's id", disk.Persistence.GetId()))
}

var errNotMounted = refuse(CauseDiskInfo, "a volume needs disk.volume, which says where it is mounted")

// checkDirectoryName has the rule for the ids of volumes, tasks and executors,
// each of which names a directory on the agent.
func checkDirectoryName(what, id string) error {
	isForbidden := func(c rune) bool { return c < ' ' || c == 0x7f || c == '/' || c == '\\' }
	switch {
	case id == "" || len(id) > 255:
		return fmt.Errorf("%s has 1 to 255 bytes, not %d", what, len(id))
	case id == "." || id == "..":
		return fmt.Errorf("%s cannot be %q", what, id)
	case strings.ContainsFunc(id, isForbidden):
		return fmt.Errorf("%s cannot hold a control character, a slash or a backslash", what)
	}
	return nil
}

func checkNotRevocablyReserved(r Resource) error {
	if r.IsRevocable() && r.IsDynamicallyReserved() {
		return refuse(CauseRevocable, "what is revocable cannot be dynamically reserved")
	}
	return nil
}

func hasProvider(r Resource) bool { return r.kind.msg.ProviderId != nil }

// checkOperands has the rules for what RESERVE, UNRESERVE, CREATE and DESTROY name.
func checkOperands(list []Resource) error {
	if err := checkCommon(list); err != nil {
		return err
	}
	if len(list) == 0 {
		return refuse(CauseNoResources, "it names no resources")
	}
	first := list[0]
	for _, r := range list {
		if hasProvider(r) != hasProvider(first) || r.kind.msg.ProviderId.GetValue() != first.kind.msg.ProviderId.GetValue() {
			return refuse(CauseProvider, "%v and %v are from different providers", first, r)
		}
	}
	return nil
}

// checkNotZero refuses a step that converts nothing. A master lets it through, and then aborts.
func checkNotZero(r Resource) error {
	if r.IsEmpty() {
		return errZeroAmount
	}
	return nil
}

var errZeroAmount = refuse(CauseZeroAmount, "converting an amount of zero would abort the master")

// checkHeld has the rules for the resources of one task or executor.
func (call *acceptCall) checkHeld(list []Resource) error {
	if err := checkCommon(list); err != nil {
		return err
	}
	sum := Of(list...)
	if err := checkVolumeIDsDiffer(sum); err != nil {
		return err
	}
	if err := call.checkOneAllocation(sum); err != nil {
		return err
	}
	return checkRevocableByName(sum)
}

// checkTogether has the rules for an executor and its task or group. Each part
// is the resources of one of them.
func checkTogether(parts []Resources) error {
	var together Accumulator
	var counted ResourceQuantities
	for _, part := range parts {
		together.Add(part)
		counted = counted.Add(part.Quantities())
	}
	sum := together.Resources()
	if err := checkVolumeIDsDiffer(sum); err != nil {
		return err
	}
	if err := checkRevocableByName(sum); err != nil {
		return err
	}
	// A sum counts a port, an item or a shared volume once, however many parts have it.
	if twice := counted.Sub(sum.Quantities()); !twice.IsEmpty() {
		return refuse(CauseOverlap, "tasks and their executor overlap in %v: no two may name one port, item or shared volume", twice)
	}
	return nil
}

// checkVolumeIDsDiffer reports two volumes with one id. Copies of a shared volume are one volume.
func checkVolumeIDsDiffer(r Resources) error {
	seen := map[volumeID]bool{}
	for volume, copies := range r.PersistentVolumes().Counts() {
		id := volume.kind.volumeID()
		if seen[id] || copies > 1 && !volume.IsShared() {
			return refuse(CauseVolumeIDTaken, "the volume %.80q of the role %.80q is named twice", id.id, id.role)
		}
		seen[id] = true
	}
	return nil
}

func (call *acceptCall) checkOneAllocation(r Resources) error {
	if _, err := r.allocationRole(); err != nil {
		return because(CauseAllocationRole, err)
	}
	for resource := range r.Counts() {
		if call.role != "" && resource.AllocationRole() == "" {
			return refuse(CauseAllocationRole, "%v: its allocation_info names no role", resource)
		}
	}
	return nil
}

// checkRevocableByName reports a name that is part revocable.
func checkRevocableByName(r Resources) error {
	var previous Resource
	for resource := range r.Counts() {
		if resource.Name() == previous.Name() && resource.IsRevocable() != previous.IsRevocable() {
			return refuse(CauseRevocableMix, "%.80q is part revocable among tasks and their executor", resource.Name())
		}
		previous = resource
	}
	return nil
}
