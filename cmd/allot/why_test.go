package main

import "testing"

func TestWhyCountsEachAgentOnceForEachRole(t *testing.T) {
	type role struct {
		Role    string
		Reasons []struct{ Agents int }
	}
	got := decoded[struct{ Roles []role }](allot(t, "", "why", clusterDump("state"), clusterDump("quota"), "db", "--json"))
	if len(got.Roles) != 2 {
		t.Fatalf("got %v, want both of its roles", got)
	}
	for _, role := range got.Roles {
		agents := 0
		for _, reason := range role.Reasons {
			agents += reason.Agents
		}
		if agents != 8 {
			t.Errorf("the reasons for %s are about %d agents, want 8", role.Role, agents)
		}
	}
}

func TestWhyRefuses(t *testing.T) {
	allot(t, "", "why", clusterDump("state"), "bach").refuses(`"bach"`, "batch")
	allot(t, "", "why", clusterDump("state"), "db", "--role", "eng").refuses(`"eng"`)
	allot(t, "", "why", clusterDump("quota"), "db").refuses("no dump lists the agents")
}
