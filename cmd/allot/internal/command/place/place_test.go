package place

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/clitest"
)

const placeExample = clitest.Project + "examples/place.yaml"

func TestPlaceJSONHasAnItemForEachInstance(t *testing.T) {
	type instance struct{ Task, Agent, Reason string }
	got := clitest.Decoded[struct{ Placed, Unplaced []instance }](allot.Run(t, "", "place", placeExample, "--json").Exits(cli.ExitNo))
	if len(got.Placed) != 13 || got.Placed[0].Task != "web" || got.Placed[0].Agent == "" {
		t.Errorf("placed: %v", got.Placed)
	}
	if len(got.Unplaced) != 2 || !strings.Contains(got.Unplaced[1].Reason, "6 short of gpus") {
		t.Errorf("left over: %v", got.Unplaced)
	}
}

func TestPlaceTakesItsAgentsFromOffers(t *testing.T) {
	allot.Run(t, "", "place", clitest.Project+"examples/tasks.yaml", "--offers", clitest.Project+"examples/offers.json").Exits(cli.ExitYes).Prints("Placed 6 of 6 tasks")
}

func TestPlaceAvoidsMaintenanceByTheGivenTime(t *testing.T) {
	const task = `tasks: [{name: t, need: "cpus:1", constraints: ["hostname:IS:a5.example.com"]}]`
	args := []string{"place", "-", "--from", clitest.ClusterDump("slaves"), "--from", clitest.ClusterDump("maintenance"), "--now", "2099-12-31T22:00:00Z"}
	allot.Run(t, task, args...).Exits(cli.ExitYes)
	allot.Run(t, task, append(args, "--drain", "3h")...).Exits(cli.ExitNo).Prints("1 in maintenance")
}

func TestPlacePictureIsFresh(t *testing.T) {
	path := filepath.Join(t.TempDir(), "place.svg")
	allot.Run(t, "", "place", placeExample, "--svg", path).Exits(cli.ExitNo)
	if clitest.ContentOf(t, path) != clitest.ContentOf(t, clitest.Project+"docs/place.svg") {
		t.Error("docs/place.svg is stale; run: go run ./cmd/allot place examples/place.yaml --svg docs/place.svg")
	}
}

func TestPlaceRefuses(t *testing.T) {
	allot.Run(t, "", "place", placeExample, "--offers", "a", "--from", "b").Refuses("not both")
	allot.Run(t, "", "place", placeExample, "--now", "noon").Refuses("expected a time")
	allot.Run(t, `tasks: [{name: t, need: "cpus:1", constraints: ["rack:MAXPER:2"]}]`, "place", "-").Refuses("MAXPER", "MAX_PER")
}
