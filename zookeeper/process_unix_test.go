//go:build unix

package zookeeper

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/allot/allot/internal/dev/zktest"
)

// A process is a scheduler of its own, which runs playLeader.
type process struct {
	*exec.Cmd
	t      *testing.T
	input  io.Writer
	output *bufio.Scanner
}

func startLeader(t *testing.T, address string) *process {
	p := &process{Cmd: exec.CommandContext(t.Context(), must(os.Executable())), t: t}
	p.Env = append(os.Environ(), leaderVariable+"="+address)
	p.input = must(p.StdinPipe())
	p.output = bufio.NewScanner(must(p.StdoutPipe()))
	check(p.Start())
	t.Cleanup(func() { _ = p.Wait() })
	p.says("<nil>")
	return p
}

func (p *process) says(want string) {
	p.t.Helper()
	if !p.output.Scan() || p.output.Text() != want {
		p.t.Fatalf("the leader says %q, want %q", p.output.Text(), want)
	}
}

func TestAKilledLeaderIsReplaced(t *testing.T) {
	t.Parallel()
	address := zktest.Shared(t).Address(t)
	leader := startLeader(t, address)
	heir := stand(t, address, Options{})
	check(leader.Process.Kill())
	heir.wins().holds(changes{"by": []byte("first")})
}

func TestALeaderThatIsPausedPastItsSessionCannotSave(t *testing.T) {
	t.Parallel()
	address := zktest.Shared(t).Address(t)
	leader := startLeader(t, address)
	check(leader.Process.Signal(syscall.SIGSTOP))
	heir := stand(t, address, Options{}).wins()

	// The line waits for it, so that it saves as soon as it goes on.
	must(io.WriteString(leader.input, "\n"))
	check(leader.Process.Signal(syscall.SIGCONT))
	leader.says("true")
	leader.says("true")
	check(heir.resign())
	stand(t, address, Options{}).wins().holds(changes{"by": []byte("first")})
}
