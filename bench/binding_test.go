package bench

import (
	"strings"
	"testing"

	mesos "github.com/mesos/mesos-go/api/v1/lib"
	"github.com/mesos/mesos-go/api/v1/lib/scheduler"
	"google.golang.org/protobuf/proto"

	pb0 "github.com/allot/allot/gen/v0"
	pb "github.com/allot/allot/gen/v1"
	sdk0 "github.com/allot/allot/sdk/v0"
	sdk "github.com/allot/allot/sdk/v1"
)

const bindingResources = `cpus(allocated: a/b)(reservations: [(STATIC,a),(DYNAMIC,a/b,ops,{k: v})]):1.5; mem{REV}:64;
	ports:[1-5, 18446744073709551615-18446744073709551615]; zones:{x, y}; disk(a)[MOUNT(,id,fast):/m,v1:data]<SHARED>:64<2>`

func checked[T any](v T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func TestOfferFromMesosGo(t *testing.T) {
	theirs := &mesos.Offer{
		ID: mesos.OfferID{Value: "o"}, FrameworkID: mesos.FrameworkID{Value: "f"}, AgentID: mesos.AgentID{Value: "a"}, Hostname: "h",
		Resources: toPeer(t, bindingResources), ExecutorIDs: []mesos.ExecutorID{{Value: "e"}},
	}
	v1 := checked(sdk.ConvertMessage[pb.Offer](theirs))(t)
	if got := checked(sdk.FromProto(v1.Resources...))(t); !got.Equal(sdk.MustParse(bindingResources)) {
		t.Errorf("the resources are %v", got)
	}
	v0 := checked(sdk0.ConvertMessage[pb0.Offer](theirs))(t)
	if v0.GetSlaveId().GetValue() != "a" {
		t.Errorf("v0's offer is %v", v0)
	}
	for _, ours := range []sdk.Message{v0, v1} {
		if back := checked(sdk.ConvertMessage[mesos.Offer](ours))(t); !back.Equal(theirs) {
			t.Errorf("it came back as %v", back)
		}
	}
}

func TestOperationsToMesosGo(t *testing.T) {
	volume := sdk.Scalar("disk", 8).Reserve("a", "ops").Volume("v1", "data").MustBuild()
	all := sdk.MustParse(bindingResources)
	ours := []*pb.Offer_Operation{
		sdk.ReserveOp(all), sdk.UnreserveOp(all), sdk.CreateOp(volume), sdk.DestroyOp(volume),
		sdk.GrowVolumeOp(volume, 1), sdk.ShrinkVolumeOp(volume, 1),
	}
	theirs := checked(sdk.ConvertMessages[mesos.Offer_Operation](ours))(t)
	for i, back := range checked(sdk.ConvertMessages[*pb.Offer_Operation](theirs))(t) {
		if theirs[i].Type.String() != ours[i].GetType().String() || !proto.Equal(back, ours[i]) {
			t.Errorf("%v became %v, and came back as %v", ours[i], &theirs[i], back)
		}
	}
}

// mesos-go speaks v1, whose Subscribe has other field numbers than v0's.
func TestSubscribeFromMesosGo(t *testing.T) {
	theirs := &scheduler.Call{
		Type:      scheduler.Call_SUBSCRIBE,
		Subscribe: &scheduler.Call_Subscribe{FrameworkInfo: &mesos.FrameworkInfo{User: "u", Name: "n"}, SuppressedRoles: []string{"web"}},
	}
	v1 := checked(sdk.ConvertMessage[pb.Call](theirs))(t)
	v0 := checked(sdk0.ConvertMessage[pb0.Call](theirs))(t)
	for _, roles := range [][]string{v1.GetSubscribe().GetSuppressedRoles(), v0.GetSubscribe().GetSuppressedRoles()} {
		if len(roles) != 1 || roles[0] != "web" {
			t.Errorf("the suppressed roles are %q", roles)
		}
	}
	for _, ours := range []sdk.Message{v0, v1} {
		if back := checked(sdk.ConvertMessage[scheduler.Call](ours))(t); !back.Equal(theirs) {
			t.Errorf("it came back as %v", back)
		}
	}
}

func TestTaskKeepsItsFieldsThroughAnEdit(t *testing.T) {
	command := &mesos.CommandInfo{Value: proto.String("sleep 1"), URIs: []mesos.CommandInfo_URI{{Value: "app.tgz"}}}
	theirs := &mesos.TaskInfo{Name: "t", Command: command, Data: []byte("data")}
	ours := checked(sdk.ConvertMessage[pb.TaskInfo](theirs))(t)
	ours.Resources = sdk.MustParse("cpus:2").Proto()
	back := checked(sdk.ConvertMessage[mesos.TaskInfo](ours))(t)
	if !back.GetCommand().Equal(command) || string(back.Data) != "data" || back.Resources[0].GetScalar().GetValue() != 2 {
		t.Errorf("it came back as %v", back)
	}
}

// mesos-go keeps no unknown fields.
func TestMesosGoDropsNothingInSilence(t *testing.T) {
	newer := sdk.UnreserveOp(sdk.MustParse("cpus:1; mem:1"))
	newer.Unreserve.Resources[1].ProtoReflect().SetUnknown([]byte{15 << 3, 1})
	for want, m := range map[string]sdk.Message{
		"no room for unreserve.resources[1].(field 15)": newer,
		"are different messages":                        &pb.Offer{},
		"is nil":                                        (*mesos.Offer_Operation)(nil),
	} {
		if got, err := sdk.ConvertMessage[mesos.Offer_Operation](m); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v and the error %v; want one that says %q", got, err, want)
		}
	}
}
