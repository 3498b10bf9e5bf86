package sdk_test

import (
	"fmt"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// A call is not atomic: the task after the one that is refused still starts.
func ExampleChecker_CheckAccept() {
	info := sdk.OfferInfo{ID: "o1", FrameworkID: "f1", AgentID: "a1", Role: "web"}
	offer := info.MustOffer(sdk.MustParse("cpus:4; mem:1024")).Proto()
	launch := sdk.LaunchOp(
		sdk.NewCommandTask("first", "a1", sdk.MustParse("cpus:3"), "./serve"),
		sdk.NewCommandTask("second", "a1", sdk.MustParse("cpus:3"), "./serve"),
		sdk.NewCommandTask("third", "a1", sdk.MustParse("cpus:1"), "./serve"),
	)
	accept := &pb.Call_Accept{OfferIds: []*pb.OfferID{offer.Id}, Operations: []*pb.Offer_Operation{launch}}

	verdict := sdk.Checker{}.CheckAccept(accept, offer)
	for _, task := range verdict.Operations[0].Tasks {
		fmt.Printf("%s: %v %q\n", task.Task.GetName(), task.State, task.Cause)
	}
	fmt.Println("declined:", verdict.Declined)
	// Output:
	// first: TASK_STAGING ""
	// second: TASK_ERROR "not-offered"
	// third: TASK_STAGING ""
	// declined: mem(allocated: web):1024
}

// A group's executor needs resources of its own, disk among them.
func ExampleGroupExecutor() {
	info := sdk.OfferInfo{ID: "o1", FrameworkID: "f1", AgentID: "a1", Role: "web"}
	offer := info.MustOffer(sdk.MustParse("cpus:4; mem:1024; disk:100"))
	fit, err := offer.FitWithExecutor(sdk.MustParseRequest("cpus:1; mem:128"), sdk.GroupExecutor("pod"))
	if err != nil {
		fmt.Println(err)
		return
	}

	executor := sdk.NewDefaultExecutor("pod", offer.FrameworkID(), fit.Executor)
	group := sdk.LaunchGroupOp(executor, sdk.NewCommandTask("web", offer.AgentID(), fit.Taken, "./serve"))
	fmt.Println(fit.Executor.Unallocate())
	fmt.Println(sdk.Checker{}.Check(offer, group))
	// Output:
	// cpus:0.1; disk:10; mem:32
	// <nil>
}
