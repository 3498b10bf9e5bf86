package release

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const template = "generator/internal/template"

// floors has the floor of each package of the SDK, by its folder in the
// template. A package imports only from the floors below its own.
var floors = map[string]int{
	"":             1,
	"/allocator":   2,
	"/placement":   2,
	"/reservation": 2,
	"/sdktest":     2,
	"/sorter":      2,
	"/bridge":      3,
	"/mastertest":  3,
	"/cluster":     4,
	"/simtest":     4,
}

// A sourceFile is a Go file that is neither generated nor a test.
type sourceFile struct {
	path      string
	syntax    *ast.File
	positions *token.FileSet
}

func parseSource(t *testing.T, name string, text []byte) sourceFile {
	t.Helper()
	positions := token.NewFileSet()
	syntax, err := parser.ParseFile(positions, name, text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	return sourceFile{path: name, syntax: syntax, positions: positions}
}

func sourceFiles(t *testing.T) []sourceFile {
	t.Helper()
	tree := os.DirFS("../../..")
	var files []sourceFile
	err := fs.WalkDir(tree, ".", func(name string, _ fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name == ".git" || name == "gen" || name == "sdk":
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		text, err := fs.ReadFile(tree, name)
		if err != nil {
			return err
		}
		if file := parseSource(t, name, text); !ast.IsGenerated(file.syntax) {
			files = append(files, file)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// importsFromAbove returns what the file imports against the order of floors.
func (f sourceFile) importsFromAbove() []string {
	folder, inTemplate := strings.CutPrefix(path.Dir(f.path), template)
	floor, hasFloor := floors[folder]
	switch {
	case inTemplate && !hasFloor:
		return []string{f.path + " is in a package that has no floor"}
	case !inTemplate && !strings.HasPrefix(f.path, "internal/"):
		return nil
	case folder == "internal/booking/calendarview":
		// It stands outside the SDKs, with the server and the command that share it.
		return nil
	}
	// What is under internal/ is on floor 0, and knows no protocol.
	var faults []string
	for _, spec := range f.syntax.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		importedFolder, isSDK := strings.CutPrefix(imported, module+"/"+template)
		isStamped := strings.HasPrefix(imported, module+"/sdk/")
		isMessages := strings.HasPrefix(imported, module+"/gen/")
		if isStamped || isSDK && floors[importedFolder] >= floor || isMessages && floor == 0 {
			faults = append(faults, f.path+" imports "+strings.TrimPrefix(imported, module+"/"))
		}
	}
	return faults
}

// headersThatChangeState returns the places where an if or a switch does more
// before its condition than declare.
func (f sourceFile) headersThatChangeState() []string {
	var places []string
	ast.Inspect(f.syntax, func(node ast.Node) bool {
		var first ast.Stmt
		switch node := node.(type) {
		case *ast.IfStmt:
			first = node.Init
		case *ast.SwitchStmt:
			first = node.Init
		case *ast.TypeSwitchStmt:
			first = node.Init
		}
		assignment, isAssignment := first.(*ast.AssignStmt)
		declares := isAssignment && assignment.Tok == token.DEFINE
		if first != nil && !declares {
			places = append(places, f.positions.Position(first.Pos()).String())
		}
		return true
	})
	return places
}

func TestLayout(t *testing.T) {
	for _, file := range sourceFiles(t) {
		for _, fault := range file.importsFromAbove() {
			t.Errorf("%s; see the floors in docs/architecture.md", fault)
		}
		for _, place := range file.headersThatChangeState() {
			t.Errorf("%s: give this step a line of its own, before the if or the switch", place)
		}
	}
}

// mostGroups keeps a listing of internal short enough to say what the product does.
const mostGroups = 12

func TestInternalIsInGroups(t *testing.T) {
	groups, err := os.ReadDir("../../../internal")
	if err != nil || len(groups) > mostGroups {
		t.Errorf("internal has %d folders, want at most %d; error %v", len(groups), mostGroups, err)
	}
}

func TestOnlyItsOwnPackageLinksZooKeeper(t *testing.T) {
	for _, file := range sourceFiles(t) {
		mayLink := strings.HasPrefix(file.path, "zookeeper/") || strings.HasPrefix(file.path, "cmd/allot/")
		for _, spec := range file.syntax.Imports {
			if !mayLink && strings.Contains(spec.Path.Value, "zookeeper") {
				t.Errorf("%s imports %s", file.path, spec.Path.Value)
			}
		}
	}
}

func TestLayoutChecksFailWhenTheyShould(t *testing.T) {
	const text = `package p

import _ "` + module + `/gen/v1"
import _ "` + module + `/` + template + `/allocator"

func f(n int) {
	if m := n; m > 0 {
	}
	if n++; n > 0 {
	}
	switch f(n); {
	}
}
`
	for name, want := range map[string][]string{
		"internal/p/p.go":          {"internal/p/p.go imports gen/v1", "internal/p/p.go imports " + template + "/allocator"},
		template + "/sorter/p.go":  {template + "/sorter/p.go imports " + template + "/allocator"},
		template + "/nowhere/p.go": {template + "/nowhere/p.go is in a package that has no floor"},
		"cmd/allot/p.go":           nil,
	} {
		if diff := cmp.Diff(want, parseSource(t, name, []byte(text)).importsFromAbove()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
	got := parseSource(t, "p.go", []byte(text)).headersThatChangeState()
	if want := []string{"p.go:9:5", "p.go:11:9"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// leastCoverage is the percentage of a package's statements that its own tests must run.
const leastCoverage = 80

func TestEachPackageTestsItself(t *testing.T) {
	report := source(t).Run("go", "test", "-cover", "./internal/...", "./generator/...", "./cmd/...")
	rows := regexp.MustCompile(`(?m)(`+regexp.QuoteMeta(module)+`\S*)\s.*coverage: ([\d.]+)%`).FindAllStringSubmatch(report, -1)
	if len(rows) == 0 {
		t.Fatalf("no coverage in:\n%s", report)
	}
	for _, row := range rows {
		percent, err := strconv.ParseFloat(row[2], 64)
		if err != nil || percent < leastCoverage {
			t.Errorf("the tests of %s cover %s%% of it, want at least %d%%", row[1], row[2], leastCoverage)
		}
	}
}
