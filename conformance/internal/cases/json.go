package cases

import (
	"bytes"
	"encoding/json"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/allot/allot/conformance/internal/model"
	pb "github.com/allot/allot/gen/v1"
)

// An Object is a request or an answer, with its values still in JSON.
type Object map[string]json.RawMessage

// failure is the answer that says that the call fails.
var failure = Object{"error": Encode(true)}

// failed reports whether an answer says that the call fails, with true or with a message.
func (o Object) failed() bool {
	value := string(o["error"])
	return value == "true" || len(value) > len(`""`) && value[0] == '"'
}

// Unsupported reports whether a reply declines the question.
func (o Object) Unsupported() bool { return string(o["unsupported"]) == "true" }

// Encode returns the JSON of a value that the runner has built. Messages, bags
// and amounts are written as Mesos writes them.
func Encode[T any](value T) json.RawMessage {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(jsonValue(value)); err != nil {
		panic(err)
	}
	return bytes.TrimSpace(buffer.Bytes())
}

// jsonValue returns what encoding/json should see in place of a value.
func jsonValue(value any) any {
	switch value := value.(type) {
	case proto.Message:
		return messageValue(value.ProtoReflect())
	case model.Bag:
		return jsonValue(value.Messages())
	case []*pb.Resource:
		list := []any{}
		for _, resource := range value {
			list = append(list, jsonValue(resource))
		}
		return list
	case model.Amounts:
		amounts := map[string]float64{}
		for name, thousandths := range value {
			amounts[name] = float64(thousandths) / 1000
		}
		return amounts
	default:
		return value
	}
}

// messageValue differs from protojson in leaving 64-bit integers unquoted.
func messageValue(message protoreflect.Message) map[string]any {
	if !message.IsValid() {
		return nil
	}
	object := map[string]any{}
	for field, value := range message.Range {
		switch {
		case field.IsList():
			var list []any
			for i := range value.List().Len() {
				list = append(list, singleValue(field, value.List().Get(i)))
			}
			object[field.TextName()] = list
		case field.IsMap():
			entries := map[string]any{}
			for key, entry := range value.Map().Range {
				entries[key.String()] = singleValue(field.MapValue(), entry)
			}
			object[field.TextName()] = entries
		default:
			object[field.TextName()] = singleValue(field, value)
		}
	}
	return object
}

func singleValue(field protoreflect.FieldDescriptor, value protoreflect.Value) any {
	switch {
	case field.Message() != nil:
		return messageValue(value.Message())
	case field.Enum() != nil:
		if known := field.Enum().Values().ByNumber(value.Enum()); known != nil {
			return known.Name()
		}
	}
	return value.Interface()
}

// lenient reads a message as Mesos does, skipping unknown keys. It also allows
// missing fields, so that a wrong message can still be shown.
var lenient = protojson.UnmarshalOptions{AllowPartial: true, DiscardUnknown: true}

// decodeResources reads a list of resources, which null leaves empty.
func decodeResources(data json.RawMessage) ([]*pb.Resource, error) {
	// A list is read as the only field of a message, which takes one pass.
	var list pb.Offer_Operation_Unreserve
	err := lenient.Unmarshal([]byte(`{"resources":`+string(data)+`}`), &list)
	return list.Resources, err
}
