package main

import (
	"errors"
	"strings"
	"testing"
)

func TestRootHelpAndCompletion(t *testing.T) {
	allot(t, "").exits(exitYes).prints("Usage:", "--json", "Resources and messages:\n  calc", "Timed reservations:\n")
	allot(t, "", "--version").exits(exitYes).prints("allot version")
	allot(t, "", "help", "fit").exits(exitYes).prints("allot fit {DUMP... | OFFERS} NEED")
	allot(t, "", "completion", "bash").exits(exitYes).prints("__start_allot")
	allot(t, "", "__complete", "convert", "--reservations", "").exits(exitYes).prints("current\nlegacy\nendpoint\n")
	for _, cmd := range newRootCommand(&app{}).Commands() {
		allot(t, "", cmd.Name(), "--help").exits(exitYes).prints("Examples:\n  ")
	}
}

func TestRootRefusesBadCommandLines(t *testing.T) {
	allot(t, "", "help", "usgae").refuses("did you mean usage?")
	allot(t, "", "completion", "csh").refuses(`unknown command "csh"`)
	allot(t, "", "usgae").refuses("did you mean usage?")
	allot(t, "", "frobnicate").refuses(`unknown command "frobnicate"`, "allot --help")
	allot(t, "", "--frob\x1b[2J").refuses(`unknown flag: --frob\x1b[2J`, "allot --help")
}

func TestNeedArgs(t *testing.T) {
	check := needArgs("OFFERS", "NEED")
	for want, args := range map[string][]string{
		"missing OFFERS and NEED": {},
		"missing NEED":            {"a"},
		`unexpected argument "c" after OFFERS and NEED`: {"a", "b", "c"},
	} {
		if err := check(nil, args); err == nil || err.Error() != want {
			t.Errorf("%q: got %v, want %s", args, err, want)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestFailedOutputIsAnError(t *testing.T) {
	var stderr strings.Builder
	code := run([]string{"--help"}, strings.NewReader(""), fullDisk{}, &stderr)
	outcome{t: t, code: code, stderr: stderr.String()}.refuses("write the output: no space left")
}
