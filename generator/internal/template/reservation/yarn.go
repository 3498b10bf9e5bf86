package reservation

import (
	"math"
	"strconv"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/booking/planner"
	"github.com/allot/allot/internal/value/quantity"
	"github.com/allot/allot/internal/wire/yarn"
)

// QuantitiesFromProto returns the amounts in m. Memory is mem, in MiB, and
// cores are cpus. Other entries keep their keys, with their units applied and
// the result rounded up to thousandths. A negative or repeated amount is an error.
func QuantitiesFromProto(m *pb.YarnResource) (sdk.ResourceQuantities, error) {
	v, _, err := yarn.Quantities(m.ProtoReflect())
	return sdk.ResourceQuantities(v), err
}

// QuantitiesProto returns q as a new message. YARN counts whole MiB and cores,
// so those two fields are rounded up. The entries that repeat them are exact,
// and are what [QuantitiesFromProto] reads.
func QuantitiesProto(q sdk.ResourceQuantities) *pb.YarnResource {
	m := &pb.YarnResource{}
	yarn.SetResource(m.ProtoReflect(), quantity.Vector(q))
	return m
}

// DefinitionFromProto returns the definition in m. Unset fields have the
// message's defaults, and an unset priority is 0.
//
// The error is a [*Refusal], for what a Definition cannot hold: a negative
// amount, say, or a period that is no number. A plan makes the other checks.
func DefinitionFromProto(m *pb.YarnReservationDefinition) (Definition, error) {
	r := planner.Request{
		Interpreter: planner.Interpreter(m.GetReservationRequests().GetInterpreter()),
		Arrival:     m.GetArrival(), Deadline: m.GetDeadline(), Until: m.GetRecurrenceEnd(),
		Earliest: m.GetEarliest(), Name: m.GetReservationName(), Priority: int64(m.GetPriority().GetPriority()),
	}
	for i, s := range m.GetReservationRequests().GetReservationResources() {
		size, name, err := yarn.Quantities(s.GetCapability().ProtoReflect())
		if err != nil {
			return Definition{}, refused(planner.Refuse(planner.BadStage, "%v", err).In(i, name))
		}
		if s.GetDuration() > planner.MaxLength {
			return Definition{}, refused(planner.Refuse(planner.BadStage, "the duration of %d ms is over 292 years", s.GetDuration()).In(i, ""))
		}
		r.Stages = append(r.Stages, planner.Stage{
			Size: size, Containers: int64(s.GetNumContainers()), Gang: int64(s.GetConcurrency()), Duration: s.GetDuration(),
		})
	}
	period, err := strconv.ParseInt(m.GetRecurrenceExpression(), 10, 64)
	if err != nil {
		return Definition{}, refused(planner.Refuse(planner.PeriodSyntax,
			"the recurrence expression %.40q is not a whole number of milliseconds", m.GetRecurrenceExpression()))
	}
	if period > planner.MaxLength {
		return Definition{}, refused(planner.Refuse(planner.PeriodNotDivisor, "the period of %d ms is over 292 years", period))
	}
	r.Period = period
	return definitionOf(&r), nil
}

// Proto returns d as a new message. A count that does not fit in 32 bits, which
// no plan accepts, becomes -1.
func (d Definition) Proto() *pb.YarnReservationDefinition {
	r := d.fixedRequest()
	stages := &pb.YarnReservationRequests{Interpreter: pb.YarnReservationRequestInterpreter(r.Interpreter).Enum()}
	for _, s := range r.Stages {
		stages.ReservationResources = append(stages.ReservationResources, &pb.YarnReservationRequest{
			Capability:    QuantitiesProto(sdk.ResourceQuantities(s.Size)),
			NumContainers: count(s.Containers), Concurrency: count(s.Gang), Duration: &s.Duration,
		})
	}
	m := &pb.YarnReservationDefinition{
		ReservationRequests: stages, Arrival: unlessZero(r.Arrival), Deadline: unlessZero(r.Deadline),
		ReservationName: unlessZero(r.Name), RecurrenceEnd: unlessZero(r.Until), Earliest: unlessZero(r.Earliest),
	}
	if r.Period != 0 {
		m.RecurrenceExpression = proto.String(strconv.FormatInt(r.Period, 10))
	}
	if d.Priority != 0 {
		m.Priority = &pb.YarnPriority{Priority: &d.Priority}
	}
	return m
}

func count(n int64) *int32 {
	if n < math.MinInt32 || n > math.MaxInt32 {
		n = -1
	}
	return proto.Int32(int32(n))
}

func unlessZero[T comparable](v T) *T {
	if v == *new(T) {
		return nil
	}
	return &v
}

// Proto returns b as a new entry of a list response, with the allocations of
// one period, from the first occurrence that is not skipped. YARN's clients expect
// a window, so if the definition asks for the earliest start and lacks an arrival
// or a deadline, the booking's start or end stands in.
func (b Booking) Proto() *pb.YarnReservationAllocationState {
	span, definition := b.get().Span(), b.Definition()
	if definition.Earliest && definition.Arrival.IsZero() {
		definition.Arrival = b.Start()
	}
	if definition.Earliest && definition.Deadline.IsZero() {
		definition.Deadline = b.End()
	}
	m := &pb.YarnReservationAllocationState{
		ReservationId: b.ID().Proto(), ReservationDefinition: definition.Proto(),
		User: proto.String(b.User()), AcceptanceTime: proto.Int64(b.get().Accepted),
		StartTime: &span.Start, EndTime: &span.End, ContainsGangs: proto.Bool(false),
	}
	for _, run := range b.get().Runs {
		*m.ContainsGangs = *m.ContainsGangs || b.b.Request.Stages[run.Stage].Gang > 1
	}
	for held := range b.get().HeldInFirstPeriod() {
		m.AllocationRequests = append(m.AllocationRequests, &pb.YarnResourceAllocationRequest{
			StartTime: &held.Start, EndTime: &held.End, Resource: QuantitiesProto(sdk.ResourceQuantities(held.Amount)),
		})
	}
	return m
}
