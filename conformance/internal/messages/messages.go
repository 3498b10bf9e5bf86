// Package messages finds the messages of both protocol versions by the names
// that the wire suite gives them. It reads the descriptors, so a new message is
// listed at once.
package messages

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	// Linking these registers their messages, and those of the main packages.
	_ "github.com/allot/allot/gen/v0/agent"
	_ "github.com/allot/allot/gen/v0/executor"
	_ "github.com/allot/allot/gen/v0/master"
	_ "github.com/allot/allot/gen/v1/agent"
	_ "github.com/allot/allot/gen/v1/executor"
	_ "github.com/allot/allot/gen/v1/master"
	"github.com/allot/allot/internal/wire/versions"
)

// types has the messages of each version, by their names in v1.
var types = sync.OnceValue(func() map[string]map[string]protoreflect.MessageType {
	found := map[string]map[string]protoreflect.MessageType{"v0": {}, "v1": {}}
	for messageType := range protoregistry.GlobalTypes.RangeMessages {
		if inVersion, known := found[VersionOf(messageType.Descriptor())]; known {
			inVersion[versions.MessageName(messageType.Descriptor())] = messageType
		}
	}
	return found
})

// VersionOf returns "v0" or "v1", or "" for a message of another module.
func VersionOf(message protoreflect.MessageDescriptor) string {
	rest, isOurs := strings.CutPrefix(string(message.FullName()), "allot.")
	if !isOurs {
		return ""
	}
	version, _, _ := strings.Cut(rest, ".")
	return version
}

// Names returns the names of a version's messages, in order. They are v1's names
// in both, such as AgentInfo, Offer.Operation and master.Call.
func Names(version string) []string { return slices.Sorted(maps.Keys(types()[version])) }

// New returns an empty message, or nil if the version has none of that name.
func New(version, name string) proto.Message {
	messageType, known := types()[version][name]
	if !known {
		return nil
	}
	return messageType.New().Interface()
}

// InMesos reports whether Mesos has a message, a field or an enum value. The
// others are allot's own, for timed reservations, or belong to Clusterd's calls.
func InMesos(descriptor protoreflect.Descriptor) bool {
	if file := path.Base(descriptor.ParentFile().Path()); file == "plan.proto" || file == "yarn.proto" {
		return false
	}
	// A call's message, its field and its type all have the same words.
	words := strings.ToLower(strings.ReplaceAll(string(descriptor.FullName()), "_", ""))
	for part := range strings.SplitSeq(words, ".") {
		if part == "readlog" || part == "updatecontainermemorylimit" {
			return false
		}
	}
	return true
}
