// Package testee answers the conformance protocol with one SDK. It is written
// against v1, and stamped for v0 with the rest of the suite.
package testee

import (
	"encoding/json"
	"errors"
	"fmt"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	sdk "github.com/allot/allot/sdk/v1"
)

// A handler turns the JSON of a request into that of its reply.
type handler func(request []byte) ([]byte, error)

var handlers = map[string]handler{
	"algebra":          handle(algebra),
	"validate":         handle(validate),
	"parse":            handle(parse),
	"format":           handle(format),
	"select":           handle(selectPart),
	"push_reservation": handle(pushReservation),
	"apply":            handle(apply),
	"shrink":           handle(shrink),
	"convert":          handle(convert),
	"find":             handle(find),
	"quantities_of":    handle(quantitiesOf),
	"quantities":       handle(quantities),
	"limits":           handle(limits),
	"wire":             handle(wire),
	"capabilities":     handle(capabilities),
	"accept":           handle(accept),
}

// Answer returns the SDK's reply to one request.
func Answer(suite string, request []byte) ([]byte, error) {
	answer, known := handlers[suite]
	if !known {
		return nil, errors.ErrUnsupported
	}
	return answer(request)
}

// handle decodes and encodes for a function. An error of that function is the
// reply that says that the call fails. A request that cannot be read gets no reply.
func handle[Request, Reply any](answer func(Request) (Reply, error)) handler {
	return func(data []byte) ([]byte, error) {
		var request Request
		if err := json.Unmarshal(data, &request); err != nil {
			return nil, fmt.Errorf("read the request: %w", err)
		}
		reply, err := answer(request)
		switch {
		case errors.Is(err, errors.ErrUnsupported):
			return nil, err
		case err != nil:
			return json.Marshal(map[string]bool{"error": true})
		default:
			return json.Marshal(reply)
		}
	}
}

// A message is a protobuf message in a request or a reply, or null. It is read
// even if it is invalid, so that it is the call under test that refuses it.
type message[M proto.Message] struct{ value M }

func (m *message[M]) UnmarshalJSON(data []byte) error {
	m.value = m.value.ProtoReflect().New().Interface().(M)
	return protojson.UnmarshalOptions{AllowPartial: true, DiscardUnknown: true}.Unmarshal(data, m.value)
}

func (m message[M]) MarshalJSON() ([]byte, error) {
	if !m.value.ProtoReflect().IsValid() {
		return []byte("null"), nil
	}
	data, _, err := sdk.EncodeJSON(m.value)
	return data, err
}

// A complete is a message in a request that has all its required fields, under the names of either version.
type complete[M proto.Message] struct{ value M }

func (m *complete[M]) UnmarshalJSON(data []byte) error {
	m.value = m.value.ProtoReflect().New().Interface().(M)
	_, err := sdk.DecodeJSON(data, m.value)
	return err
}

func unwrap[M proto.Message](messages []complete[M]) []M {
	var values []M
	for _, one := range messages {
		values = append(values, one.value)
	}
	return values
}

func wrap[M proto.Message](values []M) []message[M] {
	messages := []message[M]{}
	for _, value := range values {
		messages = append(messages, message[M]{value})
	}
	return messages
}
