package layout_test

import (
	"strings"
	"testing"

	"github.com/allot/allot/cmd/allot/internal/layout"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/cluster"
)

func TestChangesToACluster(t *testing.T) {
	before := &cluster.Cluster{Agents: []cluster.Agent{
		{ID: "S1", Hostname: "one", Total: sdk.MustParse("cpus:1"), Domain: sdk.Domain{Region: "eu", Zone: "a"}},
		{ID: "S2", Hostname: "two", Total: sdk.MustParse("cpus:1"), Domain: sdk.Domain{Region: "eu", Zone: "b"}},
	}}
	for text, want := range map[string]string{
		`lose: [one]`:          "S2",
		`lose: [S2]`:           "S1",
		`lose: ["@zone:IS:b"]`: "S1",

		`agents: [{name: S1, resources: "cpus:2", domain: {region: eu, zone: c}}]`: "S1 S2 S1.1",

		`lose: [three]`:                 "lose[0] (three): no agent has this hostname or ID",
		`lose: ["@zone:IS:c"]`:          "lose[0] (@zone:IS:c): no agent meets this constraint",
		`roles: [{name: a}, {name: a}]`: "roles[1] (a): the role is listed twice",
	} {
		f := decode(t, text)
		after, err := layout.Apply(before, f.Agents, f.Roles, f.Lose)
		var got []string
		if err != nil {
			got = append(got, err.Error())
		} else {
			for _, agent := range after.Agents {
				got = append(got, agent.ID)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
