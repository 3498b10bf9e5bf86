package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var (
	consoleBlock = regexp.MustCompile("(?ms)^```console\n(.*?)^```")
	goBlock      = regexp.MustCompile("(?ms)^```go\n(.*?)^```")
	shellWord    = regexp.MustCompile(`'[^']*'|\S+`)
)

// checkConsole runs each "$ allot ..." in the console blocks of a page, from the
// project's root, and compares its warnings and output with what follows it.
// A line that is only "..." stands for any number of lines.
func checkConsole(t *testing.T, page string) {
	t.Chdir("../..")
	ran := 0
	for _, block := range consoleBlock.FindAllStringSubmatch(strings.ReplaceAll(contentOf(t, page), "\r\n", "\n"), -1) {
		for _, session := range regexp.MustCompile(`(?m)^\$ `).Split(block[1], -1)[1:] {
			command, want, _ := strings.Cut(session, "\n")
			got := runPipeline(t, command)
			pattern := regexp.MustCompile(`(?m)^ *\\\.\\\.\\\.\n`).ReplaceAllString(regexp.QuoteMeta(want), `(.*\n)*`)
			if !regexp.MustCompile(`\A` + pattern + `\z`).MatchString(got) {
				t.Errorf("%s: %s (-page +got)\n%s", page, command, cmp.Diff(want, got))
			}
			ran++
		}
	}
	if ran == 0 {
		t.Errorf("%s has no commands", page)
	}
}

func runPipeline(t *testing.T, line string) string {
	var stdout, stderr string
	for command := range strings.SplitSeq(line, " | ") {
		args := shellWord.FindAllString(strings.Replace(command, "go run ./cmd/allot", "allot", 1), -1)
		if args[0] != "allot" {
			t.Fatalf("cannot run %s", command)
		}
		for i := range args {
			args[i] = strings.Trim(args[i], "'")
		}
		o := allot(t, stdout, args[1:]...)
		stdout, stderr = o.stdout, stderr+o.stderr
	}
	return stderr + stdout
}

// checkCode wants each Go block of a page to be in a file that a test runs.
func checkCode(t *testing.T, page, source string) {
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	blocks := goBlock.FindAllStringSubmatch(contentOf(t, page), -1)
	if len(blocks) == 0 {
		t.Errorf("%s has no code", page)
	}
	for _, block := range blocks {
		if !strings.Contains(words(contentOf(t, source)), words(block[1])) {
			t.Errorf("this code of %s is not in %s:\n%s", page, source, block[1])
		}
	}
}

func TestReadmeIsTrue(t *testing.T) {
	checkConsole(t, "README.md")
	checkCode(t, "README.md", "examples/first/main.go")
}

func TestCommandPageIsTrue(t *testing.T) { checkConsole(t, "docs/command.md") }
