package model

import (
	"maps"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
)

// A conversion is one step of an operation.
type conversion struct {
	consumed, given Bag
	impossible      bool // No holdings could make the step succeed.
}

// Apply returns b after a well-formed operation of either version, and whether
// it applies. If it does not, b is returned as it was.
func (b Bag) Apply(operation proto.Message) (Bag, bool) {
	op := asV1(operation, &pb.Offer_Operation{})
	held := b
	for _, step := range conversions(op) {
		if step.impossible || !held.Contains(step.consumed) {
			return b, false
		}
		rest := held.Sub(step.consumed)
		if op.GetType() == pb.Offer_Operation_DESTROY && rest.Contains(step.consumed) {
			return b, false
		}
		held = rest.Add(step.given)
		if !maps.Equal(b.Quantities(), held.Quantities()) {
			return b, false
		}
	}
	return held, true
}

func conversions(op *pb.Offer_Operation) []conversion {
	switch op.GetType() {
	case pb.Offer_Operation_RESERVE:
		return []conversion{reserve(op.Reserve)}
	case pb.Offer_Operation_UNRESERVE:
		return forEach(op.Unreserve.Resources, unreserve)
	case pb.Offer_Operation_CREATE:
		return forEach(op.Create.Volumes, create)
	case pb.Offer_Operation_DESTROY:
		return forEach(op.Destroy.Volumes, destroy)
	case pb.Offer_Operation_GROW_VOLUME:
		return []conversion{growVolume(op.GrowVolume)}
	case pb.Offer_Operation_SHRINK_VOLUME:
		return []conversion{shrinkVolume(op.ShrinkVolume)}
	default:
		return []conversion{{impossible: true}}
	}
}

func forEach(resources []*pb.Resource, convert func(*pb.Resource) conversion) []conversion {
	var steps []conversion
	for _, resource := range resources {
		steps = append(steps, convert(resource))
	}
	return steps
}

func reserve(op *pb.Offer_Operation_Reserve) conversion {
	reserved := Of(op.Resources...)
	if len(op.Source) > 0 {
		return conversion{consumed: Of(op.Source...), given: reserved}
	}
	popped, allReserved := reserved.Pop()
	return conversion{consumed: popped, given: reserved, impossible: !allReserved}
}

func unreserve(resource *pb.Resource) conversion {
	popped, reserved := Of(resource).Pop()
	return conversion{consumed: Of(resource), given: popped, impossible: !reserved}
}

func create(volume *pb.Resource) conversion {
	return conversion{consumed: Of(PlainDisk(volume)), given: Of(volume)}
}

func destroy(volume *pb.Resource) conversion {
	return conversion{consumed: Of(volume), given: Of(PlainDisk(volume))}
}

func growVolume(op *pb.Offer_Operation_GrowVolume) conversion {
	larger := sized(op.Volume, valueOf(op.Volume).number+valueOf(op.Addition).number)
	return conversion{consumed: Of(op.Volume, op.Addition), given: Of(larger)}
}

func shrinkVolume(op *pb.Offer_Operation_ShrinkVolume) conversion {
	freed := Thousandths(op.Subtract.GetValue())
	left := valueOf(op.Volume).number - freed
	if left < 0 {
		return conversion{impossible: true}
	}
	return conversion{consumed: Of(op.Volume), given: Of(sized(op.Volume, left), sized(PlainDisk(op.Volume), freed))}
}

// PlainDisk returns the disk that a volume is made from. It keeps its source.
func PlainDisk(volume *pb.Resource) *pb.Resource {
	disk := proto.CloneOf(volume)
	disk.Shared = nil
	source := disk.GetDisk().GetSource()
	disk.Disk = nil
	if source != nil {
		disk.Disk = &pb.Resource_DiskInfo{Source: source}
	}
	return disk
}
