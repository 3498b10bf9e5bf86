package simtest_test

import (
	"errors"
	"flag"
	"strings"
	"testing"

	"github.com/allot/allot/generator/internal/template/simtest"
)

var (
	seeds     = flag.Uint64("seeds", 60, "how many histories to simulate")
	firstSeed = flag.Uint64("first-seed", 0, "the seed of the first history")
	failures  = flag.Int("failures", 1, "after how many failures to stop")
	trace     = flag.Bool("trace", false, "print the whole trace of each failure")
)

func TestSeeds(t *testing.T) {
	if testing.Short() {
		*seeds = min(*seeds, 10)
	}
	trySeeds(t, *seeds)
}

// TestManySeeds is for the planted bugs, which name it. It is too slow to run unasked.
func TestManySeeds(t *testing.T) {
	if flag.Lookup("test.run").Value.String() != "ManySeeds" {
		t.Skip("needs -run ManySeeds")
	}
	trySeeds(t, 2000)
}

func trySeeds(t *testing.T, count uint64) {
	failed := 0
	for seed := *firstSeed; seed < *firstSeed+count && failed < *failures; seed++ {
		err := simtest.Run(simtest.Config{}, seed)
		if err == nil {
			continue
		}
		failed++
		t.Error(err)
		var failure *simtest.Failure
		if *trace && errors.As(err, &failure) {
			t.Log("\n" + strings.Join(failure.Trace, "\n"))
		}
	}
}
