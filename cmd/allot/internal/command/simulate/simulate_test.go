package simulate

import (
	"encoding/xml"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/clitest"
	"github.com/allot/allot/sdk/v1/cluster"
)

const drfExample = clitest.Project + "examples/drf.yaml"

// simulated runs a scenario, and returns the likes of "5 settled: A 3/0 short",
// with each framework's running and finished tasks and the rules that it waits on.
func simulated(t *testing.T, scenario string) string {
	t.Helper()
	r := clitest.Decoded[cluster.Report](allot.Run(t, scenario, "simulate", "-", "--json").Exits(cli.ExitYes))
	var parts []string
	for _, f := range r.Frameworks {
		part := fmt.Sprintf("%s %d/%d", f.Name, f.Running, f.Finished)
		for _, reason := range f.Reasons {
			part += " " + string(reason.Rule)
		}
		parts = append(parts, part)
	}
	return fmt.Sprintf("%d %s: %s", r.Rounds, map[bool]string{true: "settled", false: "stopped"}[r.Settled], strings.Join(parts, ", "))
}

func TestSimulateGivesThePapersAnswer(t *testing.T) {
	r := clitest.Decoded[cluster.Report](allot.Run(t, "", "simulate", drfExample, "--json").Exits(cli.ExitYes))
	for i, want := range []int{3, 2} {
		if f := r.Frameworks[i]; f.Running != want || f.Share != 2.0/3 || f.Waiting != nil {
			t.Errorf("got %+v, want %d tasks and two thirds", f, want)
		}
	}
	if got := fmt.Sprint(r.Used, " + ", r.Free); got != "cpus:9; mem:14336 + mem:4096" {
		t.Errorf("used + free is %s", got)
	}
}

func TestSimulatePictureIsFresh(t *testing.T) {
	path := filepath.Join(t.TempDir(), "drf.svg")
	allot.Run(t, "", "simulate", drfExample, "--svg", path).Exits(cli.ExitYes)
	if clitest.ContentOf(t, path) != clitest.ContentOf(t, clitest.Project+"docs/drf.svg") {
		t.Error("docs/drf.svg is stale; run: go run ./cmd/allot simulate examples/drf.yaml --svg docs/drf.svg")
	}
}

func TestAllocatorPageIsTrue(t *testing.T) {
	clitest.CheckCode(t, clitest.Project, "docs/allocator.md", "sdk/v1/allocator/example_test.go")
}

