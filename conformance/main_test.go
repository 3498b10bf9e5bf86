// Package conformance_test tests the runner, and runs one suite on both SDKs. The
// checks are in internal/suite; those that need both versions at once are here.
package conformance_test

import (
	"flag"
	"log"
	"os"
	"runtime/debug"
	"testing"

	_ "pgregory.net/rapid" // registers the flags set below
)

// TestMain seeds the property tests, so that a default run is repeatable.
// The command line overrides it: -rapid.seed=0 draws a new seed.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			log.Fatal(err)
		}
	}
	// The tests make much garbage and keep little, so collecting less often saves time.
	debug.SetGCPercent(400)
	os.Exit(m.Run())
}
