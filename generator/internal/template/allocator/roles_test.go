package allocator_test

import (
	"strings"
	"testing"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
)

func TestNestedQuota(t *testing.T) {
	for _, test := range []struct {
		name, total string
		quotas      []*pb.QuotaConfig
		heldByB     string
		// turns has the roles in the order in which they ask, each with the cpus that it gets.
		turns string
	}{
		{"every limit binds", "cpus:10",
			[]*pb.QuotaConfig{quota("eng", "", "cpus:6"), quota("eng/a", "", "cpus:4")}, "", "eng/a=4 eng/b=2 ops=4"},
		{"nothing is held back twice", "cpus:10",
			[]*pb.QuotaConfig{quota("eng/a", "cpus:4", ""), quota("eng/b", "cpus:1", ""), quota("eng", "cpus:6", "")}, "", "ops=4 eng/c=1 eng/a=4 eng/b=1"},
		{"one child's excess does not eat another's guarantee", "cpus:10",
			[]*pb.QuotaConfig{quota("eng", "cpus:6", ""), quota("eng/a", "cpus:4", ""), quota("eng/b", "cpus:2", "")}, "cpus:5", "ops=1 eng/a=4"},
		{"a guarantee stays within reach under a limit", "cpus:20",
			[]*pb.QuotaConfig{quota("eng", "cpus:6", "cpus:8"), quota("eng/a", "cpus:4", ""), quota("eng/b", "cpus:2", "")}, "", "eng/b=4 eng/a=4 ops=12"},
	} {
		t.Run(test.name, func(t *testing.T) {
			c := newClusterWith(t, allocator.Options{NestedQuota: true})
			c.must(c.SetQuotas(test.quotas...))
			c.must(c.AddFramework(frameworkInfo("earlier", "eng/b"), "eng/b"))
			used := map[string]sdk.Resources{"earlier": c.under("eng/b", test.heldByB)}
			c.must(c.AddAgent(agentInfo("n1", test.total), modernAgent, used))
			for _, turn := range strings.Fields(test.turns) {
				role, cpus, _ := strings.Cut(turn, "=")
				c.framework(role, role)
				c.offers(role + " n1 cpus:" + cpus)
				c.must(c.Suppress(role))
			}
		})
	}
}

func TestANestedLimitIsExplainedByItsRole(t *testing.T) {
	c := newClusterWith(t, allocator.Options{NestedQuota: true})
	c.must(c.SetQuotas(quota("eng", "cpus:4", "cpus:4"), quota("eng/a", "cpus:4", "")))
	c.agent("n1", "cpus:10")
	c.framework("f1", "eng/b")
	want := `the role's quota limits leave too little for an offer (set on "eng"), since cpus:4 of them is kept for the guarantees of other roles`
	wantSame(t, "explanation", want, ok(c.Explain("f1", "eng/b", "n1"))(t).String())
}
