package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"
)

// listChecks finds the conformance suite's functions named Check...
func listChecks(tree fs.FS) ([]string, error) {
	paths, err := fs.Glob(tree, suiteDir+"/*.go")
	if err != nil {
		return nil, err
	}
	var checks []string
	for _, path := range paths {
		src, err := fs.ReadFile(tree, path)
		if err != nil {
			return nil, err
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), path, src, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		for _, decl := range parsed.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv == nil && strings.HasPrefix(fn.Name.Name, "Check") {
				checks = append(checks, fn.Name.Name)
			}
		}
	}
	slices.Sort(checks)
	return checks, nil
}

// runnerFile makes a test of each check, with a subtest for each version, so
// that no version can skip one.
func runnerFile(checks []string) *jen.File {
	f := newFile("conformance_test", suiteDir)
	f.ImportAlias(module+"/"+suiteV0Dir, "v0")
	f.ImportAlias(module+"/"+suiteDir, "v1")
	for _, check := range checks {
		f.Func().Id("Test"+strings.TrimPrefix(check, "Check")).Params(jen.Id("t").Op("*").Qual("testing", "T")).Block(
			jen.Id("t").Dot("Run").Call(jen.Lit("v0"), jen.Qual(module+"/"+suiteV0Dir, check)),
			jen.Id("t").Dot("Run").Call(jen.Lit("v1"), jen.Qual(module+"/"+suiteDir, check)),
		).Line()
	}
	return f
}
