package main

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"io/fs"
	"regexp"
	"strconv"
	"strings"
)

// A stamp copies a tree of ordinary Go, changing only import paths and whole
// names from gen/v1. It does not type-check, so it relies on two conventions:
// gen/v1 is imported as pb, and nothing else is named like a renamed field
// (AgentId, GetAgentId). Strings are never changed.
type stamp struct {
	from, to string
	// paths maps imported folders of this module to the ones that replace them.
	paths map[string]string
	names goNames
}

func (s stamp) into(out output, tree fs.FS) error {
	return fs.WalkDir(tree, s.from, func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		src, err := fs.ReadFile(tree, path)
		if err != nil {
			return err
		}
		target := s.to + strings.TrimPrefix(path, s.from)
		switch {
		case isTestdata(path):
			out[target] = file{data: src, isCopy: true}
		case strings.HasSuffix(path, ".go") && !hasHeader(src):
			data, err := s.source(path, src)
			out[target] = file{data: data, err: err}
		}
		return nil
	})
}

func isTestdata(path string) bool { return strings.Contains(path, "/testdata/") }

// stampedHeaderLines is how many lines stamping puts before a file.
const stampedHeaderLines = 2

// source stamps one file. It edits nodes in place, and adds or moves none,
// because comments are tied to positions.
func (s stamp) source(path string, src []byte) ([]byte, error) {
	positions := token.NewFileSet()
	parsed, err := parser.ParseFile(positions, path, src, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	if s.from == templateDir && !strings.HasSuffix(path, "_test.go") {
		if err := s.checkTemplate(positions, parsed); err != nil {
			return nil, err
		}
	}
	ast.Inspect(parsed, s.node)
	for _, group := range parsed.Comments {
		s.comments(group)
	}
	b := bytes.NewBufferString("// " + header(path) + "\n\n")
	if err := format.Node(b, positions, parsed); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return format.Source(b.Bytes())
}

func (s stamp) node(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.ImportSpec:
		if path, err := strconv.Unquote(n.Path.Value); err == nil {
			n.Path.Value = strconv.Quote(s.importPath(path))
		}
	case *ast.SelectorExpr:
		if pkg, ok := n.X.(*ast.Ident); ok && pkg.Name == "pb" {
			n.Sel.Name = renamed(s.names.declared, n.Sel.Name)
		}
	case *ast.Ident:
		n.Name = renamed(s.names.members, n.Name)
	}
	return true
}

func (s stamp) importPath(path string) string {
	for from, to := range s.paths {
		if rest, ok := strings.CutPrefix(path, module+"/"+from); ok && (rest == "" || rest[0] == '/') {
			return module + "/" + to + rest
		}
	}
	return path
}

// word matches an import path of this module, or a name with an optional "pb.".
var word = regexp.MustCompile(regexp.QuoteMeta(module) + `[\w/]*|(pb\.)?\w+`)

func (s stamp) comments(group *ast.CommentGroup) {
	if strings.HasPrefix(group.Text(), "Output:") {
		return
	}
	for _, c := range group.List {
		c.Text = word.ReplaceAllStringFunc(c.Text, func(w string) string {
			if name, ok := strings.CutPrefix(w, "pb."); ok {
				return "pb." + renamed(s.names.declared, name)
			}
			return renamed(s.names.members, s.importPath(w))
		})
	}
}

func renamed(names map[string]string, name string) string {
	if other, ok := names[name]; ok {
		return other
	}
	return name
}
