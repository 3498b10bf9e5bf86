// Conform holds a program in any language to the answers recorded from Mesos,
// and to generated cases that a slow model judges. It shrinks what fails.
//
//	conform [flags] -- PROGRAM ARGS...
//
// It exits 0 if the program passes, 1 if it does not, and 2 if the run could not
// be made or finished. docs/conformance.md has the protocol.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/allot/allot/internal/show/printable"
)

const (
	exitYes = 0
	exitNo  = 1
	exitBad = 2
)

// errNo is what the command returns when it has printed its report, and the program does not pass.
var errNo = errors.New("the program does not pass")

// A usageError is a fault in the command line, which help can put right.
type usageError struct{ error }

func main() {
	// While the signal is caught, a closed pipe is a failed write and not the end of this process.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	// A run makes much garbage and keeps little, so collecting less often saves time for a few megabytes.
	debug.SetGCPercent(400)
	os.Exit(run(os.Args, os.Stdin, os.Stdout, os.Stderr))
}

// run is the whole program, and returns its exit code. args begins with the program's own name.
func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRootCommand(args[0])
	root.SetArgs(args[1:])
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	cmd, err := root.ExecuteC()
	switch {
	case err == nil:
		return exitYes
	case errors.Is(err, errNo):
		return exitNo
	}
	fmt.Fprintf(stderr, "%s: %s\n", cmd.CommandPath(), printable.Lines(err.Error()))
	if errors.As(err, new(usageError)) {
		fmt.Fprintf(stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
	}
	return exitBad
}
