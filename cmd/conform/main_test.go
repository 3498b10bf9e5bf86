package main

import (
	"encoding/json"
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/allot/allot/internal/system/version"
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
		args := []string{"--suite", "convert,capabilities", "--checks", "3", "--skip-recorded", "--seed", "1", "--protocol", version, "--", os.Args[0], "testee", version}
		want(t, args, exitYes, "convert               16       0            0", "PASS with seed 1\n")
	}
}

func TestPythonExamplePasses(t *testing.T) {
	needs(t, "python3")
	args := []string{"--suite", "quantities", "--seed", "1", "--checks", "200", "--", "python3", "../../examples/testee/quantities.py"}
	want(t, args, exitYes, "total                618       0            0")
}

func TestVersion(t *testing.T) {
	want(t, []string{"--version"}, exitYes, "conform version "+version.String())
}

// declinesRandom declines the 20 random cases, whose ids end in their number.
const declinesRandom = `while read -r line; do case $line in *generated-[0-9]*) echo '{"unsupported": true}';; *) echo '{"valid": true}';; esac; done`

func TestDeclinedCasesFailANamedSuite(t *testing.T) {
	junitPath := filepath.Join(t.TempDir(), "report.xml")
	known := writeFile(t, "validate-generated-[a-z]*\n")
	want(t, shell(t, declinesRandom, "--known-failures", known, "--junit", junitPath), exitNo, "validate was asked for by name, but 20 of its")
	if got := readFile(t, junitPath); !strings.Contains(got, `failures="2"`) {
		t.Errorf("the suite and the run should both fail:\n%s", got)
	}
	want(t, shell(t, declinesRandom, "--known-failures", writeFile(t, "validate\n")), exitYes, "PASS with seed 3 (20 of ", " cases were declined)")
}

func writeFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "known.txt")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestWritingKnownFailuresKeepsOtherSuites(t *testing.T) {
	const others = "# We print in our own way.\nformat # For good.\n"
	path := writeFile(t, others+"validate-generated-999\n")
	fresh := filepath.Join(t.TempDir(), "fresh.txt")
	want(t, shell(t, acceptsAll, "--known-failures", path, "--write-known-failures", fresh), exitNo)
	want(t, shell(t, acceptsAll, "--write-known-failures", path), exitNo)
	for _, got := range []string{readFile(t, path), readFile(t, fresh)} {
		if got != others+"validate-generated-*\n" {
			t.Errorf("got %q", got)
		}
	}

	const notes = "These are not known failures.\n"
	path = writeFile(t, notes)
	want(t, shell(t, acceptsAll, "--write-known-failures", path), exitBad, "--write-known-failures: ", "line 1")
	if got := readFile(t, path); got != notes {
		t.Errorf("the file became %q", got)
	}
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

	data := []byte(readFile(t, junitPath))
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
	const named = "case validate-generated-provider_id-absent: "
	want(t, shell(t, `echo oops >&2; exit 3`), exitBad, named, "exit status 3", "stderr  oops")
	want(t, shell(t, `sleep 60`, "--timeout", "50ms"), exitBad, named, "no reply in 100ms", "--timeout 50ms")
	want(t, shell(t, `read -r line; printf '\033[2J\n'; sleep 60`), exitBad, named, `not a JSON object: "\x1b[2J"`)
	want(t, shell(t, `exit 0`, "--json"), exitBad, `"pass": false`, `"error": "`+named)
}

func TestBadCommandLines(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	for cause, args := range map[string][]string{
		"missing PROGRAM":     {},
		"unknown flag":        {"--fast", "--", missing},
		`no suite "sums"`:     {"--suite", "sums", "--", missing},
		"must be above zero":  {"--timeout", "0", "--", missing},
		"--known-failures: ":  {"--known-failures", missing, "--", missing},
		"--recorded: ":        {"--recorded", missing, "--", missing},
		"none of the folders": {"--recorded", t.TempDir(), "--", missing},
		"start the program":   {"--", missing},
		"v0 or v1":            {"testee", "v2"},
	} {
		want(t, args, exitBad, cause)
	}
}
