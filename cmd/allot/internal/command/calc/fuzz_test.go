package calc

import (
	"strings"
	"testing"

	"github.com/allot/allot/cmd/allot/internal/cli"
	sdk "github.com/allot/allot/sdk/v1"
)

func FuzzCalc(f *testing.F) {
	f.Add(logStart+"with cpus(a, b):1; ports:[1-2, 4-5] (x)", `cpus:1 - "a b":{c} == z:1`)
	f.Add(`{"cpus":1,"p_revocable":"[1-2]"}`, currentCPU)
	f.Fuzz(func(t *testing.T, stdin, expression string) {
		if strings.Contains(expression, "@") || len(stdin+expression) > 2000 {
			t.Skip("it would read this machine's files, or take long")
		}
		allot.IsSane(t, stdin, "calc", "--", "-", "+", expression)
		if o := allot.Run(t, stdin, "calc", "-"); o.Code == cli.ExitYes {
			if _, err := sdk.Parse(o.Stdout); err != nil {
				t.Errorf("the answer cannot be read back: %v", err)
			}
		}
	})
}

const currentCPU = `{"name":"cpus","type":"SCALAR","scalar":{"value":1},"reservations":[{"type":"DYNAMIC","role":"db","principal":"ops"}]}`

func TestAnyPartOfAFileMayBeOdd(t *testing.T) {
	allot.TryOddParts(t, currentCPU, "calc", "-")
}
