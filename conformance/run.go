package conformance

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/allot/allot/conformance/internal/cases"
)

// Run asks a testee the recorded and then the generated cases of each suite, and
// shrinks what fails. Wrong answers are in the report, and [Report.Err] says
// whether the run passes.
//
// An error means that the run did not finish: the options are wrong, or the
// testee returned an error or something that is not a JSON object. The error
// then names the case, and the report has what was found before it.
func Run(testee Testee, options Options) (Report, error) {
	if isNil(testee) {
		return Report{}, errors.New("the testee is nil")
	}
	if err := options.Validate(); err != nil {
		return Report{}, err
	}
	options = options.withDefaults()
	r := &run{
		testee:  testee,
		options: options,
		known:   newKnownFailures(options.KnownFailures),
		report:  Report{Seed: options.Seed, Protocol: options.Protocol},
	}
	for _, suite := range cases.Suites {
		if len(options.Suites) > 0 && !slices.Contains(options.Suites, suite.Name) {
			continue
		}
		if err := r.runSuite(suite); err != nil {
			return r.report, err
		}
	}
	if options.Case != "" && len(r.report.Suites) == 0 {
		return r.report, fmt.Errorf("there is no case %.80q in the suites chosen", options.Case)
	}
	return r.report, nil
}

// A run is the state of one call of Run.
type run struct {
	testee  Testee
	options Options
	known   *knownFailures
	report  Report
	// asked says that the suite under way has had a case.
	asked bool
}

// A trial is a case with what the testee made of it.
type trial struct {
	cases.Case
	reply       []byte
	unsupported bool
	mismatches  []cases.Mismatch
}

func (t trial) failed() bool { return len(t.mismatches) > 0 }

func (r *run) runSuite(suite *cases.Suite) error {
	result := SuiteResult{Name: suite.Name, Required: len(r.options.Suites) > 0}
	r.asked = false
	failed, err := r.askAll(suite, &result)
	if r.options.Case == "" || r.asked {
		r.report.Suites = append(r.report.Suites, result)
	}
	if err == nil {
		r.report.Stale = append(r.report.Stale, r.known.stale(suite, r.options)...)
	}
	for _, chosen := range failed.shortest() {
		smallest, finished := chosen, false
		// A broken testee is asked nothing more, but what it got wrong before is still shown.
		if err == nil {
			smallest, finished, err = r.shrink(chosen)
		}
		r.report.addFailure(newFailure(smallest, finished))
	}
	return err
}

// askAll counts the outcome of every case of a suite, and returns a sample of those that failed unexpectedly.
func (r *run) askAll(suite *cases.Suite, result *SuiteResult) (sample, error) {
	var failed sample
	for next, err := range r.options.casesOf(suite) {
		if err != nil {
			return failed, err
		}
		r.asked = true
		tried, err := r.ask(next)
		switch {
		case err != nil:
			return failed, &CaseError{Suite: suite.Name, Case: next.ID, Request: next.Request(), Err: err}
		case tried.unsupported && next.MayDecline():
			// A port of Mesos need not have this message, so the case counts neither way.
		case tried.unsupported:
			result.Unsupported++
			result.UnsupportedCases = append(result.UnsupportedCases, next.ID)
			if r.known.excuse(suite.Name, next.ID) {
				result.KnownUnsupported++
			}
		case !tried.failed():
			result.Passed++
		case r.known.excuse(suite.Name, next.ID):
			result.Known++
			result.KnownCases = append(result.KnownCases, next.ID)
		default:
			result.Failed++
			result.FailedCases = append(result.FailedCases, next.ID)
			failed.add(tried)
		}
	}
	return failed, nil
}

// ask puts one case to the testee, and judges the reply.
func (r *run) ask(question cases.Case) (trial, error) {
	tried := trial{Case: question}
	reply, panicked, err := r.call(question)
	switch {
	case panicked != "":
		tried.mismatches = []cases.Mismatch{{Field: "answer", Want: question.ShowWant(), Got: panicked}}
		return tried, nil
	case errors.Is(err, errors.ErrUnsupported):
		tried.unsupported = true
		return tried, nil
	case err != nil:
		return tried, err
	}
	var answer cases.Object
	if json.Unmarshal(reply, &answer) != nil || answer == nil {
		return tried, fmt.Errorf("the reply is not a JSON object: %.200q", reply)
	}
	tried.reply = slices.Clone(reply)
	tried.unsupported = answer.Unsupported()
	if !tried.unsupported {
		tried.mismatches = question.Judge(answer)
	}
	return tried, nil
}

func (r *run) call(question cases.Case) (reply []byte, panicked string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			panicked = fmt.Sprint("a panic: ", cause)
		}
	}()
	reply, err = r.testee.Answer(question.Suite.Name, question.Request())
	return reply, "", err
}

// A CaseError says that the testee broke down over a case, which ends the run.
type CaseError struct {
	Suite, Case string
	// Request is the line that was sent. It is a smaller form of the case if
	// the testee broke down while a failure was being shrunk.
	Request []byte
	Err     error
}

// Error names the case and the cause.
func (e *CaseError) Error() string { return fmt.Sprintf("case %s: %v", e.Case, e.Err) }

// Unwrap returns the cause.
func (e *CaseError) Unwrap() error { return e.Err }
