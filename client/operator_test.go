package client_test

import (
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/allot/allot/client"
	"github.com/allot/allot/gen/v1/master"
)

// failOnce answers the first request by a script, and the rest as a healthy leader does.
func failOnce(script func(exchange)) func(exchange) {
	var hasFailed atomic.Bool
	return func(x exchange) {
		if hasFailed.Swap(true) {
			lead(x)
		} else {
			script(x)
		}
	}
}

func TestAReadIsRepeatedAndAChangeIsNot(t *testing.T) {
	t.Parallel()
	for _, script := range []func(exchange){exchange.hangUp, func(x exchange) { x.refuse(http.StatusGatewayTimeout, "") }} {
		m := newFake(t, failOnce(script))
		must(newClient(t, client.Options{}, m).Call(t.Context(), getState))
		wantRequests(t, m, "GET_STATE GET_STATE")

		m = newFake(t, failOnce(script))
		_, err := newClient(t, client.Options{}, m).Call(t.Context(), change)
		wantError(t, err, client.ErrUncertain, temporary, "UPDATE_QUOTA")
		wantRequests(t, m, "UPDATE_QUOTA")
	}
}

func TestAChangeThatWasNotActedOnIsSentAgain(t *testing.T) {
	t.Parallel()
	m := newFake(t, failOnce(func(x exchange) { x.refuse(http.StatusServiceUnavailable, "No leader elected") }))
	must(newClient(t, client.Options{}, m).Call(t.Context(), change))
	wantRequests(t, m, "UPDATE_QUOTA UPDATE_QUOTA")

	first, second := newFake(t, lead), newFake(t, lead)
	c := newClient(t, client.Options{HTTPClient: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}}, first, second)
	must(c.Call(t.Context(), change))
	first.Close()
	must(c.Call(t.Context(), change))
	wantRequests(t, first, "GET_MASTER UPDATE_QUOTA")
	wantRequests(t, second, "UPDATE_QUOTA")
}

func TestARefusalIsReportedAtOnce(t *testing.T) {
	for status, want := range map[int]error{400: nil, 401: client.ErrUnauthenticated, 403: client.ErrForbidden, 404: nil, 409: nil} {
		m := newFake(t, func(x exchange) { x.refuse(status, strings.Repeat("because ", 10_000)) })
		_, err := newClient(t, client.Options{}, m).Call(t.Context(), change)
		wantError(t, err, want, permanent, "because")
		var refusal *client.StatusError
		if !errors.As(err, &refusal) || refusal.Status != status || refusal.Master != m.URL || len(refusal.Message) > 600 {
			t.Errorf("got %.300v", err)
		}
		wantRequests(t, m, "UPDATE_QUOTA")
	}
}

func TestBadReplies(t *testing.T) {
	for want, script := range map[string]func(exchange){
		"past the limit of 1000 bytes": func(x exchange) {
			for x.Context().Err() == nil {
				x.reply(strings.Repeat(" ", 600))
			}
		},
		"past the limit": func(x exchange) {
			x.set("Content-Length", "1001")
			x.reply("{")
			x.freeze()
		},
		"line 1":              func(x exchange) { x.reply(`{"type":`) },
		"its type is UNKNOWN": func(x exchange) { x.reply("{}") },
		"Content-Type":        func(exchange) {},
	} {
		m := newFake(t, script)
		_, err := newClient(t, client.Options{MaxReplyBytes: 1000}, m).Call(t.Context(), getState)
		wantError(t, err, client.ErrBadReply, temporary, want)
		wantRequests(t, m, "GET_STATE")
	}

	unfinished := newFake(t, func(x exchange) {
		x.reply("{")
		x.freeze()
	})
	_, err := newClient(t, client.Options{OperatorTimeout: 50 * time.Millisecond, Patience: oneRound}, unfinished).Call(t.Context(), getState)
	wantError(t, err, client.ErrNoLeader, temporary, "no answer in 50ms")
}

func TestWatch(t *testing.T) {
	leader := newFake(t, func(x exchange) { x.stream(`{"type":"SUBSCRIBED"}`, `{"type":"NEWS"}`, heartbeat) })
	w := must(newClient(t, client.Options{}, newFake(t, follow(leader))).Watch(t.Context()))
	defer w.Close()
	var got []string
	for event := range w.Events() {
		got = append(got, event.GetType().String())
	}
	if strings.Join(got, " ") != "SUBSCRIBED UNKNOWN HEARTBEAT" || w.Master() != leader.URL {
		t.Errorf("got %v from %s", got, w.Master())
	}
	wantError(t, w.Err(), client.ErrDisconnected, temporary, "")
}

func TestReadStartsOverIfTheLeaderDoes(t *testing.T) {
	t.Parallel()
	var reads atomic.Int32
	m := newFake(t, func(x exchange) {
		switch {
		case x.name == "/state" && reads.Add(1) == 1:
			x.hangUp()
		case x.name == "/state":
			x.reply("state")
		case x.name == "GET_MASTER" && reads.Load() >= 2:
			x.reply(`{"type":"GET_MASTER","get_master":{"master_info":{"id":"m2","ip":1,"port":5050}}}`)
		default:
			lead(x)
		}
	})
	// A fresh connection keeps net/http from repeating the GET by itself.
	options := client.Options{HTTPClient: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}}
	var got []string
	err := newClient(t, options, m).Read(t.Context(), func(leader *client.Leader) error {
		state, _ := leader.Get(t.Context(), "/state")
		got = append(got, leader.Info().GetId()+":"+string(state))
		return nil
	})
	if err != nil || strings.Join(got, " ") != "m1: m1:state m2:state" {
		t.Errorf("got %v and %v", got, err)
	}
}

func TestReadSendsNoChange(t *testing.T) {
	m := newFake(t, leadBut("/flags", func(x exchange) { x.refuse(http.StatusForbidden, "") }))
	mine := errors.New("mine")
	err := newClient(t, client.Options{}, m).Read(t.Context(), func(leader *client.Leader) error {
		_, err := leader.Get(t.Context(), "/flags")
		wantError(t, err, client.ErrForbidden, permanent, "GET /flags to "+leader.URL())
		_, err = leader.Get(t.Context(), "@elsewhere")
		wantError(t, err, nil, permanent, "slash")
		_, err = leader.Call(t.Context(), change)
		wantError(t, err, nil, permanent, "changes the cluster")
		if must(leader.Call(t.Context(), getState)).GetType() != master.Response_GET_STATE {
			t.Error("the response has the wrong type")
		}
		if got := string(must(leader.CallJSON(t.Context(), getState))); got != `{"type":"GET_STATE"}` {
			t.Errorf("got %s", got)
		}
		return mine
	})
	wantError(t, err, mine, temporary, "")
	wantRequests(t, m, "GET_MASTER /flags GET_STATE GET_STATE GET_MASTER")
}
