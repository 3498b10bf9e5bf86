package mastertest_test

import (
	"math"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
	"github.com/allot/allot/generator/internal/template/mastertest"
)

func (f *fixture) wantRule(want allocator.Rule) {
	f.t.Helper()
	explanation, err := f.Explain(frameworkID, "web", "a1")
	f.must(err)
	same(f.t, "the rule", want, explanation.Rule)
}

func TestDeclineSuppressAndRevive(t *testing.T) {
	f := newFixture(t, mastertest.Options{})
	decline := sdk.DeclineCall(0, f.stream.Offers()...)
	decline.Decline.Filters = nil
	f.send(decline)
	f.Advance(4 * time.Second)
	f.wantRule(allocator.Filter)
	f.wantEvents()
	f.Advance(time.Second)
	f.wantEvents("OFFERS a1")

	f.send(decline)
	f.wantRefusals()
	decline.Decline.OfferIds[0].Value = proto.String("offer-99")
	f.send(decline)
	f.send(sdk.SuppressCall("", "web", "ops"))
	f.send(sdk.ReviveCall("", "ops"))
	f.wantRefusals(sdk.CauseOfferGone, mastertest.CauseForeignRole, mastertest.CauseForeignRole)

	f.send(sdk.SuppressCall(""))
	f.send(sdk.DeclineCall(0, f.stream.Offers()...))
	f.Advance(time.Minute)
	f.wantRule(allocator.Suppressed)
	f.send(sdk.ReviveCall(""))
	f.wantEvents("OFFERS a1")
}

func TestAnOfferThatTimesOutCannotBeUsed(t *testing.T) {
	f := newFixture(t, mastertest.Options{OfferTimeout: 2500 * time.Millisecond})
	stale := f.stream.Offers()[0]
	f.Advance(3 * time.Second)
	f.send(sdk.AcceptCall(stale, 0, sdk.LaunchOp(sdk.NewCommandTask("t1", "a1", small, "true"))))
	f.wantEvents("RESCIND", "OFFERS a1", "t1 DROPPED")
	f.wantRefusals(sdk.CauseOfferGone)
}

func TestQuotaLimitsAnOffer(t *testing.T) {
	f := newFixture(t, mastertest.Options{})
	f.must(f.SetQuota(&pb.QuotaConfig{Role: proto.String("web"), Limits: sdk.MustParseLimits("cpus:1").Proto()}))
	wantError(t, f.SetWeight("web", 0), "weight")
	f.Advance(time.Second)
	f.wantEvents("RESCIND", "OFFERS a1")
	same(t, "the offer", sdk.MustParse("cpus:1; mem:4096; disk:1000"), f.stream.Offers()[0].Resources().Unallocate())
}

func TestOfferConstraints(t *testing.T) {
	f := newFixture(t, mastertest.Options{})
	constrain := func(role string) error {
		call := sdk.UpdateFrameworkCall(f.info)
		call.UpdateFramework.OfferConstraints = &pb.OfferConstraints{}
		_, err := sdk.DecodeJSON([]byte(`{"role_constraints": {"`+role+`": {"groups": [{"attribute_constraints": [
			{"selector": {"attribute_name": "rack"}, "predicate": {"text_equals": {"value": "r2"}}}]}]}}}`), call.UpdateFramework.OfferConstraints)
		f.must(err)
		return f.stream.Send(call)
	}
	f.wantStatus(constrain("ops"), 400, mastertest.CauseBadConstraints)
	f.must(constrain("web"))
	f.send(sdk.DeclineCall(0, f.stream.Offers()...))
	f.MustAddAgent("a2", agentResources, "rack:r2")
	f.Advance(time.Minute)
	f.wantEvents("OFFERS a2")
	f.wantRule(allocator.OfferConstraint)
}

