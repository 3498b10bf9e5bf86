package client_test

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/allot/allot/client"
)

func TestTheLeaderIsFollowedAndRemembered(t *testing.T) {
	leader := newFake(t, lead)
	follower := newFake(t, follow(leader))
	c := newClient(t, client.Options{}, follower)
	s := must(c.Subscribe(t.Context(), subscribe))
	must(c.Call(t.Context(), getState))
	if s.Master() != leader.URL {
		t.Errorf("the master is %s", s.Master())
	}
	wantRequests(t, follower, "SUBSCRIBE")
	wantRequests(t, leader, "SUBSCRIBE GET_STATE")
}

func TestAFailoverIsWaitedOut(t *testing.T) {
	t.Parallel()
	dead := newFake(t, exchange.hangUp)
	var asked atomic.Int32
	heir := newFake(t, func(x exchange) {
		switch asked.Add(1) {
		case 1:
			follow(dead)(x)
		case 2:
			x.refuse(http.StatusServiceUnavailable, "Master has not finished recovery")
		case 3:
			x.refuse(http.StatusNotFound, "")
		default:
			lead(x)
		}
	})
	if s := must(newClient(t, client.Options{}, dead, heir).Subscribe(t.Context(), subscribe)); s.Master() != heir.URL {
		t.Errorf("the master is %s", s.Master())
	}
}

func TestEachMastersFailureIsNamed(t *testing.T) {
	t.Parallel()
	frozen := newFake(t, exchange.freeze)
	mute := newFake(t, func(x exchange) {
		x.stream(heartbeat)
		x.freeze()
	})
	follower := newFake(t, follow(frozen))
	_, err := newClient(t, client.Options{Patience: oneRound, Timeout: 300 * time.Millisecond}, frozen, mute, follower).Subscribe(t.Context(), subscribe)
	wantError(t, err, client.ErrNoLeader, temporary, frozen.URL+": no SUBSCRIBED in 300ms")
	wantError(t, err, client.ErrNoLeader, temporary, mute.URL+": no SUBSCRIBED in 300ms")
	wantRequests(t, frozen, "SUBSCRIBE")
}

func TestAnAddressWhereNothingListensIsSoonReported(t *testing.T) {
	t.Parallel()
	refuse := func(context.Context, string, string) (net.Conn, error) {
		return nil, &net.OpError{Op: "dial", Err: errors.New("connection refused")}
	}
	// A search that went on for the usual 30 seconds would end with this context.
	ctx, cancel := context.WithTimeout(t.Context(), 25*time.Second)
	defer cancel()
	_, err := clientOf(t, "127.0.0.1", client.Options{HTTPClient: &http.Client{Transport: &http.Transport{DialContext: refuse}}}).Call(ctx, getState)
	wantError(t, err, client.ErrNoLeader, temporary, "connection refused")
	if ctx.Err() != nil {
		t.Errorf("it gave up only with %v", err)
	}
}

func TestRedirectsEnd(t *testing.T) {
	circle := newFake(t, func(x exchange) { x.redirect("//" + x.Host) })
	_, err := newClient(t, client.Options{Patience: oneRound}, circle).Call(t.Context(), getState)
	wantError(t, err, client.ErrNoLeader, temporary, "redirect to each other")

	endless := newFake(t, func(x exchange) { x.redirect("/more" + x.URL.Path) })
	_, err = newClient(t, client.Options{}, endless).Call(t.Context(), getState)
	wantError(t, err, client.ErrBadReply, temporary, "after 5 other redirects")
}

func TestTheContextEndsASearch(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	m := newFake(t, func(x exchange) {
		cancel()
		x.freeze()
	})
	_, err := newClient(t, client.Options{Patience: time.Hour}, m).Subscribe(ctx, subscribe)
	wantError(t, err, context.Canceled, temporary, "")
}

var shop = client.Credentials{Principal: "shop", Secret: "hunter2"}

func TestCredentialsGoOnlyToKnownMasters(t *testing.T) {
	leader := newFake(t, func(x exchange) {
		if principal, secret, _ := x.BasicAuth(); principal != shop.Principal || secret != shop.Secret {
			t.Errorf("the leader got %q and %q", principal, secret)
		}
		lead(x)
	})
	follower := newFake(t, follow(leader))
	_, err := newClient(t, client.Options{Credentials: shop}, follower).Subscribe(t.Context(), subscribe)
	wantError(t, err, client.ErrUntrusted, permanent, "redirects to "+leader.URL)
	wantRequests(t, leader, "")

	for _, c := range []*client.Client{
		newClient(t, client.Options{Credentials: shop}, follower, leader),
		newClient(t, client.Options{Credentials: shop, Trusted: []string{leader.host()}}, follower),
		newClient(t, client.Options{Credentials: shop, Trusted: []string{"127.0.0.1"}}, follower),
	} {
		must(c.Subscribe(t.Context(), subscribe))
	}
}

