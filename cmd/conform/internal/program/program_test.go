//go:build unix

package program

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func start(t *testing.T, script string, timeout time.Duration) *Program {
	t.Helper()
	started, err := Start(Config{Args: []string{"sh", "-c", script}, Timeout: timeout, MaxLine: 1000, Stderr: io.Discard})
	if err != nil {
		t.Fatal(err)
	}
	return started
}

func TestRepliesLoseTheirPadding(t *testing.T) {
	echo := start(t, `while read -r line; do printf '\n\357\273\277%s \r\n' "$line"; done; echo bye >&2`, time.Minute)
	for _, request := range []string{"one", "two"} {
		if reply, err := echo.Ask(t.Context(), []byte(request)); string(reply) != request || err != nil {
			t.Errorf("got %q and %v, want %q", reply, err, request)
		}
	}
	echo.Stop()
	if words := echo.LastWords(); words != "bye" {
		t.Errorf("its last words are %q", words)
	}
}

func TestBreakdowns(t *testing.T) {
	for _, test := range []struct {
		script  string
		timeout time.Duration
		want    string
	}{
		{`exit 3`, time.Minute, "exit status 3"},
		{`sleep 60 & exit 4`, time.Minute, "exit status 4"},
		{`exec sleep 60 >&-`, time.Minute, "closed its standard output"},
		{`sleep 60`, 50 * time.Millisecond, "no reply in 100ms"},
		{`yes ''`, 50 * time.Millisecond, "no reply in 100ms"},
		{`yes >&2`, 50 * time.Millisecond, "no reply in 100ms"},
		{`yes | tr -d '\n'`, time.Minute, "more than 1000 bytes"},
		{`yes`, time.Minute, "more lines than it was sent requests"},
		{`while read -r line; do printf 'a\nb\n'; done`, time.Minute, "more lines than it was sent requests"},
	} {
		t.Run(test.script, func(t *testing.T) {
			t.Parallel()
			broken := start(t, test.script, test.timeout)
			defer broken.Stop()
			var err error
			for i := 0; i < 1000 && err == nil; i++ {
				_, err = broken.Ask(t.Context(), []byte("request"))
			}
			if !strings.Contains(fmt.Sprint(err), test.want) {
				t.Errorf("got %v, want an error that says %s", err, test.want)
			}
		})
	}
}

// The grandchild holds a named pipe open, which ends only when it has gone.
func TestStopKillsWhatTheProgramStarted(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	parent := start(t, fmt.Sprintf(`trap '' TERM; (sleep 30; echo survived) > '%s' & wait`, path), time.Minute)
	pipe, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer closeAll(pipe)
	interrupted, interrupt := context.WithCancel(t.Context())
	interrupt()
	if _, err := parent.Ask(interrupted, nil); err == nil {
		t.Error("an interrupted request has no error")
	}
	parent.Stop()
	if written, err := io.ReadAll(pipe); len(written) > 0 || err != nil {
		t.Errorf("the grandchild wrote %q, and the error is %v", written, err)
	}
}
