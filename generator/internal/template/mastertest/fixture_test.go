package mastertest_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/mastertest"
)

const (
	agentResources = "cpus:4; mem:4096; disk:1000"
	frameworkID    = "framework-1"
)

var small = sdk.MustParse("cpus:1; mem:128")

// A fixture is a master with the agent a1, and a framework in the role web that
// holds an offer of all of it. The test fails if the master's books go wrong.
type fixture struct {
	*mastertest.Master
	t      *testing.T
	info   *pb.FrameworkInfo
	stream *mastertest.Stream
	// seen counts the refusals that the test has looked at.
	seen int
}

func newFixture(t *testing.T, options mastertest.Options, changes ...func(*pb.FrameworkInfo)) *fixture {
	f := &fixture{Master: mastertest.MustNew(options), t: t, info: sdk.NewFrameworkInfo("test", "web")}
	for _, change := range changes {
		change(f.info)
	}
	f.MustAddAgent("a1", agentResources, "rack:r1")
	f.stream = f.MustSubscribe(f.info)
	f.info.Id = &pb.FrameworkID{Value: proto.String(f.stream.FrameworkID())}
	f.wantEvents("SUBSCRIBED", "OFFERS a1")
	t.Cleanup(func() { f.wantRefusals() })
	return f
}

func checkpoint(info *pb.FrameworkInfo) { info.Checkpoint = proto.Bool(true) }

func failoverInAMinute(info *pb.FrameworkInfo) { info.FailoverTimeout = proto.Float64(60) }

func capable(capability pb.FrameworkInfo_Capability_Type) func(*pb.FrameworkInfo) {
	return func(info *pb.FrameworkInfo) {
		info.Capabilities = append(info.Capabilities, &pb.FrameworkInfo_Capability{Type: &capability})
	}
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) send(call *pb.Call) {
	f.t.Helper()
	f.must(f.stream.Send(call))
}

// accept runs operations on the oldest offer, which it asks for if there is none,
// and refuses the rest for an hour.
func (f *fixture) accept(operations ...*pb.Offer_Operation) {
	f.t.Helper()
	if len(f.stream.Offers()) == 0 {
		f.send(sdk.ReviveCall(""))
		f.stream.Events()
	}
	f.send(sdk.AcceptCall(f.stream.Offers()[0], time.Hour, operations...))
}

// run leaves a task running on a1, with no update unacknowledged and no offer to come.
func (f *fixture) run(taskID string) {
	f.t.Helper()
	f.accept(sdk.LaunchOp(sdk.NewCommandTask(taskID, "a1", small, "true")))
	f.send(sdk.SuppressCall(""))
	f.wantAcknowledged(taskID + " RUNNING")
}

func (f *fixture) agent(id string) mastertest.AgentStatus {
	f.t.Helper()
	status, err := f.Agent(id)
	f.must(err)
	return status
}

func (f *fixture) wantUsed(want string) {
	f.t.Helper()
	same(f.t, "in use on a1", sdk.MustParse(want), f.agent("a1").Used.Unallocate())
}

// wantEvents reads the stream, and compares all but heartbeats.
func (f *fixture) wantEvents(want ...string) {
	f.t.Helper()
	same(f.t, "events", want, describeAll(f.stream.Events()))
}

func (f *fixture) wantAcknowledged(want ...string) {
	f.t.Helper()
	f.stream.AcknowledgeAll()
	f.wantEvents(want...)
}

// wantRefusals compares the causes of the refusals since it was last called.
func (f *fixture) wantRefusals(want ...sdk.Cause) {
	f.t.Helper()
	refusals := f.Refusals()[f.seen:]
	f.seen += len(refusals)
	var got []sdk.Cause
	for _, refusal := range refusals {
		got = append(got, refusal.Cause)
	}
	same(f.t, fmt.Sprint("the causes of ", refusals), want, got)
}

// wantStatus wants err to be the one new refusal.
func (f *fixture) wantStatus(err error, status int, cause sdk.Cause) {
	f.t.Helper()
	var refusal mastertest.Refusal
	if !errors.As(err, &refusal) || refusal.Status != status {
		f.t.Fatalf("got the error %v, want a refusal with the status %d", err, status)
	}
	f.wantRefusals(cause)
}

func same[T any](t testing.TB, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one that says %q", err, part)
	}
}

func describeAll(events []*pb.Event) []string {
	var lines []string
	for _, event := range events {
		if event.GetType() != pb.Event_HEARTBEAT {
			lines = append(lines, describe(event))
		}
	}
	return lines
}

// describe returns the likes of "OFFERS a1 a2", "t1 RUNNING" or "FAILURE e1".
func describe(event *pb.Event) string {
	if status := event.Update.GetStatus(); status != nil {
		return status.TaskId.GetValue() + " " + strings.TrimPrefix(status.GetState().String(), "TASK_")
	}
	if status := event.UpdateOperationStatus.GetStatus(); status != nil {
		return status.OperationId.GetValue() + " " + status.GetState().String()
	}
	text := event.GetType().String()
	for _, offer := range event.Offers.GetOffers() {
		text += " " + offer.GetHostname()
	}
	return strings.TrimSpace(text + " " + event.Failure.GetExecutorId().GetValue())
}

func withID(id string, operation *pb.Offer_Operation) *pb.Offer_Operation {
	operation.Id = &pb.OperationID{Value: &id}
	return operation
}
