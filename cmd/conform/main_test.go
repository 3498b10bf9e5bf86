package main

import (
	"encoding/json"
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestMain lets the test binary stand in for the command, so that tests can start it as a testee.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "testee" {
		main()
	}
	os.Exit(m.Run())
}

func conform(args ...string) (code int, stdout, stderr string) {
	var out, errOut strings.Builder
	code = run(append([]string{"conform"}, args...), strings.NewReader(""), &out, &errOut)
	return code, out.String(), errOut.String()
}

// want runs the command, and wants an exit code and some texts in its output.
func want(t *testing.T, args []string, wantCode int, parts ...string) {
	t.Helper()
	code, stdout, stderr := conform(args...)
	if code != wantCode {
		t.Errorf("%q exits %d, want %d:\n%s%s", args, code, wantCode, stdout, stderr)
	}
	for _, part := range parts {
		if !strings.Contains(stdout+stderr, part) {
			t.Errorf("%q does not print %q:\n%s%s", args, part, stdout, stderr)
		}
	}
}

func needs(t *testing.T, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skip(err)
	}
}

// shell returns the arguments that run the suite validate on a script.
func shell(t *testing.T, script string, flags ...string) []string {
	needs(t, "sh")
	return append(flags, "--suite", "validate", "--checks", "20", "--skip-recorded", "--seed", "3", "--", "sh", "-c", script)
}

const acceptsAll = `while read -r line; do echo '{"valid": true}'; done`

func TestOwnTesteesPass(t *testing.T) {
	for _, version := range []string{"v0", "v1"} {
		args := []string{"--checks", "3", "--skip-recorded", "--seed", "1", "--protocol", version, "--", os.Args[0], "testee", version}
		want(t, args, exitYes, "capabilities           3       0            0", "PASS with seed 1")
	}
}

func TestPythonExamplePasses(t *testing.T) {
	needs(t, "python3")
	args := []string{"--suite", "quantities,limits", "--seed", "1", "--checks", "200", "--", "python3", "../../examples/testee/quantities.py"}
	want(t, args, exitYes, "total                500       0          500")
}

func TestFailureIsShownAndRepeats(t *testing.T) {
	want(t, shell(t, acceptsAll), exitNo, "  input   resource = ", "  wanted  valid = false", "  got     valid = true", "FAIL with seed 3")

	junitPath := filepath.Join(t.TempDir(), "report.xml")
	_, stdout, _ := conform(shell(t, acceptsAll, "--json", "--junit", junitPath)...)
	var report jsonReport
	if err := json.Unmarshal([]byte(stdout), &report); err != nil || report.Pass || len(report.Failures) == 0 {
		t.Fatalf("%v:\n%s", err, stdout)
	}
	failure := report.Failures[0]
	flags, _, _ := strings.Cut(failure.Repeat, " -- ")
	want(t, append(strings.Fields(flags)[1:], "--", "sh", "-c", acceptsAll), exitNo, failure.String(), "1 of 1 cases failed")

	data, err := os.ReadFile(junitPath)
	if err != nil {
		t.Fatal(err)
	}
	var junit junitFile
	if err := xml.Unmarshal(data, &junit); err != nil || junit.Failures != 2 || !strings.Contains(junit.Suite.Cases[0].Failure.Text, failure.Repeat) {
		t.Errorf("%v:\n%s", err, data)
	}
}

func TestNothingSupportedDoesNotPass(t *testing.T) {
	want(t, shell(t, `while read -r line; do echo '{"unsupported": true}'; done`), exitNo, "nothing was supported")
}

func TestKnownFailuresExcuseUntilTheyGoStale(t *testing.T) {
	path := filepath.Join(t.TempDir(), "known.txt")
	want(t, shell(t, acceptsAll, "--write-known-failures", path), exitNo)
	want(t, shell(t, acceptsAll, "--known-failures", path), exitYes, "known", "PASS")
	want(t, shell(t, shellQuote(os.Args[0])+" testee v1", "--known-failures", path), exitNo, "stale", "validate-generated-*")
	want(t, shell(t, acceptsAll, "--known-failures", path, "--junit", path), exitBad, "would overwrite")
}

func TestBrokenProgramsNameTheCase(t *testing.T) {
	const named = "case validate-generated-1: "
	want(t, shell(t, `echo oops >&2; exit 3`), exitBad, named, "exit status 3", "stderr  oops")
	want(t, shell(t, `sleep 60`, "--timeout", "50ms"), exitBad, named, "no reply in 100ms", "--timeout 50ms")
	want(t, shell(t, `read -r line; printf '\033[2J\n'; sleep 60`), exitBad, named, `not a JSON object: "\x1b[2J"`)
	want(t, shell(t, `exit 0`, "--json"), exitBad, `"pass": false`, `"error": "`+named)
}

func TestBadCommandLines(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	for cause, args := range map[string][]string{
		"missing PROGRAM":    {},
		"unknown flag":       {"--fast", "--", missing},
		`no suite "sums"`:    {"--suite", "sums", "--", missing},
		"must be above zero": {"--timeout", "0", "--", missing},
		"--known-failures: ": {"--known-failures", missing, "--", missing},
		"--recorded: ":       {"--recorded", missing, "--", missing},
		"start the program":  {"--", missing},
		"v0 or v1":           {"testee", "v2"},
	} {
		want(t, args, exitBad, cause)
	}
}
