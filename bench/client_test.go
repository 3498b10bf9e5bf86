package bench

import (
	"context"
	"fmt"
	"net/http/httptest"
	"testing"

	mesos "github.com/mesos/mesos-go/api/v1/lib"
	"github.com/mesos/mesos-go/api/v1/lib/encoding/codecs"
	"github.com/mesos/mesos-go/api/v1/lib/httpcli"
	"github.com/mesos/mesos-go/api/v1/lib/httpcli/httpsched"
	"github.com/mesos/mesos-go/api/v1/lib/scheduler"
	"github.com/mesos/mesos-go/api/v1/lib/scheduler/calls"
	"google.golang.org/protobuf/proto"

	"github.com/allot/allot/client"
	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/masterhttp"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/mastertest"
)

// runningTasks is how many the framework has, and so how many updates answer one RECONCILE.
const runningTasks = 1000

// A benchClient is a subscribed framework, with either library.
type benchClient interface {
	// acknowledgeAll reads an update of every task, and acknowledges each.
	acknowledgeAll()
	// suppress sends one call, and waits for its answer.
	suppress()
	// reconcile sends one RECONCILE, and reads the update of every task.
	reconcile()
}

// BenchmarkClient has both clients speak to one master over loopback, with their default
// settings. The master is in this process, so each figure includes its share.
func BenchmarkClient(b *testing.B) {
	url, info, resendAll := busyMaster(b)
	for _, encoding := range []string{"protobuf", "json"} {
		for name, subscribe := range map[string]func(*testing.B, string, *pb.FrameworkInfo, bool) benchClient{"allot": newAllotClient, "mesos-go": newMesosGoClient} {
			b.Run("updates/"+encoding+"/"+name, func(b *testing.B) {
				c := subscribe(b, url, info, encoding == "json")
				for b.Loop() {
					resendAll()
					c.acknowledgeAll()
				}
				b.ReportMetric(float64(b.N)*runningTasks/b.Elapsed().Seconds(), "updates/s")
			})
			b.Run("call/"+encoding+"/"+name, func(b *testing.B) {
				c := subscribe(b, url, info, encoding == "json")
				for b.Loop() {
					c.suppress()
				}
				b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "calls/s")
			})
			b.Run("events/"+encoding+"/"+name, func(b *testing.B) {
				c := subscribe(b, url, info, encoding == "json")
				for b.Loop() {
					c.reconcile()
				}
				b.ReportMetric(float64(b.N)*runningTasks/b.Elapsed().Seconds(), "events/s")
			})
		}
	}
}

func busyMaster(b *testing.B) (url string, info *pb.FrameworkInfo, resendAll func()) {
	info = sdk.NewFrameworkInfo("bench", "web")
	info.Id = &pb.FrameworkID{Value: new("0b5e7a1c-3d42-4f68-9a10-5c2e8d7b6f34-0000")}
	info.FailoverTimeout = new(3600.0)
	master := mastertest.MustNew(mastertest.Options{OnRefusal: func(refusal mastertest.Refusal) { b.Error(refusal) }})
	each, _ := sdk.MustParse("cpus:1; mem:128").Allocate("web")
	agent := mastertest.Agent{ID: "0b5e7a1c-3d42-4f68-9a10-5c2e8d7b6f34-S1", Resources: sdk.MustParse(fmt.Sprintf("cpus:%d; mem:%d", runningTasks, 128*runningTasks))}
	for i := range runningTasks {
		agent.Tasks = append(agent.Tasks, mastertest.Task{ID: fmt.Sprintf("web-%d.1", i), FrameworkID: info.Id.GetValue(), State: pb.TaskState_TASK_RUNNING, Resources: each})
	}
	orFail(b, master.AddFramework(info))
	orFail(b, master.AddAgent(agent))
	handler, err := masterhttp.NewHandler(master, masterhttp.Options{})
	orFail(b, err)
	server := httptest.NewServer(handler)
	b.Cleanup(server.Close)
	b.Cleanup(handler.Close)

	// Each task gets an update of its own, which can then be sent again and again.
	first := newAllotClient(b, server.URL, info, false)
	forAll := func(do func(taskID string) error) {
		handler.Do(func(*mastertest.Master) {
			for _, task := range agent.Tasks {
				orFail(b, do(task.ID))
			}
		})
	}
	forAll(func(id string) error { return master.ReportTask(info.Id.GetValue(), id, pb.TaskState_TASK_RUNNING) })
	first.acknowledgeAll()
	return server.URL + masterhttp.Path, info, func() {
		forAll(func(id string) error { return master.ResendUpdate(info.Id.GetValue(), id) })
	}
}

