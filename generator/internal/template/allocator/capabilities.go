package allocator

import (
	"math/bits"
	"strings"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/drf"
)

// barriers is a set of reasons to keep a whole agent from a seat. Both have
// such a set, and the agent is barred if the two meet.
type barriers uint8

const (
	gpuBarrier barriers = 1 << iota
	regionBarrier
	multiRoleBarrier
	hierarchyBarrier
	barrierSets // how many sets there are
)

// features is a set of kinds of resource that a framework must ask for.
type features uint8

const (
	revocableFeature features = 1 << iota
	sharedFeature
	refinedFeature
	featureSets
)

// The capabilities that lift each barrier and admit each feature, in the order of the bits.
var (
	barrierNames = [...]string{"GPU_RESOURCES", "REGION_AWARE", "MULTI_ROLE", "HIERARCHICAL_ROLE"}
	featureNames = [...]string{"REVOCABLE_RESOURCES", "SHARED_RESOURCES", "RESERVATION_REFINEMENT"}
)

func (b barriers) capability() string { return barrierNames[bits.TrailingZeros8(uint8(b))] }
func (f features) capability() string { return featureNames[bits.TrailingZeros8(uint8(f))] }

func when[S ~uint8](condition bool, set S) S {
	if condition {
		return set
	}
	return 0
}

func (a *Allocator) barriersOf(g *agent) barriers {
	return when(!a.options.OfferGPUsToAll && g.scalars.Get("gpus") > 0, gpuBarrier) |
		when(g.remote, regionBarrier) |
		when(!g.capabilities.MultiRole, multiRoleBarrier) |
		when(!g.capabilities.HierarchicalRole, hierarchyBarrier)
}

func barriersFor(c sdk.FrameworkCapabilities, role string) barriers {
	return when(!c.GPUResources, gpuBarrier) |
		when(!c.RegionAware, regionBarrier) |
		when(c.MultiRole, multiRoleBarrier) |
		when(strings.Contains(role, "/"), hierarchyBarrier)
}

func hiddenFrom(c sdk.FrameworkCapabilities) features {
	return when(!c.RevocableResources, revocableFeature) |
		when(!c.SharedResources, sharedFeature) |
		when(!c.ReservationRefinement, refinedFeature)
}

// A queue is some of the eligible seats. It has one lane of the tree for each
// set of barriers, so a walk never meets a seat that is barred or not queued.
type queue uint8

const (
	everyone queue = iota
	// guaranteed has the seats of roles whose guarantees are not met.
	guaranteed
	// unlimited lacks the seats that a limit has stopped.
	unlimited
)

// lanes moves lanes of everyone to the same place in q.
func (q queue) lanes(lanes drf.Lanes) drf.Lanes { return lanes << (uint(q) * uint(barrierSets)) }

// lane is where an agent with these barriers finds seats in the queue everyone.
func (b barriers) lane() drf.Lanes { return 1 << b }

// lanesPast returns the lanes of the agents that do not bar a seat with these barriers.
func (b barriers) lanesPast() drf.Lanes {
	var lanes drf.Lanes
	for other := range barrierSets {
		if other&b == 0 {
			lanes |= other.lane()
		}
	}
	return lanes
}
