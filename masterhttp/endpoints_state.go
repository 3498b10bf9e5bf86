package masterhttp

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/mastertest"
)

// An object is a part of /state or /slaves. Those are no messages: they have v0's
// names, plain strings for ids, and resources flattened to an amount for each name.
type object map[string]any

// setMessage sets a key, unless the message is nil.
func (o object) setMessage(key string, message proto.Message) {
	if message.ProtoReflect().IsValid() {
		o[key] = embedded{message}
	}
}

// each returns an array, which is never null.
func each[T, U any](items []T, describe func(T) U) []U {
	all := make([]U, len(items))
	for i, item := range items {
		all[i] = describe(item)
	}
	return all
}

func stateDocument(o *mastertest.Operator) object {
	info, agents := o.Info(), o.Agents()
	leader := object{"id": info.GetId(), "pid": info.GetPid(), "port": info.GetPort(), "hostname": info.GetHostname()}
	leader.setMessage("domain", info.Domain)
	state := object{
		"version":      info.GetVersion(),
		"id":           info.GetId(),
		"pid":          info.GetPid(),
		"hostname":     info.GetHostname(),
		"start_time":   seconds(o.Elected()),
		"elected_time": seconds(o.Elected()),
		"leader":       info.GetPid(),
		"leader_info":  leader,
		"capabilities": each(info.Capabilities, func(c *pb.MasterInfo_Capability) string { return c.GetType().String() }),
		"flags":        flagsOf(o),
	}
	state.setMessage("domain", info.Domain)
	state.setAgents(agents, func(agent mastertest.AgentView) object { return agentObject(agent, info) })

	var activated, deactivated, unreachable int
	executors := map[string][]object{}
	for _, agent := range agents {
		switch {
		case isActive(agent):
			activated++
		case isRegistered(agent):
			deactivated++
		case agent.State == mastertest.AgentUnreachable:
			unreachable++
		}
		if !isRegistered(agent) {
			continue
		}
		for _, executor := range agent.Executors {
			id := executor.GetFrameworkId().GetValue()
			executors[id] = append(executors[id], executorObject(executor, agent.ID))
		}
	}
	state["activated_slaves"] = activated
	state["deactivated_slaves"] = deactivated
	state["unreachable_slaves"] = unreachable

	current, completed := []object{}, []object{}
	for _, framework := range o.Frameworks() {
		described := frameworkObject(framework, executors[framework.Info.GetId().GetValue()])
		if framework.Removed {
			completed = append(completed, described)
		} else {
			current = append(current, described)
		}
	}
	state["frameworks"] = current
	state["completed_frameworks"] = completed
	return state
}

// agentsDocument is /slaves, which also has each agent's resources as messages.
func agentsDocument(o *mastertest.Operator) object {
	info := o.Info()
	document := object{}
	document.setAgents(o.Agents(), func(agent mastertest.AgentView) object {
		reserved := object{}
		for role, resources := range agent.Total.Reserved().ByReservationRole() {
			reserved[role] = embedAll(inBothFormats(resources))
		}
		described := agentObject(agent, info)
		described["reserved_resources_full"] = reserved
		described["unreserved_resources_full"] = embedAll(inBothFormats(agent.Total.Unreserved()))
		described["used_resources_full"] = embedAll(inBothFormats(agent.Used))
		described["offered_resources_full"] = embedAll(inBothFormats(agent.Offered))
		return described
	})
	return document
}

func (o object) setAgents(agents []mastertest.AgentView, describe func(mastertest.AgentView) object) {
	registered, recovered := []object{}, []object{}
	for _, agent := range agents {
		switch {
		case isRegistered(agent):
			registered = append(registered, describe(agent))
		case agent.State == mastertest.AgentAwaited:
			recovered = append(recovered, agentInfoObject(agent))
		}
	}
	o["slaves"] = registered
	o["recovered_slaves"] = recovered
}

func agentInfoObject(agent mastertest.AgentView) object {
	attributes := object{}
	// The master took them from such a value.
	parsed, _ := sdk.AttributesFromProto(agent.Info.Attributes...)
	for attribute := range parsed.All() {
		switch attribute.Type() {
		case pb.Value_SCALAR:
			attributes[attribute.Name()] = attribute.Scalar()
		case pb.Value_RANGES:
			attributes[attribute.Name()] = rangesText(attribute.Spans())
		case pb.Value_SET:
			attributes[attribute.Name()] = setText(attribute.Items())
		default:
			attributes[attribute.Name()] = attribute.Text()
		}
	}
	described := object{"id": agent.ID, "hostname": agent.Hostname, "port": agent.Info.GetPort(), "attributes": attributes}
	described.setMessage("domain", agent.Info.Domain)
	return described
}

func agentObject(agent mastertest.AgentView, master *pb.MasterInfo) object {
	reserved := object{}
	for role, resources := range agent.Total.Reserved().ByReservationRole() {
		reserved[role] = flatten(resources)
	}
	described := agentInfoObject(agent)
	described["pid"] = pidOf(agent)
	described["version"] = master.GetVersion()
	described["registered_time"] = seconds(agent.Registered)
	described["active"] = isActive(agent)
	described["deactivated"] = agent.Deactivated
	described["capabilities"] = each(agent.Capabilities.Proto(), func(c *sdk.AgentCapability) string { return c.GetType().String() })
	described["resources"] = flatten(agent.Total)
	described["used_resources"] = flatten(agent.Used)
	described["offered_resources"] = flatten(agent.Offered)
	described["reserved_resources"] = reserved
	described["unreserved_resources"] = flatten(agent.Total.Unreserved())
	described.setMessage("drain_info", agent.Drain)
	return described
}

