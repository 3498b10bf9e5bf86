package client_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/allot/allot/client"
	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/wire/recordio"
)

func TestCallsShareOneConnection(t *testing.T) {
	m := unstartedFake(t, leadBut("REVIVE", func(x exchange) {
		if x.Request.Header.Get("Mesos-Stream-Id") != "s1" || !strings.Contains(x.body, `"framework_id":{"value":"f1"}`) {
			t.Errorf("got %s with %v", x.body, x.Request.Header)
		}
	}))
	var connections atomic.Int32
	m.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	m.Start()
	s := must(newClient(t, client.Options{}, m).Subscribe(t.Context(), subscribe))
	if err := s.Send(t.Context(), revive, accept, revive); err != nil {
		t.Fatal(err)
	}
	wantRequests(t, m, "SUBSCRIBE REVIVE ACCEPT REVIVE")
	if connections.Load() != 2 || revive.FrameworkId != nil {
		t.Errorf("there were %d connections, and the caller's call is now %v", connections.Load(), revive)
	}
}

func TestNoTimeoutEndsAStream(t *testing.T) {
	t.Parallel()
	const timeout = 500 * time.Millisecond
	m := newFake(t, func(x exchange) {
		x.stream(subscribed)
		time.Sleep(timeout + 100*time.Millisecond)
		x.stream(heartbeat)
	})
	s := must(newClient(t, client.Options{Timeout: timeout, HTTPClient: &http.Client{Timeout: timeout}}, m).Subscribe(t.Context(), subscribe))
	if got := types(s); got != "SUBSCRIBED HEARTBEAT" {
		t.Errorf("got %s", got)
	}
	wantError(t, s.Err(), client.ErrDisconnected, temporary, "the master has ended it")
}

var quicklySubscribed = strings.Replace(subscribed, "15", "0.1", 1)

func TestAFrozenLeaderIsLeft(t *testing.T) {
	t.Parallel()
	frozen := newFake(t, func(x exchange) {
		x.stream(quicklySubscribed)
		x.freeze()
	})
	heir := newFake(t, lead)
	c := newClient(t, client.Options{}, frozen, heir)
	s := must(c.Subscribe(t.Context(), subscribe))
	types(s)
	wantError(t, s.Err(), client.ErrDisconnected, temporary, "missed 5 heartbeats, in 500ms")
	must(c.Subscribe(t.Context(), subscribe))
	wantRequests(t, frozen, "SUBSCRIBE")
}

func TestASlowCallerMissesNothing(t *testing.T) {
	t.Parallel()
	const count = 5000
	m := newFake(t, func(x exchange) {
		x.stream(append([]string{quicklySubscribed}, slices.Repeat([]string{heartbeat}, count)...)...)
	})
	s := must(newClient(t, client.Options{}, m).Subscribe(t.Context(), subscribe))
	time.Sleep(700 * time.Millisecond)
	if got := strings.Count(types(s), "HEARTBEAT"); got != count {
		t.Errorf("got %d events, and then %v", got, s.Err())
	}
}

func TestAnErrorEndsAStreamThatStaysOpen(t *testing.T) {
	for message, want := range map[string]error{
		"Framework failed over":           client.ErrTakenOver,
		"Framework has been removed":      client.ErrRemoved,
		"Not authorized to use roles 'a'": client.ErrNotAuthorized,
		"Something new":                   nil,
	} {
		event := `{"type":"ERROR","error":{"message":"` + message + `"}}`
		subscribeTo := func(events ...string) (*client.Subscription, error) {
			m := newFake(t, func(x exchange) {
				x.stream(events...)
				x.freeze()
			})
			defer wantRequests(t, m, "SUBSCRIBE")
			return newClient(t, client.Options{}, m).Subscribe(t.Context(), subscribe)
		}
		_, atOnce := subscribeTo(event)
		s := must(subscribeTo(subscribed, event, heartbeat))
		if got := types(s); got != "SUBSCRIBED" {
			t.Errorf("got %s", got)
		}
		for _, err := range []error{atOnce, s.Err(), s.Send(t.Context(), revive)} {
			wantError(t, err, want, permanent, message)
			if typed := new(client.FrameworkError); !errors.As(err, &typed) || typed.Message != message {
				t.Errorf("%v is no FrameworkError", err)
			}
		}
	}
}

func TestSubscribingAgainDropsTheOldStream(t *testing.T) {
	c := newClient(t, client.Options{}, newFake(t, lead))
	old := must(c.Subscribe(t.Context(), subscribe))
	current := must(c.Subscribe(t.Context(), subscribe))
	if got := types(old); got != "" || !errors.Is(old.Err(), client.ErrClosed) {
		t.Errorf("the old stream gave %q and %v", got, old.Err())
	}
	old.Close()
	if err := current.Send(t.Context(), revive); err != nil {
		t.Error(err)
	}
	c.Close()
	types(current)
	_, err := c.Subscribe(t.Context(), subscribe)
	wantError(t, errors.Join(current.Err(), err), client.ErrClosed, permanent, "closed\nclosed")
}

func TestTheContextEndsAStream(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s := must(newClient(t, client.Options{}, newFake(t, lead)).Subscribe(ctx, subscribe))
	cancel()
	types(s)
	wantError(t, s.Err(), context.Canceled, temporary, "")
}

