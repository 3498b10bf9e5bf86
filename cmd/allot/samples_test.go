package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/clitest"
	sdk "github.com/allot/allot/sdk/v1"
)

// sampleTotals is what expected.json says of a file, and what a command prints.
type sampleTotals struct {
	Agents          *int                   `json:"agents"`
	RecoveredAgents int                    `json:"recovered_agents"`
	Total           map[string]json.Number `json:"total"`
	Used            map[string]json.Number `json:"used"`
	LiveTasks       map[string]json.Number `json:"live_tasks"`
	Offered         map[string]json.Number `json:"offered"`
	Quantities      map[string]json.Number `json:"quantities"`
}

// TestSamples checks real files, which the project may not ship, against the
// expected.json beside them in the folder that ALLOT_SAMPLES names.
func TestSamples(t *testing.T) {
	folder := os.Getenv("ALLOT_SAMPLES")
	if folder == "" {
		t.Skip("ALLOT_SAMPLES is not set")
	}
	data, err := os.ReadFile(filepath.Join(folder, "expected.json"))
	if err != nil {
		t.Fatal(err)
	}
	var expected map[string]sampleTotals
	if err := json.Unmarshal(data, &expected); err != nil || len(expected) == 0 {
		t.Fatalf("%d files: %v", len(expected), err)
	}
	for name, want := range expected {
		t.Run(name, func(t *testing.T) { checkSample(t, filepath.Join(folder, name), want) })
	}
}

func checkSample(t *testing.T, path string, want sampleTotals) {
	same := func(what string, want, got map[string]json.Number) {
		if diff := cmp.Diff(exactly(want), exactly(got)); diff != "" {
			t.Errorf("%s (-want +got)\n%s", what, diff)
		}
	}
	ask := func(args ...string) sampleTotals {
		return clitest.Decoded[sampleTotals](allot.Run(t, "", append(args, "--json")...).Exits(cli.ExitYes))
	}
	switch {
	case want.Offered != nil:
		same("offered", want.Offered, ask("fit", path, "cpus:0").Offered)
	case want.Agents == nil:
		same("total", want.Total, ask("calc", "@"+path).Quantities)
	default:
		got := ask("usage", firstDocument(t, path))
		if *got.Agents != *want.Agents || got.RecoveredAgents != want.RecoveredAgents {
			t.Errorf("%d and %d recovered agents, want %d and %d", *got.Agents, got.RecoveredAgents, *want.Agents, want.RecoveredAgents)
		}
		same("total", want.Total, got.Total)
		same("used", want.Used, got.Used)
		if want.LiveTasks != nil {
			same("live tasks", want.LiveTasks, got.LiveTasks)
		}
	}
}

func exactly(amounts map[string]json.Number) string {
	if amounts == nil {
		return "null"
	}
	text := ""
	for name, amount := range amounts {
		text += name + ":" + string(amount) + ";"
	}
	return sdk.MustParseQuantities(text).String()
}

// firstDocument returns a file that has only the first JSON document of another. The
// expected figures of an event stream are those of its snapshot.
func firstDocument(t *testing.T, path string) string {
	var first json.RawMessage
	if err := json.NewDecoder(strings.NewReader(clitest.ContentOf(t, path))).Decode(&first); err != nil {
		t.Fatal(err)
	}
	return clitest.TempFile(t, "first.json", string(first))
}