func orFail(b *testing.B, err error) {
	if err != nil {
		b.Helper()
		b.Fatal(err)
	}
}

type allotClient struct {
	b            *testing.B
	subscription *client.Subscription
}

func newAllotClient(b *testing.B, url string, info *pb.FrameworkInfo, isJSON bool) benchClient {
	c, err := client.New(url, client.Options{JSON: isJSON})
	orFail(b, err)
	b.Cleanup(c.Close)
	subscription, err := c.Subscribe(b.Context(), sdk.SubscribeCall(info))
	orFail(b, err)
	return allotClient{b, subscription}
}

func (c allotClient) suppress() {
	orFail(c.b, c.subscription.Send(c.b.Context(), sdk.SuppressCall(c.subscription.FrameworkID())))
}

// acknowledgeAll answers all the events that are waiting at once, as framework.Run does.
func (c allotClient) acknowledgeAll() {
	var answers []*pb.Call
	for left := runningTasks; left > 0; {
		event, isOpen := <-c.subscription.Events()
		if !isOpen {
			c.b.Fatal(c.subscription.Err())
		}
		if answer := sdk.AcknowledgeCall(c.subscription.FrameworkID(), event); answer != nil {
			answers = append(answers, answer)
			left--
		}
		if left == 0 || len(c.subscription.Events()) == 0 {
			orFail(c.b, c.subscription.Send(c.b.Context(), answers...))
			answers = answers[:0]
		}
	}
}

func (c allotClient) reconcile() {
	orFail(c.b, c.subscription.Send(c.b.Context(), sdk.ReconcileCall(c.subscription.FrameworkID())))
	for left := runningTasks; left > 0; {
		event, isOpen := <-c.subscription.Events()
		if !isOpen {
			c.b.Fatal(c.subscription.Err())
		}
		if event.GetUpdate().GetStatus().GetState() == pb.TaskState_TASK_RUNNING {
			left--
		}
	}
}

type mesosGoClient struct {
	b           *testing.B
	ctx         context.Context
	caller      calls.Caller
	decode      func(*scheduler.Event) error
	frameworkID string
}

func newMesosGoClient(b *testing.B, url string, info *pb.FrameworkInfo, isJSON bool) benchClient {
	codec := codecs.ByMediaType[codecs.MediaTypeProtobuf]
	if isJSON {
		codec = codecs.ByMediaType[codecs.MediaTypeJSON]
	}
	data, err := proto.Marshal(sdk.SubscribeCall(info))
	orFail(b, err)
	subscribe := &scheduler.Call{}
	orFail(b, subscribe.Unmarshal(data))

	c := mesosGoClient{b: b, ctx: b.Context(), frameworkID: info.Id.GetValue()}
	c.caller = httpsched.NewCaller(httpcli.New(httpcli.Endpoint(url), httpcli.Codec(codec)))
	stream, err := c.caller.Call(c.ctx, subscribe)
	orFail(b, err)
	b.Cleanup(func() { _ = stream.Close() })
	c.decode = func(event *scheduler.Event) error { return stream.Decode(event) }
	return c
}

func (c mesosGoClient) send(call *scheduler.Call) {
	orFail(c.b, calls.CallNoData(c.ctx, c.caller, call.With(calls.Framework(c.frameworkID))))
}

func (c mesosGoClient) suppress() { c.send(calls.Suppress()) }

func (c mesosGoClient) acknowledgeAll() {
	for left := runningTasks; left > 0; {
		event := &scheduler.Event{}
		orFail(c.b, c.decode(event))
		if status := event.GetUpdate().GetStatus(); len(status.UUID) > 0 {
			c.send(calls.Acknowledge(status.AgentID.Value, status.TaskID.Value, status.UUID))
			left--
		}
	}
}

func (c mesosGoClient) reconcile() {
	c.send(calls.Reconcile(calls.ReconcileTasks(nil)))
	for left := runningTasks; left > 0; {
		event := &scheduler.Event{}
		orFail(c.b, c.decode(event))
		if status := event.GetUpdate().GetStatus(); status.GetState() == mesos.TASK_RUNNING {
			left--
		}
	}
}
