package main

import (
	"github.com/dave/jennifer/jen"
	"google.golang.org/protobuf/compiler/protogen"
)

func newFile(pkg, source string) *jen.File {
	f := jen.NewFile(pkg)
	f.HeaderComment(header(source))
	return f
}

func newSDKFile(p *protocol) *jen.File {
	f := newFile("sdk", "the protos")
	f.ImportAlias(module+"/gen/"+p.version, "pb")
	return f
}

func qual(id protogen.GoIdent) *jen.Statement { return jen.Qual(string(id.GoImportPath), id.GoName) }

// comment adds lines one at a time, since jennifer makes a block of several.
func comment(g *jen.Group, lines ...string) {
	for _, line := range lines {
		g.Comment("// " + line)
	}
}
