package client

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/allot/allot/gen/v1/master"
)

// Call sends a call of the operator API to the leader, and returns its response,
// which is empty for most calls that change something.
//
// A call that only reads is repeated until a leader answers it. A change is sent
// again only if it surely was not acted on. If it may have been, the error wraps
// [ErrUncertain]: read the state to learn more.
//
// A master leaves out in silence what the principal may not see. To read several
// things from the same leader, use [Client.Read].
func (c *Client) Call(ctx context.Context, call *master.Call) (*master.Response, error) {
	if err := c.usable(); err != nil {
		return nil, err
	}
	r, err := c.operatorRequest(call, c.encoding)
	if err != nil {
		return nil, err
	}
	if err := c.chooseMaster(ctx); err != nil {
		return nil, err
	}
	var response *master.Response
	err = c.search(ctx, func(to endpoint) (err error) {
		response, err = c.callMaster(ctx, to, r)
		if err != nil && r.isChange {
			err = markUncertain(err)
		}
		if isAnswer(err) || errors.Is(err, ErrUncertain) {
			return &answer{err}
		}
		return err
	})
	return response, err
}

// chooseMaster finds the leader among several masters with a small question, so that
// one which is frozen costs the short timeout, and is never sent a change.
func (c *Client) chooseMaster(ctx context.Context) error {
	if !c.masters.mustChoose() {
		return nil
	}
	return c.search(ctx, func(to endpoint) error {
		_, err := c.identify(ctx, to)
		return stopAtAnswer(err)
	})
}

func (c *Client) operatorRequest(call *master.Call, e encoding) (*request, error) {
	if call == nil || call.Type == nil {
		return nil, permanentf("an operator's call needs a type")
	}
	if call.GetType() == master.Call_SUBSCRIBE {
		return nil, permanentf("SUBSCRIBE opens a stream; use Watch")
	}
	name := call.GetType().String()
	r, err := newRequest(name, operatorPath, e, call, c.options.OperatorTimeout)
	if err != nil {
		return nil, err
	}
	r.isChange = !strings.HasPrefix(name, "GET_") && !strings.HasPrefix(name, "LIST_") && !strings.HasPrefix(name, "READ_")
	return r, nil
}

func (c *Client) callMaster(ctx context.Context, to endpoint, r *request) (*master.Response, error) {
	body, contentType, err := c.fetch(ctx, to, r)
	if err != nil {
		return nil, err
	}
	response := &master.Response{}
	if r.isChange && len(body) == 0 {
		return response, nil
	}
	e, err := encodingOf(contentType)
	if err != nil {
		return nil, c.badReply(to, r, err)
	}
	if err := e.decode(body, response); err != nil {
		return nil, c.badReply(to, r, err)
	}
	// An empty reply must not pass for an empty cluster.
	if !r.isChange && response.GetType().String() != r.name {
		return nil, c.badReply(to, r, fmt.Errorf("its type is %v", response.GetType()))
	}
	return response, nil
}

// A Watch is a stream of the operator API's events. It is safe for concurrent use.
//
// A master sends no AGENT_REMOVED for an agent that becomes unreachable or is marked
// gone. To learn of those, ask for GET_AGENTS now and then.
type Watch struct{ stream *stream[*master.Event] }

// Watch subscribes to the leader's events, and returns once SUBSCRIBED has come with
// the state of the cluster. The stream lasts no longer than ctx. Its events do not
// tell of every agent that is lost: see [Watch].
func (c *Client) Watch(ctx context.Context) (*Watch, error) {
	if err := c.usable(); err != nil {
		return nil, err
	}
	call := &master.Call{Type: master.Call_SUBSCRIBE.Enum()}
	r, err := newRequest("SUBSCRIBE", operatorPath, c.encoding, call, c.options.OperatorTimeout)
	if err != nil {
		return nil, err
	}
	r.isStream = true
	if err := c.chooseMaster(ctx); err != nil {
		return nil, err
	}

	var watch *Watch
	err = c.search(ctx, func(to endpoint) error {
		opened, subscribed, err := openStream(ctx, c, to, r, operatorDialect)
		if err != nil {
			return err
		}
		opened.start(subscribed)
		watch = &Watch{opened}
		return nil
	})
	return watch, err
}

var operatorDialect = dialect[*master.Event]{
	decode: func(e encoding, record []byte) (*master.Event, error) {
		event := &master.Event{}
		return event, e.decode(record, event)
	},
	heartbeatSeconds: func(event *master.Event) (float64, bool) {
		return event.GetSubscribed().GetHeartbeatIntervalSeconds(), event.GetType() == master.Event_SUBSCRIBED
	},
	failure: func(*master.Event) error { return nil },
}

// Events returns the master's events in order, beginning with SUBSCRIBED. The channel
// is closed when the stream ends, and [Watch.Err] then says why.
func (w *Watch) Events() <-chan *master.Event { return w.stream.channel() }

// Err returns nil while the stream lasts. After [ErrDisconnected], watch again, and
// start over from the state in the new SUBSCRIBED.
func (w *Watch) Err() error { return w.stream.outcome() }

// Master returns the URL of the leader that the stream comes from.
func (w *Watch) Master() string { return w.stream.url() }

// Close ends the stream, and drops the events that have not been taken.
func (w *Watch) Close() { w.stream.close() }
