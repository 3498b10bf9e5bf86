package scheduler

import (
	"flag"
	"log"
	"os"
	"testing"
)

// TestMain seeds the property test, so that a default run is repeatable.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		log.Fatal(err)
	}
	os.Exit(m.Run())
}
