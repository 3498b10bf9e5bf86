package message

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	// Find looks among the types that are linked.
	_ "github.com/allot/allot/gen/v0/agent"
	_ "github.com/allot/allot/gen/v0/executor"
	_ "github.com/allot/allot/gen/v0/master"
	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/gen/v1/agent"
	"github.com/allot/allot/gen/v1/executor"
	"github.com/allot/allot/gen/v1/master"
	"github.com/allot/allot/internal/wire/jsondoc"
	"github.com/allot/allot/internal/wire/mesosjson"
	"github.com/allot/allot/internal/wire/versions"
)

// unions are the messages that say under "type" which of their fields is set.
// The scheduler's come first.
var unions = []proto.Message{
	&pb.Offer_Operation{}, &pb.Call{}, &pb.Event{},
	&master.Call{}, &master.Response{}, &master.Event{},
	&agent.Call{}, &agent.Response{}, &agent.ProcessIO{},
	&executor.Call{}, &executor.Event{},
}

func unionName(union proto.Message) string {
	return versions.MessageName(union.ProtoReflect().Descriptor())
}

// typesOfUnion tells which of the unions an object may be. Many types, such as
// MESSAGE and GET_STATE, are in several of them, so it takes those that have room
// for most of the object. One of the scheduler's goes before the rest.
func typesOfUnion(value jsondoc.Value) []string {
	typeName := protoreflect.Name(value.MaybeObject().Type())
	var candidates []proto.Message
	for _, union := range unions {
		if union.ProtoReflect().Descriptor().Fields().ByName("type").Enum().Values().ByName(typeName) != nil {
			candidates = append(candidates, union)
		}
	}
	if len(candidates) == 0 {
		return nil
	}
	switch names := bestFits(value, candidates); {
	case len(names) > 1 && names[0] == "Call" && names[1] == "Event" && !value.MaybeObject().Has("framework_id"):
		// MESSAGE is a call and an event of one shape, and only the call names its framework.
		return []string{"Event"}
	case isSchedulers(names[0]):
		return names[:1]
	default:
		return names
	}
}

func isSchedulers(name string) bool {
	return name == "Offer.Operation" || name == "Call" || name == "Event"
}

// bestFits names the candidates that keep most of value. If none reads it, that is
// the first, whose error the caller will meet.
func bestFits(value jsondoc.Value, candidates []proto.Message) []string {
	best := []string{unionName(candidates[0])}
	if len(candidates) == 1 {
		return best
	}
	most := 0
	for _, candidate := range candidates {
		kept, err := countKept(value, candidate)
		switch {
		case err != nil:
		case kept > most:
			best = []string{unionName(candidate)}
			most = kept
		case kept == most:
			best = append(best, unionName(candidate))
		}
	}
	return best
}

// countKept returns how many values, at any depth, a union takes from an object.
// It reads a copy, since an error would stay with the original.
func countKept(value jsondoc.Value, union proto.Message) (int, error) {
	copied, err := jsondoc.Parse(value.Bytes())
	if err != nil {
		return 0, err
	}
	message := union.ProtoReflect().New()
	if _, err := mesosjson.Decode(copied, message.Interface()); err != nil {
		return 0, err
	}
	kept := 0
	err = protorange.Range(message, func(protopath.Values) error {
		kept++
		return nil
	})
	return kept, err
}
