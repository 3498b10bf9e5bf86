package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strconv"
)

// checkTemplate finds what a file of the template must not do, though it compiles:
// link one of the APIs, or declare a name that stamping would change in one SDK.
func (s stamp) checkTemplate(positions *token.FileSet, parsed *ast.File) error {
	var faults []error
	for _, spec := range parsed.Imports {
		isImported := func(api string) bool { return spec.Path.Value == strconv.Quote(goPackage("v1", api)) }
		if slices.ContainsFunc(apis, isImported) {
			faults = append(faults, fmt.Errorf("%v: the SDKs must not link %s: use it outside the template", positions.Position(spec.Pos()), spec.Path.Value))
		}
	}
	for _, name := range declaredMembers(parsed) {
		if inV0, isRenamed := s.names.members[name.Name]; isRenamed {
			faults = append(faults, fmt.Errorf("%v: %s is also a field that v0 calls %s, so the two SDKs would differ: "+
				"rename it here, or give the field one name in both protos", positions.Position(name.Pos()), name.Name, inV0))
		}
	}
	return errors.Join(faults...)
}

// declaredMembers returns the names of a file's functions, methods and struct fields.
func declaredMembers(parsed *ast.File) []*ast.Ident {
	var names []*ast.Ident
	for node := range ast.Preorder(parsed) {
		switch node := node.(type) {
		case *ast.FuncDecl:
			names = append(names, node.Name)
		case *ast.StructType:
			for _, field := range node.Fields.List {
				names = append(names, field.Names...)
			}
		}
	}
	return names
}
