package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	roles "github.com/allot/allot/internal/value/role"
	"github.com/allot/allot/internal/wire/jsondoc"
)

// An agentRecord is what the dumps say of one agent.
type agentRecord struct {
	id, hostname string
	// pid and port tell apart the agents of one host.
	pid, port    string
	attributes   sdk.Attributes
	domain       sdk.Domain
	capabilities *sdk.AgentCapabilities // It is nil if the dump does not say.
	state        AgentStatus

	total, used, offered *listing
	// parts divides total by reservation. It is nil if total is full, and if
	// the dump does not say what is reserved.
	parts *split
	// usedParts does the same for used. Only an agent's own /state has it.
	usedParts *split

	window    sdk.Unavailability
	scheduled bool

	// useIsNull says that the dump has null for the use, or for one of its amounts.
	useIsNull bool
	// isReply marks an agent of the operator API, whose use lacks that of the roles that an
	// access list hides. isFiltered says that its dump shows signs of such a list.
	isReply, isFiltered bool
	// doubt, unless empty, says why nothing on the agent is surely free. If mayBeGone
	// is set, it is the agent that is in doubt, and not its use.
	doubt     string
	mayBeGone bool
	// others are its descriptions in other dumps or rows.
	others []*agentRecord
}

// hasWitness reports whether some other description gives the agent's whole use.
func (a *agentRecord) hasWitness() bool {
	return slices.ContainsFunc(a.others, func(other *agentRecord) bool { return !other.isReply && other.used != nil })
}

// A split divides some of an agent's resources by the role that they are reserved for.
type split struct {
	unreserved *listing
	reserved   []reservedPart
}

type reservedPart struct {
	role string
	*listing
}

// sum returns all of s as a flat listing, or nil if s lacks what is unreserved.
func (s *split) sum() *listing {
	if s == nil || s.unreserved == nil {
		return nil
	}
	sum := &listing{quantities: s.unreserved.quantities, items: slices.Clone(s.unreserved.items)}
	for _, part := range s.reserved {
		sum.quantities = sum.quantities.Add(part.quantities)
		sum.items = append(sum.items, part.items...)
	}
	return sum
}

func (a *agentRecord) label() string {
	return fmt.Sprintf("agent %.80s", cmp.Or(a.id, a.hostname, "without an id"))
}

// isFlatAgent tells an agent from a framework, a role or an offer, which have flat resources too.
func isFlatAgent(o jsondoc.Object) bool {
	return o.Get("resources").IsObject() && !o.Has("name") && !o.Has("framework_id") && (o.Has("hostname") || o.Has("frameworks"))
}

// isMasterNode reports whether o is one of the masters that DC/OS lists among its agents.
func isMasterNode(o jsondoc.Object) bool { return strings.HasPrefix(o.Type(), "master") }

// agentList reads a master's agents. Those in recovered have not come back since
// a failover, so they have nothing to offer.
func (r *reader) agentList(list, recovered jsondoc.Value) {
	r.says |= saysAgents | saysAllAgents
	for item := range list.Items() {
		if !item.Exists() {
			item.Expected("an agent")
		}
		object := item.Object()
		switch {
		case isMasterNode(object):
		case object.Has("agent_info"), object.Has("total_resources"):
			r.agents = append(r.agents, r.replyAgent(object))
		default:
			r.agents = append(r.agents, r.endpointAgent(item, object))
		}
	}
	for item := range recovered.Items() {
		r.recovered = append(r.recovered, idOf(item.MaybeObject().Get("id")))
	}
	// An access list holds for the whole reply, though it may show on one agent only.
	if at := slices.IndexFunc(r.agents, func(a *agentRecord) bool { return a.isFiltered }); at >= 0 {
		r.warnings.add("%s has less than it registered with, so an access list hides some roles, and what they use, from this reply", r.agents[at].label())
		for _, agent := range r.agents {
			agent.isFiltered = agent.isReply
		}
	}
}

// replyAgent reads an agent of the operator API, which leaves out empty lists.
func (r *reader) replyAgent(o jsondoc.Object) *agentRecord {
	info := o.Get("agent_info").Object()
	agent := r.describedAgent(o, info)
	agent.isReply = true
	registered := cmp.Or(r.listing(info.Get("resources")), emptyListing)
	agent.total = cmp.Or(r.listing(o.Get("total_resources")), registered)
	agent.isFiltered = !agent.total.quantities.Contains(registered.quantities)
	agent.offered = cmp.Or(r.listing(o.Get("offered_resources")), emptyListing)
	r.setUse(agent, o.Get("allocated_resources"), cmp.Or(r.listing(o.Get("allocated_resources")), emptyListing))
	return agent
}

