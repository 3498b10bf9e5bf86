package dump

import (
	"errors"
	"fmt"
	"slices"

	"github.com/allot/allot/cmd/allot/internal/jsonview"
	"github.com/allot/allot/cmd/allot/internal/shape"
	sdk "github.com/allot/allot/sdk/v1"
)

// MaxMiB is the limit on the size of a dump.
const MaxMiB = 1024

const expected = "a master's /state, /state-summary, /slaves, /roles or /quota, an agent's /state, " +
	"a reply to GET_STATE, GET_AGENTS, GET_ROLES or GET_QUOTA, or an event stream with SUBSCRIBED"

// A reader gathers one Report.
type reader struct {
	Report
	stream      *jsonview.Stream
	listsAgents bool
	badSplit    bool // an agent's reservations could not be read
	roles       map[string]*Role
	decoded     map[string]sdk.Resource // by their JSON
	ids         map[string]bool         // of the agents so far
	unsaid      int                     // warnings past maxWarnings

	// By role.
	reserved, reservedUsed ledger
	used                   ledger // as the agents have it
	frameworksUse          ledger // as the frameworks have it
	roleTasks              ledger

	agentTasks ledger // by agent id
}

// Read sums up a dump, a reply or the snapshot in an event stream.
func Read(data []byte) (*Report, error) {
	stream, err := jsonview.Parse(data)
	if err != nil {
		return nil, err
	}
	r := &reader{
		Report: Report{ByAgent: []Agent{}, ByRole: []*Role{}, Warnings: []string{}},
		stream: stream, roles: map[string]*Role{}, decoded: map[string]sdk.Resource{}, ids: map[string]bool{},
	}
	r.documents(stream.Documents)
	if err := stream.Err(); err != nil {
		return nil, err
	}
	if stream.CutShort {
		r.warn("the last event is cut short")
	}
	r.finish()
	return &r.Report, nil
}

// documents reads the first document that has figures. The others must be events.
func (r *reader) documents(documents []jsonview.Value) {
	if len(documents) == 1 && documents[0].First().Peek().Has("subscribed") {
		documents = slices.Collect(documents[0].Items())
	}
	for _, document := range documents {
		switch {
		case r.Kind == "" && r.document(document):
		case document.Peek().Type() != "":
			r.EventsLeft++
		case r.Kind == "":
			refuse(document)
		default:
			document.Expected("an event or the end of the file")
		}
	}
	if r.Kind == "" {
		refuse(documents[0])
	}
}

// document reads v if it is of a known shape.
func (r *reader) document(v jsonview.Value) bool {
	o, first := v.Peek(), v.First().Peek()
	switch {
	case isDumpAgent(first) || first.Has("agent_info"):
		r.Kind = "agents"
		r.agents(v, jsonview.Value{})
	case isDumpAgent(o):
		r.Kind = "agent_state"
		r.agentState(v, o)
	case o.Has("subscribed"):
		if r.reply(o.Get("subscribed").Object()); r.Kind != "" {
			r.Kind = "event_stream"
		}
	default:
		r.reply(o)
	}
	return r.Kind != ""
}

// isDumpAgent tells an agent from a framework or a role, which have flat resources too.
func isDumpAgent(o jsonview.Object) bool {
	return o.Get("resources").IsObject() && !o.Has("name") && (o.Has("hostname") || o.Has("frameworks"))
}

// reply reads a master's dump, or a reply with or without its envelope.
func (r *reader) reply(o jsonview.Object) {
	switch {
	case o.Has("get_state"):
		r.cluster(o.Get("get_state").Object())
	case o.Has("get_roles"):
		r.roleList(o.Get("get_roles").Get("roles"))
	case o.Has("get_quota"):
		r.quotas(o.Get("get_quota").Get("status").Object())
	case o.Has("infos") || o.Has("configs"):
		r.quotas(o)
	default:
		if o.Get("roles").IsArray() && !o.Has("name") {
			r.roleList(o.Get("roles"))
		}
		r.cluster(o)
	}
}

// cluster reads the agents in o, if it has any, and the frameworks beside them.
func (r *reader) cluster(o jsonview.Object) {
	frameworks := o.Get("get_frameworks").Get("frameworks").Or(o.Get("frameworks"))
	tasks := o.Get("get_tasks")
	list := o
	if o.Has("get_agents") {
		list = o.Get("get_agents").Object()
	} else if !o.Has("slaves") && !o.Has("agents") && !o.Has("recovered_agents") {
		return
	}
	r.agents(list.Get("slaves").Or(list.Get("agents")), list.Get("recovered_slaves").Or(list.Get("recovered_agents")))
	if r.Kind = "agents"; frameworks.Exists() || tasks.Exists() {
		r.Kind = "master_state"
		// The totals do not depend on these.
		if err := r.stream.Try(func() { r.frameworks(frameworks, tasks) }); err != nil {
			r.warn("left out the frameworks and tasks: %v", err)
			r.frameworksUse, r.roleTasks, r.agentTasks = nil, nil, nil
		}
	}
}

func refuse(v jsonview.Value) {
	if v.Peek().Has("get_state") {
		v.Fail(errors.New("found a GET_STATE reply without get_agents, and so without totals; expected a master's, not an agent's"))
	}
	shape.Refuse(v, shape.Dump, expected)
}

const maxWarnings = 20

func (r *reader) warn(format string, args ...any) {
	if len(r.Warnings) == maxWarnings {
		r.unsaid++
		return
	}
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

func (r *reader) finish() {
	if r.listsAgents {
		r.sumAgents()
	}
	r.sumRoles()
	if r.unsaid > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("and %d more", r.unsaid))
	}
}
