package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/wire/jsondoc"
)

// A frameworkRecord is what the dumps say of one framework.
type frameworkRecord struct {
	Framework
	used, offered *listing
	detail        detail
}

// detail ranks the dumps by how much they say of a framework.
type detail int

const (
	fromAgent detail = iota
	fromSummary
	fromEndpoint
	fromReply
)

// onlyRole returns the framework's role, or "" if it has several or the dump does not say.
func (f *frameworkRecord) onlyRole() string {
	if f == nil {
		return ""
	}
	return f.Framework.onlyRole()
}

// A holderRecord is a live task, an executor or an offer: something that holds
// resources of one agent.
type holderRecord struct {
	holderKey
	name      string
	role      string // It is empty if the dump does not say.
	executor  string
	state     pb.TaskState
	resources *listing
	// includesTasks marks an executor of an agent's own /state.
	includesTasks bool
	window        sdk.Unavailability
}

// A holderKey is the same for one holder in every dump.
type holderKey struct {
	kind                 holderKind
	id, framework, agent string
}

type holderKind int

const (
	taskHolder holderKind = iota
	executorHolder
	offerHolder
)

// endedStates are those in which a task holds nothing.
var endedStates = []string{
	"TASK_FINISHED", "TASK_FAILED", "TASK_KILLED", "TASK_ERROR", "TASK_LOST",
	"TASK_DROPPED", "TASK_UNREACHABLE", "TASK_GONE", "TASK_GONE_BY_OPERATOR", "TASK_UNKNOWN",
}

func frameworksIn(o jsondoc.Object) jsondoc.Value {
	return o.Get("get_frameworks").MaybeObject().Get("frameworks").Or(o.Get("frameworks"))
}

func isFramework(o jsondoc.Object) bool { return o.Has("framework_info") || o.Has("id", "name") }

// frameworkList reads a master's frameworks. An endpoint has tasks and executors
// inside each framework, and a reply has them in lists of their own.
func (r *reader) frameworkList(o jsondoc.Object) {
	r.says |= saysFrameworks | saysTasks
	byID := map[string]*frameworkRecord{}
	for item := range frameworksIn(o).Items() {
		var object jsondoc.Object
		var framework *frameworkRecord
		listed := len(r.frameworks)
		isRead := r.optional("a framework", func() {
			object = item.Object()
			framework = r.framework(object)
		})
		if !isRead {
			r.frameworks = r.frameworks[:listed]
			r.unreadable[""] = true
			continue
		}
		byID[framework.ID] = framework
		if !object.Has("tasks") && !o.Has("get_tasks") {
			r.says &^= saysTasks
		}
		for kind, key := range [...]string{taskHolder: "tasks", executorHolder: "executors", offerHolder: "offers"} {
			r.holderList(object.Get(key), func(o jsondoc.Object) *holderRecord { return r.holder(holderKind(kind), o, framework) })
		}
	}
	r.holderList(o.Get("get_tasks").Get("tasks"), func(task jsondoc.Object) *holderRecord {
		return r.holder(taskHolder, task, byID[idOf(task.Get("framework_id"))])
	})
	r.holderList(o.Get("get_executors").Get("executors"), func(o jsondoc.Object) *holderRecord {
		info := o.Get("executor_info").Object()
		executor := r.holder(executorHolder, info, byID[idOf(info.Get("framework_id"))])
		executor.agent = agentIn(o)
		return executor
	})
}

// holderList reads tasks, executors or offers. One that cannot be read is left out,
// and then its agent's tasks are not known in full.
func (r *reader) holderList(list jsondoc.Value, read func(jsondoc.Object) *holderRecord) {
	if list.Exists() && !list.IsArray() {
		r.optional("a list of tasks, executors or offers", func() { list.Expected("an array") })
		r.unreadable[""] = true
		return
	}
	for item := range list.Items() {
		var holder *holderRecord
		isRead := r.optional("a task, an executor or an offer", func() {
			o := item.Object()
			// An access list leaves an empty object in place of an executor.
			if len(o.Members) == 0 {
				return
			}
			holder = read(o)
			if holder != nil && holder.resources.lacksAmounts {
				o.Get("resources").Failf("an amount in use is null")
			}
		})
		switch {
		case !isRead:
			// If even its agent cannot be read, that is left empty.
			var agent string
			_ = r.stream.Try(func() { agent = agentIn(item.MaybeObject()) })
			r.unreadable[agent] = true
		case holder != nil:
			r.holders = append(r.holders, holder)
		}
	}
}

