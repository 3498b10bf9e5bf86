package yarn

import (
	"fmt"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// A form says how a field is spelled in JSON.
type form int

const (
	text     form = iota // a string, left out if unset
	number               // zero if left out
	length               // a number of milliseconds
	instant              // a Unix time in milliseconds; zero is unset
	end                  // an instant that is left out if unset
	period               // decimal milliseconds in a string
	id                   // a YarnReservationId, as text
	priority             // a YarnPriority, as a bare number
	amounts              // a YarnResource
	object               // another message, or a list of them
)

// A member pairs a JSON key with a field.
type member struct {
	key   string
	field protoreflect.Name
	form  form
}

var (
	idMember         = member{"reservation-id", "reservation_id", id}
	definitionMember = member{"reservation-definition", "reservation_definition", object}
)

// bodies lists the members of every message that has a JSON form.
var bodies = map[protoreflect.Name][]member{
	"YarnReservationRequest": {
		{"capability", "capability", amounts}, {"num-containers", "num_containers", number},
		{"min-concurrency", "concurrency", number}, {"duration", "duration", length},
	},
	"YarnReservationRequests": {
		{"reservation-request-interpreter", "interpreter", number},
		{"reservation-request", "reservation_resources", object},
	},
	"YarnReservationDefinition": {
		{"arrival", "arrival", instant}, {"deadline", "deadline", instant},
		{"reservation-requests", "reservation_requests", object}, {"reservation-name", "reservation_name", text},
		{"recurrence-expression", "recurrence_expression", period}, {"recurrence-end", "recurrence_end", end},
		{"priority", "priority", priority},
	},
	"YarnResourceAllocationRequest": {
		{"resource", "resource", amounts}, {"startTime", "start_time", instant}, {"endTime", "end_time", instant},
	},
	"YarnReservationAllocationState": {
		{"acceptance-time", "acceptance_time", instant}, {"user", "user", text}, idMember, definitionMember,
		{"resource-allocations", "allocation_requests", object},
	},
	"YarnGetNewReservationRequest":      {},
	"YarnGetNewReservationResponse":     {idMember},
	"YarnReservationSubmissionRequest":  {{"queue", "queue", text}, idMember, definitionMember},
	"YarnReservationSubmissionResponse": {},
	"YarnReservationUpdateRequest":      {idMember, definitionMember},
	"YarnReservationUpdateResponse":     {},
	"YarnReservationDeleteRequest":      {idMember},
	"YarnReservationDeleteResponse":     {},
	"YarnReservationListResponse":       {{"reservations", "reservations", object}},
}

// answers are the messages that a server writes, and may add keys to.
var answers = map[protoreflect.Name]bool{
	"YarnGetNewReservationResponse": true, "YarnReservationListResponse": true, "YarnReservationAllocationState": true,
}

func membersOf(m protoreflect.Message) ([]member, error) {
	members, ok := bodies[m.Descriptor().Name()]
	if !ok {
		return nil, fmt.Errorf("%s is no body of YARN's REST API", m.Descriptor().Name())
	}
	return members, nil
}

func field(m protoreflect.Message, name protoreflect.Name) protoreflect.FieldDescriptor {
	return m.Descriptor().Fields().ByName(name)
}

func get(m protoreflect.Message, name protoreflect.Name) protoreflect.Value {
	return m.Get(field(m, name))
}

// setInt sets a field of any integer or enum type. n must fit it.
func setInt(m protoreflect.Message, name protoreflect.Name, n int64) {
	f, value := field(m, name), protoreflect.ValueOfInt64(n)
	if f.Kind() == protoreflect.Int32Kind {
		value = protoreflect.ValueOfInt32(int32(n))
	} else if f.Kind() == protoreflect.EnumKind {
		value = protoreflect.ValueOfEnum(protoreflect.EnumNumber(n))
	}
	m.Set(f, value)
}
