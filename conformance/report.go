package conformance

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/allot/allot/internal/show/printable"
)

// A Report is what a run found.
type Report struct {
	// Seed repeats the run's generated cases.
	Seed uint64 `json:"seed"`
	// Protocol is the version that the run demanded, if any.
	Protocol string        `json:"protocol,omitempty"`
	Suites   []SuiteResult `json:"suites"`
	// Failures has up to three shrunk failures of each suite. SuiteResult names them all.
	Failures []Failure `json:"failures"`
	// Stale lists the entries of the known failures under which nothing failed.
	Stale []string `json:"stale"`
}

// A SuiteResult counts the cases of one suite. Each case is counted once.
type SuiteResult struct {
	Name        string `json:"name"`
	Passed      int    `json:"passed"`
	Failed      int    `json:"failed"`
	Unsupported int    `json:"unsupported"`
	// Known counts the cases that failed and are among the known failures.
	Known int `json:"known"`
	// FailedCases and KnownCases are the ids of the cases that Failed and Known count.
	FailedCases []string `json:"failed_cases,omitempty"`
	KnownCases  []string `json:"known_cases,omitempty"`
	// UnsupportedCases are the ids of the cases that Unsupported counts.
	UnsupportedCases []string `json:"-"`
	// Required says that the options name the suite, so that the testee may not decline its cases.
	Required bool `json:"required,omitempty"`
	// KnownUnsupported says how many of the unsupported cases are among the known failures.
	KnownUnsupported int `json:"known_unsupported,omitempty"`
}

// Missing returns how many cases fail the run because the testee declined them.
func (s SuiteResult) Missing() int {
	if !s.Required {
		return 0
	}
	return s.Unsupported - s.KnownUnsupported
}

func (s SuiteResult) total() int { return s.Passed + s.Failed + s.Unsupported + s.Known }

// A Failure is a wrong answer to a case that has been made as small as it could be.
type Failure struct {
	Suite string `json:"suite"`
	// Case is the id of the case that it was shrunk from.
	Case string `json:"case"`
	// Input has each field of the request. Wanted and Got have each field of the answer that is wrong.
	Input  []Field `json:"input"`
	Wanted []Field `json:"wanted"`
	Got    []Field `json:"got"`
	// Request and Reply are the JSON that was exchanged. Reply is nil if the testee panicked.
	Request json.RawMessage `json:"request"`
	Reply   json.RawMessage `json:"reply"`
	// Shrunk says that shrinking went on until no simpler case failed. It is false
	// if shrinking ran out of tries, or if the model could not judge smaller cases.
	Shrunk bool `json:"shrunk"`
}

// A Field is one key of a request or of an answer, with its value in the log form.
type Field struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

func newFailure(failed trial, shrunk bool) Failure {
	failure := Failure{Suite: failed.Suite.Name, Case: failed.ID, Request: failed.Request(), Reply: failed.reply, Shrunk: shrunk}
	for _, line := range failed.ShowInput() {
		failure.Input = append(failure.Input, Field{line.Field, line.Text})
	}
	for _, mismatch := range failed.mismatches {
		failure.Wanted = append(failure.Wanted, Field{mismatch.Field, mismatch.Want})
		failure.Got = append(failure.Got, Field{mismatch.Field, mismatch.Got})
	}
	return failure
}

// addFailure leaves out a failure that shrank to one that is already there.
func (r *Report) addFailure(failure Failure) {
	same := func(other Failure) bool {
		return other.Suite == failure.Suite && slices.Equal(other.Input, failure.Input)
	}
	if !slices.ContainsFunc(r.Failures, same) {
		r.Failures = append(r.Failures, failure)
	}
}

// String shows the failure as input, wanted and got, on several lines. It is
// safe to print on a terminal, whatever the testee replied.
func (f Failure) String() string {
	heading := "FAIL " + f.Case + ", shrunk"
	if !f.Shrunk {
		heading = "FAIL " + f.Case + ", which may not be the smallest that fails"
	}
	lines := []string{oneScreen(heading)}
	lines = append(lines, labelled("input", f.Input)...)
	lines = append(lines, labelled("wanted", f.Wanted)...)
	lines = append(lines, labelled("got", f.Got)...)
	return strings.Join(lines, "\n")
}

func labelled(label string, fields []Field) []string {
	var lines []string
	for _, field := range fields {
		lines = append(lines, fmt.Sprintf("  %-7s %s = %s", label, field.Name, oneScreen(field.Text)))
		label = ""
	}
	return lines
}

// oneScreen makes a text safe to print, and cuts one that would fill the screen.
func oneScreen(text string) string {
	const longest = 2000
	text = printable.Escape(text)
	if len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + "..."
	}
	return text
}

// Total sums the counts of all the suites. It lists no case.
func (r Report) Total() SuiteResult {
	total := SuiteResult{Name: "total"}
	for _, suite := range r.Suites {
		total.Passed += suite.Passed
		total.Failed += suite.Failed
		total.Unsupported += suite.Unsupported
		total.Known += suite.Known
		total.KnownUnsupported += suite.KnownUnsupported
	}
	return total
}

// Table returns a line for each suite and one for the total. It has a column of
// known failures only if there are some.
func (r Report) Table() string {
	total := r.Total()
	var table strings.Builder
	row := func(name, passed, failed, unsupported, known string) {
		fmt.Fprintf(&table, "%-16s %7s %7s %12s", name, passed, failed, unsupported)
		if total.Known > 0 {
			fmt.Fprintf(&table, " %7s", known)
		}
		table.WriteByte('\n')
	}
	row("suite", "passed", "failed", "unsupported", "known")
	for _, suite := range append(slices.Clone(r.Suites), total) {
		row(suite.Name, strconv.Itoa(suite.Passed), strconv.Itoa(suite.Failed), strconv.Itoa(suite.Unsupported), strconv.Itoa(suite.Known))
	}
	return table.String()
}

// Err says why the run does not pass, or is nil if it does. A run passes if no
// case failed but the known ones, none of those is stale, something was supported,
// and no other case was declined in a suite that the options name.
func (r Report) Err() error {
	total := r.Total()
	var reasons []string
	if total.Failed > 0 {
		reasons = append(reasons, fmt.Sprintf("%d of %d cases failed", total.Failed, total.total()))
	}
	for _, suite := range r.Suites {
		if suite.Missing() > 0 {
			reasons = append(reasons, fmt.Sprintf("%s was asked for by name, but %d of its %d cases were declined", suite.Name, suite.Missing(), suite.total()))
		}
	}
	if total.Unsupported == total.total() {
		reasons = append(reasons, "nothing was supported, so nothing was tested")
	}
	if len(r.Stale) > 0 {
		reasons = append(reasons, "these known failures are stale, since nothing under them fails: "+oneScreen(strings.Join(r.Stale, ", ")))
	}
	if len(reasons) == 0 {
		return nil
	}
	return errors.New(strings.Join(reasons, "; "))
}
