package allocator

import (
	"fmt"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/fair/quota"
)

// A Prospect is an active agent that an allocator need not have.
type Prospect struct {
	Hostname     string
	Attributes   sdk.Attributes
	Domain       sdk.Domain
	Capabilities sdk.AgentCapabilities
	// Total is all of its resources, and Free is the part that nobody holds.
	Total, Free sdk.Resources
}

// Preview is [Allocator.Explain] for an agent that is only described, and leaves
// quota aside, for which there is [Allocator.Room]. So it says whether a framework
// can be offered such an agent at all, and which of its resources. It changes nothing.
func (a *Allocator) Preview(frameworkID, role string, prospect Prospect) (Explanation, error) {
	framework, err := a.framework(frameworkID)
	if err != nil {
		return Explanation{}, err
	}
	if !framework.subscribesTo(role) {
		return Explanation{Rule: NotSubscribed}, nil
	}
	sub := *framework.subscriptions[role]
	sub.holder = quota.Holder{}

	agent, err := a.agentLike(prospect, len(sub.constraints) > 0)
	if err != nil {
		return Explanation{}, fmt.Errorf("preview agent %.80q: %w", prospect.Hostname, err)
	}
	// The zero quota of this cycle binds nobody.
	c := cycle{Allocator: a, selector: exhaustive{}, stage: fairShareStage}
	return c.explain(agent, &sub, c.decide(agent, &sub)), nil
}

// agentLike returns an agent that is not a part of a. Only offer constraints need its attributes.
func (a *Allocator) agentLike(prospect Prospect, withAttributes bool) (*agent, error) {
	inventory, err := inventoryOf(prospect.Total)
	if err != nil {
		return nil, err
	}
	described := noDescription
	if withAttributes {
		described, err = describe(&sdk.AgentInfo{Hostname: &prospect.Hostname, Attributes: prospect.Attributes.Proto()})
		if err != nil {
			return nil, err
		}
	}
	located := *described
	located.domain = prospect.Domain
	made := &agent{free: prospect.Free, inventory: inventory, description: &located, capabilities: prospect.Capabilities}
	made.barriers = a.agentBarriers(made)
	return made, nil
}
