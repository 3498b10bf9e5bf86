package plan

import (
	"compress/gzip"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/allot/allot/cmd/allot/internal/agenda"
	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/clitest"
)

const planExample = clitest.Project + "examples/reservations.yaml"

// entry is a submission of one gang of cpus for an hour, with more keys for its definition.
func entry(cpus int, keys string) string {
	return fmt.Sprintf("\n- definition: {arrival: 0, %s, reservation-requests: {reservation-request: "+
		"{capability: {vCores: 1}, num-containers: %d, min-concurrency: %[2]d, duration: 1h}}}", keys, cpus)
}

const planHead = "capacity: {vcores: 4}\nsubmissions:"

func TestReservationsPageIsTrue(t *testing.T) {
	path := filepath.Join(t.TempDir(), "plan.svg")
	allot.Run(t, "", "plan", planExample, "--svg", path).Exits(cli.ExitYes)
	clitest.CheckCode(t, clitest.Project, "docs/reservations.md", "sdk/v1/reservation/example_test.go", "sdk/v1/bridge/example_test.go")
	if clitest.ContentOf(t, path) != clitest.ContentOf(t, clitest.Project+"docs/plan.svg") {
		t.Error("docs/plan.svg is stale; run: go run ./cmd/allot plan examples/reservations.yaml --svg docs/plan.svg")
	}
}

func TestPlanJSON(t *testing.T) {
	scenario := planHead + entry(4, "deadline: 3600000, period: 2h") + entry(3, "deadline: 1970-01-01T03:00:00Z") + entry(2, "deadline: 7200000") +
		"\n- {op: shrink, capacity: {vcores: 3}}\n- {op: delete, target: 0}" + entry(3, "deadline: 3600000") + "\n  op: update\n  target: 1"
	want := `{"accepted": 3, "refused": 1, "evicted": 1, "moved": 0, "cancelled": 0, "standing": 1, "submissions": [
		{"op": "submit", "accepted": true, "gangs": [{"stage": 0, "start": 0, "end": 3600000, "count": 1}], "period_ms": 7200000, "fate": "evicted", "fate_by": 3},
		{"op": "submit", "accepted": true, "gangs": [{"stage": 0, "start": 3600000, "end": 7200000, "count": 1}], "fate": "replaced", "fate_by": 5},
		{"op": "submit", "accepted": false, "gangs": [], "reason": "no_room", "stage": 0, "resource": "cpus",
		 "detail": "stage 0: too little \"cpus\" is free within the window", "suggested_deadline": 14400000},
		{"op": "shrink", "accepted": true, "gangs": [], "changes": [{"target": 0, "evicted": true, "gangs": []}]},
		{"op": "delete", "target": 0, "accepted": false, "gangs": [], "reason": "unknown_id", "detail": "entry 0 is not booked"},
		{"op": "update", "target": 1, "accepted": true, "gangs": [{"stage": 0, "start": 0, "end": 3600000, "count": 1}]}]}`
	got := allot.Run(t, scenario, "plan", "-", "--json", "--suggest").Exits(cli.ExitYes)
	if diff := cmp.Diff(clitest.Decoded[any](clitest.Outcome{T: t, Stdout: want}), clitest.Decoded[any](got)); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
	allot.Run(t, scenario, "plan", "-", "--strict").Exits(cli.ExitNo).Prints("evicts 0", "updates 1", "evicted by 3", "replaced by 5", "3 booked, 1 refused, 1 evicted; 1 left in the plan")
}

func TestPlanReadsTheRecordingsAndItsHelp(t *testing.T) {
	for _, name := range []string{"examples", "single"} {
		f, err := os.Open(clitest.Project + "conformance/testdata/yarn/" + name + ".jsonl.gz")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = f.Close() })
		unzipped, err := gzip.NewReader(f)
		for lines := json.NewDecoder(unzipped); err == nil && lines.More(); {
			var line json.RawMessage
			err = lines.Decode(&line)
			want := len(clitest.Decoded[struct{ Submissions []struct{} }](clitest.Outcome{T: t, Stdout: string(line)}).Submissions)
			if got := len(clitest.Decoded[agenda.ReportJSON](allot.Run(t, string(line), "plan", "-", "--json").Exits(cli.ExitYes)).Submissions); got != want {
				t.Errorf("%d answers to the %d entries of %s", got, want, line)
			}
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	help := allot.Run(t, "", "plan", "--help").Stdout
	allot.Run(t, help[strings.Index(help, "  capacity:"):strings.Index(help, "Usage:")], "plan", "-").Exits(cli.ExitYes).Prints("1 booked")
}

func TestPlanRefuses(t *testing.T) {
	one := planHead + entry(1, "deadline: 3600000")
	for scenario, cause := range map[string]string{
		"submissions: []":                                      "capacity",
		"capacity: {}\nsubmissions: []":                        "no resources",
		"capacity: {memory: 1, mem: 1}\nsubmissions: []":       "given twice",
		one + "\nstep_ms: 0":                                   "positive",
		one + "\nnow_ms: 1800000000000000":                     "in milliseconds",
		one + "\npolicy: {kind: fair}":                         "policy.kind",
		one + "\npolicy: {average_pct: 140}":                   "policy.average_pct",
		one + "\n- {op: cancel}":                               `submissions[1]: unknown op "cancel"`,
		one + "\n- {op: delete, target: 1}":                    "earlier entry",
		one + "\n- {op: advance, now_ms: -1}":                  "cannot go back",
		one + "\n- {user: ana}":                                `needs the key "definition"`,
		planHead + entry(1, "dedline: 5"):                      "dedline",
		planHead + entry(1, "deadline: '2027-01-15 08:00'"):    "with its zone",
		planHead + entry(1, "deadline: 5, period: 1y"):         "like 90m",
		strings.Replace(one, "arrival: 0", "priority: 0", 1):   "needs now_ms",
		strings.Replace(one, "vCores: 1", "vCores: plenty", 1): "plenty",
	} {
		allot.Run(t, scenario, "plan", "-").Refuses("standard input", cause)
	}
	allot.Run(t, "", "plan", planExample, "--svg", t.TempDir()).Refuses()
	allot.Run(t, "", "plan", planExample, "--svg=").Refuses("--svg")
}

func TestPlanKeepsNamesAsText(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.svg")
	scenario := `capacity: {vcores: 4, "<i>\e[2J": 1}` + "\nsubmissions:" + entry(1, `deadline: 3600000, reservation-name: "<b>&\e[2J"`) + "\n  user: \"\\e]0;\""
	allot.IsSane(t, scenario, "plan", "-", "--svg", path).Exits(cli.ExitYes)
	if picture := clitest.ContentOf(t, path); xml.Unmarshal([]byte(picture), new(struct{})) != nil || strings.Contains(picture, "<b>") || strings.Contains(picture, "<i>") {
		t.Errorf("the picture is %s", picture)
	}
}

func FuzzPlan(f *testing.F) {
	f.Add(planHead + entry(4, "deadline: 3600000, period: 2h") + entry(3, "deadline: 1970-01-01T03:00:00Z") +
		"\n- {op: advance, now_ms: 9}\n- {op: shrink, capacity: {vcores: 3}}\n- {op: delete, target: 0}\npolicy: {average_pct: 60, window_ms: 4h}")
	path := filepath.Join(f.TempDir(), "x.svg")
	f.Fuzz(func(t *testing.T, text string) { allot.IsSane(t, text, "plan", "-", "--suggest", "--svg", path) })
}
