package versions_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/testing/protocmp"

	v0 "github.com/allot/allot/gen/v0"
	v1 "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/wire/versions"
)

func TestNames(t *testing.T) {
	capability := (&v0.SlaveInfo_Capability{}).ProtoReflect().Descriptor()
	for _, c := range []struct{ got, want string }{
		{versions.OtherFieldName("agent_id"), "slave_id"},
		{versions.OtherFieldName("slave_id"), "agent_id"},
		{versions.OtherFieldName("hostname"), ""},
		{versions.OtherValueName("SOURCE_SLAVE"), "SOURCE_AGENT"},
		{versions.OtherValueName("REASON_AGENT_DRAINING"), "REASON_SLAVE_DRAINING"},
		{versions.OtherValueName("AGENT_DRAINING"), ""},
		{versions.MessageName(capability), "AgentInfo.Capability"},
		{versions.InV1("SlaveInfoAndMore"), "SlaveInfoAndMore"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func callInV0() *v0.Call {
	constraints := &v0.OfferConstraints{RoleConstraints: map[string]*v0.OfferConstraints_RoleConstraints{"web": {}}}
	return &v0.Call{
		Type:      v0.Call_SUBSCRIBE.Enum(),
		Subscribe: &v0.Call_Subscribe{SuppressedRoles: []string{"db", "web"}, OfferConstraints: constraints},
		// This message has the same fields, under the same numbers in both versions.
		UpdateFramework: &v0.Call_UpdateFramework{SuppressedRoles: []string{"ops"}},
	}
}

func callInV1() *v1.Call {
	constraints := &v1.OfferConstraints{RoleConstraints: map[string]*v1.OfferConstraints_RoleConstraints{"web": {}}}
	return &v1.Call{
		Type:            v1.Call_SUBSCRIBE.Enum(),
		Subscribe:       &v1.Call_Subscribe{SuppressedRoles: []string{"db", "web"}, OfferConstraints: constraints},
		UpdateFramework: &v1.Call_UpdateFramework{SuppressedRoles: []string{"ops"}},
	}
}

func descriptor(m proto.Message) protoreflect.MessageDescriptor {
	return m.ProtoReflect().Descriptor()
}

// convert fills target from the bytes of source, as the given descriptors say.
func convert[M proto.Message](t *testing.T, source proto.Message, from, to protoreflect.MessageDescriptor, target M) M {
	t.Helper()
	data, err := proto.MarshalOptions{AllowPartial: true}.Marshal(source)
	if err != nil {
		t.Fatal(err)
	}
	data, err = versions.Rewrite(data, from, to)
	if err != nil {
		t.Fatal(err)
	}
	if err := (proto.UnmarshalOptions{AllowPartial: true}).Unmarshal(data, target); err != nil {
		t.Fatal(err)
	}
	return target
}

func toV0(t *testing.T, call *v1.Call) *v0.Call {
	t.Helper()
	return convert(t, call, descriptor(call), descriptor(&v0.Call{}), &v0.Call{})
}

func toV1(t *testing.T, call *v0.Call) *v1.Call {
	t.Helper()
	return convert(t, call, descriptor(call), descriptor(&v1.Call{}), &v1.Call{})
}

func wantEqual(t *testing.T, want, got proto.Message) {
	t.Helper()
	if diff := cmp.Diff(want, got, protocmp.Transform()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestRenumberedFieldsKeepTheirMeaning(t *testing.T) {
	wantEqual(t, callInV1(), toV1(t, callInV0()))
	wantEqual(t, callInV0(), toV0(t, callInV1()))
}

func TestOneVersionIsNotRenumbered(t *testing.T) {
	call := callInV1()
	wantEqual(t, call, convert(t, call, descriptor(call), descriptor(call), &v1.Call{}))
}

func TestAFieldWithoutATwinComesBack(t *testing.T) {
	forced := callInV0()
	forced.Subscribe.Force = proto.Bool(true)
	converted := toV1(t, forced)
	wantEqual(t, forced, toV0(t, converted))

	// Left under its number, it would have spoiled suppressed_roles for a real master.
	number, _, _ := protowire.ConsumeField(converted.Subscribe.ProtoReflect().GetUnknown())
	if number != 500_000_002 {
		t.Errorf("v1 carries force as field %d", number)
	}
}

func TestAnUnknownFieldDoesNotBecomeAKnownOne(t *testing.T) {
	// A later Mesos may give v1 a field 4, which in v0 is offer_constraints.
	future := &v1.Call{Subscribe: &v1.Call_Subscribe{}}
	unknown := protowire.AppendTag(nil, 4, protowire.BytesType)
	future.Subscribe.ProtoReflect().SetUnknown(protowire.AppendString(unknown, "news"))

	converted := toV0(t, future)
	if constraints := converted.Subscribe.OfferConstraints; constraints != nil {
		t.Errorf("the unknown field became %v", constraints)
	}
	wantEqual(t, future, toV1(t, converted))
}

// inPackage describes a Call as a binding with another package name would.
func inPackage(t *testing.T, call proto.Message, name string) protoreflect.MessageDescriptor {
	t.Helper()
	file := protodesc.ToFileDescriptorProto(descriptor(call).ParentFile())
	ownCall := "." + file.GetPackage() + ".Call."
	file.Dependency = append(file.Dependency, file.GetName())
	file.Name = proto.String(name + ".proto")
	file.Package = &name
	file.MessageType = file.MessageType[:descriptor(call).Index()+1]
	for _, field := range file.MessageType[descriptor(call).Index()].Field {
		if nested, isNested := strings.CutPrefix(field.GetTypeName(), ownCall); isNested {
			field.TypeName = proto.String("." + name + ".Call." + nested)
		}
	}
	described, err := protodesc.NewFile(file, protoregistry.GlobalFiles)
	if err != nil {
		t.Fatal(err)
	}
	return described.Messages().ByName("Call")
}

func TestAnotherBindingIsToldByItsNumbers(t *testing.T) {
	theirV0 := inPackage(t, &v0.Call{}, "old")
	theirV1 := inPackage(t, &v1.Call{}, "recent")
	ourV1 := descriptor(&v1.Call{})
	wantEqual(t, callInV1(), convert(t, callInV0(), theirV0, ourV1, &v1.Call{}))
	wantEqual(t, callInV1(), convert(t, callInV1(), theirV1, ourV1, &v1.Call{}))
	wantEqual(t, callInV0(), convert(t, callInV1(), theirV1, theirV0, &v0.Call{}))
}

func TestMalformedBytesAreAnError(t *testing.T) {
	cutShort := protowire.AppendTag(nil, 2, protowire.BytesType)
	withinSubscribe := protowire.AppendBytes(protowire.AppendTag(nil, 3, protowire.BytesType), cutShort)
	for _, data := range [][]byte{cutShort, withinSubscribe} {
		if _, err := versions.Rewrite(data, descriptor(&v1.Call{}), descriptor(&v0.Call{})); err == nil {
			t.Errorf("no error for %x", data)
		}
	}
}
