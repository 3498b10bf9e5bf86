package sdk

import (
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/value/fixed"
	"github.com/allot/allot/internal/value/spans"
)

// A Resource is one valid resource: a name, an amount, and metadata such as
// reservations. Its amount may be zero. Compare with [Resource.Equal], which
// go-cmp also uses. [reflect.DeepEqual] looks at storage, which can differ between
// equal values.
//
// The zero Resource is empty and has no name. [Of] leaves it out.
type Resource struct {
	_    [0]func() // It forbids ==, which would compare pointers.
	kind *kind     // It is nil in the zero Resource.
	size value
}

// A Span is the whole numbers from Begin to End, both included.
type Span struct{ Begin, End uint64 }

// noKind stands in for the zero Resource's kind, and for that of a bare value.
var noKind = &kind{most: fixed.Max, metadata: &metadata{role: "*", msg: &pb.Resource{}}}

func (r Resource) meta() *kind {
	if r.kind == nil {
		return noKind
	}
	return r.kind
}

// ResourceFromProto validates and copies a message in any reservation format.
// The error wraps [ErrInvalid].
func ResourceFromProto(m *pb.Resource) (Resource, error) {
	if m == nil {
		return Resource{}, fmt.Errorf("%w: %w", ErrInvalid, errNilMessage)
	}
	v, err := valueOf(m)
	if err != nil {
		return Resource{}, invalid(m.GetName(), err)
	}
	return newResource(m, v)
}

// newResource joins m's metadata to a value of m's type.
func newResource(m *pb.Resource, v value) (Resource, error) {
	k, err := kindOf(m, v)
	if err != nil {
		return Resource{}, err
	}
	return Resource{kind: k, size: v}, nil
}

// Proto returns r as a new message in the current reservation format, or nil
// for the zero Resource. A double holds thousandths exactly up to about 10^12;
// a larger scalar becomes the nearest valid double.
func (r Resource) Proto() *pb.Resource {
	if r.kind == nil {
		return nil
	}
	m := r.kind.message()
	r.size.store(m)
	return m
}

// Name returns the name, such as "cpus".
func (r Resource) Name() string { return r.meta().name }

// Type returns SCALAR, RANGES or SET.
func (r Resource) Type() pb.Value_Type { return r.meta().valueType }

// Amount returns a scalar's value, or how many members ranges or a set have.
func (r Resource) Amount() float64 { return fixed.Float(r.size.quantity()) }

// Thousandths returns [Resource.Amount] exactly: 1500 for 1.5.
func (r Resource) Thousandths() int64 { return r.size.quantity() }

// Spans returns the value of a RANGES resource, merged and in rising order.
func (r Resource) Spans() []Span { return publicSpans(r.size.spans()) }

func publicSpans(internal []spans.Span) []Span {
	var list []Span
	for _, s := range internal {
		list = append(list, Span(s))
	}
	return list
}

// Items returns the value of a SET resource, sorted.
func (r Resource) Items() []string { return slices.Clone(r.size.items()) }

// ReservationRole returns the last reservation's role, or "*" if r is unreserved.
func (r Resource) ReservationRole() string { return r.meta().role }

// Reservations returns a copy of the reservation stack, from the first made to the last.
func (r Resource) Reservations() []*pb.Resource_ReservationInfo {
	return proto.CloneOf(r.meta().msg).Reservations
}

// AllocationRole returns the role that r is offered to or held by, or "" if none.
func (r Resource) AllocationRole() string { return r.meta().allocation.GetRole() }

// Disk returns a copy of r's source, persistence and volume, or nil if it has none.
func (r Resource) Disk() *pb.Resource_DiskInfo { return proto.CloneOf(r.meta().msg.Disk) }

// VolumeID returns the id of a persistent volume, or "" if r is none.
func (r Resource) VolumeID() string { return r.meta().msg.GetDisk().GetPersistence().GetId() }

// ContainerPath returns where a task mounts a volume, or "" if r does not say.
func (r Resource) ContainerPath() string { return r.meta().mount().GetContainerPath() }

// IsReadOnly reports whether r is a volume that a task mounts only to read.
func (r Resource) IsReadOnly() bool {
	mount := r.meta().mount()
	return mount != nil && mount.GetMode() == pb.Volume_RO
}

// IsEmpty reports whether the amount is zero.
func (r Resource) IsEmpty() bool { return r.size.isEmpty() }

// IsReserved reports whether r has a reservation.
func (r Resource) IsReserved() bool { return r.meta().isReserved() }

// IsAllocatableTo reports whether r is unreserved, or reserved for role or an ancestor of it.
func (r Resource) IsAllocatableTo(role string) bool { return r.meta().allocatableTo(role) }

// IsRevocable reports whether r may be taken back while in use.
func (r Resource) IsRevocable() bool { return r.meta().isRevocable() }

// IsPersistentVolume reports whether r is a persistent volume, shared or not.
func (r Resource) IsPersistentVolume() bool { return r.meta().isVolume() }

// IsShared reports whether r is a volume that several tasks may use at once.
func (r Resource) IsShared() bool { return r.meta().isShared() }

// IsDivisible reports whether a part of r can be taken. It cannot from a
// persistent volume, a MOUNT or BLOCK disk, or a RAW disk with an id.
func (r Resource) IsDivisible() bool { return !r.meta().indivisible }

// Equal reports whether r and o have the same identity and amount. How a volume
// is mounted, and who created it, do not count.
func (r Resource) Equal(o Resource) bool { return r.meta().same(o.meta()) && r.size.equal(o.size) }

// Shrink returns r cut down to at most target. It is an error if r is not a
// scalar, or is larger than target and not divisible.
func (r Resource) Shrink(target float64) (Resource, error) {
	n, err := thousandths(target)
	switch {
	case err != nil:
	case r.Type() != pb.Value_SCALAR:
		err = errors.New("it is not a scalar")
	case r.size.n <= n:
		return r, nil
	case r.IsDivisible():
		return Resource{kind: r.kind, size: value{n: n}}, nil
	default:
		err = errors.New("it cannot be divided")
	}
	return Resource{}, fmt.Errorf("shrink %v to %v: %w", r, target, err)
}

// entry returns one copy of r. It is empty if r is.
func (r Resource) entry() entry {
	if r.IsEmpty() || !r.kind.indivisible {
		return entry{r.kind, r.size}
	}
	return entry{r.kind, value{n: 1}}
}
