package reserved

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/clitest"
	"github.com/allot/allot/gen/v1/master"
	sdk "github.com/allot/allot/sdk/v1"
)

var allot = clitest.With(New)

func TestReservedListsAndFrees(t *testing.T) {
	run := func(flags ...string) clitest.Outcome {
		return allot.Run(t, "", append([]string{"reserved", clitest.ClusterDump("state"), clitest.ClusterDump("slaves")}, flags...)...).Exits(cli.ExitYes)
	}
	run().Prints("7 reservations and 4 volumes, of which 1 is idle", "service=orders", "used by orders-0", "used in part by gateway")
	run("--role", "eng").Prints("4 reservations and 1 volume")
	run("--role", "none").Logs("nothing is reserved")
	run("--idle", "--json").Prints(`"volume": "backup"`, `"use": "idle"`, `"principal": "db"`)

	// The line is a whole call of the operator API.
	line := run("--calls").Logs("destroy 1 volume").Stdout
	var call master.Call
	if skipped, err := sdk.DecodeJSON([]byte(line), &call); err != nil || len(skipped) > 0 || strings.Count(line, "\n") != 1 {
		t.Fatalf("%s: %v, skipping %q", line, err, skipped)
	}
	if id := call.GetDestroyVolumes().GetVolumes()[0].GetDisk().GetPersistence().GetId(); id != "backup" {
		t.Errorf("it destroys %s", id)
	}
	if calls := clitest.Decoded[[]json.RawMessage](run("--calls", "--json", "--role", "eng")); len(calls) != 0 {
		t.Errorf("got %s", calls)
	}
}

func TestAFlatDumpGivesNoCalls(t *testing.T) {
	allot.Run(t, "", "reserved", clitest.ClusterDump("state")).Prints("unknown").Logs("/slaves has it")
	idle := strings.ReplaceAll(clitest.SmallState, `{"web":`, `{"db":`)
	if o := allot.Run(t, idle, "reserved", "-", "--calls").Logs("no call frees 1 idle reservation"); o.Stdout != "" {
		t.Error(o.Stdout)
	}
}

func TestOddDumpsAreSane(t *testing.T) { allot.TryOddParts(t, clitest.SmallState, "reserved", "-") }
