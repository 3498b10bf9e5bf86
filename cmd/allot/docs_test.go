package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var (
	consoleBlock = regexp.MustCompile("(?ms)^```console\n(.*?)^```")
	goBlock      = regexp.MustCompile("(?ms)^```go\n(.*?)^```")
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
		t.Run(filepath.Base(page), func(t *testing.T) { check(t, root, page, pageText(t, page)) })
	}
}

func pageText(t *testing.T, page string) string {
	return strings.ReplaceAll(contentOf(t, page), "\r\n", "\n")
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
			} else if anchor != "" && !hasAnchor(pageText(t, target), anchor) {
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

// checkCode wants each Go block of a page to be in one of some files that tests run.
// The paths are from the project's root.
func checkCode(t *testing.T, page string, sources ...string) {
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	blocks := goBlock.FindAllStringSubmatch(pageText(t, filepath.Join("../..", page)), -1)
	if len(blocks) == 0 {
		t.Errorf("%s has no code", page)
	}
	code := ""
	for _, source := range sources {
		code += words(contentOf(t, filepath.Join("../..", source)))
	}
	for _, block := range blocks {
		if !strings.Contains(code, words(block[1])) {
			t.Errorf("this code of %s is not in %v:\n%s", page, sources, block[1])
		}
	}
}

func TestTheManualsCodeRuns(t *testing.T) {
	checkCode(t, "README.md", "examples/framework/main.go")
	checkCode(t, "docs/frameworks.md", "examples/framework/main.go", "bench/frameworks_test.go")
	checkCode(t, "docs/placement.md", "examples/recipes/placement_test.go")
	checkCode(t, "docs/fitting.md", "examples/recipes/fitting_test.go")
	checkCode(t, "docs/checker.md", "examples/recipes/checker_test.go")
	checkCode(t, "docs/operators.md", "sdk/v1/cluster/example_test.go")
}
