package suite

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/allot/allot/conformance/internal/recorded"
	sdk "github.com/allot/allot/sdk/v1"
)

type allocScenario struct {
	Options allocOptions
	Steps   []allocStep
}

// CheckAllocatorRecorded replays the scenarios whose answers hold in any order of agents.
func CheckAllocatorRecorded(t *testing.T) { recorded.Each(t, "allocation/allocator", allocReplayAll) }

// CheckAllocatorOrderedRecorded replays the scenarios in which agents compete.
func CheckAllocatorOrderedRecorded(t *testing.T) {
	recorded.Each(t, "allocation/allocator-ordered", allocReplayAll)
}

// allocReplayAll also holds the literal allocator to Mesos's answers, since
// other checks trust it.
func allocReplayAll(t *testing.T, c allocScenario) {
	var shuffle allocShuffle
	if c.Options.AgentOrder != "by_id" {
		shuffle = rand.New(rand.NewPCG(1, uint64(len(c.Steps)))).Shuffle
	}
	allocReplay(t, "allocator", allocNewFast(t, c.Options, shuffle), c.Steps)
	allocReplay(t, "literal allocator", allocNewLiteral(c.Options, nil), c.Steps)
}

func allocReplay(t *testing.T, name string, a allocRunner, steps []allocStep) {
	for i, s := range steps {
		what := fmt.Sprintf("%s, step %d (%s)", name, i, s.Op)
		offers, err := a.run(&s)
		if wantOK := s.OK == nil || *s.OK; wantOK != (err == nil) {
			t.Fatalf("%s: error %v, want success to be %v", what, err, wantOK)
		}
		var want, got []string
		for _, o := range s.Offers {
			want = append(want, allocLine(o.Framework, o.Role, o.Agent, o.Resources.Resources))
		}
		for _, o := range offers {
			got = append(got, allocLine(o.Framework, o.Role, o.Agent, o.Resources))
		}
		slices.Sort(want)
		slices.Sort(got)
		if !slices.Equal(want, got) {
			wantSame(t, what, want, got)
		}
	}
}

func allocLine(framework, role, agent string, r sdk.Resources) string {
	return fmt.Sprintf("%s as %s on %s: %v", framework, role, agent, bagOf(r))
}
