package model

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
)

// current moves r's legacy reservation, if any, to its stack.
func current(r *pb.Resource) *pb.Resource {
	if len(r.Reservations) == 0 && r.GetRole() != "*" {
		only := &pb.Resource_ReservationInfo{Type: pb.Resource_ReservationInfo_STATIC.Enum(), Role: r.Role}
		if old := r.Reservation; old != nil {
			only.Type, only.Principal, only.Labels = pb.Resource_ReservationInfo_DYNAMIC.Enum(), old.Principal, old.Labels
		}
		r.Reservations = append(r.Reservations, only)
	}
	r.Role, r.Reservation = nil, nil
	return r
}

func indivisible(r *pb.Resource) bool {
	source := r.GetDisk().GetSource()
	return r.GetDisk().GetPersistence() != nil ||
		slices.Contains([]string{"MOUNT", "BLOCK"}, source.GetType().String()) ||
		source.GetType().String() == "RAW" && source.Id != nil
}

// kindOf prints what is left of r without all that is not identity.
func kindOf(r *pb.Resource) string {
	size := ""
	if v := valueOf(r); indivisible(r) {
		size = fmt.Sprintf(" size:%d%v%q", v.number, v.spans, v.items)
	}
	r = proto.CloneOf(r)
	r.Scalar, r.Ranges, r.Set = nil, nil, nil
	for _, reservation := range r.Reservations {
		sortLabels(reservation.Labels)
	}
	sortLabels(r.GetDisk().GetSource().GetMetadata())
	if r.Disk != nil {
		if r.Disk.Volume = nil; r.Disk.Persistence != nil {
			r.Disk.Persistence.Principal = nil
		}
	}
	text, err := prototext.MarshalOptions{AllowPartial: true}.Marshal(r)
	if err != nil {
		panic(err)
	}
	return string(text) + size
}

func sortLabels(labels *pb.Labels) {
	for _, l := range labels.GetLabels() {
		l.Value = proto.String(l.GetValue())
	}
	slices.SortFunc(labels.GetLabels(), func(a, b *pb.Label) int {
		return slices.Compare([]string{a.GetKey(), a.GetValue()}, []string{b.GetKey(), b.GetValue()})
	})
}
