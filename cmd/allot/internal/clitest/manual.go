package clitest

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var goBlock = regexp.MustCompile("(?ms)^```go\n(.*?)^```")

// CheckCode wants each Go block of a page to be in one of some files that tests run.
// The paths are from root, which leads to the project's root.
func CheckCode(t *testing.T, root, page string, sources ...string) {
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	blocks := goBlock.FindAllStringSubmatch(PageText(t, filepath.Join(root, page)), -1)
	if len(blocks) == 0 {
		t.Errorf("%s has no code", page)
	}
	code := ""
	for _, source := range sources {
		code += words(ContentOf(t, filepath.Join(root, source)))
	}
	for _, block := range blocks {
		if !strings.Contains(code, words(block[1])) {
			t.Errorf("this code of %s is not in %v:\n%s", page, sources, block[1])
		}
	}
}

// PageText returns a page of the manual, with plain line ends.
func PageText(t *testing.T, page string) string {
	return strings.ReplaceAll(ContentOf(t, page), "\r\n", "\n")
}
