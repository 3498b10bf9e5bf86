package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
	"github.com/allot/allot/internal/syntax/suggest"
)

// An access is what one framework is offered of each agent under one role, before
// quota cuts what its tasks ask for. An allocator that has only that framework decides.
type access struct {
	framework Framework
	role      string
	explainer explainer
	// unasked is the role's room in the names that no task asks for. Quota cuts those from an
	// offer too, which may leave less than the minimum.
	unasked map[string]float64
}

// accessFor supposes that the framework asks for offers, whether or not it does now.
func (c *Cluster) accessFor(f Framework, role string) (*access, error) {
	f.Active, f.Suppressed, f.Roles = true, nil, []string{role}
	f.Capabilities.RegionAware = f.Capabilities.RegionAware || c.Domain.IsZero()
	options := c.Options
	options.Region = c.Domain.Region
	a, err := allocator.New(options)
	if err != nil {
		return nil, err
	}
	return &access{framework: f, role: role, explainer: explainer{cluster: c, allocator: a}}, f.addTo(a)
}

// limitTo notes the role's room, given all that the tasks ask for.
func (x *access) limitTo(room allocator.Room, asked []sdk.Request) {
	x.unasked = maps.Collect(room.Next.All())
	for i := 0; i < len(asked) && len(x.unasked) > 0; i++ {
		for _, name := range namesAskedFor(asked[i]) {
			delete(x.unasked, name)
		}
	}
}

// preview says what the framework would be offered of what is free on an agent, or why nothing.
func (x *access) preview(agent *Agent, free sdk.Resources) (allocator.Explanation, error) {
	return x.explainer.allocator.Preview(x.framework.ID, x.role, allocator.Prospect{
		Hostname: agent.Hostname, Attributes: agent.Attributes, Domain: agent.Domain,
		Capabilities: agent.capabilities(), Total: agent.Total, Free: free.Sub(x.cutFrom(free)),
	})
}

// cutFrom returns what quota would keep from an offer, of the names that no task asks for.
func (x *access) cutFrom(free sdk.Resources) sdk.Resources {
	var cut sdk.Resources
	for name, left := range x.unasked {
		for resource := range free.Named(name).Scalars().Unreserved().NonRevocable().All() {
			if kept, err := resource.Shrink(left); err == nil {
				cut = cut.Add(sdk.Of(resource).Sub(sdk.Of(kept)))
			}
		}
	}
	return cut
}

func (x *access) describe(e allocator.Explanation, agent *Agent) Reason {
	return x.explainer.describe(e, &x.framework, x.role, agent)
}

// frameworkFor returns a framework that has the capabilities that some tasks need,
// and that can use refined reservations, as one does that is written today.
func frameworkFor(tasks ...sdk.Request) Framework {
	f := Framework{ID: UnknownFramework, Capabilities: sdk.FrameworkCapabilities{ReservationRefinement: true}}
	for _, task := range tasks {
		f.enable(task)
	}
	return f
}

// enable gives the framework the capabilities without which it is never offered what a task needs.
func (f *Framework) enable(task sdk.Request) {
	has := &f.Capabilities
	for _, need := range task.Needs() {
		has.GPUResources = has.GPUResources || need.Name == "gpus"
		has.RevocableResources = has.RevocableResources || need.Revocable
		has.SharedResources = has.SharedResources || need.Volume != ""
	}
}

// rolesToTry returns the role that is asked for, which must be the framework's, or else all of its roles.
func (f *Framework) rolesToTry(role string) ([]string, error) {
	name := cmp.Or(f.Name, f.ID)
	switch {
	case role == "" && len(f.Roles) == 0:
		return nil, fmt.Errorf("the dumps list no role for the framework %.80q; give the master's /state or /roles, or name the role", name)
	case role == "":
		return f.Roles, nil
	case len(f.Roles) > 0 && !slices.Contains(f.Roles, role):
		return nil, fmt.Errorf("the framework %.80q does not subscribe to the role %.80q, but to %s", name, role, someOf(f.Roles))
	}
	return []string{role}, nil
}

// roleGaps returns a gap for each of the roles that nothing in c mentions, which may be a slip.
func (c *Cluster) roleGaps(names ...string) []Gap {
	if !slices.ContainsFunc(names, func(name string) bool { return name != "*" }) {
		return nil
	}
	known := c.mentionedRoles()
	candidates := sortedKeys(known)
	var gaps []Gap
	for _, name := range names {
		if known[name] || name == "*" || len(gaps) == maxWarnings {
			continue
		}
		known[name] = true
		text := fmt.Sprintf("nothing in the dumps mentions the role %.80q: no framework, reservation, quota or weight", name)
		if likely := suggest.Among(name, candidates); likely != "" {
			text += fmt.Sprintf("; did you mean %q?", likely)
		}
		gaps = append(gaps, Gap{Topic: TopicRole, Text: text})
	}
	return gaps
}

// mentionedRoles returns each role that c names anywhere, and those above them.
func (c *Cluster) mentionedRoles() map[string]bool {
	known := map[string]bool{}
	note := func(names ...string) {
		for _, role := range names {
			for name := range lineage(role) {
				known[name] = true
			}
		}
	}
	for _, f := range c.Frameworks {
		note(f.Roles...)
	}
	for _, role := range c.Roles {
		note(role.Name)
	}
	for i := range c.Agents {
		for holder := range c.Agents[i].users() {
			note(holder.Role)
		}
		for resource := range c.Agents[i].Total.Reserved().All() {
			note(resource.ReservationRole())
		}
	}
	return known
}
