package sdk

import (
	"bytes"
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	roles "github.com/allot/allot/internal/value/role"
)

// StaticReservation describes a reservation made by an agent's configuration.
func StaticReservation(role string) *pb.Resource_ReservationInfo {
	return &pb.Resource_ReservationInfo{Type: pb.Resource_ReservationInfo_STATIC.Enum(), Role: &role}
}

// DynamicReservation describes a reservation made by an operation. An empty
// principal is left unset.
func DynamicReservation(role, principal string, labels ...*pb.Label) *pb.Resource_ReservationInfo {
	r := &pb.Resource_ReservationInfo{Type: pb.Resource_ReservationInfo_DYNAMIC.Enum(), Role: &role, Principal: unlessEmpty(principal)}
	if len(labels) > 0 {
		r.Labels = proto.CloneOf(&pb.Labels{Labels: labels})
	}
	return r
}

// Label returns a label for [DynamicReservation]. An empty value is left unset.
func Label(key, value string) *pb.Label { return &pb.Label{Key: &key, Value: unlessEmpty(value)} }

func unlessEmpty(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}

// CommonReservations returns a copy of the reservations that a's and b's stacks
// both begin with.
func CommonReservations(a, b Resource) []*pb.Resource_ReservationInfo {
	stack, other := a.Reservations(), b.meta().msg.Reservations
	common := 0
	for common < min(len(stack), len(other)) && equalReservations(stack[common], other[common]) {
		common++
	}
	return stack[:common]
}

func equalReservations(a, b *pb.Resource_ReservationInfo) bool {
	return bytes.Equal(appendResourceReservationInfoKey(nil, a, false), appendResourceReservationInfoKey(nil, b, false))
}

// PushReservation returns r with one more reservation on every resource. It is
// an error if that makes any invalid: one that is reserved already needs a
// dynamic reservation for a role below its own.
func (r Resources) PushReservation(reservation *pb.Resource_ReservationInfo) (Resources, error) {
	return r.rewrite("push a reservation on", func(m *pb.Resource) error {
		m.Reservations = append(m.Reservations, reservation)
		return nil
	})
}

// PopReservation returns r without the last reservation of each resource. It
// is an error if any is unreserved.
func (r Resources) PopReservation() (Resources, error) {
	return r.rewrite("pop a reservation off", func(m *pb.Resource) error {
		if len(m.Reservations) == 0 {
			return errors.New("it is not reserved")
		}
		m.Reservations = m.Reservations[:len(m.Reservations)-1]
		return nil
	})
}

// ToUnreserved returns r without any reservations.
func (r Resources) ToUnreserved() Resources {
	// Nothing valid needs a reservation, so this cannot fail.
	unreserved, _ := r.rewrite("unreserve", func(m *pb.Resource) error {
		m.Reservations = nil
		return nil
	})
	return unreserved
}

// rewrite edits the metadata of every resource, and merges what becomes one
// kind. An edit must not change what is divisible. On failure it returns r.
func (r Resources) rewrite(verb string, edit func(*pb.Resource) error) (Resources, error) {
	entries := make([]entry, len(r.base))
	for i, e := range r.entries() {
		m := e.kind.message()
		err := edit(m)
		if err == nil {
			entries[i].value = e.value
			entries[i].kind, err = kindOf(m, e.kind.size)
		}
		if err != nil {
			return r, fmt.Errorf("%s %v: %w", verb, e.resource(), err)
		}
	}
	return collect(entries), nil
}

// Allocate returns r with every resource allocated to role, as in an offer to
// that role. It fails only if role is not a valid role.
func (r Resources) Allocate(role string) (Resources, error) {
	if err := roles.Validate(role); err != nil {
		return r, fmt.Errorf("allocate: %w", err)
	}
	return r.allocated(&pb.Resource_AllocationInfo{Role: &role}), nil
}

// AllocateLike returns r allocated to the role that model is allocated to, or to
// none if model is empty or has none. It is several times quicker than
// [Resources.Allocate] for the kinds of resource that model has too, which suits
// making many offers to one role. If model has several roles, each resource gets one of them.
func (r Resources) AllocateLike(model Resources) Resources {
	if model.IsEmpty() {
		return r.Unallocate()
	}
	examples := model.base[:min(len(model.base), scanLimit)]
	entries := make([]entry, len(r.base))
	for i := range entries {
		e := r.at(i)
		e.kind = e.kind.allocatedLike(examples)
		entries[i] = e
	}
	if isStrictlySorted(entries) {
		return Resources{base: entries}
	}
	return collect(entries)
}

// allocatedLike returns k as the examples have it, or else with the first one's allocation.
func (k *kind) allocatedLike(examples []entry) *kind {
	for i := range examples {
		if examples[i].kind.unallocated == k.unallocated {
			return examples[i].kind
		}
	}
	return k.allocated(examples[0].kind.allocation)
}

// Unallocate returns r without allocation roles. An agent's total has none, so
// clear them before subtracting what its tasks hold.
func (r Resources) Unallocate() Resources { return r.allocated(nil) }

func (r Resources) allocated(info *pb.Resource_AllocationInfo) Resources {
	entries := make([]entry, len(r.base))
	for i, e := range r.entries() {
		entries[i] = entry{e.kind.allocated(info), e.value}
	}
	return coalesce(entries) // They are still sorted, since allocation sorts last.
}
