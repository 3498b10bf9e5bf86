// Allot does exact arithmetic on Mesos resources, fits tasks to offers, sums up
// cluster dumps, and tries out fair shares and timed reservations.
//
// It exits 0 for yes, 1 for no and 2 for bad input. Run "allot help" for its
// commands, or read docs/command.md.
package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/allot/allot/cmd/allot/internal/input"
	"github.com/allot/allot/cmd/allot/internal/output"
)

const (
	exitYes = 0
	exitNo  = 1
	exitBad = 2
)

// errNo is what a command returns when it has printed its answer, and that is no.
var errNo = errors.New("the answer is no")

// An app is what the commands share. They write to out and log alone.
type app struct {
	in   *input.Source
	out  *output.Printer // It takes the answer.
	log  *output.Printer // It takes warnings and progress.
	json bool

	buffer *bufio.Writer // It lies between out and standard output.
}

// warn reports something that does not stop the command.
func (a *app) warn(format string, args ...any) {
	a.log.Line(output.Yellow.Text("warning: "), output.Textf(format, args...))
}

// flush sends what has been printed to out so far. A command that keeps running
// calls it, since out is otherwise written only when the command returns.
func (a *app) flush() error {
	if err := a.buffer.Flush(); err != nil {
		return fmt.Errorf("write the output: %w", err)
	}
	return nil
}

func main() {
	// A write to a closed pipe then fails like any other, with exit code 2.
	signal.Ignore(syscall.SIGPIPE)
	os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// run is the whole program, and returns its exit code.
func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	buffer := bufio.NewWriter(stdout)
	a := &app{
		in:  input.NewSource(stdin),
		out: output.NewPrinter(buffer, output.IsTerminal(stdout)),
		log: output.NewPrinter(stderr, output.IsTerminal(stderr)),

		buffer: buffer,
	}
	root := newRootCommand(a)
	root.SetArgs(append([]string{}, args...)) // nil would mean os.Args
	root.SetOut(buffer)
	root.SetErr(stderr)
	addBuiltins(root)

	cmd, err := root.ExecuteC()
	if failed := a.flush(); failed != nil {
		err = failed
	}
	switch {
	case err == nil:
		return exitYes
	case errors.Is(err, errNo):
		return exitNo
	}
	a.log.Line(output.Red.Text(cmd.CommandPath()+": "), output.Text(err.Error()))
	if errors.As(err, new(usageError)) {
		a.log.Line(output.Textf("Run '%s --help' for usage.", cmd.CommandPath()))
	}
	return exitBad
}
