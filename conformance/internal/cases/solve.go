package cases

import (
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/allot/allot/conformance/internal/model"
	pb "github.com/allot/allot/gen/v1"
)

// outcome is the answer of a call that gives a result or fails.
func outcome[T any](value T, succeeds bool) Object {
	if !succeeds {
		return failure
	}
	return Object{"result": Encode(value)}
}

func solveAlgebra(in *reader) Object {
	a, b := in.bag("a"), in.bag("b")
	return Object{
		"sum":        Encode(a.Add(b)),
		"difference": Encode(a.Sub(b)),
		"contains":   Encode(a.Contains(b)),
		"equal":      Encode(a.Equal(b)),
	}
}

func solveValidate(in *reader) Object {
	resource := &pb.Resource{}
	in.message("resource", resource)
	return Object{"valid": Encode(model.Validate(resource) == nil)}
}

func solveParse(in *reader) Object {
	parsed, valid := model.Parse(in.text("text"), in.text("default_role"))
	if !valid {
		return failure
	}
	return Object{"result": Encode(parsed), "agent_flag": Encode(parsed.IsAgentFlag())}
}

// solveFormat answers only where there is one right text. Mesos prints kinds,
// labels and set items in the order in which they came, and allot need not.
func solveFormat(in *reader) Object {
	resources := in.resources("a")
	in.requireUsual("a", resources...)
	for _, resource := range resources {
		in.require(slices.IsSorted(resource.GetSet().GetItem()), "set items are out of order")
		source := resource.GetDisk().GetSource()
		in.require(resource.ProviderId == nil && source.GetMetadata() == nil, "Mesos does not print all of it")
		if source.GetPath() != nil || source.GetMount() != nil {
			in.require(source.GetPath().GetRoot()+source.GetMount().GetRoot() != "", "Mesos does not print an empty root")
		}
		for _, reservation := range resource.Reservations {
			byKey := func(a, b *pb.Label) int { return strings.Compare(a.GetKey(), b.GetKey()) }
			in.require(slices.IsSortedFunc(reservation.GetLabels().GetLabels(), byKey), "labels are out of order")
			in.require(reservation.Labels == nil || len(reservation.Labels.Labels) > 0, "labels are there but empty")
		}
	}
	bag := model.Of(resources...)
	in.require(bag.Len() <= 1, "the order of kinds is open")
	return Object{"text": Encode(model.Log(bag.Messages()...))}
}

func solveSelect(in *reader) Object {
	a, which := in.bag("a"), in.text("which")
	role := ""
	if TakesRole(which) {
		role = in.text("role")
	}
	switch which {
	case "allocate":
		return outcome(a.Allocate(role), model.ValidRole(role))
	case "unallocate":
		return outcome(a.Allocate(""), true)
	case "to_unreserved":
		return outcome(a.ToUnreserved(), true)
	case "pop_reservation":
		return outcome(a.Pop())
	}
	keep, known := model.Selections[which]
	if !in.require(known, "there is no such selection") {
		return nil
	}
	return outcome(a.Filter(func(resource *pb.Resource) bool { return keep(resource, role) }), true)
}

// TakesRole reports whether a request of the select suite has a role beside this "which".
func TakesRole(which string) bool {
	return which == "allocate" || strings.Contains(which, "_to")
}

func solvePush(in *reader) Object {
	reservation := &pb.Resource_ReservationInfo{}
	in.message("reservation", reservation)
	in.require(reservation.Type != nil && reservation.Role != nil, "the reservation lacks a type or a role")
	return outcome(in.bag("a").Push(reservation))
}

