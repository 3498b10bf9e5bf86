package main

import (
	"fmt"
	"strings"

	"github.com/dave/jennifer/jen"
	"google.golang.org/protobuf/compiler/protogen"
)

// convertFile writes the converters. Pairing has shown that the two versions of
// a message agree on the wire but for the listed differences, so each converter
// goes through the message's bytes, and recode rewrites those that differ.
func convertFile(s *schema) *jen.File {
	f := newFile("convert", "the protos")
	for _, line := range []string{
		"Package convert turns messages of one protocol version into the other's.",
		"",
		"It is a package apart so that a program on one SDK links nothing of the other.",
		"Functions are named after the v1 message, with Master, Agent or Executor before",
		"one of those APIs, as in [MasterCallToV0]. A result shares no memory with its",
		"source, nil gives nil, and required fields may be unset. Unknown fields are",
		"kept, and so is a field that only one version has, so a trip there and back",
		"loses nothing. A conversion fails only if the source's unknown fields are",
		"malformed, or a length of time is past the 292 years that v0 can hold.",
	} {
		f.PackageComment("// " + line)
	}
	for _, api := range append([]string{""}, apis...) {
		f.ImportAlias(goPackage("v0", api), api+"v0")
		f.ImportAlias(goPackage("v1", api), api+"v1")
	}
	f.ImportName(module+"/internal/wire/recode", "recode")
	for _, name := range sharedKeys(s.v0.messages, s.v1.messages) {
		v0 := s.v0.messages[name]
		v1 := s.v1.messages[name]
		if v1.Desc.IsMapEntry() {
			continue
		}
		converter(f, name, "v0", v1, v0)
		converter(f, name, "v1", v0, v1)
	}
	return f
}

func converter(f *jen.File, name, version string, from, to *protogen.Message) {
	function := strings.ToUpper(name[:1]) + strings.ReplaceAll(name[1:], ".", "") + "To" + strings.ToUpper(version)
	comment(f.Group, fmt.Sprintf("%s returns m as a %s %s.", function, version, localName(to.Desc)))
	source := jen.Id("m").Op("*").Add(qual(from.GoIdent))
	result := jen.Op("*").Add(qual(to.GoIdent))
	call := jen.Qual(module+"/internal/wire/recode", "To").Types(qual(to.GoIdent)).Call(jen.Id("m"))
	f.Func().Id(function).Params(source).Params(result, jen.Error()).Block(jen.Return(call))
}
