// Generator writes both SDKs. It stamps the template into sdk/v0 and sdk/v1,
// and writes what the protobuf descriptors decide: capability structs, version
// aliases, identity keys, the v0/v1 converters and the table of differences.
//
// It runs in the module's root. It reads only descriptors and source text, so it
// works when gen/ and sdk/ do not compile. It removes only files that it wrote.
//
// As the last step of go generate it has the flag -after-buf. It then builds the
// SDKs before it writes them, and records what buf read and wrote. Without that
// flag it needs no buf, and stops if any of those files has changed since. With
// -check it writes nothing, and fails if any output is stale or missing.
package main

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
)

const (
	module      = "github.com/allot/allot"
	descriptors = "gen/descriptors.binpb"
	templateDir = "generator/internal/template"
	suiteDir    = "conformance/internal/suite"
	suiteV0Dir  = "conformance/internal/gen/v0"

	differencesTablePath = "internal/wire/versions/differences_gen.go"
)

// settings says what one run does.
type settings struct {
	// check reports what is stale, and writes nothing.
	check bool
	// trustBuf takes gen/ to be what the protos give, and records that.
	trustBuf bool
	// build compiles the SDKs first, and writes nothing if that fails.
	build bool
}

func main() {
	check := flag.Bool("check", false, "write nothing, and fail if any output is stale or missing")
	afterBuf := flag.Bool("after-buf", false, "buf has just run: record its files, and build the SDKs before writing them")
	flag.Parse()
	if err := run(".", settings{check: *check, trustBuf: *afterBuf, build: *afterBuf}); err != nil {
		fmt.Fprintln(os.Stderr, "generator:", err)
		os.Exit(1)
	}
}

func run(root string, wanted settings) error {
	tree := os.DirFS(root)
	out, err := generate(tree, wanted.trustBuf)
	if err != nil {
		return err
	}
	changes, err := out.compare(tree)
	if err != nil {
		return err
	}
	if wanted.check {
		return changes.stale()
	}
	if wanted.build {
		if err := buildSDKs(root, out, changes); err != nil {
			return err
		}
	}
	return changes.apply(root, out)
}

// generate checks what buf left, and returns every output.
func generate(tree fs.FS, trustBuf bool) (output, error) {
	bufFiles, err := sumBufFiles(tree)
	if err != nil {
		return nil, err
	}
	if !trustBuf {
		if err := bufFiles.checkUnchanged(tree); err != nil {
			return nil, err
		}
	}
	s, err := loadSchema(tree)
	if err != nil {
		return nil, err
	}
	if err := bufFiles.checkAccountedFor(s.v0, s.v1); err != nil {
		return nil, err
	}
	out, err := render(tree, s)
	if err != nil {
		return nil, err
	}
	out[sumsPath] = bufFiles.file()
	return out, nil
}

// render makes every output in memory, so that a failure leaves the tree alone.
func render(tree fs.FS, s *schema) (output, error) {
	out := output{}
	// The template needs jennifer's files to compile, so it gets v1's.
	for dir, p := range map[string]*protocol{templateDir: s.v1, "sdk/v0": s.v0, "sdk/v1": s.v1} {
		out.jennifer(dir+"/capabilities_gen.go", capabilitiesFile(s, p))
		out.jennifer(dir+"/key_gen.go", keyFile(p))
		out.jennifer(dir+"/version_gen.go", versionFile(s, p))
	}
	out.jennifer("sdk/convert/convert_gen.go", convertFile(s))
	out.jennifer("conformance/protocol/converters_gen_test.go", convertersTestFile(s))
	out.jennifer(differencesTablePath, differencesTable(s))
	out["docs/differences.md"] = file{data: differencesPage(s)}

	checks, err := listChecks(tree)
	if err != nil {
		return nil, err
	}
	out.jennifer("conformance/suite_gen_test.go", runnerFile(checks))

	toV0 := map[string]string{"gen/v1": "gen/v0", "sdk/v1": "sdk/v0", templateDir: "sdk/v0", suiteDir: suiteV0Dir}
	for _, st := range []stamp{
		{from: templateDir, to: "sdk/v1", paths: map[string]string{templateDir: "sdk/v1"}},
		{from: templateDir, to: "sdk/v0", paths: toV0, names: s.goNames},
		{from: suiteDir, to: suiteV0Dir, paths: toV0, names: s.goNames},
	} {
		if err := st.into(out, tree); err != nil {
			return nil, err
		}
	}
	out.listCopies()
	return out, out.err()
}
