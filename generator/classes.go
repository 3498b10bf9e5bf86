package main

import (
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// A class says what a field of Resource, or of a message within it, means to
// arithmetic.
type class int

const (
	// identity fields keep two resources from merging when they differ.
	identity class = iota
	// allocation is identity too. The template puts it at the end of the key,
	// so that setting or clearing it keeps resources in order.
	allocation
	// carried fields travel with a resource and are not identity.
	carried
	// amount fields hold the value.
	amount
)

type classedField struct {
	name  protoreflect.Name
	class class
}

// classes lists every field of Resource and of each message that its identity
// reaches. Resources sort by their identity fields, in this order.
var classes = map[string][]classedField{
	"Resource": {
		{"name", identity}, {"type", identity}, {"reservations", identity}, {"disk", identity},
		{"revocable", identity}, {"shared", identity}, {"provider_id", identity},
		{"allocation_info", allocation},
		// The template turns these two, which are the legacy format, into reservations.
		{"role", carried}, {"reservation", carried},
		{"scalar", amount}, {"ranges", amount}, {"set", amount},
	},
	"Resource.AllocationInfo":       {{"role", identity}},
	"Resource.ReservationInfo":      {{"role", identity}, {"type", identity}, {"principal", identity}, {"labels", identity}},
	"Resource.DiskInfo":             {{"source", identity}, {"persistence", identity}, {"volume", carried}},
	"Resource.DiskInfo.Persistence": {{"id", identity}, {"principal", carried}},
	"Resource.DiskInfo.Source": {
		{"type", identity}, {"path", identity}, {"mount", identity},
		{"vendor", identity}, {"id", identity}, {"profile", identity}, {"metadata", identity},
	},
	"Resource.DiskInfo.Source.Path":  {{"root", identity}},
	"Resource.DiskInfo.Source.Mount": {{"root", identity}},
	"Resource.RevocableInfo":         {},
	"Resource.SharedInfo":            {},
	"ResourceProviderID":             {{"value", identity}},
	"Labels":                         {{"labels", identity}},
	"Label":                          {{"key", identity}, {"value", identity}},
}

// checkClasses finds every field that nobody has classed, and every class
// that has lost its field.
func checkClasses(s *schema) error {
	var faults []error
	for _, name := range sortedKeys(classes) {
		v0 := s.v0.messages[name]
		v1 := s.v1.messages[name]
		if v0 == nil || v1 == nil {
			faults = append(faults, fmt.Errorf("generator/classes.go lists %s, which the protos lack", name))
			continue
		}
		for _, classed := range classes[name] {
			faults = append(faults, checkClassedField(classed, v0, v1))
		}
		for _, field := range v1.Fields {
			faults = append(faults, checkField(field, classes[name]))
		}
		for _, field := range v0.Fields {
			if slices.Contains(onlyInV0, localName(field.Desc)) {
				faults = append(faults, checkField(field, classes[name]))
			}
		}
	}
	return errors.Join(faults...)
}

// checkClassedField checks one entry of classes against both versions of its message.
func checkClassedField(classed classedField, v0, v1 *protogen.Message) error {
	inV0 := fieldNamed(v0, classed.name) != nil
	inV1 := fieldNamed(v1, classed.name) != nil
	name := localName(v1.Desc) + "." + string(classed.name)
	switch {
	case !inV0 && !inV1:
		return fmt.Errorf("generator/classes.go lists %s, which the protos lack", name)
	case inV0 != inV1 && classed.class != carried:
		return fmt.Errorf("field %s is in one version only, so the two SDKs would compute differently with it: "+
			"class it as carried in generator/classes.go, or add it to both protos", name)
	}
	return nil
}

// checkField checks that a field is among those listed for its message, and can go in a key.
func checkField(field *protogen.Field, listed []classedField) error {
	name := localName(field.Desc)
	index := slices.IndexFunc(listed, func(classed classedField) bool { return classed.name == field.Desc.Name() })
	switch {
	case index < 0:
		return fmt.Errorf("field %s is not classed: in generator/classes.go, list it as identity if two resources that differ "+
			"in it must not merge (then print and read it in the template's text_print.go and text_parse_metadata.go), "+
			"or else as carried (then clear it in identityOf, in conformance/internal/model/kind.go)", name)
	case field.Desc.IsMap() || field.Oneof != nil || field.Desc.Kind() == protoreflect.BytesKind:
		return fmt.Errorf("field %s is a map, a oneof or bytes, which generator/key.go cannot put in a key yet", name)
	case listed[index].class == identity && field.Message != nil && !isClassed(field.Message):
		return fmt.Errorf("field %s is identity, so list the fields of %s in generator/classes.go too", name, localName(field.Message.Desc))
	}
	return nil
}

func isClassed(message *protogen.Message) bool {
	return classes[v1Name(message.Desc)] != nil
}

// fieldNamed returns nil if the message has no such field.
func fieldNamed(message *protogen.Message, name protoreflect.Name) *protogen.Field {
	field := message.Desc.Fields().ByName(name)
	if field == nil {
		return nil
	}
	return message.Fields[field.Index()]
}
