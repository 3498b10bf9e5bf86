package usage

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/clitest"
	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/sdk/v1/cluster"
)

// outline gives the figures of a report in a few lines, with <nil> for null.
func outline(r cluster.Usage) []string {
	lines := []string{fmt.Sprintf("%s of %d+%d: total %v | used %v | free %v | tasks %v",
		r.Kind, r.Agents, r.RecoveredAgents, r.Total, r.Used, r.Free, r.LiveTasks)}
	for _, role := range r.ByRole {
		line := fmt.Sprintf("%s: used %v | reserved %v | of which free %v", role.Name, role.Used, role.Reserved, role.ReservedFree)
		if q := role.Quota; q != nil {
			line += fmt.Sprintf(" | quota %v to %v | consumed %v | free %v", q.Guarantee, q.Limit, q.Consumed, q.Free)
		}
		lines = append(lines, line)
	}
	return lines
}

func usageOf(t *testing.T, stdin string) cluster.Usage {
	t.Helper()
	return clitest.Decoded[cluster.Usage](allot.Run(t, stdin, "usage", "-", "--json").Exits(cli.ExitYes))
}

func TestUsageReadsEveryShape(t *testing.T) {
	for path, want := range map[string][]string{
		clitest.Project + "examples/state.json": {
			"master_state of 2+0: total cpus:24; disk:300000; mem:98304; ports:2002 | used cpus:14; disk:60000; mem:55296; ports:6" +
				" | free cpus:10; disk:240000; mem:43008; ports:1996 | tasks cpus:14; disk:60000; mem:55296; ports:6",
			"db: used cpus:4; disk:50000; mem:16384; ports:1 | reserved cpus:4; disk:50000; mem:16384 | of which free <nil>",
			"web: used cpus:10; disk:10000; mem:38912; ports:5 | reserved {} | of which free <nil>",
		},
		"testdata/dumps/old-state.json": {
			"master_state of 2+0: total cpus:4; mem:200; ports:40 | used <nil> | free <nil> | tasks cpus:0.3; ports:1",
			"*: used <nil> | reserved <nil> | of which free <nil>",
		},
		"testdata/dumps/multi-role-state.json": {
			"master_state of 2+0: total cpus:9; cpus_revocable:2; zones:2 | used cpus:3.5 | free cpus:5.5; cpus_revocable:2; zones:2 | tasks cpus:3",
			"a: used cpus:1 | reserved <nil> | of which free <nil>",
			"b: used cpus:2.5 | reserved <nil> | of which free <nil>",
		},
		"testdata/dumps/summary.json": {"master_state of 1+0: total cpus:4 | used cpus:1 | free cpus:3 | tasks <nil>"},
		"testdata/dumps/slaves.json": {
			"agents of 1+1: total cpus:4 | used cpus:1.5 | free cpus:2.5 | tasks <nil>",
			"db: used {} | reserved cpus:3 | of which free cpus:2",
			"db/eu: used cpus:1 | reserved {} | of which free {}",
			"web: used cpus:0.5 | reserved {} | of which free {}",
		},
		"testdata/dumps/agent-state.json": {
			"agent_state of 1+0: total cpus:4; mem:100 | used cpus:1.1; mem:32 | free cpus:2.9; mem:68 | tasks <nil>",
			"db: used cpus:1.1; mem:32 | reserved cpus:2 | of which free cpus:0.9",
		},
		"testdata/dumps/get-state.json": {
			"master_state of 2+0: total cpus:5; cpus_revocable:3; disk:64; ports:22 | used cpus:1; disk:64" +
				" | free cpus:4; cpus_revocable:3; ports:22 | tasks cpus:1",
			"db: used cpus:1; disk:64 | reserved cpus:2; disk:64; ports:4 | of which free cpus:1; ports:4",
			"db/eu: used disk:64 | reserved {} | of which free {}",
		},
		"testdata/dumps/get-state-canonical.json": {
			"master_state of 1+0: total ports:10 | used ports:2 | free ports:8 | tasks <nil>",
			"*: used ports:2 | reserved {} | of which free {}",
		},
		"testdata/dumps/roles.json": {
			"roles of 0+0: total <nil> | used <nil> | free <nil> | tasks <nil>",
			"*: used {} | reserved <nil> | of which free <nil>",
			"web: used cpus:2 | reserved mem:5 | of which free <nil> | quota cpus:1 to cpus:8; gpus:0 | consumed cpus:2; mem:5 | free cpus:6; gpus:0",
		},
		"testdata/dumps/get-roles.json": {
			"roles of 0+0: total <nil> | used <nil> | free <nil> | tasks <nil>",
			"db: used cpus:0.5 | reserved <nil> | of which free <nil>",
		},
		"testdata/dumps/get-quota.json": {
			"quota of 0+0: total <nil> | used <nil> | free <nil> | tasks <nil>",
			"db: used <nil> | reserved <nil> | of which free <nil> | quota cpus:1 to cpus:4 | consumed <nil> | free <nil>",
			"old: used <nil> | reserved <nil> | of which free <nil> | quota mem:7 to {} | consumed <nil> | free <nil>",
		},
	} {
		t.Run(filepath.Base(path), func(t *testing.T) {
			got := usageOf(t, clitest.ContentOf(t, path))
			if diff := cmp.Diff(want, outline(got)); diff != "" || len(got.Warnings) > 0 {
				t.Errorf("(-want +got)\n%swarnings: %q", diff, got.Warnings)
			}
		})
	}
}

