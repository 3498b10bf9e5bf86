package bench

import (
	"testing"

	mesos "github.com/mesos/mesos-go/api/v1/lib"
	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
)

// fill gives one of mesos-go's tasks its resources from one of mesos-go's offers.
func fill(task *mesos.TaskInfo, theirs *mesos.Offer, request sdk.Request) error {
	message, err := sdk.ConvertMessage[pb.Offer](theirs)
	if err != nil {
		return err
	}
	offer, err := sdk.OfferFromProto(message)
	if err != nil {
		return err
	}
	fit, err := offer.Fit(request)
	if err != nil {
		return err
	}
	task.AgentID = theirs.AgentID
	task.Resources, err = sdk.ConvertMessages[mesos.Resource](fit.Taken.Proto())
	return err
}

// docs/frameworks.md shows fill.
func TestGuideWithMesosGo(t *testing.T) {
	offer := &mesos.Offer{AgentID: mesos.AgentID{Value: "a"}, Resources: toPeer(t, "cpus:2; cpus(db, ops):1; ports:[80-90]")}
	task := &mesos.TaskInfo{Command: &mesos.CommandInfo{Value: proto.String("serve")}}
	if err := fill(task, offer, sdk.MustParseRequest("cpus:2; ports:1")); err != nil {
		t.Fatal(err)
	}
	if want := toPeer(t, "cpus:1; cpus(db, ops):1; ports:[80-80]"); want.String() != mesos.Resources(task.Resources).String() || task.AgentID.Value != "a" {
		t.Errorf("the task is %v, want the resources %v", task, want)
	}
}
