// Package sdktest draws resources, agents, offers, requests and operations for
// property tests with [pgregory.net/rapid]. Everything drawn is valid.
//
// To test a scheduler, draw what a real cluster has: [PlausibleCluster],
// [PlausibleOffers] and [PlausibleRequest]. Most such requests fit most such
// offers, and [RequestFor] draws one that is sure to.
//
// To test code that handles resources, draw from [Resources], [Offer] and the
// other generators, as the conformance suite does. They mix every feature, and
// seldom give enough for a task. Names, roles, labels and ports come from small
// sets, so that separate draws often merge, overlap or nearly match. Amounts
// are small enough that sums of thousands of them stay exact.
//
// A seed repeats a draw within one release, but not across releases.
package sdktest

import (
	"fmt"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// Role draws a role other than "*". Some are below others, and some only look it.
func Role() *rapid.Generator[string] { return rapid.SampledFrom(roles) }

// Resource draws one resource that is not empty.
func Resource() *rapid.Generator[sdk.Resource] {
	return rapid.Custom(func(t *rapid.T) sdk.Resource {
		return valid(sdk.ResourceFromProto(allocated(t, message(t))))
	})
}

// SharedVolume draws one reserved, shared volume.
func SharedVolume() *rapid.Generator[sdk.Resource] {
	return rapid.Custom(func(t *rapid.T) sdk.Resource { return valid(sdk.ResourceFromProto(volume(t, true))) })
}

// Messages draws resources as they arrive on the wire: in no order, in any
// reservation format, some of one kind, and some empty.
func Messages() *rapid.Generator[[]*pb.Resource] {
	return rapid.Custom(func(t *rapid.T) []*pb.Resource {
		var messages []*pb.Resource
		for range rapid.IntRange(0, 8).Draw(t, "messages") {
			m := allocated(t, message(t))
			messages = append(messages, inAnyFormat(t, m))
			if sometimes(t, "repeat") {
				messages = append(messages, inAnyFormat(t, m))
			}
		}
		return rapid.Permutation(messages).Draw(t, "order")
	})
}

// Resources draws a collection, which may be empty or hold copies of a volume.
func Resources() *rapid.Generator[sdk.Resources] {
	return rapid.Map(Messages(), func(messages []*pb.Resource) sdk.Resources { return valid(sdk.FromProto(messages...)) })
}

// Quantities draws amounts of the names that [Resources] uses.
func Quantities() *rapid.Generator[sdk.ResourceQuantities] {
	return rapid.Map(amounts(), func(m map[string]float64) sdk.ResourceQuantities { return valid(sdk.QuantitiesFromMap(m)) })
}

// Limits draws limits on the names that [Resources] uses. Some are zero.
func Limits() *rapid.Generator[sdk.ResourceLimits] {
	return rapid.Map(amounts(), func(m map[string]float64) sdk.ResourceLimits { return valid(sdk.LimitsFromMap(m)) })
}

func amounts() *rapid.Generator[map[string]float64] {
	names := rapid.SampledFrom([]string{"cpus", "mem", "disk", "gpus", "ports", "seats", "zones"})
	return rapid.MapOf(names, rapid.OneOf(amount, amount, amount, rapid.Just(0.0)))
}

// Offer draws an offer as a master sends one to a framework with every
// capability: all its resources are allocated to one role that may use them,
// gpus are whole, and a volume is there once.
func Offer() *rapid.Generator[*pb.Offer] {
	return rapid.Custom(func(t *rapid.T) *pb.Offer {
		role := Role().Draw(t, "role")
		var offered sdk.Resources
		volumeIDs := map[string]bool{}
		for range rapid.IntRange(1, 12).Draw(t, "resources") {
			r := valid(sdk.ResourceFromProto(message(t)))
			if !r.IsAllocatableTo(role) || volumeIDs[r.VolumeID()] {
				continue
			}
			offered = offered.Add(sdk.Of(r))
			if r.IsPersistentVolume() {
				volumeIDs[r.VolumeID()] = true
			}
		}
		if offered.IsEmpty() {
			offered = sdk.MustParse("cpus:1")
		}
		agent := fmt.Sprint("agent-", rapid.IntRange(1, 3).Draw(t, "agent"))
		return &pb.Offer{
			Id:             &pb.OfferID{Value: proto.String(fmt.Sprint("offer-", rapid.Uint32().Draw(t, "id")))},
			FrameworkId:    &pb.FrameworkID{Value: proto.String("framework")},
			AgentId:        &sdk.AgentID{Value: &agent},
			Hostname:       proto.String(agent + ".example"),
			AllocationInfo: &pb.Resource_AllocationInfo{Role: &role},
			Resources:      valid(offered.Allocate(role)).Proto(),
		}
	})
}

// valid unwraps what is valid by construction. rapid reports a panic as a failure.
func valid[T any](v T, err error) T {
	if err != nil {
		panic(fmt.Sprint("sdktest drew something invalid: ", err))
	}
	return v
}

// sometimes is true about one time in four, and shrinks to false.
func sometimes(t *rapid.T, label string) bool {
	return rapid.Bool().Draw(t, label) && rapid.Bool().Draw(t, label+", again")
}
