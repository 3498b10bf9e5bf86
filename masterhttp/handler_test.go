package masterhttp_test

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/masterhttp"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/mastertest"
)

const (
	jsonType     = "application/json"
	protobufType = "application/x-protobuf"
)

// A server is a master with one agent, on a loopback port of its own.
type server struct {
	*masterhttp.Handler
	t      *testing.T
	url    string
	errors chan error
}

func newServer(t *testing.T, options masterhttp.Options) *server {
	s := &server{t: t, errors: make(chan error, 100)}
	options.OnError = func(err error) { s.errors <- err }
	master := mastertest.MustNew(mastertest.Options{})
	master.MustAddAgent("a1", "cpus:4; mem:4096")
	s.Handler = must(masterhttp.NewHandler(master, options))(t)
	listener := httptest.NewServer(s.Handler)
	s.url = listener.URL + masterhttp.Path
	t.Cleanup(listener.Close)
	t.Cleanup(s.Close)
	return s
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// A response is open until the test ends.
type response struct {
	t      *testing.T
	status int
	header http.Header
	body   *bufio.Reader
	hangUp func() error
}

// post takes headers as names and values in turn.
func (s *server) post(body io.Reader, headers ...string) response {
	request := must(http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.url, body))(s.t)
	for index := 0; index < len(headers); index += 2 {
		request.Header.Set(headers[index], headers[index+1])
	}
	answer, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = answer.Body.Close() })
	return response{s.t, answer.StatusCode, answer.Header, bufio.NewReader(answer.Body), answer.Body.Close}
}

func (s *server) call(encoding string, call *pb.Call, headers ...string) response {
	body := must(proto.Marshal(call))(s.t)
	if encoding == jsonType {
		body, _, _ = sdk.EncodeJSON(call)
	}
	return s.post(bytes.NewReader(body), append(headers, "Content-Type", encoding)...)
}

func (s *server) subscribe(encoding string) response {
	return s.call(encoding, sdk.SubscribeCall(sdk.NewFrameworkInfo("test")), "Accept", encoding).is(http.StatusOK)
}

func (r response) is(status int) response {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("got the status %d, want %d", r.status, status)
	}
	return r
}

func (r response) streamID() []string {
	return []string{"Mesos-Stream-Id", r.header.Get("Mesos-Stream-Id")}
}

// await reads the stream up to an event of the given type.
func (r response) await(eventType pb.Event_Type) *pb.Event {
	r.t.Helper()
	for {
		var size int
		must(fmt.Fscanln(r.body, &size))(r.t)
		record := make([]byte, size)
		must(io.ReadFull(r.body, record))(r.t)
		event := &pb.Event{}
		if r.header.Get("Content-Type") == jsonType {
			must(sdk.DecodeJSON(record, event))(r.t)
		} else if err := proto.Unmarshal(record, event); err != nil {
			r.t.Fatal(err)
		}
		if event.GetType() == eventType {
			return event
		}
	}
}

func (s *server) awaitError(part string) {
	s.t.Helper()
	if err := <-s.errors; !strings.Contains(err.Error(), part) {
		s.t.Errorf("got the error %q, want one that says %q", err, part)
	}
}

func TestATaskRunsInEitherEncoding(t *testing.T) {
	for _, encoding := range []string{jsonType, protobufType} {
		s := newServer(t, masterhttp.Options{})
		stream := s.subscribe(encoding)
		offer := must(sdk.OffersOf(stream.await(pb.Event_OFFERS)))(t)[0]
		launch := sdk.LaunchOp(sdk.NewCommandTask("t1", "a1", offer.Resources(), "true"))
		s.call(encoding, sdk.AcceptCall(offer, 0, launch), stream.streamID()...).is(http.StatusAccepted)
		s.call(encoding, sdk.AcknowledgeCall(offer.FrameworkID(), stream.await(pb.Event_UPDATE)), stream.streamID()...).is(http.StatusAccepted)

		s.Do(func(master *mastertest.Master) { _ = master.FailTask(offer.FrameworkID(), "t1") })
		if state := stream.await(pb.Event_UPDATE).Update.Status.GetState(); state != pb.TaskState_TASK_FAILED {
			t.Errorf("%s: got %v, want TASK_FAILED", encoding, state)
		}
		s.call(encoding, sdk.TeardownCall(offer.FrameworkID()), stream.streamID()...).is(http.StatusAccepted)
		if rest := must(io.ReadAll(stream.body))(t); len(rest) > 0 {
			t.Errorf("%s: after TEARDOWN the stream has %q", encoding, rest)
		}
	}
}

