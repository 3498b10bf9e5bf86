package cluster

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/wire/jsondoc"
	"github.com/allot/allot/internal/wire/mesosjson"
)

// MaxDumpMiB is the limit on the size of one dump.
const MaxDumpMiB = jsondoc.MaxStreamMiB

// ErrNotDump is wrapped by the error for JSON that is no dump at all, as
// opposed to a dump with a fault in it.
var ErrNotDump = errors.New("expected a master's /state, /state-summary, /slaves, /roles, /quota, /weights or /maintenance/schedule, " +
	"an agent's /state, a reply to GET_STATE, GET_AGENTS, GET_ROLES, GET_QUOTA or the like, an event stream with SUBSCRIBED, " +
	"or a body that changes quota, weights or maintenance")

// ErrRecovering is wrapped by the error for a master's /state that lists no agent and no
// framework. A new leader answers so until it has recovered, whatever the cluster has.
var ErrRecovering = errors.New("the master lists no agents and no frameworks, as a leader does that is still recovering; fetch the dump again")

// A Kind is a sort of dump.
type Kind string

// The kinds of dump, from the one that says the most to the one that says the least.
const (
	// MasterState is a master's /state, /state-summary or reply to GET_STATE.
	MasterState Kind = "master_state"
	// EventStream is an operator's event stream: a snapshot, and the events since.
	EventStream Kind = "event_stream"
	// AgentList is /slaves, a reply to GET_AGENTS, or an array of agents.
	AgentList Kind = "agents"
	// AgentState is one agent's own /state.
	AgentState Kind = "agent_state"
	// RoleList is /roles or a reply to GET_ROLES.
	RoleList Kind = "roles"
	// QuotaList is /quota, a reply to GET_QUOTA, or a body that sets or removes quota.
	QuotaList Kind = "quota"
	// WeightList is /weights, a reply to GET_WEIGHTS, or a body that sets weights.
	WeightList Kind = "weights"
	// FrameworkList is /frameworks or a reply to GET_FRAMEWORKS.
	FrameworkList Kind = "frameworks"
	// Schedule is /maintenance/schedule, a reply to GET_MAINTENANCE_SCHEDULE, or a
	// body that sets the schedule.
	Schedule Kind = "maintenance"
	// MaintenanceStatus is /maintenance/status, a reply to GET_MAINTENANCE_STATUS, or a
	// body that starts or stops maintenance. A bare list of machines starts it.
	MaintenanceStatus Kind = "maintenance_status"
	// Settings is /flags, or a reply to GET_FLAGS or GET_MASTER.
	Settings Kind = "settings"
	// Metrics is /metrics/snapshot or a reply to GET_METRICS. Only quota, and the
	// roles that frameworks have suppressed, are read from it.
	Metrics Kind = "metrics"
	// Empty is {} or [], which is a master's reply when it has no quota, no
	// weights or no schedule. It does not say which: see [Dump.From].
	Empty Kind = "empty"
)

var kindsInOrder = []Kind{
	MasterState, EventStream, AgentList, AgentState, RoleList, QuotaList, WeightList, FrameworkList, Schedule,
	MaintenanceStatus, Settings, Metrics, Empty,
}

// A Dump is what one reply of a master or an agent says. Get one from
// [ParseDump], and pass it with any others to [New] or [Summarize]. It is
// immutable, and safe to share between goroutines.
type Dump struct {
	kind Kind

	agents []*agentRecord
	// recovered has the IDs of the agents that have not come back since a failover.
	recovered  []string
	frameworks []*frameworkRecord
	holders    []*holderRecord
	roles      []roleRecord
	windows    []windowRecord
	// draining and down are the machines of the maintenance status.
	draining, down []machine
	changes        changes
	settings       settings
	// gaugedQuota is the quota that the metrics show.
	gaugedQuota []roleRecord
	// unreadable has the IDs of the agents on which a task could not be read, and ""
	// if it is not known on which.
	unreadable map[string]bool
	// suppressed has the roles that each framework has suppressed, by its ID.
	suppressed map[string][]string

	says       facts
	eventsLeft int
	warnings   warnings
	// isNarrowed says that some agents have been left out on purpose.
	isNarrowed bool

	// The remaining fields are set only in a combined dump. given has the kinds that it
	// was made of, and conflict says why they cannot be of one cluster.
	given    map[Kind]bool
	conflict error
	// rolesBefore has the roles that are listed without the changes.
	rolesBefore map[string]bool
}

// facts is a set of things that a dump lists in full, so that an empty list means none.
type facts uint

const (
	saysAgents facts = 1 << iota
	// saysAllAgents is for a master's list, as opposed to an agent's own state.
	saysAllAgents
	saysFrameworks
	saysTasks
	saysQuota
	saysWeights
	saysMaintenance
	saysSuppression
)

func (f facts) has(other facts) bool { return f&other != 0 }

