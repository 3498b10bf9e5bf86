package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// An outcome is what one run of the program left behind.
type outcome struct {
	t              testing.TB
	code           int
	stdout, stderr string
}

// allot runs the program in this process, with stdin as its standard input.
func allot(t testing.TB, stdin string, args ...string) outcome {
	var stdout, stderr strings.Builder
	code := run(args, strings.NewReader(stdin), &stdout, &stderr)
	return outcome{t, code, stdout.String(), stderr.String()}
}

// exits stops the test unless the run ended with code.
func (o outcome) exits(code int) outcome {
	o.t.Helper()
	if o.code != code {
		o.t.Fatalf("exit code %d, want %d\nstdout: %s\nstderr: %s", o.code, code, o.stdout, o.stderr)
	}
	return o
}

// prints checks that standard output holds each part.
func (o outcome) prints(parts ...string) outcome {
	o.t.Helper()
	return o.holds("stdout", o.stdout, parts)
}

// logs checks that standard error holds each part.
func (o outcome) logs(parts ...string) outcome {
	o.t.Helper()
	return o.holds("stderr", o.stderr, parts)
}

// refuses checks for exit code 2, no output, and a message with each part.
func (o outcome) refuses(parts ...string) {
	o.t.Helper()
	if o.exits(exitBad).logs(parts...).stdout != "" {
		o.t.Errorf("a refusal printed %q", o.stdout)
	}
}

func (o outcome) holds(stream, text string, parts []string) outcome {
	o.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			o.t.Errorf("%s lacks %q:\n%s", stream, part, text)
		}
	}
	return o
}

// decoded returns standard output, read as JSON.
func decoded[T any](o outcome) T {
	o.t.Helper()
	var v T
	if err := json.Unmarshal([]byte(o.stdout), &v); err != nil {
		o.t.Fatalf("%v\nstdout: %s\nstderr: %s", err, o.stdout, o.stderr)
	}
	return v
}

// tempFile writes a file that lasts as long as the test, and returns its path.
func tempFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
