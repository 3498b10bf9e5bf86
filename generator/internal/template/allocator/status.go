package allocator

import (
	"cmp"
	"slices"
	"strings"

	sdk "github.com/allot/allot/generator/internal/template"
	roles "github.com/allot/allot/internal/value/role"
)

// A RoleStatus is a role's standing.
type RoleStatus struct {
	Role   string
	Weight float64
	// Held is the scalars that are offered or launched under the role and those
	// below it. A shared volume counts once for each role that holds it.
	Held sdk.ResourceQuantities
	// Share is the largest fraction of any resource's total in Held, divided by
	// Weight. Of two siblings, the one with the lower share goes first.
	Share float64
	// Guarantees and Limits are the role's quota.
	Guarantees sdk.ResourceQuantities
	Limits     sdk.ResourceLimits
	// Consumed is what counts against quota: all that is reserved for the role
	// and those below it, and what they hold that is neither reserved nor
	// revocable. Without [Options].NestedQuota it is empty for a role that is not
	// a top-level one.
	Consumed sdk.ResourceQuantities
	// Unmet is what is held back for the guarantees of the role and those below it.
	Unmet sdk.ResourceQuantities
}

// An AgentStatus is what an agent has, and who holds it.
type AgentStatus struct {
	// Active is false after [Allocator.DeactivateAgent].
	Active bool
	Total  sdk.Resources
	// Free is what nobody holds, and one copy of every shared volume.
	Free sdk.Resources
	// Holdings are sorted by framework, then by role.
	Holdings []Holding
	// Unavailability is the agent's maintenance window.
	Unavailability sdk.Unavailability
	// Down is true after [Allocator.StartMaintenance].
	Down bool
}

// A Holding is what one framework has on one agent, under one role.
type Holding struct {
	Framework, Role, Agent string
	// Offered and Launched are allocated to Role. At most one is empty.
	Offered, Launched sdk.Resources
}

// A HeadroomStatus says what the cluster holds back for guarantees.
type HeadroomStatus struct {
	// Guaranteed is the sum of the top-level roles' guarantees.
	Guaranteed sdk.ResourceQuantities
	// Unmet is what is held back for the guarantees that are not met.
	Unmet sdk.ResourceQuantities
	// Free is what can be held back: the free scalars of all agents, active or
	// not, that are neither reserved nor revocable. Only what it has beyond Unmet
	// is offered for anything but a guarantee.
	Free sdk.ResourceQuantities
}

// Total returns the scalars of all agents, active or not.
func (a *Allocator) Total() sdk.ResourceQuantities { return sdk.ResourceQuantities(a.tree.Total()) }

// Headroom reports what a cycle would hold back if it began now.
func (a *Allocator) Headroom() HeadroomStatus {
	headroom := a.beginQuota()
	return HeadroomStatus{
		Guaranteed: sdk.ResourceQuantities(a.ledger.Guaranteed()),
		Unmet:      sdk.ResourceQuantities(headroom.Need),
		Free:       sdk.ResourceQuantities(headroom.Room),
	}
}

// Role reports on any valid role, whether or not it is in use.
func (a *Allocator) Role(role string) (RoleStatus, error) {
	if err := roles.Validate(role); err != nil {
		return RoleStatus{}, err
	}
	return a.roleStatus(role), nil
}

// Roles reports, in order of name, on each role that has a framework or a
// weight other than 1, on those above a framework's role, and on each role that
// has quota or consumes any.
func (a *Allocator) Roles() []RoleStatus {
	names := slices.Collect(a.tree.Paths())
	names = slices.AppendSeq(names, a.tree.Weighted())
	names = slices.AppendSeq(names, a.ledger.Roles())
	slices.Sort(names)
	var list []RoleStatus
	for _, name := range slices.Compact(names) {
		list = append(list, a.roleStatus(name))
	}
	return list
}

func (a *Allocator) roleStatus(role string) RoleStatus {
	account := a.ledger.Status(role)
	status := RoleStatus{
		Role:       role,
		Weight:     a.tree.Weight(role),
		Guarantees: sdk.ResourceQuantities(account.Guarantees),
		Limits:     sdk.ResourceLimits(account.Limits),
		Consumed:   sdk.ResourceQuantities(account.Consumed),
		Unmet:      sdk.ResourceQuantities(account.Need),
	}
	if found := a.tree.Find(role); found != nil {
		status.Held = sdk.ResourceQuantities(found.Charged())
		status.Share = a.tree.Share(found)
	}
	return status
}

// Agents returns the IDs of all agents, active or not, sorted.
func (a *Allocator) Agents() []string { return sortedKeys(a.agents) }

// Agent reports on an agent.
func (a *Allocator) Agent(agentID string) (AgentStatus, error) {
	agent, err := a.agent(agentID)
	if err != nil {
		return AgentStatus{}, err
	}
	return AgentStatus{
		Active:         !agent.inactive,
		Total:          agent.total.resources,
		Free:           agent.free,
		Holdings:       report(agent.listHoldings()),
		Unavailability: agent.unavailability(),
		Down:           agent.down,
	}, nil
}

// Holdings returns what a framework holds, sorted by role, then by agent.
func (a *Allocator) Holdings(frameworkID string) ([]Holding, error) {
	framework := a.frameworks[frameworkID]
	if framework == nil {
		return nil, notFound("framework", frameworkID)
	}
	var all []*holding
	for _, sub := range framework.subscriptions {
		all = append(all, sub.holdings.list()...)
	}
	return report(all), nil
}

func report(holdings []*holding) []Holding {
	var list []Holding
	for _, held := range holdings {
		sub := held.subscription
		list = append(list, Holding{
			Framework: sub.framework.id,
			Role:      sub.role,
			Agent:     held.agent.id,
			Offered:   sub.allocate(held.parts[offered]),
			Launched:  sub.allocate(held.parts[launched]),
		})
	}
	slices.SortFunc(list, func(a, b Holding) int {
		return cmp.Or(strings.Compare(a.Framework, b.Framework), strings.Compare(a.Role, b.Role), strings.Compare(a.Agent, b.Agent))
	})
	return list
}
