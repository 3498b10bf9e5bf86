package model

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
)

// A kind is the same for two resources just when they merge.
type kind string

func kindOf(resource *pb.Resource) kind {
	identity, size := identityOf(resource)
	return kind(string(encode(identity)) + size)
}

// indivisible reports whether a resource is counted in copies and never cut.
func indivisible(resource *pb.Resource) bool {
	if resource.GetDisk().GetPersistence() != nil {
		return true
	}
	switch source := resource.GetDisk().GetSource(); source.GetType() {
	case pb.Resource_DiskInfo_Source_MOUNT, pb.Resource_DiskInfo_Source_BLOCK:
		return true
	case pb.Resource_DiskInfo_Source_RAW:
		return source.Id != nil
	default:
		return false
	}
}

// identityOf returns a copy of a resource without all that is not identity. If
// the resource is indivisible, it also returns its size, which then is identity.
func identityOf(resource *pb.Resource) (identity *pb.Resource, size string) {
	if indivisible(resource) {
		value := valueOf(resource)
		size = fmt.Sprintf(" size:%d%v%q", value.number, value.spans, value.items)
	}
	identity = proto.CloneOf(resource)
	identity.Scalar, identity.Ranges, identity.Set = nil, nil, nil
	for _, reservation := range identity.Reservations {
		sortLabels(reservation.Labels)
	}
	if disk := identity.Disk; disk != nil {
		sortLabels(disk.GetSource().GetMetadata())
		disk.Volume = nil
		if disk.Persistence != nil {
			disk.Persistence.Principal = nil
		}
	}
	return identity, size
}

// sortLabels rewrites labels so that equal ones have one spelling: their order
// means nothing, and an absent value is an empty one.
func sortLabels(labels *pb.Labels) {
	for _, label := range labels.GetLabels() {
		label.Value = proto.String(label.GetValue())
	}
	slices.SortFunc(labels.GetLabels(), func(a, b *pb.Label) int {
		return slices.Compare([]string{a.GetKey(), a.GetValue()}, []string{b.GetKey(), b.GetValue()})
	})
}
