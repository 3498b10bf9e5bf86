package sdk

import (
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/value/role"
)

// A Format is one of the three ways in which a message can spell reservations.
// Everything here reads all three and writes [CurrentFormat].
type Format int

const (
	// CurrentFormat uses the field reservations. It is for frameworks with the
	// RESERVATION_REFINEMENT capability.
	CurrentFormat Format = iota
	// LegacyFormat uses the fields role and reservation, as Mesos did before
	// 1.4. It cannot hold a stack of reservations.
	LegacyFormat
	// EndpointFormat uses both where it can, as Mesos's HTTP endpoints do.
	EndpointFormat
)

// ConvertFormat returns a copy of m in which every resource, however deep it
// lies, is in the given format. m may itself be a resource. Nothing else
// changes, and nothing merges. It is an error if a resource is invalid or the
// format cannot hold it.
func ConvertFormat[M proto.Message](m M, format Format) (M, error) {
	var none M
	if format < CurrentFormat || format > EndpointFormat {
		return none, fmt.Errorf("convert format: there is no format %d", format)
	}
	if isNil(m) {
		return none, fmt.Errorf("convert format: %w", errNilMessage)
	}
	m = proto.CloneOf(m)
	err := protorange.Range(m.ProtoReflect(), func(v protopath.Values) error {
		resource := resourceAt(v)
		if resource == nil {
			return nil
		}
		if err := convertResource(resource, format); err != nil {
			return fmt.Errorf("convert format: %s%v: %w", m.ProtoReflect().Descriptor().Name(), v.Path[1:], err)
		}
		return nil
	})
	if err != nil {
		return none, err
	}
	return m, nil
}

// resourceAt returns the value at the end of a path, if it is a resource.
func resourceAt(v protopath.Values) *pb.Resource {
	m, ok := v.Index(-1).Value.Interface().(protoreflect.Message)
	if !ok {
		return nil
	}
	resource, _ := m.Interface().(*pb.Resource)
	return resource
}

func convertResource(m *pb.Resource, format Format) error {
	r, err := ResourceFromProto(m)
	if err != nil {
		return err
	}
	toCurrentFormat(m)
	if format == CurrentFormat || format == EndpointFormat && len(m.Reservations) > 1 {
		return nil
	}
	if len(m.Reservations) > 1 {
		return fmt.Errorf("the legacy format cannot hold the stack of reservations on %v", r)
	}
	m.Role = proto.String(r.ReservationRole())
	for _, only := range m.Reservations {
		if only.GetType() == pb.Resource_ReservationInfo_DYNAMIC {
			m.Reservation = proto.CloneOf(only)
			m.Reservation.Type, m.Reservation.Role = nil, nil
		} else if format == LegacyFormat && (only.Principal != nil || only.Labels != nil) {
			return fmt.Errorf("the legacy format cannot hold the principal or labels of the static reservation on %v", r)
		}
	}
	if format == LegacyFormat {
		m.Reservations = nil
	}
	return nil
}

// toCurrentFormat rewrites a valid resource in place.
func toCurrentFormat(m *pb.Resource) {
	if len(m.Reservations) == 0 && m.GetRole() != role.Any {
		only := StaticReservation(m.GetRole())
		if m.Reservation != nil {
			only = m.Reservation
			only.Type, only.Role = pb.Resource_ReservationInfo_DYNAMIC.Enum(), m.Role
		}
		m.Reservations = []*pb.Resource_ReservationInfo{only}
	}
	m.Role, m.Reservation = nil, nil
}
