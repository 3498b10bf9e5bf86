package allocator_test

import (
	"strings"
	"testing"
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
)

// TestExplains brings about each rule, for f1 in role a on n1.
func TestExplains(t *testing.T) {
	const stack = "cpus(reservations: [(STATIC,a),(DYNAMIC,a/x,ops)]):4"
	refuse := func(c *cluster, refuse time.Duration) {
		c.must(c.Decline("f1", "n1", c.Allocate()[0].Resources, refuse))
	}
	for _, x := range []struct {
		rule                   allocator.Rule
		total, says, resources string
		role                   string
		then                   func(*cluster)
	}{
		{allocator.Eligible, "cpus:4;cpus(b):1", "no rule stops", "cpus:4", "a", nil},
		{allocator.NotSubscribed, "cpus:4", "does not subscribe", "", "b", nil},
		{allocator.FrameworkInactive, "cpus:4", "framework is inactive", "", "a", func(c *cluster) { c.must(c.DeactivateFramework("f1")) }},
		{allocator.Suppressed, "cpus:4", "suppressed", "", "a", func(c *cluster) { c.must(c.Suppress("f1", "a")) }},
		{allocator.AgentInactive, "cpus:4", "agent is inactive", "", "a", func(c *cluster) { c.must(c.DeactivateAgent("n1")) }},
		{allocator.Capability, "cpus:4;gpus:1", "framework lacks the capability GPU_RESOURCES", "cpus:4;gpus:1", "a", nil},
		{allocator.Capability, "cpus:1;cpus{REV}:4", "framework lacks the capability REVOCABLE_RESOURCES", "cpus{REV}:4", "a", nil},
		{allocator.Capability, "mem{REV}:1;" + sharedVolume, "framework lacks the capability SHARED_RESOURCES", sharedVolume, "a", nil},
		{allocator.Capability, stack, "framework lacks the capability RESERVATION_REFINEMENT", stack, "a/x", nil},
		{allocator.RegionUnset, "cpus:4", "Options.Region is not set", "cpus:4", "a", func(c *cluster) {
			c.must(c.UpdateAgent(inRegion(agentInfo("n1", ""), "west"), modernAgent))
		}},
		{allocator.Capability, "cpus:4", "agent lacks the capability MULTI_ROLE", "cpus:4", "a", func(c *cluster) {
			c.must(c.UpdateAgent(agentInfo("n1", ""), sdk.AgentCapabilities{}))
		}},
		{allocator.Capability, "cpus:4", "agent lacks the capability HIERARCHICAL_ROLE", "cpus:4", "a/x", func(c *cluster) {
			c.must(c.UpdateAgent(agentInfo("n1", ""), sdk.AgentCapabilities{MultiRole: true}))
		}},
		{allocator.Maintenance, "cpus:4", "down for maintenance", "", "a", func(c *cluster) { c.must(c.StartMaintenance("n1")) }},
		{allocator.OfferConstraint, "cpus:4", `whose attribute "rack" exists`, "cpus:4", "a", func(c *cluster) {
			c.must(c.SetOfferConstraints("f1", constraintsOf(c.t, "a", group(rack+`"exists": {}}}`))))
		}},
		{allocator.Headroom, "cpus:4", "exceed the cluster's total by cpus:5", "cpus:4", "a", func(c *cluster) {
			c.must(c.SetQuota(quota("b", "cpus:9", "")))
		}},
		{allocator.Minimum, "cpus:4", "what is free is below", "cpus:1", "a", func(c *cluster) {
			c.must(c.AddOffer(allocator.Offer{Framework: "f1", Role: "a", Agent: "n1", Resources: sdk.MustParse("cpus:3")}))
		}},
		{allocator.NothingFree, "cpus:4", "nothing is free", "", "a", func(c *cluster) { c.Allocate() }},
		{allocator.Minimum, "cpus:1", "whole total is below the minimum", "cpus:1", "a", nil},
		{allocator.Reserved, "cpus:1;cpus(a/x):4", "reserved for other roles", "cpus(a/x):4", "a", nil},
		{allocator.Limit, "cpus:4", "limits", "cpus:3", "a", func(c *cluster) { c.must(c.SetQuota(quota("a", "", "cpus:1"))) }},
		{allocator.Headroom, "cpus:4", "held back", "cpus:3", "a", func(c *cluster) { c.must(c.SetQuota(quota("b", "cpus:3", ""))) }},
		{allocator.Headroom, "cpus:4", "held back", "cpus:3", "a/x", func(c *cluster) { c.must(c.SetQuota(quota("a", "cpus:3", ""))) }},
		{allocator.Eligible, "cpus:4", "no rule stops", "cpus:3", "a", func(c *cluster) {
			c.must(c.SetQuota(quota("a", "cpus:3", "")))
			c.must(c.SetQuota(quota("b", "cpus:9", "")))
		}},
		{allocator.Filter, "cpus:4", "until 0001-01-01T00:00:05Z", "cpus:4", "a", func(c *cluster) { refuse(c, -1) }},
		{allocator.Filter, "cpus:4", "until 0001-01-01T00:00:01Z", "cpus:4", "a", func(c *cluster) { refuse(c, 1) }},
		{allocator.Filter, "cpus:4", "until 0002-01-01T00:00:00Z", "cpus:4", "a", func(c *cluster) { refuse(c, 1<<62) }},
		{allocator.Eligible, "cpus:4", "no rule stops", "cpus:4", "a", func(c *cluster) {
			refuse(c, time.Minute)
			c.now = c.now.Add(time.Minute)
		}},
	} {
		t.Run(string(x.rule), func(t *testing.T) {
			c := newCluster(t, "cpus:2", "disk:1")
			c.agent("n1", x.total)
			c.framework("f1", "a a/x")
			if x.then != nil {
				x.then(c)
			}
			e := ok(c.Explain("f1", x.role, "n1"))(t)
			if e.Rule != x.rule || !strings.Contains(e.String(), x.says) || e.Until.IsZero() == (x.rule == allocator.Filter) {
				t.Errorf("%s: %v; want %s: %s", e.Rule, e, x.rule, x.says)
			}
			wantResources(t, "resources", sdk.MustParse(x.resources), e.Resources)
		})
	}
}

func TestHeadroomOnAnAgentThatTheGuaranteedRoleCannotUse(t *testing.T) {
	c := newCluster(t)
	c.agent("n1", "cpus:4;gpus:1")
	c.framework("trainer", "a", "GPU_RESOURCES")
	c.framework("web", "b")
	c.must(c.UpdateFramework(withMinimum(frameworkInfo("trainer", "a", "GPU_RESOURCES"), "cpus:1")))
	c.must(c.SetQuota(quota("b", "cpus:4", "")))

	e := ok(c.Explain("trainer", "a", "n1"))(t)
	if e.Rule != allocator.Headroom || e.QuotaRole != "b" || !e.Stranded || e.Unmet.String() != "cpus:4" {
		t.Errorf("the explanation is %#v", e)
	}
	headroom := c.Headroom()
	wantSame(t, "held back", "cpus:4", headroom.Unmet.String())
	wantSame(t, "free", "cpus:4; gpus:1", headroom.Free.String())
}
