package main

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/reflect/protoreflect"
)

type fieldNumber = protoreflect.FieldNumber

// A pairing matches the two protocols against each other, and against the
// lists in differences.go. Messages and enums are matched by name, and their
// members by number.
type pairing struct {
	// names collects the Go names that differ.
	names goNames
	// unmatched holds the lines of differences.go that have matched nothing so
	// far, each under the name that an error would give it.
	unmatched map[string]bool
	// unpairedTypes holds the messages and enums, by their name in v1, that a
	// field of one version alone brings in. The other version may lack them.
	unpairedTypes map[string]bool
	faults        []string
}

// pair returns the Go names that differ between the protocols, or an error that
// lists every difference that differences.go does not allow.
func pair(v0, v1 *protocol) (goNames, error) {
	p := pairing{
		names:         goNames{declared: map[string]string{}, members: map[string]string{}},
		unmatched:     listedDifferences(),
		unpairedTypes: map[string]bool{},
	}
	for _, name := range sharedKeys(v0.messages, v1.messages) {
		p.pairMessages(v0.messages[name], v1.messages[name])
	}
	for _, name := range sharedKeys(v0.enums, v1.enums) {
		p.pairEnums(v0.enums[name], v1.enums[name])
	}
	p.allowUnpairedMessages(onlyInV1, v1, v0)
	p.allowUnpairedMessages(onlyInV0, v0, v1)
	p.findUnpairedTypes(v1, v0)
	p.findUnpairedTypes(v0, v1)
	for _, name := range sortedKeys(p.unmatched) {
		p.fault("%s is listed as a difference but is none", name)
	}
	if len(p.faults) > 0 {
		const advice = "make proto/v0 and proto/v1 agree, or correct the list in generator/differences.go"
		return goNames{}, fmt.Errorf("v0 and v1 differ:\n\t%s\n%s", strings.Join(p.faults, "\n\t"), advice)
	}
	return p.names, nil
}

func listedDifferences() map[string]bool {
	listed := map[string]bool{}
	for _, renamed := range slices.Concat(renamedMessages, renamedFields, renamedValues) {
		listed[renamed.v0] = true
	}
	for _, renumbered := range renumberedFields {
		listed[renumbered.field] = true
	}
	for _, field := range slices.Concat(unrenamedFields, durationFields, onlyInV0, onlyInV1) {
		listed[field] = true
	}
	return listed
}

func (p *pairing) fault(format string, args ...any) {
	p.faults = append(p.faults, fmt.Sprintf(format, args...))
}

// nameInV0 returns what v0 should call something that v1 calls name.
func (p *pairing) nameInV0(renames []rename, name protoreflect.Name) protoreflect.Name {
	for _, renamed := range renames {
		if renamed.v1 == string(name) {
			delete(p.unmatched, renamed.v0)
			return protoreflect.Name(renamed.v0)
		}
	}
	return name
}

// numberInV0 returns the number that v0 should give a field of v1.
func (p *pairing) numberInV0(field *protogen.Field) fieldNumber {
	for _, renumbered := range renumberedFields {
		matches := renumbered.field == localName(field.Desc) && renumbered.v1 == field.Desc.Number()
		if matches && renumbered.v0 != renumbered.v1 {
			delete(p.unmatched, renumbered.field)
			return renumbered.v0
		}
	}
	return field.Desc.Number()
}

func (p *pairing) pairMessages(v0, v1 *protogen.Message) {
	if v0.Desc.Name() != v1.Desc.Name() {
		delete(p.unmatched, localName(v0.Desc))
	}
	noteName(p.names.declared, v1.Desc, v0.GoIdent.GoName, v1.GoIdent.GoName)

	awaitingTwin := map[fieldNumber]*protogen.Field{}
	for _, field := range v0.Fields {
		if slices.Contains(onlyInV0, localName(field.Desc)) {
			p.allowUnpairedField(field, v1)
			continue
		}
		awaitingTwin[field.Desc.Number()] = field
	}
	for _, field := range v1.Fields {
		if slices.Contains(onlyInV1, localName(field.Desc)) {
			p.allowUnpairedField(field, v0)
			continue
		}
		number := p.numberInV0(field)
		twin := awaitingTwin[number]
		if twin == nil {
			p.fault("field %s = %d is only in v1", localName(field.Desc), field.Desc.Number())
			continue
		}
		delete(awaitingTwin, number)
		p.pairFields(twin, field)
	}
	for _, number := range slices.Sorted(maps.Keys(awaitingTwin)) {
		p.fault("field %s = %d is only in v0", localName(awaitingTwin[number].Desc), number)
	}
}

// allowUnpairedField accepts a field that is listed as being in one version only.
// other is its message in the other version.
func (p *pairing) allowUnpairedField(field *protogen.Field, other *protogen.Message) {
	if other.Desc.Fields().ByName(field.Desc.Name()) != nil {
		return
	}
	delete(p.unmatched, localName(field.Desc))
	if field.Desc.Cardinality() == protoreflect.Required {
		p.fault("field %s is in one version only, so it cannot be required", localName(field.Desc))
	}
	p.allowTypesOf(field)
}

// allowTypesOf lets the other version lack the types that a field leads to.
func (p *pairing) allowTypesOf(field *protogen.Field) {
	if field.Enum != nil {
		p.unpairedTypes[v1Name(field.Enum.Desc)] = true
	}
	if field.Message != nil {
		p.allowMessage(field.Message)
	}
}