// framework reads one framework, without what it holds on each agent.
func (r *reader) framework(o jsondoc.Object) *frameworkRecord {
	f := &frameworkRecord{
		used:    r.listing(o.Get("used_resources").Or(o.Get("allocated_resources"))),
		offered: r.listing(o.Get("offered_resources")),
		detail:  fromSummary,
	}
	info := o
	switch {
	case o.Has("framework_info"):
		info = o.Get("framework_info").Object()
		f.detail = fromReply
		f.used, f.offered = cmp.Or(f.used, emptyListing), cmp.Or(f.offered, emptyListing)
	case o.Has("tasks"):
		f.detail = fromEndpoint
	}
	f.Name = textOf(info.Get("name"))
	f.ID = cmp.Or(idOf(info.Get("id")), f.Name, "framework-"+strconv.Itoa(len(r.frameworks)+1))
	f.User, f.Principal = textOf(info.Get("user")), textOf(info.Get("principal"))
	f.Active = !o.Get("active").IsFalse()
	f.Capabilities = frameworkCapabilitiesOf(info.Get("capabilities"))
	f.Roles = rolesOf(info)
	if len(f.Roles) == 0 && f.detail == fromReply && !f.Capabilities.MultiRole {
		f.Roles = []string{"*"}
	}
	r.optional(fmt.Sprintf("the offer constraints and filters of the framework %.80s", f.ID), func() {
		f.OfferFilters = offerFiltersOf(info.Get("offer_filters"))
		if constraints := o.Get("offer_constraints"); len(constraints.Object().Members) > 0 {
			message := &pb.OfferConstraints{}
			decode(constraints, message)
			if constraints.Err() == nil {
				f.OfferConstraints = message
			}
		}
	})
	r.frameworks = append(r.frameworks, f)
	return f
}

func rolesOf(info jsondoc.Object) []string {
	var names []string
	for role := range info.Get("roles").Items() {
		names = append(names, textOf(role))
	}
	if role := textOf(info.Get("role")); len(names) == 0 && role != "" && !info.Has("roles") {
		return []string{role}
	}
	return names
}

func frameworkCapabilitiesOf(list jsondoc.Value) sdk.FrameworkCapabilities {
	var messages []*pb.FrameworkInfo_Capability
	for _, name := range capabilityNames(list) {
		messages = append(messages, frameworkCapability(name))
	}
	return sdk.FrameworkCapabilitiesFromProto(messages...)
}

// frameworkCapability returns the message for a name such as GPU_RESOURCES. Its type is UNKNOWN for any other.
func frameworkCapability(name string) *pb.FrameworkInfo_Capability {
	number := pb.FrameworkInfo_Capability_Type_value[name]
	return &pb.FrameworkInfo_Capability{Type: pb.FrameworkInfo_Capability_Type(number).Enum()}
}

func offerFiltersOf(byRole jsondoc.Value) map[string]*pb.OfferFilters {
	var filters map[string]*pb.OfferFilters
	for role, value := range byRole.Members() {
		if filters == nil {
			filters = map[string]*pb.OfferFilters{}
		}
		filters[role] = &pb.OfferFilters{}
		decode(value, filters[role])
	}
	return filters
}

// holder reads a task, an executor or an offer. It returns nil for a task that
// has ended. framework is nil if the dump does not list it.
func (r *reader) holder(kind holderKind, o jsondoc.Object, framework *frameworkRecord) *holderRecord {
	state := o.Get("state").Text()
	if kind == taskHolder && slices.Contains(endedStates, state) {
		return nil
	}
	h := &holderRecord{
		holderKey: holderKey{kind: kind, agent: agentIn(o)},
		name:      textOf(o.Get("name")),
		executor:  idOf(o.Get("executor_id")),
		state:     pb.TaskState_TASK_RUNNING,
		resources: cmp.Or(r.listing(o.Get("resources")), emptyListing),
	}
	h.id = idOf(o.Get("task_id").Or(o.Get("id")).Or(o.Get("executor_id")))
	h.setState(state)
	if framework != nil {
		h.framework = framework.ID
	} else {
		h.framework = idOf(o.Get("framework_id"))
	}
	stated := textOf(o.Get("allocation_info").Get("role").Or(o.Get("role")))
	h.role = cmp.Or(allocationRole(h.resources.full), stated, framework.onlyRole())
	if window := o.Get("unavailability"); window.Exists() {
		h.window = windowOf(window)
	}
	if o.Get("resources").IsNull() {
		h.resources = &listing{lacksAmounts: true}
	}
	return h
}

// setState leaves the state as it is if the name is not known.
func (h *holderRecord) setState(name string) {
	if number, known := pb.TaskState_value[name]; known {
		h.state = pb.TaskState(number)
	}
}

func agentIn(o jsondoc.Object) string { return idOf(o.Get("slave_id").Or(o.Get("agent_id"))) }

// allocationRole returns the role that the first of resources is allocated to.
func allocationRole(resources sdk.Resources) string {
	for resource := range resources.All() {
		return resource.AllocationRole()
	}
	return ""
}

// agentFrameworks reads the frameworks of an agent's own /state, and returns what their executors hold.
func (r *reader) agentFrameworks(agent *agentRecord, list jsondoc.Value) *listing {
	r.says |= saysFrameworks
	all := &listing{}
	var sum tally
	for item := range list.Items() {
		object := item.Object()
		framework := r.framework(object)
		framework.detail = fromAgent
		for value := range object.Get("executors").Items() {
			executor := r.holder(executorHolder, value.Object(), framework)
			executor.agent = agent.id
			executor.includesTasks = true
			r.holders = append(r.holders, executor)
			all.items = append(all.items, executor.resources.items...)
			all.lacksAmounts = all.lacksAmounts || executor.resources.lacksAmounts
			sum.add(executor.resources.quantities)
		}
	}
	all.quantities = sum.total()
	return all
}
