package suite

// Valid resources that no cluster would hold: every optional field present,
// absent or empty, text made of the log form's own delimiters, and amounts at
// the edges of their types.

import (
	"math"
	"slices"
	"strings"

	"pgregory.net/rapid"

	pb "github.com/allot/allot/gen/v1"
)

var (
	wildPieces = append(strings.Split(`a b é ; : , ( ) [ ] { } < > " \ / * - MOUNT PATH REV <none> allocated: :ro <path`, " "),
		" ", "\n", "\x00", "\x1b[31m", "\u00a0", "\u202e", "\ufeff", "\ufffd")
	wildText = rapid.Map(rapid.SliceOfN(rapid.SampledFrom(wildPieces), 0, 3), func(parts []string) string { return strings.Join(parts, "") })
	wildName = rapid.Map(wildText, func(s string) string { return orElse(s, "n") })
	wildRole = rapid.Map(wildText, func(s string) string {
		return "r" + strings.NewReplacer(" ", "", "\n", "", "/", "").Replace(s)
	})
	wildOptional = rapid.Ptr(wildText, true)
	wildLabels   = optional(rapid.Custom(func(t *rapid.T) *pb.Labels {
		label := rapid.Custom(func(t *rapid.T) *pb.Label {
			return &pb.Label{Key: ptr(wildText.Draw(t, "key")), Value: wildOptional.Draw(t, "value")}
		})
		return &pb.Labels{Labels: rapid.SliceOfN(label, 0, 3).Draw(t, "labels")}
	}))
	wildMessages = rapid.SliceOfN(rapid.Custom(wildMessage), 0, 4)
)

func ptr[T any](v T) *T { return &v }

func orElse(s, other string) string {
	if s == "" {
		return other
	}
	return s
}

func optional[T any](g *rapid.Generator[*T]) *rapid.Generator[*T] {
	return rapid.OneOf(rapid.Just[*T](nil), g)
}

func wildMessage(t *rapid.T) *pb.Resource {
	has := func(field string) bool { return rapid.Bool().Draw(t, field) }
	message := wildValue(t)
	message.Name = ptr(wildName.Draw(t, "name"))
	if has("disk") {
		message.Name = ptr("disk")
		message.Disk = wildDisk(t)
		if message.Disk.Persistence != nil && has("shared") {
			message.Shared = &pb.Resource_SharedInfo{}
		}
	}
	for role := ""; len(message.Reservations) < 3 && has("reservation"); role += "/" {
		role += wildRole.Draw(t, "role")
		reservation := &pb.Resource_ReservationInfo{
			Type: pb.Resource_ReservationInfo_DYNAMIC.Enum(), Role: ptr(role),
			Principal: wildOptional.Draw(t, "principal"), Labels: wildLabels.Draw(t, "labels"),
		}
		if len(message.Reservations) == 0 && has("static") {
			reservation.Type = pb.Resource_ReservationInfo_STATIC.Enum()
		}
		message.Reservations = append(message.Reservations, reservation)
	}
	if has("allocation") {
		message.AllocationInfo = &pb.Resource_AllocationInfo{Role: wildOptional.Draw(t, "allocated")}
	}
	if has("provider") {
		message.ProviderId = &pb.ResourceProviderID{Value: ptr(wildText.Draw(t, "provider"))}
	}
	if has("revocable") {
		message.Revocable = &pb.Resource_RevocableInfo{}
	}
	return message
}

func wildValue(t *rapid.T) *pb.Resource {
	message := &pb.Resource{Type: ptr(rapid.SampledFrom([]pb.Value_Type{pb.Value_SCALAR, pb.Value_RANGES, pb.Value_SET}).Draw(t, "type"))}
	switch message.GetType() {
	case pb.Value_SCALAR:
		message.Scalar = &pb.Value_Scalar{Value: ptr(float64(rapid.Int64Range(1, 1e14).Draw(t, "thousandths")) / 1000)}
	case pb.Value_SET:
		message.Set = &pb.Value_Set{Item: rapid.SliceOfNDistinct(wildText, 1, 3, rapid.ID).Draw(t, "items")}
	default:
		edges := rapid.SampledFrom([]uint64{0, 1, 2, 3, 1 << 53, 1<<53 + 1, math.MaxInt64, math.MaxUint64 - 2, math.MaxUint64 - 1, math.MaxUint64})
		points := slices.Sorted(slices.Values(rapid.SliceOfNDistinct(edges, 1, 6, rapid.ID).Draw(t, "points")))
		message.Ranges = &pb.Value_Ranges{}
		for pair := range slices.Chunk(points, 2) {
			message.Ranges.Range = append(message.Ranges.Range, &pb.Value_Range{Begin: ptr(pair[0]), End: ptr(pair[len(pair)-1])})
		}
	}
	return message
}

func wildDisk(t *rapid.T) *pb.Resource_DiskInfo {
	has := func(field string) bool { return rapid.Bool().Draw(t, field) }
	text := func() *string { return wildOptional.Draw(t, "text") }
	disk := &pb.Resource_DiskInfo{}
	if has("persistence") {
		disk.Persistence = &pb.Resource_DiskInfo_Persistence{Id: ptr(wildText.Draw(t, "id")), Principal: text()}
	}
	if has("volume") {
		disk.Volume = &pb.Volume{Mode: pb.Volume_RO.Enum(), ContainerPath: ptr(wildText.Draw(t, "path")), HostPath: text()}
	}
	if !has("source") {
		return disk
	}
	disk.Source = &pb.Resource_DiskInfo_Source{
		Type:   pb.Resource_DiskInfo_Source_Type(rapid.Int32Range(1, 4).Draw(t, "type")).Enum(),
		Vendor: text(), Id: text(), Profile: text(), Metadata: wildLabels.Draw(t, "metadata"),
	}
	if kind := disk.Source.GetType(); kind == pb.Resource_DiskInfo_Source_PATH || kind == pb.Resource_DiskInfo_Source_MOUNT {
		if has("path") {
			disk.Source.Path = &pb.Resource_DiskInfo_Source_Path{Root: text()}
		}
		if has("mount") {
			disk.Source.Mount = &pb.Resource_DiskInfo_Source_Mount{Root: text()}
		}
	}
	return disk
}
