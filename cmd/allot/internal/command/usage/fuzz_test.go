package usage

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/allot/allot/cmd/allot/internal/clitest"
)

func FuzzUsage(f *testing.F) {
	paths, _ := filepath.Glob("testdata/dumps/*.json")
	for _, path := range paths {
		f.Add(strings.Join(strings.Fields(clitest.ContentOf(f, path)), ""))
	}
	f.Add("9\n" + snapshot + `{"type":"A"}{"b`)
	f.Fuzz(func(t *testing.T, text string) { allot.IsSane(t, text, "usage", "-") })
}

func TestAnyPartOfAFileMayBeOdd(t *testing.T) {
	paths, _ := filepath.Glob("testdata/dumps/*.json")
	for _, path := range paths {
		allot.TryOddParts(t, clitest.ContentOf(t, path), "usage", "-")
	}
	allot.TryOddParts(t, snapshot, "usage", "-")
}
