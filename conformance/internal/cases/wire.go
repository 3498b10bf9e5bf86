package cases

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/allot/allot/conformance/internal/messages"
	"github.com/allot/allot/internal/wire/versions"
)

// wire names the one suite whose reply is a message, and differs between versions.
const wire = "wire"

// v0Bytes is the key under which a request has v0's bytes, if they are not v1's.
const v0Bytes = "v0_bytes"

var bothVersions = []string{"v1", "v0"}

// WireInput returns the request of the wire suite for a message of either version.
func WireInput(message proto.Message) (Object, error) {
	descriptor := message.ProtoReflect().Descriptor()
	name := versions.MessageName(descriptor)
	data, err := proto.MarshalOptions{Deterministic: true}.Marshal(message)
	input := Object{"message": Encode(name), "bytes": Encode(append([]byte{}, data...))}
	if err != nil || !versions.BytesDiffer(name) {
		return input, err
	}
	inV0, errV0 := versions.Rewrite(data, descriptor, messages.New("v0", name).ProtoReflect().Descriptor())
	inV1, errV1 := versions.Rewrite(data, descriptor, messages.New("v1", name).ProtoReflect().Descriptor())
	if !slices.Equal(inV0, inV1) {
		input["bytes"] = Encode(inV1)
		input[v0Bytes] = Encode(inV0)
	}
	return input, cmp.Or(errV0, errV1)
}

// inOneVersion makes a request say which version is demanded, and hold its bytes alone.
func inOneVersion(request Object, version string) {
	request["protocol"] = Encode(version)
	request["bytes"] = bytesOf(request, version)
	delete(request, v0Bytes)
}

func bytesOf(input Object, version string) json.RawMessage {
	if own, differs := input[v0Bytes]; differs && version == "v0" {
		return own
	}
	return input["bytes"]
}

func solveWire(in *reader) Object {
	want := Object{}
	for _, version := range bothVersions {
		message := messages.New(version, in.text("message"))
		if message == nil {
			continue
		}
		data, err := readPlain[[]byte](bytesOf(in.input, version))
		in.check("bytes", err)
		in.check("bytes", proto.Unmarshal(data, message))
		want[version] = Encode(message)
	}
	in.require(len(want) > 0, "there is no such message")
	return want
}

// emptyMessage returns a new message of the case's type, or nil if there is no such type.
func (c Case) emptyMessage(version string) proto.Message {
	name, _ := readPlain[string](c.Input["message"])
	return messages.New(version, name)
}

// acceptedVersions returns the versions in which a reply may be.
func (c Case) acceptedVersions() []string {
	if c.Protocol != "" {
		return []string{c.Protocol}
	}
	return bothVersions
}

// Applies is false for a message that the demanded version lacks.
func (c Case) Applies() bool {
	return c.Suite.Name != wire || c.Protocol == "" || c.Want[c.Protocol] != nil
}

// MayDecline reports whether a right port of Mesos may lack the case's message.
func (c Case) MayDecline() bool {
	return c.Suite.Name == wire && slices.ContainsFunc(c.acceptedVersions(), func(version string) bool {
		message := c.emptyMessage(version)
		return message == nil || !messages.InMesos(message.ProtoReflect().Descriptor())
	})
}

// judgeWire takes the message's JSON itself or, as in a recording, an object
// that has it under "v0", "v1" or both.
func (c Case) judgeWire(reply Object) []Mismatch {
	accepted := c.acceptedVersions()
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
	if err := cmp.Or(decodeWire(c.Want[version], want), decodeWire(data, got)); err != nil {
		mismatch.Got += fmt.Sprintf(" (%v)", err)
		return []Mismatch{mismatch}
	}
	if !proto.Equal(want, got) && !proto.Equal(WithoutDefaults(want), WithoutDefaults(got)) {
		return []Mismatch{mismatch}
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