func TestTwoOffersOfOneAgentServeOneTask(t *testing.T) {
	f := newFixture(t, mastertest.Options{})
	makeOffer := func(frameworkID, role string, resources sdk.Resources) error {
		_, err := f.MakeOffer(frameworkID, role, "a1", resources)
		return err
	}
	wantError(t, makeOffer(frameworkID, "web", small), "missing")
	f.accept()
	wantError(t, makeOffer("other", "web", small), "not found")
	wantError(t, makeOffer(frameworkID, "ops", small), "does not subscribe")
	wantError(t, makeOffer(frameworkID, "web", sdk.Resources{}), "no resources")
	f.must(makeOffer(frameworkID, "web", small))
	f.must(makeOffer(frameworkID, "web", small))

	both, err := sdk.MergeOffers(f.stream.Offers()...)
	f.must(err)
	f.send(sdk.AcceptCall(both, 0, sdk.LaunchOp(sdk.NewCommandTask("t1", "a1", both.Resources(), "true"))))
	f.wantEvents("OFFERS a1", "OFFERS a1", "t1 RUNNING")
	f.wantUsed("cpus:2; mem:256")
}

func TestAnOldFrameworkIsOfferedTheLegacyFormat(t *testing.T) {
	master := mastertest.MustNew(mastertest.Options{})
	master.MustAddAgent("a1", "cpus(web):1")
	stream := master.MustSubscribe(&pb.FrameworkInfo{User: proto.String("me"), Name: proto.String("old"), Role: proto.String("web")})
	offer := stream.Events()[2].Offers.Offers[0]
	if cpus := offer.Resources[0]; cpus.GetRole() != "web" || cpus.Reservations != nil || cpus.AllocationInfo != nil || offer.AllocationInfo != nil {
		t.Errorf("got %v, want a role and no reservations or allocation_info", offer)
	}
}

func TestFailoverOfAFramework(t *testing.T) {
	f := newFixture(t, mastertest.Options{}, failoverInAMinute)
	f.run("t1")
	first := f.stream
	f.stream = f.MustSubscribe(f.info)
	same(t, "the old stream", []string{"ERROR"}, describeAll(first.Events()))
	f.wantStatus(first.Send(sdk.ReviveCall("")), 400, mastertest.CauseStreamID)

	f.stream.Close()
	f.wantStatus(f.stream.Send(sdk.ReviveCall("")), 403, mastertest.CauseNotSubscribed)
	f.must(f.ReportTask(frameworkID, "t1", pb.TaskState_TASK_RUNNING))
	f.Advance(59 * time.Second)
	f.stream = f.MustSubscribe(f.info)
	f.wantAcknowledged("SUBSCRIBED", "t1 RUNNING", "OFFERS a1")

	f.Advance(time.Minute)
	f.stream.Close()
	f.Advance(time.Minute - 1)
	f.wantUsed("cpus:1; mem:128")
	f.Advance(1)
	f.wantUsed("")
	f.wantStatus(f.stream.Send(sdk.ReviveCall("")), 400, mastertest.CauseUnknownFramework)
	_, err := f.Subscribe(f.info)
	f.wantStatus(err, 200, mastertest.CauseFrameworkRemoved)
}

func TestANewLeaderAnswersOnlyOnceAgentsHaveReturned(t *testing.T) {
	f := newFixture(t, mastertest.Options{})
	f.run("t1")
	f.FailOver()
	same(t, "the stream is closed", true, f.stream.Closed())
	f.stream = f.MustSubscribe(f.info)
	f.send(sdk.ReconcileCall("", "t1", "t2"))
	f.wantEvents("SUBSCRIBED")
	f.Advance(time.Second)
	f.send(sdk.ReconcileCall("", "t1", "t2"))
	f.wantEvents("OFFERS a1", "t1 RUNNING", "t2 UNKNOWN")
}

func TestUpdateFramework(t *testing.T) {
	f := newFixture(t, mastertest.Options{})
	for _, change := range []func(*pb.FrameworkInfo){
		checkpoint,
		func(info *pb.FrameworkInfo) { info.User = proto.String("root") },
		func(info *pb.FrameworkInfo) { info.Principal = proto.String("other") },
	} {
		info := proto.CloneOf(f.info)
		change(info)
		f.wantStatus(f.stream.Send(sdk.UpdateFrameworkCall(info)), 400, mastertest.CauseImmutableField)
	}
	f.info.Roles = []string{"ops"}
	f.send(sdk.UpdateFrameworkCall(f.info))
	f.Advance(time.Second)
	f.wantEvents("RESCIND", "OFFERS a1")
	same(t, "the role", "ops", f.stream.Offers()[0].Role())
}

