package layout

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/cluster"
	"github.com/allot/allot/sdk/v1/placement"
)

// Changes turns a scenario's agents, roles and lost agents into changes to a
// cluster, which is empty unless it comes from a dump. Each item of lose is the
// hostname or ID of an agent, or constraints such as "@zone:IS:b".
func Changes(c *cluster.Cluster, groups []AgentGroup, roleList []Role, lose []string) (cluster.Changes, error) {
	if err := cmp.Or(CheckAgents(groups), CheckRoles(roleList)); err != nil {
		return cluster.Changes{}, err
	}
	lost, err := lostAgents(c, lose)
	if err != nil {
		return cluster.Changes{}, err
	}
	changes := cluster.Changes{Lose: func(agent cluster.Agent) bool { return lost[agent.ID] }}
	taken := map[string]bool{}
	for _, agent := range c.Agents {
		taken[agent.ID] = true
	}
	for _, group := range groups {
		before := len(changes.Add)
		changes.Add = slices.Grow(changes.Add, group.Size())
		for index := range group.Size() {
			changes.Add = append(changes.Add, group.agent(unusedName(group.AgentName(index, before), len(changes.Add), taken)))
		}
	}
	for _, role := range roleList {
		changes.Roles = append(changes.Roles, cluster.RoleChange(role))
	}
	return changes, nil
}

// Apply returns c with the [Changes].
func Apply(c *cluster.Cluster, groups []AgentGroup, roleList []Role, lose []string) (*cluster.Cluster, error) {
	changes, err := Changes(c, groups, roleList, lose)
	if err != nil {
		return nil, err
	}
	return c.With(changes)
}

// unusedName returns name, and notes that it is taken. Two groups may have one
// name, so if it is taken already it gains the agent's place among the new ones.
func unusedName(name string, index int, taken map[string]bool) string {
	for taken[name] {
		name += "." + strconv.Itoa(index+1)
	}
	taken[name] = true
	return name
}

func (g AgentGroup) agent(name string) cluster.Agent {
	agent := cluster.Agent{ID: name, Hostname: name, Total: g.Resources.Resources, Attributes: g.Attributes.Attributes, Status: cluster.Active}
	if g.Domain != nil {
		agent.Domain = sdk.Domain(*g.Domain)
	}
	return agent
}

// lostAgents returns the IDs of the agents that the items name. An item that names none is an error.
func lostAgents(c *cluster.Cluster, items []string) (map[string]bool, error) {
	lost := map[string]bool{}
	if len(items) == 0 {
		return lost, nil
	}
	if len(c.Agents) == 0 {
		return nil, errors.New("lose: there are no agents to lose; give a dump with --from")
	}
	named := map[string][]string{}
	for _, agent := range c.Agents {
		named[agent.ID] = append(named[agent.ID], agent.ID)
		named[agent.Hostname] = append(named[agent.Hostname], agent.ID)
	}
	for i, item := range items {
		ids := named[item]
		if len(ids) == 0 {
			var err error
			ids, err = matchingAgents(c, item)
			if err != nil {
				return nil, Within("lose", i, item, err)
			}
		}
		for _, id := range ids {
			lost[id] = true
		}
	}
	return lost, nil
}

func matchingAgents(c *cluster.Cluster, written string) ([]string, error) {
	if !strings.ContainsAny(written, ":[") {
		return nil, errors.New("no agent has this hostname or ID")
	}
	constraints, err := placement.ParseConstraints(written)
	if err != nil {
		return nil, err
	}
	matches, err := cluster.Matching(constraints)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, agent := range c.Agents {
		if len(constraints) > 0 && matches(agent.Fields()) {
			ids = append(ids, agent.ID)
		}
	}
	if err := cluster.CheckFields(c.Fields(), constraints); err != nil {
		return nil, err
	}
	if len(ids) == 0 {
		return nil, errors.New("no agent meets this constraint")
	}
	return ids, nil
}
