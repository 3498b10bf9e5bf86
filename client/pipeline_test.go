package client_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/allot/allot/client"
	pb "github.com/allot/allot/gen/v1"
)

var (
	acknowledge = &pb.Call{Type: pb.Call_ACKNOWLEDGE.Enum()}
	decline     = &pb.Call{Type: pb.Call_DECLINE.Enum()}
)

func TestManyCallsArriveOnceAndInOrder(t *testing.T) {
	var calls []*pb.Call
	want := "SUBSCRIBE"
	for i := range 300 {
		calls = append(calls, []*pb.Call{acknowledge, decline, accept}[i%2+i%100/99])
		want += " " + calls[i].GetType().String()
	}
	// A proxy closes a connection after so many requests.
	for _, most := range []int32{1, 7, 1000} {
		for _, sender := range []*http.Client{nil, {}} {
			var count atomic.Int32
			m := newFake(t, func(x exchange) {
				if count.Add(1)%most == 0 {
					x.set("Connection", "close")
				}
				lead(x)
			})
			s := must(newClient(t, client.Options{HTTPClient: sender}, m).Subscribe(t.Context(), subscribe))
			if err := s.Send(t.Context(), calls...); err != nil {
				t.Errorf("closing after %d: %v", most, err)
			}
			wantRequests(t, m, want)
		}
	}
}

func TestNoAcceptFollowsACallThatFailed(t *testing.T) {
	m := newFake(t, leadBut("DECLINE", func(x exchange) { x.refuse(http.StatusServiceUnavailable, "") }))
	s := must(newClient(t, client.Options{}, m).Subscribe(t.Context(), subscribe))
	err := s.Send(t.Context(), revive, acknowledge, decline, acknowledge, accept)
	wantError(t, err, client.ErrDisconnected, temporary, "DECLINE to "+m.URL+": 503")
	if strings.Contains(m.requests(), "ACCEPT") {
		t.Errorf("the master got %s", m.requests())
	}
}

func TestAnIdleConnectionThatWasClosedFailsNoCall(t *testing.T) {
	t.Parallel()
	m := unstartedFake(t, lead)
	m.Config.IdleTimeout = 150 * time.Millisecond
	m.Start()
	s := must(newClient(t, client.Options{}, m).Subscribe(t.Context(), subscribe))
	first := s.Send(t.Context(), accept)
	time.Sleep(600 * time.Millisecond)
	if second := s.Send(t.Context(), accept); first != nil || second != nil {
		t.Error(first, second)
	}
}

func TestACallsReplyCannotHoldUpTheCaller(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	frozen := newFake(t, leadBut("ACCEPT", func(x exchange) {
		cancel()
		x.freeze()
	}))
	s := must(newClient(t, client.Options{}, frozen).Subscribe(t.Context(), subscribe))
	wantError(t, s.Send(ctx, accept), context.Canceled, temporary, "may have arrived")

	endless := newFake(t, leadBut("ACCEPT", func(x exchange) {
		for x.Context().Err() == nil {
			x.reply(fmt.Sprint(slices.Repeat([]string{"more"}, 10_000)))
		}
	}))
	s = must(newClient(t, client.Options{}, endless).Subscribe(t.Context(), subscribe))
	if err := s.Send(t.Context(), accept, revive); err != nil {
		t.Error(err)
	}
}
