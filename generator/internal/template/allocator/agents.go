package allocator

import (
	"errors"
	"fmt"

	sdk "github.com/allot/allot/generator/internal/template"
	roles "github.com/allot/allot/internal/value/role"
)

// An agent is a machine whose resources are offered. It starts with the fields
// that a cycle reads for every agent.
type agent struct {
	free     sdk.Resources
	barriers barriers
	inactive bool
	// down says that maintenance has started.
	down    bool
	removed bool
	// hasRevocable repeats what the inventory says, which lies elsewhere in memory.
	hasRevocable bool
	// allFree says that free is known to be the whole total.
	allFree bool
	// overcommitted says that more is held than the total has, so that what is
	// given back is not always free again.
	overcommitted bool
	// refusal belongs to the shortcuts.
	refusal refusalNote

	id string
	*inventory
	holdings table[*holding]
	filters  agentFilters
	// Many agents have one holding. It needs no allocation, and lies with the agent
	// in memory. inlineHolding is not in use if it has no subscription.
	inlineKey     [1]*subscription
	inlineValue   [1]*holding
	inlineHolding holding

	description  *description
	capabilities sdk.AgentCapabilities
	// window is nil if no maintenance is planned.
	window *sdk.Unavailability
}

// takesPart reports whether cycles visit the agent.
func (a *agent) takesPart() bool { return !a.inactive && !a.down }

// AddAgent adds an active agent, whose total is the resources in info. It may
// have at most 10^12 of any scalar.
//
// used is what tasks there use already, by framework ID, and may be nil. A
// framework need not have been added: what it uses is then not free, and counts
// toward shares and quota once it is added.
func (a *Allocator) AddAgent(info *sdk.AgentInfo, capabilities sdk.AgentCapabilities, used map[string]sdk.Resources) error {
	id := info.GetId().GetValue()
	return failed("add agent", id, a.addAgent(id, info, capabilities, used))
}

func (a *Allocator) addAgent(id string, info *sdk.AgentInfo, capabilities sdk.AgentCapabilities, used map[string]sdk.Resources) error {
	if id == "" {
		return errNoID
	}
	if a.agents[id] != nil {
		return ErrExists
	}
	total, err := sdk.FromProto(info.Resources...)
	if err != nil {
		return err
	}
	inventory, err := a.newInventory(noInventory, total)
	if err != nil {
		return err
	}
	description, err := describe(info)
	if err := errors.Join(err, checkUsed(used)); err != nil {
		return err
	}

	added := &agent{id: id, inventory: noInventory, description: description, capabilities: capabilities}
	put(&a.agents, id, added)
	a.agentList.add(added)
	for _, frameworkID := range sortedKeys(used) {
		a.addUsed(added, frameworkID, used[frameworkID])
	}
	a.setInventory(added, inventory)
	return nil
}

// checkUsed checks what a new agent says that its tasks use.
func checkUsed(used map[string]sdk.Resources) error {
	var members sdk.Accumulator // These are ports and the like, which only one may hold.
	for _, frameworkID := range sortedKeys(used) {
		byRole := used[frameworkID].ByAllocationRole()
		for _, role := range sortedKeys(byRole) {
			if err := checkUsedUnder(frameworkID, role, byRole[role], &members); err != nil {
				return failed("used by framework", frameworkID, err)
			}
		}
	}
	return nil
}

// checkUsedUnder checks what one framework uses under one role, and adds its ports
// and the like to members.
func checkUsedUnder(frameworkID, role string, used sdk.Resources, members *sdk.Accumulator) error {
	if frameworkID == "" {
		return errNoID
	}
	if _, err := roleOf(used); err != nil {
		return err
	}
	own := used.Sub(used.Scalars()).Unallocate()
	if twice := own.Sub(own.Sub(members.Resources())); !twice.IsEmpty() {
		return fmt.Errorf("%v is used twice", twice)
	}
	members.Add(own)
	return roles.Validate(role)
}

// addUsed records what a framework uses on a new agent.
func (a *Allocator) addUsed(agent *agent, frameworkID string, used sdk.Resources) {
	byRole := used.ByAllocationRole()
	for _, role := range sortedKeys(byRole) {
		sub := a.subscriptionOf(a.frameworkOrStandIn(frameworkID), role)
		a.holdAsGranted(sub, agent, launched, byRole[role].Unallocate())
	}
}

// holdAsGranted records resources that were granted elsewhere, and counts one
// grant for them. It leaves what is free to the caller.
func (a *Allocator) holdAsGranted(sub *subscription, agent *agent, to part, resources sdk.Resources) {
	if sub.framework.added {
		a.join(sub)
		a.tree.Count(sub.node)
	}
	a.hold(a.holdingOf(sub, agent), to, resources)
}

// UpdateAgent replaces an agent's capabilities, host name, domain and attributes.
// If the attributes have changed, other than in order, every filter on it is dropped.
//
// The total stays, since the resources in info know nothing of reservations
// and volumes made since. [Allocator.SetAgentTotal] changes it.
func (a *Allocator) UpdateAgent(info *sdk.AgentInfo, capabilities sdk.AgentCapabilities) error {
	agent, err := a.agent(info.GetId().GetValue())
	if err != nil {
		return err
	}
	description, err := describe(info)
	if err != nil {
		return failed("update agent", agent.id, err)
	}
	if description.fingerprint != agent.description.fingerprint {
		agent.filters = agentFilters{}
	}
	agent.description = description
	agent.capabilities = capabilities
	agent.barriers = a.agentBarriers(agent)
	a.shortcuts.agentChanged(agent)
	return nil
}

// SetAgentTotal replaces an agent's total, as when its revocable resources
// change. What frameworks hold stays, even if that is more than the new total.
func (a *Allocator) SetAgentTotal(agentID string, total sdk.Resources) error {
	agent, err := a.agent(agentID)
	if err != nil {
		return err
	}
	inventory, err := a.newInventory(agent.inventory, total)
	if err != nil {
		return failed("set total of agent", agentID, err)
	}
	a.setInventory(agent, inventory)
	return nil
}

// RemoveAgent forgets an agent, with all holdings and filters on it.
func (a *Allocator) RemoveAgent(agentID string) error {
	agent, err := a.agent(agentID)
	if err != nil {
		return err
	}
	for _, held := range agent.listHoldings() {
		a.discard(held)
	}
	agent.filters = agentFilters{}
	a.setInventory(agent, noInventory)
	delete(a.agents, agentID)
	a.agentList.remove(agent)
	return nil
}

// DeactivateAgent stops offers from an agent. It still counts in the total.
func (a *Allocator) DeactivateAgent(agentID string) error { return a.setAgentInactive(agentID, true) }

// ActivateAgent resumes offers from an agent.
func (a *Allocator) ActivateAgent(agentID string) error { return a.setAgentInactive(agentID, false) }

func (a *Allocator) setAgentInactive(id string, inactive bool) error {
	agent, err := a.agent(id)
	if err != nil {
		return err
	}
	agent.inactive = inactive
	return nil
}

func (a *Allocator) agent(id string) (*agent, error) {
	if found := a.agents[id]; found != nil {
		return found, nil
	}
	return nil, notFound("agent", id)
}
