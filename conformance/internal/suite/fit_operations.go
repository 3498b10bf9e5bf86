package suite

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/sdktest"
)

// fitExecutor returns an executor that has no command yet.
func fitExecutor(id string, r sdk.Resources) *pb.ExecutorInfo {
	return &pb.ExecutorInfo{ExecutorId: &pb.ExecutorID{Value: &id}, Resources: r.Proto()}
}

// fitTask returns a task that has no id or command yet.
func fitTask(r sdk.Resources, executor *pb.ExecutorInfo) *pb.TaskInfo {
	return &pb.TaskInfo{Resources: r.Proto(), Executor: executor}
}

// CheckOfferAgreesWithTheChecker applies operations and fits tasks at random.
// The offer must take an operation just when the checker does, after all that
// went before, and the checker must pass every task that fitted.
func CheckOfferAgreesWithTheChecker(t *testing.T) {
	held := sdk.MustParse(`cpus:4; cpus(a):2; cpus(a/b, ops):2; disk:50; disk(a, ops):50; disk(a/b, ops):50;
		disk(a/b, ops)[v:d]:10; disk(a/b, ops)[s:d]<SHARED>:10; disk(a, ops)[t:d]<SHARED>:10`)
	whole := sdk.OfferInfo{ID: "o", FrameworkID: "f", AgentID: "a", Role: "a/b"}.MustOffer(held)
	checker := sdk.Checker{
		Framework: sdk.FrameworkCapabilities{SharedResources: true},
		Agent:     sdk.AgentCapabilities{HierarchicalRole: true, ReservationRefinement: true, ResizeVolume: true},
	}
	requests := []string{"cpus:1", "disk:20", "disk(volume: v)", "disk(volume: s)", "disk(volume: t)"}
	judge := func(operations []*pb.Offer_Operation) error {
		accept := &pb.Call_Accept{OfferIds: []*pb.OfferID{whole.Proto().Id}, Operations: operations}
		return checker.CheckAccept(accept, whole.Proto()).Err()
	}

	rapid.Check(t, func(t *rapid.T) {
		offer := whole
		var sent []*pb.Offer_Operation
		for step := range 8 {
			if rapid.Bool().Draw(t, "launches") {
				fit, err := offer.Fit(sdk.MustParseRequest(rapid.SampledFrom(requests).Draw(t, "request")))
				if err == nil {
					offer = fit.Remaining
					sent = append(sent, sdk.LaunchOp(sdk.NewCommandTask(fmt.Sprint("t", step), "a", fit.Taken, "true")))
				}
				continue
			}
			// Operations are drawn on what is withheld or used up too, so that many are refused.
			op := sdktest.Operation(offer.Resources().Add(offer.Resized()).Add(held.PersistentVolumes())).Draw(t, "operation")
			if !operationAvoidsRefinedShared(op) {
				continue
			}
			next, err := offer.Apply(op)
			if want := judge(append(sent, op)); (err == nil) != (want == nil) {
				t.Fatalf("after %v, Apply says %v of %v, but the checker says %v", sent, err, op, want)
			}
			if err == nil {
				offer = next
				sent = append(sent, op)
			}
		}
		ok(0, judge(sent))(t)
	})
}

// operationAvoidsRefinedShared is false for a RESERVE of a shared volume. An
// Offer withholds the result as it does a resized volume, whereas a master lets
// conversions use it at once, though not a LAUNCH.
func operationAvoidsRefinedShared(op *pb.Offer_Operation) bool {
	for _, r := range op.GetReserve().GetResources() {
		if r.Shared != nil {
			return false
		}
	}
	return true
}
