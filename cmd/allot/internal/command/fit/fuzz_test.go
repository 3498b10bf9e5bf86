package fit

import (
	"testing"

	"github.com/allot/allot/cmd/allot/internal/clitest"
)

func FuzzFit(f *testing.F) {
	f.Add(clitest.PlainOffer, "ports:2")
	f.Add(`{"type":"OFFERS","offers":[`+clitest.PlainOffer+`]}{"type":"A"}`, "ports:[1-9];disk[MOUNT]:1")
	f.Fuzz(func(t *testing.T, offers, need string) { allot.IsSane(t, offers, "fit", "--", "-", need) })
}

func FuzzCluster(f *testing.F) {
	f.Add(clitest.SmallState, "hostname:UNIQUE")
	f.Add(clitest.SmallState, `[["rack","GROUP_BY","2"]]`)
	f.Fuzz(func(t *testing.T, dump, constraint string) {
		allot.IsSane(t, dump, "fit", "-", "cpus:1", "--role", "web", "--where="+constraint)
	})
}

func TestAnyPartOfAFileMayBeOdd(t *testing.T) {
	allot.TryOddParts(t, `{"type":"OFFERS","offers":{"offers":[`+clitest.PlainOffer+`]}}`, "fit", "-", "ports:2")
	allot.TryOddParts(t, clitest.SmallState, "fit", "-", "cpus:1", "--role", "web")
}
