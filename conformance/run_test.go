package conformance_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/allot/allot/conformance"
	"github.com/allot/allot/conformance/internal/messages"
	"github.com/allot/allot/conformance/reference"
	sdk "github.com/allot/allot/sdk/v1"
)

func TestSDKsPassGeneratedCases(t *testing.T) {
	const checks = 30
	for protocol, testee := range map[string]conformance.Testee{"v0": reference.V0(), "v1": reference.V1()} {
		t.Run(protocol, func(t *testing.T) {
			asked := map[string]bool{}
			spy := func(suite string, request []byte) ([]byte, error) {
				_, rest, _ := strings.Cut(string(request), `"id":"`+suite+"-generated-")
				name, _, _ := strings.Cut(rest, `"`)
				asked[suite+" "+name] = true
				return testee.Answer(suite, request)
			}
			report := mustRun(t, conformance.TesteeFunc(spy), conformance.Options{Protocol: protocol, Seed: 1, Checks: checks, SkipRecorded: true})
			if total := report.Total(); total.Passed != len(asked) || total.Unsupported > 0 {
				t.Errorf("want %d to pass:\n%s%v", len(asked), report.Table(), report.Failures)
			}
			for _, want := range []string{"algebra disk.source.vendor-value", "algebra 30", "limits malformed-2", "capabilities 1"} {
				if !asked[want] {
					t.Errorf("the run lacks the case %s", want)
				}
			}
			for _, name := range messages.Names(protocol) {
				if !asked["wire "+name] {
					t.Errorf("the run lacks the message %s", name)
				}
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

// wrongWhen is right but for "contains", which it gets wrong where the fault
// says. It declines the systematic cases, so that the random ones must find that.
func wrongWhen(fault func(a, b sdk.Resources) bool) conformance.TesteeFunc {
	return func(_ string, request []byte) ([]byte, error) {
		if _, name, _ := strings.Cut(string(request), "-generated-"); name[0] > '9' {
			return nil, errors.ErrUnsupported
		}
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

// declines is right but for the requests whose id holds a text.
func declines(id string) conformance.TesteeFunc {
	return func(suite string, request []byte) ([]byte, error) {
		if strings.Contains(string(request), `"id":"`+id) {
			return nil, errors.ErrUnsupported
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
		"all declined, known":  {replies("", errors.ErrUnsupported), []string{"shrink"}, "nothing was supported"},
		"one declined":         {declines(`shrink-1-7"`), nil, "shrink was asked for by name, but 1 of its 180 cases were declined"},
		"one declined, known":  {declines(`shrink-1-7"`), []string{"shrink-1-7"}, "<nil>"},
		"a panic":              {panics, nil, "180 of 180 cases failed"},
		"one wrong":            {failsOn(`shrink-1-7"`), nil, "1 of 180 cases failed"},
		"known by id":          {failsOn(`shrink-1-7"`), []string{"shrink-1-7"}, "<nil>"},
		"known by suite":       {failsOn(`shrink-1-7"`), []string{"shrink"}, "<nil>"},
		"known by pattern":     {failsOn("shrink-generated"), []string{"shrink-generated-*"}, "<nil>"},
		"another is known":     {failsOn(`shrink-1-7"`), []string{"shrink-1-8"}, "1 of 180 cases failed; these known failures are stale"},
		"stale":                {reference.V1(), []string{"shrink"}, "stale"},
		"of a suite not run":   {reference.V1(), []string{"algebra"}, "<nil>"},
	} {
		t.Run(name, func(t *testing.T) {
			report := mustRun(t, test.testee, conformance.Options{Suites: []string{"shrink"}, Checks: 5, Seed: 1, KnownFailures: test.known})
			if got := fmt.Sprint(report.Err()); !strings.Contains(got, test.want) {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

func TestSuitesThatAreNotNamedMayBeDeclined(t *testing.T) {
	folder := fstest.MapFS{}
	for _, name := range []string{"resources/shrink.jsonl.gz", "resources/limits.jsonl.gz"} {
		folder[name] = &fstest.MapFile{Data: must(os.ReadFile("testdata/" + name))}
	}
	report := mustRun(t, declines("limits"), conformance.Options{SkipGenerated: true, Recorded: folder})
	if err := report.Err(); err != nil || report.Total().Unsupported != 300 || len(report.KnownFailures()) > 0 {
		t.Errorf("%v:\n%s", err, report.Table())
	}
}

func TestUpdateKnownFailures(t *testing.T) {
	const others = "# Our own way.\nformat  # See the notes.\n\nalgebra-1-4\n"
	whole := conformance.Options{Suites: []string{"shrink"}, Checks: 2, Seed: 1}
	recordedAlone, generatedAlone, oneCase, noRecordings := whole, whole, whole, whole
	recordedAlone.SkipGenerated = true
	generatedAlone.SkipRecorded = true
	oneCase.Case = "shrink-1-7"
	noRecordings.Recorded = fstest.MapFS{}
	for name, test := range map[string]struct {
		testee    conformance.Testee
		options   conformance.Options
		old, want string
	}{
		"mended and new":     {failsOn(`shrink-1-7"`), whole, "shrink-1-8 # Mended.\n" + others, others + "shrink-1-7\n"},
		"still failing":      {failsOn(`shrink-1-7"`), whole, "shrink-1-? # Old.\n" + others, "shrink-1-? # Old.\n" + others},
		"generated":          {failsOn("shrink-generated"), whole, "", "shrink-generated-*\n"},
		"declined":           {declines(`shrink-1-7"`), whole, "wire", "wire\nshrink-1-7\n"},
		"saved on Windows":   {failsOn(`shrink-1-7"`), whole, "\ufeff# Ours.\r\nwire\r\n", "# Ours.\r\nwire\r\nshrink-1-7\r\n"},
		"recorded alone":     {reference.V1(), recordedAlone, "shrink-1-8\nshrink-generated-*\nshrink-g*\nshrink\n", "shrink-generated-*\nshrink-g*\nshrink\n"},
		"generated alone":    {reference.V1(), generatedAlone, "shrink-1-8\nshrink-generated-*\n", "shrink-1-8\n"},
		"recordings missing": {reference.V1(), noRecordings, "shrink-1-8\nshrink-generated-*\n", "shrink-1-8\n"},
		"one case":           {failsOn(`shrink-1-7"`), oneCase, "shrink-1-8\n", "shrink-1-8\nshrink-1-7\n"},
	} {
		got, err := conformance.UpdateKnownFailures(test.old, test.options, mustRun(t, test.testee, test.options))
		if got != test.want || err != nil {
			t.Errorf("%s: got %q and %v, want %q", name, got, err, test.want)
		}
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

func TestProtocolDecidesWhatIsOnTheWire(t *testing.T) {
	for _, test := range []struct {
		testee            conformance.Testee
		protocol, message string
		passed, failed    int
	}{
		{reference.V0(), "", "Offer", 1, 0},
		{reference.V0(), "v1", "Offer", 0, 1},
		// These have other bytes in each version.
		{reference.V0(), "", "Call.Subscribe", 1, 0},
		{reference.V1(), "", "Call.Subscribe-v0", 1, 0},
		{reference.V0(), "", "master.Call.DrainAgent", 1, 0},
		{reference.V1(), "v0", "master.Call.DrainAgent", 0, 1},
		// A port need not have these, but one that answers must be right.
		{reference.V0(), "", "APIResult", 0, 0},
		{declines("wire"), "v1", "PlanSnapshot", 0, 0},
		{declines("wire"), "v1", "agent.Call.ReadLog", 0, 0},
		{failsOn("wire"), "v1", "agent.Call.ReadLog", 0, 1},
	} {
		options := conformance.Options{Suites: []string{"wire"}, Protocol: test.protocol, Case: "wire-generated-" + test.message, SkipRecorded: true}
		got := mustRun(t, test.testee, options).Total()
		if got.Passed != test.passed || got.Failed != test.failed || got.Unsupported > 0 {
			t.Errorf("%s held to %q: got %+v", test.message, test.protocol, got)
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
