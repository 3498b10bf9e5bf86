package bench

import (
	"testing"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"

	pb0 "github.com/allot/allot/gen/v0"
	sdk0 "github.com/allot/allot/sdk/v0"
)

// usersProto stands for the copy of Mesos's protos that a user's client links.
const usersProto = `name: "mesos.proto" package: "mesos.v1"
	message_type {name: "Resource"} message_type {name: "Offer" nested_type {name: "Operation"}} message_type {name: "Value"}
	message_type {name: "AgentID" field {name: "value" number: 1 label: LABEL_REQUIRED type: TYPE_STRING}}`

// usersFile is registered as generated code would be: once, at the start, after
// both SDKs. On a conflict the registry panics.
var usersFile, errUsersFile = registerUsersProto()

func registerUsersProto() (protoreflect.FileDescriptor, error) {
	var source descriptorpb.FileDescriptorProto
	if err := prototext.Unmarshal([]byte(usersProto), &source); err != nil {
		return nil, err
	}
	file, err := protodesc.NewFile(&source, nil)
	if err != nil {
		return nil, err
	}
	for i := range file.Messages().Len() {
		if err := protoregistry.GlobalTypes.RegisterMessage(dynamicpb.NewMessageType(file.Messages().Get(i))); err != nil {
			return nil, err
		}
	}
	return file, protoregistry.GlobalFiles.RegisterFile(file)
}

func TestUsersProtoConflictsWithNothing(t *testing.T) {
	file := checked(usersFile, errUsersFile)(t)
	for name, path := range map[protoreflect.FullName]string{
		"mesos.v1.Resource": "mesos.proto", "allot.v1.Resource": "allot/v1/resource.proto", "allot.v0.Resource": "allot/v0/resource.proto",
	} {
		if got := checked(protoregistry.GlobalTypes.FindMessageByName(name))(t).Descriptor().ParentFile().Path(); got != path {
			t.Errorf("%s is in %s, want %s", name, got, path)
		}
	}

	theirs := dynamicpb.NewMessage(file.Messages().ByName("AgentID"))
	theirs.Set(theirs.Descriptor().Fields().ByName("value"), protoreflect.ValueOfString("a"))
	if ours := checked(sdk0.ConvertMessage[pb0.SlaveID](theirs))(t); ours.GetValue() != "a" {
		t.Errorf("%v became %v", theirs, ours)
	}
}
