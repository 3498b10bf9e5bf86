package yarn

import (
	"fmt"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// A form says how a field is spelled in JSON.
type form int

const (
	text     form = iota // It is a string, left out if unset.
	number               // It is zero if left out.
	flag                 // It is true, or left out.
	length               // It is a number of milliseconds.
	instant              // It is a Unix time in milliseconds, and zero is unset.
	end                  // It is an instant that is left out if unset.
	period               // It is decimal milliseconds in a string.
	id                   // It is a YarnReservationId, as text.
	priority             // It is a YarnPriority, as a bare number.
	amounts              // It is a YarnResource.
	nested               // It is another message, or a list of them.
)

// A member pairs a JSON key with a field.
type member struct {
	key   string
	field protoreflect.Name
	form  form
}

var (
	idMember         = member{"reservation-id", "reservation_id", id}
	definitionMember = member{"reservation-definition", "reservation_definition", nested}
)

// bodies lists the members of every message that has a JSON form.
var bodies = map[protoreflect.Name][]member{
	"YarnReservationRequest": {
		{"capability", "capability", amounts}, {"num-containers", "num_containers", number},
		{"min-concurrency", "concurrency", number}, {"duration", "duration", length},
	},
	"YarnReservationRequests": {
		{"reservation-request-interpreter", "interpreter", number},
		{"reservation-request", "reservation_resources", nested},
	},
	"YarnReservationDefinition": {
		{"arrival", "arrival", instant}, {"deadline", "deadline", instant},
		{"reservation-requests", "reservation_requests", nested}, {"reservation-name", "reservation_name", text},
		{"recurrence-expression", "recurrence_expression", period}, {"recurrence-end", "recurrence_end", end},
		{"priority", "priority", priority}, {"earliest", "earliest", flag},
	},
	"YarnResourceAllocationRequest": {
		{"resource", "resource", amounts}, {"startTime", "start_time", instant}, {"endTime", "end_time", instant},
	},
	"YarnReservationAllocationState": {
		{"acceptance-time", "acceptance_time", instant}, {"user", "user", text}, idMember, definitionMember,
		{"resource-allocations", "allocation_requests", nested},
	},
	"YarnGetNewReservationRequest":      {},
	"YarnGetNewReservationResponse":     {idMember},
	"YarnReservationSubmissionRequest":  {{"queue", "queue", text}, idMember, definitionMember},
	"YarnReservationSubmissionResponse": {},
	"YarnReservationUpdateRequest":      {idMember, definitionMember},
	"YarnReservationUpdateResponse":     {},
	"YarnReservationDeleteRequest":      {idMember},
	"YarnReservationDeleteResponse":     {},
	"YarnReservationListResponse":       {{"reservations", "reservations", nested}},
}

// rootNames gives the key in which YARN's newer dialect wraps a body.
var rootNames = map[protoreflect.Name]string{
	"YarnGetNewReservationResponse":    "new-reservation",
	"YarnReservationSubmissionRequest": "reservation-submission-context",
	"YarnReservationUpdateRequest":     "reservation-update-context",
	"YarnReservationUpdateResponse":    "reservation-update-response",
	"YarnReservationDeleteRequest":     "reservation-delete-context",
	"YarnReservationDeleteResponse":    "reservation-delete-response",
}

// answers are the messages that a server writes, and may add keys to.
var answers = map[protoreflect.Name]bool{
	"YarnGetNewReservationResponse": true, "YarnReservationListResponse": true, "YarnReservationAllocationState": true,
}

func checkIsBody(m protoreflect.Message) error {
	if _, ok := bodies[m.Descriptor().Name()]; !ok {
		return fmt.Errorf("%s is no body of YARN's REST API", m.Descriptor().Name())
	}
	return nil
}

func field(m protoreflect.Message, name protoreflect.Name) protoreflect.FieldDescriptor {
	return m.Descriptor().Fields().ByName(name)
}

func get(m protoreflect.Message, name protoreflect.Name) protoreflect.Value {
	return m.Get(field(m, name))
}

func setString(m protoreflect.Message, name protoreflect.Name, value string) {
	m.Set(field(m, name), protoreflect.ValueOfString(value))
}

// setInt sets a field of any integer or enum type. value must fit it.
func setInt(m protoreflect.Message, name protoreflect.Name, value int64) {
	switch descriptor := field(m, name); descriptor.Kind() {
	case protoreflect.Int32Kind:
		m.Set(descriptor, protoreflect.ValueOfInt32(int32(value)))
	case protoreflect.EnumKind:
		m.Set(descriptor, protoreflect.ValueOfEnum(protoreflect.EnumNumber(value)))
	default:
		m.Set(descriptor, protoreflect.ValueOfInt64(value))
	}
}
