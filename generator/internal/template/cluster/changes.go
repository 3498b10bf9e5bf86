package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
)

// Changes is how a cluster might differ from the way it is. The zero Changes changes nothing.
type Changes struct {
	// Lose, if set, is true for the agents that go, along with all that runs on them.
	Lose func(Agent) bool
	// Add has the agents that join, after the others have gone. Each needs an ID and a Total.
	Add []Agent
	// Roles has new weights and quota.
	Roles []RoleChange
}

// A RoleChange sets some of a role's weight and quota. What is nil stays as it is.
type RoleChange struct {
	Name   string
	Weight *float64
	// Guarantees replaces all of the role's guarantees, and Limits all of its limits.
	Guarantees *sdk.ResourceQuantities
	Limits     *sdk.ResourceLimits
}

// With returns a cluster that is c with some changes. The two share the slices
// within their agents and frameworks.
//
// It is an error to add an agent whose ID is empty or taken, or to set a weight
// or quota that an allocator refuses.
func (c *Cluster) With(changes Changes) (*Cluster, error) {
	changed := *c
	changed.Frameworks = slices.Clone(c.Frameworks)
	changed.Agents = slices.Clone(c.Agents)
	if changes.Lose != nil {
		changed.Agents = slices.DeleteFunc(changed.Agents, changes.Lose)
	}
	if err := changed.addAgents(changes.Add); err != nil {
		return nil, err
	}
	if err := changed.changeRoles(changes.Roles); err != nil {
		return nil, err
	}
	return &changed, nil
}

func (c *Cluster) addAgents(agents []Agent) error {
	if len(agents) == 0 {
		return nil
	}
	taken := make(map[string]bool, len(c.Agents)+len(agents))
	for _, agent := range c.Agents {
		taken[agent.ID] = true
	}
	for i, agent := range agents {
		switch {
		case agent.ID == "":
			return fmt.Errorf("the new agent at index %d has no ID", i)
		case taken[agent.ID]:
			return fmt.Errorf("another agent has the ID %.80q", agent.ID)
		}
		taken[agent.ID] = true
	}
	c.Agents = append(c.Agents, agents...)
	return nil
}

// changeRoles gives c new Roles, and has an empty allocator judge them.
func (c *Cluster) changeRoles(changes []RoleChange) error {
	judge, err := allocator.New(allocator.Options{NestedQuota: c.Options.NestedQuota})
	if err != nil {
		return err
	}
	byName := map[string]Role{}
	for _, role := range c.Roles {
		byName[role.Name] = role
	}
	for i, change := range changes {
		role := change.appliedTo(byName[change.Name])
		byName[role.Name] = role
		err := judge.SetWeight(role.Name, role.Weight)
		if err == nil && !c.Options.NestedQuota && role.HasQuota() && (change.Guarantees != nil || change.Limits != nil) {
			err = judge.SetQuota(role.quotaConfig())
		}
		if err != nil {
			return fmt.Errorf("roles[%d] (%.80s): %w", i, role.Name, cause(err))
		}
	}
	c.Roles = sortedRoles(byName)
	if c.Options.NestedQuota && len(changes) > 0 {
		// Nested quota is valid or not only as a whole.
		return judge.SetQuotas(c.quotaConfigs()...)
	}
	return nil
}

func (change RoleChange) appliedTo(role Role) Role {
	role.Name = change.Name
	role.Weight = cmp.Or(role.Weight, 1)
	if change.Weight != nil {
		role.Weight = *change.Weight
	}
	if change.Guarantees != nil {
		role.Guarantees = *change.Guarantees
	}
	if change.Limits != nil {
		role.Limits = *change.Limits
	}
	return role
}

// cause strips an allocator's error of the call that it names.
func cause(err error) error { return cmp.Or(errors.Unwrap(err), err) }
