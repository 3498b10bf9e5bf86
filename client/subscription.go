package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/wire/mastererror"
)

// A Subscription is one connection of a framework to the leading master: a stream of
// events, and the right to send calls. It is safe for concurrent use. Once it has
// ended it stays so, and the framework subscribes again, with its id.
type Subscription struct {
	stream      *stream[*pb.Event]
	frameworkID *pb.FrameworkID
	// calls is nil if they go through the HTTP client.
	calls *pipeline
}

// Subscribe sends a SUBSCRIBE call to the leader, and returns once the master has
// answered it with SUBSCRIBED. The subscription lasts no longer than ctx. An older
// one that this client has for the same framework is closed first.
//
// If the master answers with an ERROR event, the error is a [*FrameworkError].
func (c *Client) Subscribe(ctx context.Context, call *pb.Call) (*Subscription, error) {
	if err := c.usable(); err != nil {
		return nil, err
	}
	if call.GetType() != pb.Call_SUBSCRIBE {
		return nil, permanentf("subscribe: the call's type is %v, and not SUBSCRIBE", call.GetType())
	}
	id := call.GetSubscribe().GetFrameworkInfo().GetId()
	r, err := newRequest("SUBSCRIBE", schedulerPath, c.encoding, withFrameworkID(call, id), c.options.Timeout)
	if err != nil {
		return nil, err
	}
	r.isStream = true
	// The master would end the old stream with an ERROR that reads like a takeover.
	c.replaceSubscription(id.GetValue(), nil)

	s := &Subscription{}
	err = c.search(ctx, func(master endpoint) error { return s.open(ctx, c, master, r) })
	if err != nil {
		return nil, err
	}
	c.replaceSubscription(s.FrameworkID(), s)
	return s, nil
}

func (s *Subscription) open(ctx context.Context, c *Client, master endpoint, r *request) error {
	opened, subscribed, err := openStream(ctx, c, master, r, dialect[*pb.Event]{
		decode: decodeEvent,
		heartbeatSeconds: func(event *pb.Event) (float64, bool) {
			return event.GetSubscribed().GetHeartbeatIntervalSeconds(), event.GetType() == pb.Event_SUBSCRIBED
		},
		failure: func(event *pb.Event) error {
			if event.GetType() != pb.Event_ERROR {
				return nil
			}
			return permanentf("%s: %w", master, mastererror.Parse(c.identity.redact(event.GetError().GetMessage())))
		},
	})
	if err != nil {
		return err
	}
	id := subscribed.GetSubscribed().GetFrameworkId().GetValue()
	if id == "" || opened.id == "" {
		opened.release(ErrClosed)
		return c.badReply(master, r, fmt.Errorf("it lacks the framework's id or the %s header", streamIDHeader))
	}
	s.stream = opened
	s.frameworkID = &pb.FrameworkID{Value: &id}
	s.calls = newPipeline(ctx, c, master, opened.id)
	if s.calls != nil {
		context.AfterFunc(opened.life, s.calls.close)
	}
	opened.start(subscribed)
	return nil
}

func decodeEvent(e encoding, record []byte) (*pb.Event, error) {
	if e == protobufEncoding {
		if event := quickUpdate(record); event != nil {
			return event, nil
		}
	}
	event := &pb.Event{}
	return event, e.decode(record, event)
}

// replaceSubscription closes a framework's subscription, and notes the next one if
// that is not nil.
func (c *Client) replaceSubscription(frameworkID string, next *Subscription) {
	c.mutex.Lock()
	old := c.subscriptions[frameworkID]
	delete(c.subscriptions, frameworkID)
	if next != nil {
		c.subscriptions[frameworkID] = next
	}
	c.mutex.Unlock()
	if old != nil {
		old.stream.close()
	}
}

// withFrameworkID returns call or, if that lacks the id, a copy that has it.
func withFrameworkID(call *pb.Call, id *pb.FrameworkID) *pb.Call {
	if call.FrameworkId != nil || id == nil {
		return call
	}
	complete := proto.CloneOf(call)
	complete.FrameworkId = id
	return complete
}

// Events returns the master's events in order, beginning with SUBSCRIBED. An event
// that only a newer master knows has a type with no name here, or UNKNOWN.
//
// The channel is closed when the subscription ends, and [Subscription.Err] then says
// why. An ERROR event is not sent on it, but becomes that error.
func (s *Subscription) Events() <-chan *pb.Event { return s.stream.channel() }

