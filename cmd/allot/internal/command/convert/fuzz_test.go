package convert

import (
	"testing"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/clitest"
)

func FuzzConvert(f *testing.F) {
	f.Add(v0Task)
	f.Add(`{"type":"OFFERS","offers":[` + clitest.PlainOffer + `]}`)
	f.Add(convert(f, v1Task, "--out binary").Stdout)
	f.Fuzz(func(t *testing.T, text string) {
		allot.IsSane(t, text, "convert", "-", "--in", "binary", "--type", "TaskInfo", "--reservations", "legacy")
		if once := allot.IsSane(t, text, "convert", "-"); once.Code == cli.ExitYes {
			// Without the keys that were lost, the type may be in doubt.
			if twice := convert(t, once.Stdout, ""); once.Stderr == "" && twice.Code == cli.ExitYes && twice.Stdout != once.Stdout {
				t.Errorf("converting again changed\n%s\nto\n%s", once.Stdout, twice.Stdout)
			}
		}
	})
}

func TestAnyPartOfAFileMayBeOdd(t *testing.T) {
	allot.TryOddParts(t, `{"type":"OFFERS","offers":{"offers":[`+clitest.PlainOffer+`]}}`, "convert", "-", "--reservations", "endpoint")
}
