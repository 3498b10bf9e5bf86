package place

import (
	"regexp"
	"testing"

	"github.com/allot/allot/cmd/allot/internal/clitest"
)

func FuzzPlace(f *testing.F) {
	f.Add(smallPlacement)
	f.Add(clitest.ContentOf(f, placeExample))
	f.Fuzz(func(t *testing.T, text string) {
		if largeCount.MatchString(text) {
			t.Skip("it would take long")
		}
		allot.IsSane(t, text, "place", "-")
	})
}

var largeCount = regexp.MustCompile(`count\W*(\w{4}|\d\w*[a-zA-Z])`)

const smallPlacement = `{"agents":[{"name":"a","count":2,"resources":"cpus:4","attributes":{"rack":"r1"},"domain":{"region":"eu","zone":"a"}}],
		"tasks":[{"name":"web","need":"cpus:1","count":3,"constraints":["rack:MAX_PER:2"],"gang":true,"priority":1}],"strategy":"spread"}`

func TestAnyPartOfAFileMayBeOdd(t *testing.T) {
	allot.TryOddParts(t, smallPlacement, "place", "-")
}
