package model

import (
	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
)

// edited returns b with change made to every kind. Kinds for which it returns
// false are left out.
func (b Bag) edited(change func(*pb.Resource) bool) Bag {
	var out Bag
	for _, h := range b.byKind {
		if h.example = proto.CloneOf(h.example); change(h.example) {
			out = out.Add(Bag{map[string]holding{kindOf(h.example): h}})
		}
	}
	return out
}

// Allocate returns b allocated to role, or to none if role is empty.
func (b Bag) Allocate(role string) Bag {
	return b.edited(func(r *pb.Resource) bool {
		if r.AllocationInfo = nil; role != "" {
			r.AllocationInfo = &pb.Resource_AllocationInfo{Role: &role}
		}
		return true
	})
}

// ToUnreserved returns b without reservations.
func (b Bag) ToUnreserved() Bag {
	return b.edited(func(r *pb.Resource) bool { r.Reservations = nil; return true })
}

func (b Bag) popped() Bag {
	return b.edited(func(r *pb.Resource) bool { r.Reservations = r.Reservations[:len(r.Reservations)-1]; return true })
}

// Apply returns b after a well-formed operation of either version on one
// volume, or on any resources, and whether it applies.
func (b Bag) Apply(operation proto.Message) (Bag, bool) {
	op := cross(operation, &pb.Offer_Operation{})
	consumed, given, ok := conversion(op)
	rest := b.Sub(consumed)
	after := rest.Add(given)
	ok = ok && b.Contains(consumed) && (op.Destroy == nil || !rest.Contains(consumed))
	before, now := b.Quantities(), after.Quantities()
	for name := range before {
		ok = ok && before[name] == now[name]
	}
	if !ok {
		return b, false
	}
	return after, true
}

func conversion(op *pb.Offer_Operation) (consumed, given Bag, ok bool) {
	switch op.GetType() {
	case pb.Offer_Operation_RESERVE:
		return Of(op.Reserve.Resources...).popped(), Of(op.Reserve.Resources...), true
	case pb.Offer_Operation_UNRESERVE:
		return Of(op.Unreserve.Resources...), Of(op.Unreserve.Resources...).popped(), true
	case pb.Offer_Operation_CREATE:
		return Of(plain(op.Create.Volumes[0])), Of(op.Create.Volumes[0]), true
	case pb.Offer_Operation_DESTROY:
		return Of(op.Destroy.Volumes[0]), Of(plain(op.Destroy.Volumes[0])), true
	case pb.Offer_Operation_GROW_VOLUME:
		v, more := op.GrowVolume.Volume, op.GrowVolume.Addition
		return Of(v, more), Of(sized(v, v.Scalar.GetValue()+more.Scalar.GetValue())), true
	default:
		v, less := op.ShrinkVolume.Volume, op.ShrinkVolume.Subtract.GetValue()
		left := v.Scalar.GetValue() - less
		return Of(v), Of(sized(v, max(left, 0)), sized(plain(v), less)), left >= 0
	}
}

func plain(volume *pb.Resource) *pb.Resource {
	r := proto.CloneOf(volume)
	if r.Shared, r.Disk = nil, nil; volume.Disk.Source != nil {
		r.Disk = &pb.Resource_DiskInfo{Source: volume.Disk.Source}
	}
	return r
}

func sized(r *pb.Resource, amount float64) *pb.Resource {
	r = proto.CloneOf(r)
	r.Scalar.Value = &amount
	return r
}
