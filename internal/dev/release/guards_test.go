package release

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/allot/allot/internal/dev/scratch"
)

const (
	module      = "github.com/allot/allot"
	apiBaseline = ".ci/baseline/api.export"
)

var versions = []string{"v0", "v1"}

func protoBaseline(version string) string { return ".ci/baseline/" + version + ".binpb" }

var (
	enabled = flag.Bool("release", false, "run the release checks")
	update  = flag.Bool("update", false, "record the present API and protos as the baseline, if they do not break the old one")
)

// source is the module itself.
func source(t *testing.T) scratch.Dir {
	t.Helper()
	if !*enabled {
		t.Skip("needs -release")
	}
	return scratch.Dir{T: t, Root: "../../.."}
}

// apidiff runs on paths relative to the module, so that the baseline is the same everywhere.
func apidiff(d scratch.Dir, args ...string) string {
	tool := strings.TrimSpace(d.Run("go", "tool", "-n", "-modfile=.ci/apidiff.mod", "apidiff"))
	d.Env = []string{"GOFLAGS=-trimpath -buildvcs=false"}
	return d.Run(tool, append([]string{"-m"}, args...)...)
}

// Each guard returns what is wrong, or nothing. A break that CHANGELOG.md names is allowed.

func brokenAPI(d scratch.Dir) string {
	return unnamed(apidiff(d, "-incompatible", apiBaseline, module), d.Read("CHANGELOG.md"))
}

func brokenProtos(d scratch.Dir) (faults string) {
	for _, v := range versions {
		buf := strings.TrimSpace(d.Run("go", "tool", "-n", "-modfile=tools.mod", "buf"))
		out, err := d.Try(buf, "breaking", "proto/"+v, "--against", protoBaseline(v))
		if err != nil && out == "" {
			faults += fmt.Sprintln(err)
		}
		faults += unnamed(out, d.Read("CHANGELOG.md"))
	}
	return faults
}

// unlikeSDKs compares what go doc shows of the two SDKs, comments included, once
// the names that the manual lists are v1's in both.
func unlikeSDKs(d scratch.Dir) string {
	names := map[string]string{"v0": "v1"}
	for _, row := range regexp.MustCompile("\\| `(\\w+)` \\| `(\\w+)` \\|").FindAllStringSubmatch(d.Read("docs/differences.md"), -1) {
		names[row[2]] = row[1]
	}
	words := func(version string) (list []string) {
		for _, pkg := range strings.Fields(d.Run("go", "list", "./sdk/"+version+"/...")) {
			for _, word := range regexp.MustCompile(`\w+|\S`).FindAllString(d.Run("go", "doc", "-all", pkg), -1) {
				if names[word] != "" {
					word = names[word]
				}
				list = append(list, word)
			}
		}
		return list
	}
	return cmp.Diff(words("v0"), words("v1"))
}

func TestGuardsPass(t *testing.T) {
	d := source(t)
	for name, guard := range map[string]func(scratch.Dir) string{"Go API": brokenAPI, "protos": brokenProtos, "v0 against v1": unlikeSDKs} {
		if fault := guard(d); fault != "" {
			t.Errorf("%s:\n%s", name, fault)
		}
	}
}

func TestGuardsFailWhenTheyShould(t *testing.T) {
	for name, c := range map[string]struct {
		guard                 func(scratch.Dir) string
		file, old, text, want string
	}{
		"a removed method":    {brokenAPI, "sdk/v1/errors.go", "*ParseError) Unwrap()", "*ParseError) unwrap()", "Unwrap: removed"},
		"a changed signature": {brokenAPI, "sdk/v0/value_reservation.go", "(a, b Resource)", "(a, b Resource, _ ...int)", "CommonReservations: changed"},
		"a renumbered field":  {brokenProtos, "proto/v1/allot/v1/resource.proto", "name = 1;", "name = 99;", `field "1"`},
		"a name in one SDK":   {unlikeSDKs, "sdk/v0/errors.go", "\nfunc invalid(", "\nfunc Extra() {}\n\nfunc invalid(", "Extra"},
	} {
		t.Run(name, func(t *testing.T) {
			d := source(t).Copy()
			d.Replace(c.file, c.old, c.text)
			if fault := c.guard(d); !strings.Contains(fault, c.want) {
				t.Errorf("the guard says %q, want %q", fault, c.want)
			}
		})
	}
}

func TestUpdateBaseline(t *testing.T) {
	if !*update {
		t.Skip("needs -update")
	}
	d := scratch.Dir{T: t, Root: "../../.."}
	if _, err := os.Stat(d.Path(apiBaseline)); err == nil {
		if fault := brokenAPI(d) + brokenProtos(d); fault != "" {
			t.Fatalf("CHANGELOG.md has to name each break:\n%s", fault)
		}
	}
	apidiff(d, "-w", apiBaseline, module)
	for _, v := range versions {
		d.Run("go", "tool", "-modfile=tools.mod", "buf", "build", "proto/"+v, "--exclude-source-info", "--output", protoBaseline(v))
	}
}
