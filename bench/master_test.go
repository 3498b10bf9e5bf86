package bench

import (
	"context"
	"fmt"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	mesos "github.com/mesos/mesos-go/api/v1/lib"
	"github.com/mesos/mesos-go/api/v1/lib/encoding"
	"github.com/mesos/mesos-go/api/v1/lib/encoding/codecs"
	"github.com/mesos/mesos-go/api/v1/lib/httpcli"
	"github.com/mesos/mesos-go/api/v1/lib/httpcli/httpsched"
	"github.com/mesos/mesos-go/api/v1/lib/resources"
	"github.com/mesos/mesos-go/api/v1/lib/scheduler"
	"github.com/mesos/mesos-go/api/v1/lib/scheduler/calls"

	"github.com/allot/allot/masterhttp"
	"github.com/allot/allot/sdk/v1/mastertest"
)

// A mesosGoScheduler uses mesos-go's HTTP client and messages, and nothing of allot's.
type mesosGoScheduler struct {
	t           *testing.T
	ctx         context.Context
	caller      calls.Caller
	stream      mesos.Response
	frameworkID string
}

func subscribeWithMesosGo(t *testing.T, url string, codec encoding.Codec, info *mesos.FrameworkInfo) *mesosGoScheduler {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	client := httpcli.New(httpcli.Endpoint(url), httpcli.Codec(codec))
	s := &mesosGoScheduler{t: t, ctx: ctx, caller: httpsched.NewCaller(client)}
	s.stream = checked(s.caller.Call(ctx, calls.Subscribe(info).With(calls.SubscribeTo(info.GetID().GetValue()))))(t)
	s.frameworkID = s.await(scheduler.Event_SUBSCRIBED).Subscribed.FrameworkID.Value
	return s
}

func (s *mesosGoScheduler) send(call *scheduler.Call) {
	s.t.Helper()
	if err := calls.CallNoData(s.ctx, s.caller, call.With(calls.Framework(s.frameworkID))); err != nil {
		s.t.Fatalf("%v: %v", call.GetType(), err)
	}
}

// await skips to the next event of a type.
func (s *mesosGoScheduler) await(eventType scheduler.Event_Type) *scheduler.Event {
	s.t.Helper()
	for {
		event := &scheduler.Event{}
		if err := s.stream.Decode(event); err != nil {
			s.t.Fatalf("waiting for %v: %v", eventType, err)
		}
		if event.GetType() == eventType {
			return event
		}
	}
}

// wantUpdate reads the next update, and acknowledges it if it asks for that.
func (s *mesosGoScheduler) wantUpdate(taskID string, state mesos.TaskState) {
	s.t.Helper()
	status := s.await(scheduler.Event_UPDATE).Update.Status
	if status.TaskID.Value != taskID || status.GetState() != state {
		s.t.Fatalf("got %v, want %s to be %v", &status, taskID, state)
	}
	if len(status.UUID) > 0 {
		s.send(calls.Acknowledge(status.AgentID.Value, taskID, status.UUID))
	}
}

func mesosGoTask(id string, offer mesos.Offer, cpus float64) mesos.TaskInfo {
	return mesos.TaskInfo{
		Name:      id,
		TaskID:    mesos.TaskID{Value: id},
		AgentID:   offer.AgentID,
		Command:   &mesos.CommandInfo{Value: new("sleep 600")},
		Resources: []mesos.Resource{resources.NewCPUs(cpus).Resource, resources.NewMemory(128).Resource},
	}
}