const snapshot = `{"type":"SUBSCRIBED","subscribed":{"get_state":{"get_agents":{"agents":[{"agent_info":{"hostname":"h"},` +
	`"total_resources":[{"name":"cpus","type":"SCALAR","scalar":{"value":4}}]}]}}}}`

func TestUsageReadsAStreamToItsEnd(t *testing.T) {
	const beat = `{"type":"HEARTBEAT"}`
	later := strings.Replace(snapshot, "4", "9", 1)
	record := func(text string) string { return fmt.Sprintf("%d\n%s", len(text), text) }
	for name, stream := range map[string]string{
		"lines":     snapshot + "\r\n\r\n" + beat + "\r\n" + later + "\r\n",
		"RecordIO":  record(snapshot) + record(beat) + record(later) + "20\n",
		"array":     "[" + snapshot + "," + beat + "," + later + "]",
		"late":      beat + snapshot + later,
		"cut short": snapshot + beat + later + `{"type":"TASK_ADD`,
	} {
		r := usageOf(t, stream)
		if r.Kind != "event_stream" || r.EventsLeft != 0 || r.Total.String() != "cpus:9" || (len(r.Warnings) > 0) != (name == "cut short") {
			t.Errorf("%s: %d events left of %q; %q", name, r.EventsLeft, outline(r), r.Warnings)
		}
	}
	allot.Run(t, snapshot+`{"type":"NEWER"}`, "usage", "-").Prints("1 event of unknown type not applied\n")
}

func TestUsageWarnsAndCountsEveryRow(t *testing.T) {
	const text = `{"slaves": [
		{"id": "S0", "resources": {"cpus": 4}, "used_resources": {"cpus": 5}, "unreserved_resources": {"cpus": 3}},
		{"id": "S0", "resources": {"cpus": 4}, "used_resources": {"cpus": 1}}]}`
	allot.Run(t, text, "usage", "-").Exits(cli.ExitYes).Prints("over").Logs(
		"agent S0: its total differs from reserved plus unreserved (cpus 4 against 3)",
		"agent S0 uses cpus:1 more than its total", "agent S0 is listed again")
	if r := usageOf(t, text); r.Total.String() != "cpus:8" || r.Free.String() != "cpus:3" {
		t.Errorf("got %q", outline(r))
	}

	r := usageOf(t, `[{"hostname": "a", "resources": {"cpus": 1}, "used_resources": {}}, {"hostname": "b"}]`)
	if r.Used != nil || r.ByAgent[0].Used == nil || len(r.Warnings) != 2 {
		t.Errorf("got %q and %q", outline(r), r.Warnings)
	}
	r = usageOf(t, `{"slaves": [`+strings.Repeat(`{"id": "S0", "resources": {}},`, 30)+`{"resources": {}}]}`)
	if len(r.Warnings) != 21 || r.Warnings[20] != "and 9 more" {
		t.Errorf("got %q", r.Warnings)
	}
	if r := usageOf(t, `{"slaves": []}`); r.Used == nil || !r.Used.IsEmpty() {
		t.Errorf("no agents use %v", r.Used)
	}
}

