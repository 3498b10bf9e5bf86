package draw

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/allot/allot/conformance/internal/cases"
	"github.com/allot/allot/conformance/internal/model"
	pb "github.com/allot/allot/gen/v1"
)

func algebraInput(t *rapid.T) cases.Object {
	common := pick(t, kinds, kinds, kinds, twins)(t)
	a := list(t, common)
	var b []*pb.Resource
	switch pick(t, "other", "other", "other", "part", "part", "equal") {
	case "part":
		b = part(t, a)
	case "equal":
		b = shuffled(t, model.Of(a...).Messages())
	default:
		b = list(t, common)
	}
	return cases.Object{"a": cases.Encode(a), "b": cases.Encode(b)}
}

var selections = append(slices.Sorted(maps.Keys(model.Selections)), "allocate", "unallocate", "to_unreserved", "pop_reservation")

func selectInput(t *rapid.T) cases.Object {
	which := pick(t, selections...)
	input := cases.Object{"a": cases.Encode(list(t, kinds(t))), "which": cases.Encode(which)}
	if cases.TakesRole(which) {
		input["role"] = cases.Encode(pick(t, roles...))
	}
	return input
}

func pushInput(t *rapid.T) cases.Object {
	// Dynamic reservations of revocable resources are left out, as a master never makes them.
	common := slices.DeleteFunc(kinds(t), func(kind *pb.Resource) bool { return kind.Revocable != nil })
	reservation := dynamicReservation(t, pick(t, "db", "db/eu", "db/eu/fast", "db/eu/fast/x", "db/eu/fast/x", "web/x", "dbx/x"))
	if oneIn(t, 6) {
		reservation = &pb.Resource_ReservationInfo{Type: static.Enum(), Role: reservation.Role}
	}
	return cases.Object{"a": cases.Encode(list(t, common)), "reservation": cases.Encode(reservation)}
}

func shrinkInput(t *rapid.T) cases.Object {
	drawn := resource(t)
	if drawn.Scalar == nil {
		drawn = scalar("cpus", amount(t))
	}
	return cases.Object{"resource": cases.Encode(drawn), "to": cases.Encode(pick(t, 0.1, 0.5, 1, 63.999, 64, 100))}
}

func convertInput(t *rapid.T) cases.Object {
	return cases.Object{"resource": cases.Encode(inAnyFormat(t, resource(t)))}
}

// formatInput draws one kind, with nothing in it whose printing Mesos leaves open.
func formatInput(t *rapid.T) cases.Object {
	kind := resource(t)
	kind.ProviderId = nil
	a := []*pb.Resource{kind}
	if kind.Set != nil {
		slices.Sort(kind.Set.Item)
	} else if kind.Shared != nil || kind.Disk == nil {
		for range between(t, 0, 3) {
			a = append(a, another(t, kind))
		}
	}
	return cases.Object{"a": cases.Encode(a)}
}

func findInput(t *rapid.T) cases.Object {
	reserved := func(drawn *pb.Resource) *pb.Resource {
		if oneIn(t, 2) {
			drawn.Reservations = stack(t)
		}
		return drawn
	}
	// An agent has each port once, so every span goes to one reservation.
	var supply []*pb.Resource
	for _, span := range spans(t).Range {
		one := ports(t)
		one.Ranges.Range = []*pb.Value_Range{span}
		supply = append(supply, reserved(one))
	}
	for range between(t, 0, 4) {
		supply = append(supply, reserved(scalar(pick(t, "cpus", "cpus", "mem"), amount(t))))
	}
	wanted := model.Of(supply...).ToUnreserved()
	if oneIn(t, 2) {
		wanted = model.Of(part(t, wanted.Messages())...)
	}
	if oneIn(t, 2) {
		wanted = wanted.Add(model.Of(pick(t, ports(t), scalar("cpus", 0.001), scalar("mem", amount(t)))))
	}
	demand := wanted.Messages()
	for _, one := range demand {
		reserved(one)
	}
	return cases.Object{"a": cases.Encode(shuffled(t, supply)), "b": cases.Encode(demand)}
}

func validateInput(t *rapid.T) cases.Object {
	drawn := inAnyFormat(t, resource(t))
	if !oneIn(t, 4) {
		pick(t, damages...)(t, drawn)
	}
	return cases.Object{"resource": cases.Encode(drawn)}
}

// damages are changes that often make a resource invalid. The model says whether they did.
var damages = []func(*rapid.T, *pb.Resource){
	func(t *rapid.T, drawn *pb.Resource) { drawn.Name = proto.String(pick(t, "", "Disk")) },
	func(t *rapid.T, drawn *pb.Resource) {
		drawn.Type = pick(t, pb.Value_SCALAR, pb.Value_RANGES, pb.Value_SET, pb.Value_TEXT).Enum()
	},
	func(_ *rapid.T, drawn *pb.Resource) { drawn.Shared = &pb.Resource_SharedInfo{} },
	func(_ *rapid.T, drawn *pb.Resource) { slices.Reverse(drawn.Reservations) },
	func(t *rapid.T, drawn *pb.Resource) { drawn.Role = proto.String(pick(t, "db", "web", "*", "a b")) },
	damageValue, damageValue, damageStack, damageStack, damageSource,
}

func damageValue(t *rapid.T, drawn *pb.Resource) {
	switch {
	case drawn.Ranges != nil:
		first := drawn.Ranges.Range[0]
		inverted := &pb.Value_Range{Begin: proto.Uint64(9000), End: proto.Uint64(8999)}
		overlapping := &pb.Value_Range{Begin: first.End, End: first.End}
		drawn.Ranges.Range = append(drawn.Ranges.Range, pick(t, inverted, overlapping))
	case drawn.Set != nil:
		drawn.Set.Item = append(drawn.Set.Item, pick(t, "a", "e"))
	default:
		drawn.Scalar.Value = proto.Float64(pick(t, 0, -1, -0.001, 0.0004, 0.0006, 1e16))
	}
}

func damageStack(t *rapid.T, drawn *pb.Resource) {
	role := pick(t, "*", "", "db", "db/", "/db", "db//eu", "db/../eu", "db/-eu", "db/*", "db/e u", "db/eu/fast/x", "dbx/x", "web/x.y")
	reservationType := pick(t, dynamic, dynamic, static, pb.Resource_ReservationInfo_UNKNOWN)
	drawn.Reservations = append(drawn.Reservations, &pb.Resource_ReservationInfo{Type: &reservationType, Role: &role})
}

func damageSource(t *rapid.T, drawn *pb.Resource) {
	drawn.Disk = disk(t, "PATH", "MOUNT").Disk
	drawn.Disk.Source.Type = pick(t, pb.Resource_DiskInfo_Source_UNKNOWN, pb.Resource_DiskInfo_Source_RAW, drawn.Disk.Source.GetType()).Enum()
}
