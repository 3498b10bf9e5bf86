package main

import (
	"fmt"
	"strings"

	"github.com/dave/jennifer/jen"
)

// versionFile names the protocol, and gives each renamed message and enum value
// one name that works in both SDKs.
func versionFile(s *schema, p *protocol) *jen.File {
	f := newSDKFile(p)
	comment(f.Group, "Protocol is the version of the Mesos protocol that this package speaks.")
	f.Const().Id("Protocol").Op("=").Lit(p.version)
	messageAliases(f, s, p)
	valueAliases(f, s, p)
	return f
}

func messageAliases(f *jen.File, s *schema, p *protocol) {
	for _, name := range sharedKeys(s.v0.messages, s.v1.messages) {
		nameInV0 := localName(s.v0.messages[name].Desc)
		if nameInV0 == name || apiOf(p.messages[name].Desc) != "" {
			continue
		}
		// AgentInfo.Capability becomes AgentCapability.
		alias := strings.ReplaceAll(name, "Info.", "")
		alias = strings.ReplaceAll(alias, ".", "")
		comment(f.Group,
			fmt.Sprintf("%s is the message that v1 calls %s and v0 calls %s.", alias, name, nameInV0),
			"Code that uses this name compiles with either SDK.")
		f.Type().Id(alias).Op("=").Add(qual(p.messages[name].GoIdent))
	}
}

func valueAliases(f *jen.File, s *schema, p *protocol) {
	comment(f.Group,
		"These are the enum values that v0 and v1 name differently.",
		"Code that uses these names compiles with either SDK.")
	f.Const().DefsFunc(func(g *jen.Group) {
		for _, name := range sharedKeys(s.v0.enums, s.v1.enums) {
			// A capability has one name already, as a field of its struct.
			if apiOf(p.enums[name].Desc) != "" || isCapabilityEnum(name) {
				continue
			}
			for _, value := range s.v1.enums[name].Values {
				if twinIn(s.v0.enums[name], value).Desc.Name() != value.Desc.Name() {
					g.Id(goName(value)).Op("=").Add(qual(twinIn(p.enums[name], value).GoIdent))
				}
			}
		}
	})
}
