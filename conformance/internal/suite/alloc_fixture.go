package suite

import (
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/allocator"
)

// An allocCluster is an allocator for checks that are written out by hand. Its
// helpers fail the test on an error.
type allocCluster struct {
	*allocFast
	t *testing.T
}

func allocNewCluster(t *testing.T, minimum ...string) allocCluster {
	options := allocOptions{Interval: 1, FilterGPUs: true}
	for _, text := range minimum {
		options.Minimum = append(options.Minimum, sdk.MustParseQuantities(text))
	}
	return allocCluster{allocNewFast(t, options, nil), t}
}

var allocModernAgent = sdk.AgentCapabilities{MultiRole: true, HierarchicalRole: true}

func allocAgentInfo(id, total string) *sdk.AgentInfo {
	return &sdk.AgentInfo{Id: &sdk.AgentID{Value: &id}, Resources: sdk.MustParse(total).Proto()}
}

// allocFrameworkInfo takes roles joined by spaces.
func allocFrameworkInfo(id, roles string, capabilities ...string) *pb.FrameworkInfo {
	return (&allocStep{Framework: id, Roles: strings.Fields(roles), Capabilities: append(capabilities, "MULTI_ROLE")}).frameworkInfo()
}

func allocQuota(role, guarantees, limits string) *pb.QuotaConfig {
	return &pb.QuotaConfig{Role: proto.String(role), Guarantees: sdk.MustParseQuantities(guarantees).Proto(), Limits: sdk.MustParseLimits(limits).Proto()}
}

func (c allocCluster) must(err error) {
	c.t.Helper()
	ok(0, err)(c.t)
}

func (c allocCluster) agent(id, total string) {
	c.t.Helper()
	c.must(c.AddAgent(allocAgentInfo(id, total), allocModernAgent, nil))
}

func (c allocCluster) framework(id, roles string, capabilities ...string) {
	c.t.Helper()
	c.must(c.AddFramework(allocFrameworkInfo(id, roles, capabilities...)))
}

func (c allocCluster) under(role, text string) sdk.Resources {
	return ok(sdk.MustParse(text).Allocate(role))(c.t)
}

// offers runs a cycle, and wants its offers in order, each like "f1 n1 cpus:2".
func (c allocCluster) offers(want ...string) []allocator.Offer {
	c.t.Helper()
	var got []string
	offers := c.Allocate()
	for _, o := range offers {
		got = append(got, fmt.Sprint(o.Framework, " ", o.Agent, " ", o.Resources.Unallocate()))
	}
	for i, line := range want {
		words := strings.SplitN(line, " ", 3)
		want[i] = fmt.Sprint(words[0], " ", words[1], " ", sdk.MustParse(words[2]))
	}
	wantSame(c.t, "offers", want, got)
	return offers
}

func (c allocCluster) declineAll(offers []allocator.Offer) {
	c.t.Helper()
	for _, o := range offers {
		c.must(c.Decline(o.Framework, o.Agent, o.Resources, 0))
	}
}

// wantTotal checks the agent n1.
func (c allocCluster) wantTotal(want string) {
	c.t.Helper()
	wantResources(c.t, "total", sdk.MustParse(want), ok(c.Agent("n1"))(c.t).Total)
}

// wantHeld checks the role a.
func (c allocCluster) wantHeld(want string) {
	c.t.Helper()
	wantSame(c.t, "held", want, ok(c.Role("a"))(c.t).Held.String())
}

// allocCases runs each case on a new cluster.
func allocCases(t *testing.T, cases map[string]func(allocCluster)) {
	for name, run := range cases {
		t.Run(name, func(t *testing.T) { run(allocNewCluster(t)) })
	}
}
