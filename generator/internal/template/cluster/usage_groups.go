package cluster

import (
	"maps"
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/placement"
	"github.com/allot/allot/internal/value/quantity"
)

// A GroupUsage is the sum over the agents that have one value of a field.
type GroupUsage struct {
	// Value is empty for the agents that lack the field.
	Value  string `json:"value"`
	Agents int    `json:"agents"`
	Amounts
}

// Fields returns what constraints know of the agent.
func (a AgentUsage) Fields() placement.Agent {
	return placement.Agent{ID: a.ID, Hostname: a.Hostname, Attributes: a.Attributes, Domain: sdk.Domain{Region: a.Region, Zone: a.Zone}}
}

// GroupBy adds up the agents by a field, which is "@zone", "@region", "hostname"
// or the name of an attribute. The groups are sorted by value.
func (u *Usage) GroupBy(field string) []GroupUsage {
	members := map[string][]AgentUsage{}
	for _, agent := range u.ByAgent {
		value, _ := agent.Fields().Field(field)
		members[value] = append(members[value], agent)
	}
	groups := make([]GroupUsage, 0, len(members))
	for _, value := range slices.Sorted(maps.Keys(members)) {
		groups = append(groups, GroupUsage{Value: value, Agents: len(members[value]), Amounts: sumOfAgents(members[value])})
	}
	return groups
}

// DominantShare returns the largest fraction of any resource in total that held
// has. It is 0 if either is nil.
func DominantShare(held, total *sdk.ResourceQuantities) float64 {
	if held == nil || total == nil {
		return 0
	}
	return (*quantity.Vector)(held).LargestRatio((*quantity.Vector)(total))
}
