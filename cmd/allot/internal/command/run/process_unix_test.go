//go:build unix

package run

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/clitest"
	"github.com/allot/allot/internal/dev/zktest"
	"github.com/allot/allot/sdk/v1/placement"
)

// partVariable has the test binary play a part: the program, or a task's server.
const partVariable = "ALLOT_TEST_PART"

func TestMain(m *testing.M) {
	switch os.Getenv(partVariable) {
	case "allot":
		os.Exit(allot.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	case "server":
		serveText(os.Args[1], os.Args[2])
	}
	defer zktest.Stop()
	m.Run()
}

// A process is a program that a test has started. It is killed when the test ends.
type process struct {
	t     *testing.T
	cmd   *exec.Cmd
	log   string
	ended chan struct{}
}

func startProcess(t *testing.T, env []string, name string, args ...string) *process {
	t.Helper()
	p := &process{t: t, cmd: exec.Command(name, args...), log: filepath.Join(t.TempDir(), "log"), ended: make(chan struct{})}
	log, err := os.Create(p.log)
	must(t, err)
	defer func() { _ = log.Close() }()
	p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = env, log, log
	must(t, p.cmd.Start())
	go func() {
		defer close(p.ended)
		_ = p.cmd.Wait() // The state has the outcome.
	}()
	t.Cleanup(func() {
		p.kill()
		if text := clitest.ContentOf(t, p.log); t.Failed() {
			t.Logf("%s %v:\n%s", filepath.Base(name), args, text[max(0, len(text)-3000):])
		}
	})
	return p
}

func startAllot(t *testing.T, args ...string) *process {
	return startProcess(t, append(os.Environ(), partVariable+"=allot"), os.Args[0], args...)
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // It may have ended.
	<-p.ended
}

func (p *process) signal(signal syscall.Signal) { must(p.t, p.cmd.Process.Signal(signal)) }

// awaitLog waits for some text, and returns the first line that has it.
func (p *process) awaitLog(text string) (line string) {
	p.t.Helper()
	await(p.t, "the log has "+text, func() bool {
		for line = range strings.Lines(clitest.ContentOf(p.t, p.log)) {
			if strings.Contains(line, text) && strings.HasSuffix(line, "\n") {
				return true
			}
		}
		return false
	})
	return strings.TrimSpace(line)
}

// stop asks the process to end, and wants it to end well.
func (p *process) stop() {
	p.t.Helper()
	p.signal(syscall.SIGTERM)
	<-p.ended
	if !p.cmd.ProcessState.Success() {
		p.t.Fatalf("it ended with %v", p.cmd.ProcessState)
	}
}

// await waits for a condition. Its limit only keeps a broken test from hanging.
func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

// A scheduler is a process of allot run, with a control socket of its own.
type scheduler struct {
	*process
	file, socket string
}

func startScheduler(t *testing.T, file string, flags ...string) *scheduler {
	// The path of a test's own folder can be too long for a socket.
	folder, err := os.MkdirTemp("", "run") //nolint:usetesting // See above.
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	socket := filepath.Join(folder, "socket")
	return &scheduler{startAllot(t, append([]string{"run", file, "--control", socket}, flags...)...), file, socket}
}

func (s *scheduler) ask(flags ...string) clitest.Outcome {
	return allot.Run(s.t, "", append([]string{"run", s.file, "--control", s.socket}, flags...)...)
}

// status returns the zero report if the scheduler does not answer.
func (s *scheduler) status() (status report) {
	if asked := s.ask("--status", "--json"); asked.Code == cli.ExitYes {
		_ = json.Unmarshal([]byte(asked.Stdout), &status)
	}
	return status
}

// awaitRest waits until so many tasks run as the file says, and nothing else is under way.
func (s *scheduler) awaitRest(count int) (status report) {
	s.t.Helper()
	isBusy := func(task taskReport) bool { return task.State != placement.StateRunning || task.OutOfDate }
	await(s.t, "the tasks are at rest", func() bool {
		status = s.status()
		return status.Master != "" && len(status.Tasks) == count && len(status.Rollouts) == 0 && !slices.ContainsFunc(status.Tasks, isBusy)
	})
	return status
}

// reload gives the file a new content, and has the scheduler read it.
func (s *scheduler) reload(content string) {
	must(s.t, os.WriteFile(s.file, []byte(content), 0o600))
	s.signal(syscall.SIGHUP)
}

func launchIDs(status report) (ids []string) {
	for _, task := range status.Tasks {
		ids = append(ids, task.LaunchIDs...)
	}
	return ids
}
