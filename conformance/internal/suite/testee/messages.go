package testee

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/allot/allot/conformance/internal/messages"
	"github.com/allot/allot/internal/wire/versions"
	sdk "github.com/allot/allot/sdk/v1"
)

// NewMessage returns an empty message of a type that the wire suite names, or nil.
func NewMessage(name string) proto.Message { return messages.New(sdk.Protocol, name) }

type wireRequest struct {
	Message string
	Bytes   []byte
	V0Bytes []byte `json:"v0_bytes"`
}

func wire(in wireRequest) (message[proto.Message], error) {
	decoded := message[proto.Message]{NewMessage(in.Message)}
	if decoded.value == nil {
		return decoded, errors.ErrUnsupported
	}
	if in.V0Bytes != nil && sdk.Protocol == "v0" {
		in.Bytes = in.V0Bytes
	}
	return decoded, proto.Unmarshal(in.Bytes, decoded.value)
}

type capabilitiesRequest struct {
	Of           string
	Capabilities json.RawMessage
}

type capabilitiesReply struct {
	Has     []string        `json:"has"`
	Written json.RawMessage `json:"written"`
}

func capabilities(in capabilitiesRequest) (capabilitiesReply, error) {
	switch in.Of {
	case "framework":
		return readCapabilities(in.Capabilities, sdk.FrameworkCapabilitiesFromProto)
	case "agent":
		return readCapabilities(in.Capabilities, sdk.AgentCapabilitiesFromProto)
	case "master":
		return readCapabilities(in.Capabilities, sdk.MasterCapabilitiesFromProto)
	default:
		return capabilitiesReply{}, errors.ErrUnsupported
	}
}

// readCapabilities finds what is set by the names of the struct's fields, and
// not through Proto, so that two capabilities swapped both ways would still show.
func readCapabilities[M proto.Message, Set interface{ Proto() []M }](data json.RawMessage, fromProto func(...M) Set) (capabilitiesReply, error) {
	var list []complete[M]
	if err := json.Unmarshal(data, &list); err != nil {
		return capabilitiesReply{}, err
	}
	set := fromProto(unwrap(list)...)
	has := []string{}
	var capability M
	values := capability.ProtoReflect().Descriptor().Fields().ByName("type").Enum().Values()
	for i := range values.Len() {
		name := string(values.Get(i).Name())
		if HasCapability(set, name) {
			has = append(has, name)
		}
	}
	written, err := json.Marshal(wrap(set.Proto()))
	return capabilitiesReply{has, written}, err
}

// HasCapability reports whether a struct of capabilities has a true field for an
// enum value. The field has v1's name for the value in both SDKs.
func HasCapability[Set any](set Set, name string) bool {
	field := reflect.ValueOf(set).FieldByNameFunc(func(fieldName string) bool {
		return isSameWords(fieldName, name) || isSameWords(fieldName, versions.OtherValueName(name))
	})
	return field.IsValid() && field.Bool()
}

func isSameWords(goName, valueName string) bool {
	return strings.EqualFold(goName, strings.ReplaceAll(valueName, "_", ""))
}
