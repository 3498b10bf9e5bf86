package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
)

// UnknownFramework is the ID under which an allocator or a master holds what the
// dumps attribute to no framework. That framework is inactive and has no roles.
const UnknownFramework = "(unknown)"

// Allocator returns a new allocator in the same state as c: with its agents,
// frameworks, weights and quota, and with what tasks use and what is on offer
// held by their frameworks. It has no filters, since no dump lists those.
//
// Without [allocator.Options.NestedQuota], it lacks any quota on a nested role.
// If c has no Domain, every framework has REGION_AWARE, so that no agent is
// barred for its region. What is used under a role that is not known is held
// under the role that it is reserved for, or else under "*".
func (c *Cluster) Allocator() (*allocator.Allocator, error) {
	a, err := c.allocatorWithoutOffers(c.Options)
	if err != nil {
		return nil, err
	}
	if err := c.addOffers(a); err != nil {
		return nil, err
	}
	return a, nil
}

func (c *Cluster) addOffers(a *allocator.Allocator) error {
	for _, agent := range c.Agents {
		for _, offer := range agent.Offers {
			for _, part := range offer.withKnownRoles() {
				err := a.AddOffer(allocator.Offer{Framework: part.Framework, Role: part.Role, Agent: agent.ID, Resources: part.Resources})
				if err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// allocatorWithoutOffers returns an allocator in which every offer has been declined.
func (c *Cluster) allocatorWithoutOffers(options allocator.Options) (*allocator.Allocator, error) {
	options.Region = c.localDomain().Region
	a, err := allocator.New(options)
	if err != nil {
		return nil, err
	}
	if err := c.setRoles(a); err != nil {
		return nil, err
	}
	for _, f := range c.allFrameworks() {
		if err := f.addTo(a); err != nil {
			return nil, err
		}
	}
	for i := range c.Agents {
		if err := c.Agents[i].addTo(a); err != nil {
			return nil, err
		}
	}
	return a, nil
}

// localDomain returns the master's domain. If that is not known it returns any
// agent's, because a master without a domain ignores the agents that have one.
func (c *Cluster) localDomain() sdk.Domain {
	domain := c.Domain
	for i := 0; domain.Region == "" && i < len(c.Agents); i++ {
		domain = c.Agents[i].Domain
	}
	return domain
}

// allFrameworks returns c's frameworks, and an inactive one for each other ID that holds anything.
func (c *Cluster) allFrameworks() []Framework {
	all := slices.Clone(c.Frameworks)
	listed := map[string]bool{}
	for i := range all {
		listed[all[i].ID] = true
		if c.Domain.IsZero() {
			all[i].Capabilities.RegionAware = true
		}
	}
	note := func(holder Holder) {
		if id := cmp.Or(holder.Framework, UnknownFramework); !listed[id] {
			listed[id] = true
			all = append(all, Framework{ID: id, Name: id})
		}
	}
	for i := range c.Agents {
		for holder := range c.Agents[i].users() {
			note(holder)
		}
		for _, offer := range c.Agents[i].Offers {
			note(offer)
		}
	}
	return all
}

// quotaConfigs returns the quota that is enforced.
func (c *Cluster) quotaConfigs() []*pb.QuotaConfig {
	var configs []*pb.QuotaConfig
	for _, role := range c.Roles {
		if role.HasQuota() && (c.Options.NestedQuota || !isNested(role.Name)) {
			configs = append(configs, role.quotaConfig())
		}
	}
	return configs
}

func (c *Cluster) setRoles(a *allocator.Allocator) error {
	for _, role := range c.Roles {
		if err := a.SetWeight(role.Name, cmp.Or(role.Weight, 1)); err != nil {
			return err
		}
	}
	return a.SetQuotas(c.quotaConfigs()...)
}

func (f Framework) addTo(a *allocator.Allocator) error {
	if err := a.AddFramework(f.Info(), f.Suppressed...); err != nil {
		return err
	}
	if f.OfferConstraints != nil {
		constraints, err := allocator.NewOfferConstraints(f.OfferConstraints)
		if err != nil {
			return fmt.Errorf("framework %.80q: %w", f.ID, err)
		}
		if err := a.SetOfferConstraints(f.ID, constraints); err != nil {
			return err
		}
	}
	if !f.Active {
		return a.DeactivateFramework(f.ID)
	}
	return nil
}

func (a *Agent) addTo(target *allocator.Allocator) error {
	sums := map[string]*sum{}
	for holder := range a.users() {
		for _, part := range holder.withKnownRoles() {
			if sums[part.Framework] == nil {
				sums[part.Framework] = &sum{}
			}
			sums[part.Framework].add(part.Resources)
		}
	}
	used := make(map[string]sdk.Resources, len(sums))
	for framework, all := range sums {
		used[framework] = all.total()
	}
	if err := target.AddAgent(a.Info(), a.capabilities(), used); err != nil {
		return err
	}
	if !a.Unavailability.IsZero() {
		if err := target.SetUnavailability(a.ID, a.Unavailability); err != nil {
			return err
		}
	}
	if !a.IsActive() {
		return target.DeactivateAgent(a.ID)
	}
	return nil
}

func (a *Agent) capabilities() sdk.AgentCapabilities {
	if a.Capabilities != nil {
		return *a.Capabilities
	}
	return sdk.AgentCapabilities{
		MultiRole: true, HierarchicalRole: true, ReservationRefinement: true, ResourceProvider: true,
		ResizeVolume: true, AgentOperationFeedback: true, AgentDraining: true, TaskResourceLimits: true,
	}
}

// withKnownRoles returns h as an allocator needs it, with a framework and with
// resources that are allocated to a role. That takes several holders if h has no
// role but several reservations, and none if it has no resources.
func (h Holder) withKnownRoles() []Holder {
	h.Framework = cmp.Or(h.Framework, UnknownFramework)
	switch {
	case h.Resources.IsEmpty():
		return nil
	case h.Role != "":
		return []Holder{h}
	}
	byRole := h.Resources.ByAllocationRole()
	unallocated := byRole[""]
	delete(byRole, "")
	for role, resources := range unallocated.ByReservationRole() {
		role = cmp.Or(role, "*")
		byRole[role] = byRole[role].Add(resources)
	}
	var parts []Holder
	for _, role := range slices.Sorted(maps.Keys(byRole)) {
		parts = append(parts, Holder{ID: h.ID, Framework: h.Framework, Role: role, Resources: allocated(byRole[role], role)})
	}
	return parts
}
