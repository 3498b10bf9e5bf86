package mastertest_test

import (
	"testing"
	"time"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/mastertest"
)

func reservedDisk(megabytes float64) sdk.Builder {
	return sdk.Scalar("disk", megabytes).Reserve("web", "")
}

func reserveDisk(megabytes float64) *pb.Offer_Operation {
	return sdk.ReserveOp(sdk.Of(reservedDisk(megabytes).MustBuild()))
}

func TestOperationFeedback(t *testing.T) {
	f := newFixture(t, mastertest.Options{})
	f.accept(withID("good", reserveDisk(100)), withID("bad", reserveDisk(5000)), reserveDisk(6000))
	f.send(sdk.SuppressCall(""))
	f.wantEvents("bad OPERATION_ERROR", "good OPERATION_FINISHED")
	same(t, "the place of the silent one", 3, f.Refusals()[1].Operation)
	wantError(t, f.Refusals()[1], `ACCEPT from "framework-1", operation 3 (RESERVE): not-offered: `)
	f.wantRefusals(sdk.CauseNotOffered, sdk.CauseNotOffered)

	f.send(sdk.ReconcileOperationsCall(""))
	f.send(sdk.ReconcileOperationsCall("", "good", "bad"))
	f.wantEvents("good OPERATION_FINISHED", "good OPERATION_FINISHED", "bad OPERATION_UNKNOWN")
	f.Advance(10 * time.Second)
	f.send(sdk.AcknowledgeCall("", f.stream.Events()[0]))
	f.Advance(time.Minute)
	f.send(sdk.ReconcileOperationsCall("", "good"))
	f.wantEvents("good OPERATION_UNKNOWN")
}

func TestOnlyWhatIsUntouchedIsFiltered(t *testing.T) {
	f := newFixture(t, mastertest.Options{})
	f.accept()
	f.Advance(time.Minute)
	f.wantEvents()
	f.accept(reserveDisk(100))
	f.Advance(time.Second)
	f.wantEvents("OFFERS a1")
}

func TestLeftoversFollowVolumesAndReservations(t *testing.T) {
	f := newFixture(t, mastertest.Options{})
	wantLeft := func(reservations, volumes sdk.Resources) {
		t.Helper()
		left, err := f.Leftovers(frameworkID)
		f.must(err)
		same(t, "leftovers", []mastertest.Leftover{{AgentID: "a1", Reservations: reservations, Volumes: volumes}}, left)
	}
	volume := reservedDisk(100).Volume("v1", "data")
	f.accept(reserveDisk(300), sdk.CreateOp(volume.MustBuild()))
	f.accept(sdk.ShrinkVolumeOp(volume.MustBuild(), 40))
	shrunk := volume.Amount(60).MustBuild()
	wantLeft(sdk.Of(reservedDisk(300).MustBuild()), sdk.Of(shrunk))

	// No disk is lost after the shrink, so all of it can be unreserved.
	f.accept(sdk.DestroyOp(shrunk), sdk.UnreserveOp(sdk.Of(reservedDisk(299).MustBuild())))
	wantLeft(sdk.Of(reservedDisk(1).MustBuild()), sdk.Resources{})
	f.accept(sdk.UnreserveOp(sdk.Of(reservedDisk(1).MustBuild())))
	f.send(sdk.ReviveCall(""))
	f.send(sdk.TeardownCall(""))
	left, err := f.Leftovers(frameworkID)
	f.must(err)
	same(t, "after teardown", `agent "a1": offers [offer-5]`, left[0].String())
	same(t, "the agent", sdk.MustParse(agentResources), f.agent("a1").Total)

	_, err = f.Leftovers("other")
	wantError(t, err, "not found")
}

func TestASharedVolumeServesManyTasksAndItsEndRescindsOtherOffers(t *testing.T) {
	shares := capable(pb.FrameworkInfo_Capability_SHARED_RESOURCES)
	f := newFixture(t, mastertest.Options{}, shares)
	volume := reservedDisk(100).Volume("v1", "data").Shared().MustBuild()
	needs := small.Add(sdk.Of(volume))
	f.accept(reserveDisk(100), sdk.CreateOp(volume),
		sdk.LaunchOp(sdk.NewCommandTask("t1", "a1", needs, "true"), sdk.NewCommandTask("t2", "a1", needs, "true")))
	f.must(f.FinishTask(frameworkID, "t1"))
	f.accept(sdk.DestroyOp(volume))
	f.wantRefusals(sdk.CauseVolumeInUse)

	// The first framework is offered all but what t2 uses, and the second gets that.
	f.send(sdk.ReviveCall(""))
	f.send(sdk.SuppressCall(""))
	f.must(f.FinishTask(frameworkID, "t2"))
	info := sdk.NewFrameworkInfo("other", "web/reports")
	shares(info)
	other := f.MustSubscribe(info)
	f.accept(sdk.DestroyOp(volume))
	same(t, "the other's events", []string{"SUBSCRIBED", "OFFERS a1", "RESCIND"}, describeAll(other.Events()))
}
