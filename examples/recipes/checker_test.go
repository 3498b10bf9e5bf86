package recipes

import (
	"fmt"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
)

func Example_checkAccept() {
	c := newCluster("cpus:4; mem:1024")
	frameworkInfo, agentCapabilities := c.info, sdk.AgentCapabilities{MultiRole: true}
	offer := c.stream.Offers()[0]
	offers := []*pb.Offer{offer.Proto()}
	call := sdk.AcceptCall(offer, 0, sdk.LaunchOp(
		sdk.NewCommandTask("first", "a1", sdk.MustParse("cpus:3"), "./serve"),
		sdk.NewCommandTask("second", "a1", sdk.MustParse("cpus:3"), "./serve"),
	))

	checker := sdk.NewChecker(frameworkInfo, agentCapabilities)
	verdict := checker.CheckAccept(call.GetAccept(), offers...)
	for _, operation := range verdict.Operations {
		for _, task := range operation.Tasks {
			fmt.Printf("%s: %v %q\n", task.Task.GetName(), task.State, task.Cause)
		}
	}

	check(c.stream.Send(call))
	fmt.Println("the master says", c.Refusals()[0].Cause)
	// Output:
	// first: TASK_STAGING ""
	// second: TASK_ERROR "not-offered"
	// the master says not-offered
}

// builtOn returns an operation of each kind that the manual shows. Any one of them fits the offer.
func builtOn(offer sdk.Offer) []*pb.Offer_Operation {
	fit, err := offer.FitWithExecutor(sdk.MustParseRequest("cpus:1; mem:128"), sdk.GroupExecutor("pod"))
	check(err)

	task := sdk.NewCommandTask("web-1", offer.AgentID(), fit.Taken, "./serve")

	executor := sdk.NewCustomExecutor("runner", offer.FrameworkID(), fit.Executor, "./runner")
	handed := sdk.NewExecutorTask("job-1", offer.AgentID(), fit.Taken, executor)

	group := sdk.LaunchGroupOp(sdk.NewDefaultExecutor("pod", offer.FrameworkID(), fit.Executor), task)

	return []*pb.Offer_Operation{sdk.LaunchOp(task), sdk.LaunchOp(handed), group}
}

func Example_builders() {
	for kind := range 3 {
		c := newCluster("cpus:4; mem:1024; disk:100")
		offer := c.stream.Offers()[0]
		c.accept(offer, builtOn(offer)[kind])
		c.report()
	}
	// Output:
	// web-1 TASK_RUNNING on a1
	// job-1 TASK_RUNNING on a1
	// web-1 TASK_RUNNING on a1
}
