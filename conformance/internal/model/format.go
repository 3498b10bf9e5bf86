package model

import (
	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
)

const (
	static  = pb.Resource_ReservationInfo_STATIC
	dynamic = pb.Resource_ReservationInfo_DYNAMIC
)

// toCurrentFormat moves a resource's legacy reservation, if any, to its stack.
func toCurrentFormat(resource *pb.Resource) {
	if len(resource.Reservations) == 0 && resource.GetRole() != "*" {
		only := &pb.Resource_ReservationInfo{Type: static.Enum(), Role: resource.Role}
		if legacy := resource.Reservation; legacy != nil {
			only.Type = dynamic.Enum()
			only.Principal, only.Labels = legacy.Principal, legacy.Labels
		}
		resource.Reservations = append(resource.Reservations, only)
	}
	resource.Role, resource.Reservation = nil, nil
}

// Formats returns a valid resource in each of the three reservation formats.
// The legacy format cannot hold a stack of two or more, and is then nil.
func Formats(resource *pb.Resource) (current, endpoint, legacy *pb.Resource) {
	current = proto.CloneOf(resource)
	toCurrentFormat(current)
	endpoint = proto.CloneOf(current)
	if len(current.Reservations) > 1 {
		return current, endpoint, nil
	}
	endpoint.Role = proto.String(reservationRole(current))
	if only := lastReservation(endpoint); only.GetType() == dynamic {
		endpoint.Reservation = &pb.Resource_ReservationInfo{Principal: only.Principal, Labels: proto.CloneOf(only.Labels)}
	}
	legacy = proto.CloneOf(endpoint)
	legacy.Reservations = nil
	return current, endpoint, legacy
}

// SameFormat reports whether two resources spell their reservations in the same fields.
func SameFormat(a, b *pb.Resource) bool {
	return (a.Role == nil) == (b.Role == nil) &&
		(a.Reservation == nil) == (b.Reservation == nil) &&
		len(a.Reservations) == len(b.Reservations)
}

// lastReservation returns the top of a resource's stack, or nil.
func lastReservation(resource *pb.Resource) *pb.Resource_ReservationInfo {
	stack := resource.GetReservations()
	if len(stack) == 0 {
		return nil
	}
	return stack[len(stack)-1]
}

// reservationRole returns the role of a resource in the current format, or "*".
func reservationRole(resource *pb.Resource) string {
	if last := lastReservation(resource); last != nil {
		return last.GetRole()
	}
	return "*"
}
