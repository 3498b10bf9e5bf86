package zookeeper

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/allot/allot/client"
	"github.com/allot/allot/internal/dev/zktest"
	"github.com/allot/allot/masterhttp"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/mastertest"
)

func enlist(s *session, path, hostname, port string) string {
	info := fmt.Sprintf(`{"id":"m","ip":16777343,"port":%s,"hostname":%q,"address":{"ip":"127.0.0.1","port":%[1]s},"capabilities":[{"type":"NEW"}]}`, port, hostname)
	return must(s.Create(path+"/"+masterPrefix, []byte(info), zk.FlagEphemeralSequential, zk.WorldACL(zk.PermAll)))
}

func TestTheFinderFollowsTheMasters(t *testing.T) {
	t.Parallel()
	server := zktest.Shared(t)
	proxy := server.Proxy(t)
	s, path := inspect(t, server.Address(t))
	f := newFinder(must(newLocation("zk://"+proxy.HostPort()+path, Options{SessionTimeout: brief})))
	defer func() { check(f.Close()) }()
	comesToSay := func(want string) {
		t.Helper()
		for {
			masters, changed, err := f.Masters(t.Context())
			got := fmt.Sprint(masters, err)
			if strings.Contains(got, want) {
				return
			}
			select {
			case <-changed:
			case <-time.After(30 * time.Second):
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	}

	comesToSay("no such node")
	for _, node := range []string{"", "/log_replicas", "/json.info_x"} {
		must(s.Create(path+node, nil, 0, zk.WorldACL(zk.PermAll)))
	}
	comesToSay("no master is listed")
	must(s.Create(path+"/"+masterPrefix, []byte("{"), zk.FlagEphemeralSequential, zk.WorldACL(zk.PermAll)))
	comesToSay("not a master's description")
	leader := enlist(s, path, "m1", "1")
	enlist(s, path, "127.0.0.1", "2")
	comesToSay("[m1:1 127.0.0.1:1 127.0.0.1:2]")

	proxy.Cut()
	comesToSay("[] zk://")
	check(s.Delete(leader, -1))
	proxy.Mend()
	comesToSay("[127.0.0.1:2]")
}

func TestAClientLeavesALeaderThatZooKeeperHasDropped(t *testing.T) {
	t.Parallel()
	address := zktest.Shared(t).Address(t)
	s, path := inspect(t, address)
	must(s.Create(path, nil, 0, zk.WorldACL(zk.PermAll)))
	var urls, nodes []string
	for range 2 {
		handler := must(masterhttp.NewHandler(mastertest.MustNew(mastertest.Options{}), masterhttp.Options{}))
		master := httptest.NewServer(handler)
		t.Cleanup(master.Close)
		t.Cleanup(handler.Close)
		urls = append(urls, master.URL)
		nodes = append(nodes, enlist(s, path, "127.0.0.1", must(url.Parse(master.URL)).Port()))
	}

	c := must(NewClient(address, client.Options{}, Options{}))
	defer c.Close()
	subscribe := sdk.SubscribeCall(sdk.NewFrameworkInfo("shop"))
	first := must(c.Subscribe(t.Context(), subscribe))
	check(s.Delete(nodes[0], -1))
	for range first.Events() { // This waits for the end.
	}
	second := must(c.Subscribe(t.Context(), subscribe))
	if !errors.Is(first.Err(), client.ErrDisconnected) || first.Master() != urls[0] || second.Master() != urls[1] {
		t.Errorf("it went from %s to %s, after %v", first.Master(), second.Master(), first.Err())
	}
}

func TestAWrongPasswordForTheMastersNodesIsPermanent(t *testing.T) {
	t.Parallel()
	address := zktest.Shared(t).Address(t)
	s, path := inspect(t, address)
	must(s.Create(path, nil, 0, zk.DigestACL(zk.PermAll, "mesos", "right")))
	c := must(NewClient(address, client.Options{Patience: time.Hour}, Options{User: "mesos", Password: "wrong"}))
	defer c.Close()
	if _, err := c.Watch(t.Context()); !errors.Is(err, client.ErrForbidden) || !client.IsPermanent(err) {
		t.Errorf("got %v", err)
	}
}
