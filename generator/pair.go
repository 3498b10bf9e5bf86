package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// A pairing collects what differs between the two protocols.
type pairing struct {
	names  goNames
	used   map[string]bool // the entries of differences.go that matched, by v0 name
	faults []string
}

// pair matches messages and enums by name, and their members by number.
func pair(v0, v1 *protocol) (goNames, error) {
	p := pairing{names: goNames{map[string]string{}, map[string]string{}}, used: map[string]bool{}}
	pairByName(&p, "message", v0.messages, v1.messages, p.messages)
	pairByName(&p, "enum", v0.enums, v1.enums, p.enums)

	listed := slices.Clone(onlyInV0)
	for _, r := range slices.Concat(renamedMessages, renamedFields) {
		listed = append(listed, r.v0)
	}
	for _, name := range listed {
		if !p.used[name] {
			p.fault("%s is listed as a difference but is none", name)
		}
	}
	if len(p.faults) > 0 {
		return goNames{}, fmt.Errorf("v0 and v1 differ:\n\t%s\nmake proto/v0 and proto/v1 agree, or correct the list in generator/differences.go",
			strings.Join(p.faults, "\n\t"))
	}
	return p.names, nil
}

func (p *pairing) fault(format string, args ...any) {
	p.faults = append(p.faults, fmt.Sprintf(format, args...))
}

func pairByName[T any](p *pairing, what string, v0, v1 map[string]*T, compare func(v0, v1 *T)) {
	for _, name := range sortedKeys(v1) {
		if v0[name] == nil {
			p.fault("%s %s is only in v1", what, name)
		} else {
			compare(v0[name], v1[name])
		}
	}
	for _, name := range sortedKeys(v0) {
		if v1[name] == nil {
			p.fault("%s %s is only in v0", what, name)
		}
	}
}

func (p *pairing) messages(v0, v1 *protogen.Message) {
	p.used[localName(v0.Desc)] = true
	noteName(p.names.declared, v0.GoIdent.GoName, v1.GoIdent.GoName)
	for _, f1 := range v1.Fields {
		i := slices.IndexFunc(v0.Fields, func(f *protogen.Field) bool { return f.Desc.Number() == f1.Desc.Number() })
		if i < 0 {
			p.fault("field %s = %d is only in v1", localName(f1.Desc), f1.Desc.Number())
		} else {
			p.fields(v0.Fields[i], f1)
		}
	}
	for _, f0 := range v0.Fields {
		switch name := localName(f0.Desc); {
		case v1.Desc.Fields().ByNumber(f0.Desc.Number()) != nil:
		case slices.Contains(onlyInV0, name):
			p.used[name] = true
		default:
			p.fault("field %s = %d is only in v0", name, f0.Desc.Number())
		}
	}
}

func (p *pairing) fields(v0, v1 *protogen.Field) {
	want := string(v1.Desc.Name())
	for _, r := range renamedFields {
		if r.v1 == want {
			want, p.used[r.v0] = r.v0, true
		}
	}
	if string(v0.Desc.Name()) != want {
		p.fault("field %s = %d is named %s in v0, not %s", localName(v1.Desc), v1.Desc.Number(), v0.Desc.Name(), want)
	}
	if t0, t1 := fieldType(v0.Desc), fieldType(v1.Desc); t0 != t1 {
		p.fault("field %s is %s in v1 but %s in v0", localName(v1.Desc), t1, t0)
	}
	noteName(p.names.members, v0.GoName, v1.GoName)
	noteName(p.names.members, "Get"+v0.GoName, "Get"+v1.GoName)
}

// fieldType describes all of a field that shows on the wire or in Go.
func fieldType(f protoreflect.FieldDescriptor) string {
	text := f.Kind().String()
	if f.Message() != nil {
		text = v1Name(f.Message())
	} else if f.Enum() != nil {
		text = v1Name(f.Enum())
	}
	text = f.Cardinality().String() + " " + text
	if f.IsPacked() {
		text += ", packed"
	}
	if f.HasDefault() {
		text += ", default " + f.Default().String()
	}
	if oneof := f.ContainingOneof(); oneof != nil {
		text += ", in oneof " + string(oneof.Name())
	}
	return text
}

func (p *pairing) enums(v0, v1 *protogen.Enum) {
	noteName(p.names.declared, v0.GoIdent.GoName, v1.GoIdent.GoName)
	byText := func(e *protogen.Enum) map[string]*protogen.EnumValue {
		values := map[string]*protogen.EnumValue{}
		for _, v := range e.Values {
			values[fmt.Sprintf("%s.%s = %d", v1Name(e.Desc), v.Desc.Name(), v.Desc.Number())] = v
		}
		return values
	}
	pairByName(p, "value", byText(v0), byText(v1), func(v0, v1 *protogen.EnumValue) {
		noteName(p.names.declared, v0.GoIdent.GoName, v1.GoIdent.GoName)
	})
}

func noteName(names map[string]string, v0, v1 string) {
	if v0 != v1 {
		names[v1] = v0
	}
}

func sortedKeys[T any](m map[string]T) []string { return slices.Sorted(maps.Keys(m)) }
