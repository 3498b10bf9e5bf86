package masterhttp_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/allot/allot/client"
	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/gen/v1/master"
	"github.com/allot/allot/masterhttp"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/cluster"
	"github.com/allot/allot/sdk/v1/mastertest"
)

func (s *server) base() string { return strings.TrimSuffix(s.url, masterhttp.Path) }

func (s *server) client(isJSON bool) *client.Client {
	c := must(client.New(s.url, client.Options{JSON: isJSON}))(s.t)
	s.t.Cleanup(c.Close)
	return c
}

func operate(t *testing.T, c *client.Client, text string) *master.Response {
	t.Helper()
	call := &master.Call{}
	must(sdk.DecodeJSON([]byte(text), call))(t)
	return must(c.Call(t.Context(), call))(t)
}

func next(t *testing.T, s *client.Subscription, eventType pb.Event_Type) *pb.Event {
	t.Helper()
	for event := range s.Events() {
		if event.GetType() == eventType {
			return event
		}
	}
	t.Fatalf("no %v came: %v", eventType, s.Err())
	return nil
}

// runTask has a framework run one task that has a health check.
func (s *server) runTask(c *client.Client) *client.Subscription {
	t := s.t
	info := sdk.NewFrameworkInfo("shop", "web")
	info.FailoverTimeout = proto.Float64(600)
	subscription := must(c.Subscribe(t.Context(), sdk.SubscribeCall(info)))(t)
	offer := must(sdk.OffersOf(next(t, subscription, pb.Event_OFFERS)))(t)[0]
	task := sdk.NewCommandTask("t1", offer.AgentID(), sdk.MustParse("cpus:1; mem:64"), "./serve")
	task.HealthCheck = &pb.HealthCheck{Type: pb.HealthCheck_TCP.Enum(), Tcp: &pb.HealthCheck_TCPCheckInfo{Port: proto.Uint32(80)}}
	if err := subscription.Send(t.Context(), sdk.AcceptCall(offer, 0, sdk.LaunchOp(task))); err != nil {
		t.Fatal(err)
	}
	s.Do(func(master *mastertest.Master) { master.Advance(time.Minute) })
	for {
		update := next(t, subscription, pb.Event_UPDATE)
		if err := subscription.Send(t.Context(), sdk.AcknowledgeCall(offer.FrameworkID(), update)); err != nil {
			t.Fatal(err)
		}
		if update.Update.Status.GetHealthy() {
			return subscription
		}
	}
}

func TestAFailoverKeepsAHealthyTask(t *testing.T) {
	for _, isJSON := range []bool{false, true} {
		s := newServer(t, masterhttp.Options{})
		c := s.client(isJSON)
		subscription := s.runTask(c)
		describe := func() string {
			state := operate(t, c, `{"type":"GET_STATE"}`).GetState
			id := operate(t, c, `{"type":"GET_MASTER"}`).GetMaster.MasterInfo.GetId()
			return fmt.Sprintf("%s: %d agents, %d awaited, %d tasks", id, len(state.GetAgents.Agents), len(state.GetAgents.RecoveredAgents), len(state.GetTasks.Tasks))
		}
		got := []string{describe()}

		_ = must(http.Post(s.base()+"/failover", "", nil))(t).Body.Close()
		for range subscription.Events() { // This waits for the end.
		}
		got = append(got, describe())
		s.Do(func(master *mastertest.Master) { master.Advance(time.Second) })
		got = append(got, describe())

		want := "master-1: 1 agents, 0 awaited, 1 tasks; master-2: 0 agents, 1 awaited, 0 tasks; master-2: 1 agents, 0 awaited, 1 tasks"
		if strings.Join(got, "; ") != want || !errors.Is(subscription.Err(), client.ErrDisconnected) {
			t.Errorf("got %q, and the stream ended with %v", got, subscription.Err())
		}
		framework := operate(t, c, `{"type":"GET_FRAMEWORKS"}`).GetFrameworks.Frameworks[0]
		if !framework.GetRecovered() || framework.GetConnected() || framework.FrameworkInfo.GetName() != "shop" {
			t.Errorf("the framework is %v", framework)
		}
	}
}

