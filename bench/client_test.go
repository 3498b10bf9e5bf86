package bench

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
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
	"github.com/allot/allot/internal/wire/recordio"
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
//
//   - updates is a framework's main work: to read 1,000 updates, and acknowledge each.
//   - call is one call at a time.
//   - events is to read 1,000 updates. To make and encode them costs the master more than
//     either client, so here it sends the bytes of one answer again and again.
func BenchmarkClient(b *testing.B) {
	url, info, resendAll := busyMaster(b)
	clients := []struct {
		name      string
		subscribe func(*testing.B, string, *pb.FrameworkInfo, bool) benchClient
	}{{"allot", newAllotClient}, {"mesos-go", newMesosGoClient}}

	for _, encoding := range []string{"protobuf", "json"} {
		isJSON := encoding == "json"
		replayURL := replayingMaster(b, url, info, isJSON)
		for _, work := range []struct {
			name, url, unit string
			count           float64
			do              func(benchClient)
		}{
			{"updates", url, "updates/s", runningTasks, func(c benchClient) {
				resendAll()
				c.acknowledgeAll()
			}},
			{"call", url, "calls/s", 1, benchClient.suppress},
			{"events", replayURL, "events/s", runningTasks, benchClient.reconcile},
		} {
			for _, library := range clients {
				b.Run(work.name+"/"+encoding+"/"+library.name, func(b *testing.B) {
					c := library.subscribe(b, work.url, info, isJSON)
					for b.Loop() {
						work.do(c)
					}
					b.ReportMetric(float64(b.N)*work.count/b.Elapsed().Seconds(), work.unit)
				})
			}
		}
	}
}

// replayingMaster answers every call with what the master at url answers to a RECONCILE.
func replayingMaster(b *testing.B, url string, info *pb.FrameworkInfo, isJSON bool) string {
	encode := func(records []byte, event *pb.Event) []byte {
		data, err := proto.Marshal(event)
		if isJSON {
			data, _, err = sdk.EncodeJSON(event)
		}
		orFail(b, err)
		return recordio.Append(records, data)
	}
	source := newAllotClient(b, url, info, false).(allotClient).subscription
	defer source.Close()
	subscribed := encode(nil, <-source.Events())
	orFail(b, source.Send(b.Context(), sdk.ReconcileCall(source.FrameworkID())))
	var updates []byte
	for left := runningTasks; left > 0; {
		if event := <-source.Events(); event.GetType() == pb.Event_UPDATE {
			updates = encode(updates, event)
			left--
		}
	}

	var stream atomic.Pointer[chan []byte]
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if r.Header.Get("Mesos-Stream-Id") != "" {
			*stream.Load() <- updates
			w.WriteHeader(http.StatusAccepted)
			return
		}
		next := make(chan []byte, 2)
		next <- subscribed
		stream.Store(&next)
		w.Header().Set("Content-Type", r.Header.Get("Content-Type"))
		w.Header().Set("Mesos-Stream-Id", "s1")
		for {
			select {
			case records := <-next:
				_, _ = w.Write(records)
				_ = http.NewResponseController(w).Flush()
			case <-r.Context().Done():
				return
			}
		}
	}))
	b.Cleanup(server.Close)
	b.Cleanup(server.CloseClientConnections)
	return server.URL + masterhttp.Path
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
