package suite

import (
	"testing"

	"github.com/allot/allot/sdk/v1/simtest"
)

// CheckSimulation runs the scheduler through a few histories that the template's own
// test of simtest does not.
func CheckSimulation(t *testing.T) {
	simtest.Check(t, simtest.Config{FirstSeed: 1000, Seeds: 15})
}