func isMultiRole(info *pb.FrameworkInfo) bool {
	return sdk.FrameworkCapabilitiesFromProto(info.Capabilities...).MultiRole
}

func rolesOf(info *pb.FrameworkInfo) []string {
	if isMultiRole(info) {
		return append([]string{}, info.Roles...)
	}
	return []string{info.GetRole()}
}

func frameworkObject(framework mastertest.FrameworkView, executors []object) object {
	info := framework.Info
	described := object{
		"id":                info.GetId().GetValue(),
		"name":              info.GetName(),
		"user":              info.GetUser(),
		"hostname":          info.GetHostname(),
		"webui_url":         info.GetWebuiUrl(),
		"failover_timeout":  info.GetFailoverTimeout(),
		"checkpoint":        info.GetCheckpoint(),
		"capabilities":      each(info.Capabilities, func(c *pb.FrameworkInfo_Capability) string { return c.GetType().String() }),
		"active":            framework.Connected,
		"connected":         framework.Connected,
		"recovered":         framework.Recovered,
		"registered_time":   seconds(framework.Registered),
		"unregistered_time": seconds(framework.Unregistered),
		"resources":         flatten(framework.Used.Add(framework.Offered)),
		"used_resources":    flatten(framework.Used),
		"offered_resources": flatten(framework.Offered),
		"tasks":             each(framework.Tasks, taskObject),
		"unreachable_tasks": each(framework.UnreachableTasks, taskObject),
		"completed_tasks":   each(framework.CompletedTasks, taskObject),
		"offers":            each(framework.Offers, offerObject),
		"executors":         append([]object{}, executors...),
		"offer_constraints": embedded{constraintsOf(framework)},
	}
	if info.Principal != nil {
		described["principal"] = info.GetPrincipal()
	}
	if isMultiRole(info) {
		described["roles"] = rolesOf(info)
	} else {
		described["role"] = info.GetRole()
	}
	return described
}

// holderObject has what tasks, executors and offers have in common.
func holderObject(framework *pb.FrameworkID, agentID string, messages []*pb.Resource) object {
	// The master has checked them.
	resources, _ := sdk.FromProto(messages...)
	described := object{"framework_id": framework.GetValue(), "slave_id": agentID, "resources": flatten(resources)}
	if len(messages) > 0 && messages[0].AllocationInfo != nil {
		described["role"] = messages[0].AllocationInfo.GetRole()
	}
	return described
}

func taskObject(task *pb.Task) object {
	described := holderObject(task.FrameworkId, task.AgentId.GetValue(), task.Resources)
	described["id"] = task.TaskId.GetValue()
	described["name"] = task.GetName()
	described["executor_id"] = task.ExecutorId.GetValue()
	described["state"] = task.GetState().String()
	described["statuses"] = each(task.Statuses, func(status *pb.TaskStatus) object {
		entry := object{"state": status.GetState().String(), "timestamp": status.GetTimestamp()}
		if status.Healthy != nil {
			entry["healthy"] = status.GetHealthy()
		}
		return entry
	})
	if task.Labels != nil {
		described["labels"] = embedAll(task.Labels.Labels)
	}
	described.setMessage("discovery", task.Discovery)
	return described
}

func executorObject(executor *pb.ExecutorInfo, agentID string) object {
	described := holderObject(executor.FrameworkId, agentID, executor.Resources)
	described["executor_id"] = executor.ExecutorId.GetValue()
	described["name"] = executor.GetName()
	return described
}

func offerObject(offer *pb.Offer) object {
	described := holderObject(offer.FrameworkId, offer.AgentId.GetValue(), offer.Resources)
	delete(described, "role")
	described["id"] = offer.Id.GetValue()
	described.setMessage("allocation_info", offer.AllocationInfo)
	return described
}

// flatten sums resources by name, with those that are revocable apart.
func flatten(resources sdk.Resources) object {
	amounts := object{"cpus": 0, "gpus": 0, "mem": 0, "disk": 0}
	for suffix, part := range map[string]sdk.Resources{"": resources.NonRevocable(), "_revocable": resources.Revocable()} {
		// A shared volume counts once, however many roles hold it.
		for name, amount := range part.Unallocate().ScalarQuantities().All() {
			amounts[name+suffix] = amount
		}
		for resource := range part.All() {
			name := resource.Name()
			switch {
			case amounts[name+suffix] != nil:
			case resource.Type() == pb.Value_RANGES:
				amounts[name+suffix] = rangesText(part.Spans(name))
			case resource.Type() == pb.Value_SET:
				amounts[name+suffix] = setText(part.Items(name))
			}
		}
	}
	return amounts
}

func rangesText(spans []sdk.Span) string {
	return "[" + strings.Join(each(spans, func(s sdk.Span) string { return fmt.Sprintf("%d-%d", s.Begin, s.End) }), ", ") + "]"
}

func setText(items []string) string { return "{" + strings.Join(items, ", ") + "}" }
