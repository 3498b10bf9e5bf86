package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/allot/allot/cmd/allot/internal/clitest"
)

var (
	consoleBlock = regexp.MustCompile("(?ms)^```console\n(.*?)^```")
	anyBlock     = regexp.MustCompile("(?ms)^```.*?^```")
	prompt       = regexp.MustCompile(`(?m)^\$ `)
	commandLine  = regexp.MustCompile(`\A(?:.*\\\n)*.*\n?`)
	anyLines     = regexp.MustCompile(`(?m)^ *\\\.\\\.\\\.\n`)
	localLink    = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ +(.*)`)
	notInAnchor  = regexp.MustCompile(`[^\pL\d _-]`)
)

// forEachPage runs a subtest for the README and for each page under docs.
func forEachPage(t *testing.T, check func(t *testing.T, root, page, text string)) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	if len(pages) == 0 {
		t.Fatal("found no pages")
	}
	for _, page := range append(pages, filepath.Join(root, "README.md")) {
		t.Run(filepath.Base(page), func(t *testing.T) { check(t, root, page, clitest.PageText(t, page)) })
	}
}

// Each "$ ..." in a console block must show what follows it, warnings first. A
// line that is only "..." stands for any number of lines.
func TestTheManualsCommandsAreTrue(t *testing.T) {
	forEachPage(t, func(t *testing.T, root, _, text string) {
		blocks := consoleBlock.FindAllStringSubmatch(text, -1)
		if len(blocks) == 0 {
			return
		}
		shell := newConsole(t, root)
		for _, block := range blocks {
			for _, session := range prompt.Split(block[1], -1)[1:] {
				command := commandLine.FindString(session)
				want := session[len(command):]
				got := shell.run(command)
				pattern := anyLines.ReplaceAllString(regexp.QuoteMeta(want), `(.*\n)*`)
				if !regexp.MustCompile(`\A` + pattern + `\z`).MatchString(got) {
					t.Errorf("%s(-page +got)\n%s", command, cmp.Diff(want, got))
				}
			}
		}
	})
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	forEachPage(t, func(t *testing.T, _, page, text string) {
		prose := regexp.MustCompile("`[^`\n]*`").ReplaceAllString(anyBlock.ReplaceAllString(text, ""), "")
		for _, link := range localLink.FindAllStringSubmatch(prose, -1) {
			target, anchor := page, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Error(err)
			} else if anchor != "" && !hasAnchor(clitest.PageText(t, target), anchor) {
				t.Errorf("%s has no heading #%s", filepath.Base(target), anchor)
			}
		}
	})
}

func hasAnchor(text, anchor string) bool {
	for _, title := range heading.FindAllStringSubmatch(text, -1) {
		words := notInAnchor.ReplaceAllString(strings.ToLower(title[1]), "")
		if strings.ReplaceAll(words, " ", "-") == anchor {
			return true
		}
	}
	return false
}

func TestTheManualsCodeRuns(t *testing.T) {
	clitest.CheckCode(t, "../..", "README.md", "examples/first/main.go")
	clitest.CheckCode(t, "../..", "docs/production.md", "examples/framework/main.go")
	clitest.CheckCode(t, "../..", "docs/frameworks.md", "examples/framework/main.go", "examples/framework/memory.go", "bench/frameworks_test.go")
	clitest.CheckCode(t, "../..", "docs/placement.md", "examples/recipes/placement_test.go")
	clitest.CheckCode(t, "../..", "docs/fitting.md", "examples/recipes/fitting_test.go")
	clitest.CheckCode(t, "../..", "docs/checker.md", "examples/recipes/checker_test.go")
	clitest.CheckCode(t, "../..", "docs/operators.md", "sdk/v1/cluster/example_test.go", "cmd/allot/operator_test.go")
}
