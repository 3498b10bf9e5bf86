package cluster_test

import (
	"fmt"
	"testing"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
	"github.com/allot/allot/generator/internal/template/cluster"
	"github.com/allot/allot/generator/internal/template/mastertest"
)

func TestWhyTellsOffersFromLastingRules(t *testing.T) {
	c := read(t, stateDump)
	web := must(c.Why("web")).Roles[0]
	is(t, []any{web.Eligible, rules(web.Reasons)}, "[2 1 eligible, 1 agent-inactive, 1 holds-offer]")
	postgres := must(c.Why("F1")).Roles[0]
	is(t, rules(postgres.Reasons), "1 eligible, 1 agent-inactive, 1 offered-to-others")
	mentions(t, postgres.Reasons[2].Remedy, "have web answer")
}

func TestWhyLooksPastSuppression(t *testing.T) {
	c := read(t, stateDump, `{"master/frameworks/web/F2/roles/eng/web/suppressed": 1}`)
	web := must(c.Why("web")).Roles[0]
	is(t, []any{web.Eligible, rules(web.Reasons), rules(web.IfRevived)}, "[0 3 suppressed 1 eligible, 1 agent-inactive, 1 holds-offer]")
}

func TestWhySaysWhatWouldLiftEachRule(t *testing.T) {
	limited := cluster.Role{Name: "a", Limits: sdk.MustParseLimits("cpus:0; mem:0")}
	for _, c := range []struct {
		total string
		role  cluster.Role
		want  []string
	}{
		{"cpus:4; gpus:1", cluster.Role{Name: "a"}, []string{"capability", "add GPU_RESOURCES"}},
		{"cpus(b):4", cluster.Role{Name: "a"}, []string{"reserved", "unreserve it"}},
		{"disk:4", cluster.Role{Name: "a"}, []string{"(cpus:0.01 or mem:32)", "--min_allocatable_resources"}},
		{"cpus:4", limited, []string{"0 of 0 cpus", "raise the limits of a"}},
		{"cpus:4", guarantee("b", "cpus:4"), []string{"the guarantee of b, which lacks cpus:4", "lower the guarantee of b"}},
		{"cpus:4", guarantee("b", "cpus:9"), []string{"the guarantees exceed the whole cluster by cpus:5"}},
	} {
		one := idle(c.total)
		one.Options, one.Roles = allocator.MesosDefaults(), []cluster.Role{c.role}
		one.Frameworks = []cluster.Framework{{ID: "f", Roles: []string{"a"}, Active: true}}
		mentions(t, must(one.Why("f")).Roles[0].Reasons, c.want...)
	}
}

func TestWhyNeedsOneFramework(t *testing.T) {
	c := read(t, stateDump)
	_, err := c.Why("wbe")
	mentions(t, err, `the dumps list "postgres" and "web"`)
	c.Frameworks[0].Name = "web"
	_, err = c.Why("web")
	mentions(t, err, "F1, F2")
}

func TestAllocatorIsInTheSameState(t *testing.T) {
	a := must(read(t, stateDump, agentsReply(), quotaDump, weightsDump).Allocator())
	is(t, must(a.Holdings("F2"))[0].Offered.Quantities(), "cpus:5.5; mem:800")
	eng := must(a.Role("eng"))
	is(t, []any{eng.Weight, eng.Held, eng.Limits}, "[2 cpus:8; mem:1000 cpus:4]")
	for _, offer := range a.Allocate() {
		is(t, offer.Agent, "S1")
	}
}

func TestMasterRunsWhatTheClusterRuns(t *testing.T) {
	c := read(t, stateDump, `{"id": "S4", "hostname": "a4", "resources": {"cpus": 4}, "used_resources": {"cpus": 1}}`, weightsDump)
	master := must(c.Master(mastertest.Options{}))
	is(t, must(master.Agent("S2")).Used.Quantities(), "cpus:2.5; mem:200")
	is(t, must(master.Agent("S4")).Tasks[0].FrameworkID, cluster.UnknownFramework)
	var offered sdk.ResourceQuantities
	for _, offer := range master.MustSubscribe(must(c.Framework("postgres")).Info()).Offers() {
		offered = offered.Add(offer.Resources().Quantities())
	}
	is(t, offered, "cpus:10.5; mem:1700; ports:9")
}

func TestWhyTellsOnlyRolesApartThatDiffer(t *testing.T) {
	c := idle("cpus(a):4", "cpus(b/x):4")
	names := []string{"a", "a/x", "b", "b/x", "b/y", "c", "d", "e", "e/x"}
	c.Roles = []cluster.Role{{Name: "e", Limits: sdk.MustParseLimits("cpus:0")}}
	c.Agents = append(c.Agents, cluster.Agent{ID: "old", Total: sdk.MustParse("cpus:4"), Capabilities: &sdk.AgentCapabilities{MultiRole: true}})
	c.Frameworks = []cluster.Framework{{ID: "f", Roles: names, Suppressed: []string{"d"}, Active: true}}
	for i, together := range must(c.Why("f")).Roles {
		alone := *c
		alone.Frameworks = []cluster.Framework{{ID: "f", Roles: names[i : i+1], Active: true}}
		if names[i] == "d" {
			alone.Frameworks[0].Suppressed = []string{"d"}
		}
		is(t, together, fmt.Sprint(must(alone.Why("f")).Roles[0]))
	}
}