func TestUsageGivesTotalsDespiteFaultsElsewhere(t *testing.T) {
	r := usageOf(t, `{"frameworks": [{"role": "a", "used_resources": {"cpus": 1}, "tasks": 3}], "slaves": [
		{"resources": {"cpus": 1}, "reserved_resources": {"db": {"cpus": 1}}},
		{"resources": {"cpus": 2}, "reserved_resources": {"cpus": 0}},
		{"reserved_resources": {"db": {"cpus": 3}}, "unreserved_resources": {"cpus": 1}}]}`)
	if r.Total.String() != "cpus:7" || r.ByRole[1].Reserved.String() != "cpus:4" || len(r.Warnings) != 2 ||
		!strings.Contains(r.Warnings[0], "slaves[1].reserved_resources.cpus") || !strings.Contains(r.Warnings[1], "frameworks[0].tasks") {
		t.Errorf("got %q and %q", outline(r), r.Warnings)
	}
}

func TestUsageTables(t *testing.T) {
	table := func(name string, flags ...string) clitest.Outcome {
		return allot.Run(t, "", append([]string{"usage", "testdata/dumps/" + name + ".json"}, flags...)...).Exits(cli.ExitYes)
	}
	table("old-state").Prints("does not say what is used", "cpus          4     ?     ?         0.3  ██░")
	table("multi-role-state").Prints("OFFERED", "inactive")
	table("slaves").Prints("1 agent; 1 recovered agent not counted", "OF WHICH FREE")
	table("roles").Prints(
		"web       cpus              1          8         2          6  █████░░░░░░░░░░░░░░░  25%\n",
		"          mem               0  unlimited         5  unlimited\n",
		"          gpus              0          0         0          0\n")
	for by, want := range map[string]string{"all": "AGENT ROLE", "agent": "AGENT ", "role": " ROLE", "none": " "} {
		text := table("slaves", "--by", by).Stdout
		if got := output.Only(strings.Contains(text, "AGENT"), "AGENT") + " " + output.Only(strings.Contains(text, "ROLE"), "ROLE"); got != want {
			t.Errorf("--by %s shows %q", by, got)
		}
	}
	allot.Run(t, `{"slaves": [{"hostname": "a\u001b[2J\nb", "resources": {"c\u202e": 1}}]}`, "usage", "-").Prints(`a\x1b[2J\nb  c\u202e`)
}

func TestUsageRefusals(t *testing.T) {
	for text, want := range map[string]string{
		``:                                 "standard input: expected JSON, found nothing",
		`<html>`:                           `line 1, column 1: expected JSON, found "<html>"`,
		`{"slaves": [`:                     "the JSON is cut short",
		`{"a": 1, "b": 2}`:                 `found an object with the keys "a", "b"; expected a master's /state`,
		`[1]`:                              "found an array that starts with the number 1; expected",
		`{"type": "GET_TASKS"}`:            `found an object of type "GET_TASKS"; expected`,
		`{"type": "OFFERS", "offers": []}`: "for 'allot fit'",
		`[{"name": "a", "type": "SET"}]`:   "for 'allot calc @FILE'",
		`{"get_state": {"get_tasks": {}}}`: "without get_agents",
		`{"slaves": []} {"slaves": []}`:    "column 16: expected the end of the file",
		`{"slaves": 3}`:                    "slaves: expected an array, found the number 3",
		`{"slaves": [null]}`:               "slaves[0]: expected an agent, found null",
		`{"slaves": [{}]}`:                 `slaves[0]: expected an agent with "resources"`,
		`{"slaves": [], "slaves": []}`:     "slaves: the key is given twice",
		`{"roles": [{"name": "a", "resources": [null]}]}`: "roles[0].resources[0]: expected a resource, found null",
		`{"roles": ["a"]}`:                      `roles[0]: expected a role with a "name"`,
		`{"agents":[{"total_resources":[{}]}]}`: `agents[0].total_resources[0]: Resource lacks the required field "name"`,

		"{\"slaves\": [{\"resources\": {}},\n{\"resources\": {\"cpus\": -1}}]}": "line 2, column 24: slaves[1].resources.cpus: the number -1 is negative",
		`{"slaves": [{"resources": {"ports": "[9-1]"}}]}`:                       `slaves[0].resources.ports: "[9-1]": range begins at 9`,
		`{"slaves": [{"resources": {"ports": "[1-2];n:[5-6]"}}]}`:               "slaves[0].resources.ports",
		`{"slaves": [{"resources": "cpus:1"}]}`:                                 "expected amounts such as",
	} {
		allot.Run(t, text, "usage", "-").Refuses(want)
	}
	allot.Run(t, "", "usage", "no-such.json").Refuses("allot usage: no-such.json: ")
	allot.Run(t, `{"slaves": [{"resources": {}}]}`, "usage", "-", "--by", "rack").Refuses("expected one of all, agent, role, framework, none")
}