func TestMesosGoSchedulerRunsOnTheMaster(t *testing.T) {
	for _, codec := range codecs.ByMediaType {
		t.Run(codec.Name, func(t *testing.T) {
			master := mastertest.MustNew(mastertest.Options{})
			master.MustAddAgent("a1", "cpus:4; mem:4096; ports:[31000-32000]", "rack:r1")
			handler := checked(masterhttp.NewHandler(master, masterhttp.Options{}))(t)
			server := httptest.NewServer(handler)
			defer server.Close()
			defer handler.Close()

			frameworkID := liveWithMesosGo(t, server.URL+masterhttp.Path, codec, handler)

			handler.Do(func(master *mastertest.Master) {
				var got []string
				for _, refusal := range master.Refusals() {
					got = append(got, fmt.Sprint(refusal.TaskID, " ", refusal.Cause))
				}
				for _, left := range checked(master.Leftovers(frameworkID))(t) {
					got = append(got, fmt.Sprint(left.AgentID, " ", left.Reservations.Quantities()))
				}
				if want := []string{"greedy not-offered", "a1 cpus:1"}; !slices.Equal(got, want) {
					t.Errorf("the refusals and leftovers are %q, want %q", got, want)
				}
			})
		})
	}
}

// liveWithMesosGo takes a framework from subscribing to teardown, and returns its id.
func liveWithMesosGo(t *testing.T, url string, codec encoding.Codec, handler *masterhttp.Handler) string {
	info := &mesos.FrameworkInfo{
		User:            "nobody",
		Name:            "interop",
		Roles:           []string{"web"},
		FailoverTimeout: new(60.0),
		Capabilities: []mesos.FrameworkInfo_Capability{
			{Type: mesos.FrameworkInfo_Capability_MULTI_ROLE},
			{Type: mesos.FrameworkInfo_Capability_RESERVATION_REFINEMENT},
		},
	}
	s := subscribeWithMesosGo(t, url, codec, info)
	offer := s.await(scheduler.Event_OFFERS).Offers.Offers[0]
	if cpus, _ := resources.CPUs(offer.Resources...); cpus != 4 || offer.Attributes[0].Text.Value != "r1" {
		t.Fatalf("the offer is %v", &offer)
	}

	reserved := resources.NewCPUs(1).Resource
	reserved.Reservations = []mesos.Resource_ReservationInfo{{Type: mesos.Resource_ReservationInfo_DYNAMIC.Enum(), Role: new("web")}}
	reserve := calls.OpReserve(reserved)
	reserve.ID = &mesos.OperationID{Value: "op1"}
	launch := calls.OpLaunch(mesosGoTask("t1", offer, 1), mesosGoTask("t2", offer, 1), mesosGoTask("greedy", offer, 3))
	s.send(calls.Accept(calls.OfferOperations{launch, reserve}.WithOffers(offer.ID)).With(calls.RefuseSeconds(time.Hour)))
	s.wantUpdate("greedy", mesos.TASK_ERROR)
	s.wantUpdate("t1", mesos.TASK_RUNNING)
	s.wantUpdate("t2", mesos.TASK_RUNNING)
	feedback := s.await(scheduler.Event_UPDATE_OPERATION_STATUS).UpdateOperationStatus.Status
	s.send(calls.AcknowledgeOperationStatus(feedback.AgentID.Value, "", feedback.UUID.Value, "op1"))

	s.send(calls.Kill("t1", "a1"))
	s.wantUpdate("t1", mesos.TASK_KILLED)
	s.send(calls.Suppress())
	s.send(calls.Revive())
	s.send(calls.Decline(s.await(scheduler.Event_OFFERS).Offers.Offers[0].ID))

	// A second scheduler takes the framework over, and finds its task.
	info.ID = &mesos.FrameworkID{Value: s.frameworkID}
	first := s
	s = subscribeWithMesosGo(t, url, codec, info)
	first.await(scheduler.Event_ERROR)
	s.send(calls.Reconcile(calls.ReconcileTasks(nil)))
	s.wantUpdate("t2", mesos.TASK_RUNNING)
	handler.Do(func(master *mastertest.Master) { _ = master.FinishTask(s.frameworkID, "t2") })
	s.wantUpdate("t2", mesos.TASK_FINISHED)
	s.send(&scheduler.Call{Type: scheduler.Call_TEARDOWN})
	return s.frameworkID
}
