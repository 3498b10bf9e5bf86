package draw

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/allot/allot/conformance/internal/model"
	pb "github.com/allot/allot/gen/v1"
)

const (
	static  = pb.Resource_ReservationInfo_STATIC
	dynamic = pb.Resource_ReservationInfo_DYNAMIC
)

// Each role stands before those below it. The role dbx only looks as if it were below db.
var roles = []string{"db", "db/eu", "db/eu/fast", "dbx", "web"}

// amount draws numbers that floating point adds wrongly, that need rounding, or
// whose thousandths overflow 32 bits.
func amount(t *rapid.T) float64 {
	return pick(t, 1, 2, 3, 0.1, 0.2, 0.3, 0.7, 0.001, 1.5, 64, 1.0004, 1.9996, 1.0/3, 4096, 5e6)
}

func scalar(name string, value float64) *pb.Resource {
	return &pb.Resource{Name: &name, Type: pb.Value_SCALAR.Enum(), Scalar: &pb.Value_Scalar{Value: &value}}
}

// spans draws from one to four spans that may touch but do not overlap, in any order.
func spans(t *rapid.T) *pb.Value_Ranges {
	next := pick[uint64](t, 1, 1, 1, 1, 1, 1, 0, 0, 65530, 1<<32-5, 1<<53-100)
	var list []*pb.Value_Range
	for range between(t, 1, 4) {
		begin := next + uint64(between(t, 0, 4))
		end := begin + uint64(between(t, 0, 7))
		list = append(list, &pb.Value_Range{Begin: &begin, End: &end})
		next = end + 1
	}
	return &pb.Value_Ranges{Range: shuffled(t, list)}
}

func items(t *rapid.T) *pb.Value_Set {
	return &pb.Value_Set{Item: shuffled(t, []string{"a", "b", "c", "d"})[:between(t, 1, 4)]}
}

func ports(t *rapid.T) *pb.Resource {
	return &pb.Resource{Name: proto.String("ports"), Type: pb.Value_RANGES.Enum(), Ranges: spans(t)}
}

// resource draws a valid resource that is not empty, in the current format.
func resource(t *rapid.T) *pb.Resource {
	var drawn *pb.Resource
	switch name := pick(t, "cpus", "mem", "ports", "ports", "zones", "disk", "volume", "volume"); name {
	case "volume":
		return allocated(t, volume(t))
	case "disk":
		drawn = disk(t, "", "PATH", "MOUNT", "BLOCK", "RAW")
	case "ports":
		drawn = ports(t)
	case "zones":
		drawn = &pb.Resource{Name: &name, Type: pb.Value_SET.Enum(), Set: items(t)}
	default:
		drawn = scalar(name, amount(t))
	}
	if oneIn(t, 2) {
		drawn.Reservations = stack(t)
	} else if oneIn(t, 4) {
		drawn.Revocable = &pb.Resource_RevocableInfo{}
	}
	return allocated(t, drawn)
}

func allocated(t *rapid.T, drawn *pb.Resource) *pb.Resource {
	if oneIn(t, 4) {
		drawn.AllocationInfo = &pb.Resource_AllocationInfo{Role: proto.String(pick(t, roles...))}
	}
	return drawn
}

// disk draws unreserved disk from one of the given types of source. The empty one is the root disk.
func disk(t *rapid.T, sourceTypes ...string) *pb.Resource {
	drawn := scalar("disk", pick(t, 64, 128, 0.5))
	sourceType := pick(t, sourceTypes...)
	if sourceType == "" {
		return drawn
	}
	number := pb.Resource_DiskInfo_Source_Type_value[sourceType]
	source := &pb.Resource_DiskInfo_Source{Type: pb.Resource_DiskInfo_Source_Type(number).Enum()}
	root := pick(t, "/mnt/a", "/mnt/b")
	switch sourceType {
	case "PATH":
		source.Path = &pb.Resource_DiskInfo_Source_Path{Root: &root}
	case "MOUNT":
		source.Mount = &pb.Resource_DiskInfo_Source_Mount{Root: &root}
	default:
		drawn.ProviderId = &pb.ResourceProviderID{Value: proto.String(pick(t, "p1", "p2"))}
		source.Profile = proto.String(pick(t, "fast", "slow"))
		if sourceType == "BLOCK" || oneIn(t, 2) {
			source.Id = proto.String(pick(t, "d1", "d2"))
		}
	}
	drawn.Disk = &pb.Resource_DiskInfo{Source: source}
	return drawn
}

// volume draws a reserved persistent volume, which is more often shared than not.
func volume(t *rapid.T) *pb.Resource {
	drawn := disk(t, "", "", "PATH", "MOUNT")
	drawn.Reservations = stack(t)
	if drawn.Disk == nil {
		drawn.Disk = &pb.Resource_DiskInfo{}
	}
	drawn.Disk.Persistence = &pb.Resource_DiskInfo_Persistence{Id: proto.String(pick(t, "v1", "v2"))}
	drawn.Disk.Volume = &pb.Volume{Mode: pb.Volume_RW.Enum(), ContainerPath: proto.String("data")}
	if !oneIn(t, 3) {
		drawn.Shared = &pb.Resource_SharedInfo{}
	}
	return drawn
}

