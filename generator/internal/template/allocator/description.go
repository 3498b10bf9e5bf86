package allocator

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// A description is what offer constraints can ask of an agent. It is never written.
type description struct {
	hostname   string
	domain     sdk.Domain
	attributes []attribute
	// fingerprint is the same for the same attributes in any order.
	fingerprint string
}

// An attribute is what offer constraints need of one. They compare only text.
type attribute struct {
	name, text string
	isText     bool
}

// noDescription is shared by the agents that say nothing of themselves.
var noDescription = &description{}

func describe(info *sdk.AgentInfo) (*description, error) {
	if info.GetHostname() == "" && info.Domain == nil && len(info.Attributes) == 0 {
		return noDescription, nil
	}
	made := &description{hostname: info.GetHostname(), domain: sdk.DomainFromProto(info.Domain)}
	encoded := make([]string, len(info.Attributes))
	for i, message := range info.Attributes {
		data, err := proto.MarshalOptions{Deterministic: true}.Marshal(message)
		if err != nil {
			return nil, fmt.Errorf("attributes[%d]: %w", i, err)
		}
		encoded[i] = fmt.Sprintf("%d:%s", len(data), data)
		made.attributes = append(made.attributes, attribute{
			name:   message.GetName(),
			text:   message.GetText().GetValue(),
			isText: message.GetType() == pb.Value_TEXT,
		})
	}
	slices.Sort(encoded)
	made.fingerprint = strings.Join(encoded, "")
	return made, nil
}
