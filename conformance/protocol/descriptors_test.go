package protocol

import (
	"fmt"
	"os"
	"regexp"
	"testing"

	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/allot/allot/conformance/internal/recorded"
)

// A listedType is a message or an enum of Mesos.
type listedType struct {
	Version, Package, Message, Enum string
	Fields, Values                  []member
}

// A member is a field, or a value of an enum.
type member struct {
	Name                        string
	Number                      int32
	Label, Type, Default, Oneof string
	TypeName                    string `json:"type_name"`
	MapKey                      string `json:"map_key"`
	Deprecated                  bool
}

// mesosPackage matches Mesos's package, with those parts of it that are in the main package here.
var mesosPackage = regexp.MustCompile(`^mesos\.(v1\.)?((scheduler|quota|maintenance|allocator)\.)?`)

func ownName(version, mesosName string) string {
	return mesosPackage.ReplaceAllString(mesosName, "allot."+version+".")
}

// A fork may add to the protocol, so this test looks only for what is missing or changed.
func TestDescriptorsHaveAllThatIsListed(t *testing.T) {
	for _, list := range []string{"mesos", "clusterd"} {
		types, err := recorded.Read[listedType](os.DirFS("testdata"), list)
		if err != nil {
			t.Fatal(err)
		}
		for _, listed := range types {
			for _, fault := range listed.faults(list == "mesos") {
				t.Errorf("%s\n\tcorrect proto/%s or, if it is meant, conformance/protocol/testdata/%s.jsonl.gz", fault, listed.Version, list)
			}
		}
	}
}

// faults says where the descriptor differs. If the listed type is whole, its
// first value is the default.
func (l listedType) faults(isWhole bool) []string {
	name := ownName(l.Version, l.Package+"."+l.Message+l.Enum)
	found, err := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(name))
	if err != nil {
		return []string{name + " is missing"}
	}
	members := membersOf(found)
	var faults []string
	for _, want := range append(l.Fields, l.Values...) {
		want.TypeName = ownName(l.Version, want.TypeName)
		if got := members[want.Number]; got != want {
			faults = append(faults, fmt.Sprintf("%s has %+v, want %+v", name, got, want))
		}
	}
	if enum, isEnum := found.(protoreflect.EnumDescriptor); isEnum && isWhole && string(enum.Values().Get(0).Name()) != l.Values[0].Name {
		faults = append(faults, fmt.Sprintf("%s begins with %s, want its default %s", name, enum.Values().Get(0).Name(), l.Values[0].Name))
	}
	return faults
}

func membersOf(described protoreflect.Descriptor) map[int32]member {
	members := map[int32]member{}
	switch described := described.(type) {
	case protoreflect.EnumDescriptor:
		for _, value := range protodesc.ToEnumDescriptorProto(described).Value {
			members[value.GetNumber()] = member{Name: value.GetName(), Number: value.GetNumber(), Deprecated: value.Options.GetDeprecated()}
		}
	case protoreflect.MessageDescriptor:
		for i := range described.Fields().Len() {
			field := fieldAsListed(described.Fields().Get(i))
			members[field.Number] = field
		}
	}
	return members
}

func fieldAsListed(field protoreflect.FieldDescriptor) member {
	declared := protodesc.ToFieldDescriptorProto(field)
	listed := member{
		Name:       declared.GetName(),
		Number:     declared.GetNumber(),
		Label:      field.Cardinality().String(),
		Default:    declared.GetDefaultValue(),
		Deprecated: declared.Options.GetDeprecated(),
	}
	if oneof := field.ContainingOneof(); oneof != nil {
		listed.Oneof = string(oneof.Name())
	}
	if field.IsMap() {
		listed.Label = "map"
		listed.MapKey = field.MapKey().Kind().String()
		field = field.MapValue()
	}
	listed.Type = field.Kind().String()
	switch {
	case field.Message() != nil:
		listed.TypeName = string(field.Message().FullName())
	case field.Enum() != nil:
		listed.TypeName = string(field.Enum().FullName())
	}
	return listed
}

func TestAChangedDescriptorIsNoticed(t *testing.T) {
	key := member{Name: "key", Number: 1, Label: "optional", Type: "string"}
	for what, listed := range map[string]listedType{
		"a missing message": {Message: "Nonesuch"},
		"another label":     {Message: "Label", Fields: []member{key}},
		"another default":   {Enum: "TaskState", Values: []member{{Name: "TASK_STARTING"}}},
	} {
		listed.Version = "v1"
		listed.Package = "mesos.v1"
		if faults := listed.faults(true); len(faults) != 1 {
			t.Errorf("%s: got %q", what, faults)
		}
	}
}
