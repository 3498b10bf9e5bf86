package conformance_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-zookeeper/zk"
	"google.golang.org/protobuf/proto"

	"github.com/allot/allot/client"
	"github.com/allot/allot/conformance/internal/recorded"
	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/gen/v1/master"
	"github.com/allot/allot/internal/dev/zktest"
	"github.com/allot/allot/internal/wire/recordio"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/zookeeper"
)

const httpRecording = "agents/http"

// An httpRecord is an exchange with a real master, a stream from one, or a listing of ZooKeeper.
type httpRecord struct {
	ID, Cluster, Kind, To string
	Port                  int
	Request               struct {
		Method, Path string
		Headers      map[string]string
		Body         json.RawMessage
	}
	Response struct {
		Status     int
		Headers    map[string]string
		JSON       json.RawMessage
		Why        string
		Events     []json.RawMessage
		LastChunk  bool `json:"last_chunk"`
		Connection string
	}
	LeaderPort int `json:"leader_port"`
	Znodes     []struct{ Path, Data string }
}

func readHTTPRecords(t *testing.T, keep func(httpRecord) bool) []httpRecord {
	t.Helper()
	records, err := recorded.Read[httpRecord](recorded.Folder(t, httpRecording), httpRecording)
	if err != nil {
		t.Fatal(err)
	}
	records = slices.DeleteFunc(records, func(r httpRecord) bool { return !keep(r) })
	if len(records) == 0 {
		t.Skip("the recording has no such case")
	}
	return records
}

func (r httpRecord) host() string { return fmt.Sprintf("127.0.0.1:%d", r.Port) }

func (r httpRecord) isScheduler() bool { return strings.HasSuffix(r.Request.Path, "/scheduler") }

// call returns the recorded call. For a request that the client cannot make, such as
// one that is no JSON, it returns a harmless call to give the same answer to.
func (r httpRecord) call() (call proto.Message, isRecorded bool) {
	standIn := proto.Message(&master.Call{Type: master.Call_GET_HEALTH.Enum()})
	if r.isScheduler() {
		standIn = sdk.SubscribeCall(sdk.NewFrameworkInfo("f"))
	}
	call = standIn.ProtoReflect().New().Interface()
	if skipped, err := sdk.DecodeJSON(r.Request.Body, call); err != nil || len(skipped) > 0 || proto.Size(call) == 0 {
		return standIn, false
	}
	return call, true
}

// masterProse has Mesos's words for the ERROR events, which the recording gives by category.
var masterProse = strings.NewReplacer(
	`"taken-over"`, `"Framework failed over"`,
	`"framework-removed"`, `"Framework has been removed"`,
	`"not-authorized"`, `"Not authorized to use roles '{ a }'"`,
)

var errorKinds = map[string]error{"taken-over": client.ErrTakenOver, "framework-removed": client.ErrRemoved, "not-authorized": client.ErrNotAuthorized}

// A replay is one server that stands for every master of a recording. Its client dials
// that server, whatever address it is given.
type replay struct {
	t      *testing.T
	record httpRecord
	isJSON bool
	// played is closed once the recorded answer has been given.
	played chan struct{}

	mutex sync.Mutex
	// hosts has that of each request which got the recorded answer or came after it.
	hosts []string
}

func (p *replay) options() client.Options {
	server := httptest.NewServer(p)
	transport := &http.Transport{DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
	}}
	p.t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	options := client.Options{HTTPClient: &http.Client{Transport: transport}, JSON: p.isJSON, Patience: time.Nanosecond}
	authorization := p.record.Request.Headers["Authorization"]
	options.Credentials.Principal, options.Credentials.Secret, _ = (&http.Request{Header: http.Header{"Authorization": {authorization}}}).BasicAuth()
	if token, isBearer := strings.CutPrefix(authorization, "Bearer "); isBearer {
		options.Credentials.Token = token
	}
	return options
}

