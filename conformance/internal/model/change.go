package model

import (
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
)

// Filter returns the kinds that keep accepts. It sees each in the current format.
func (b Bag) Filter(keep func(*pb.Resource) bool) Bag {
	kept := Bag{map[kind]holding{}}
	for key, held := range b.byKind {
		if keep(held.example) {
			kept.put(key, held)
		}
	}
	return kept
}

// Selections are the tests that pick part of a bag, by the names that recorded
// cases use. Some of them take a role, and the others ignore it.
var Selections = map[string]func(resource *pb.Resource, role string) bool{
	"reserved":             func(r *pb.Resource, _ string) bool { return len(r.Reservations) > 0 },
	"unreserved":           func(r *pb.Resource, _ string) bool { return len(r.Reservations) == 0 },
	"shared":               func(r *pb.Resource, _ string) bool { return r.Shared != nil },
	"non_shared":           func(r *pb.Resource, _ string) bool { return r.Shared == nil },
	"revocable":            func(r *pb.Resource, _ string) bool { return r.Revocable != nil },
	"non_revocable":        func(r *pb.Resource, _ string) bool { return r.Revocable == nil },
	"scalars":              func(r *pb.Resource, _ string) bool { return r.GetType() == pb.Value_SCALAR },
	"persistent_volumes":   func(r *pb.Resource, _ string) bool { return r.GetDisk().GetPersistence() != nil },
	"reserved_to":          func(r *pb.Resource, role string) bool { return reservationRole(r) == role },
	"reserved_to_subtree":  func(r *pb.Resource, role string) bool { return atOrBelow(reservationRole(r), role) },
	"allocated_to_subtree": func(r *pb.Resource, role string) bool { return atOrBelow(r.GetAllocationInfo().GetRole(), role) },
	"allocatable_to": func(r *pb.Resource, role string) bool {
		return len(r.Reservations) == 0 || atOrBelow(role, reservationRole(r))
	},
}

func atOrBelow(role, ancestor string) bool { return strings.HasPrefix(role+"/", ancestor+"/") }

// edited returns b with change made to every kind. Kinds that become one merge.
func (b Bag) edited(change func(*pb.Resource)) Bag {
	result := Bag{map[kind]holding{}}
	for _, held := range b.byKind {
		held.example = proto.CloneOf(held.example)
		change(held.example)
		result.put(kindOf(held.example), held)
	}
	return result
}

// Allocate returns b allocated to role, or to none if role is empty.
func (b Bag) Allocate(role string) Bag {
	return b.edited(func(resource *pb.Resource) {
		resource.AllocationInfo = nil
		if role != "" {
			resource.AllocationInfo = &pb.Resource_AllocationInfo{Role: &role}
		}
	})
}

// ToUnreserved returns b without reservations.
func (b Bag) ToUnreserved() Bag {
	return b.edited(func(resource *pb.Resource) { resource.Reservations = nil })
}

// Push returns b with one more reservation on every stack, and whether all the stacks are valid.
func (b Bag) Push(reservation *pb.Resource_ReservationInfo) (Bag, bool) {
	valid := true
	pushed := b.edited(func(resource *pb.Resource) {
		resource.Reservations = append(resource.Reservations, reservation)
		valid = valid && validateStack(resource.Reservations) == nil
	})
	return pushed, valid
}

// Pop returns b without the last reservation of every stack, and whether every kind had one.
func (b Bag) Pop() (Bag, bool) {
	allReserved := true
	popped := b.edited(func(resource *pb.Resource) {
		if len(resource.Reservations) == 0 {
			allReserved = false
			return
		}
		resource.Reservations = resource.Reservations[:len(resource.Reservations)-1]
	})
	return popped, allReserved
}

// Shrink cuts a scalar resource down to target, and reports whether that can be done.
func Shrink(resource *pb.Resource, target float64) (*pb.Resource, bool) {
	if valueOf(resource).number <= Thousandths(target) {
		return resource, true
	}
	return sized(resource, Thousandths(target)), !indivisible(resource)
}

// sized returns a copy of a resource that holds so many thousandths.
func sized(resource *pb.Resource, thousandths int64) *pb.Resource {
	resource = proto.CloneOf(resource)
	resource.Scalar = &pb.Value_Scalar{Value: proto.Float64(float64(thousandths) / 1000)}
	return resource
}

// Scalars returns the kinds whose value is a number.
func (b Bag) Scalars() Bag {
	return b.Filter(func(resource *pb.Resource) bool { return resource.GetType() == pb.Value_SCALAR })
}
