package sdk_test

import (
	"testing"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

func acceptOf(ids []string, operations ...*pb.Offer_Operation) *pb.Call_Accept {
	accept := &pb.Call_Accept{Operations: operations}
	for _, id := range ids {
		accept.OfferIds = append(accept.OfferIds, &pb.OfferID{Value: &id})
	}
	return accept
}

func offerMessage(id, framework, agent, role, resources string) *pb.Offer {
	return sdk.OfferInfo{ID: id, FrameworkID: framework, AgentID: agent, Role: role}.MustOffer(sdk.MustParse(resources)).Proto()
}

func wantUnallocated(t *testing.T, what, want string, got sdk.Resources) {
	t.Helper()
	if !got.Unallocate().Equal(sdk.MustParse(want)) {
		t.Errorf("%s is %v, want %s", what, got, want)
	}
}

func TestCheckAcceptRefusesABadListOfOffers(t *testing.T) {
	outstanding := []*pb.Offer{
		nil,
		offerMessage("o1", "f", "a1", "web", "cpus:1"),
		offerMessage("other role", "f", "a1", "db", "cpus:1"),
		offerMessage("other agent", "f", "a2", "web", "cpus:1"),
		offerMessage("other framework", "g", "a1", "web", "cpus:1"),
		{Id: &pb.OfferID{Value: proto.String("malformed")}, Resources: []*pb.Resource{{}}},
	}
	launch := sdk.LaunchOp(sdk.NewCommandTask("t", "a1", sdk.MustParse("cpus:1"), "true"))
	for _, c := range []struct {
		ids  []string
		want sdk.Cause
	}{
		{nil, sdk.CauseNoOffers},
		{[]string{"o1", "o1"}, sdk.CauseOfferTwice},
		{[]string{"o1", "spent"}, sdk.CauseOfferGone},
		{[]string{"other framework"}, sdk.CauseOfferGone},
		{[]string{"o1", "other role"}, sdk.CauseTwoRoles},
		{[]string{"o1", "other agent"}, sdk.CauseTwoAgents},
		{[]string{"malformed"}, sdk.CauseMalformedResource},
	} {
		for aware, state := range map[bool]pb.TaskState{false: pb.TaskState_TASK_LOST, true: pb.TaskState_TASK_DROPPED} {
			checker := sdk.Checker{FrameworkID: "f", Framework: sdk.FrameworkCapabilities{PartitionAware: aware}}
			verdict := checker.CheckAccept(acceptOf(c.ids, launch), outstanding...)
			task := verdict.Operations[0].Tasks[0]
			if verdict.Cause != c.want || verdict.Err() == nil || task.State != state || task.Reason != pb.TaskStatus_REASON_INVALID_OFFERS {
				t.Errorf("%q: %s, and the task is %v for %v; want %s and %v", c.ids, verdict.Cause, task.State, task.Reason, c.want, state)
			}
		}
	}
	if cause := (sdk.Checker{}).CheckAccept(nil).Cause; cause != sdk.CauseNoOffers {
		t.Errorf("a nil call has the cause %q", cause)
	}
}

func TestCheckAcceptGoesOnAfterARefusal(t *testing.T) {
	offers := []*pb.Offer{
		offerMessage("o1", "f", "a1", "web", "cpus:2; mem(web, ops):10; disk(web)[v:d]:10"),
		offerMessage("o2", "f", "a1", "web", "cpus:2; mem:100"),
	}
	executor := sdk.NewCustomExecutor("e", "f", sdk.MustParse("cpus:0.5"), "./run")
	task := func(id, resources string) *pb.TaskInfo {
		return sdk.NewExecutorTask(id, "a1", sdk.MustParse(resources), executor)
	}
	verdict := capableChecker().CheckAccept(acceptOf([]string{"o1", "o2"},
		sdk.UnreserveOp(sdk.MustParse("mem(web, ops):10; ports(web, ops):[1-2]")),
		sdk.LaunchOp(task("large", "cpus:4"), task("first", "cpus:2"), task("second", "cpus:1")),
		sdk.ShrinkVolumeOp(oneResource("disk(web)[v:d]:10"), 4),
	), offers...)

	if got := verdict.Operations[0].Cause; got != sdk.CauseNotOffered {
		t.Errorf("UNRESERVE has the cause %q", got)
	}
	tasks := verdict.Operations[1].Tasks
	if tasks[0].State != pb.TaskState_TASK_ERROR || tasks[0].Cause != sdk.CauseNotOffered || verdict.Operations[1].Cause != sdk.CauseNotOffered {
		t.Errorf("the large task is %v, for %q", tasks[0].State, tasks[0].Cause)
	}
	if tasks[1].State != pb.TaskState_TASK_STAGING || !tasks[1].NewExecutor || tasks[2].Err != nil || tasks[2].NewExecutor {
		t.Errorf("the executor should start with the first task that fits: %+v", tasks[1:])
	}
	if role := tasks[1].Executor.Resources[0].GetAllocationInfo().GetRole(); role != "web" {
		t.Errorf("the executor is allocated to %q", role)
	}
	wantUnallocated(t, "launched", "cpus:3.5", verdict.Operations[1].Consumed)
	wantUnallocated(t, "declined", "cpus:0.5; mem:100; mem(web, ops):10", verdict.Declined)
	wantUnallocated(t, "converted", "disk(web)[v:d]:6; disk(web):4", verdict.Converted)
}

func TestCheckAcceptWantsWhatCheckLeavesToTheCaller(t *testing.T) {
	offer := offerToCheck()
	small := sdk.MustParse("cpus:0.1; mem:32; disk:1")
	task := sdk.NewTask("t", &sdk.AgentID{Value: proto.String("a1")}, small)
	executor := draftExecutor("e", small.String())
	withFramework := edited(executor, func(e *pb.ExecutorInfo) { e.FrameworkId = &pb.FrameworkID{Value: proto.String("f")} })
	for want, op := range map[sdk.Cause]*pb.Offer_Operation{
		sdk.CauseMissingField:        sdk.LaunchOp(draftTask(small, nil)),
		sdk.CauseWrongAgent:          sdk.LaunchOp(sdk.NewCommandTask("t", "", small, "true")),
		sdk.CauseCommandOrExecutor:   sdk.LaunchOp(task),
		sdk.CauseExecutorCommand:     sdk.LaunchOp(sdk.NewExecutorTask("t", "a1", small, executor)),
		sdk.CauseExecutorFrameworkID: sdk.LaunchGroupOp(executor, task),
		sdk.CauseExecutorType:        sdk.LaunchGroupOp(withFramework, task),
	} {
		if err := capableChecker().Check(offer, op); err != nil {
			t.Errorf("%s: Check refuses the draft: %v", want, err)
		}
		verdict := capableChecker().CheckAccept(acceptOf(offer.IDs(), op), offer.Proto())
		if got := verdict.Operations[0].Cause; got != want {
			t.Errorf("the cause is %q, want %q", got, want)
		}
	}
}

func TestCheckAcceptRescindsOffersOfADestroyedVolume(t *testing.T) {
	const shared = "disk(a)[s:d]<SHARED>:10"
	verdict := capableChecker().CheckAccept(acceptOf([]string{"named"}, sdk.DestroyOp(oneResource(shared))),
		offerMessage("named", "f", "a1", "a", shared),
		offerMessage("same volume", "g", "a1", "a", shared),
		offerMessage("no volume", "g", "a1", "a", "cpus:1"),
		offerMessage("other agent", "g", "a2", "a", shared),
	)
	if verdict.Err() != nil || len(verdict.Rescinded) != 1 || verdict.Rescinded[0].GetValue() != "same volume" {
		t.Errorf("rescinded %v, with the error %v", verdict.Rescinded, verdict.Err())
	}
}

func TestCheckAcceptKnowsTheRoleOfAFrameworkWithOne(t *testing.T) {
	checker := sdk.NewChecker(&pb.FrameworkInfo{Role: proto.String("web")}, sdk.AgentCapabilities{})
	reserve := sdk.ReserveOp(sdk.MustParse("cpus(web, ops):1"))
	verdict := checker.CheckAccept(acceptOf([]string{"o1"}, reserve), offerMessage("o1", "f", "a1", "", "cpus:1"))
	if got := verdict.Converted.String(); verdict.Role != "web" || !verdict.Converted.Equal(sdk.MustParse("cpus(allocated: web)(web, ops):1")) {
		t.Errorf("converted %s for the role %q, with the error %v", got, verdict.Role, verdict.Err())
	}
}

func TestCheckAcceptTellsMalformedReservationsApart(t *testing.T) {
	offer := offerToCheck()
	for want, spoil := range map[sdk.Cause]func(*pb.Resource){
		sdk.CauseMalformedResource:    func(m *pb.Resource) { m.Scalar.Value = proto.Float64(-1) },
		sdk.CauseMalformedReservation: func(m *pb.Resource) { m.Reservations[0].Role = proto.String("*") },
	} {
		good := sdk.NewCommandTask("good", "a1", sdk.MustParse("cpus:1"), "true")
		bad := sdk.NewCommandTask("bad", "a1", sdk.MustParse("mem(a):1"), "true")
		spoil(bad.Resources[0])
		verdict := capableChecker().CheckAccept(acceptOf(offer.IDs(), sdk.LaunchOp(good, bad)), offer.Proto())
		if got := verdict.Operations[0].Tasks[0].Cause; got != want {
			t.Errorf("the task beside the malformed one has the cause %q, want %q", got, want)
		}
	}
}