// The reader of dumps is held to real masters' dumps, so it judges both forms here.
func TestTheEndpointsAndTheCallsDescribeOneCluster(t *testing.T) {
	s := newServer(t, masterhttp.Options{})
	c := s.client(false)
	s.runTask(c)
	s.Do(func(master *mastertest.Master) {
		master.MustAddAgent("a2", "cpus:2; cpus(db):1; disk(db):100; ports:[1-2,5-9]; kinds:{x,y}", "rack:r1;size:2;vlans:[1-3]")
	})
	for _, call := range []string{
		`{"type":"UPDATE_QUOTA","update_quota":{"quota_configs":[{"role":"web","guarantees":{"cpus":{"value":2}},"limits":{"cpus":{"value":6}}}]}}`,
		`{"type":"UPDATE_WEIGHTS","update_weights":{"weight_infos":[{"role":"web","weight":2}]}}`,
		`{"type":"UPDATE_MAINTENANCE_SCHEDULE","update_maintenance_schedule":{"schedule":{"windows":[{"machine_ids":[{"hostname":"a1","ip":"127.0.0.1"}],"unavailability":{"start":{"nanoseconds":4102444800000000000}}}]}}}`,
		`{"type":"DRAIN_AGENT","drain_agent":{"agent_id":{"value":"a2"}}}`,
	} {
		operate(t, c, call)
	}

	var endpoints, replies []*cluster.Dump
	err := c.Read(t.Context(), func(leader *client.Leader) error {
		for _, path := range []string{"/state", "/master/slaves", "/quota", "/weights", "/maintenance/schedule", "/flags"} {
			endpoints = append(endpoints, must(cluster.ParseDump(must(leader.Get(t.Context(), path))(t)))(t))
		}
		for _, asked := range []master.Call_Type{master.Call_GET_STATE, master.Call_GET_QUOTA, master.Call_GET_WEIGHTS, master.Call_GET_MAINTENANCE_SCHEDULE, master.Call_GET_FLAGS} {
			replies = append(replies, must(cluster.ParseDump(must(leader.CallJSON(t.Context(), &master.Call{Type: &asked}))(t)))(t))
		}
		for path, want := range map[string]string{
			"/metrics/snapshot":   `"master/frameworks/shop/framework-1/roles/web/suppressed":0`,
			"/maintenance/status": `"hostname":"a1"`, "/version": `"version"`, "/health": "",
		} {
			if got := string(must(leader.Get(t.Context(), path))(t)); !strings.Contains(got, want) {
				t.Errorf("%s is %s", path, got)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, dumps := range [][]*cluster.Dump{endpoints, replies} {
		read := must(cluster.New(dumps...))(t)
		var got []string
		for _, agent := range read.Agents {
			got = append(got, fmt.Sprint(agent.ID, " ", agent.Status, " ", agent.Attributes, " ", agent.Total, " ", len(agent.Tasks), " ", !agent.Unavailability.IsZero()))
		}
		for _, role := range read.Roles {
			got = append(got, fmt.Sprint(role.Name, " ", role.Weight, " ", role.Guarantees, " ", role.Limits))
		}
		const want = `a1 active  cpus:4; mem:4096 1 true
a2 drained rack:r1;size:2;vlans:[1-3] cpus:2; cpus(reservations: [(STATIC,db)]):1; disk(reservations: [(STATIC,db)]):100; kinds:{x, y}; ports:[1-2, 5-9] 0 false
web 2 cpus:2 cpus:6`
		if strings.Join(got, "\n") != want || len(read.Warnings) > 0 {
			t.Errorf("got\n%s\nwith the warnings %q", strings.Join(got, "\n"), read.Warnings)
		}
	}
}

func TestAValueWithNoNameIsAbsent(t *testing.T) {
	s := newServer(t, masterhttp.Options{})
	stream := s.subscribe(protobufType)
	offer := must(sdk.OffersOf(stream.await(pb.Event_OFFERS)))(t)[0]
	accept := sdk.AcceptCall(offer, 0, sdk.LaunchOp(sdk.NewCommandTask("t1", "a1", offer.Resources(), "true")))
	accept.Accept.Operations[0].Launch.TaskInfos[0].Resources[0].Type = pb.Value_Type(99).Enum()
	s.call(protobufType, accept, stream.streamID()...).is(http.StatusBadRequest)
	s.awaitError("required field")
	s.call(protobufType, &pb.Call{Type: pb.Call_Type(99).Enum(), FrameworkId: accept.FrameworkId}, stream.streamID()...).is(http.StatusBadRequest)
	for _, bodiless := range []pb.Call_Type{pb.Call_MESSAGE, pb.Call_REQUEST, pb.Call_ACCEPT_INVERSE_OFFERS, pb.Call_DECLINE_INVERSE_OFFERS} {
		s.call(jsonType, &pb.Call{Type: &bodiless, FrameworkId: accept.FrameworkId}, stream.streamID()...).is(http.StatusBadRequest)
	}
}

func TestPagesFromElsewhereAreRefused(t *testing.T) {
	s := newServer(t, masterhttp.Options{})
	for _, path := range []string{masterhttp.Path, "/api/v1", "/failover", "/state"} {
		for _, spoil := range []func(*http.Request){
			func(r *http.Request) { r.Host = "elsewhere.example" },
			func(r *http.Request) { r.Header.Set("Origin", "http://elsewhere.example") },
		} {
			request := must(http.NewRequestWithContext(t.Context(), http.MethodPost, s.base()+path, nil))(t)
			spoil(request)
			reply := must(http.DefaultClient.Do(request))(t)
			_ = reply.Body.Close()
			s.awaitError("403 Forbidden")
		}
	}
	if id := operate(t, s.client(false), `{"type":"GET_MASTER"}`).GetMaster.MasterInfo.GetId(); id != "master-1" {
		t.Errorf("the master is now %s", id)
	}
}

func TestTheServerDropsStalledClientsAndKeepsSilentStreams(t *testing.T) {
	const timeout = 200 * time.Millisecond
	handler := must(masterhttp.NewHandler(&mastertest.Master{}, masterhttp.Options{Timeout: timeout}))(t)
	listener := httptest.NewUnstartedServer(nil)
	listener.Config = handler.Server()
	listener.Config.ReadHeaderTimeout, listener.Config.ReadTimeout, listener.Config.WriteTimeout = timeout, timeout, timeout
	listener.Start()
	s := &server{Handler: handler, t: t, url: listener.URL + masterhttp.Path}
	stream := s.subscribe(jsonType)

	for _, unfinished := range []string{"POST /api", "POST /api/v1 HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: 9\r\n\r\n{"} {
		connection := must(net.Dial("tcp", listener.Listener.Addr().String()))(t)
		_ = connection.SetDeadline(time.Now().Add(time.Minute))
		must(io.WriteString(connection, unfinished))(t)
		must(io.ReadAll(connection))(t)
		_ = connection.Close()
	}
	s.Do(func(master *mastertest.Master) { master.MustAddAgent("a1", "cpus:1; mem:64") })
	stream.await(pb.Event_OFFERS)
	s.url = listener.URL + "/api/v1/schedular"
	s.post(nil).is(http.StatusNotFound)

	if err := listener.Config.Shutdown(t.Context()); err != nil {
		t.Error(err)
	}
	must(io.ReadAll(stream.body))(t)
}

func TestTheZeroHandlerServesAnEmptyMaster(t *testing.T) {
	var handler masterhttp.Handler
	reply := httptest.NewRecorder()
	handler.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/slaves", nil))
	if !bytes.Contains(reply.Body.Bytes(), []byte(`"slaves":[]`)) {
		t.Errorf("got %d: %s", reply.Code, reply.Body)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	new(masterhttp.Handler).Run(ctx)
	new(masterhttp.Handler).Close()
}