func TestAFailedCallIsNotRepeatedAndEndsTheSubscription(t *testing.T) {
	t.Parallel()
	other := newFake(t, lead)
	refuse := func(status int) func(exchange) { return func(x exchange) { x.refuse(status, "") } }
	for name, c := range map[string]struct {
		script      func(exchange)
		want        error
		isPermanent bool
	}{
		"no reply":        {script: exchange.hangUp, want: client.ErrUncertain},
		"frozen":          {script: exchange.freeze, want: client.ErrUncertain},
		"a proxy's 502":   {script: refuse(502), want: client.ErrUncertain},
		"redirected":      {script: follow(other)},
		"recovering":      {script: refuse(503)},
		"stale":           {script: refuse(400)},
		"not subscribed":  {script: refuse(403)},
		"unauthenticated": {script: refuse(401), want: client.ErrUnauthenticated, isPermanent: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newFake(t, leadBut("ACCEPT", c.script))
			s := must(newClient(t, client.Options{Timeout: time.Second}, m).Subscribe(t.Context(), subscribe))
			err := s.Send(t.Context(), revive, accept, revive)
			wantError(t, err, client.ErrDisconnected, c.isPermanent, "")
			for _, kind := range []error{client.ErrUncertain, client.ErrUnauthenticated, client.ErrForbidden} {
				if errors.Is(err, kind) != errors.Is(c.want, kind) {
					t.Errorf("got %v, want %v", err, c.want)
				}
			}
			if got := types(s); got != "" || s.Err() == nil || s.Send(t.Context(), revive) == nil {
				t.Errorf("the subscription went on, with %q", got)
			}
			wantRequests(t, m, "SUBSCRIBE REVIVE ACCEPT")
			wantRequests(t, other, "")
		})
	}
}

func TestARefusalThatOutrunsATakeover(t *testing.T) {
	refused := make(chan struct{})
	m := newFake(t, func(x exchange) {
		if x.name != "SUBSCRIBE" {
			x.refuse(http.StatusBadRequest, "stale")
			close(refused)
			return
		}
		x.stream(subscribed)
		<-refused
		time.Sleep(20 * time.Millisecond)
		x.stream(takenOver)
	})
	s := must(newClient(t, client.Options{}, m).Subscribe(t.Context(), subscribe))
	wantError(t, s.Send(t.Context(), revive), client.ErrTakenOver, permanent, "")
}

func TestABadCallSendsNothing(t *testing.T) {
	m := newFake(t, lead)
	c := newClient(t, client.Options{}, m)
	s := must(c.Subscribe(t.Context(), subscribe))
	unnamed := &pb.Call{Type: pb.Call_REVIVE.Enum()}
	unnamed.ProtoReflect().SetUnknown(protowire.AppendVarint(protowire.AppendTag(nil, 999, protowire.VarintType), 1))
	for _, call := range []*pb.Call{nil, {}, subscribe, unnamed, {Type: pb.Call_KILL.Enum(), Kill: &pb.Call_Kill{}}} {
		wantError(t, s.Send(t.Context(), revive, call), nil, permanent, "")
	}
	_, err := c.Subscribe(t.Context(), revive)
	wantError(t, err, nil, permanent, "not SUBSCRIBE")
	wantRequests(t, m, "SUBSCRIBE")
	if s.Err() != nil {
		t.Error(s.Err())
	}
}

func TestBadStreams(t *testing.T) {
	for bad, want := range map[string]string{
		"<html>":    "not RecordIO",
		"1001\n{":   "the limit is 1000",
		"1\n{":      "an event",
		"4\n{}{}":   "an event",
		"2\n[]":     "an event",
		"0\n":       "an event",
		"12\n{\"ty": "unexpected EOF",
	} {
		m := newFake(t, func(x exchange) { x.reply(string(recordio.Append(nil, []byte(subscribed))) + bad) })
		s := must(newClient(t, client.Options{MaxReplyBytes: 1000}, m).Subscribe(t.Context(), subscribe))
		if got := types(s); got != "SUBSCRIBED" {
			t.Errorf("%q gave %s", bad, got)
		}
		wantError(t, s.Err(), client.ErrDisconnected, temporary, want)
	}

	for want, script := range map[string]func(exchange){
		"text/plain":         func(x exchange) { x.refuse(http.StatusOK, "Welcome") },
		"the framework's id": func(x exchange) { x.stream(`{"type":"SUBSCRIBED"}`) },
		"Location":           func(x exchange) { x.redirect("") },
	} {
		_, err := newClient(t, client.Options{}, newFake(t, script)).Subscribe(t.Context(), subscribe)
		wantError(t, err, client.ErrBadReply, temporary, want)
	}
}

func TestWhatANewerMasterAddsStopsNothing(t *testing.T) {
	for contentType, events := range map[string][]string{
		"application/json; charset=utf-8": {
			subscribed,
			`{"type":"NEWS","news":{}}`,
			`{"type":"UPDATE","update":{"status":{"task_id":{"value":"t"},"state":"TASK_NEW","new":1,"message":"` + "\xff" + `"}}}`,
		},
		"application/x-protobuf": {
			"\x08\x01\x12\x06\x0a\x04\x0a\x02f1",
			"\x08\x63\xfa\x07\x00",
			"\x08\x04\x2a\x0c\x0a\x0a\x0a\x03\x0a\x01t\x10\x63\xf8\x07\x01",
		},
	} {
		m := newFake(t, func(x exchange) {
			x.set("Content-Type", contentType)
			x.set("Mesos-Stream-Id", "s1")
			for _, event := range events {
				_, _ = x.ResponseWriter.Write(recordio.Append(nil, []byte(event)))
			}
		})
		s := must(newClient(t, client.Options{}, m).Subscribe(t.Context(), subscribe))
		<-s.Events()
		<-s.Events()
		status := (<-s.Events()).GetUpdate().GetStatus()
		if _, isNamed := pb.TaskState_name[int32(status.GetState())]; isNamed || status.GetTaskId().GetValue() != "t" {
			t.Errorf("%s: got %v, and then %v", contentType, status, s.Err())
		}
	}
}
