package zookeeper

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/allot/allot/client"
	"github.com/allot/allot/internal/dev/zktest"
	"github.com/allot/allot/sdk/v1/placement"
)

func TestOneLeadsAtATime(t *testing.T) {
	t.Parallel()
	address := zktest.Shared(t).Address(t) + "/shop"
	first := stand(t, address, Options{}).wins()
	second, quitter := stand(t, address, Options{}), stand(t, address, Options{})
	s, path := inspect(t, address)
	for childCount(s, path+"/election") < 3 {
		time.Sleep(10 * time.Millisecond)
	}
	check(first.store.Save(changes{"a": []byte("1")}))
	if err := quitter.resign(); !errors.Is(err, context.Canceled) {
		t.Errorf("a standby that left got %v", err)
	}
	select {
	case <-second.elected:
		t.Fatal("two lead")
	default:
	}

	check(first.resign())
	second.wins().holds(changes{"a": []byte("1")})
	if err := first.store.Save(changes{"a": nil}); !errors.Is(err, placement.ErrStale) {
		t.Errorf("a save after resigning got %v", err)
	}
	if _, isFenced := second.store.(placement.FencedStore); !isFenced {
		t.Error("the store does not say that it is fenced")
	}

	check(second.store.Save(changes{"a": nil}))
	check(second.resign())
	if left := childCount(s, path); left != 0 {
		t.Errorf("an empty store leaves %d nodes", left)
	}
}

// This leader's session is alive and has no watch to warn it, so only the fence stops it.
func TestTheFenceAloneStopsADeposedLeader(t *testing.T) {
	t.Parallel()
	address := zktest.Shared(t).Address(t)
	old, records, err := must(NewElection(address, Options{})).campaign(t.Context())
	check(err)
	defer old.session.close()
	s, _ := inspect(t, address)
	check(s.Delete(old.seat, -1))
	heir := stand(t, address, Options{}).wins()

	if err := records.Save(changes{"a": []byte("1")}); !errors.Is(err, ErrDeposed) {
		t.Errorf("got %v", err)
	}
	if _, err := records.Load(); !errors.Is(err, ErrDeposed) {
		t.Errorf("got %v", err)
	}
	check(heir.store.Save(changes{"b": []byte("2")}))
	check(heir.resign())
	stand(t, address, Options{}).wins().holds(changes{"b": []byte("2")})
}

func TestDeletingTheLeadersNodeDeposesIt(t *testing.T) {
	t.Parallel()
	address := zktest.Shared(t).Address(t)
	leader := stand(t, address, Options{}).wins()
	s, _ := inspect(t, address)
	check(s.Delete(leader.store.(*store).term.seat, -1))
	leader.isDeposed()
}

func (c *candidate) isDeposed() {
	c.t.Helper()
	<-c.ctx.Done()
	for _, err := range []error{context.Cause(c.ctx), c.store.Save(changes{"late": {}}), c.resign()} {
		if !errors.Is(err, ErrDeposed) {
			c.t.Errorf("got %v", err)
		}
	}
}

func TestALeaderThatIsCutOffStepsDownByItself(t *testing.T) {
	t.Parallel()
	server := zktest.Shared(t)
	proxy, path := server.Proxy(t), server.Path()
	leader := stand(t, "zk://"+proxy.HostPort()+path, Options{SessionTimeout: brief}).wins()
	heir := stand(t, "zk://"+server.HostPort()+path, Options{})
	proxy.Cut()
	leader.isDeposed()
	heir.wins().holds(changes{})
}

func TestZooKeeperGoesAwayAndReturns(t *testing.T) {
	server := zktest.Shared(t)
	address, other := server.Address(t), server.Address(t)
	leader := stand(t, address, Options{SessionTimeout: brief}).wins()
	patient := stand(t, other, Options{SessionTimeout: time.Minute}).wins()
	check(leader.store.Save(changes{"a": []byte("1")}))

	server.Kill()
	saved := make(chan error)
	go func() { saved <- patient.store.Save(changes{"b": []byte("2")}) }()
	leader.isDeposed()
	heir := stand(t, address, Options{SessionTimeout: brief})
	server.Restart(t)

	heir.wins().holds(changes{"a": []byte("1")})
	// An outage that is shorter than the session costs only time.
	check(<-saved)
	check(patient.resign())
	stand(t, other, Options{}).wins().holds(changes{"b": []byte("2")})
}

func TestDigestAuthentication(t *testing.T) {
	t.Parallel()
	address := zktest.Shared(t).Address(t)
	open := stand(t, address, Options{}).wins()
	check(open.store.Save(changes{"a": []byte("1")}))
	check(open.resign())

	withPassword := strings.Replace(address, "zk://", "zk://shop:hun/ter@2@", 1)
	closed := stand(t, withPassword, Options{}).wins()
	check(closed.store.Save(changes{"b": []byte("2")}))
	stranger, path := inspect(t, address)
	for _, node := range []string{"/store", "/store/0", "/store/1", "/election"} {
		if _, _, err := stranger.Get(path + node); !errors.Is(stranger.explain(err), client.ErrForbidden) {
			t.Errorf("a stranger who reads %s gets %v", node, err)
		}
	}
	stand(t, address, Options{}).isRefused("another user or password")
	check(closed.resign())
	stand(t, address, Options{User: "shop", Password: "wrong"}).isRefused("another user or password")
	stand(t, address, Options{User: "shop", Password: "hun/ter@2"}).wins().holds(changes{"a": []byte("1"), "b": []byte("2")})
}

func TestAddresses(t *testing.T) {
	for address, want := range map[string]string{
		"ZK://a, b:1,[::1]/x/y/": "zk://a:2181,b:1,[::1]:2181/x/y",
		"zk://u:hunter2@a/x":     "zk://a:2181/x",
		"zk://u:hunter2/x":       "server 1 is not",
		"zk://hunter2@a/x":       "both a user and a password",
		"zk://u:hunter2@a,/x":    "server 2 is not",
		"zk://u:hunter2@a:2181":  "no path",
		"zk://a/x/../y":          "a part of its path",
		"u:hunter2@a:2181/x":     "does not begin with zk://",
	} {
		at, err := newLocation(address, Options{})
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%v %+v %#v", at, at.options, at.options)
		}
		if !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%q: got %s, want %s", address, got, want)
		}
	}
	if _, err := NewElection("zk://a/x", Options{SessionTimeout: 10}); err == nil {
		t.Error("a session timeout of 10 ns is no error")
	}
	if err := new(Election).Lead(t.Context(), nil); err == nil {
		t.Error("the zero election has a leader")
	}
}
