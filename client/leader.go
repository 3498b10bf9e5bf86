package client

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/gen/v1/master"
)

// A Leader is the one master that [Client.Read] reads from. Its methods follow no
// redirect, repeat nothing, and refuse to send a change. It is safe for concurrent use.
type Leader struct {
	client *Client
	master endpoint
	info   *pb.MasterInfo
	// lost holds an error that shows that the master no longer answers as the leader.
	lost atomic.Pointer[error]
}

// Read calls read with a leader that has recovered, and returns its error. If the
// leader is lost or replaced before read returns, it calls read again with the next,
// so read has to start afresh each time.
//
// That makes the older endpoints safe to use. Asked on its own, a leader that is still
// recovering answers /state with no agents, and a follower answers /metrics/snapshot
// for itself. Agents that have not yet returned after a failover are listed apart, as
// recovered.
func (c *Client) Read(ctx context.Context, read func(*Leader) error) error {
	if err := c.usable(); err != nil {
		return err
	}
	if read == nil {
		return permanentf("read: the function is nil")
	}
	return c.search(ctx, func(to endpoint) error {
		before, err := c.identify(ctx, to)
		if err != nil {
			return stopAtAnswer(err)
		}
		leader := &Leader{client: c, master: to, info: before}
		outcome := read(leader)
		if lost := leader.lost.Load(); lost != nil {
			return *lost
		}

		// A master that is started again has a new id.
		after, err := c.identify(ctx, to)
		switch {
		case err != nil:
			return stopAtAnswer(err)
		case after.GetId() != before.GetId():
			return fmt.Errorf("%s was started again while it was being read", to)
		case outcome != nil:
			return &answer{outcome}
		}
		return nil
	})
}

// identify asks a master who it is. Only a leader that has recovered answers.
func (c *Client) identify(ctx context.Context, to endpoint) (*pb.MasterInfo, error) {
	r, err := c.operatorRequest(&master.Call{Type: master.Call_GET_MASTER.Enum()}, c.encoding)
	if err != nil {
		return nil, err
	}
	r.timeout = c.options.Timeout
	response, err := c.callMaster(ctx, to, r)
	return response.GetGetMaster().GetMasterInfo(), err
}

// URL returns the leader's, such as http://m1:5050.
func (l *Leader) URL() string { return l.master.String() }

// Info returns what the leader says of itself.
func (l *Leader) Info() *pb.MasterInfo { return proto.CloneOf(l.info) }

// Get returns the body of one of the older endpoints, such as "/state" or "/quota".
func (l *Leader) Get(ctx context.Context, path string) ([]byte, error) {
	if err := l.client.usable(); err != nil {
		return nil, err
	}
	if !strings.HasPrefix(path, "/") {
		return nil, permanentf("get %.80q: the path has to begin with a slash", path)
	}
	r := &request{name: "GET " + path, path: path, timeout: l.client.options.OperatorTimeout}
	body, _, err := l.client.fetch(ctx, l.master, r)
	return body, l.note(err)
}

// Call is [Client.Call] for a call that only reads.
func (l *Leader) Call(ctx context.Context, call *master.Call) (*master.Response, error) {
	if err := l.client.usable(); err != nil {
		return nil, err
	}
	r, err := l.readingRequest(call, l.client.encoding)
	if err != nil {
		return nil, err
	}
	response, err := l.client.callMaster(ctx, l.master, r)
	return response, l.note(err)
}

// CallJSON is [Leader.Call], but returns the response as the master wrote it in JSON.
func (l *Leader) CallJSON(ctx context.Context, call *master.Call) ([]byte, error) {
	if err := l.client.usable(); err != nil {
		return nil, err
	}
	r, err := l.readingRequest(call, jsonEncoding)
	if err != nil {
		return nil, err
	}
	body, _, err := l.client.fetch(ctx, l.master, r)
	return body, l.note(err)
}

func (l *Leader) readingRequest(call *master.Call, e encoding) (*request, error) {
	r, err := l.client.operatorRequest(call, e)
	if err == nil && r.isChange {
		return nil, permanentf("%s changes the cluster, and Read may repeat what it does; use Client.Call", r.name)
	}
	return r, err
}

// note returns err, and remembers it if it puts the leader in doubt. The caller may
// pass over an error, and what it has read must not count then.
func (l *Leader) note(err error) error {
	var moved *redirect
	switch {
	case errors.As(err, &moved):
		// Its target may be a page, and not a master, so the search is not to follow it.
		lost := errors.New(moved.Error())
		l.lost.Store(&lost)
	case err != nil && !isAnswer(err) && !errors.Is(err, ErrBadReply):
		l.lost.Store(&err)
	}
	return err
}
