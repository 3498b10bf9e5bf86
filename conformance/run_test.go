package conformance_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/allot/allot/conformance"
	"github.com/allot/allot/conformance/reference"
	sdk "github.com/allot/allot/sdk/v1"
)

func TestSDKsPassGeneratedCases(t *testing.T) {
	for protocol, testee := range map[string]conformance.Testee{"v0": reference.V0(), "v1": reference.V1()} {
		t.Run(protocol, func(t *testing.T) {
			report := mustRun(t, testee, conformance.Options{Protocol: protocol, Seed: 1, Checks: 40, SkipRecorded: true})
			if want := 40 * len(conformance.Suites()); report.Total().Passed != want {
				t.Errorf("want %d to pass:\n%s%v", want, report.Table(), report.Failures)
			}
		})
	}
}

func mustRun(t *testing.T, testee conformance.Testee, options conformance.Options) conformance.Report {
	t.Helper()
	report, err := conformance.Run(testee, options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// wrongWhen is right but for "contains", which it gets wrong where the fault says.
func wrongWhen(fault func(a, b sdk.Resources) bool) conformance.TesteeFunc {
	return func(_ string, request []byte) ([]byte, error) {
		var in struct{ A, B sdk.Resources }
		if err := json.Unmarshal(request, &in); err != nil {
			return nil, err
		}
		return json.Marshal(map[string]any{
			"sum": in.A.Add(in.B), "difference": in.A.Sub(in.B),
			"contains": in.A.Contains(in.B) != fault(in.A, in.B), "equal": in.A.Equal(in.B),
		})
	}
}

func TestRareFaultsAreFoundAndShrunk(t *testing.T) {
	for name, test := range map[string]struct {
		fault   func(a, b sdk.Resources) bool
		entries int // This is how many resources the smallest request has.
		shows   string
	}{
		"three copies of a volume": {func(a, _ sdk.Resources) bool {
			return slices.ContainsFunc(slices.Collect(a.Shared().All()), func(one sdk.Resource) bool { return a.Count(one) >= 3 })
		}, 3, "<SHARED>:1<3>"},
		"a split port range": {func(a, b sdk.Resources) bool {
			return len(a.Sub(b).Spans("ports")) > len(a.Spans("ports"))
		}, 2, "ports:["},
		"a stack of two": {func(a, _ sdk.Resources) bool {
			return strings.Contains(a.String(), "),(DYNAMIC")
		}, 1, "),(DYNAMIC"},
	} {
		t.Run(name, func(t *testing.T) {
			options := conformance.Options{Suites: []string{"algebra"}, Seed: 1, Checks: 150, SkipRecorded: true}
			report := mustRun(t, wrongWhen(test.fault), options)
			if report.Err() == nil || len(report.Failures) != 1 {
				t.Fatalf("got the failures %v, want one", report.Failures)
			}
			failure := report.Failures[0]
			entries := strings.Count(string(failure.Request), `"name"`)
			if !failure.Shrunk || entries != test.entries || !strings.Contains(failure.String(), test.shows) {
				t.Errorf("want %d resources that show %s:\n%v", test.entries, test.shows, failure)
			}
			options.Case = failure.Case
			again := mustRun(t, wrongWhen(test.fault), options)
			if again.Total().Failed != 1 || !reflect.DeepEqual(again.Failures, report.Failures) {
				t.Errorf("the case alone gave %v, want %v", again.Failures, failure)
			}
		})
	}
}

func replies(reply string, err error) conformance.TesteeFunc {
	return func(string, []byte) ([]byte, error) { return []byte(reply), err }
}

// failsOn is right but for the requests whose id holds a text.
func failsOn(id string) conformance.TesteeFunc {
	return func(suite string, request []byte) ([]byte, error) {
		if strings.Contains(string(request), `"id":"`+id) {
			return []byte(`{}`), nil
		}
		return reference.V1().Answer(suite, request)
	}
}

func TestVerdicts(t *testing.T) {
	panics := conformance.TesteeFunc(func(string, []byte) ([]byte, error) { panic("boom") })
	for name, test := range map[string]struct {
		testee conformance.Testee
		known  []string
		want   string
	}{
		"right":                {reference.V1(), nil, "<nil>"},
		"declined by a reply":  {replies(`{"unsupported": true}`, nil), nil, "nothing was supported"},
		"declined by an error": {replies("", errors.ErrUnsupported), nil, "nothing was supported"},
		"a panic":              {panics, nil, "305 of 305 cases failed"},
		"one wrong":            {failsOn(`limits-1-7"`), nil, "1 of 305 cases failed"},
		"known by id":          {failsOn(`limits-1-7"`), []string{"limits-1-7"}, "<nil>"},
		"known by suite":       {failsOn(`limits-1-7"`), []string{"limits"}, "<nil>"},
		"known by pattern":     {failsOn("limits-generated"), []string{"limits-generated-*"}, "<nil>"},
		"another is known":     {failsOn(`limits-1-7"`), []string{"limits-1-8"}, "1 of 305 cases failed; these known failures are stale"},
		"stale":                {reference.V1(), []string{"limits"}, "stale"},
		"of a suite not run":   {reference.V1(), []string{"algebra"}, "<nil>"},
	} {
		t.Run(name, func(t *testing.T) {
			report := mustRun(t, test.testee, conformance.Options{Suites: []string{"limits"}, Checks: 5, Seed: 1, KnownFailures: test.known})
			if got := fmt.Sprint(report.Err()); !strings.Contains(got, test.want) {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

func TestRequestsKeepTheRecordedIDAndHideTheAnswer(t *testing.T) {
	var requests []string
	spy := func(_ string, request []byte) ([]byte, error) {
		requests = append(requests, string(request))
		return []byte(`{}`), nil
	}
	mustRun(t, conformance.TesteeFunc(spy), conformance.Options{Suites: []string{"quantities"}, Case: "quantities-1-0"})
	want := []string{
		`{"a":"","b":"disk:0.2","id":"quantities-1-0","suite":"quantities"}`,
		`{"a":"","b":"","id":"shrunk-quantities-1-0","suite":"quantities"}`,
	}
	if !slices.Equal(requests, want) {
		t.Errorf("got %q, want %q", requests, want)
	}
}

func TestProtocolDecidesTheNamesOnTheWire(t *testing.T) {
	for protocol, passes := range map[string]bool{"": true, "v0": true, "v1": false} {
		options := conformance.Options{Suites: []string{"wire"}, Protocol: protocol, Seed: 1, Checks: 20, SkipRecorded: true}
		if err := mustRun(t, reference.V0(), options).Err(); (err == nil) != passes {
			t.Errorf("v0 held to %q: %v", protocol, err)
		}
	}
}

func TestRunsThatDoNotFinish(t *testing.T) {
	right := reference.V1()
	damaged := fstest.MapFS{"resources/algebra.jsonl.gz": {Data: []byte("this is not gzip")}}
	limits := conformance.Options{Suites: []string{"limits"}}
	for want, test := range map[string]struct {
		testee  conformance.Testee
		options conformance.Options
	}{
		"the testee is nil":            {conformance.TesteeFunc(nil), limits},
		`no suite "sums"`:              {right, conformance.Options{Suites: []string{"sums"}}},
		`no protocol "v2"`:             {right, conformance.Options{Protocol: "v2"}},
		"cannot be negative":           {right, conformance.Options{Checks: -1}},
		"nothing to run":               {right, conformance.Options{SkipRecorded: true, SkipGenerated: true}},
		`"sums-1" is neither`:          {right, conformance.Options{KnownFailures: []string{"sums-1"}}},
		`no case "limits-0"`:           {right, conformance.Options{Suites: limits.Suites, Case: "limits-0"}},
		"algebra.jsonl.gz: gzip":       {right, conformance.Options{Recorded: damaged}},
		"case limits-1-0: broken":      {replies("", errors.New("broken")), limits},
		"limits-1-0: the reply is not": {replies("null", nil), limits},
	} {
		if _, err := conformance.Run(test.testee, test.options); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want an error that says %s", err, want)
		}
	}
}

// A complaints collects what Test reports.
type complaints struct {
	testing.TB
	text string
}

func (c *complaints) Errorf(format string, args ...any) { c.text += fmt.Sprintf(format, args...) }

func TestTestSaysHowToRepeatAFailure(t *testing.T) {
	heard := &complaints{TB: t}
	conformance.Test(heard, failsOn("limits-generated-2"), conformance.Options{Suites: []string{"limits"}, Seed: 7, Checks: 3, SkipRecorded: true})
	if want := `conformance.Options{Seed: 7, Case: "limits-generated-2"}`; !strings.Contains(heard.text, want) {
		t.Errorf("got %s, want %s", heard.text, want)
	}
}

func TestParseKnownFailures(t *testing.T) {
	got, err := conformance.ParseKnownFailures("\ufeff# Old faults.\r\n\r\n wire \rparse-1-* # Text.\n")
	if want := []string{"wire", "parse-1-*"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
	for _, text := range []string{"wire\nwire parse", "wire\nparse-[", "wire\nsums"} {
		if _, err := conformance.ParseKnownFailures(text); !strings.HasPrefix(fmt.Sprint(err), "line 2: ") {
			t.Errorf("%q: got %v, want an error about line 2", text, err)
		}
	}
}

func TestServe(t *testing.T) {
	var out strings.Builder
	in := "\ufeff" + `{"suite": "format", "a": []}` + "\r\n\n" + `{"suite": "sums"}` + "\n{}"
	err := conformance.Serve(reference.V1(), strings.NewReader(in), &out)
	if want := `{"text":"{}"}` + "\n" + `{"unsupported":true}` + "\n"; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
	if want := `line 4: the request has no "suite"`; fmt.Sprint(err) != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
