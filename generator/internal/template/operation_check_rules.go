package sdk

// A master's rules for resources and conversions, beyond what Apply demands.

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/fixed"
)

// checkResource has the rules for a resource in any operation.
func checkResource(r Resource) error {
	disk := r.kind.msg.Disk
	switch {
	case r.IsRevocable() && r.IsPersistentVolume():
		return errors.New("a volume cannot be revocable")
	case r.IsRevocable() && r.kind.lastReservation().GetType() == pb.Resource_ReservationInfo_DYNAMIC:
		return errors.New("what is revocable cannot be dynamically reserved")
	case disk == nil:
		return nil
	case disk.Persistence == nil && disk.Volume != nil:
		return errors.New("disk.volume needs disk.persistence")
	case disk.Persistence == nil && disk.Source == nil:
		return errors.New("the field disk is set but empty")
	case disk.Persistence == nil:
		return nil
	case !r.IsReserved():
		return errors.New("a volume must be reserved")
	case disk.Volume == nil:
		return errors.New("a volume needs disk.volume, which says where it is mounted")
	case disk.Volume.HostPath != nil:
		return errors.New("a volume cannot have a host_path")
	}
	return checkVolumeID(disk.Persistence.GetId())
}

// checkVolumeID demands what can name a directory.
func checkVolumeID(id string) error {
	switch {
	case id == "" || len(id) > 255:
		return fmt.Errorf("a volume's id has 1 to 255 bytes, not %d", len(id))
	case id == "." || id == "..":
		return fmt.Errorf("a volume's id cannot be %q", id)
	case strings.ContainsFunc(id, func(c rune) bool { return c < ' ' || c == 0x7f || c == '/' || c == '\\' }):
		return errors.New("a volume's id cannot hold a control character, a slash or a backslash")
	}
	return nil
}

func (m *metadata) lastReservation() *pb.Resource_ReservationInfo {
	if n := len(m.msg.Reservations); n > 0 {
		return m.msg.Reservations[n-1]
	}
	return nil
}

func (a *acceptance) checkConversion(op *pb.Offer_Operation) error {
	switch t := op.GetType(); {
	case t == pb.Offer_Operation_RESERVE && op.Reserve != nil:
		return a.checkOperands(a.checkReserve, op.Reserve.Resources, op.Reserve.Source...)
	case t == pb.Offer_Operation_UNRESERVE && op.Unreserve != nil:
		return a.checkOperands(checkUnreserve, op.Unreserve.Resources)
	case t == pb.Offer_Operation_CREATE && op.Create != nil:
		return a.checkOperands(a.checkCreate, op.Create.Volumes)
	case t == pb.Offer_Operation_DESTROY && op.Destroy != nil:
		return a.checkOperands(a.forgetVolume, op.Destroy.Volumes)
	case t == pb.Offer_Operation_GROW_VOLUME && op.GrowVolume != nil:
		rule := func(volume Resource) error { return a.checkGrow(volume, op.GrowVolume.Addition) }
		return a.checkOperands(rule, []*pb.Resource{op.GrowVolume.Volume}, op.GrowVolume.Addition)
	case t == pb.Offer_Operation_SHRINK_VOLUME && op.ShrinkVolume != nil:
		rule := func(volume Resource) error { return a.checkShrink(volume, op.ShrinkVolume.Subtract) }
		return a.checkOperands(rule, []*pb.Resource{op.ShrinkVolume.Volume})
	}
	return errors.New("its type is unknown, or it lacks the field that its type names")
}

// checkOperands applies rule to each subject, and the rules for every conversion to all.
func (a *acceptance) checkOperands(rule func(Resource) error, subjects []*pb.Resource, others ...*pb.Resource) error {
	list, err := a.read(subjects...)
	if err != nil {
		return err
	} else if len(list) == 0 {
		return errors.New("it names no resources")
	}
	rest, err := a.read(others...)
	if err != nil {
		return err
	}
	for _, r := range slices.Concat(list, rest) {
		p, first := r.kind.msg.ProviderId, list[0].kind.msg.ProviderId
		if (p == nil) != (first == nil) || p.GetValue() != first.GetValue() {
			return fmt.Errorf("%v and %v are from different providers", list[0], r)
		}
	}
	return each(list, rule)
}