// stack draws from one to three reservations.
func stack(t *rapid.T) []*pb.Resource_ReservationInfo {
	last := pick(t, "db", "db/eu", "db/eu", "db/eu/fast", "db/eu/fast", "dbx", "web")
	var reservations []*pb.Resource_ReservationInfo
	for _, role := range roles {
		isAncestor := strings.HasPrefix(last, role+"/")
		if role != last && (!isAncestor || oneIn(t, 4)) {
			continue
		}
		if len(reservations) == 0 && oneIn(t, 2) {
			reservations = append(reservations, &pb.Resource_ReservationInfo{Type: static.Enum(), Role: &role})
		} else {
			reservations = append(reservations, dynamicReservation(t, role))
		}
	}
	return reservations
}

// dynamicReservation draws a reservation whose labels, if any, are sorted.
func dynamicReservation(t *rapid.T, role string) *pb.Resource_ReservationInfo {
	reservation := &pb.Resource_ReservationInfo{Type: dynamic.Enum(), Role: &role}
	if oneIn(t, 2) {
		reservation.Principal = proto.String(pick(t, "ops", "ci"))
	}
	if oneIn(t, 3) {
		labels := []*pb.Label{{Key: proto.String("job"), Value: proto.String(pick(t, "a", "b"))}, {Key: proto.String("pinned")}}
		reservation.Labels = &pb.Labels{Labels: labels[:between(t, 1, 2)]}
	}
	return reservation
}

// relative returns a copy of a resource that differs in about one detail. Some
// details are identity, and others are not.
func relative(t *rapid.T, original *pb.Resource) *pb.Resource {
	changed := proto.CloneOf(original)
	reservations := changed.Reservations
	isVolume := changed.GetDisk().GetPersistence() != nil
	switch choice := between(t, 0, 7); {
	case choice == 0 && len(reservations) > 1:
		changed.Reservations = reservations[1:]
	case choice == 1 && len(reservations) > 1:
		changed.Reservations = reservations[:len(reservations)-1]
	case choice <= 3 && len(reservations) > 0:
		index := between(t, 0, len(reservations)-1)
		reservations[index] = dynamicReservation(t, reservations[index].GetRole())
	case choice == 4 && isVolume:
		changed.Scalar.Value = proto.Float64(changed.Scalar.GetValue() * 2)
	case choice == 5 && isVolume:
		changed.Shared = nil
	case choice == 6 && isVolume:
		changed.Disk.Volume.ContainerPath = proto.String("other")
		changed.Disk.Persistence.Principal = proto.String("ops")
	case choice == 6 && len(reservations) == 0:
		changed.Revocable = &pb.Resource_RevocableInfo{}
	default:
		changed.AllocationInfo = &pb.Resource_AllocationInfo{Role: proto.String(pick(t, roles...))}
	}
	return changed
}

// kinds draws the few resources that the lists of one request are made from.
func kinds(t *rapid.T) []*pb.Resource {
	drawn := []*pb.Resource{resource(t)}
	for range between(t, 0, 2) {
		if oneIn(t, 2) {
			drawn = append(drawn, relative(t, pick(t, drawn...)))
		} else {
			drawn = append(drawn, resource(t))
		}
	}
	return drawn
}

// another returns one more copy of a volume or a disk with a source, and a new
// value of any other kind.
func another(t *rapid.T, kind *pb.Resource) *pb.Resource {
	drawn := proto.CloneOf(kind)
	switch {
	case drawn.Ranges != nil:
		drawn.Ranges = spans(t)
	case drawn.Set != nil:
		drawn.Set = items(t)
	case drawn.Disk == nil:
		drawn.Scalar.Value = proto.Float64(amount(t))
	}
	return drawn
}

// list draws resources of the given kinds in any order, with up to five copies of a shared volume.
func list(t *rapid.T, kinds []*pb.Resource) []*pb.Resource {
	var drawn []*pb.Resource
	for _, kind := range kinds {
		most := 2
		if kind.Shared != nil {
			most = 5
		} else if kind.GetDisk().GetPersistence() != nil {
			most = 3
		}
		for range between(t, 0, most) {
			next := another(t, kind)
			for _, reservation := range next.Reservations {
				if oneIn(t, 2) {
					slices.Reverse(reservation.GetLabels().GetLabels())
				}
			}
			drawn = append(drawn, next)
		}
	}
	if oneIn(t, 12) {
		drawn = append(drawn, scalar("gpus", 0))
	}
	return shuffled(t, drawn)
}

// part draws something that the resources contain. A part of a span may lie inside it.
func part(t *rapid.T, resources []*pb.Resource) []*pb.Resource {
	var parts []*pb.Resource
	for _, whole := range model.Of(resources...).Messages() {
		if oneIn(t, 3) {
			continue
		}
		if whole.Ranges != nil {
			span := pick(t, whole.Ranges.Range...)
			*span.Begin += uint64(between(t, 0, int(min(span.GetEnd()-span.GetBegin(), 3))))
			*span.End -= uint64(between(t, 0, int(min(span.GetEnd()-span.GetBegin(), 3))))
			whole.Ranges.Range = []*pb.Value_Range{span}
		} else if whole.Scalar != nil && whole.Disk == nil {
			whole.Scalar.Value = proto.Float64(min(whole.Scalar.GetValue(), amount(t)))
		}
		parts = append(parts, whole)
	}
	return shuffled(t, parts)
}

// inAnyFormat returns a resource in one of the reservation formats that can hold it.
func inAnyFormat(t *rapid.T, original *pb.Resource) *pb.Resource {
	current, endpoint, legacy := model.Formats(original)
	if legacy == nil {
		return current
	}
	return pick(t, current, endpoint, legacy)
}
