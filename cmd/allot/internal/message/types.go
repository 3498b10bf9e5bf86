package message

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/allot/allot/cmd/allot/internal/shape"
	"github.com/allot/allot/internal/wire/jsondoc"
	"github.com/allot/allot/internal/wire/versions"
)

// signs lists the keys that give a message's type away. The first match wins.
var signs = []struct {
	name string
	keys []string
}{
	{"Task", []string{"task_id", "state", "framework_id"}},
	{"TaskStatus", []string{"task_id", "state"}},
	{"OperationStatus", []string{"operation_id", "state"}},
	{"TaskInfo", []string{"task_id"}},
	{"ExecutorInfo", []string{"executor_id"}},
	{"TaskGroupInfo", []string{"tasks"}},
	{"Offer", []string{"framework_id", "hostname"}},
	{"InverseOffer", []string{"framework_id", "unavailability"}},
	{"Operation", []string{"info", "latest_status"}},
	{"Schedule", []string{"windows"}},
	{"FrameworkInfo", []string{"user", "name"}},
	{"MasterInfo", []string{"id", "ip"}},
	{"AgentInfo", []string{"hostname"}},
	{"Attribute", []string{"name", "text"}},
	{"Resource", []string{"name", "type"}},
	{"WeightInfo", []string{"weight"}},
	{"QuotaConfig", []string{"role", "guarantees"}},
	{"QuotaConfig", []string{"role", "limits"}},
	{"Call.Subscribe", []string{"framework_info"}},
	{"OfferConstraints", []string{"role_constraints"}},
}

// CommonTypes returns the names of the types that JSON's keys can tell.
func CommonTypes() []string {
	var names []string
	for _, union := range unions {
		names = append(names, unionName(union))
	}
	for _, sign := range signs {
		names = append(names, sign.name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// guessType returns the type of a message that is no union, or fails it.
func guessType(value jsondoc.Value) string {
	object := value.MaybeObject()
	if shape.Of(value) != shape.Dump {
		for _, sign := range signs {
			if object.Has(sign.keys...) {
				return sign.name
			}
		}
	}
	shape.Refuse(value, shape.Unknown, "an OFFERS event, one of "+strings.Join(CommonTypes(), ", ")+", or --type to name another message")
	return ""
}

var punctuation = strings.NewReplacer("_", "", ".", "", "-", "")

// isSameName compares two names of types, whatever their case and punctuation.
func isSameName(a, b string) bool {
	return strings.EqualFold(punctuation.Replace(a), punctuation.Replace(b))
}

// Find returns the type that a protocol version has for a name of either version.
func Find(protocol, name string) (protoreflect.MessageType, error) {
	for _, version := range []string{"v1", "v0"} {
		for named := range protoregistry.GlobalTypes.RangeMessages {
			own, isInVersion := nameIn(version, named)
			if isInVersion && isSameName(own, name) {
				return counterpart(protocol, versions.InV1(own))
			}
		}
	}
	return nil, fmt.Errorf("no message is called %.80q; the usual ones are %s", name, strings.Join(CommonTypes(), ", "))
}

// counterpart returns a version's type for the message that v1 calls name.
func counterpart(protocol, name string) (protoreflect.MessageType, error) {
	for candidate := range protoregistry.GlobalTypes.RangeMessages {
		own, isInVersion := nameIn(protocol, candidate)
		if isInVersion && versions.InV1(own) == name {
			return candidate, nil
		}
	}
	return nil, fmt.Errorf("%s has no message %s", protocol, name)
}

func nameIn(protocol string, messageType protoreflect.MessageType) (name string, isInVersion bool) {
	return strings.CutPrefix(string(messageType.Descriptor().FullName()), "allot."+protocol+".")
}
