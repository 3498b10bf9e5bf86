package mutants

import (
	"flag"
	"strings"
	"testing"

	"github.com/allot/allot/internal/dev/scratch"
)

var enabled = flag.Bool("mutants", false, "plant every bug; takes many minutes")

const template = "generator/internal/template/"

// A bug replaces text that occurs once in a file. One in a generated file is in
// that SDK only.
type bug struct {
	name, file, old, text string
	// test is a pattern for the tests that must catch it, after a package if
	// that is not ./conformance.
	test string
}

var groups = map[string][]bug{
	"core":       coreBugs,
	"protocol":   protocolBugs,
	"fit":        fitBugs,
	"allocator":  allocatorBugs,
	"plan":       planBugs,
	"runner":     runnerBugs,
	"master":     masterBugs,
	"simulation": simulationBugs,
	"calendar":   calendarBugs,
	"placement":  placementBugs,
	"cluster":    clusterBugs,
}

func TestListIsCurrent(t *testing.T) {
	module := scratch.Dir{T: t, Root: "../.."}
	for _, bugs := range groups {
		for _, b := range bugs {
			if n := strings.Count(module.Read(b.file), b.old); n != 1 || b.old == b.text {
				t.Errorf("%s: %s has %q %d times; update the bug to match the code", b.name, b.file, b.old, n)
			}
		}
	}
}

func TestEveryBugIsCaught(t *testing.T) {
	if !*enabled {
		t.Skip("needs -mutants")
	}
	for group, bugs := range groups {
		for _, b := range bugs {
			t.Run(group+"/"+b.name, b.plant)
		}
	}
}

func (b bug) plant(t *testing.T) {
	d := scratch.Dir{T: t, Root: "../.."}.Copy()
	d.Replace(b.file, b.old, b.text)
	// With -trimpath, every copy shares one build cache.
	if !strings.HasPrefix(b.file, "sdk/") {
		d.Run("go", "run", "-trimpath", "./generator")
	}
	pkg, pattern, found := strings.Cut(b.test, " ")
	if !found {
		pkg, pattern = "./conformance", b.test
	}
	out, _ := d.Try("go", "test", "-trimpath", "-vet=off", "-failfast", pkg, "-run", pattern)
	// A bug that does not compile proves nothing.
	if !strings.Contains(out, "--- FAIL") {
		t.Errorf("no test failed:\n%.2000s", out)
	}
}
