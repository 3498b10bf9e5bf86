package layout_test

import (
	"strings"
	"testing"

	"github.com/allot/allot/cmd/allot/internal/layout"
	"github.com/allot/allot/cmd/allot/internal/scenario"
)

type file struct {
	Agents []layout.AgentGroup `json:"agents"`
	Roles  []layout.Role       `json:"roles"`
	Lose   []string            `json:"lose"`
	Need   layout.Need         `json:"need"`
}

func decode(t *testing.T, text string) file {
	t.Helper()
	var f file
	if err := scenario.Decode([]byte(text), &f); err != nil {
		t.Fatal(err)
	}
	return f
}

func TestAgentsAreNamedAndDescribed(t *testing.T) {
	f := decode(t, `
agents:
  - {name: a1, resources: "cpus:8", attributes: {rack: r1, generation: 3, vlans: [1-5, 8-9]}, domain: {region: east, zone: b}}
  - {name: big, count: 2, resources: {cpus: 2, ports: [1-2]}, attributes: "rack:r2"}
  - {count: 0, resources: cpus:1}
  - {resources: [{name: cpus, type: SCALAR, scalar: {value: 1}}]}
need: {cpus: 1}`)
	infos, err := layout.Agents(f.Agents)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, info := range infos {
		names = append(names, info.GetId().GetValue())
	}
	if got := strings.Join(names, " "); got != "a1 big-1 big-2 agent-4" {
		t.Errorf("the agents are %s", got)
	}
	first := infos[0]
	attributes := first.GetAttributes()
	if len(attributes) != 3 || attributes[1].GetScalar().GetValue() != 3 || len(attributes[2].GetRanges().GetRange()) != 2 {
		t.Errorf("the attributes are %v", attributes)
	}
	if first.GetDomain().GetFaultDomain().GetZone().GetName() != "b" || infos[1].GetDomain() != nil {
		t.Errorf("the domains are %v and %v", first.GetDomain(), infos[1].GetDomain())
	}
	if got := f.Agents[1].Resources.String() + " for " + f.Need.String(); got != "cpus:2; ports:[1-2] for cpus:1" {
		t.Errorf("got %s", got)
	}
}

func TestRolesKeepWhatTheyLeaveOut(t *testing.T) {
	roles := decode(t, "roles: [{name: a, weight: 2}, {name: b, limits: cpus:4}]").Roles
	if roles[0].Quota() != nil || roles[1].Quota().GetLimits()["cpus"].GetValue() != 4 || roles[1].Weight != nil {
		t.Errorf("got %+v", roles)
	}
}

func TestFaults(t *testing.T) {
	for text, want := range map[string]string{
		"agents: [{resources: ''}]":                                      "agents[0]: it has no resources",
		"agents: [{resources: 4}]":                                       "such as cpus:2",
		"agents: [{resources: {cpus: }}]":                                "has no value",
		"agents: [{resources: a:1, attributes: {x: 'a;y:b'}}]":           "semicolon",
		"agents: [{resources: a:1, domain: {zone: b}}]":                  `"region" is required`,
		"agents: [{name: x, count: -1, resources: a:1}]":                 "agents[0] (x): count is -1",
		"agents: [&a {count: 200000, resources: a:1}, *a]":               "limit of 200000 agents",
		"agents: [{name: x, resources: a:1}, {name: x, resources: a:2}]": `another agent is named "x"`,
		"roles: [{name: a}, {name: a}]":                                  "roles[1] (a): the role is listed twice",
	} {
		var f file
		err := scenario.Decode([]byte(text), &f)
		if err == nil {
			_, err = layout.Agents(f.Agents)
		}
		if err == nil {
			err = layout.CheckRoles(f.Roles)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
