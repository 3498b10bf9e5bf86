//go:build unix

package run

import (
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/clitest"
	"github.com/allot/allot/internal/dev/zktest"
)

const (
	webTask = "name: shop\ntasks:\n- {name: web, count: 2, need: 'cpus:1; mem:64; ports:1', command: ./v1, ports: [http], rollout: {healthy_for: 0}}\n"
	dbTask  = "- {name: db, need: 'cpus:1; mem:64', command: ./db, secrets: {PASS: {value: hunter2}}, volumes: [{path: data, size: 1Gi}]}\n"
)

func startMaster(t *testing.T) (url string) {
	return startAllot(t, "master", clitest.Project+"examples/agents.yaml", "--listen", "127.0.0.1:0", "--interval", "20ms").awaitLog("http://")
}

// request returns the status and body of a reply, or zero if there is none.
func request(ctx context.Context, method, url string) (status int, body string) {
	asked, _ := http.NewRequestWithContext(ctx, method, url, nil)
	asked.Close = true
	reply, err := http.DefaultClient.Do(asked)
	if err != nil {
		return 0, ""
	}
	defer func() { _ = reply.Body.Close() }()
	data, _ := io.ReadAll(reply.Body)
	return reply.StatusCode, string(data)
}

func TestTheLifeOfAFramework(t *testing.T) {
	t.Parallel()
	master := startMaster(t)
	file, state := clitest.TempFile(t, "shop.yaml", webTask+dbTask), filepath.Join(t.TempDir(), "state")
	s := startScheduler(t, file, "--master", master, "--state", state, "--listen", "0")
	first := launchIDs(s.awaitRest(3))
	s.ask("--status").Exits(cli.ExitYes).Prints("shop is subscribed to "+master, "web-1  running", "http:3100")

	served := s.awaitLog("http://127.0.0.1")
	_, status := request(t.Context(), "GET", served+"/status")
	_, metrics := request(t.Context(), "GET", served+"/metrics")
	clitest.Outcome{T: t, Stdout: status + metrics}.Prints(`"id":"db-0"`, `allot_tasks{app="web",state="running"} 2`, "allot_subscribed 1")
	if code, _ := request(t.Context(), "POST", served+"/replace?task=db-0"); code != http.StatusNotFound {
		t.Errorf("a change on the port got %d", code)
	}

	// From another folder it would run everything twice.
	twin := startScheduler(t, file, "--master", master, "--state", filepath.Join(t.TempDir(), "state"))
	twin.awaitLog("add --adopt " + s.status().FrameworkID)

	s.reload(webTask + strings.Replace(dbTask, "path: data", "path: other", 1))
	s.awaitLog("the file is refused")
	s.ask("--status").Prints("The file was refused")
	s.reload(strings.Replace(webTask, "shop", "store", 1))
	s.awaitLog("needs a restart")

	s.reload(strings.Replace(webTask, "v1", "v2", 1) + dbTask)
	s.awaitLog("read the file again")
	second := launchIDs(s.awaitRest(3))
	if second[0] == first[0] || second[1] == first[1] || second[2] != first[2] {
		t.Errorf("a new version of web turned %v into %v", first, second)
	}

	request(t.Context(), "POST", master+"/failover")
	s.awaitLog("subscribing again")
	s.stop()
	if log := clitest.ContentOf(t, s.log); strings.Contains(log+status, "hunter2") {
		t.Errorf("the secret is in %s or %s", log, status)
	}
	s = startScheduler(t, file, "--master", master, "--state", state)
	if third := launchIDs(s.awaitRest(3)); !slices.Equal(third, second) {
		t.Errorf("two failovers turned %v into %v", second, third)
	}
}

// This scheduler runs within the test, and is found by its file alone.
func TestOrdersToARunningScheduler(t *testing.T) {
	cache, err := os.MkdirTemp("", "run") //nolint:usetesting // A test's own folder can be too long for a socket.
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(cache) })
	t.Setenv("XDG_CACHE_HOME", cache)
	t.Setenv("HOME", cache)
	file := clitest.TempFile(t, "shop.yaml", webTask+dbTask)
	args := []string{"run", file, "--master", startMaster(t), "--state", filepath.Join(t.TempDir(), "state"), "--listen", ":0", "--json"}
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan int, 1)
	go func() { ended <- cli.Run(ctx, allot, args, nil, io.Discard, io.Discard) }()
	s := &scheduler{process: &process{t: t}, file: file}

	before := s.awaitRest(3).Tasks[2]
	for _, flag := range []string{"--restart", "--replace"} {
		s.ask(flag, "db").Exits(cli.ExitYes).Prints("ing db-0")
		after := s.awaitRest(3).Tasks[2]
		if slices.Equal(after.LaunchIDs, before.LaunchIDs) {
			t.Errorf("%s left %v running", flag, before.LaunchIDs)
		}
		before = after
	}
	s.ask("--restart", "web").Refuses(`"web"`)
	s.ask("--release", "db-0").Refuses("no orphan")
	allot.Run(t, "", append(args[:6:6], "--control", file)...).Refuses("--control: ")

	must(t, os.WriteFile(file, []byte(webTask), 0o600))
	must(t, syscall.Kill(os.Getpid(), syscall.SIGHUP))
	s.awaitRest(2)
	s.ask("--status").Prints("ORPHAN OF", "data")
	s.ask("--release", "db-0", "--json").Exits(cli.ExitYes).Prints(`"done"`)
	await(t, "the orphan is gone", func() bool { return len(s.status().Orphans) == 0 })

	stop()
	if code := <-ended; code != cli.ExitYes {
		t.Errorf("it ended with %d", code)
	}
}

func TestAStandbyTakesOver(t *testing.T) {
	t.Parallel()
	flags := []string{"--state", zktest.Shared(t).Address(t), "--master", startMaster(t)}
	file := clitest.TempFile(t, "shop.yaml", webTask+dbTask)
	leader := startScheduler(t, file, flags...)
	leader.awaitRest(3)
	standby := startScheduler(t, file, flags...)
	standby.awaitLog("standing by")
	standby.ask("--replace", "db-0").Refuses("does not lead")

	// The standby is not told of the new version.
	leader.reload(strings.Replace(webTask, "v1", "v2", 1) + dbTask)
	await(t, "the leader has read it", func() bool { return strings.Count(clitest.ContentOf(t, leader.log), "read the file again") == 2 })
	before := launchIDs(leader.awaitRest(3))
	leader.stop()
	if after := launchIDs(standby.awaitRest(3)); !slices.Equal(after, before) {
		t.Errorf("%v became %v", before, after)
	}
}

func TestUninstall(t *testing.T) {
	if testing.Short() {
		t.Skip("it looks for reservations for a quarter of a minute")
	}
	t.Parallel()
	master := startMaster(t)
	file := clitest.TempFile(t, "shop.yaml", webTask+dbTask)
	flags := []string{"--master", master, "--state", filepath.Join(t.TempDir(), "state")}
	s := startScheduler(t, file, flags...)
	s.awaitRest(3)
	s.stop()
	s.ask(append(flags, "--uninstall")...).Exits(cli.ExitYes).Logs("uninstalled")
	if _, agents := request(t.Context(), "GET", master+"/slaves"); !strings.Contains(agents, "hostname") || strings.Contains(agents, "shop") {
		t.Errorf("the agents are %s", agents)
	}
}