// setUse notes what an agent uses, unless the dump has null for any of it.
func (r *reader) setUse(agent *agentRecord, written jsondoc.Value, used *listing) {
	agent.useIsNull = used != nil && used.lacksAmounts || written.IsNull() && (used == nil || used == emptyListing)
	if agent.useIsNull {
		r.warnings.add("%s has null for an amount in use, so its use is unknown", agent.label())
		return
	}
	agent.used = used
}

// endpointAgent reads an agent of /state or /slaves.
func (r *reader) endpointAgent(v jsondoc.Value, o jsondoc.Object) *agentRecord {
	agent := r.describedAgent(o, o)
	agent.total = r.listing(o.Get("resources"))
	r.setUse(agent, o.Get("used_resources"), r.fullest(o, "used_resources", "used_resources_full"))
	agent.offered = r.fullest(o, "offered_resources", "offered_resources_full")
	if agent.total == nil {
		agent.parts = r.reservations(o)
		agent.total = agent.parts.sum()
	} else {
		r.divideTotal(agent, o)
	}
	if agent.total == nil {
		if agent.id == "" && agent.hostname == "" {
			v.Expected(`an agent with "resources"`)
		}
		r.warnings.add("%s does not say what it has, and adds nothing to the total", agent.label())
		agent.total = &listing{}
	}
	return agent
}

// divideTotal reads the reservations of an agent whose total is known. If they cannot
// be read, only what is said to be unreserved is kept, and the rest is hidden.
func (r *reader) divideTotal(agent *agentRecord, o jsondoc.Object) {
	err := r.stream.Try(func() { agent.parts = r.reservations(o) })
	if err == nil {
		r.compare(agent, "its total", agent.total, "reserved plus unreserved", agent.parts.sum())
		return
	}
	r.warnings.add("left out the reservations of %s: %v", agent.label(), err)
	var unreserved *listing
	if r.stream.Try(func() { unreserved = r.fullest(o, "unreserved_resources", "unreserved_resources_full") }) != nil {
		unreserved = nil
	}
	agent.parts = &split{unreserved: cmp.Or(unreserved, &listing{})}
}

// fullest reads resources that /slaves gives both flat and in full. It keeps the
// flat form only if the other is missing or adds up to something else.
func (r *reader) fullest(o jsondoc.Object, flatKey, fullKey string) *listing {
	amounts, full := r.listing(o.Get(flatKey)), r.listing(o.Get(fullKey))
	if amounts != nil && (full == nil || !full.quantities.Equal(amounts.quantities)) {
		return amounts
	}
	return full
}

// reservations reads how an agent's total is divided, or returns nil if o does not say.
func (r *reader) reservations(o jsondoc.Object) *split {
	reserved := o.Get("reserved_resources_full").Or(o.Get("reserved_resources"))
	unreserved := r.fullest(o, "unreserved_resources", "unreserved_resources_full")
	if !reserved.Exists() && unreserved == nil {
		return nil
	}
	return &split{unreserved: unreserved, reserved: r.reservedParts(reserved)}
}

func (r *reader) reservedParts(byRole jsondoc.Value) []reservedPart {
	var parts []reservedPart
	for _, member := range byRole.Object().Members {
		part := reservedPart{member.Key, cmp.Or(r.listing(member.Value), &listing{lacksAmounts: true})}
		if part.lacksAmounts {
			member.Value.Failf("an amount of the reservation is null")
		}
		if err := roles.Validate(part.role); err != nil {
			member.Value.Fail(err)
		}
		parts = append(parts, part)
	}
	return parts
}

// compare warns if two figures that should agree do not. The second may be nil.
func (r *reader) compare(agent *agentRecord, firstName string, first *listing, secondName string, second *listing) {
	if first == nil || second == nil {
		return
	}
	if found := differences(first.quantities, second.quantities); found != "" {
		r.warnings.add("%s: %s differs from %s (%s); the difference is not free", agent.label(), firstName, secondName, found)
	}
}

