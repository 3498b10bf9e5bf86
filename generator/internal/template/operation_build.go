package sdk

import pb "github.com/allot/allot/gen/v1"

// ReserveOp returns a RESERVE operation. reserved is the resources as they will
// be, as from [Resources.PushReservation].
func ReserveOp(reserved Resources) *pb.Offer_Operation {
	return &pb.Offer_Operation{Type: pb.Offer_Operation_RESERVE.Enum(), Reserve: &pb.Offer_Operation_Reserve{Resources: reserved.Proto()}}
}

// ReserveFromOp returns a RESERVE operation that moves source to other
// reservations in one step.
func ReserveFromOp(source, reserved Resources) *pb.Offer_Operation {
	op := ReserveOp(reserved)
	op.Reserve.Source = source.Proto()
	return op
}

// UnreserveOp returns an UNRESERVE operation, which pops the last reservation of each resource.
func UnreserveOp(reserved Resources) *pb.Offer_Operation {
	return &pb.Offer_Operation{Type: pb.Offer_Operation_UNRESERVE.Enum(), Unreserve: &pb.Offer_Operation_Unreserve{Resources: reserved.Proto()}}
}

// CreateOp returns a CREATE operation for persistent volumes, as from [Builder.Volume].
func CreateOp(volumes ...Resource) *pb.Offer_Operation {
	return &pb.Offer_Operation{Type: pb.Offer_Operation_CREATE.Enum(), Create: &pb.Offer_Operation_Create{Volumes: protos(volumes)}}
}

// DestroyOp returns a DESTROY operation for persistent volumes.
func DestroyOp(volumes ...Resource) *pb.Offer_Operation {
	return &pb.Offer_Operation{Type: pb.Offer_Operation_DESTROY.Enum(), Destroy: &pb.Offer_Operation_Destroy{Volumes: protos(volumes)}}
}

// GrowVolumeOp returns a GROW_VOLUME operation, which adds the given megabytes
// from the disk that volume was made of.
func GrowVolumeOp(volume Resource, by float64) *pb.Offer_Operation {
	addition := plainDisk(volume)
	addition.Scalar = &pb.Value_Scalar{Value: &by}
	return &pb.Offer_Operation{
		Type:       pb.Offer_Operation_GROW_VOLUME.Enum(),
		GrowVolume: &pb.Offer_Operation_GrowVolume{Volume: volume.Proto(), Addition: addition},
	}
}

// ShrinkVolumeOp returns a SHRINK_VOLUME operation, which frees the given megabytes.
func ShrinkVolumeOp(volume Resource, by float64) *pb.Offer_Operation {
	return &pb.Offer_Operation{
		Type:         pb.Offer_Operation_SHRINK_VOLUME.Enum(),
		ShrinkVolume: &pb.Offer_Operation_ShrinkVolume{Volume: volume.Proto(), Subtract: &pb.Value_Scalar{Value: &by}},
	}
}

func protos(resources []Resource) []*pb.Resource {
	messages := make([]*pb.Resource, len(resources))
	for i, r := range resources {
		messages[i] = r.Proto()
	}
	return messages
}

// plainDisk returns the metadata of the disk that volume was made of.
func plainDisk(volume Resource) *pb.Resource {
	m := volume.meta().message()
	m.Shared = nil
	if m.GetDisk().GetSource() == nil {
		m.Disk = nil
	} else {
		m.Disk.Persistence, m.Disk.Volume = nil, nil
	}
	return m
}
