// Package layout has the keys that the command's scenario files share: agents
// and roles. The scenario package decodes them, and this one checks them and
// turns them into the SDK's values.
package layout

import (
	"errors"
	"fmt"
	"strconv"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
)

// MaxAgents is the limit on the agents of one scenario.
const MaxAgents = 200_000

// An AgentGroup is one item of a scenario's agents: some agents that are alike.
type AgentGroup struct {
	Name       string     `json:"name"`
	Count      *int       `json:"count"`
	Resources  Resources  `json:"resources" scenario:"required"`
	Attributes Attributes `json:"attributes"`
	Domain     *Domain    `json:"domain"`
}

// A Domain says where agents are.
type Domain struct {
	Region string `json:"region" scenario:"required"`
	Zone   string `json:"zone" scenario:"required"`
}

// Size returns the number of agents in the group, which is 1 unless it has a count.
func (g AgentGroup) Size() int { return Or(g.Count, 1) }

// Infos describes the group's agents. Each has the name that is returned for
// its index, as both its ID and its hostname. They share all other messages.
func (g AgentGroup) Infos(name func(index int) string) []*sdk.AgentInfo {
	resources := g.Resources.Proto()
	attributes := g.Attributes.Proto()
	domain := g.Domain.proto()
	infos := make([]*sdk.AgentInfo, g.Size())
	for i := range infos {
		id := name(i)
		infos[i] = &sdk.AgentInfo{
			Id:         &sdk.AgentID{Value: &id},
			Hostname:   &id,
			Resources:  resources,
			Attributes: attributes,
			Domain:     domain,
		}
	}
	return infos
}

func (d *Domain) proto() *pb.DomainInfo {
	if d == nil {
		return nil
	}
	return &pb.DomainInfo{FaultDomain: &pb.DomainInfo_FaultDomain{
		Region: &pb.DomainInfo_FaultDomain_RegionInfo{Name: &d.Region},
		Zone:   &pb.DomainInfo_FaultDomain_ZoneInfo{Name: &d.Zone},
	}}
}

// CheckAgents finds the faults of a scenario's agents without building them.
// Having none is no fault, since they may come from a dump.
func CheckAgents(groups []AgentGroup) error {
	total := 0
	for i, group := range groups {
		if err := Between("count", group.Count, 0, MaxAgents); err != nil {
			return Within("agents", i, group.Name, err)
		}
		if group.Resources.IsEmpty() {
			return Within("agents", i, group.Name, errors.New("it has no resources"))
		}
		total += group.Size()
		if total > MaxAgents {
			return fmt.Errorf("it is past the limit of %d agents", MaxAgents)
		}
	}
	return new(Expansion).AddAgents(groups)
}

// Agents checks the groups and describes each agent in them. The only agent of
// a group has the group's name, and several are called NAME-1, NAME-2 and so on.
// Without a name, an agent is agent-N, where N is its place among all agents.
// It is an error for two to have the same name.
func Agents(groups []AgentGroup) ([]*sdk.AgentInfo, error) {
	if err := CheckAgents(groups); err != nil {
		return nil, err
	}
	var all []*sdk.AgentInfo
	taken := map[string]bool{}
	for i, group := range groups {
		infos := group.Infos(func(index int) string { return group.AgentName(index, len(all)) })
		for _, info := range infos {
			if taken[info.GetHostname()] {
				return nil, Within("agents", i, group.Name, fmt.Errorf("another agent is named %.80q", info.GetHostname()))
			}
			taken[info.GetHostname()] = true
		}
		all = append(all, infos...)
	}
	return all, nil
}

// AgentName returns the name of one of the group's agents, given how many
// agents the groups before it have.
func (g AgentGroup) AgentName(index, before int) string {
	switch {
	case g.Name == "":
		return "agent-" + strconv.Itoa(before+index+1)
	case g.Size() == 1:
		return g.Name
	}
	return g.Name + "-" + strconv.Itoa(index+1)
}
