package main

import (
	"strings"

	"github.com/dave/jennifer/jen"
	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/reflect/protoreflect"
)

const keyPackage = module + "/internal/value/key"

// keyFile writes one function for each classed message, which appends the
// message's key. This is how the classes take effect.
func keyFile(p *protocol) *jen.File {
	f := newSDKFile(p)
	f.ImportName(keyPackage, "key")
	comment(f.Group,
		"Each function appends a key for m to b. Keys are equal when identities are.",
		"With exact, they are equal only when all but the amount and allocation is.")
	for _, name := range sortedKeys(classes) {
		m := p.messages[name]
		params := []jen.Code{jen.Id("b").Index().Byte(), jen.Id("m").Op("*").Add(qual(m.GoIdent)), jen.Id("exact").Bool()}
		f.Line().Func().Id(keyFunc(m)).Params(params...).Index().Byte().BlockFunc(func(g *jen.Group) { keyBody(g, m) })
	}
	return f
}

func keyFunc(m *protogen.Message) string {
	return "append" + strings.ReplaceAll(m.GoIdent.GoName, "_", "") + "Key"
}

func keyBody(g *jen.Group, m *protogen.Message) {
	name := v1Name(m.Desc)
	g.If(jen.Id("m").Op("==").Nil()).Block(jen.Return(mark("Absent")))
	if name == "Labels" {
		g.If(jen.Op("!").Id("exact")).Block(jen.Id("m").Op("=").Id("canonicalLabels").Call(jen.Id("m")))
	}
	g.Id("b").Op("=").Add(mark("Present"))
	var exactOnly []jen.Code
	for _, classed := range classes[name] {
		field := fieldNamed(m, classed.name)
		if field == nil {
			// Only the other version has it. Here it is among the unknown fields.
			continue
		}
		switch classed.class {
		case identity:
			g.Add(keyField(field))
		case carried:
			exactOnly = append(exactOnly, keyField(field))
		case allocation, amount:
		}
	}
	exactOnly = append(exactOnly, jen.Id("b").Op("=").Qual(keyPackage, "Unknown").Call(jen.Id("b"), jen.Id("m")))
	g.If(jen.Id("exact")).Block(exactOnly...)
	g.Return(jen.Id("b"))
}

func keyField(f *protogen.Field) jen.Code {
	value := jen.Id("m").Dot(f.GoName)
	if !f.Desc.IsList() {
		return keyValue(f, value)
	}
	item := jen.Add(value).Index(jen.Id("i"))
	if f.Message == nil {
		item = jen.Op("&").Add(item)
	}
	return jen.For(jen.Id("i").Op(":=").Range().Add(value)).Block(
		jen.Id("b").Op("=").Add(mark("Present")),
		keyValue(f, item),
	).Line().Id("b").Op("=").Add(mark("Absent"))
}

// keyValue appends one value of field f, given as a pointer.
func keyValue(f *protogen.Field, pointer jen.Code) jen.Code {
	assign := jen.Id("b").Op("=")
	switch {
	case f.Message != nil && isClassed(f.Message):
		return assign.Id(keyFunc(f.Message)).Call(jen.Id("b"), pointer, jen.Id("exact"))
	case f.Message != nil:
		return assign.Qual(keyPackage, "Message").Call(jen.Id("b"), pointer)
	case f.Desc.Kind() == protoreflect.StringKind:
		return assign.Qual(keyPackage, "String").Call(jen.Id("b"), pointer)
	case f.Enum != nil:
		return assign.Qual(keyPackage, "Enum").Call(jen.Id("b"), pointer)
	}
	return assign.Qual(keyPackage, "Number").Call(jen.Id("b"), pointer)
}

func mark(name string) jen.Code { return jen.Append(jen.Id("b"), jen.Qual(keyPackage, name)) }
