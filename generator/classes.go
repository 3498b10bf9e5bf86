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
		{"role", carried}, {"reservation", carried}, // the template turns these into reservations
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
func checkClasses(p *protocol) error {
	var faults []error
	for _, name := range sortedKeys(classes) {
		m := p.messages[name]
		if m == nil {
			faults = append(faults, fmt.Errorf("generator/classes.go lists %s, which the protos lack", name))
			continue
		}
		for _, c := range classes[name] {
			if m.Desc.Fields().ByName(c.name) == nil {
				faults = append(faults, fmt.Errorf("generator/classes.go lists %s.%s, which the protos lack", name, c.name))
			}
		}
		for _, f := range m.Fields {
			faults = append(faults, checkClass(f, classes[name]))
		}
	}
	return errors.Join(faults...)
}

func checkClass(f *protogen.Field, listed []classedField) error {
	i := slices.IndexFunc(listed, func(c classedField) bool { return c.name == f.Desc.Name() })
	switch {
	case i < 0:
		return fmt.Errorf("field %s is not classed: in generator/classes.go, list it as identity if two resources that differ "+
			"in it must not merge (then make the template's log form print and read it), or else as carried", localName(f.Desc))
	case f.Desc.IsMap() || f.Oneof != nil || f.Desc.Kind() == protoreflect.BytesKind:
		return fmt.Errorf("field %s is a map, a oneof or bytes, which generator/key.go cannot put in a key yet", localName(f.Desc))
	case listed[i].class == identity && f.Message != nil && classes[v1Name(f.Message.Desc)] == nil:
		return fmt.Errorf("field %s is identity, so list the fields of %s in generator/classes.go too", localName(f.Desc), localName(f.Message.Desc))
	}
	return nil
}
