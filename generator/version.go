package main

import (
	"strings"

	"github.com/dave/jennifer/jen"
)

// versionFile names the protocol, and gives each renamed message one name that
// works in both SDKs.
func versionFile(s *schema, p *protocol) *jen.File {
	f := newSDKFile(p)
	comment(f.Group, "Protocol is the version of the Mesos protocol that this package speaks.")
	f.Const().Id("Protocol").Op("=").Lit(p.version)
	for _, name := range sortedKeys(p.messages) {
		v0, v1 := localName(s.v0.messages[name].Desc), localName(s.v1.messages[name].Desc)
		if v0 == v1 {
			continue
		}
		alias := strings.ReplaceAll(strings.ReplaceAll(v1, "Info.", ""), ".", "")
		comment(f.Group,
			alias+" is the message that v1 calls "+v1+" and v0 calls "+v0+".",
			"Code that uses this name compiles with either SDK.")
		f.Type().Id(alias).Op("=").Add(qual(p.messages[name].GoIdent))
	}
	return f
}
