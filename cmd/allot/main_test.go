package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/allot/allot/cmd/allot/internal/clitest"
)

// TestClosedPipeIsAFailedWrite runs main in a process of its own, since only a
// write to the real standard output raises SIGPIPE.
func TestClosedPipeIsAFailedWrite(t *testing.T) {
	const isChild = "ALLOT_TEST_CLOSED_PIPE"
	if os.Getenv(isChild) != "" {
		os.Args = []string{"allot", "--help"}
		main()
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	_ = reader.Close()
	t.Cleanup(func() { _ = writer.Close() })

	var stderr strings.Builder
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), isChild+"=1")
	child.Stdout, child.Stderr = writer, &stderr
	if err := child.Run(); child.ProcessState == nil {
		t.Fatal(err)
	}
	clitest.Outcome{T: t, Code: child.ProcessState.ExitCode(), Stderr: stderr.String()}.Refuses("write the output")
}
