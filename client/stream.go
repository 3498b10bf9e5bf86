package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/allot/allot/internal/wire/recordio"
)

const (
	// missedHeartbeats is how many may fail to come before a stream counts as dead.
	// A frozen leader keeps its streams open.
	missedHeartbeats = 5
	// defaultHeartbeat is Mesos's own interval, for a master that names none.
	defaultHeartbeat = 15 * time.Second
	// waitingEvents is how many are read ahead of the caller. Past that, the rest wait
	// in the network and in the master.
	waitingEvents = 4096
)

// A dialect is what sets the scheduler's events apart from the operator's.
type dialect[E proto.Message] struct {
	decode func(e encoding, record []byte) (E, error)
	// heartbeatSeconds returns what a SUBSCRIBED says, and false for any other event.
	heartbeatSeconds func(E) (float64, bool)
	// failure returns the error of an event that ends the stream, and otherwise nil.
	failure func(E) error
}

// A stream reads a master's events into a channel.
type stream[E proto.Message] struct {
	client  *Client
	master  endpoint
	request *request
	dialect dialect[E]
	id      string

	// life is done once the stream has to end, and its cause says why.
	life context.Context
	stop context.CancelCauseFunc

	body     io.Closer
	records  *recordio.Reader
	encoding encoding
	// silence is how long the master may send no event.
	silence time.Duration

	events chan E
	// discard is closed when events are no longer wanted, but an ERROR still is.
	discard      chan struct{}
	isDiscarding atomic.Bool
	// done is closed after err is set, and before events is closed.
	done chan struct{}
	err  error
}

// openStream returns a stream and its SUBSCRIBED, or the outcome of an [attempt].
// Nothing more is read before start.
func openStream[E proto.Message](ctx context.Context, c *Client, to endpoint, r *request, d dialect[E]) (*stream[E], E, error) {
	s := &stream[E]{client: c, master: to, request: r, dialect: d}
	s.life, s.stop = context.WithCancelCause(ctx)
	waiting := time.AfterFunc(r.timeout, func() { s.stop(fmt.Errorf("no SUBSCRIBED in %v", r.timeout)) })
	defer waiting.Stop()

	subscribed, err := s.connect()
	if err != nil {
		s.release(err)
		return nil, subscribed, err
	}
	return s, subscribed, nil
}

func (s *stream[E]) connect() (subscribed E, err error) {
	c := s.client
	reply, err := c.open(s.life, s.master, s.request)
	if err != nil {
		return subscribed, stopAtAnswer(err)
	}
	s.body = reply.Body
	s.id = reply.Header.Get(streamIDHeader)
	s.records = recordio.NewReader(reply.Body, c.options.MaxReplyBytes)
	s.encoding, err = encodingOf(reply.Header.Get("Content-Type"))
	if err != nil {
		return subscribed, c.badReply(s.master, s.request, err)
	}

	// A heartbeat, or an event that a newer master has added, may come first.
	for {
		event, err := s.next()
		if err != nil {
			return subscribed, err
		}
		if err := s.dialect.failure(event); err != nil {
			return subscribed, &answer{err}
		}
		if seconds, isSubscribed := s.dialect.heartbeatSeconds(event); isSubscribed {
			s.silence = missedHeartbeats * heartbeatInterval(seconds)
			return event, nil
		}
	}
}

func heartbeatInterval(seconds float64) time.Duration {
	if seconds > 0 {
		return time.Duration(min(seconds, time.Hour.Seconds()) * float64(time.Second))
	}
	return defaultHeartbeat
}

var errEnded = errors.New("the master has ended it")

func (s *stream[E]) next() (event E, err error) {
	record, err := s.records.Next()
	switch {
	case errors.Is(err, recordio.ErrMalformed) || errors.Is(err, recordio.ErrTooLarge):
		return event, s.client.badReply(s.master, s.request, err)
	case errors.Is(err, io.EOF):
		return event, s.client.networkError(s.life, s.master, s.request, errEnded)
	case err != nil:
		return event, s.client.networkError(s.life, s.master, s.request, err)
	}
	event, err = s.dialect.decode(s.encoding, record)
	if err != nil {
		return event, s.client.badReply(s.master, s.request, fmt.Errorf("an event: %w", err))
	}
	return event, nil
}