// allowMessage lets the other version lack a message, and the types that it leads to.
func (p *pairing) allowMessage(message *protogen.Message) {
	if p.unpairedTypes[v1Name(message.Desc)] {
		return
	}
	p.unpairedTypes[v1Name(message.Desc)] = true
	for _, field := range message.Fields {
		p.allowTypesOf(field)
	}
}

// allowUnpairedMessages accepts the messages that are listed as being in one protocol only.
func (p *pairing) allowUnpairedMessages(listed []string, one, other *protocol) {
	for _, name := range listed {
		if one.messages[name] != nil && other.messages[name] == nil {
			delete(p.unmatched, name)
			p.allowMessage(one.messages[name])
		}
	}
}

// findUnpairedTypes reports the messages and enums that one protocol has and the other should.
func (p *pairing) findUnpairedTypes(one, other *protocol) {
	for _, name := range sortedKeys(one.messages) {
		if other.messages[name] == nil && !p.unpairedTypes[name] {
			p.fault("message %s is only in %s", name, one.version)
		}
	}
	for _, name := range sortedKeys(one.enums) {
		if other.enums[name] == nil && !p.unpairedTypes[name] {
			p.fault("enum %s is only in %s", name, one.version)
		}
	}
}

func (p *pairing) pairFields(v0, v1 *protogen.Field) {
	name := localName(v1.Desc)
	wantName := p.nameInV0(renamedFields, v1.Desc.Name())
	if slices.Contains(unrenamedFields, name) && wantName != v1.Desc.Name() {
		delete(p.unmatched, name)
		wantName = v1.Desc.Name()
	}
	if v0.Desc.Name() != wantName {
		p.fault("field %s = %d is named %s in v0, not %s", name, v1.Desc.Number(), v0.Desc.Name(), wantName)
	}

	typeInV0 := fieldType(v0.Desc)
	typeInV1 := fieldType(v1.Desc)
	isDuration := typeInV0 == "optional DurationInfo" && typeInV1 == "optional google.protobuf.Duration"
	switch {
	case isDuration && slices.Contains(durationFields, name):
		delete(p.unmatched, name)
	case typeInV0 != typeInV1:
		p.fault("field %s is %s in v1 but %s in v0", name, typeInV1, typeInV0)
	}
	noteName(p.names.members, v1.Desc, v0.GoName, v1.GoName)
	noteName(p.names.members, v1.Desc, "Get"+v0.GoName, "Get"+v1.GoName)
}

// fieldType describes all of a field that shows on the wire or in Go.
func fieldType(field protoreflect.FieldDescriptor) string {
	text := field.Kind().String()
	switch {
	case field.Message() != nil:
		text = v1Name(field.Message())
	case field.Enum() != nil:
		text = v1Name(field.Enum())
	}
	text = field.Cardinality().String() + " " + text
	if field.IsPacked() {
		text += ", packed"
	}
	// To spell out a default of false or zero changes nothing. An enum's need not be zero.
	if field.HasDefault() && (field.Enum() != nil || !reflect.ValueOf(field.Default().Interface()).IsZero()) {
		text += ", default " + field.Default().String()
	}
	if oneof := field.ContainingOneof(); oneof != nil {
		text += ", in oneof " + string(oneof.Name())
	}
	return text
}

func (p *pairing) pairEnums(v0, v1 *protogen.Enum) {
	noteName(p.names.declared, v1.Desc, v0.GoIdent.GoName, v1.GoIdent.GoName)
	enum := localName(v1.Desc)
	if v0.Values[0].Desc.Number() != v1.Values[0].Desc.Number() {
		p.fault("enum %s begins with %s in v1 but %s in v0, and the first value is the default", enum, v1.Values[0].Desc.Name(), v0.Values[0].Desc.Name())
	}
	for _, value := range v1.Values {
		number := value.Desc.Number()
		twin := v0.Desc.Values().ByNumber(number)
		if twin == nil {
			p.fault("value %s.%s = %d is only in v1", enum, value.Desc.Name(), number)
			continue
		}
		wantName := p.nameInV0(renamedValues, value.Desc.Name())
		if twin.Name() != wantName {
			p.fault("value %s.%s = %d is named %s in v0, not %s", enum, value.Desc.Name(), number, twin.Name(), wantName)
		}
		noteName(p.names.declared, v1.Desc, v0.Values[twin.Index()].GoIdent.GoName, value.GoIdent.GoName)
	}
	for _, value := range v0.Values {
		if v1.Desc.Values().ByNumber(value.Desc.Number()) == nil {
			p.fault("value %s.%s = %d is only in v0", enum, value.Desc.Name(), value.Desc.Number())
		}
	}
}

// noteName records the two Go names of d, if they differ and the template may use them.
func noteName(names map[string]string, d protoreflect.Descriptor, v0, v1 string) {
	if v0 != v1 && apiOf(d) == "" {
		names[v1] = v0
	}
}

func sortedKeys[T any](m map[string]T) []string {
	return slices.Sorted(maps.Keys(m))
}

// sharedKeys returns the sorted keys that both maps have.
func sharedKeys[T any](a, b map[string]*T) []string {
	return slices.DeleteFunc(sortedKeys(a), func(key string) bool { return b[key] == nil })
}