// agentState reads an agent's own /state, where an executor's resources include its tasks'.
func (r *reader) agentState(v jsondoc.Value, o jsondoc.Object) {
	r.says |= saysAgents
	agent := r.endpointAgent(v, o)
	r.agents = append(r.agents, agent)
	if o.Has("frameworks") {
		r.setUse(agent, o.Get("frameworks"), r.agentFrameworks(agent, o.Get("frameworks")))
	}
	if unreserved := r.listing(o.Get("unreserved_resources_allocated")); unreserved != nil && !unreserved.lacksAmounts {
		parts := &split{unreserved: unreserved, reserved: r.reservedParts(o.Get("reserved_resources_allocated"))}
		agent.usedParts = parts
		agent.used = cmp.Or(agent.used, parts.sum())
		r.compare(agent, "what its executors hold", agent.used, "what it has allocated", parts.sum())
	}
}

// describedAgent reads all of an agent but its resources. In an endpoint, info is o itself.
func (r *reader) describedAgent(o, info jsondoc.Object) *agentRecord {
	agent := &agentRecord{id: idOf(info.Get("id")), hostname: textOf(info.Get("hostname"))}
	agent.state = Active
	if o.Get("active").IsFalse() {
		agent.state = Disconnected
	}
	if o.Get("deactivated").IsTrue() {
		agent.state = Deactivated
	}
	err := r.stream.Try(func() {
		agent.state = cmp.Or(drainStates[o.Get("drain_info").Get("state").Text()], agent.state)
		agent.pid, agent.port = textOf(o.Get("pid")), info.Get("port").Text()
		agent.domain = domainOf(info)
		if capabilities := o.Get("capabilities"); capabilities.Exists() {
			agent.capabilities = readOnce(&r.capabilities, capabilities, agentCapabilitiesOf)
		}
	})
	if err != nil {
		agent.doubt = err.Error()
	}
	err = r.stream.Try(func() { agent.attributes = readOnce(&r.attributes, info.Get("attributes"), attributesOf) })
	if err != nil {
		r.warnings.add("left out the attributes of %s: %v", agent.label(), err)
	}
	return agent
}

var drainStates = map[string]AgentStatus{"DRAINING": Draining, "DRAINED": Drained}

// domainOf reads the domain of an agent or a master. DC/OS gives region and zone as keys of their own.
func domainOf(o jsondoc.Object) sdk.Domain {
	if !o.Has("domain") {
		return sdk.Domain{Region: textOf(o.Get("region")), Zone: textOf(o.Get("zone"))}
	}
	fault := o.Get("domain").Get("fault_domain").Object()
	return sdk.Domain{Region: textOf(fault.Get("region").Get("name")), Zone: textOf(fault.Get("zone").Get("name"))}
}

func agentCapabilitiesOf(list jsondoc.Value) *sdk.AgentCapabilities {
	var messages []*sdk.AgentCapability
	for _, name := range capabilityNames(list) {
		// The enum's Go name differs between the versions, so it is reached through the message.
		message := &sdk.AgentCapability{}
		field := message.ProtoReflect().Descriptor().Fields().ByName("type")
		if value := field.Enum().Values().ByName(protoreflect.Name(name)); value != nil {
			message.ProtoReflect().Set(field, protoreflect.ValueOfEnum(value.Number()))
			messages = append(messages, message)
		}
	}
	return pointer(sdk.AgentCapabilitiesFromProto(messages...))
}

// capabilityNames reads capabilities, which are strings in an endpoint and messages in a reply.
func capabilityNames(list jsondoc.Value) []string {
	var names []string
	for item := range list.Items() {
		if item.IsObject() {
			item = item.Get("type")
		}
		names = append(names, item.Text())
	}
	return names
}

// attributesOf reads a reply's array of messages or an endpoint's object.
func attributesOf(v jsondoc.Value) sdk.Attributes {
	if v.IsArray() {
		return attributeMessages(v)
	}
	var list []sdk.Attribute
	for key, value := range v.Members() {
		name, written := strings.ToValidUTF8(key, "\uFFFD"), textOf(value)
		attribute := sdk.TextAttribute(name, written)
		if value.IsNumber() || strings.HasPrefix(written, "[") {
			if parsed, err := sdk.ParseAttribute(name, written); err == nil {
				attribute = parsed
			}
		}
		list = append(list, attribute)
	}
	return sdk.NewAttributes(list...)
}

func attributeMessages(array jsondoc.Value) sdk.Attributes {
	var messages []*pb.Attribute
	for item := range array.Items() {
		message := &pb.Attribute{}
		decode(item, message)
		messages = append(messages, message)
	}
	attributes, err := sdk.AttributesFromProto(messages...)
	if err != nil {
		array.Fail(err)
	}
	return attributes
}
