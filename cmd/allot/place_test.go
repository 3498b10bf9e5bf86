package main

import (
	"path/filepath"
	"strings"
	"testing"
)

const placeExample = "../../examples/place.yaml"

func TestPlaceJSONHasAnItemForEachInstance(t *testing.T) {
	type instance struct{ Task, Agent, Reason string }
	got := decoded[struct{ Placed, Unplaced []instance }](allot(t, "", "place", placeExample, "--json").exits(exitNo))
	if len(got.Placed) != 13 || got.Placed[0].Task != "web" || got.Placed[0].Agent == "" {
		t.Errorf("placed: %v", got.Placed)
	}
	if len(got.Unplaced) != 2 || !strings.Contains(got.Unplaced[1].Reason, "6 short of gpus") {
		t.Errorf("left over: %v", got.Unplaced)
	}
}

func TestPlaceTakesItsAgentsFromOffers(t *testing.T) {
	allot(t, "", "place", "../../examples/tasks.yaml", "--offers", "../../examples/offers.json").exits(exitYes).prints("Placed 6 of 6 tasks")
}

func TestPlaceAvoidsMaintenanceByTheGivenTime(t *testing.T) {
	const task = `tasks: [{name: t, need: "cpus:1", constraints: ["hostname:IS:a5.example.com"]}]`
	args := []string{"place", "-", "--from", clusterDump("slaves"), "--from", clusterDump("maintenance"), "--now", "2099-12-31T22:00:00Z"}
	allot(t, task, args...).exits(exitYes)
	allot(t, task, append(args, "--drain", "3h")...).exits(exitNo).prints("1 in maintenance")
}

func TestPlacePictureIsFresh(t *testing.T) {
	path := filepath.Join(t.TempDir(), "place.svg")
	allot(t, "", "place", placeExample, "--svg", path).exits(exitNo)
	if contentOf(t, path) != contentOf(t, "../../docs/place.svg") {
		t.Error("docs/place.svg is stale; run: go run ./cmd/allot place examples/place.yaml --svg docs/place.svg")
	}
}

func TestPlaceRefuses(t *testing.T) {
	allot(t, "", "place", placeExample, "--offers", "a", "--from", "b").refuses("not both")
	allot(t, "", "place", placeExample, "--now", "noon").refuses("expected a time")
	allot(t, `tasks: [{name: t, need: "cpus:1", constraints: ["rack:MAXPER:2"]}]`, "place", "-").refuses("MAXPER", "MAX_PER")
}
