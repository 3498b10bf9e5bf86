package twin

import (
	"slices"
	"testing"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"

	pb "github.com/allot/allot/gen/v1"
)

const disk = `name: "disk" type: SCALAR scalar {value: 1} reservations {type: DYNAMIC role: "db" principal: "ops"}`

// differences counts the fields in which two messages differ, at any depth.
func differences(a, b protoreflect.Message) int {
	count := 0
	for i := range a.Descriptor().Fields().Len() {
		field := a.Descriptor().Fields().Get(i)
		x, y := a.Get(field), b.Get(field)
		switch {
		case a.Has(field) == b.Has(field) && x.Equal(y):
		case field.Message() == nil || a.Has(field) != b.Has(field):
			count++
		case !field.IsList():
			count += differences(x.Message(), y.Message())
		case x.List().Len() != y.List().Len():
			count++
		default:
			for j := range x.List().Len() {
				count += differences(x.List().Get(j).Message(), y.List().Get(j).Message())
			}
		}
	}
	return count
}

func TestPlainPairsDifferInOneField(t *testing.T) {
	resource := &pb.Resource{}
	if err := prototext.Unmarshal([]byte(disk), resource); err != nil {
		t.Fatal(err)
	}
	before := proto.CloneOf(resource)
	var paths []string
	for _, pair := range Pairs(resource) {
		paths = append(paths, pair.Path)
		if count := differences(pair.A.ProtoReflect(), pair.B.ProtoReflect()); pair.Change.IsPlain() && count != 1 {
			t.Errorf("%s, %s: %d fields differ:\n%v\n%v", pair.Path, pair.Change, count, pair.A, pair.B)
		}
	}
	for _, want := range []string{"provider_id.value", "reservations[0].labels.labels[0].value", "disk.source.vendor", "disk.volume.mode"} {
		if !slices.Contains(paths, want) {
			t.Errorf("no pair differs in %s", want)
		}
	}
	if !proto.Equal(before, resource) {
		t.Errorf("the resource became %v", resource)
	}
}

func TestFieldsAddedLaterGetPairs(t *testing.T) {
	file := protodesc.ToFileDescriptorProto((&pb.Resource{}).ProtoReflect().Descriptor().ParentFile())
	added := &descriptorpb.DescriptorProto{}
	err := prototext.Unmarshal([]byte(`
		field {name: "test_slot" number: 901 label: LABEL_OPTIONAL type: TYPE_UINT32}
		field {name: "test_notes" number: 902 label: LABEL_REPEATED type: TYPE_STRING}
		field {name: "test_fast" number: 903 label: LABEL_OPTIONAL type: TYPE_BOOL}
		field {name: "test_token" number: 904 label: LABEL_OPTIONAL type: TYPE_BYTES}
		field {name: "test_inner" number: 905 label: LABEL_OPTIONAL type: TYPE_MESSAGE type_name: ".allot.v1.Resource"}`), added)
	if err != nil {
		t.Fatal(err)
	}
	index := slices.IndexFunc(file.MessageType, func(message *descriptorpb.DescriptorProto) bool { return message.GetName() == "Resource" })
	proto.Merge(file.MessageType[index], added)
	fork, err := protodesc.NewFile(file, protoregistry.GlobalFiles)
	if err != nil {
		t.Fatal(err)
	}
	resource := dynamicpb.NewMessage(fork.Messages().ByName("Resource"))
	if err := prototext.Unmarshal([]byte(disk), resource); err != nil {
		t.Fatal(err)
	}
	pairs := Pairs(resource)
	for _, path := range []string{"test_slot", "test_notes", "test_fast", "test_token", "test_inner.name"} {
		differs := func(pair Pair[*dynamicpb.Message]) bool {
			return pair.Path == path && pair.Change == Value && !proto.Equal(pair.A, pair.B)
		}
		if !slices.ContainsFunc(pairs, differs) {
			t.Errorf("no pair has two values of %s", path)
		}
	}
}
