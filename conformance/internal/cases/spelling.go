package cases

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"
)

// decodeWire reads a whole message from JSON that is spelt as Mesos spells it.
func decodeWire(data json.RawMessage, message proto.Message) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var document any
	if err := decoder.Decode(&document); err != nil {
		return err
	}
	var s speller
	if err := s.message(message.ProtoReflect().Descriptor(), document); err != nil {
		return err
	}
	if s.changed {
		data = Encode(document)
	}
	return protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(data, message)
}

// A speller stands between Mesos's JSON and protojson. It refuses what only
// protojson reads, and rewrites what only Mesos does. It leaves other faults to protojson.
type speller struct{ changed bool }

func (s *speller) message(descriptor protoreflect.MessageDescriptor, document any) error {
	object, _ := document.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if err := s.member(descriptor, object, key); err != nil {
			return err
		}
	}
	return nil
}

func (s *speller) member(descriptor protoreflect.MessageDescriptor, object map[string]any, key string) error {
	field := descriptor.Fields().ByTextName(key)
	values := []any{object[key]}
	switch {
	case field == nil:
		if meant := descriptor.Fields().ByJSONName(key); meant != nil {
			return fmt.Errorf("the key %q should be %q", key, meant.TextName())
		}
		return nil
	case object[key] == nil:
		return nil
	case field.IsList():
		values, _ = object[key].([]any)
	case field.IsMap():
		entries, _ := object[key].(map[string]any)
		values = slices.Collect(maps.Values(entries))
		field = field.MapValue()
	case field.Message() != nil && field.Message().FullName() == "google.protobuf.Duration":
		return s.duration(object, key)
	}
	for _, value := range values {
		if err := s.value(field, value); err != nil {
			return err
		}
	}
	return nil
}

func (s *speller) value(field protoreflect.FieldDescriptor, value any) error {
	text, isText := value.(string)
	switch {
	case field.Message() != nil:
		return s.message(field.Message(), value)
	case field.Enum() != nil && !isText:
		return fmt.Errorf("%q should be the name of an enum value, and not %v", field.TextName(), value)
	case field.Kind() == protoreflect.BytesKind:
		if _, err := base64.StdEncoding.DecodeString(text); err != nil {
			return fmt.Errorf("%q should be standard base64, with its padding", field.TextName())
		}
	}
	return nil
}

// duration turns Mesos's object of seconds and nanos into protojson's text.
func (s *speller) duration(object map[string]any, key string) error {
	parts, errParts := readPlain[struct{ Seconds, Nanos json.Number }](Encode(object[key]))
	seconds, _ := parts.Seconds.Int64() // An absent part is zero.
	nanos, _ := parts.Nanos.Int64()
	text, errText := protojson.Marshal(&durationpb.Duration{Seconds: seconds, Nanos: int32(nanos)})
	if errParts != nil || errText != nil {
		return fmt.Errorf("%q should be an object of seconds and nanos", key)
	}
	object[key] = json.RawMessage(text)
	s.changed = true
	return nil
}
