package suite

import (
	"strings"
	"testing"
	"time"

	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/allocator"
)

// CheckAllocatorExplains brings about each rule, for f1 in role a on n1.
func CheckAllocatorExplains(t *testing.T) {
	const stack = "cpus(reservations: [(STATIC,a),(DYNAMIC,a/x,ops)]):4"
	refuse := func(c allocCluster, refuse time.Duration) {
		c.must(c.Decline("f1", "n1", c.Allocate()[0].Resources, refuse))
	}
	for _, x := range []struct {
		rule                   allocator.Rule
		total, says, resources string
		role                   string
		then                   func(allocCluster)
	}{
		{allocator.Eligible, "cpus:4;cpus(b):1", "no rule stops", "cpus:4", "a", nil},
		{allocator.NotSubscribed, "cpus:4", "does not subscribe", "", "b", nil},
		{allocator.FrameworkInactive, "cpus:4", "framework is inactive", "", "a", func(c allocCluster) { c.must(c.DeactivateFramework("f1")) }},
		{allocator.Suppressed, "cpus:4", "suppressed", "", "a", func(c allocCluster) { c.must(c.Suppress("f1", "a")) }},
		{allocator.AgentInactive, "cpus:4", "agent is inactive", "", "a", func(c allocCluster) { c.must(c.DeactivateAgent("n1")) }},
		{allocator.Capability, "cpus:4;gpus:1", "framework lacks the capability GPU_RESOURCES", "cpus:4;gpus:1", "a", nil},
		{allocator.Capability, "cpus:1;cpus{REV}:4", "framework lacks the capability REVOCABLE_RESOURCES", "cpus{REV}:4", "a", nil},
		{allocator.Capability, "mem{REV}:1;" + allocShared, "framework lacks the capability SHARED_RESOURCES", allocShared, "a", nil},
		{allocator.Capability, stack, "framework lacks the capability RESERVATION_REFINEMENT", stack, "a/x", nil},
		{allocator.RegionUnset, "cpus:4", "Options.Region is not set", "cpus:4", "a", func(c allocCluster) {
			c.must(c.UpdateAgent((&allocStep{Agent: "n1", Region: "west", Capabilities: []string{"MULTI_ROLE"}}).agentInfo()))
		}},
		{allocator.Capability, "cpus:4", "agent lacks the capability MULTI_ROLE", "cpus:4", "a", func(c allocCluster) {
			c.must(c.UpdateAgent(allocAgentInfo("n1", ""), sdk.AgentCapabilities{}))
		}},
		{allocator.Capability, "cpus:4", "agent lacks the capability HIERARCHICAL_ROLE", "cpus:4", "a/x", func(c allocCluster) {
			c.must(c.UpdateAgent(allocAgentInfo("n1", ""), sdk.AgentCapabilities{MultiRole: true}))
		}},
		{allocator.NothingFree, "cpus:4", "nothing is free", "", "a", func(c allocCluster) { c.Allocate() }},
		{allocator.Minimum, "cpus:1", "below the minimum", "cpus:1", "a", nil},
		{allocator.Reserved, "cpus:1;cpus(a/x):4", "reserved for other roles", "cpus(a/x):4", "a", nil},
		{allocator.Limit, "cpus:4", "limits", "cpus:3", "a", func(c allocCluster) { c.must(c.SetQuota(allocQuota("a", "", "cpus:1"))) }},
		{allocator.Headroom, "cpus:4", "held back", "cpus:3", "a", func(c allocCluster) { c.must(c.SetQuota(allocQuota("b", "cpus:3", ""))) }},
		{allocator.Headroom, "cpus:4", "held back", "cpus:3", "a/x", func(c allocCluster) { c.must(c.SetQuota(allocQuota("a", "cpus:3", ""))) }},
		{allocator.Eligible, "cpus:4", "no rule stops", "cpus:3", "a", func(c allocCluster) {
			c.must(c.SetQuota(allocQuota("a", "cpus:3", "")))
			c.must(c.SetQuota(allocQuota("b", "cpus:9", "")))
		}},
		{allocator.Filter, "cpus:4", "until 0001-01-01T00:00:05Z", "cpus:4", "a", func(c allocCluster) { refuse(c, -1) }},
		{allocator.Filter, "cpus:4", "until 0001-01-01T00:00:01Z", "cpus:4", "a", func(c allocCluster) { refuse(c, 1) }},
		{allocator.Filter, "cpus:4", "until 0002-01-01T00:00:00Z", "cpus:4", "a", func(c allocCluster) { refuse(c, 1<<62) }},
		{allocator.Eligible, "cpus:4", "no rule stops", "cpus:4", "a", func(c allocCluster) {
			refuse(c, time.Minute)
			c.now = c.now.Add(time.Minute)
		}},
	} {
		t.Run(string(x.rule), func(t *testing.T) {
			c := allocNewCluster(t, "cpus:2", "disk:1")
			c.agent("n1", x.total)
			if c.framework("f1", "a a/x"); x.then != nil {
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
