package allocator_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
)

// A cluster is an allocator with a clock. Its helpers fail the test on an error.
type cluster struct {
	*allocator.Allocator
	t   *testing.T
	now time.Time
}

func newClusterWith(t *testing.T, options allocator.Options) *cluster {
	c := &cluster{t: t}
	options.Now = func() time.Time { return c.now }
	c.Allocator = ok(allocator.New(options))(t)
	return c
}

func newCluster(t *testing.T, minimum ...string) *cluster {
	options := allocator.Options{Interval: time.Second}
	for _, text := range minimum {
		options.Minimum = append(options.Minimum, sdk.MustParseQuantities(text))
	}
	return newClusterWith(t, options)
}

// runCases runs each case on a new cluster.
func runCases(t *testing.T, cases map[string]func(*cluster)) {
	for name, run := range cases {
		t.Run(name, func(t *testing.T) { run(newCluster(t)) })
	}
}

func (c *cluster) must(err error) {
	c.t.Helper()
	ok(0, err)(c.t)
}

func (c *cluster) agent(id, total string) {
	c.t.Helper()
	c.must(c.AddAgent(agentInfo(id, total), modernAgent, nil))
}

func (c *cluster) framework(id, roles string, capabilities ...string) {
	c.t.Helper()
	c.must(c.AddFramework(frameworkInfo(id, roles, capabilities...)))
}

func (c *cluster) under(role, text string) sdk.Resources {
	return ok(sdk.MustParse(text).Allocate(role))(c.t)
}

// offers runs a cycle, and wants its offers in order, each like "f1 n1 cpus:2".
func (c *cluster) offers(want ...string) []allocator.Offer {
	c.t.Helper()
	var got []string
	offers := c.Allocate()
	for _, offer := range offers {
		got = append(got, fmt.Sprint(offer.Framework, " ", offer.Agent, " ", offer.Resources.Unallocate()))
	}
	for i, line := range want {
		words := strings.SplitN(line, " ", 3)
		want[i] = fmt.Sprint(words[0], " ", words[1], " ", sdk.MustParse(words[2]))
	}
	wantSame(c.t, "offers", want, got)
	return offers
}

func (c *cluster) declineAll(offers []allocator.Offer) {
	c.t.Helper()
	for _, offer := range offers {
		c.must(c.Decline(offer.Framework, offer.Agent, offer.Resources, 0))
	}
}

// wantTotal checks the agent n1.
func (c *cluster) wantTotal(want string) {
	c.t.Helper()
	wantResources(c.t, "total", sdk.MustParse(want), ok(c.Agent("n1"))(c.t).Total)
}

// wantHeld checks the role a.
func (c *cluster) wantHeld(want string) {
	c.t.Helper()
	wantSame(c.t, "held", want, ok(c.Role("a"))(c.t).Held.String())
}

var modernAgent = sdk.AgentCapabilities{MultiRole: true, HierarchicalRole: true}

func agentInfo(id, total string) *sdk.AgentInfo {
	return &sdk.AgentInfo{Id: &sdk.AgentID{Value: &id}, Hostname: &id, Resources: sdk.MustParse(total).Proto()}
}

func inRegion(info *sdk.AgentInfo, region string) *sdk.AgentInfo {
	info.Domain = &pb.DomainInfo{FaultDomain: &pb.DomainInfo_FaultDomain{
		Region: &pb.DomainInfo_FaultDomain_RegionInfo{Name: &region},
		Zone:   &pb.DomainInfo_FaultDomain_ZoneInfo{Name: proto.String(region + "-1")},
	}}
	return info
}

func onRack(info *sdk.AgentInfo, rack string) *sdk.AgentInfo {
	info.Attributes = []*pb.Attribute{{Name: proto.String("rack"), Type: pb.Value_TEXT.Enum(), Text: &pb.Value_Text{Value: &rack}}}
	return info
}

// frameworkInfo takes roles joined by spaces.
func frameworkInfo(id, roles string, capabilities ...string) *pb.FrameworkInfo {
	info := &pb.FrameworkInfo{Id: &pb.FrameworkID{Value: &id}, Roles: strings.Fields(roles), OfferFilters: map[string]*pb.OfferFilters{}}
	for _, name := range append([]string{"MULTI_ROLE"}, capabilities...) {
		capability := pb.FrameworkInfo_Capability_Type(pb.FrameworkInfo_Capability_Type_value[name])
		info.Capabilities = append(info.Capabilities, &pb.FrameworkInfo_Capability{Type: &capability})
	}
	return info
}

// withMinimum gives a framework its own minimum in its first role.
func withMinimum(info *pb.FrameworkInfo, minimum string) *pb.FrameworkInfo {
	alternatives := []*pb.OfferFilters_ResourceQuantities{{Quantities: sdk.MustParseQuantities(minimum).Proto()}}
	info.OfferFilters[info.Roles[0]] = &pb.OfferFilters{
		MinAllocatableResources: &pb.OfferFilters_MinAllocatableResources{Quantities: alternatives},
	}
	return info
}

func quota(role, guarantees, limits string) *pb.QuotaConfig {
	return &pb.QuotaConfig{Role: &role, Guarantees: sdk.MustParseQuantities(guarantees).Proto(), Limits: sdk.MustParseLimits(limits).Proto()}
}

// ok unwraps a result that the test relies on: ok(sdk.Parse(text))(t).
func ok[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatalf("unexpected error: %v", err)
		}
		return value
	}
}

func errorOf[T any](_ T, err error) error { return err }

func wantSame[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func wantResources(t *testing.T, what string, want, got sdk.Resources) {
	t.Helper()
	wantSame(t, what, want.String(), got.String())
}

// wantError fails unless the text of err has every part.
func wantError(t *testing.T, what string, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("%s: the error is %v, want one that says %q", what, err, part)
		}
	}
}
