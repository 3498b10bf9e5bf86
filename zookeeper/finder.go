package zookeeper

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/allot/allot/client"
	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/wire/jsondoc"
	"github.com/allot/allot/internal/wire/mesosjson"
)

// NewClient is [client.New] for an address that may also be that of the masters'
// ZooKeeper, as in zk://a:2181,b:2181/mesos. The client then watches the masters
// there from its first request on, until it is closed, and its streams end as soon
// as another master leads.
func NewClient(address string, clientOptions client.Options, options Options) (*client.Client, error) {
	if !IsAddress(address) {
		return client.New(address, clientOptions)
	}
	at, err := newLocation(address, options)
	if err != nil {
		return nil, err
	}
	return client.NewWithFinder(newFinder(at), clientOptions)
}

// A finder is a [client.Finder] that watches the masters' nodes.
type finder struct {
	at     *location
	start  func()
	stop   context.CancelFunc
	watch  sync.WaitGroup
	latest atomic.Pointer[listing]
}

// A listing is what ZooKeeper last said. The first has neither masters nor an error.
type listing struct {
	masters  []string
	err      error
	outdated chan struct{}
}

func newFinder(at *location) *finder {
	ctx, stop := context.WithCancel(context.Background())
	f := &finder{at: at, stop: stop}
	f.latest.Store(&listing{outdated: make(chan struct{})})
	f.start = sync.OnceFunc(func() {
		f.watch.Add(1)
		go func() {
			defer f.watch.Done()
			f.run(ctx)
		}()
	})
	return f
}

func (f *finder) Masters(ctx context.Context) (addresses []string, changed <-chan struct{}, err error) {
	f.start()
	for {
		latest := f.latest.Load()
		if latest.masters != nil || latest.err != nil {
			return latest.masters, latest.outdated, latest.err
		}
		select {
		case <-latest.outdated:
		case <-ctx.Done():
			return nil, nil, fmt.Errorf("%s has not answered: %w", f.at, context.Cause(ctx))
		}
	}
}

func (f *finder) Close() error {
	f.stop()
	// This waits for a start that is under way, so that Wait comes after Add.
	f.start()
	f.watch.Wait()
	return nil
}

func (f *finder) publish(masters []string, err error) {
	if err != nil {
		err = fmt.Errorf("%s: %w", f.at, err)
	}
	close(f.latest.Swap(&listing{masters: masters, err: err, outdated: make(chan struct{})}).outdated)
}

func (f *finder) run(ctx context.Context) {
	for ctx.Err() == nil {
		f.publish(nil, f.follow(ctx))
		pause(ctx, time.Second)
	}
	f.publish(nil, client.ErrClosed)
}

// follow publishes each change of the masters, until its session fails.
func (f *finder) follow(ctx context.Context) error {
	s, err := openSession(ctx, f.at)
	if err != nil {
		return err
	}
	defer s.close()
	defer context.AfterFunc(ctx, s.close)()
	for {
		nodes, _, changed, err := s.ChildrenW(f.at.path)
		if errors.Is(err, zk.ErrNoNode) {
			return errors.New("there is no such node; is that the path of the masters' --zk flag?")
		}
		if err != nil {
			return s.explain(err)
		}
		masters, err := f.read(s, nodes)
		if isOutage(err) {
			return err
		}
		f.publish(masters, err)
		select {
		case <-changed:
		case <-s.life.Done():
			return context.Cause(s.life)
		}
	}
}

// masterPrefix begins the name of each master's node, and a number ends it.
const masterPrefix = "json.info_"

// masterNodes returns the masters' nodes, with the leader's first.
func masterNodes(nodes []string) []string {
	nodes = slices.DeleteFunc(nodes, func(node string) bool {
		digits, isMaster := strings.CutPrefix(node, masterPrefix)
		_, err := strconv.ParseUint(digits, 10, 64)
		return !isMaster || err != nil
	})
	// ZooKeeper pads the numbers to one width.
	slices.Sort(nodes)
	return nodes
}

func (f *finder) read(s *session, nodes []string) ([]string, error) {
	var masters []string
	problem := errors.New("no master is listed there")
	for _, node := range masterNodes(nodes) {
		data, _, err := s.Get(f.at.path + "/" + node)
		if errors.Is(err, zk.ErrNoNode) {
			continue
		}
		if err != nil {
			return nil, s.explain(err)
		}
		// One node that cannot be read does not stop the rest, whose masters redirect.
		addresses, err := addressesOf(data)
		if err != nil {
			problem = fmt.Errorf("%s is not a master's description: %w", node, err)
		}
		masters = append(masters, addresses...)
	}
	if len(masters) == 0 {
		return nil, problem
	}
	return masters, nil
}

// addressesOf returns a master's name, which is what redirects and certificates have,
// and then its IP address, for a client that cannot look the name up.
func addressesOf(data []byte) ([]string, error) {
	document, err := jsondoc.Parse(data)
	if err != nil {
		return nil, err
	}
	info := &pb.MasterInfo{}
	if err := mesosjson.DecodeReply(document, info); err != nil {
		return nil, err
	}
	var addresses []string
	for _, host := range []string{info.GetHostname(), info.GetAddress().GetHostname(), info.GetAddress().GetIp()} {
		address := net.JoinHostPort(host, strconv.FormatUint(uint64(info.GetPort()), 10))
		if host != "" && !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
	}
	if len(addresses) == 0 {
		return nil, errors.New("it has no hostname or address")
	}
	return addresses, nil
}
