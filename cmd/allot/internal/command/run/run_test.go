package run

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/allot/allot/cmd/allot/internal/clitest"
	"github.com/allot/allot/cmd/allot/internal/command/master"
	"github.com/allot/allot/sdk/v1/placement"
)

var allot = clitest.With(New, master.New)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// unusedMaster returns the address of a server that nothing may be asked of.
func unusedMaster(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("the master was asked for %s", r.URL)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestBadFilesAreRefused(t *testing.T) {
	const task = "name: shop\ntasks:\n- {name: web, need: 'cpus:1', "
	for content, want := range map[string]string{
		"tasks: []":                             `the key "name" is required`,
		"name: my shop\ntasks: []":              "the role, which is by default the name",
		task + "}":                              "nothing to run",
		task + "comand: x}":                     `unknown key "comand"`,
		task + "command: x, health: {http: /}}": "port",
		task + "command: x, volumes: [{path: a/b, size: 1Gi}]}":             "a/b",
		task + "command: x, volumes: [{path: a, size: big}]}":               "line 3: tasks[0].volumes[0].size",
		task + "command: x, secrets: {PASS: hunter2}}":                      "secrets.PASS: expected {name: NAME",
		task + "command: " + strings.Repeat("x", 9000) + ", count: 100000}": "expands past the limit",
	} {
		state := filepath.Join(t.TempDir(), "state")
		refused := allot.Run(t, "", "run", clitest.TempFile(t, "shop.yaml", content), "--master", unusedMaster(t), "--state", state)
		refused.Refuses("shop.yaml: ", want)
		if strings.Contains(refused.Stderr, "hunter2") {
			t.Errorf("a secret is shown: %s", refused.Stderr)
		}
	}
}

func TestBadCommandLinesAreRefused(t *testing.T) {
	const file = clitest.Project + "examples/shop.yaml"
	allot.Run(t, "", "run", file).Refuses("--master ADDRESS", "--state")
	allot.Run(t, "", "run", "-", "--master", unusedMaster(t), "--state", "s").Refuses("cannot be standard input")
	allot.Run(t, "", "run", file, "--master", unusedMaster(t), "--state", "zk://").Refuses("--state: ")
	allot.Run(t, "", "run", file, "--restart", "a", "--uninstall").Refuses("none of the others")
	allot.Run(t, "", "run", file, "--status", "--control", filepath.Join(t.TempDir(), "none")).Refuses("found no allot run for")
}

func TestAPortAloneIsOnLoopback(t *testing.T) {
	for address, want := range map[string]string{"9090": "127.0.0.1:9090", ":9090": "127.0.0.1:9090", "0.0.0.0:1": "0.0.0.0:1", "[::1]:1": "[::1]:1"} {
		if got := withHost(address); got != want {
			t.Errorf("%s: got %s, want %s", address, got, want)
		}
	}
}

func TestNamesStayTextInMetrics(t *testing.T) {
	const app = "a\"} 1\n\\"
	status := report{
		Tasks:    []taskReport{{App: app, State: placement.StateRunning, Health: placement.HealthBad, Failures: 2}, {App: app, Failures: 1}},
		Rollouts: []rolloutReport{{App: app, State: placement.RolloutStopped}},
	}
	clitest.Outcome{T: t, Stdout: string(status.metrics())}.Prints(
		`allot_tasks{app="a\"} 1\n\\",state="running"} 1`+"\n",
		`allot_tasks_unhealthy{app="a\"} 1\n\\"} 1`+"\n",
		`allot_task_failures{app="a\"} 1\n\\"} 3`+"\n",
		`allot_rollout_halted{app="a\"} 1\n\\"} 1`+"\n",
	)
}
