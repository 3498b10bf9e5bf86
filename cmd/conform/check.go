package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/allot/allot/cmd/conform/internal/program"
	"github.com/allot/allot/conformance"
)

// An outcome is a report, with the error that cut the run short if one did.
type outcome struct {
	conformance.Report
	err error
}

func (call *invocation) run(cmd *cobra.Command) error {
	if err := call.prepare(); err != nil {
		return err
	}
	found := call.check(cmd.Context(), cmd.ErrOrStderr())
	err := errors.Join(found.err, call.print(cmd.OutOrStdout(), found), call.writeJUnit(found), call.writeKnownFailures(found))
	if err == nil && found.Err() != nil {
		return errNo
	}
	return err
}

// check runs the suites on the program, which is gone when it returns.
func (call *invocation) check(ctx context.Context, stderr io.Writer) outcome {
	// The program is in a process group of its own, which a terminal's signals do not reach.
	ctx, stopCatching := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer stopCatching()

	config := program.Config{Args: call.program, Timeout: call.timeout, MaxLine: conformance.MaxLine}
	if call.showStderr {
		config.Stderr = stderr
	}
	child, err := program.Start(config)
	if err != nil {
		return outcome{err: fmt.Errorf("start the program: %w", err)}
	}
	ask := func(_ string, request []byte) ([]byte, error) { return child.Ask(ctx, request) }
	report, err := conformance.Run(conformance.TesteeFunc(ask), call.options)
	child.Stop()

	var breakdown *conformance.CaseError
	if errors.As(err, &breakdown) {
		details := fmt.Sprintf("\n  request %s\n  repeat  %s", breakdown.Request, call.repeatCommand(report.Seed, breakdown.Suite, breakdown.Case))
		if words := child.LastWords(); words != "" && !call.showStderr {
			details += "\n  stderr  " + strings.ReplaceAll(words, "\n", "\n          ")
		}
		err = fmt.Errorf("%w%s", err, details)
	}
	return outcome{report, err}
}

// repeatCommand returns the command line that runs one case again, and shrinks it in the same way.
func (call *invocation) repeatCommand(seed uint64, suite, id string) string {
	words := []string{call.self, "--suite", suite, "--seed", strconv.FormatUint(seed, 10), "--case", id}
	if call.options.Protocol != "" {
		words = append(words, "--protocol", call.options.Protocol)
	}
	if call.recordedPath != "" {
		words = append(words, "--recorded", call.recordedPath)
	}
	if call.timeout != defaultTimeout {
		words = append(words, "--timeout", call.timeout.String())
	}
	words = append(append(words, "--"), call.program...)
	for i, word := range words {
		words[i] = shellQuote(word)
	}
	return strings.Join(words, " ")
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

func shellQuote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
