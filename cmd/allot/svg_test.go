package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/allot/allot/cmd/allot/internal/clitest"
)

func TestSVGLeavesItsInputAlone(t *testing.T) {
	for command, example := range map[string]string{"plan": "../../examples/reservations.yaml", "simulate": "../../examples/teams.yaml"} {
		content := clitest.ContentOf(t, example)
		path := clitest.TempFile(t, "scenario.yaml", content)
		link := filepath.Join(t.TempDir(), "link.svg")
		if err := os.Symlink(path, link); err != nil {
			t.Fatal(err)
		}
		allot.Run(t, "", command, path, "--svg", path).Refuses("would overwrite")
		allot.Run(t, "", command, path, "--svg", link).Refuses("would overwrite")

		redirected, err := os.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = redirected.Close() })
		var stdout, stderr strings.Builder
		code := allot.Main([]string{command, "-", "--svg", path}, redirected, &stdout, &stderr)
		clitest.Outcome{T: t, Code: code, Stdout: stdout.String(), Stderr: stderr.String()}.Refuses("would overwrite")

		if clitest.ContentOf(t, path) != content {
			t.Errorf("%s changed its input", command)
		}
	}
}