func (a *acceptance) checkReserve(r Resource) error {
	last := r.kind.lastReservation()
	switch name := last.GetRole(); {
	case last.GetType() != pb.Resource_ReservationInfo_DYNAMIC:
		return errors.New("only a dynamic reservation can be made")
	case r.AllocationRole() != "" && name != r.AllocationRole():
		return fmt.Errorf("it can be reserved only for %.80q, the role that it is offered to", r.AllocationRole())
	case len(a.Roles) > 0 && !slices.Contains(a.Roles, name):
		return fmt.Errorf("%.80q is not one of the framework's roles", name)
	case a.Principal != "" && last.GetPrincipal() != a.Principal:
		return fmt.Errorf("the reservation's principal is %.80q, but the framework's is %.80q", last.GetPrincipal(), a.Principal)
	}
	return a.checkAgentHolds(r)
}

// checkAgentHolds reports reservations that the agent is too old to store.
func (a *acceptance) checkAgentHolds(r Resource) error {
	switch {
	case strings.Contains(r.ReservationRole(), "/") && !a.Agent.HierarchicalRole:
		return errors.New("a role with a slash needs the agent's capability HIERARCHICAL_ROLE")
	case len(r.kind.msg.Reservations) > 1 && !a.Agent.ReservationRefinement:
		return errors.New("a stack of reservations needs the agent's capability RESERVATION_REFINEMENT")
	}
	return nil
}

func checkUnreserve(r Resource) error {
	switch {
	case r.kind.lastReservation().GetType() != pb.Resource_ReservationInfo_DYNAMIC:
		return errors.New("only a dynamic reservation can be undone")
	case r.IsPersistentVolume():
		return errors.New("a volume must be destroyed before its disk is unreserved")
	}
	return nil
}

var errNotVolume = errors.New("it is not a persistent volume")

func (a *acceptance) checkCreate(r Resource) error {
	disk := r.kind.msg.Disk
	switch creator := disk.GetPersistence().GetPrincipal(); {
	case !r.IsPersistentVolume():
		return errNotVolume
	case a.volumeIDs[r.kind.volumeID()]:
		return fmt.Errorf("the role %.80q has a volume with that id on the agent", r.ReservationRole())
	case disk.Volume.GetMode() != pb.Volume_RW:
		return errors.New("a volume is created with the mode RW")
	case a.Principal != "" && creator != a.Principal:
		return fmt.Errorf("the volume's principal is %.80q, but the framework's is %.80q", creator, a.Principal)
	case r.IsShared() && !a.Framework.SharedResources:
		return errors.New("a shared volume needs the framework's capability SHARED_RESOURCES")
	}
	a.volumeIDs[r.kind.volumeID()] = true
	return a.checkAgentHolds(r)
}

// forgetVolume frees the id of a volume that is destroyed. Apply has all the rules for that.
func (a *acceptance) forgetVolume(r Resource) error {
	delete(a.volumeIDs, r.kind.volumeID())
	return nil
}

func (a *acceptance) checkResize(volume Resource, by int64) error {
	switch {
	case !volume.IsPersistentVolume():
		return errNotVolume
	case !a.Agent.ResizeVolume:
		return errors.New("resizing needs the agent's capability RESIZE_VOLUME")
	case by == 0:
		return errors.New("the change in size must be above zero")
	case volume.IsShared():
		return errors.New("a shared volume cannot be resized")
	case volume.kind.msg.ProviderId != nil:
		return errors.New("a volume from a resource provider cannot be resized")
	}
	return nil
}

func (a *acceptance) checkGrow(volume Resource, m *pb.Resource) error {
	addition, err := ResourceFromProto(m)
	if err == nil {
		err = a.checkResize(volume, addition.size.n)
	}
	if err != nil {
		return err
	}
	plain, err := newResource(plainDisk(volume), addition.size)
	if err == nil && !plain.Equal(addition) {
		err = fmt.Errorf("the addition is %v, but must be from the volume's own disk, as in %v", addition, plain)
	}
	return err
}

func (a *acceptance) checkShrink(volume Resource, subtract *pb.Value_Scalar) error {
	by, err := scalarOf(subtract)
	switch {
	case err != nil:
		return fmt.Errorf("subtract: %w", err)
	case by >= volume.size.n:
		return fmt.Errorf("shrinking it by %s would leave nothing", fixed.String(by))
	case volume.kind.msg.Disk.GetSource().GetType() == pb.Resource_DiskInfo_Source_MOUNT:
		return errors.New("a volume on a MOUNT disk cannot shrink")
	}
	return a.checkResize(volume, by)
}
