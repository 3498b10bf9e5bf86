package mastertest

import (
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
)

// withRole returns a copy of a conversion whose resources are allocated to role.
func withRole(op *pb.Offer_Operation, role string) *pb.Offer_Operation {
	op = proto.CloneOf(op)
	resources := slices.Concat(op.Reserve.GetResources(), op.Unreserve.GetResources(), op.Create.GetVolumes(), op.Destroy.GetVolumes())
	resources = append(resources, op.GrowVolume.GetVolume(), op.GrowVolume.GetAddition(), op.ShrinkVolume.GetVolume())
	for _, resource := range resources {
		if resource != nil {
			resource.AllocationInfo = &pb.Resource_AllocationInfo{Role: &role}
		}
	}
	return op
}
