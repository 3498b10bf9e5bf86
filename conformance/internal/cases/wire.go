package cases

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb0 "github.com/allot/allot/gen/v0"
	pb "github.com/allot/allot/gen/v1"
)

// wire names the one suite whose reply is a message, and differs between versions.
const wire = "wire"

var versions = []string{"v1", "v0"}

// wireMessages has an empty message for each name in a request, and each version.
var wireMessages = map[string]map[string]proto.Message{
	"Resource":        {"v0": &pb0.Resource{}, "v1": &pb.Resource{}},
	"Offer":           {"v0": &pb0.Offer{}, "v1": &pb.Offer{}},
	"Offer.Operation": {"v0": &pb0.Offer_Operation{}, "v1": &pb.Offer_Operation{}},
	"FrameworkInfo":   {"v0": &pb0.FrameworkInfo{}, "v1": &pb.FrameworkInfo{}},
	"AgentInfo":       {"v0": &pb0.SlaveInfo{}, "v1": &pb.AgentInfo{}},
	"MasterInfo":      {"v0": &pb0.MasterInfo{}, "v1": &pb.MasterInfo{}},
}

// WireInput returns the request of the wire suite for a v1 message.
func WireInput(message proto.Message) (Object, error) {
	descriptor := message.ProtoReflect().Descriptor()
	name := descriptor.FullName()[len(descriptor.ParentFile().Package()+"."):]
	data, err := proto.MarshalOptions{Deterministic: true}.Marshal(message)
	return Object{"message": Encode(name), "bytes": Encode(data)}, err
}

func solveWire(in *reader) Object {
	empty, known := wireMessages[in.text("message")]
	data, err := readPlain[[]byte](in.input["bytes"])
	in.check("bytes", err)
	if !in.require(known, "there is no such message") {
		return nil
	}
	want := Object{}
	for _, version := range versions {
		message := proto.Clone(empty[version])
		in.check("bytes", proto.Unmarshal(data, message))
		want[version] = Encode(message)
	}
	return want
}

// emptyMessage returns a new message of the case's type, or nil if there is no such type.
func (c Case) emptyMessage(version string) proto.Message {
	name, _ := readPlain[string](c.Input["message"])
	return proto.Clone(wireMessages[name][version])
}

// judgeWire takes the message's JSON itself or, as in a recording, an object
// that has it under "v0", "v1" or both.
func (c Case) judgeWire(reply Object) []Mismatch {
	accepted := versions
	if c.Protocol != "" {
		accepted = []string{c.Protocol}
	}
	var mismatches []Mismatch
	if slices.ContainsFunc(accepted, func(version string) bool { return reply[version] != nil }) {
		for _, version := range accepted {
			if got := reply[version]; got != nil {
				mismatches = append(mismatches, c.judgeMessage(version, got)...)
			}
		}
		return mismatches
	}
	for _, version := range accepted {
		wrong := c.judgeMessage(version, Encode(reply))
		if wrong == nil {
			return nil
		}
		mismatches = append(mismatches, wrong...)
	}
	return mismatches[:1]
}

func (c Case) judgeMessage(version string, data json.RawMessage) []Mismatch {
	mismatch := Mismatch{version, string(c.Want[version]), string(data)}
	want, got := c.emptyMessage(version), c.emptyMessage(version)
	if want == nil {
		return []Mismatch{mismatch}
	}
	err := cmp.Or(
		lenient.Unmarshal(c.Want[version], want),
		protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(data, got),
		checkSpelling(got.ProtoReflect().Descriptor(), data),
	)
	if err != nil {
		mismatch.Got += fmt.Sprintf(" (%v)", err)
		return []Mismatch{mismatch}
	}
	if !proto.Equal(WithoutDefaults(want), WithoutDefaults(got)) {
		return []Mismatch{mismatch}
	}
	return nil
}

// checkSpelling refuses what protojson reads and Mesos does not: names in camel
// case, and enum values as numbers. It leaves other faults to protojson.
func checkSpelling(message protoreflect.MessageDescriptor, data json.RawMessage) error {
	var object Object
	_ = json.Unmarshal(data, &object)
	for _, key := range slices.Sorted(maps.Keys(object)) {
		field := message.Fields().ByTextName(key)
		if field == nil {
			if meant := message.Fields().ByJSONName(key); meant != nil {
				return fmt.Errorf("the key %q should be %q", key, meant.TextName())
			}
			continue
		}
		values := []json.RawMessage{object[key]}
		if field.IsList() {
			values, _ = readPlain[[]json.RawMessage](object[key])
		} else if field.IsMap() {
			entries, _ := readPlain[Object](object[key])
			values = slices.Collect(maps.Values(entries))
			field = field.MapValue()
		}
		for _, value := range values {
			if err := checkValueSpelling(field, value); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkValueSpelling(field protoreflect.FieldDescriptor, value json.RawMessage) error {
	if field.Message() != nil {
		return checkSpelling(field.Message(), value)
	}
	if field.Enum() != nil && value[0] != '"' && string(value) != "null" {
		return fmt.Errorf("%q should be the name of an enum value, and not %s", field.TextName(), value)
	}
	return nil
}

// WithoutDefaults returns a copy of a message without the scalar fields that hold their defaults.
func WithoutDefaults(message proto.Message) proto.Message {
	message = proto.Clone(message)
	_ = protorange.Range(message.ProtoReflect(), func(path protopath.Values) error {
		inner, isMessage := path.Index(-1).Value.Interface().(protoreflect.Message)
		if !isMessage {
			return nil
		}
		for field, value := range inner.Range {
			if field.Message() == nil && !field.IsList() && value.Equal(field.Default()) {
				inner.Clear(field)
			}
		}
		return nil
	})
	return message
}
