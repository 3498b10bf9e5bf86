package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSVGLeavesItsInputAlone(t *testing.T) {
	for command, example := range map[string]string{"plan": planExample, "simulate": "../../examples/teams.yaml"} {
		content := contentOf(t, example)
		path := tempFile(t, "scenario.yaml", content)
		link := filepath.Join(t.TempDir(), "link.svg")
		if err := os.Symlink(path, link); err != nil {
			t.Fatal(err)
		}
		allot(t, "", command, path, "--svg", path).refuses("would overwrite")
		allot(t, "", command, path, "--svg", link).refuses("would overwrite")

		redirected, err := os.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = redirected.Close() })
		var stdout, stderr strings.Builder
		code := run([]string{command, "-", "--svg", path}, redirected, &stdout, &stderr)
		outcome{t, code, stdout.String(), stderr.String()}.refuses("would overwrite")

		if contentOf(t, path) != content {
			t.Errorf("%s changed its input", command)
		}
	}
}
