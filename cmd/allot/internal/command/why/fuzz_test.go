package why

import (
	"testing"

	"github.com/allot/allot/cmd/allot/internal/clitest"
)

func TestAnyPartOfAFileMayBeOdd(t *testing.T) {
	allot.TryOddParts(t, clitest.SmallState, "why", "-", "shop")
}

func FuzzWhy(f *testing.F) {
	f.Add(clitest.SmallState)
	f.Fuzz(func(t *testing.T, dump string) { allot.IsSane(t, dump, "why", "-", "shop") })
}
