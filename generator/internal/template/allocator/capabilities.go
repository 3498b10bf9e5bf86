package allocator

import (
	"strings"

	sdk "github.com/allot/allot/generator/internal/template"
)

// barriers is a set of reasons to keep a whole agent from a subscription. Both
// have such a set, and the agent is barred if the two meet.
type barriers uint8

const (
	gpuBarrier barriers = 1 << iota
	regionBarrier
	multiRoleBarrier
	hierarchyBarrier
)

// barrierCapabilities names the capability that lifts each barrier.
var barrierCapabilities = map[barriers]string{
	gpuBarrier:       "GPU_RESOURCES",
	regionBarrier:    "REGION_AWARE",
	multiRoleBarrier: "MULTI_ROLE",
	hierarchyBarrier: "HIERARCHICAL_ROLE",
}

// first returns the lowest member of the set.
func (b barriers) first() barriers { return b & -b }

// barrierRule returns the rule for the first of some barriers.
func (a *Allocator) barrierRule(met barriers) Rule {
	if met.first() == regionBarrier && a.options.Region == "" {
		return RegionUnset
	}
	return Capability
}

func (a *Allocator) agentBarriers(agent *agent) barriers {
	region := agent.description.domain.Region
	return when(!a.options.OfferGPUsToAll && agent.total.scalars.Get("gpus") > 0, gpuBarrier) |
		when(region != "" && region != a.options.Region, regionBarrier) |
		when(!agent.capabilities.MultiRole, multiRoleBarrier) |
		when(!agent.capabilities.HierarchicalRole, hierarchyBarrier)
}

func frameworkBarriers(capabilities sdk.FrameworkCapabilities, role string) barriers {
	return when(!capabilities.GPUResources, gpuBarrier) |
		when(!capabilities.RegionAware, regionBarrier) |
		when(capabilities.MultiRole, multiRoleBarrier) |
		when(strings.Contains(role, "/"), hierarchyBarrier)
}

// features is a set of sorts of resource that a framework must ask for.
type features uint8

const (
	revocableFeature features = 1 << iota
	sharedFeature
	refinedFeature

	allFeatures = revocableFeature | sharedFeature | refinedFeature
)

// featureCapabilities names the capability that admits each feature.
var featureCapabilities = map[features]string{
	revocableFeature: "REVOCABLE_RESOURCES",
	sharedFeature:    "SHARED_RESOURCES",
	refinedFeature:   "RESERVATION_REFINEMENT",
}

func hiddenFrom(capabilities sdk.FrameworkCapabilities) features {
	return when(!capabilities.RevocableResources, revocableFeature) |
		when(!capabilities.SharedResources, sharedFeature) |
		when(!capabilities.ReservationRefinement, refinedFeature)
}

// when returns a set if a condition holds, and otherwise the empty one.
func when[Set barriers | features](condition bool, set Set) Set {
	if condition {
		return set
	}
	return 0
}