func (p *replay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	want, isRecorded := p.record.call()
	got := want.ProtoReflect().New().Interface()
	if p.isJSON {
		_, _ = sdk.DecodeJSON(body, got)
	} else {
		_ = proto.Unmarshal(body, got)
	}
	isTheRequest := request.URL.RequestURI() == p.record.Request.Path && (request.Method == http.MethodGet || proto.Equal(got, want))

	p.mutex.Lock()
	isFirst := isTheRequest && len(p.hosts) == 0
	if isFirst || len(p.hosts) > 0 {
		p.hosts = append(p.hosts, request.Host)
	}
	p.mutex.Unlock()
	if !isFirst {
		p.standIn(w, request, got)
		return
	}
	for _, name := range []string{"Authorization", "Mesos-Stream-Id"} {
		if got, want := request.Header.Get(name), p.record.Request.Headers[name]; isRecorded && got != want {
			p.t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	defer close(p.played)
	p.play(w, request)
}

// standIn answers as a healthy leader, before and after the recorded exchange.
func (p *replay) standIn(w http.ResponseWriter, request *http.Request, call proto.Message) {
	w.Header().Set("Content-Type", "application/json")
	if !strings.HasSuffix(request.URL.Path, "/scheduler") {
		name := "GET_MASTER"
		if call, isOperator := call.(*master.Call); isOperator {
			name = call.GetType().String()
		}
		fmt.Fprintf(w, `{"type":%q}`, name)
		return
	}
	w.Header().Set("Mesos-Stream-Id", cmp.Or(p.record.Request.Headers["Mesos-Stream-Id"], "stand-in"))
	_, _ = w.Write(recordio.Append(nil, []byte(`{"type":"SUBSCRIBED","subscribed":{"framework_id":{"value":"f"}}}`)))
	_ = http.NewResponseController(w).Flush()
	select {
	case <-p.played:
		// The call's answer has to arrive first.
		time.Sleep(10 * time.Millisecond)
	case <-request.Context().Done():
	}
}

func (p *replay) play(w http.ResponseWriter, request *http.Request) {
	response := p.record.Response
	for name, value := range response.Headers {
		w.Header().Set(name, value)
	}
	if request.Method == http.MethodPost && !p.isJSON && response.Status == http.StatusOK && response.Headers["Content-Type"] != "" {
		w.Header().Set("Content-Type", "application/x-protobuf")
	}
	w.WriteHeader(response.Status)
	body := []byte(response.Why)
	switch {
	case response.JSON != nil && request.Method == http.MethodGet:
		body = response.JSON
	case response.JSON != nil:
		body = p.encode(response.JSON, &master.Response{})
	}
	for _, event := range response.Events {
		body = recordio.Append(body, p.encode([]byte(masterProse.Replace(string(event))), p.newEvent()))
	}
	if p.record.Kind != "stream" {
		_, _ = w.Write(body)
		return
	}

	for chunk := range slices.Chunk(body, 211) {
		_, _ = w.Write(chunk)
		_ = http.NewResponseController(w).Flush()
	}
	switch {
	case response.LastChunk:
	case response.Connection == "closed":
		panic(http.ErrAbortHandler)
	default:
		<-request.Context().Done()
	}
}

func (p *replay) newEvent() proto.Message {
	if p.record.isScheduler() {
		return &pb.Event{}
	}
	return &master.Event{}
}

// decode sets a message from recorded JSON, of which it may skip only a field of
// v0 that Mesos writes in v1's JSON too.
func (p *replay) decode(text []byte, message proto.Message) proto.Message {
	skipped, err := sdk.DecodeJSON(text, message)
	skipped = slices.DeleteFunc(skipped, func(path string) bool { return strings.HasSuffix(path, "agent_info.checkpoint") })
	if err != nil || len(skipped) > 0 {
		p.t.Errorf("the recording's %T: %v; skipped %q", message, err, skipped)
	}
	return message
}

func (p *replay) encode(text []byte, message proto.Message) []byte {
	if p.isJSON {
		return text
	}
	data, _ := proto.Marshal(p.decode(text, message))
	return data
}

// The client exists only for v1, so these replays have no twins in v0.
func TestRecordedExchangesWithTheClient(t *testing.T) {
	for _, record := range readHTTPRecords(t, func(r httpRecord) bool { return r.Kind != "znodes" }) {
		for encoding, isJSON := range map[string]bool{"json": true, "protobuf": false} {
			t.Run(record.ID+"/"+encoding, func(t *testing.T) {
				p := &replay{t: t, record: record, isJSON: isJSON, played: make(chan struct{})}
				c, err := client.New(record.host(), p.options())
				if err != nil {
					t.Fatal(err)
				}
				defer c.Close()
				p.run(c)
			})
		}
	}
}

func (p *replay) run(c *client.Client) {
	t, ctx, response := p.t, p.t.Context(), p.record.Response
	if p.record.Request.Method == http.MethodGet {
		p.checkStatus(c.Read(ctx, func(leader *client.Leader) error {
			body, err := leader.Get(ctx, p.record.Request.Path)
			if err == nil && !bytes.Equal(body, response.JSON) {
				t.Errorf("the body is %.200q", body)
			}
			return err
		}), false)
		return
	}

	message, _ := p.record.call()
	schedulers, _ := message.(*pb.Call)
	operators, _ := message.(*master.Call)
	switch {
	case schedulers.GetType() == pb.Call_SUBSCRIBE:
		s, err := c.Subscribe(ctx, schedulers)
		switch {
		case p.record.Kind != "stream":
			p.checkStatus(err, true)
		case err != nil:
			checkStream(p, new(client.Subscription).Events(), func() error { return err })
		default:
			checkStream(p, s.Events(), s.Err)
		}
	case schedulers != nil:
		s, err := c.Subscribe(ctx, sdk.SubscribeCall(sdk.NewFrameworkInfo("f")))
		if err != nil {
			t.Fatal(err)
		}
		p.checkSend(s.Send(ctx, schedulers))
	case operators.GetType() == master.Call_SUBSCRIBE:
		w, err := c.Watch(ctx)
		p.checkStatus(err, true)
		if p.record.Kind == "stream" {
			checkStream(p, w.Events(), w.Err)
		}
	default:
		got, err := c.Call(ctx, operators)
		p.checkStatus(err, true)
		if response.JSON != nil && !proto.Equal(got, p.decode(response.JSON, &master.Response{})) {
			t.Errorf("the response is %.500v", got)
		}
	}
}

func (p *replay) requests() []string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Clone(p.hosts)
}

// checkStatus judges the outcome of anything but a scheduler's call on its stream.
func (p *replay) checkStatus(err error, followsRedirects bool) {
	p.t.Helper()
	status, hosts := p.record.Response.Status, p.requests()
	var isRight bool
	var refusal *client.StatusError
	switch {
	case len(hosts) == 0:
	case status/100 == 2:
		isRight = err == nil
	case status == http.StatusTemporaryRedirect && followsRedirects:
		location, _ := url.Parse(p.record.Response.Headers["Location"])
		isRight = err == nil && slices.Equal(hosts, []string{p.record.host(), location.Host})
	case status == http.StatusTemporaryRedirect || status == http.StatusServiceUnavailable:
		isRight = errors.Is(err, client.ErrNoLeader) && !client.IsPermanent(err)
	default:
		isRight = errors.As(err, &refusal) && refusal.Status == status && client.IsPermanent(err) &&
			errors.Is(err, client.ErrUnauthenticated) == (status == http.StatusUnauthorized) &&
			errors.Is(err, client.ErrForbidden) == (status == http.StatusForbidden) &&
			(len(hosts) == 1 || !followsRedirects)
	}
	if !isRight {
		p.t.Errorf("the status %d gave %v, after requests to %v", status, err, hosts)
	}
}

// checkSend wants a call sent once, and a new subscription unless the credentials are wrong.
func (p *replay) checkSend(err error) {
	p.t.Helper()
	status := p.record.Response.Status
	isRight := err == nil
	if status/100 != 2 {
		isRight = errors.Is(err, client.ErrDisconnected) && client.IsPermanent(err) == (status == http.StatusUnauthorized)
	}
	if hosts := p.requests(); !isRight || len(hosts) != 1 {
		p.t.Errorf("the status %d gave %v, after requests to %v", status, err, hosts)
	}
}

func checkStream[E proto.Message](p *replay, events <-chan E, outcome func() error) {
	t, response := p.t, p.record.Response
	want := client.ErrDisconnected
	for i, text := range response.Events {
		wanted := p.decode(text, p.newEvent())
		if event, isSchedulers := wanted.(*pb.Event); isSchedulers && event.GetType() == pb.Event_ERROR {
			want = errorKinds[event.GetError().GetMessage()]
			break
		}
		if got := <-events; !proto.Equal(got, wanted) {
			t.Fatalf("event %d is %.300v, and the stream's error is %v", i, got, outcome())
		}
	}
	isDisconnection := errors.Is(want, client.ErrDisconnected)
	if isDisconnection && response.Connection == "open" && !response.LastChunk {
		want = nil
	} else if extra, isOpen := <-events; isOpen {
		t.Fatalf("the stream goes on with %v", extra)
	}
	if err := outcome(); !errors.Is(err, want) || client.IsPermanent(err) == isDisconnection {
		t.Errorf("the stream's error is %v, want %v", err, want)
	}
}

// A master that does not lead, or has not recovered, answers some endpoints all the same.
func TestRecordedMastersThatDoNotLeadAreNotRead(t *testing.T) {
	for _, record := range readHTTPRecords(t, func(r httpRecord) bool {
		call, _ := r.call()
		return !strings.HasPrefix(r.To, "leader") && proto.Equal(call, &master.Call{Type: master.Call_GET_MASTER.Enum()})
	}) {
		p := &replay{t: t, record: record, played: make(chan struct{})}
		c, err := client.New(record.host(), p.options())
		if err != nil {
			t.Fatal(err)
		}
		var read string
		err = c.Read(t.Context(), func(leader *client.Leader) error {
			read = leader.URL()
			return nil
		})
		if strings.Contains(read, record.host()) || (read == "") != errors.Is(err, client.ErrNoLeader) {
			t.Errorf("%s: it read %q, with the error %v", record.ID, read, err)
		}
	}
}

func TestRecordedNodesOfZooKeeper(t *testing.T) {
	records := readHTTPRecords(t, func(r httpRecord) bool { return r.Kind == "znodes" })
	server := zktest.Shared(t)
	t.Cleanup(zktest.Stop)
	writer, _, err := zk.Connect([]string{server.HostPort()}, time.Minute, zk.WithLogInfo(false))
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()

	for _, record := range records {
		root := server.Path()
		_, err := writer.Create(root, nil, 0, zk.WorldACL(zk.PermAll))
		for _, node := range record.Znodes {
			_, failure := writer.Create(root+node.Path, []byte(node.Data), 0, zk.WorldACL(zk.PermAll))
			err = errors.Join(err, failure)
		}
		options := (&replay{t: t, isJSON: true}).options()
		options.Patience = time.Minute
		c, failure := zookeeper.NewClient("zk://"+server.HostPort()+root+record.Znodes[0].Path, options, zookeeper.Options{})
		if err != nil || failure != nil {
			t.Fatal(err, failure)
		}
		err = c.Read(t.Context(), func(leader *client.Leader) error {
			if want := fmt.Sprintf(":%d", record.LeaderPort); !strings.HasSuffix(leader.URL(), want) {
				t.Errorf("%s: the leader is %s, want %s", record.ID, leader.URL(), want)
			}
			return nil
		})
		c.Close()
		if err != nil {
			t.Errorf("%s: %v", record.ID, err)
		}
	}
}
