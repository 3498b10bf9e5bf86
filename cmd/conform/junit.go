package main

import (
	"encoding/xml"
	"fmt"
	"os"
	"strings"

	"github.com/allot/allot/conformance"
	"github.com/allot/allot/internal/show/printable"
)

// The JUnit file has a test for each suite, and not for each of its many
// cases, whose ids change with the seed. One more test stands for the
// run, so that the file fails whenever the command does.

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

type junitFile struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suite junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	Failure *junitNote `xml:"failure"`
	Error   *junitNote `xml:"error"`
	Skipped *junitNote `xml:"skipped"`
	Output  string     `xml:"system-out,omitempty"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func (s *junitSuite) add(test junitCase) {
	test.Class = s.Name
	s.Cases = append(s.Cases, test)
	s.Tests++
	switch {
	case test.Failure != nil:
		s.Failures++
	case test.Error != nil:
		s.Errors++
	case test.Skipped != nil:
		s.Skipped++
	}
}

func (call *invocation) writeJUnit(found outcome) error {
	if call.junitPath == "" {
		return nil
	}
	suite := junitSuite{Name: "conform"}
	for _, result := range found.Suites {
		suite.add(call.junitCaseOf(found, result))
	}
	whole := junitCase{Name: "run", Output: fmt.Sprint("seed ", found.Seed)}
	if found.err != nil {
		summary, _, _ := strings.Cut(found.err.Error(), "\n")
		whole.Error = &junitNote{summary, printable.Lines(found.err.Error())}
	} else if reason := found.Err(); reason != nil {
		whole.Failure = &junitNote{reason.Error(), found.Table()}
	}
	suite.add(whole)

	data, err := xml.MarshalIndent(junitFile{junitCounts: suite.junitCounts, Suite: suite}, "", "  ")
	if err == nil {
		err = os.WriteFile(call.junitPath, []byte(xml.Header+string(data)+"\n"), 0o666)
	}
	if err != nil {
		return fmt.Errorf("--junit: %w", err)
	}
	return nil
}

func (call *invocation) junitCaseOf(found outcome, result conformance.SuiteResult) junitCase {
	counts := fmt.Sprintf("%d passed, %d failed, %d unsupported, %d known to fail", result.Passed, result.Failed, result.Unsupported, result.Known)
	test := junitCase{Name: result.Name, Output: counts}
	switch {
	case result.Failed > 0 || result.Missing() > 0:
		var shown []string
		for _, failure := range found.Failures {
			if failure.Suite == result.Name {
				shown = append(shown, call.describe(found.Seed, failure))
			}
		}
		test.Failure = &junitNote{counts, strings.Join(shown, "\n\n")}
	case result.Passed == 0:
		test.Skipped = &junitNote{Message: counts}
	}
	return test
}