// Kind says what sort of dump d is.
func (d *Dump) Kind() Kind {
	if d == nil {
		return ""
	}
	return d.kind
}

// From returns d as read from an endpoint or a file of that name. That matters only
// for {}, which says that there is no quota if the name has "quota" in it, and that no
// maintenance is planned if it has "schedule" or "maintenance". Otherwise it says both.
func (d *Dump) From(name string) *Dump {
	if d.Kind() != Empty || d.says.has(saysWeights) {
		return d
	}
	named := *d
	name = strings.ToLower(name)
	switch {
	case strings.Contains(name, "quota"):
		named.says = saysQuota
	case strings.Contains(name, "status"):
		named.says = 0
	case strings.Contains(name, "schedule"), strings.Contains(name, "maintenance"):
		named.says = saysMaintenance
	}
	return &named
}

// HasAgents reports whether d is of a kind that lists agents.
func (d *Dump) HasAgents() bool { return d != nil && d.says.has(saysAgents) }

// ParseDump reads a dump of any [Kind] from any release of Mesos, in Mesos's
// spelling of JSON or protobuf's. An event stream has one event after another,
// with or without RecordIO's lengths, and each is applied to the snapshot before it.
// The result does not refer to data.
//
// A fault in an agent's total or use is an error, which gives its line, column
// and path. A part that no total depends on is left out with a warning instead,
// and what it may have held does not count as free.
func ParseDump(data []byte) (*Dump, error) {
	stream, err := jsondoc.ParseStream(data)
	if err != nil {
		return nil, err
	}
	r := &reader{Dump: newDump(), stream: stream}
	r.documents(stream.Documents)
	if err := stream.Err(); err != nil {
		return nil, err
	}
	if stream.CutShort {
		r.warnings.add("the last event is cut short")
	}
	if !utf8.Valid(data) {
		r.warnings.add("some bytes are not UTF-8, so a name that holds one is shown with U+FFFD in its place")
	}
	return r.Dump, nil
}

func newDump() *Dump { return &Dump{unreadable: map[string]bool{}} }

// A reader fills one Dump.
type reader struct {
	*Dump
	stream *jsondoc.Stream

	// Agents and tasks are much alike, so most of their JSON has been read before.
	listings     memo[string, *listing]
	resources    memo[string, sdk.Resource]
	attributes   memo[string, sdk.Attributes]
	capabilities memo[string, *sdk.AgentCapabilities]
}

// documents reads the first document that has figures. The others must be events.
func (r *reader) documents(documents []jsondoc.Value) {
	if len(documents) == 1 && documents[0].First().MaybeObject().Has("subscribed") {
		documents = slices.Collect(documents[0].Items())
	}
	var events *replay
	for _, document := range documents {
		object := document.MaybeObject()
		if r.kind == EventStream && object.Has("subscribed") {
			// The stream was opened again, and the new snapshot replaces all before it.
			r.Dump, events = newDump(), nil
		}
		switch {
		case r.kind == "":
			r.kind = r.document(document, object)
			if r.kind == "" && object.Type() == "" {
				refuse(document)
			}
		case r.kind == EventStream && object.Type() != "", r.kind == MasterState && isEvent(object):
			if events == nil {
				events = r.newReplay()
			}
			events.apply(object)
		default:
			document.Expected("the end of the file, or an event after a snapshot; give each dump in a file of its own")
		}
	}
	if r.kind == "" {
		refuse(documents[0])
	}
	if events != nil {
		events.finish()
	}
	if r.eventsLeft > 0 {
		r.warnings.add("left out %s of unknown type", counted(r.eventsLeft, "event"))
	}
}

// isEvent tells an event of the operator's stream from a reply or a call.
func isEvent(o jsondoc.Object) bool {
	subject, _, _ := strings.Cut(o.Type(), "_")
	return slices.Contains([]string{"TASK", "AGENT", "FRAMEWORK", "HEARTBEAT"}, subject)
}

// document reads v if it is of a known kind, and otherwise returns "".
func (r *reader) document(v jsondoc.Value, object jsondoc.Object) Kind {
	switch {
	case v.IsArray():
		return r.array(v)
	case !v.IsObject():
		return ""
	case len(object.Members) == 0:
		r.says = saysQuota | saysMaintenance
		return Empty
	case isQuotaBody(object):
		return r.quotaRequest(v)
	case isFlatAgent(object):
		r.agentState(v, object)
		return AgentState
	case object.Has("subscribed"):
		if r.state(object.Get("subscribed").Get("get_state").Object()) == "" {
			return ""
		}
		return EventStream
	}
	if kind := r.change(object); kind != "" {
		return kind
	}
	kind := r.reply(object)
	isLeadersState := object.Has("elected_time") || object.Has("leader_info") || object.Has("leader")
	if r.says.has(saysAgents) && isLeadersState && len(r.agents)+len(r.recovered)+len(r.frameworks) == 0 {
		v.Fail(ErrRecovering)
	}
	return kind
}

