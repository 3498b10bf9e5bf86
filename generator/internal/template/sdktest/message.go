package sdktest

// Resource messages are drawn without the SDK, so that a fault in it cannot
// keep the input that shows the fault from being drawn.

import (
	"math"
	"strings"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	pb "github.com/allot/allot/gen/v1"
)

var (
	roles  = []string{"db", "db/eu", "db/eu/fast", "dbx", "web"}
	amount = rapid.SampledFrom([]float64{1, 2, 0.1, 0.2, 0.3, 0.001, 1.5, 64, 1.0004, 1.0 / 3, 4096, 1e6})
	size   = rapid.SampledFrom([]float64{64, 128, 0.5})
)

func pick[T any](t *rapid.T, label string, choices ...T) T {
	return rapid.SampledFrom(choices).Draw(t, label)
}

func scalar(name string, amount float64) *pb.Resource {
	return &pb.Resource{Name: &name, Type: pb.Value_SCALAR.Enum(), Scalar: &pb.Value_Scalar{Value: &amount}}
}

// message draws a resource that is not empty and has no allocation.
func message(t *rapid.T) *pb.Resource {
	var m *pb.Resource
	name := pick(t, "name", "cpus", "mem", "ports", "disk", "volume", "zones", "gpus", "seats")
	switch name {
	case "volume":
		return volume(t, rapid.Bool().Draw(t, "shared"))
	case "disk":
		m = disk(t)
	case "ports":
		m = ports(t)
	case "zones":
		items := rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "b", "c", "d"}), 1, 4, rapid.ID).Draw(t, "items")
		m = &pb.Resource{Name: &name, Type: pb.Value_SET.Enum(), Set: &pb.Value_Set{Item: items}}
	case "gpus":
		m = scalar(name, math.Ceil(amount.Draw(t, "amount")))
	default:
		m = scalar(name, amount.Draw(t, "amount"))
	}
	if rapid.Bool().Draw(t, "reserved") {
		m.Reservations = stack(t)
	} else if sometimes(t, "revocable") {
		m.Revocable = &pb.Resource_RevocableInfo{}
	}
	return m
}

func ports(t *rapid.T) *pb.Resource {
	var spans []*pb.Value_Range
	next := uint64(31000)
	for range rapid.IntRange(1, 4).Draw(t, "spans") {
		begin := next + rapid.Uint64Range(0, 4).Draw(t, "gap") // Spans may touch.
		end := begin + rapid.Uint64Range(0, 5).Draw(t, "length")
		spans = append(spans, &pb.Value_Range{Begin: &begin, End: &end})
		next = end + 1
	}
	spans = rapid.Permutation(spans).Draw(t, "order")
	return &pb.Resource{Name: proto.String("ports"), Type: pb.Value_RANGES.Enum(), Ranges: &pb.Value_Ranges{Range: spans}}
}

func disk(t *rapid.T) *pb.Resource {
	m := scalar("disk", size.Draw(t, "size"))
	kind := pick(t, "source", "", "PATH", "MOUNT", "BLOCK", "RAW")
	if kind == "" {
		return m
	}
	source := &pb.Resource_DiskInfo_Source{Type: pb.Resource_DiskInfo_Source_Type(pb.Resource_DiskInfo_Source_Type_value[kind]).Enum()}
	root := pick(t, "root", "/mnt/a", "/mnt/b")
	switch kind {
	case "PATH":
		source.Path = &pb.Resource_DiskInfo_Source_Path{Root: &root}
	case "MOUNT":
		source.Mount = &pb.Resource_DiskInfo_Source_Mount{Root: &root}
	default:
		m.ProviderId = &pb.ResourceProviderID{Value: proto.String(pick(t, "provider", "p1", "p2"))}
		source.Profile = proto.String(pick(t, "profile", "fast", "slow"))
		if kind == "BLOCK" || rapid.Bool().Draw(t, "has id") {
			source.Id = proto.String(pick(t, "id", "d1", "d2"))
			source.Metadata = labels(t)
		}
	}
	m.Disk = &pb.Resource_DiskInfo{Source: source}
	return m
}

func volume(t *rapid.T, shared bool) *pb.Resource {
	m := disk(t)
	if m.Disk == nil || m.ProviderId != nil {
		m.Disk = &pb.Resource_DiskInfo{}
		m.ProviderId = nil
	}
	m.Reservations = stack(t)
	m.Disk.Persistence = &pb.Resource_DiskInfo_Persistence{
		Id: proto.String(pick(t, "id", "v1", "v2")), Principal: m.Reservations[len(m.Reservations)-1].Principal,
	}
	m.Disk.Volume = &pb.Volume{Mode: pb.Volume_RW.Enum(), ContainerPath: proto.String("data")}
	if shared {
		m.Shared = &pb.Resource_SharedInfo{}
	}
	return m
}

// stack draws one reservation or more.
func stack(t *rapid.T) []*pb.Resource_ReservationInfo {
	last := Role().Draw(t, "role")
	var reservations []*pb.Resource_ReservationInfo
	for _, role := range roles {
		if role != last && (!strings.HasPrefix(last, role+"/") || rapid.Bool().Draw(t, "skipped")) {
			continue
		}
		r := &pb.Resource_ReservationInfo{Type: pb.Resource_ReservationInfo_STATIC.Enum(), Role: &role}
		if len(reservations) > 0 || rapid.Bool().Draw(t, "dynamic") {
			r.Type = pb.Resource_ReservationInfo_DYNAMIC.Enum()
			r.Labels = labels(t)
			if rapid.Bool().Draw(t, "has principal") {
				r.Principal = proto.String("ops")
			}
		}
		reservations = append(reservations, r)
	}
	return reservations
}

// labels draws none, or the same two in either order, or one of them.
func labels(t *rapid.T) *pb.Labels {
	if !sometimes(t, "labelled") {
		return nil
	}
	both := []*pb.Label{{Key: proto.String("job"), Value: proto.String("a")}, {Key: proto.String("pinned")}}
	return &pb.Labels{Labels: rapid.Permutation(both).Draw(t, "labels")[:pick(t, "labels", 2, 1)]}
}

func allocated(t *rapid.T, m *pb.Resource) *pb.Resource {
	if sometimes(t, "allocated") {
		m.AllocationInfo = &pb.Resource_AllocationInfo{Role: proto.String(pick(t, "role", "db/eu/fast", "web"))}
	}
	return m
}

// inAnyFormat returns a copy of m in any reservation format, now and then emptied.
func inAnyFormat(t *rapid.T, m *pb.Resource) *pb.Resource {
	m = proto.CloneOf(m)
	if m.Scalar != nil && sometimes(t, "empty") && sometimes(t, "empty") {
		m.Scalar.Value = proto.Float64(0)
	}
	if len(m.Reservations) > 1 || !sometimes(t, "old format") {
		return m
	}
	m.Role = proto.String("*")
	for _, only := range m.Reservations {
		m.Role = only.Role
		if only.GetType() == pb.Resource_ReservationInfo_DYNAMIC {
			m.Reservation = &pb.Resource_ReservationInfo{Principal: only.Principal, Labels: only.Labels}
		}
	}
	if rapid.Bool().Draw(t, "legacy alone") {
		m.Reservations = nil
	}
	return m
}
