package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/allot/allot/cmd/allot/internal/output"
)

// The exit codes.
const (
	ExitYes = 0
	ExitNo  = 1
	ExitBad = 2
)

// Run is the whole program, and returns its exit code. A command that keeps
// running stops when the context ends.
func Run(ctx context.Context, groups []Group, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := NewApp(stdin, stdout, stderr)
	root := newRootCommand(a, groups)
	root.SetArgs(append([]string{}, args...)) // nil would mean os.Args
	root.SetOut(a.buffer)
	root.SetErr(stderr)
	addBuiltins(root)

	if a.Log.Terminal() && !isTyped(args, stdin) {
		a.progress.start()
	}
	cmd, err := root.ExecuteContextC(ctx)
	if failed := a.Flush(); failed != nil {
		err = failed
	}
	switch {
	case err == nil:
		return ExitYes
	case errors.Is(err, ErrNo):
		return ExitNo
	}
	a.Log.Line(output.Red.Text(cmd.CommandPath()+": "), output.Text(err.Error()))
	if errors.As(err, new(usageError)) {
		a.Log.Line(output.Textf("Run '%s --help' for usage.", cmd.CommandPath()))
	}
	return ExitBad
}

// isTyped reports whether the command may be waiting for someone to type its input.
func isTyped(args []string, stdin io.Reader) bool {
	file, isFile := stdin.(*os.File)
	namesStdin := slices.ContainsFunc(args, func(arg string) bool { return strings.HasSuffix(arg, "-") })
	return isFile && output.IsTerminal(file) && namesStdin
}
