package allocator

import (
	"cmp"
	"slices"
	"strings"

	sdk "github.com/allot/allot/generator/internal/template"
	roles "github.com/allot/allot/internal/role"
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
	// revocable. It is empty for a role that is not a top-level one.
	Consumed sdk.ResourceQuantities
}

// An AgentStatus is what an agent has, and who holds it.
type AgentStatus struct {
	Active bool
	Total  sdk.Resources
	// Free is what nobody holds, and one copy of every shared volume.
	Free sdk.Resources
	// Holdings are sorted by framework, then by role.
	Holdings []Holding
}

// A Holding is what one framework has on one agent, under one role.
type Holding struct {
	Framework, Role, Agent string
	// Offered and Launched are allocated to Role. At most one is empty.
	Offered, Launched sdk.Resources
}

// Total returns the scalars of all agents, active or not.
func (a *Allocator) Total() sdk.ResourceQuantities { return sdk.ResourceQuantities(a.tree.Total()) }

// Role reports on any valid role, whether or not it is in use.
func (a *Allocator) Role(role string) (RoleStatus, error) {
	if err := roles.Validate(role); err != nil {
		return RoleStatus{}, err
	}
	return a.roleStatus(role), nil
}

// Roles reports, in order of name, on each role that has a framework or a
// weight other than 1, on those above a framework's role, and on each top-level
// role that has quota or consumes any.
func (a *Allocator) Roles() []RoleStatus {
	names := slices.AppendSeq(slices.Collect(a.tree.Paths()), a.tree.Weighted())
	for name, acc := range a.accounts {
		if acc.hasQuota() || !acc.reserved.IsEmpty() {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	var list []RoleStatus
	for _, name := range slices.Compact(names) {
		list = append(list, a.roleStatus(name))
	}
	return list
}

func (a *Allocator) roleStatus(role string) RoleStatus {
	status := RoleStatus{Role: role, Weight: a.tree.Weight(role)}
	if n := a.tree.Find(role); n != nil {
		status.Held, status.Share = sdk.ResourceQuantities(n.Charged()), a.tree.Share(n)
	}
	if acc := a.accounts[role]; acc != nil {
		status.Guarantees, status.Limits = sdk.ResourceQuantities(acc.guarantees), sdk.ResourceLimits(acc.limits)
		status.Consumed = sdk.ResourceQuantities(acc.consumed())
	}
	return status
}

// Agent reports on an agent.
func (a *Allocator) Agent(agent string) (AgentStatus, error) {
	g, err := a.agent(agent)
	if err != nil {
		return AgentStatus{}, err
	}
	return AgentStatus{Active: !g.inactive, Total: g.total, Free: g.free, Holdings: report(g.holdings.list)}, nil
}

// Holdings returns what a framework holds, sorted by role, then by agent.
func (a *Allocator) Holdings(framework string) ([]Holding, error) {
	f := a.frameworks[framework]
	if f == nil {
		return nil, notFound("framework", framework)
	}
	var all []*holding
	for _, s := range f.seats {
		all = append(all, s.holdings...)
	}
	return report(all), nil
}

func report(holdings []*holding) []Holding {
	var list []Holding
	for _, h := range holdings {
		if s := h.seat; !h.isVacant() {
			list = append(list, Holding{s.framework.id, s.role, h.agent.id, s.tag(h.offered), s.tag(h.launched)})
		}
	}
	slices.SortFunc(list, func(a, b Holding) int {
		return cmp.Or(strings.Compare(a.Framework, b.Framework), strings.Compare(a.Role, b.Role), strings.Compare(a.Agent, b.Agent))
	})
	return list
}
