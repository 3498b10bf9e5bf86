package cluster_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/allot/allot/generator/internal/template/cluster"
)

func TestDumpKinds(t *testing.T) {
	for text, want := range map[string]cluster.Kind{
		stateDump: cluster.MasterState, agentsReply(): cluster.AgentList, quotaDump: cluster.QuotaList,
		weightsDump: cluster.WeightList, scheduleDump: cluster.Schedule, `{}`: cluster.Empty, `[]`: cluster.Empty,
		`{"roles": [{"name": "a"}]}`:                         cluster.RoleList,
		`{"flags": {"filter_gpu_resources": "false"}}`:       cluster.Settings,
		`{"get_flags": {"flags": [{"name": "a"}]}}`:          cluster.Settings,
		`{"master/uptime_secs": 3}`:                          cluster.Metrics,
		`{"frameworks": [{"id": "F", "name": "f"}]}`:         cluster.FrameworkList,
		`{"hostname": "h", "resources": {"cpus": 1}}`:        cluster.AgentState,
		`[{"type": "master"}, {"id": "S", "resources": {}}]`: cluster.AgentList,

		`{"subscribed": {"get_state": {"get_agents": {}}}} {"type": "HEARTBEAT"}`: cluster.EventStream,
	} {
		if got := parse(t, text)[0].Kind(); got != want {
			t.Errorf("%.60s is of the kind %q, want %q", text, got, want)
		}
	}
}

func TestDumpFaultsSayWhere(t *testing.T) {
	for text, want := range map[string]string{
		`{"slaves": [{"resources": {"cpus": -1}}]}`:       "slaves[0].resources.cpus: the number -1 is negative",
		`{"slaves": [{"resources": {"ports": "[9-1]"}}]}`: "range begins at 9",
		`{"agents": [{"total_resources": [3]}]}`:          "expected a resource",
		`{"windows": [{}]}`:                               `windows[0]: expected a window with an "unavailability"`,
		`[{"role": "a", "weight": "x"}]`:                  "expected a number",
		`{"infos": [{}]}`:                                 `expected a quota with a "role"`,
		`{"slaves": [`:                                    "cut short",
	} {
		_, err := cluster.Read([]byte(stateDump), []byte(text))
		mentions(t, err, "dump 2: ", want)
	}
	if _, err := cluster.ParseDump([]byte(`{"a": 1}`)); !errors.Is(err, cluster.ErrNotDump) {
		t.Errorf("got %v", err)
	}
	if _, err := cluster.New(nil, parse(t, quotaDump)[0]); !errors.Is(err, cluster.ErrNoAgents) {
		t.Errorf("got %v", err)
	}
}

func TestDumpsCombineInAnyOrder(t *testing.T) {
	for _, c := range []*cluster.Cluster{
		read(t, stateDump, agentsReply(), quotaDump, weightsDump, scheduleDump),
		read(t, scheduleDump, weightsDump, quotaDump, agentsReply(), stateDump),
	} {
		a1, _ := c.Agent("a1")
		is(t, a1.Free().ReservedTo("db").Quantities(), "cpus:1")
		is(t, cluster.Window(a1.Unavailability), "from 2027-03-01 00:00 to 2027-03-01 02:00 UTC")
		is(t, []any{len(a1.Tasks), a1.Domain.Zone, a1.ReservationsInUseUnknown, c.Agents[2].Status}, "[1 a false drained]")
		is(t, []any{c.Role("eng").Weight, c.Role("eng").Limits, c.Role("other").Weight}, "[2 cpus:4 1]")
		is(t, []any{c.Options.Minimum, c.Options.FairnessExclude, c.Domain.Region}, "[[cpus:0.5 mem:64] [gpus] east]")
		is(t, c.GapsAbout(cluster.TopicReservations, cluster.TopicQuota, cluster.TopicWeights, cluster.TopicMaintenance), "[]")
		is(t, c.Warnings, "[]")
	}
}

func TestWhatIsNotSaidIsAGap(t *testing.T) {
	mentions(t, read(t, stateDump).Gaps, "which reservations are in use on 1 agent", "whether any role has quota", "what maintenance is planned")
	silent := read(t, `{"slaves": [{"id": "S", "resources": {"cpus": 4}}]}`)
	mentions(t, silent.Gaps, "what is used on 1 agent, so nothing there counts as free", "what is reserved on 1 agent")
	is(t, must(silent.FreeOffers("")), "[]")
}

func TestDisagreementsAreWarnings(t *testing.T) {
	later := strings.Replace(stateDump, `"used_resources": {"cpus": 2.5, "mem": 200},`+"\n", `"used_resources": {"cpus": 9},`, 1)
	c := read(t, stateDump, later, weightsDump, `[{"role": "eng", "weight": 3}]`, strings.Replace(scheduleDump, "A1", "gone", 1))
	mentions(t, c.Warnings, "disagree about agent S2", "S2 uses cpus:1 more than its total", "the weight of eng", `machine "gone 10.0.0.1"`)
}

func TestOldQuotaIsAlsoALimit(t *testing.T) {
	cpus := string(asJSON("cpus:14", ""))
	for text, want := range map[string]string{
		`{"infos": [{"role": "a", "guarantee": ` + cpus + `}]}`:                                                           "cpus:14",
		`{"infos": [{"role": "a", "guarantee": ` + cpus + `}], "configs": [{"role": "a", "guarantees": {"cpus": 14}}]}`:   "{}",
		`{"infos": [{"configs": [{"role": "a", "limits": {"cpus": {"value": 17}}}]}]}`:                                    "cpus:17",
		`{"roles": [{"name": "a", "quota": {"guarantee": {"cpus": 14, "gpus": 0}}}]}`:                                     "cpus:14",
		`{"roles": [{"name": "a", "quota": {"guarantee": {"cpus": 14}, "limit": {"gpus": 0}, "consumed": {"cpus": 1}}}]}`: "gpus:0",
	} {
		is(t, read(t, stateDump, text).Role("a").Limits, want)
	}
}

func TestAnAgentsOwnStateSaysWhichReservationsAreUsed(t *testing.T) {
	c := read(t, `{"id": "S", "hostname": "h", "resources": {"cpus": 8}, "reserved_resources": {"db": {"cpus": 4}}, "unreserved_resources": {"cpus": 4},
		"reserved_resources_allocated": {"db": {"cpus": 1}}, "unreserved_resources_allocated": {"cpus": 2},
		"frameworks": [{"id": "F", "name": "f", "role": "db", "executors": [{"id": "e", "resources": {"cpus": 3}}]}]}`)
	is(t, must(c.FreeOffers(""))[0].Resources().Quantities(), "cpus:2")
	is(t, must(c.FreeOffers("db"))[0].Resources().Quantities(), "cpus:5")
}

func TestReadFilesAsPeopleSaveThem(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state.json")
	if err := os.WriteFile(path, []byte("\ufeff\r\n"+strings.ReplaceAll(stateDump, "\n", "\r\n")+"\r\n\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	is(t, must(cluster.ReadFiles(path)).Agents[0].Free(), fmt.Sprint(read(t, stateDump).Agents[0].Free()))
	if _, err := cluster.ReadFiles(path + "x"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
