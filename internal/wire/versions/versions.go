// Package versions answers, at run time, how the messages of v0 and v1 differ.
//
// Its tables are generated from the list in generator/differences.go. It imports
// neither version's messages, so either SDK can use it without linking the other.
package versions

import (
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// A rename is the name of one message in each version.
type rename struct{ v1, v0 string }

// OtherFieldName returns the name that the other version gives a field, such as
// slave_id for agent_id. It returns "" if the field is not renamed.
func OtherFieldName(name string) string {
	return otherFieldNames[name]
}

// OtherValueName returns the name that the other version gives an enum value,
// such as SOURCE_SLAVE for SOURCE_AGENT. It returns "" if the value is not renamed.
func OtherValueName(name string) string {
	return otherValueNames[name]
}

// MessageName returns the name that v1 gives a message, such as Offer or
// master.Call. The message may be of either version, and of any binding.
func MessageName(message protoreflect.MessageDescriptor) string {
	// An older binding's descriptor has a placeholder, which knows no file, for a
	// message that it imports.
	if message.ParentFile() == nil {
		return string(message.FullName())
	}
	inPackage := message.ParentFile().Package()
	name := strings.TrimPrefix(string(message.FullName()), string(inPackage)+".")
	return InV1(Qualify(string(inPackage.Name()), name))
}

// Qualify puts the last part of a package's name before the name of one of its
// messages, if that makes it a message of the master, agent or executor API.
func Qualify(lastPart, name string) string {
	outer, _, _ := strings.Cut(name, ".")
	if apiMessages[lastPart+"."+outer] {
		return lastPart + "." + name
	}
	return name
}

// InV1 returns a message's name as v1 has it, such as AgentInfo.Capability for
// SlaveInfo.Capability.
func InV1(name string) string {
	for _, renamed := range renamedMessages {
		if isWithin(name, renamed.v0) {
			return renamed.v1 + name[len(renamed.v0):]
		}
	}
	return name
}

// isWithin reports whether name is outer, or is nested in it.
func isWithin(name, outer string) bool {
	rest, found := strings.CutPrefix(name, outer)
	return found && (rest == "" || rest[0] == '.')
}
