// Package clitest runs the commands of allot in tests, and checks what they print.
package clitest

import (
	"context"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/allot/allot/cmd/allot/internal/cli"
)

// A Program is allot, or as much of it as a test needs.
type Program []cli.Group

// With returns a program that has only some commands.
func With(commands ...cli.Command) Program { return Program{{Title: "Commands", Commands: commands}} }

// Main runs the program in this process, and returns its exit code.
func (p Program) Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	return cli.Run(context.Background(), p, args, stdin, stdout, stderr)
}

// Run runs the program in this process, with stdin as its standard input.
func (p Program) Run(t testing.TB, stdin string, args ...string) Outcome {
	var stdout, stderr strings.Builder
	code := p.Main(args, strings.NewReader(stdin), &stdout, &stderr)
	return Outcome{T: t, Code: code, Stdout: stdout.String(), Stderr: stderr.String()}
}

// An Outcome is what one run of the program left behind.
type Outcome struct {
	T              testing.TB
	Code           int
	Stdout, Stderr string
}

// Exits stops the test unless the run ended with code.
func (o Outcome) Exits(code int) Outcome {
	o.T.Helper()
	if o.Code != code {
		o.T.Fatalf("exit code %d, want %d\nstdout: %s\nstderr: %s", o.Code, code, o.Stdout, o.Stderr)
	}
	return o
}

// Prints checks that standard output holds each part.
func (o Outcome) Prints(parts ...string) Outcome {
	o.T.Helper()
	return o.Holds("stdout", o.Stdout, parts)
}

// Logs checks that standard error holds each part.
func (o Outcome) Logs(parts ...string) Outcome {
	o.T.Helper()
	return o.Holds("stderr", o.Stderr, parts)
}

// Refuses checks for exit code 2, no output, and a message with each part.
func (o Outcome) Refuses(parts ...string) {
	o.T.Helper()
	if o.Exits(cli.ExitBad).Logs(parts...).Stdout != "" {
		o.T.Errorf("a refusal printed %q", o.Stdout)
	}
}

// Holds checks that a text, which came from the named stream, has each part.
func (o Outcome) Holds(stream, text string, parts []string) Outcome {
	o.T.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			o.T.Errorf("%s lacks %q:\n%s", stream, part, text)
		}
	}
	return o
}

// Decoded returns standard output, read as JSON.
func Decoded[T any](o Outcome) T {
	o.T.Helper()
	var v T
	if err := json.Unmarshal([]byte(o.Stdout), &v); err != nil {
		o.T.Fatalf("%v\nstdout: %s\nstderr: %s", err, o.Stdout, o.Stderr)
	}
	return v
}
