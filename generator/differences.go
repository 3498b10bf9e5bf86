package main

// These lists hold every difference that the two protocols may have, one to a
// line. Any other difference stops generation, and so does a line that matches
// nothing. Stamping, the converters, the JSON reader and docs/differences.md all
// follow from them.
//
// A field is written as its message and its name, after its API if it is in one.
// All are as v1 has them, unless only v0 has them.
var (
	// These are top-level messages. What is nested in them is renamed along.
	renamedMessages = []rename{
		{v1: "AgentID", v0: "SlaveID"},
		{v1: "AgentInfo", v0: "SlaveInfo"},
	}

	// These fields are renamed in every message that has them.
	renamedFields = []rename{
		{v1: "agent_id", v0: "slave_id"},
		{v1: "agent_info", v0: "slave_info"},
	}

	// These fields are not renamed after all: v0 names them as v1 does.
	unrenamedFields = []string{
		"master.Event.AgentRemoved.agent_id",
		"master.Response.GetAgents.Agent.agent_info",
	}

	// These enum values are renamed in every enum that has them.
	renamedValues = []rename{
		{v1: "SOURCE_AGENT", v0: "SOURCE_SLAVE"},
		{v1: "REASON_AGENT_DISCONNECTED", v0: "REASON_SLAVE_DISCONNECTED"},
		{v1: "REASON_AGENT_DRAINING", v0: "REASON_SLAVE_DRAINING"},
		{v1: "REASON_AGENT_REMOVED", v0: "REASON_SLAVE_REMOVED"},
		{v1: "REASON_AGENT_REMOVED_BY_OPERATOR", v0: "REASON_SLAVE_REMOVED_BY_OPERATOR"},
		{v1: "REASON_AGENT_REREGISTERED", v0: "REASON_SLAVE_REREGISTERED"},
		{v1: "REASON_AGENT_RESTARTED", v0: "REASON_SLAVE_RESTARTED"},
		{v1: "REASON_AGENT_UNKNOWN", v0: "REASON_SLAVE_UNKNOWN"},
	}

	// These fields have another number in each version.
	renumberedFields = []renumbering{
		{field: "Call.Subscribe.suppressed_roles", v1: 2, v0: 3},
		{field: "Call.Subscribe.offer_constraints", v1: 3, v0: 4},
	}

	// These fields are a DurationInfo in v0 and a google.protobuf.Duration in v1.
	durationFields = []string{
		"master.Call.DrainAgent.max_grace_period",
	}

	// These fields and messages are in one version only. The other carries such a
	// field as an unknown one. A message or an enum that only they use needs no line.
	onlyInV0 = []string{
		"SlaveInfo.checkpoint",
		"Call.Subscribe.force",
	}
	onlyInV1 = []string{
		"APIResult",
	}
)

// A rename is the name of one thing in each version.
type rename struct{ v1, v0 string }

// A renumbering is the number of one field in each version.
type renumbering struct {
	field  string
	v1, v0 fieldNumber
}