func TestAcceptChoosesTheEncodingOfTheStream(t *testing.T) {
	s := newServer(t, masterhttp.Options{})
	for accept, want := range map[string]string{
		"":                             jsonType,
		"*/*":                          jsonType,
		protobufType + ", " + jsonType: jsonType,
		"text/html, " + protobufType:   protobufType,
		jsonType + ";q=0, */*":         protobufType,
		"text/html":                    "text/plain; charset=utf-8",
	} {
		got := s.call(protobufType, sdk.SubscribeCall(sdk.NewFrameworkInfo("test")), "Accept", accept).header.Get("Content-Type")
		if got != want {
			t.Errorf("Accept: %s gives %s, want %s", accept, got, want)
		}
	}
}

func TestBadRequests(t *testing.T) {
	s := newServer(t, masterhttp.Options{MaxRequestBytes: 200})
	large := strings.Repeat(" ", 201)
	s.post(strings.NewReader(large), "Content-Type", jsonType).is(http.StatusRequestEntityTooLarge)
	s.awaitError("limit of 200 bytes")
	// This reader hides its length, so the body is sent in chunks.
	s.post(io.MultiReader(strings.NewReader(large)), "Content-Type", jsonType).is(http.StatusRequestEntityTooLarge)
	s.awaitError("limit of 200 bytes")
	s.post(nil).is(http.StatusBadRequest)
	s.awaitError("no Content-Type")
	s.post(nil, "Content-Type", "text/plain").is(http.StatusUnsupportedMediaType)
	s.awaitError(`"text/plain"`)
	s.post(strings.NewReader(`{"type":`), "Content-Type", jsonType).is(http.StatusBadRequest)
	s.awaitError("not a Call")

	stream := s.subscribe(protobufType)
	headers := append(stream.streamID(), "Content-Type", jsonType)
	s.post(strings.NewReader(`{"type":"REVIVE","framework_id":{"value":"framework-1"}}`), headers...).is(http.StatusAccepted)
	s.post(strings.NewReader(`{"type":"REVIVE","frameworkId":{"value":"framework-1"}}`), headers...).is(http.StatusBadRequest)
	s.Close()
	s.call(jsonType, sdk.ReviveCall("framework-1"), stream.streamID()...).is(http.StatusServiceUnavailable)
}

func TestHangingUpFreesTheOffers(t *testing.T) {
	s := newServer(t, masterhttp.Options{})
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	first, second := s.subscribe(jsonType), s.subscribe(jsonType)
	first.await(pb.Event_OFFERS)
	_ = first.hangUp()
	go func() {
		for ctx.Err() == nil {
			s.Do((*mastertest.Master).Allocate)
			time.Sleep(time.Millisecond)
		}
	}()
	second.await(pb.Event_OFFERS)
}

func TestAClientThatStopsReadingStallsNobody(t *testing.T) {
	for part, options := range map[string]masterhttp.Options{
		"events unread": {MaxBacklogBytes: 1 << 20},
		"timeout":       {Timeout: time.Second},
	} {
		s := newServer(t, options)
		stalled, other := s.subscribe(protobufType), s.subscribe(protobufType)
		// The answers to these calls are far more than a socket holds.
		for range 48 {
			s.call(protobufType, sdk.ReconcileCall("framework-1", strings.Repeat("x", 1<<19)), stalled.streamID()...)
			s.call(protobufType, sdk.ReconcileCall("framework-2", "t1"), other.streamID()...).is(http.StatusAccepted)
			other.await(pb.Event_UPDATE)
		}
		s.awaitError(part)
		s.call(protobufType, sdk.ReviveCall("framework-2"), other.streamID()...).is(http.StatusAccepted)
		other.await(pb.Event_OFFERS)
	}
}

func TestBadHandlers(t *testing.T) {
	if _, err := masterhttp.NewHandler(nil, masterhttp.Options{}); err == nil {
		t.Error("a nil master is no error")
	}
	if _, err := masterhttp.NewHandler(mastertest.MustNew(mastertest.Options{}), masterhttp.Options{Timeout: -1}); err == nil {
		t.Error("a negative timeout is no error")
	}
}
