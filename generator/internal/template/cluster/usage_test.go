package cluster_test

import (
	"testing"

	"github.com/allot/allot/generator/internal/template/cluster"
)

func TestSummarize(t *testing.T) {
	u := cluster.Summarize(parse(t, stateDump, quotaDump)...)
	is(t, []any{u.Agents, u.Total, u.Used, u.Offered}, "[3 cpus:24; mem:3000; ports:10 cpus:5.5; mem:300; ports:1 cpus:5.5; mem:800]")
	is(t, []any{u.ByRole[0].Name, u.ByRole[0].Reserved, u.ByRole[0].Quota.Limit}, "[db cpus:4; ports:1 cpus:6]")
	is(t, []any{u.ByFramework[1].Name, *u.ByFramework[1].Tasks, u.ByFramework[1].Used}, "[web 1 cpus:2.5; mem:200]")
	zones := u.GroupBy("@zone")
	is(t, []any{len(zones), zones[0].Value == "", zones[2].Value, zones[2].Free}, "[3 true b cpus:5.5; mem:800]")
}

func TestSummarizeOnlySomeAgents(t *testing.T) {
	inRack := must(cluster.Matching(constraints("rack:IS:r2")))
	u := cluster.SummarizeAgents(func(a cluster.AgentUsage) bool { return inRack(a.Fields()) }, parse(t, stateDump)...)
	is(t, []any{u.Agents, u.Used, len(u.ByRole), u.ByFramework[0].Used}, "[1 cpus:2.5; mem:200 1 {}]")
	_, err := cluster.Matching(constraints("hostname:UNIQUE"))
	mentions(t, err, "picks no agents")
}

func TestARoleSaysWhatItCounts(t *testing.T) {
	for text, want := range map[string]string{
		`{"roles": [{"name": "db", "allocated": {"cpus": 3}, "resources": {"cpus": 5}, "offered": {"cpus": 2}}]}`: "[cpus:3 true false]",
		`{"get_roles": {"roles": [{"name": "db", "resources": ` + string(asJSON("cpus:5", "")) + `}]}}`:           "[cpus:5 true true]",

		agentsReply(): "[cpus:3; mem:100; ports:1 false false]",
	} {
		role := cluster.Summarize(parse(t, text)...).ByRole[0]
		is(t, []any{role.Used, role.CountsSubtree, role.CountsOffers}, want)
	}
}