// Err returns nil while the subscription lasts, and then why it ended:
//
//   - [ErrDisconnected] if the connection broke, five heartbeats were missed, the
//     leader changed or a call failed. Subscribe again, unless [IsPermanent] says no.
//   - a [*FrameworkError] for an ERROR event, which is permanent.
//   - [ErrClosed], or the cause of the end of the context given to [Client.Subscribe].
func (s *Subscription) Err() error { return s.stream.outcome() }

// FrameworkID returns the id that the master has given or confirmed.
func (s *Subscription) FrameworkID() string { return s.frameworkID.GetValue() }

// Master returns the URL of the leader that the subscription is to.
func (s *Subscription) Master() string { return s.stream.url() }

// Close ends the subscription, and drops the events that have not been taken. The
// framework's tasks run on, for as long as its failover timeout.
func (s *Subscription) Close() {
	if s.stream == nil {
		return
	}
	s.stream.close()
	c := s.stream.client
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.subscriptions[s.FrameworkID()] == s {
		delete(c.subscriptions, s.FrameworkID())
	}
}

// Send has the master take calls in order. It is much faster to give it many at once
// than one at a time. A call that has no framework_id is sent with the subscription's.
// If one cannot be encoded, none is sent.
//
// Any other failure ends the subscription. Some of the later acknowledgements, declines,
// kills and reconciliations may have been sent, but no other call. Do not send the failed
// one again, since it may have arrived: subscribe again, which frees the offers, and
// reconcile.
func (s *Subscription) Send(ctx context.Context, calls ...*pb.Call) error {
	if err := s.Err(); err != nil {
		return err
	}
	requests := make([]*request, len(calls))
	for i, call := range calls {
		r, err := s.newRequest(call)
		if err != nil {
			return err
		}
		requests[i] = r
	}
	for sent := 0; sent < len(requests); {
		if err := s.Err(); err != nil {
			return err
		}
		succeeded, err := s.send(ctx, requests[sent:])
		sent += succeeded
		if err != nil {
			return s.fail(calls[sent], markUncertain(err))
		}
	}
	return nil
}

func (s *Subscription) newRequest(call *pb.Call) (*request, error) {
	if call == nil || call.Type == nil || call.GetType() == pb.Call_SUBSCRIBE {
		return nil, permanentf("send: a call needs a type, which cannot be SUBSCRIBE")
	}
	c := s.stream.client
	r, err := newRequest(call.GetType().String(), schedulerPath, c.encoding, withFrameworkID(call, s.frameworkID), c.options.Timeout)
	if err != nil {
		return nil, err
	}
	r.streamID = s.stream.id
	r.isChange = !slices.Contains(repeatableCalls, call.GetType())
	return r, nil
}

// repeatableCalls come in great numbers, and do no harm if they arrive twice.
var repeatableCalls = []pb.Call_Type{
	pb.Call_ACKNOWLEDGE, pb.Call_ACKNOWLEDGE_OPERATION_STATUS, pb.Call_DECLINE, pb.Call_KILL, pb.Call_RECONCILE,
}

// send is [pipeline.send], with or without a pipeline.
func (s *Subscription) send(ctx context.Context, requests []*request) (succeeded int, err error) {
	if s.calls != nil {
		return s.calls.send(ctx, requests)
	}
	ctx, cancel := requests[0].bound(ctx)
	defer cancel()
	reply, err := s.stream.client.open(ctx, s.stream.master, requests[0])
	if err != nil {
		return 0, err
	}
	readProse(reply)
	return 1, nil
}

// errorPatience is how long a refused call waits for the ERROR that explains it.
const errorPatience = time.Second

// fail ends the subscription after a call has failed, and returns the error for that call.
func (s *Subscription) fail(call *pb.Call, cause error) error {
	var refusal *StatusError
	if errors.As(cause, &refusal) && (refusal.Status == http.StatusBadRequest || refusal.Status == http.StatusForbidden) {
		// Only a change of the framework is checked against the access lists at once.
		refusal.isStale = call.GetType() != pb.Call_UPDATE_FRAMEWORK
		// After a takeover the refusal can outrun the ERROR. To subscribe again without
		// having seen that would take the framework back, and the two would never stop.
		s.stream.awaitError(errorPatience)
	} else {
		s.stream.client.masters.noteFailure(s.stream.master)
	}

	failure := &verdict{fmt.Errorf("%w: %w", ErrDisconnected, cause), errors.Is(cause, ErrUnauthenticated)}
	s.stream.end(failure)
	if IsPermanent(s.Err()) {
		return s.Err()
	}
	return failure
}