func TestNoSecretIsShown(t *testing.T) {
	for _, credentials := range []client.Credentials{shop, {Token: "hunter2"}} {
		var header string
		var shown strings.Builder
		echo := newFake(t, func(x exchange) {
			header = x.Request.Header.Get("Authorization")
			x.refuse(http.StatusServiceUnavailable, "\x1b[2J"+header+" hunter2")
		})
		logger := slog.New(slog.NewJSONHandler(&shown, &slog.HandlerOptions{Level: slog.LevelDebug}))
		options := client.Options{Credentials: credentials, Patience: oneRound, Logger: logger}
		c := newClient(t, options, echo)
		_, err := c.Call(t.Context(), getState)
		logger.Info("settings", "credentials", credentials)
		fmt.Fprintf(&shown, "%v %+v %#v %+v", err, options, options, c)

		kind, encoded, _ := strings.Cut(header, " ")
		if wantKind := map[bool]string{true: "Basic", false: "Bearer"}[credentials.Token == ""]; kind != wantKind {
			t.Errorf("the header is %q", header)
		}
		for _, secret := range []string{"hunter2", encoded, "\x1b"} {
			if strings.Contains(shown.String(), secret) {
				t.Errorf("%q is in %s", secret, &shown)
			}
		}
	}
}

func TestTLS(t *testing.T) {
	t.Parallel()
	start := func(script func(exchange)) *fake {
		f := unstartedFake(t, script)
		f.Config.ErrorLog = log.New(io.Discard, "", 0)
		f.StartTLS()
		return f
	}
	leader := start(lead)
	follower := start(func(x exchange) { x.redirect("http://" + leader.host()) })
	trusting := &tls.Config{RootCAs: leader.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs}

	for _, c := range []*client.Client{
		clientOf(t, follower.host(), client.Options{TLS: trusting}),
		clientOf(t, follower.host(), client.Options{TLS: trusting, HTTPClient: &http.Client{Transport: &http.Transport{}}}),
		newClient(t, client.Options{HTTPClient: leader.Client()}, follower),
	} {
		s := must(c.Subscribe(t.Context(), subscribe))
		if err := s.Send(t.Context(), revive); err != nil || s.Master() != leader.URL {
			t.Errorf("the master is %s, and a call gets %v", s.Master(), err)
		}
	}
	_, err := newClient(t, client.Options{}, leader).Subscribe(t.Context(), subscribe)
	wantError(t, err, nil, permanent, "certificate")

	plain := newFake(t, lead)
	_, err = clientOf(t, plain.host(), client.Options{TLS: trusting}).Subscribe(t.Context(), subscribe)
	wantError(t, err, http.ErrSchemeMismatch, permanent, "")
	wantRequests(t, plain, "")
}

func TestBadOptions(t *testing.T) {
	for want, options := range map[string]client.Options{
		"negative":     {Timeout: -1},
		"give one":     {Credentials: client.Credentials{Principal: "a", Secret: "b", Token: "c"}},
		"no principal": {Credentials: client.Credentials{Secret: "b"}},
		"colon":        {Credentials: client.Credentials{Principal: "a:b", Secret: "c"}},
		"line break":   {Credentials: client.Credentials{Token: "c\n"}},
		"trusted":      {Trusted: []string{"http://m2"}},
		"transport":    {TLS: &tls.Config{}, HTTPClient: &http.Client{Transport: http.NewFileTransport(nil)}},
	} {
		if _, err := client.New("127.0.0.1", options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestZeroValuesDoNotPanic(t *testing.T) {
	var (
		c client.Client
		s client.Subscription
		w client.Watch
		l client.Leader
	)
	_, subscribing := c.Subscribe(t.Context(), subscribe)
	_, calling := c.Call(t.Context(), getState)
	_, watching := c.Watch(t.Context())
	_, getting := l.Get(t.Context(), "/state")
	for _, err := range []error{subscribing, calling, watching, getting, c.Read(t.Context(), nil), s.Send(t.Context(), revive), w.Err()} {
		wantError(t, err, nil, permanent, "")
	}
	c.Close()
	s.Close()
	w.Close()
	if got := c.Principal() + s.FrameworkID() + s.Master() + types(&s); got != "" {
		t.Errorf("got %q", got)
	}
}

// A listFinder names one master at a time.
type listFinder struct {
	leader  atomic.Pointer[fake]
	changed chan struct{}
	err     error
}

func (f *listFinder) Masters(context.Context) ([]string, <-chan struct{}, error) {
	if f.err != nil {
		return nil, nil, f.err
	}
	return []string{f.leader.Load().host()}, f.changed, nil
}

func TestAFinderEndsTheStreamOfAFormerLeader(t *testing.T) {
	first, second := newFake(t, lead), newFake(t, lead)
	finder := &listFinder{changed: make(chan struct{})}
	finder.leader.Store(first)
	c := must(client.NewWithFinder(finder, client.Options{JSON: true, Credentials: shop}))
	defer c.Close()
	s := must(c.Subscribe(t.Context(), subscribe))

	// Each send is taken only after the change before it has been looked at.
	finder.changed <- struct{}{}
	finder.changed <- struct{}{}
	if s.Err() != nil {
		t.Fatalf("a change among the followers gave %v", s.Err())
	}
	finder.leader.Store(second)
	select {
	case finder.changed <- struct{}{}:
	case <-time.After(100 * time.Millisecond):
		// The stream was still looking at the last change, and has seen this one.
	}
	types(s)
	wantError(t, s.Err(), client.ErrDisconnected, temporary, second.URL+" leads now")
	if s := must(c.Subscribe(t.Context(), subscribe)); s.Master() != second.URL {
		t.Errorf("the master is %s", s.Master())
	}
}

func TestAFindersFailure(t *testing.T) {
	for cause, isPermanent := range map[error]bool{errors.New("down"): temporary, client.ErrForbidden: permanent} {
		c := must(client.NewWithFinder(&listFinder{err: cause}, client.Options{Patience: oneRound}))
		_, err := c.Call(t.Context(), getState)
		wantError(t, err, cause, isPermanent, "find the masters")
	}
}
