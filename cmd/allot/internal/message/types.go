package message

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/allot/allot/cmd/allot/internal/jsonview"
	"github.com/allot/allot/cmd/allot/internal/shape"
	pb "github.com/allot/allot/gen/v1"
)

// signs lists the keys that give a message's type away. The first match wins.
var signs = []struct {
	name string
	keys []string
}{
	{"TaskInfo", []string{"task_id"}},
	{"ExecutorInfo", []string{"executor_id"}},
	{"TaskGroupInfo", []string{"tasks"}},
	{"Offer", []string{"framework_id", "hostname"}},
	{"FrameworkInfo", []string{"user", "name"}},
	{"MasterInfo", []string{"id", "ip"}},
	{"AgentInfo", []string{"hostname"}},
	{"Attribute", []string{"name", "text"}},
	{"Resource", []string{"name", "type"}},
	{"WeightInfo", []string{"weight"}},
	{"QuotaConfig", []string{"role", "guarantees"}},
	{"QuotaConfig", []string{"role", "limits"}},
}

const operationType = "Offer.Operation"

// CommonTypes returns the names of the types that JSON's keys can tell.
func CommonTypes() []string {
	names := []string{operationType}
	for _, sign := range signs {
		names = append(names, sign.name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// guess returns the type of the message v, or fails.
func guess(v jsonview.Value) string {
	o := v.Peek()
	if _, ok := pb.Offer_Operation_Type_value[o.Type()]; ok {
		return operationType
	}
	for _, sign := range signs {
		if o.Has(sign.keys...) && shape.Of(v) != shape.Dump {
			return sign.name
		}
	}
	shape.Refuse(v, shape.Unknown, "an OFFERS event, one of "+strings.Join(CommonTypes(), ", ")+", or --type to name another message")
	return ""
}

// plainName drops what does not matter in a type's name: case, punctuation and
// the version's word for an agent.
var plainName = strings.NewReplacer("slave", "agent", "_", "", ".", "", "-", "")

// Find returns the type that a protocol version has for a name of either version.
func Find(protocol, name string) (protoreflect.MessageType, error) {
	var found protoreflect.MessageType
	want := plainName.Replace(strings.ToLower(name))
	protoregistry.GlobalTypes.RangeMessages(func(t protoreflect.MessageType) bool {
		own, ok := strings.CutPrefix(string(t.Descriptor().FullName()), "allot."+protocol+".")
		if ok && plainName.Replace(strings.ToLower(own)) == want {
			found = t
		}
		return found == nil
	})
	if found == nil {
		return nil, fmt.Errorf("no message is called %.80q; the usual ones are %s", name, strings.Join(CommonTypes(), ", "))
	}
	return found, nil
}