func (s *stream[E]) release(cause error) {
	s.stop(cause)
	if s.body != nil {
		_ = s.body.Close()
	}
}

// start delivers subscribed and then the other events, until the stream ends.
func (s *stream[E]) start(subscribed E) {
	// From here on an error is about the stream, and not about the call that opened it.
	s.request = &request{name: "the stream"}
	s.events = make(chan E, waitingEvents)
	s.discard = make(chan struct{})
	s.done = make(chan struct{})
	s.events <- subscribed
	if s.client.masters.finder != nil {
		go s.followFinder(s.client.masters.first())
	}
	forget := context.AfterFunc(s.client.life, s.close)
	go func() {
		s.err = s.deliver()
		s.release(s.err)
		forget()
		close(s.done)
		close(s.events)
	}()
}

func (s *stream[E]) deliver() error {
	// The watchdog runs only while the master is waited for, so a caller who is slow
	// to take events does not make it look dead. Nobody waits for a record that has come.
	watchdog := time.AfterFunc(s.silence, func() {
		s.abandon(fmt.Errorf("%s has missed %d heartbeats, in %v", s.master, missedHeartbeats, s.silence))
	})
	defer watchdog.Stop()
	for {
		event, err := s.next()
		if err != nil {
			s.abandon(err)
			return context.Cause(s.life)
		}
		if err := s.dialect.failure(event); err != nil {
			return err
		}
		select {
		case s.events <- event:
			if s.records.HasNext() {
				continue
			}
		default:
			watchdog.Stop()
			select {
			case s.events <- event:
			case <-s.discard:
			case <-s.life.Done():
				return context.Cause(s.life)
			}
		}
		watchdog.Reset(s.silence)
	}
}

// abandon ends a stream whose master has failed, unless it has ended already.
func (s *stream[E]) abandon(cause error) {
	if s.life.Err() == nil {
		s.client.masters.noteFailure(s.master)
		s.stop(temporaryf("%w: %w", ErrDisconnected, cause))
	}
}

// followFinder ends the stream when the finder names another leader than it did.
// That notices a frozen leader long before its heartbeats would.
func (s *stream[E]) followFinder(known endpoint) {
	for {
		leader, changed, err := s.client.masters.refresh(s.life)
		if err == nil && leader != known && leader != s.master {
			s.abandon(fmt.Errorf("%s leads now, in place of %s", leader, s.master))
			return
		}
		var retry <-chan time.Time
		if err == nil {
			known = leader
		} else {
			retry = time.After(longestPause)
		}
		select {
		case <-changed:
		case <-retry:
		case <-s.life.Done():
			return
		}
	}
}

// awaitError gives the master a moment to end the stream with an ERROR that is on its way.
func (s *stream[E]) awaitError(patience time.Duration) {
	if s.isDiscarding.CompareAndSwap(false, true) {
		close(s.discard)
	}
	select {
	case <-s.done:
	case <-time.After(patience):
	}
}

// end stops the stream, and drops the events that nobody has taken yet.
func (s *stream[E]) end(cause error) {
	s.stop(cause)
	for range s.events { // Taking them is what drops them.
	}
}

// These methods also serve a nil stream, which counts as closed.

func (s *stream[E]) close() {
	if s != nil {
		s.end(ErrClosed)
	}
}

func (s *stream[E]) channel() <-chan E {
	if s == nil {
		none := make(chan E)
		close(none)
		return none
	}
	return s.events
}

func (s *stream[E]) outcome() error {
	if s == nil {
		return ErrClosed
	}
	select {
	case <-s.done:
		return s.err
	default:
		return nil
	}
}

func (s *stream[E]) url() string {
	if s == nil {
		return ""
	}
	return s.master.String()
}