func TestARefusedFrameworkGetsAnErrorEvent(t *testing.T) {
	f := newFixture(t, mastertest.Options{})
	for _, change := range []func(*pb.FrameworkInfo){
		func(info *pb.FrameworkInfo) { info.Roles = []string{"a b"} },
		func(info *pb.FrameworkInfo) { info.Role = proto.String("web") },
		func(info *pb.FrameworkInfo) { info.FailoverTimeout = proto.Float64(math.NaN()) },
	} {
		info := sdk.NewFrameworkInfo("bad")
		change(info)
		stream, err := f.Connect(sdk.SubscribeCall(info))
		f.must(err)
		same(t, "events", []string{"ERROR"}, describeAll(stream.Events()))
		same(t, "the stream is closed and empty", true, stream.Closed() && stream.FrameworkID() == "" && stream.Offers() == nil)
		f.wantRefusals(mastertest.CauseBadFramework)
	}
}

func TestMalformedCalls(t *testing.T) {
	f := newFixture(t, mastertest.Options{})
	calls := []*pb.Call{nil, {}, {Type: pb.Call_KILL.Enum(), Kill: &pb.Call_Kill{}}, {Type: pb.Call_Type(99).Enum()}}
	for _, callType := range []pb.Call_Type{
		pb.Call_SUBSCRIBE, pb.Call_ACCEPT, pb.Call_DECLINE, pb.Call_KILL, pb.Call_SHUTDOWN, pb.Call_ACKNOWLEDGE,
		pb.Call_ACKNOWLEDGE_OPERATION_STATUS, pb.Call_RECONCILE, pb.Call_RECONCILE_OPERATIONS, pb.Call_UPDATE_FRAMEWORK,
		pb.Call_ACCEPT_INVERSE_OFFERS, pb.Call_DECLINE_INVERSE_OFFERS, pb.Call_MESSAGE, pb.Call_REQUEST,
	} {
		calls = append(calls, &pb.Call{Type: &callType})
	}
	for _, call := range calls {
		f.wantStatus(f.stream.Send(call), 400, mastertest.CauseMalformedCall)
		_, err := f.Connect(call)
		f.wantStatus(err, 400, mastertest.CauseMalformedCall)
	}
	_, err := f.Subscribe(nil)
	f.wantStatus(err, 400, mastertest.CauseMalformedCall)
	f.wantStatus(f.stream.Send(&pb.Call{Type: pb.Call_UNKNOWN.Enum()}), 501, mastertest.CauseUnsupported)
	f.send(&pb.Call{Type: pb.Call_REQUEST.Enum(), Request: &pb.Call_Request{}})
	f.wantRefusals(mastertest.CauseUnsupported)
	f.wantEvents()

	// A nil in a list must not panic, however it is refused.
	for _, call := range []*pb.Call{
		sdk.AcceptCall(f.stream.Offers()[0], 0, nil, sdk.LaunchOp(nil)),
		{Type: pb.Call_DECLINE.Enum(), Decline: &pb.Call_Decline{OfferIds: []*pb.OfferID{nil}}},
	} {
		_ = f.stream.Send(call)
		same(t, "there is a refusal", true, len(f.Refusals()) > f.seen)
		f.seen = len(f.Refusals())
	}
}

func TestBadOptions(t *testing.T) {
	for part, options := range map[string]mastertest.Options{
		"OfferTimeout": {OfferTimeout: -1},
		"AgentTimeout": {AgentTimeout: -1},
		"negative":     {Allocator: allocator.Options{Interval: -1}},
	} {
		_, err := mastertest.New(options)
		wantError(t, err, part)
	}
}

func TestTimePassesForASchedulerThatNeverRests(t *testing.T) {
	f := newFixture(t, mastertest.Options{})
	depth := 0
	f.stream.OnEvent(func(event *pb.Event) {
		depth++
		same(t, "handlers that are running", 1, depth)
		if event.Update != nil {
			f.send(sdk.ReconcileCall("", "t1"))
			f.Advance(0)
		}
		depth--
	})
	f.send(sdk.ReconcileCall("", "t1"))
	start := f.Now()
	f.Advance(3 * time.Second)
	same(t, "the time that passed", 3*time.Second, f.Now().Sub(start))
}
