package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/allot/allot/cmd/allot/internal/clitest"
)

var (
	// shellWord is a run of quoted and bare text, with no space outside the quotes.
	shellWord   = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|[^\s'"])+`)
	shellQuoted = regexp.MustCompile(`'[^']*'|"[^"]*"`)
)

// A console runs the command lines of one page, in a directory that has a copy of
// the examples. It knows as much of a shell as the manual uses: quotes, pipes, >,
// export, cat, echo and "go run". Anything else fails the test.
type console struct {
	t        *testing.T
	root     string // It is the project's own directory.
	lastCode int
}

func newConsole(t *testing.T, root string) *console {
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(filepath.Join(root, "examples"))); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	return &console{t: t, root: root}
}

// run returns what a command line shows: its warnings and then its output.
func (c *console) run(line string) string {
	var stdout, stderr string
	var args []string
	words := shellWord.FindAllString(strings.ReplaceAll(line, "\\\n", " "), -1)
	for i, word := range append(words, "|") {
		if word != "|" && word != ">" && !strings.HasPrefix(word, "#") {
			args = append(args, shellQuoted.ReplaceAllStringFunc(word, func(quoted string) string { return quoted[1 : len(quoted)-1] }))
			continue
		}
		result := c.command(stdout, args)
		stdout = result.Stdout
		stderr += result.Stderr
		c.lastCode = result.Code
		args = nil
		if word == ">" {
			if err := os.WriteFile(words[i+1], []byte(stdout), 0o600); err != nil {
				c.t.Fatal(err)
			}
			return stderr
		}
		if word != "|" {
			break
		}
	}
	return stderr + stdout
}

func (c *console) command(stdin string, args []string) clitest.Outcome {
	line := strings.Join(args, " ")
	switch {
	case args[0] == "allot":
		return allot.Run(c.t, stdin, args[1:]...)
	case strings.HasPrefix(line, "go run ./cmd/allot"):
		return allot.Run(c.t, stdin, args[3:]...)
	case strings.HasPrefix(line, "go run ./"):
		return c.goRun(stdin, args[1:])
	case args[0] == "cat" && len(args) == 2:
		return clitest.Outcome{Stdout: clitest.ContentOf(c.t, args[1])}
	case line == "echo $?":
		return clitest.Outcome{Stdout: strconv.Itoa(c.lastCode) + "\n"}
	case args[0] == "echo":
		return clitest.Outcome{Stdout: strings.Join(args[1:], " ") + "\n"}
	case args[0] == "export":
		for _, assignment := range args[1:] {
			name, value, _ := strings.Cut(assignment, "=")
			c.t.Setenv(name, value)
		}
		return clitest.Outcome{}
	}
	c.t.Fatalf("cannot run %s; a command that no test can run belongs in an sh block", line)
	return clitest.Outcome{}
}

func (c *console) goRun(stdin string, args []string) clitest.Outcome {
	if testing.Short() {
		c.t.Skip("it builds another program")
	}
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(c.t.Context(), "go", args...)
	cmd.Dir = c.root
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		c.t.Fatal(err)
	}
	return clitest.Outcome{T: c.t, Code: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
}