func TestSimulateOutcomes(t *testing.T) {
	const (
		twelve = "agents: [{resources: cpus:12}]\n"
		pair   = "frameworks: [{name: A, role: a, task: cpus:1}, {name: B, role: b, task: cpus:1}]\n"
		uneven = "agents: [{count: 20, resources: cpus:12}]\nframeworks: [{name: A, task: cpus:1}, {name: B, task: cpus:3}]\n"
		gpus   = "agents: [{resources: cpus:4;gpus:2}]\nframeworks: [{name: A, task: cpus:1;gpus:1}, {name: B, task: cpus:1"
	)
	for _, c := range []struct{ name, scenario, want string }{
		{"weights", twelve + pair + "roles: [{name: a, weight: 2}]", "12 settled: A 8/0 nothing-free, B 4/0 nothing-free"},
		{"a guarantee", twelve + pair + "roles: [{name: b, guarantees: cpus:10}]", "12 settled: A 2/0 nothing-free, B 10/0 nothing-free"},
		{"a limit", twelve + pair + "roles: [{name: a, limits: {cpus: 2}}]", "10 settled: A 2/0 limit, B 10/0 nothing-free"},
		{"headroom", twelve + pair + "roles: [{name: c, guarantees: cpus:4}]", "8 settled: A 4/0 headroom, B 4/0 headroom"},
		{"a reservation", "agents: [{resources: cpus(c):4;cpus:2}]\n" + pair, "2 settled: A 1/0 reserved, B 1/0 reserved"},
		{"tasks run out", twelve + "frameworks: [{name: A, count: 2, task: cpus:1, tasks: 3}, {name: B, task: cpus:1, tasks: 0}]", "6 settled: A-1 3/0, A-2 3/0, B 0/0"},
		{"a greedy framework", twelve + "frameworks: [{name: A, task: cpus:1, tasks_per_offer: 11}, {name: B, task: cpus:1}]", "2 settled: A 11/0 nothing-free, B 1/0 nothing-free"},
		{"a late start", twelve + "frameworks: [{name: A, task: cpus:4}, {name: B, task: cpus:4, start: 90}]", "90 settled: A 3/0 nothing-free, B 0/0 nothing-free"},
		{"tasks end", twelve + "frameworks: [{name: A, task: cpus:12, tasks: 3, duration: 10}]", "31 settled: A 0/3"},
		{"few rounds", twelve + "rounds: 2\nframeworks: [{name: A, task: cpus:1}, {name: B, task: cpus:1, start: 5}]", "2 stopped: A 2/0 eligible, B 0/0 not-started"},
		{"just enough rounds", twelve + "rounds: 2\nframeworks: [{name: A, task: cpus:1, tasks: 2}]", "2 settled: A 2/0"},
		{"one port", "agents: [{count: 2, resources: 'cpus:4;ports:[80-81]'}]\nframeworks: [{name: A, task: 'cpus:1;ports:[80-80]'}]", "2 settled: A 2/0 no-fit"},
		{"gpus are kept", gpus + "}]", "2 settled: A 2/0 short, B 0/0 capability"},
		{"gpus are shared", gpus + ", capabilities: [GPU_RESOURCES]}]", "4 settled: A 2/0 nothing-free, B 2/0 nothing-free"},
		{"shares even out to within a task", uneven, "10 settled: A 123/0 nothing-free, B 39/0 nothing-free"},
	} {
		if got := simulated(t, c.scenario); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
	if one, all := simulated(t, uneven), simulated(t, uneven+"all_at_once: true"); one == all {
		t.Errorf("all_at_once made no difference to %s", one)
	}
}

func TestSimulateExcludesNames(t *testing.T) {
	scenario := "agents: [{resources: cpus:4;mem:8}]\nframeworks: [{name: A, task: cpus:1;mem:8}]\nfairness_exclude: [mem]"
	allot.Run(t, scenario, "simulate", "-").Prints("25.0%")
}

func TestSimulateRepeatsWithASeed(t *testing.T) {
	scenario := "agents: [{count: 9, resources: cpus:1}, {count: 9, resources: cpus:4}]\nframeworks: [{name: A, task: cpus:1}, {name: B, task: cpus:3}]\nrounds: 1\nseed: "
	seen := map[string]bool{}
	for seed := range 8 {
		first := simulated(t, fmt.Sprint(scenario, seed))
		if seen[first] = true; first != simulated(t, fmt.Sprint(scenario, seed)) {
			t.Errorf("seed %d gave two outcomes", seed)
		}
	}
	if len(seen) == 1 {
		t.Error("every seed gave the same outcome")
	}
}

func TestSimulateReadsEverySpelling(t *testing.T) {
	want := allot.Run(t, "", "simulate", drfExample).Stdout
	for _, scenario := range []string{
		"\ufeff" + strings.ReplaceAll(clitest.ContentOf(t, drfExample), "\n", "\r\n\r\n"),
		"agents:\n- resources: {cpus: 9, mem: 18432}\nframeworks:\n- {name: A, task: {cpus: 1, mem: '4096'}}\n- {name: B, task: {mem: 1024, cpus: 3.0}}",
		`{"agents": [{"resources": [{"name": "cpus", "type": "SCALAR", "scalar": {"value": 9}}, {"name": "mem", "type": "SCALAR", "scalar": {"value": 18432}}]}],
		  "frameworks": [{"name": "A", "task": "cpus:1;mem:4096"}, {"name": "B", "task": {"cpus": 3, "mem": 1024}}]}`,
	} {
		if diff := cmp.Diff(want, allot.Run(t, scenario, "simulate", "-").Exits(cli.ExitYes).Stdout); diff != "" {
			t.Errorf("%s (-want +got)\n%s", scenario, diff)
		}
	}
	// The sample in the help, too.
	help := allot.Run(t, "", "simulate", "--help").Stdout
	allot.Run(t, help[strings.Index(help, "  agents:"):strings.Index(help, "Usage:")], "simulate", "-").Exits(cli.ExitYes).Prints("shop")
}

func TestSimulateRefuses(t *testing.T) {
	const agents, frameworks = "agents: [{resources: 'cpus:1;ports:[1-2]'}]\n", "frameworks: [{name: A, task: cpus:1}]\n"
	for scenario, cause := range map[string]string{
		agents:                      "frameworks",
		"agents: []\n" + frameworks: "no agents",
		"agents: [{resources: ''}]\n" + frameworks:                             "agents[0]: it has no resources",
		"agents: [{resources: cpus:x}]\n" + frameworks:                         "line 1",
		"agents: [{resources: {cpus:1}}]\n" + frameworks:                       "space after a colon",
		"agents: [{resources: 4}]\n" + frameworks:                              "such as cpus:2",
		"agents: [{name: big, resources: m:2e12}]\n" + frameworks:              `agent "big": 2000000000000`,
		"agents: [{count: -1, resources: a:1}]\n" + frameworks:                 "count is -1",
		"agents: [&a {count: 200000, resources: a:1}, *a]\n" + frameworks:      "limit of 200000 agents",
		agents + frameworks + "rounds: 0":                                      "rounds is 0",
		agents + frameworks + "roles: [{name: a, weight: 0}]":                  "roles[0] (a): the weight 0",
		agents + frameworks + "roles: [{name: a}, {name: a}]":                  "listed twice",
		agents + frameworks + "roles: [{name: a/b, limits: cpus:1}]":           "top-level",
		agents + frameworks + "roles: [{name: a, wieght: 2}]":                  "wieght",
		agents + "frameworks: [{name: A, task: cpus:0}]":                       "asks for nothing",
		agents + "frameworks: [{name: A, task: ports:1.5}]":                    "the task of A",
		agents + "frameworks: [{name: A, task: 'disk(volume: v)'}]":            "volume",
		agents + "frameworks: [{name: A, task: a:1, role: a b}]":               "white space",
		agents + "frameworks: [{name: A, task: a:1, duration: 1}]":             "never run out",
		agents + "frameworks: [{name: A, task: a:1, tasks_per_offer: 0}]":      "tasks_per_offer is 0",
		agents + "frameworks: [{name: A, task: a:1, capabilities: [GPU]}]":     `"GPU" is not a capability`,
		agents + "frameworks: [{name: A, task: a:1}, {name: A, task: cpus:1}]": `frameworks[1] (A): another framework is named "A"`,
	} {
		allot.Run(t, scenario, "simulate", "-").Refuses("standard input", cause)
	}
	allot.Run(t, "", "simulate", drfExample, "--svg", t.TempDir()).Refuses()
	allot.Run(t, "", "simulate", drfExample, "--svg=").Refuses("--svg")
}

func TestSimulateWarns(t *testing.T) {
	scenario := "agents: [{resources: cpus:1}]\nroles: [{name: wbe}, {name: a, limits: cpus:0}]\nframeworks: [{name: A, role: a/x, task: cpu:1}]\nfairness_exclude: [gpu]"
	allot.Run(t, scenario, "simulate", "-").Exits(cli.ExitYes).Logs(`no framework is in the role "wbe"`, `the quota of "a" neither`, `no agent has "cpu"`, `no agent has "gpu"`)
}

func TestSimulateKeepsNamesAsText(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.svg")
	scenario := `{"agents": [{"resources": "cpus:9"}], "frameworks": [{"name": "<b>&\u001b[2J", "task": "cpus:1"}]}`
	allot.IsSane(t, scenario, "simulate", "-", "--svg", path).Exits(cli.ExitYes)
	if picture := clitest.ContentOf(t, path); xml.Unmarshal([]byte(picture), new(struct{})) != nil || strings.Contains(picture, "<b>") {
		t.Errorf("the picture is %s", picture)
	}
}

func TestSimulateDrawsRolesForManyFrameworks(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.svg")
	scenario := "agents: [{resources: cpus:24}]\nframeworks: [{name: A, role: red, count: 6, task: cpus:1}, {name: B, role: blue, count: 6, task: cpus:1}]"
	allot.Run(t, scenario, "simulate", "-", "--svg", path).Exits(cli.ExitYes).Prints("A-1 to B-6")
	if picture := clitest.ContentOf(t, path); !strings.Contains(picture, ">blue<") || strings.Contains(picture, "A-1") {
		t.Errorf("the picture is %s", picture)
	}
}

func FuzzSimulate(f *testing.F) {
	f.Add("agents: [{count: 2, resources: {cpus: 4, ports: '[1-3]', 'mem(a)': 9}}]\nroles: [{name: a, weight: 2, guarantees: cpus:1, limits: {cpus: 3}}]\n" +
		"frameworks: [{name: A, role: a, task: cpus:1;ports:1, tasks: 5, duration: 2, start: 2}, {name: B, count: 2, task: {cpus: 0.5}, tasks_per_offer: 2}]\nseed: 1\nall_at_once: true")
	f.Add(`{"agents": [{"resources": "disk[MOUNT:/a]:9;cpus{REV}:2;z:{a,b}"}], "frameworks": [{"name": "A", "task": "disk[MOUNT]:1;cpus{REV}:1;z:{a}"}], "rounds": 3}`)
	large := regexp.MustCompile(`\d[\d_]{2}|\d\.?[eExXoO]|\*`)
	f.Fuzz(func(t *testing.T, text string) {
		if large.MatchString(text) {
			t.Skip("it might take long")
		}
		allot.IsSane(t, text, "simulate", "-")
	})
}