func (r *reader) array(v jsondoc.Value) Kind {
	first := v.First().MaybeObject()
	switch {
	case isFlatAgent(first), first.Has("agent_info"), isMasterNode(first):
		r.agentList(v, jsondoc.Value{})
		return AgentList
	case first.Has("role", "weight"):
		return r.weightList(v)
	case isQuotaBody(first):
		return r.quotaConfigs(v)
	case isMachine(first):
		return r.changeMachines(v, true)
	case !v.First().Exists() && !v.First().IsNull():
		r.says = saysWeights
		return Empty
	}
	return ""
}

// reply reads an endpoint's object, or a reply of the operator API with or without its envelope.
func (r *reader) reply(o jsondoc.Object) Kind {
	switch {
	case o.Has("get_state"):
		return r.state(o.Get("get_state").Object())
	case o.Has("get_roles"):
		return r.roleList(o.Get("get_roles").Get("roles"))
	case o.Has("get_quota"):
		return r.quotaList(o.Get("get_quota").Get("status").Object())
	case o.Has("infos"), o.Has("configs"):
		return r.quotaList(o)
	case o.Has("get_weights"):
		return r.weightList(o.Get("get_weights").Get("weight_infos"))
	case o.Has("weight_infos"):
		return r.weightList(o.Get("weight_infos"))
	case o.Has("get_maintenance_schedule"):
		return r.schedule(o.Get("get_maintenance_schedule").Get("schedule").Get("windows"))
	case o.Has("windows"):
		return r.schedule(o.Get("windows"))
	case o.Has("schedule"):
		return r.schedule(o.Get("schedule").Get("windows"))
	case o.Has("get_maintenance_status"):
		return r.maintenanceStatus(o.Get("get_maintenance_status").Get("status").Object())
	case o.Has("draining_machines"), o.Has("down_machines"):
		return r.maintenanceStatus(o)
	case o.Has("get_master"):
		r.masterSettings(o.Get("get_master").Get("master_info").Object())
		return Settings
	case o.Has("get_flags"):
		r.masterSettings(o.Get("get_flags").Object())
		return Settings
	case o.Has("flags") && len(o.Members) == 1:
		r.masterSettings(o)
		return Settings
	case o.Has("get_metrics"):
		return r.metrics(namedValues(o.Get("get_metrics").Get("metrics")))
	case slices.ContainsFunc(o.Members, isMasterMetric):
		return r.metrics(o)
	}
	var kind Kind
	if o.Get("roles").IsArray() && !o.Has("name") {
		kind = r.roleList(o.Get("roles"))
	}
	if state := r.state(o); state != "" {
		return state
	}
	if frameworks := frameworksIn(o); kind == "" && frameworks.IsArray() && isFramework(frameworks.First().MaybeObject()) {
		r.frameworkList(o)
		return FrameworkList
	}
	return kind
}

// state reads the agents in o, if it has any, and the frameworks beside them.
func (r *reader) state(o jsondoc.Object) Kind {
	lists := o
	if o.Has("get_agents") {
		lists = o.Get("get_agents").Object()
	} else if !o.Has("slaves") && !o.Has("agents") && !o.Has("recovered_agents") {
		return ""
	}
	r.agentList(lists.Get("slaves").Or(lists.Get("agents")), lists.Get("recovered_slaves").Or(lists.Get("recovered_agents")))
	r.optional("the master's flags", func() { r.masterSettings(o) })
	if !frameworksIn(o).Exists() && !o.Has("get_tasks") && !o.Has("get_frameworks") {
		return AgentList
	}
	if !r.optional("the frameworks and tasks", func() { r.frameworkList(o) }) {
		r.frameworks, r.holders = nil, nil
		r.says &^= saysFrameworks | saysTasks
	}
	return MasterState
}

// optional reads a part that no total depends on, and reports whether it could.
func (r *reader) optional(part string, read func()) bool {
	err := r.stream.Try(read)
	if err != nil {
		r.warnings.add("left out %s: %v", part, err)
	}
	return err == nil
}

func refuse(v jsondoc.Value) {
	if v.MaybeObject().Has("get_state") {
		v.Failf("found a GET_STATE reply without get_agents, and so without totals; expected a master's, not an agent's")
	}
	v.Failf("found %s; %w", v.Describe(), ErrNotDump)
}

// textOf returns a string's content as valid UTF-8.
func textOf(v jsondoc.Value) string { return strings.ToValidUTF8(v.Text(), "\uFFFD") }

// idOf reads an ID, which is a string in an endpoint and a message in a reply.
func idOf(v jsondoc.Value) string { return textOf(v.MaybeObject().Get("value").Or(v)) }

// decode reads a protobuf message, and passes over the keys that it does not know.
func decode(v jsondoc.Value, message proto.Message) {
	if _, err := mesosjson.Decode(v, message); err != nil {
		v.Fail(err)
	}
}