func solveApply(in *reader) Object {
	a := in.usualBag("a")
	op := &pb.Offer_Operation{}
	in.message("operation", op)
	in.require(op.Type != nil && len(operands(op)) > 0, "the operation is about nothing")
	in.requireUsual("operation", op.GetReserve().GetSource()...)
	if addition := op.GetGrowVolume().GetAddition(); addition != nil {
		in.requireUsual("operation", addition)
	}
	if shrink := op.ShrinkVolume; shrink != nil {
		size := shrink.GetVolume().GetScalar().GetValue()
		in.require(shrink.GetSubtract().GetValue() != size, "nothing would be left of the volume")
	}
	for _, operand := range operands(op) {
		in.requireUsual("operation", operand)
		in.require(model.Of(operand).Len() > 0, "an operand is empty")
		if op.Reserve != nil || op.Unreserve != nil {
			_, reserved := model.Of(operand).Pop()
			in.require(reserved, "an operand is not reserved")
		} else {
			in.require(operand.GetDisk().GetPersistence() != nil, "an operand is not a volume")
		}
	}
	if in.err != nil {
		return nil
	}
	return outcome(a.Apply(op))
}

func solveShrink(in *reader) Object {
	resource, target := in.resource("resource"), in.number("to")
	in.require(resource.Scalar != nil && target > 0, "only a scalar shrinks, and to something")
	return outcome(model.Shrink(resource, target))
}

func solveConvert(in *reader) Object {
	current, endpoint, legacy := model.Formats(in.resource("resource"))
	return Object{"current": Encode(current), "endpoint": Encode(endpoint), "legacy": Encode(legacy)}
}

func solveFind(in *reader) Object {
	supply, demand := in.usualBag("a"), in.usualBag("b")
	distinct := maps.Equal(demand.Quantities(), demand.ToUnreserved().Quantities())
	in.require(distinct, "one port is wanted under two reservations")
	return Object{"found": Encode(supply.ToUnreserved().Contains(demand.ToUnreserved()))}
}

func solveQuantitiesOf(in *reader) Object {
	a := in.bag("a")
	quantities, valid := model.ParseQuantities(in.text("quantities"))
	in.require(valid, "the quantities are invalid")
	return Object{
		"all":      Encode(a.Quantities()),
		"scalars":  Encode(a.Scalars().Quantities()),
		"contains": Encode(a.Quantities().Contains(quantities)),
	}
}

func solveQuantities(in *reader) Object {
	a, validA := model.ParseQuantities(in.text("a"))
	b, validB := model.ParseQuantities(in.text("b"))
	if !validA || !validB {
		return failure
	}
	return Object{
		"sum":        Encode(a.Add(b)),
		"difference": Encode(a.Sub(b)),
		"contains":   Encode(a.Contains(b)),
		"equal":      Encode(maps.Equal(a, b)),
		"text":       Encode(a.String()),
	}
}

func solveLimits(in *reader) Object {
	a, validA := model.ParseLimits(in.text("a"))
	b, validB := model.ParseLimits(in.text("b"))
	used, validUsed := model.ParseQuantities(in.text("quantities"))
	if !validA || !validB || !validUsed {
		return failure
	}
	return Object{
		"contains":  Encode(a.ContainsLimits(b)),
		"equal":     Encode(maps.Equal(a, b)),
		"allows":    Encode(a.Allows(used)),
		"remaining": Encode(a.Remaining(used)),
	}
}

// CapabilityNames returns the capabilities that a "framework", an "agent" or a
// "master" can have. They come from the protos, so a new one is tested at once.
func CapabilityNames(owner string) []string {
	enum, known := map[string]protoreflect.Enum{
		"framework": pb.FrameworkInfo_Capability_UNKNOWN,
		"agent":     pb.AgentInfo_Capability_UNKNOWN,
		"master":    pb.MasterInfo_Capability_UNKNOWN,
	}[owner]
	if !known {
		return nil
	}
	var names []string
	values := enum.Descriptor().Values()
	for i := range values.Len() {
		if value := values.Get(i); value.Number() != enum.Number() {
			names = append(names, string(value.Name()))
		}
	}
	return names
}

func solveCapabilities(in *reader) Object {
	known := CapabilityNames(in.text("of"))
	in.require(known != nil, "nothing of that name has capabilities")
	listed, err := readCapabilities(in.input["capabilities"])
	in.check("capabilities", err)
	has, written := []string{}, []Capability{}
	for _, name := range known {
		if slices.Contains(listed, name) {
			has = append(has, name)
			written = append(written, Capability{name})
		}
	}
	return Object{"has": Encode(has), "written": Encode(written)}
}
