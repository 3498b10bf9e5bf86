package testee

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
)

// NewMessage returns an empty message of a type that the wire suite names, or nil.
func NewMessage(name string) proto.Message {
	return map[string]proto.Message{
		"Resource":        &pb.Resource{},
		"Offer":           &pb.Offer{},
		"Offer.Operation": &pb.Offer_Operation{},
		"FrameworkInfo":   &pb.FrameworkInfo{},
		"AgentInfo":       &pb.AgentInfo{},
		"MasterInfo":      &pb.MasterInfo{},
	}[name]
}

type wireRequest struct {
	Message string
	Bytes   []byte
}

func wire(in wireRequest) (message[proto.Message], error) {
	decoded := message[proto.Message]{NewMessage(in.Message)}
	if decoded.value == nil {
		return decoded, errors.ErrUnsupported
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
	var list []message[M]
	if err := json.Unmarshal(data, &list); err != nil {
		return capabilitiesReply{}, err
	}
	set := fromProto(unwrap(list)...)
	has := []string{}
	var capability M
	values := capability.ProtoReflect().Descriptor().Fields().ByName("type").Enum().Values()
	for i := range values.Len() {
		name := string(values.Get(i).Name())
		field := reflect.ValueOf(set).FieldByNameFunc(func(fieldName string) bool {
			return strings.EqualFold(fieldName, strings.ReplaceAll(name, "_", ""))
		})
		if field.IsValid() && field.Bool() {
			has = append(has, name)
		}
	}
	written, err := json.Marshal(wrap(set.Proto()))
	return capabilitiesReply{has, written}, err
}
