package main

import (
	"slices"

	"github.com/dave/jennifer/jen"
	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// spareNumbers is added to the number of a field that has no twin, when the
// other version uses that number for something else. No Mesos message comes near it.
const spareNumbers = 500_000_000

// differencesTable writes the differences as data for package versions, which
// the converters and the JSON reader ask at run time.
func differencesTable(s *schema) *jen.File {
	f := newFile("versions", "generator/differences.go")

	comment(f.Group, "otherFieldNames gives a renamed field's name in the other version.")
	f.Var().Id("otherFieldNames").Op("=").Add(bothWays(renamedFields))

	comment(f.Group, "otherValueNames gives a renamed enum value's name in the other version.")
	f.Var().Id("otherValueNames").Op("=").Add(bothWays(renamedValues))

	comment(f.Group, "renamedMessages has the top-level messages whose names differ.")
	f.Var().Id("renamedMessages").Op("=").Index().Id("rename").ValuesFunc(func(g *jen.Group) {
		for _, renamed := range renamedMessages {
			g.Line().Values(jen.Id("v1").Op(":").Lit(renamed.v1), jen.Id("v0").Op(":").Lit(renamed.v0))
		}
		g.Line()
	})

	comment(f.Group, "spareNumbers is added to a field's number to take it out of the way of another.")
	f.Const().Id("spareNumbers").Op("=").Lit(spareNumbers)

	comment(f.Group, "apiMessages has the top-level messages that are outside the main package.")
	f.Var().Id("apiMessages").Op("=").Map(jen.String()).Bool().Values(jen.DictFunc(func(dict jen.Dict) {
		for name, message := range s.v1.messages {
			if apiOf(message.Desc) != "" && message.Desc.Parent() == message.Desc.ParentFile() {
				dict[jen.Lit(name)] = jen.True()
			}
		}
	}))

	comment(f.Group, "durations has the fields that are a DurationInfo in v0 and a Duration in v1.")
	f.Var().Id("durations").Op("=").Index().Id("fieldName").ValuesFunc(func(g *jen.Group) {
		for _, field := range durationFields {
			name := protoreflect.FullName(field)
			g.Line().Values(jen.Id("message").Op(":").Lit(string(name.Parent())), jen.Id("field").Op(":").Lit(string(name.Name())))
		}
		g.Line()
	})

	comment(f.Group,
		"moves has each message whose bytes differ between the versions, by its name in v1.",
		"One without moves of its own has a duration, or holds another message of this table.")
	moves := allMoves(s)
	f.Var().Id("moves").Op("=").Map(jen.String()).Index().Id("move").Values(jen.DictFunc(func(dict jen.Dict) {
		for message, list := range moves {
			dict[jen.Lit(message)] = movesLiteral(list)
		}
	}))
	return f
}

func bothWays(renames []rename) *jen.Statement {
	dict := jen.Dict{}
	for _, renamed := range renames {
		dict[jen.Lit(renamed.v0)] = jen.Lit(renamed.v1)
		dict[jen.Lit(renamed.v1)] = jen.Lit(renamed.v0)
	}
	return jen.Map(jen.String()).String().Values(dict)
}

func movesLiteral(list []renumbering) *jen.Statement {
	return jen.ValuesFunc(func(g *jen.Group) {
		for _, move := range list {
			g.Line().Values(
				jen.Id("field").Op(":").Lit(move.field),
				jen.Id("v0").Op(":").Lit(int(move.v0)),
				jen.Id("v1").Op(":").Lit(int(move.v1)),
			)
		}
		if len(list) > 0 {
			g.Line()
		}
	})
}

// allMoves returns the moves of each message that has some, and an empty list
// for each message that has a duration, or holds either kind at any depth.
func allMoves(s *schema) map[string][]renumbering {
	messages := sharedKeys(s.v0.messages, s.v1.messages)
	moves := map[string][]renumbering{}
	for _, name := range messages {
		if list := movesOf(s.v0.messages[name], s.v1.messages[name]); len(list) > 0 {
			moves[name] = list
		}
	}
	holdsMoves := func(field *protogen.Field) bool {
		isDuration := slices.Contains(durationFields, localName(field.Desc))
		return isDuration || field.Message != nil && moves[v1Name(field.Message.Desc)] != nil
	}
	for grew := true; grew; {
		grew = false
		for _, name := range messages {
			if moves[name] == nil && slices.ContainsFunc(s.v1.messages[name].Fields, holdsMoves) {
				moves[name] = []renumbering{}
				grew = true
			}
		}
	}
	return moves
}

// movesOf returns the field numbers that converting one message must change.
// Renumbered fields come first, under their names. A move without a name takes
// a field that has no twin out of the way of another.
func movesOf(v0, v1 *protogen.Message) []renumbering {
	var moves []renumbering
	renumberedInV0 := map[fieldNumber]bool{}
	renumberedInV1 := map[fieldNumber]bool{}
	var contested []fieldNumber
	for _, field := range v1.Fields {
		name := localName(field.Desc)
		if slices.Contains(onlyInV1, name) && v0.Desc.Fields().ByNumber(field.Desc.Number()) != nil {
			contested = append(contested, field.Desc.Number())
		}
		for _, renumbered := range renumberedFields {
			if renumbered.field != name {
				continue
			}
			moves = append(moves, renumbering{field: string(field.Desc.Name()), v0: renumbered.v0, v1: renumbered.v1})
			renumberedInV0[renumbered.v0] = true
			renumberedInV1[renumbered.v1] = true
			contested = append(contested, renumbered.v0, renumbered.v1)
		}
	}

	// A contested number means something else in each version, so whatever is
	// found under it must not stay there.
	slices.Sort(contested)
	for _, number := range slices.Compact(contested) {
		if !renumberedInV0[number] {
			moves = append(moves, renumbering{v0: number, v1: number + spareNumbers})
		}
		if !renumberedInV1[number] {
			moves = append(moves, renumbering{v0: number + spareNumbers, v1: number})
		}
	}
	return moves
}
