// Package cli has what the commands of allot share: their streams, exit codes,
// arguments and flags.
package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/allot/allot/cmd/allot/internal/input"
	"github.com/allot/allot/cmd/allot/internal/output"
)

// ErrNo is what a command returns when it has printed its answer, and that is no.
var ErrNo = errors.New("the answer is no")

// An App is what the commands share. They write to Out and Log alone.
type App struct {
	In        *input.Source
	Out       *output.Printer // It takes the answer.
	Log       *output.Printer // It takes warnings and progress.
	WantsJSON bool

	progress *progress
	buffer   *bufio.Writer // It lies between Out and standard output.
}

// NewApp returns an App on some streams.
func NewApp(stdin io.Reader, stdout, stderr io.Writer) *App {
	log := output.NewPrinter(stderr, output.IsTerminal(stderr))
	working := &progress{log: log, activity: "working"}
	buffer := bufio.NewWriter(answerWriter{working, stdout})
	return &App{
		In:  input.NewSource(stdin),
		Out: output.NewPrinter(buffer, output.IsTerminal(stdout)),
		Log: log,

		progress: working,
		buffer:   buffer,
	}
}

// Warn reports something that does not stop the command.
func (a *App) Warn(format string, args ...any) {
	a.Log.Line(output.Yellow.Text("warning: "), output.Textf(format, args...))
}

// Flush sends what has been printed to Out so far. A command that keeps running
// calls it, since Out is otherwise written only when the command returns. It
// also ends the line of progress.
func (a *App) Flush() error {
	a.progress.stop()
	if err := a.buffer.Flush(); err != nil {
		return fmt.Errorf("write the output: %w", err)
	}
	return nil
}
