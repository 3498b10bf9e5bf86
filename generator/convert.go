package main

import (
	"fmt"
	"slices"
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
	for _, name := range convertible(s) {
		v0 := s.v0.messages[name]
		v1 := s.v1.messages[name]
		converter(f, name, "v0", v1, v0)
		converter(f, name, "v1", v0, v1)
	}
	return f
}

// convertible returns the names of the messages that both versions have as Go types.
func convertible(s *schema) []string {
	return slices.DeleteFunc(sharedKeys(s.v0.messages, s.v1.messages), func(name string) bool {
		return s.v1.messages[name].Desc.IsMapEntry()
	})
}

// converterName turns master.Call and v0 into MasterCallToV0.
func converterName(message, version string) string {
	return strings.ToUpper(message[:1]) + strings.ReplaceAll(message[1:], ".", "") + "To" + strings.ToUpper(version)
}

func checkConverterNames(s *schema) error {
	taken := map[string]string{}
	for _, name := range convertible(s) {
		function := converterName(name, "v0")
		if other := taken[function]; other != "" {
			return fmt.Errorf("the messages %s and %s would both have the converter %s: rename one", other, name, function)
		}
		taken[function] = name
	}
	return nil
}

// convertersTestFile lists the converters in pairs, so that a test can try them all.
func convertersTestFile(s *schema) *jen.File {
	f := newFile("protocol", "the protos")
	f.ImportName(module+"/sdk/convert", "convert")
	function := func(name, version string) jen.Code {
		return jen.Qual("reflect", "ValueOf").Call(jen.Qual(module+"/sdk/convert", converterName(name, version)))
	}
	f.Var().Id("converters").Op("=").Index().Index(jen.Lit(2)).Qual("reflect", "Value").ValuesFunc(func(g *jen.Group) {
		for _, name := range convertible(s) {
			g.Line().Values(function(name, "v0"), function(name, "v1"))
		}
		g.Line()
	})
	return f
}

func converter(f *jen.File, name, version string, from, to *protogen.Message) {
	function := converterName(name, version)
	comment(f.Group, fmt.Sprintf("%s returns m as a %s %s.", function, version, localName(to.Desc)))
	source := jen.Id("m").Op("*").Add(qual(from.GoIdent))
	result := jen.Op("*").Add(qual(to.GoIdent))
	call := jen.Qual(module+"/internal/wire/recode", "To").Types(qual(to.GoIdent)).Call(jen.Id("m"))
	f.Func().Id(function).Params(source).Params(result, jen.Error()).Block(jen.Return(call))
}
