package draw

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"pgregory.net/rapid"

	"github.com/allot/allot/conformance/internal/cases"
	"github.com/allot/allot/conformance/internal/messages"
)

func wireInput(t *rapid.T) cases.Object {
	var message proto.Message
	switch pick(t, "resource", "operation", "usual", "any") {
	case "resource":
		message = inAnyFormat(t, resource(t))
	case "operation":
		message, _ = pick[conversion](t, reserve, unreserve, create, destroy, growVolume, shrinkVolume)(t)
	case "usual":
		message = anyOf(t, []string{"Offer", "Offer.Operation", "FrameworkInfo", "AgentInfo", "MasterInfo", "TaskInfo", "TaskStatus", "Call", "Event"})
	default:
		message = anyOf(t, commonMessages())
	}
	return mustWireInput(message)
}

// anyOf draws one of the named messages, with about half of its fields set.
func anyOf(t *rapid.T, names []string) proto.Message {
	random := rand.New(rand.NewPCG(uint64(between(t, 0, 255)), uint64(between(t, 0, 255))))
	message := messages.New("v1", names[random.IntN(len(names))])
	f := filler{random: random}
	f.fill(message.ProtoReflect(), 2)
	return message
}

// commonMessages returns the names of the messages that Mesos has in both versions.
var commonMessages = sync.OnceValue(func() []string {
	return slices.DeleteFunc(messages.Names("v1"), func(name string) bool {
		inV0 := messages.New("v0", name)
		return inV0 == nil || !messages.InMesos(inV0.ProtoReflect().Descriptor())
	})
})

func mustWireInput(message proto.Message) cases.Object {
	input, err := cases.WireInput(message)
	if err != nil {
		panic(fmt.Sprintf("%s cannot be encoded: %v", proto.MessageName(message), err))
	}
	return input
}

// wireQuestions has every message with all of its fields set. What one message
// cannot show follows it: its defaults, and each value that excludes another.
func wireQuestions() []question {
	var questions []question
	triedEnums := map[protoreflect.FullName]bool{}
	for _, name := range messages.Names("v1") {
		empty := messages.New("v1", name).ProtoReflect()
		questions = append(questions, question{name, mustWireInput(filled(empty, 1))})
		if slices.ContainsFunc(fieldsOf(empty.Descriptor()), protoreflect.FieldDescriptor.HasDefault) {
			questions = append(questions, question{name + "-unset", mustWireInput(filled(empty, -1))})
		}
		for _, field := range fieldsOf(empty.Descriptor()) {
			switch {
			case field.Enum() != nil && !triedEnums[field.Enum().FullName()]:
				triedEnums[field.Enum().FullName()] = true
				questions = append(questions, enumQuestions(name, empty, field)...)
			case field.Kind() == protoreflect.BoolKind || field.ContainingOneof() != nil:
				questions = append(questions, fieldAlone(name, empty, field))
			}
		}
	}
	return append(questions, questionsOfV0()...)
}

// questionsOfV0 has each field that v1 lacks. To a reader of v1 it is an unknown field.
func questionsOfV0() []question {
	var questions []question
	for _, name := range commonMessages() {
		inV0, inV1 := messages.New("v0", name).ProtoReflect(), messages.New("v1", name).ProtoReflect().Descriptor()
		if inV0.Descriptor().Fields().Len() <= inV1.Fields().Len() {
			continue
		}
		questions = append(questions, question{name + "-v0", mustWireInput(filled(inV0, 0))})
	}
	return questions
}

// filled returns a new message of the same type, filled to a depth.
func filled(empty protoreflect.Message, depth int) proto.Message {
	message := empty.New()
	new(filler).fill(message, depth)
	return message.Interface()
}

func fieldAlone(name string, empty protoreflect.Message, field protoreflect.FieldDescriptor) question {
	message := filled(empty, -1)
	new(filler).set(message.ProtoReflect(), field, 1)
	return question{name + "." + field.TextName(), mustWireInput(message)}
}

func enumQuestions(name string, empty protoreflect.Message, field protoreflect.FieldDescriptor) []question {
	var questions []question
	for _, value := range valuesOf(field) {
		message := filled(empty, -1).ProtoReflect()
		if number := protoreflect.ValueOfEnum(value.Number()); field.IsList() {
			message.Mutable(field).List().Append(number)
		} else {
			message.Set(field, number)
		}
		questions = append(questions, question{fmt.Sprint(name, ".", field.Name(), ".", value.Name()), mustWireInput(message.Interface())})
	}
	return questions
}
