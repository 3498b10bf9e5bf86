package bench

// The clusters that the allocator's benchmarks run on.

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/allocator"
)

const day = 24 * time.Hour

type cluster struct {
	agents, frameworks int
	nested             bool // roles are three deep
	quota              bool // every role has guarantees and limits
	varied             bool // no two agents are alike, and each has a reservation for some role
	offers             int  // in a cycle
}

var (
	flatCluster   = cluster{agents: 1000, frameworks: 200, offers: 1000}
	quotaCluster  = cluster{agents: 5000, frameworks: 1000, quota: true, offers: 5000}
	nestedCluster = cluster{agents: 10_000, frameworks: 1000, nested: true, offers: 10_000}
	hugeCluster   = cluster{agents: 100_000, frameworks: 10_000, nested: true, offers: 100_000}
	variedCluster = cluster{agents: 10_000, frameworks: 1000, nested: true, varied: true, offers: 10_000}
)

func (c cluster) role(i int) string {
	if c.nested {
		return fmt.Sprintf("o%d/t%d/p%d", i/100, i/10%10, i%10)
	}
	return fmt.Sprintf("r%04d", i)
}

// start returns an allocator with quota and frameworks. Like Mesos, it visits
// agents in random order.
func (c cluster) start(b *testing.B) *allocator.Allocator {
	options := allocator.MesosDefaults()
	options.Now = func() time.Time { return time.Unix(0, 0) }
	options.Shuffle = rand.New(rand.NewPCG(1, 2)).Shuffle
	a, err := allocator.New(options)
	succeed(b, err)
	guarantees, limits := sdk.MustParseQuantities("cpus:40;mem:163840"), sdk.MustParseLimits("cpus:72;mem:294912")
	for i := 0; c.quota && i < c.frameworks; i++ {
		succeed(b, a.SetQuota(&pb.QuotaConfig{Role: proto.String(c.role(i)), Guarantees: guarantees.Proto(), Limits: limits.Proto()}))
	}
	for i, id := range numbered("f%04d", c.frameworks) {
		succeed(b, a.AddFramework(frameworkInfo(id, c.role(i))))
	}
	return a
}

func frameworkInfo(id, role string) *pb.FrameworkInfo {
	return &pb.FrameworkInfo{Id: &pb.FrameworkID{Value: &id}, Roles: []string{role}, Capabilities: sdk.FrameworkCapabilities{MultiRole: true}.Proto()}
}

func (c cluster) addAgents(b *testing.B, a *allocator.Allocator) {
	capabilities := sdk.AgentCapabilities{MultiRole: true, HierarchicalRole: true, ReservationRefinement: true}
	info := &sdk.AgentInfo{Resources: sdk.MustParse("cpus:16;mem:65536;disk:1000000;ports:[31000-32000]").Proto()}
	for i, id := range numbered("a%05d", c.agents) {
		if info.Id = (&sdk.AgentID{Value: &id}); c.varied {
			info.Resources = sdk.MustParse(fmt.Sprintf("cpus:%d;mem:%d;disk:1000000;ports:[31000-32000];cpus(%s):2", 8+i%57, 65536+i, c.role(i%c.frameworks))).Proto()
		}
		succeed(b, a.AddAgent(info, capabilities, nil))
	}
}

func (c cluster) build(b *testing.B) *allocator.Allocator {
	a := c.start(b)
	c.addAgents(b, a)
	return a
}

func (c cluster) cycle(b *testing.B, a *allocator.Allocator) []allocator.Offer {
	offers := a.Allocate()
	if len(offers) != c.offers && (!c.varied || len(offers) < c.offers) {
		b.Fatalf("%d offers, want %d", len(offers), c.offers)
	}
	return offers
}

func declineAll(b *testing.B, a *allocator.Allocator, offers []allocator.Offer, refuse time.Duration) {
	for _, o := range offers {
		succeed(b, a.Decline(o.Framework, o.Agent, o.Resources, refuse))
	}
}

// filtered returns the flat cluster once every framework has refused every agent.
func filtered(b *testing.B) *allocator.Allocator {
	a := flatCluster.build(b)
	for range flatCluster.frameworks {
		declineAll(b, a, flatCluster.cycle(b, a), day)
	}
	noOffers(b, a)
	return a
}

func noOffers(b *testing.B, a *allocator.Allocator) {
	if n := len(a.Allocate()); n > 0 {
		b.Fatalf("%d offers, want none", n)
	}
}
