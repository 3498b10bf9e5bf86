package bench

import (
	"reflect"
	"strings"
	"testing"

	mesos "github.com/mesos/mesos-go/api/v1/lib"
	"github.com/mesos/mesos-go/api/v1/lib/agent"
	"github.com/mesos/mesos-go/api/v1/lib/executor"
	"github.com/mesos/mesos-go/api/v1/lib/master"
	"github.com/mesos/mesos-go/api/v1/lib/scheduler"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/protoadapt"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb0 "github.com/allot/allot/gen/v0"
	master0 "github.com/allot/allot/gen/v0/master"
	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/dev/sample"
	"github.com/allot/allot/internal/wire/recode"
	"github.com/allot/allot/internal/wire/versions"
	// This links the messages of every API, in both versions.
	_ "github.com/allot/allot/sdk/convert"
	sdk "github.com/allot/allot/sdk/v1"
)

// A peerMessage is a message of mesos-go.
type peerMessage interface {
	sdk.Message
	Unmarshal([]byte) error
	Equal(any) bool
}

// peerTypes returns mesos-go's message types, by v1's names for them. It finds
// them through the fields of those that no other holds.
func peerTypes() map[string]reflect.Type {
	found := map[string]reflect.Type{}
	var visit func(reflect.Type)
	visit = func(t reflect.Type) {
		for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map {
			t = t.Elem()
		}
		message, isMessage := reflect.New(t).Interface().(peerMessage)
		if !isMessage || !strings.Contains(t.PkgPath(), "mesos-go") {
			return
		}
		name := versions.MessageName(protoadapt.MessageV2Of(message).ProtoReflect().Descriptor())
		if found[name] != nil {
			return
		}
		found[name] = t
		for i := range t.NumField() {
			visit(t.Field(i).Type)
		}
	}
	for _, root := range []peerMessage{
		&scheduler.Call{}, &scheduler.Event{}, &scheduler.Response{}, &master.Call{}, &master.Response{}, &master.Event{},
		&agent.Call{}, &agent.Response{}, &executor.Call{}, &executor.Event{},
		&mesos.MachineInfo{}, &mesos.ResourceUsage{}, &mesos.Credentials{}, &mesos.RateLimits{}, &mesos.DeviceWhitelist{}, &mesos.Value{},
	} {
		visit(reflect.TypeOf(root))
	}
	return found
}

func typesByName(version string) map[string]protoreflect.MessageType {
	types := map[string]protoreflect.MessageType{}
	for _, messageType := range sample.Types(version) {
		types[versions.MessageName(messageType.Descriptor())] = messageType
	}
	return types
}

// The types are known only at run time, so this calls what ConvertMessage does.
func TestEveryMessageOfMesosGoComesBack(t *testing.T) {
	inV0, inV1, theirTypes := typesByName("v0"), typesByName("v1"), peerTypes()
	t.Logf("%d types of mesos-go", len(theirTypes))
	for name, theirType := range theirTypes {
		t.Run(name, func(t *testing.T) {
			if inV1[name] == nil {
				t.Fatal("there is no such message here")
			}
			newTheirs := func() peerMessage { return reflect.New(theirType).Interface().(peerMessage) }

			// Reading our bytes gives one of theirs with every field that it knows.
			full := sample.Full(inV1[name], 20, 0)
			theirs := newTheirs()
			if err := theirs.Unmarshal(checked(proto.Marshal(full))(t)); err != nil {
				t.Fatal(err)
			}
			for _, ourType := range []protoreflect.MessageType{inV0[name], inV1[name]} {
				ours, back := ourType.New().Interface(), newTheirs()
				wantConverted(t, protoadapt.MessageV1Of(ours), theirs)
				wantConverted(t, back, protoadapt.MessageV1Of(ours))
				if !back.Equal(theirs) {
					t.Errorf("%v came back as %v", theirs, back)
				}
				if _, unknown, err := sdk.EncodeJSON(ours); err != nil || len(unknown) > 0 {
					t.Errorf("%s does not know the fields %q: %v", proto.MessageName(ours), unknown, err)
				}
			}

			// mesos-go lacks the newest fields. It must take all of ours, or be refused.
			err := recode.Foreign(newTheirs(), protoadapt.MessageV1Of(full))
			switch {
			case err == nil:
				again := inV1[name].New().Interface()
				wantConverted(t, protoadapt.MessageV1Of(again), theirs)
				if !holdsAllOf(again.ProtoReflect(), full.ProtoReflect()) {
					t.Errorf("%v passed, and became %v", full, again)
				}
			case !strings.Contains(err.Error(), "has no room for"):
				t.Error(err)
			}
		})
	}
}

func wantConverted(t *testing.T, dst, src sdk.Message) {
	t.Helper()
	if err := recode.Foreign(dst, src); err != nil {
		t.Fatalf("%T to %T: %v", src, dst, err)
	}
}

// holdsAllOf reports whether got has every field of want, with the same value.
// It may have more, since mesos-go gives some unset fields their zero value.
func holdsAllOf(got, want protoreflect.Message) bool {
	for field, value := range want.Range {
		var holds bool
		switch {
		case !got.Has(field):
		case field.Message() == nil || field.IsMap():
			holds = got.Get(field).Equal(value)
		case field.IsList():
			// A sample's list has one item.
			holds = holdsAllOf(got.Get(field).List().Get(0).Message(), value.List().Get(0).Message())
		default:
			holds = holdsAllOf(got.Get(field).Message(), value.Message())
		}
		if !holds {
			return false
		}
	}
	return true
}

func TestGracePeriodToMesosGo(t *testing.T) {
	old := &master0.Call{DrainAgent: &master0.Call_DrainAgent{
		SlaveId:        &pb0.SlaveID{Value: proto.String("a")},
		MaxGracePeriod: &pb0.DurationInfo{Nanoseconds: proto.Int64(600e9 + 5)},
	}}
	theirs := checked(sdk.ConvertMessage[master.Call](old))(t)
	if grace := theirs.DrainAgent.MaxGracePeriod; grace.Seconds != 600 || grace.Nanos != 5 {
		t.Errorf("the grace period is %v", grace)
	}
	if got, err := sdk.ConvertMessage[pb.Call](theirs); err == nil {
		t.Errorf("an operator's call passed for the scheduler's %v", got)
	}
}
