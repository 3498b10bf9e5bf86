package zookeeper

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"sync/atomic"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/allot/allot/client"
)

// A session is one session of ZooKeeper's, over however many connections. The library
// would go on in a new one after an expiry, but this ends then.
type session struct {
	*zk.Conn
	// life is done once the session is over or may be, and its cause says why.
	life context.Context
	end  context.CancelCauseFunc
	// closed is closed once the connection is.
	closed  chan struct{}
	timeout time.Duration
	// dialError is the outcome of the latest try to connect, which the library only logs.
	dialError atomic.Pointer[error]
}

// openSession returns once a server has answered. If ctx ends later, the session lasts.
func openSession(ctx context.Context, at *location) (*session, error) {
	s := &session{closed: make(chan struct{}), timeout: at.options.SessionTimeout}
	s.life, s.end = context.WithCancelCause(context.Background())
	defer context.AfterFunc(ctx, func() { s.end(context.Cause(ctx)) })()

	// Only a server can say that a session has expired, so a process that is cut off
	// has to work that out for itself, and a little sooner than the servers do.
	patience := s.timeout * 9 / 10
	silence := time.AfterFunc(patience, func() { s.end(fmt.Errorf("no server has answered for %v", patience)) })
	dial := func(network, address string, timeout time.Duration) (net.Conn, error) {
		connection, err := (&net.Dialer{Timeout: max(timeout, s.timeout/3)}).DialContext(s.life, network, address)
		s.dialError.Store(&err)
		if err != nil {
			return nil, err
		}
		return &heardConn{Conn: connection, heard: func() { silence.Reset(patience) }}, nil
	}
	noteExpiry := func(event zk.Event) {
		if event.State == zk.StateExpired {
			s.end(zk.ErrSessionExpired)
		}
	}

	var err error
	s.Conn, _, err = zk.Connect(at.servers, s.timeout, zk.WithDialer(dial), zk.WithEventCallback(noteExpiry),
		zk.WithHostProvider(&serverList{}), zk.WithLogger(debugLog{at.options.Logger}), zk.WithLogInfo(false))
	if err != nil {
		s.end(err)
		return nil, err
	}
	// Closing the connection is what ends the requests that wait on it.
	context.AfterFunc(s.life, func() {
		s.Close()
		silence.Stop()
		close(s.closed)
	})

	if at.options.User == "" {
		_, _, err = s.Exists("/")
	} else {
		err = s.AddAuth("digest", []byte(at.options.User+":"+at.options.Password))
	}
	if err != nil {
		err = s.explain(err)
		s.end(err)
		return nil, err
	}
	return s, nil
}

// close ends the session, and waits a moment for a server to take note.
func (s *session) close() {
	s.end(zk.ErrClosing)
	<-s.closed
}

// explain gives the cause behind one of the library's errors.
func (s *session) explain(err error) error {
	switch {
	case errors.Is(err, zk.ErrNoAuth):
		return fmt.Errorf("%w: a node's access list wants another user or password", client.ErrForbidden)
	case errors.Is(err, zk.ErrAuthFailed):
		return fmt.Errorf("%w: the server refuses digest authentication", client.ErrUnauthenticated)
	case isOutage(err) && s.life.Err() != nil:
		return &outage{context.Cause(s.life)}
	}
	if last := s.dialError.Load(); errors.Is(err, zk.ErrNoServer) && last != nil && *last != nil {
		return &outage{fmt.Errorf("no server can be reached: %w", *last)}
	}
	return err
}

// An outage is why a session ended, or has no connection.
type outage struct{ error }

func (o *outage) Unwrap() error { return o.error }

// isOutage reports whether a request failed for want of a connection or a session,
// and not by the server's word on it.
func isOutage(err error) bool {
	for _, known := range []error{zk.ErrConnectionClosed, zk.ErrNoServer, zk.ErrClosing, zk.ErrSessionExpired, zk.ErrSessionMoved} {
		if errors.Is(err, known) {
			return true
		}
	}
	return errors.As(err, new(*outage)) || errors.As(err, new(*net.OpError))
}

// maxTries keeps a request that makes the server hang up from being sent for ever.
const maxTries = 10

// persist repeats a request across lost connections, while the session lasts.
func (s *session) persist(request func(isRepeat bool) error) error {
	for try := 0; ; try++ {
		err := request(try > 0)
		isUnsent := errors.Is(err, zk.ErrNoServer)
		if !isOutage(err) || try >= maxTries && !isUnsent || !pause(s.life, 50*time.Millisecond) {
			return s.explain(err)
		}
	}
}

// pause waits for about so long, and reports whether ctx has lasted.
func pause(ctx context.Context, about time.Duration) bool {
	select {
	case <-time.After(about/2 + rand.N(about)):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// A heardConn tells of each sign of life from a server.
type heardConn struct {
	net.Conn
	heard func()
}

func (c *heardConn) Read(b []byte) (int, error) {
	n, err := c.Conn.Read(b)
	if n > 0 {
		c.heard()
	}
	return n, err
}

// A serverList hands out servers by name. The library's own looks them up only once,
// and gives up if any one has no address.
type serverList struct {
	servers []string
	next    int
	// failed counts the servers that were tried since the last success or pause.
	failed int
}

func (l *serverList) Init(servers []string) error {
	l.servers = servers
	return nil
}

func (l *serverList) Len() int { return len(l.servers) }

func (l *serverList) Next() (server string, haveAllFailed bool) {
	haveAllFailed = l.failed == len(l.servers)
	if haveAllFailed {
		l.failed = 0
	}
	l.failed++
	l.next = (l.next + 1) % len(l.servers)
	return l.servers[l.next], haveAllFailed
}

func (l *serverList) Connected() { l.failed = 0 }

// A debugLog takes the library's messages, which it would otherwise print.
type debugLog struct{ logger *slog.Logger }

func (l debugLog) Printf(format string, args ...any) {
	l.logger.Debug("ZooKeeper", "message", fmt.Sprintf(format, args...))
}
