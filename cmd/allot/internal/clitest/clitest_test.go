package clitest

import (
	"path/filepath"
	"testing"

	"github.com/spf13/cobra"

	"github.com/allot/allot/cmd/allot/internal/cli"
)

// A witness counts the failures of a test in its place.
type witness struct {
	testing.TB
	failures int
}

func (w *witness) Errorf(string, ...any) { w.failures++ }
func (w *witness) Fatalf(string, ...any) { w.failures++ }

func TestEachCheckCanFail(t *testing.T) {
	for name, check := range map[string]func(Outcome){
		"Exits":   func(o Outcome) { o.Exits(cli.ExitYes) },
		"Prints":  func(o Outcome) { o.Prints("err") },
		"Logs":    func(o Outcome) { o.Logs("out") },
		"Refuses": func(o Outcome) { o.Refuses("err") },
		"Decoded": func(o Outcome) { Decoded[int](o) },
	} {
		w := &witness{TB: t}
		check(Outcome{T: w, Code: cli.ExitBad, Stdout: "out", Stderr: "err"})
		if w.failures != 1 {
			t.Errorf("%s failed %d times, want once", name, w.failures)
		}
	}
}

func TestOddPartsReachEveryValue(t *testing.T) {
	seen := map[string]bool{}
	echo := func(a *cli.App) *cobra.Command {
		return &cobra.Command{Use: "echo", RunE: func(*cobra.Command, []string) error {
			file, _ := a.In.Text("-", 1)
			seen[string(file.Data)] = true
			return a.Out.JSON(string(file.Data))
		}}
	}
	With(echo).TryOddParts(t, `{"a":[1]}`, "echo")
	for _, want := range []string{"null", `{"a":-1}`, `{"a":[{}]}`} {
		if !seen[want] {
			t.Errorf("%s was not tried, but %v", want, seen)
		}
	}
}

func TestCodeMayBeSpacedOtherwise(t *testing.T) {
	page := TempFile(t, "page.md", "```go\r\nx :=   1\r\n```\r\n")
	source := TempFile(t, "main.go", "func main() {\n\tx := 1\n}\n")
	root := filepath.Dir(filepath.Dir(page))
	page, _ = filepath.Rel(root, page)
	source, _ = filepath.Rel(root, source)
	CheckCode(t, root, page, source)
}
