package client_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/allot/allot/client"
	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/gen/v1/master"
	"github.com/allot/allot/internal/wire/jsondoc"
	"github.com/allot/allot/internal/wire/recordio"
)

// A fake is a master that a test scripts. It speaks JSON.
type fake struct {
	*httptest.Server
	mutex sync.Mutex
	seen  []string
}

// An exchange is one request to a fake.
type exchange struct {
	http.ResponseWriter
	*http.Request
	// name is the call's type, or the path of a GET.
	name, body string
}

func newFake(t *testing.T, script func(exchange)) *fake {
	f := unstartedFake(t, script)
	f.Start()
	return f
}

func unstartedFake(t *testing.T, script func(exchange)) *fake {
	f := &fake{}
	f.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		x := exchange{ResponseWriter: w, Request: r, name: r.URL.Path, body: string(body)}
		if call, err := jsondoc.Parse(body); err == nil {
			x.name = call.Object().Type()
		}
		f.mutex.Lock()
		f.seen = append(f.seen, x.name)
		f.mutex.Unlock()
		script(x)
	}))
	t.Cleanup(func() {
		f.CloseClientConnections()
		f.Close()
	})
	return f
}

func (f *fake) host() string { return f.Listener.Addr().String() }

// requests returns the names of those that came, such as "SUBSCRIBE REVIVE".
func (f *fake) requests() string {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return strings.Join(f.seen, " ")
}

func (x exchange) set(header, value string) { x.ResponseWriter.Header().Set(header, value) }

func (x exchange) refuse(status int, prose string) { http.Error(x.ResponseWriter, prose, status) }

func (x exchange) redirect(location string) {
	x.set("Location", location)
	x.WriteHeader(http.StatusTemporaryRedirect)
}

func (x exchange) reply(text string) {
	x.set("Content-Type", "application/json")
	x.set("Mesos-Stream-Id", "s1")
	_, _ = io.WriteString(x.ResponseWriter, text)
	_ = http.NewResponseController(x.ResponseWriter).Flush()
}

func (x exchange) stream(events ...string) {
	var records []byte
	for _, event := range events {
		records = recordio.Append(records, []byte(event))
	}
	x.reply(string(records))
}

// freeze holds the connection open, in silence.
func (x exchange) freeze() { <-x.Context().Done() }

func (x exchange) hangUp() { panic(http.ErrAbortHandler) }

// lead answers as a healthy leader does.
func lead(x exchange) {
	switch {
	case x.name == "SUBSCRIBE":
		x.stream(subscribed)
		x.freeze()
	case x.name == "GET_MASTER":
		x.reply(`{"type":"GET_MASTER","get_master":{"master_info":{"id":"m1","ip":1,"port":5050}}}`)
	case strings.HasPrefix(x.name, "GET_"):
		x.reply(`{"type":"` + x.name + `"}`)
	default:
		x.WriteHeader(http.StatusAccepted)
	}
}

// leadBut answers calls of one type by a script, and the rest as a healthy leader does.
func leadBut(name string, script func(exchange)) func(exchange) {
	return func(x exchange) {
		if x.name == name {
			script(x)
		} else {
			lead(x)
		}
	}
}

func follow(leader *fake) func(exchange) {
	return func(x exchange) { x.redirect("//" + leader.host() + "/master" + x.URL.Path) }
}

const (
	subscribed = `{"type":"SUBSCRIBED","subscribed":{"framework_id":{"value":"f1"},"heartbeat_interval_seconds":15}}`
	heartbeat  = `{"type":"HEARTBEAT"}`
	takenOver  = `{"type":"ERROR","error":{"message":"Framework failed over"}}`

	// oneRound is a patience that lets each master be asked once.
	oneRound = time.Nanosecond
)

var (
	subscribe = &pb.Call{Type: pb.Call_SUBSCRIBE.Enum(), Subscribe: &pb.Call_Subscribe{
		FrameworkInfo: &pb.FrameworkInfo{User: proto.String("nobody"), Name: proto.String("shop"), Id: &pb.FrameworkID{Value: proto.String("f1")}},
	}}
	revive   = &pb.Call{Type: pb.Call_REVIVE.Enum()}
	accept   = &pb.Call{Type: pb.Call_ACCEPT.Enum()}
	getState = &master.Call{Type: master.Call_GET_STATE.Enum()}
	change   = &master.Call{Type: master.Call_UPDATE_QUOTA.Enum()}
)

func newClient(t *testing.T, options client.Options, masters ...*fake) *client.Client {
	t.Helper()
	var urls []string
	for _, m := range masters {
		urls = append(urls, m.URL)
	}
	return clientOf(t, strings.Join(urls, ","), options)
}

func clientOf(t *testing.T, address string, options client.Options) *client.Client {
	t.Helper()
	options.JSON = true
	c, err := client.New(address, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// types takes events until the subscription ends, and returns their types.
func types(s *client.Subscription) string {
	var names []string
	for event := range s.Events() {
		names = append(names, event.GetType().String())
	}
	return strings.Join(names, " ")
}

const (
	permanent = true
	temporary = false
)

func wantError(t *testing.T, err, kind error, isPermanent bool, text string) {
	t.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v, want %v with %q", err, kind, text)
	}
	if client.IsPermanent(err) != isPermanent {
		t.Errorf("IsPermanent is %v for %v", !isPermanent, err)
	}
}

func wantRequests(t *testing.T, f *fake, want string) {
	t.Helper()
	if got := f.requests(); got != want {
		t.Errorf("the master got %q, want %q", got, want)
	}
}
