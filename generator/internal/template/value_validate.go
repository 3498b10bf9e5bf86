package sdk

import (
	"bytes"
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/value/role"
)

// validateMetadata checks all of m but its value.
func validateMetadata(m *pb.Resource) error {
	if m.GetName() == "" {
		return errors.New("it has no name")
	}
	if err := validateDisk(m); err != nil {
		return err
	}
	if err := validateStack(m.Reservations); err != nil {
		return err
	}
	if err := validateLegacy(m); err != nil {
		return err
	}
	return proto.CheckInitialized(m)
}

func validateDisk(m *pb.Resource) error {
	if m.Disk != nil && m.GetName() != "disk" {
		return errors.New(`only "disk" may have a source or be a volume`)
	}
	if m.Shared != nil && m.GetDisk().GetPersistence() == nil {
		return errors.New("only a persistent volume may be shared")
	}
	source := m.GetDisk().GetSource()
	if source == nil {
		return nil
	}
	switch t := source.GetType(); t {
	case pb.Resource_DiskInfo_Source_PATH, pb.Resource_DiskInfo_Source_MOUNT:
	case pb.Resource_DiskInfo_Source_BLOCK, pb.Resource_DiskInfo_Source_RAW:
		if source.Path != nil || source.Mount != nil {
			return fmt.Errorf("a %v disk may have neither path nor mount", t)
		}
	default:
		return fmt.Errorf("the source's type is %v, not PATH, MOUNT, BLOCK or RAW", t)
	}
	return nil
}

func validateStack(stack []*pb.Resource_ReservationInfo) error {
	for i, r := range stack {
		name := r.GetRole()
		if err := role.Validate(name); err != nil {
			return err
		}
		dynamic := r.GetType() == pb.Resource_ReservationInfo_DYNAMIC
		switch {
		case !dynamic && r.GetType() != pb.Resource_ReservationInfo_STATIC:
			return fmt.Errorf("the reservation for %q is neither STATIC nor DYNAMIC", name)
		case name == role.Any:
			return errors.New(`nothing can be reserved for the role "*"`)
		case i > 0 && !dynamic:
			return fmt.Errorf("the reservation for %q refines another, so it must be DYNAMIC", name)
		case i > 0 && !role.Below(name, stack[i-1].GetRole()):
			return fmt.Errorf("role %q is not below %q, whose reservation it refines", name, stack[i-1].GetRole())
		}
	}
	return nil
}

// validateLegacy checks the fields role and reservation, alone or beside a stack.
func validateLegacy(m *pb.Resource) error {
	old := m.Reservation
	switch {
	case m.Role == nil && old == nil:
		return nil
	case len(m.Reservations) > 1:
		return errors.New("role and reservation cannot stand beside a stack of reservations")
	case len(m.Reservations) == 1:
		return validateEndpoint(m, m.Reservations[0])
	case old != nil && (old.Type != nil || old.Role != nil):
		return errors.New("the legacy field reservation holds only a principal and labels")
	case old != nil && m.GetRole() == role.Any:
		return errors.New(`a dynamic reservation needs a role other than "*"`)
	}
	return role.Validate(m.GetRole())
}

// validateEndpoint checks that the legacy fields say the same as the one reservation.
func validateEndpoint(m *pb.Resource, current *pb.Resource_ReservationInfo) error {
	old := m.Reservation
	switch {
	case m.Role != nil && m.GetRole() != current.GetRole():
		return fmt.Errorf("role is %.80q but reservations has %q", m.GetRole(), current.GetRole())
	case current.GetType() == pb.Resource_ReservationInfo_STATIC:
		if old != nil {
			return errors.New("the legacy field reservation cannot stand beside a STATIC reservation")
		}
	case m.Role == nil || old == nil:
		return errors.New("beside a DYNAMIC reservation, role and reservation go both or neither")
	case old.GetPrincipal() != current.GetPrincipal() || !sameLabels(old.Labels, current.Labels):
		return errors.New("reservation and reservations differ in principal or labels")
	}
	return nil
}

// sameLabels counts absent labels as empty.
func sameLabels(a, b *pb.Labels) bool {
	return bytes.Equal(appendLabelsKey(nil, canonicalLabels(a), false), appendLabelsKey(nil, canonicalLabels(b), false))
}

// CheckAgentFlag reports why an agent would refuse r as its --resources flag:
// a persistent volume, something revocable or dynamically reserved, or one
// name with two types of value.
func (r Resources) CheckAgentFlag() error {
	for i, e := range r.entries() {
		var cause string
		k := e.kind
		switch {
		case k.isVolume():
			cause = "is a persistent volume"
		case k.isRevocable():
			cause = "is revocable"
		case e.resource().IsDynamicallyReserved():
			cause = "is dynamically reserved"
		case i > 0 && r.base[i-1].kind.name == k.name && r.base[i-1].kind.valueType != k.valueType:
			cause = "shares its name with a resource of another type"
		default:
			continue
		}
		return fmt.Errorf("an agent's flag cannot hold %v, which %s", e.resource(), cause)
	}
	return nil
}
