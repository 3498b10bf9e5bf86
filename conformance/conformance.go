// Package conformance holds any implementation of Mesos's resource arithmetic,
// messages or checks of a call to the answers recorded from Mesos, and to
// generated cases that a slow model judges. It shrinks what fails.
//
// An implementation is a [Testee], which answers requests in JSON. In a Go test
// one call checks it:
//
//	func TestConformance(t *testing.T) {
//		conformance.Test(t, conformance.TesteeFunc(answer), conformance.Options{})
//	}
//
// [Run] returns the same findings as a [Report]. The command cmd/conform runs
// them against a program in any language, and [Serve] makes such a program of a
// Testee. docs/conformance.md lists the requests and replies of each suite.
package conformance

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/allot/allot/conformance/internal/cases"
)

// A Testee is an implementation under test. It is asked one question at a time.
type Testee interface {
	// Answer returns the JSON object that answers a request of the named suite.
	//
	// It declines a request by returning [errors.ErrUnsupported]. Where the
	// implementation refuses its input, the reply is {"error": true}. Any other
	// error means that the testee itself is broken, and ends the run. A panic
	// fails the case.
	Answer(suite string, request []byte) (reply []byte, err error)
}

// TesteeFunc makes a [Testee] of a function.
type TesteeFunc func(suite string, request []byte) (reply []byte, err error)

// Answer calls f.
func (f TesteeFunc) Answer(suite string, request []byte) ([]byte, error) { return f(suite, request) }

func isNil(testee Testee) bool {
	function, isFunction := testee.(TesteeFunc)
	return testee == nil || isFunction && function == nil
}

// DefaultChecks is the number of random cases in each suite, unless [Options] gives another.
const DefaultChecks = 500

// Options choose what a run asks. The zero value asks everything, on a new seed.
type Options struct {
	// Suites names the suites to run. The testee must then answer their cases, and
	// one that it declines fails the run. If it is empty, all of [Suites] run, and
	// the testee may decline any.
	Suites []string
	// Protocol is "v0" or "v1", and says whose field names a reply in the wire
	// suite must use. If it is empty, either will do.
	Protocol string
	// Checks is the number of random cases in each suite. Zero means [DefaultChecks].
	// They follow the systematic ones, which are generated alike for every seed.
	Checks int
	// Seed decides the random cases, within one release of this package. Zero
	// means a new seed for each run, except that with KnownFailures it means 1,
	// so that a listed failure does not come and go.
	Seed uint64
	// Case, if set, is the id of the only case to run.
	Case string
	// SkipRecorded and SkipGenerated each leave out one source of cases.
	SkipRecorded, SkipGenerated bool
	// KnownFailures lists the cases that are expected to fail or to be declined.
	// An entry is a suite's name, a case's id, or an id with wildcards as in
	// [path.Match], such as "algebra-generated-*". An entry that excuses nothing is
	// stale, and fails the run. [ParseKnownFailures] reads entries from a file.
	KnownFailures []string
	// Recorded, if set, replaces the built-in recordings. It holds files such as
	// resources/algebra.jsonl.gz and master/accept.jsonl.gz. A file that is absent has no case.
	Recorded fs.FS
}

// Suites returns the name of every suite, in the order in which they run.
func Suites() []string {
	var names []string
	for _, suite := range cases.Suites {
		names = append(names, suite.Name)
	}
	return names
}

// Validate returns the error that [Run] would give for a mistake in the options, before it asks anything.
func (o Options) Validate() error {
	for _, name := range o.Suites {
		if cases.Named(name) == nil {
			return fmt.Errorf("there is no suite %.80q; the suites are %s", name, strings.Join(Suites(), ", "))
		}
	}
	for _, entry := range o.KnownFailures {
		if err := checkKnownFailure(entry); err != nil {
			return fmt.Errorf("known failures: %w", err)
		}
	}
	switch {
	case !slices.Contains([]string{"", "v0", "v1"}, o.Protocol):
		return fmt.Errorf("there is no protocol %.80q; it is v0 or v1", o.Protocol)
	case o.Checks < 0:
		return fmt.Errorf("the number of checks is %d, and cannot be negative", o.Checks)
	case o.SkipRecorded && o.SkipGenerated:
		return errors.New("without recorded and generated cases there is nothing to run")
	default:
		return nil
	}
}

func (o Options) withDefaults() Options {
	if o.Checks == 0 {
		o.Checks = DefaultChecks
	}
	if o.Seed == 0 && len(o.KnownFailures) > 0 {
		o.Seed = 1
	}
	if o.Seed == 0 {
		// A short seed is easy to copy, and any JSON library reads it exactly.
		o.Seed = 1 + rand.Uint64N(999_999_999)
	}
	if o.Recorded == nil {
		o.Recorded = builtInRecordings()
	}
	return o
}

// Test runs the suites on a testee, and fails t unless the run passes. It
// reports each shrunk failure with the options that repeat it, and logs the
// table of results.
func Test(t testing.TB, testee Testee, options Options) {
	t.Helper()
	report, err := Run(testee, options)
	for _, failure := range report.Failures {
		t.Errorf("%v\n  repeat  with %s", failure, repeatOptions(report, failure))
	}
	if len(report.Suites) > 0 {
		t.Logf("seed %d\n%s", report.Seed, report.Table())
	}
	if err == nil {
		err = report.Err()
	}
	if err != nil {
		t.Errorf("conformance: %v", err)
	}
}

func repeatOptions(report Report, failure Failure) string {
	text := fmt.Sprintf("conformance.Options{Seed: %d, Case: %q", report.Seed, failure.Case)
	if report.Protocol != "" {
		text += fmt.Sprintf(", Protocol: %q", report.Protocol)
	}
	return text + "}"
}
