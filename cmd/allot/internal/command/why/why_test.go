package why

import (
	"testing"

	"github.com/allot/allot/cmd/allot/internal/clitest"
)

func TestWhyCountsEachAgentOnceForEachRole(t *testing.T) {
	type role struct {
		Role    string
		Reasons []struct{ Agents int }
	}
	got := clitest.Decoded[struct{ Roles []role }](allot.Run(t, "", "why", clitest.ClusterDump("state"), clitest.ClusterDump("quota"), "db", "--json"))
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
	allot.Run(t, "", "why", clitest.ClusterDump("state"), "bach").Refuses(`"bach"`, "batch")
	allot.Run(t, "", "why", clitest.ClusterDump("state"), "db", "--role", "eng").Refuses(`"eng"`)
	allot.Run(t, "", "why", clitest.ClusterDump("quota"), "db").Refuses("no dump lists the agents")
}
