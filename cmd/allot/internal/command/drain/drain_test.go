package drain

import (
	"fmt"
	"strings"
	"testing"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/clitest"
	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/sdk/v1/cluster"
)

var allot = clitest.With(New)

func TestDrainNamesBatchesAndWhatBlocks(t *testing.T) {
	args := []string{"drain", clitest.ClusterDump("state"), clitest.ClusterDump("slaves"), clitest.ClusterDump("quota")}
	plan := clitest.Decoded[struct {
		Batches [][]string
		Blocked []struct {
			Hostname, Reason string
			Tasks            []string
		}
	}](allot.Run(t, "", append(args, "--json", "--at-once", "1")...).Exits(cli.ExitNo))
	const want = "[[a8.example.com] [a7.example.com]] {a2.example.com gateway uses the port 443, which no other agent offers [gateway]}"
	if got := fmt.Sprint(plan.Batches, plan.Blocked[1]); got != want || len(plan.Blocked) != 6 {
		t.Errorf("got %s, and %d blocked", got, len(plan.Blocked))
	}
	allot.Run(t, "", args...).Prints("2 of 8 agents can go down, in 1 batch, with 1 move", "web-4", "has the persistent volume orders-0")
	allot.Run(t, "", append(args, "--where", "rack:is:r4")...).Exits(cli.ExitYes).Prints("2 of 2 agents")
	allot.Run(t, "", append(args, "--where", "rack:IS:r9")...).Logs("no agent to patch")
	allot.Run(t, "", append(args, "--where", "zone:IS:east-a")...).Refuses(`did you mean "@zone"?`)
	allot.Run(t, "", append(args, "--at-once", "0")...).Refuses("at least 1")
}

func TestATerminalIsShownTheStartOfALongPlan(t *testing.T) {
	var shown strings.Builder
	printPlan(output.NewPrinter(&shown, false), &cluster.DrainPlan{Batches: [][]string{strings.Fields("a b c d e f g h")}}, false)
	if !strings.Contains(shown.String(), "a, b, c, d, e, f and 2 more\nThere is more") {
		t.Error(shown.String())
	}
}

func TestOddDumpsAreSane(t *testing.T) { allot.TryOddParts(t, clitest.SmallState, "drain", "-") }
