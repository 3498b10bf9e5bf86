package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"
	"google.golang.org/protobuf/compiler/protogen"
)

// capabilityOwners each have a message <Owner>Info.Capability with an enum Type.
var capabilityOwners = []string{"Framework", "Agent", "Master"}

// initialisms stay in capitals when an enum value becomes a Go name.
var initialisms = []string{"API", "CPU", "CSI", "DNS", "GPU", "HTTP", "ID", "IO", "IP", "TLS", "URL"}

func checkCapabilities(p *protocol) error {
	for _, owner := range capabilityOwners {
		enum := p.enums[owner+"Info.Capability.Type"]
		if enum == nil {
			return fmt.Errorf("the protos lack the enum %sInfo.Capability.Type", owner)
		}
		taken := map[string]bool{"Proto": true}
		for _, value := range capabilityValues(enum) {
			if taken[goName(value)] {
				return fmt.Errorf("capability %s would be the field %s, and that name is taken: rename it", localName(value.Desc), goName(value))
			}
			taken[goName(value)] = true
		}
	}
	return nil
}

// capabilityValues is the enum's values without UNKNOWN.
func capabilityValues(enum *protogen.Enum) []*protogen.EnumValue {
	return slices.DeleteFunc(slices.Clone(enum.Values), func(value *protogen.EnumValue) bool { return value.Desc.Number() == 0 })
}

// goName turns an enum value's name into a Go name, such as GPU_RESOURCES into GPUResources.
func goName(value *protogen.EnumValue) string {
	words := strings.Split(string(value.Desc.Name()), "_")
	for i, word := range words {
		if word != "" && !slices.Contains(initialisms, word) {
			words[i] = word[:1] + strings.ToLower(word[1:])
		}
	}
	return strings.Join(words, "")
}

// isCapabilityEnum reports whether the enum that v1 calls name lists capabilities.
func isCapabilityEnum(name string) bool {
	owner, found := strings.CutSuffix(name, "Info.Capability.Type")
	return found && slices.Contains(capabilityOwners, owner)
}

// capabilitiesFile writes the structs. Their fields have v1's names, comments and
// order in both SDKs, and only the constants are p's.
func capabilitiesFile(s *schema, p *protocol) *jen.File {
	f := newSDKFile(p)
	for _, owner := range capabilityOwners {
		enum := owner + "Info.Capability.Type"
		c := capabilities{
			name:    owner + "Capabilities",
			message: p.messages[owner+"Info.Capability"].GoIdent,
			values:  capabilityValues(s.v1.enums[enum]),
			own:     p.enums[enum],
			inV0:    s.v0.enums[enum],
		}
		c.declare(f, strings.ToLower(owner))
		c.fromProto(f)
		c.toProto(f)
	}
	return f
}

// capabilities describes one generated struct.
type capabilities struct {
	name    string
	message protogen.GoIdent
	// values are v1's. own is the same enum in the SDK's version.
	values    []*protogen.EnumValue
	own, inV0 *protogen.Enum
}

// twinIn returns the value of enum that has the same number as value.
func twinIn(enum *protogen.Enum, value *protogen.EnumValue) *protogen.EnumValue {
	return enum.Values[enum.Desc.Values().ByNumber(value.Desc.Number()).Index()]
}

func (c capabilities) list() *jen.Statement { return jen.Index().Op("*").Add(qual(c.message)) }

func (c capabilities) declare(f *jen.File, owner string) {
	comment(f.Group,
		fmt.Sprintf("%s says what one %s can handle.", c.name, owner),
		"The zero value has no capability, and values compare with ==.")
	f.Type().Id(c.name).StructFunc(func(g *jen.Group) {
		for _, value := range c.values {
			comment(g, fmt.Sprintf("%s is the capability %s.", goName(value), value.Desc.Name()))
			if nameInV0 := twinIn(c.inV0, value).Desc.Name(); nameInV0 != value.Desc.Name() {
				comment(g, fmt.Sprintf("v0 calls it %s.", nameInV0))
			}
			for line := range strings.Lines(string(value.Comments.Leading + value.Comments.Trailing)) {
				comment(g, strings.TrimSpace(line))
			}
			g.Id(goName(value)).Bool()
		}
	})
}

func (c capabilities) fromProto(f *jen.File) {
	comment(f.Group,
		c.name+"FromProto reads a list of capabilities.",
		"It ignores unknown and repeated values.")
	f.Func().Id(c.name+"FromProto").Params(jen.Id("list").Op("...").Op("*").Add(qual(c.message))).Id(c.name).Block(
		jen.Var().Id("c").Id(c.name),
		jen.For(jen.Id("_, m").Op(":=").Range().Id("list")).Block(
			jen.Switch(jen.Id("m").Dot("GetType").Call()).BlockFunc(func(g *jen.Group) {
				for _, value := range c.values {
					g.Case(qual(twinIn(c.own, value).GoIdent)).Block(jen.Id("c").Dot(goName(value)).Op("=").True())
				}
			}),
		),
		jen.Return(jen.Id("c")),
	)
}

func (c capabilities) toProto(f *jen.File) {
	comment(f.Group, "Proto lists the capabilities that are set, in the order of the fields.")
	f.Func().Params(jen.Id("c").Id(c.name)).Id("Proto").Params().Add(c.list()).BlockFunc(func(g *jen.Group) {
		g.Var().Id("list").Add(c.list())
		for _, value := range c.values {
			item := jen.Op("&").Add(qual(c.message)).Values(jen.Id("Type").Op(":").Add(qual(twinIn(c.own, value).GoIdent)).Dot("Enum").Call())
			g.If(jen.Id("c").Dot(goName(value))).Block(jen.Id("list").Op("=").Append(jen.Id("list"), item))
		}
		g.Return(jen.Id("list"))
	})
}
