package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/allot/allot/conformance"
	"github.com/allot/allot/internal/show/printable"
	"github.com/allot/allot/internal/system/version"
)

func (call *invocation) print(out io.Writer, found outcome) error {
	write := call.printText
	if call.json {
		write = call.printJSON
	}
	if err := write(out, found); err != nil {
		return fmt.Errorf("write the output: %w", err)
	}
	return nil
}

func (call *invocation) printText(out io.Writer, found outcome) error {
	if found.err != nil && found.Total().Passed+found.Total().Failed == 0 {
		return nil // The error says all that there is to say.
	}
	var text strings.Builder
	for _, failure := range found.Failures {
		text.WriteString(call.describe(found.Seed, failure) + "\n\n")
	}
	text.WriteString(found.Table())
	text.WriteString("\n" + found.verdict() + "\n")
	_, err := io.WriteString(out, text.String())
	return err
}

// verdict is the last line of the report.
func (found outcome) verdict() string {
	if found.err != nil {
		return fmt.Sprintf("STOPPED with seed %d: the run did not finish", found.Seed)
	}
	line := fmt.Sprint("PASS with seed ", found.Seed)
	if reason := found.Err(); reason != nil {
		line = fmt.Sprintf("FAIL with seed %d: %v", found.Seed, reason)
	}
	// The reason has counted the declined cases that fail the run.
	total := found.Total()
	declined := total.Unsupported
	for _, suite := range found.Suites {
		declined -= suite.Missing()
	}
	if declined > 0 {
		line += fmt.Sprintf(" (%d of %d cases were declined)", total.Unsupported, total.Passed+total.Failed+total.Known+total.Unsupported)
	}
	return line
}

// describe shows a failure with the line that was sent and the command that repeats it.
func (call *invocation) describe(seed uint64, failure conformance.Failure) string {
	return printable.Lines(fmt.Sprintf("%v\n  request %s\n  repeat  %s", failure, failure.Request, call.repeatCommand(seed, failure.Suite, failure.Case)))
}

// A jsonReport has every list even when it is empty.
type jsonReport struct {
	Pass     bool                      `json:"pass"`
	Reason   string                    `json:"reason,omitempty"`
	Error    string                    `json:"error,omitempty"`
	Version  string                    `json:"version"`
	Seed     uint64                    `json:"seed"`
	Protocol string                    `json:"protocol,omitempty"`
	Suites   []conformance.SuiteResult `json:"suites"`
	Total    conformance.SuiteResult   `json:"total"`
	Failures []jsonFailure             `json:"failures"`
	Stale    []string                  `json:"stale"`
}

type jsonFailure struct {
	conformance.Failure
	Repeat string `json:"repeat"`
}

func (call *invocation) printJSON(out io.Writer, found outcome) error {
	report := jsonReport{
		Pass:     cmp.Or(found.err, found.Err()) == nil,
		Version:  version.String(),
		Seed:     found.Seed,
		Protocol: found.Protocol,
		Suites:   append([]conformance.SuiteResult{}, found.Suites...),
		Total:    found.Total(),
		Failures: []jsonFailure{},
		Stale:    append([]string{}, found.Stale...),
	}
	if found.err != nil {
		report.Error = found.err.Error()
	} else if reason := found.Err(); reason != nil {
		report.Reason = reason.Error()
	}
	for _, failure := range found.Failures {
		report.Failures = append(report.Failures, jsonFailure{failure, call.repeatCommand(found.Seed, failure.Suite, failure.Case)})
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(report)
}
