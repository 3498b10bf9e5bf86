package masterhttp

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/allot/allot/sdk/v1/mastertest"
)

// Options configures a [Handler]. A limit that is zero has its default.
type Options struct {
	// MaxRequestBytes is the size past which a request gets 413. The default is 16 MiB.
	MaxRequestBytes int64
	// MaxBacklogBytes is how much may wait for a client that is slow to read, as
	// measured in protobuf. Past it, the client is disconnected. The default is 64 MiB.
	MaxBacklogBytes int
	// Timeout is the time that a client has to send a request's body, or to take
	// each piece of a reply. The default is 30 seconds.
	Timeout time.Duration
	// OnError, if not nil, is told of each request that is refused before it reaches
	// the master, and of each client that the handler disconnects. It may be called
	// from several goroutines at once, and must not call the handler. For the rest,
	// see [mastertest.Options].OnRefusal.
	OnError func(error)
}

// A Handler serves one master. It is safe for concurrent use. The master's clock
// stands still unless [Handler.Run] or [Handler.Do] moves it. The zero value serves a
// master that has no agents.
type Handler struct {
	setUp   sync.Once
	options Options

	// mutex guards all that follows, and every client's backlog. It is never held
	// while reading from a client or writing to one.
	mutex   sync.Mutex
	master  *mastertest.Master
	clients []*client
	closed  bool
}

// NewHandler returns a handler for master, which from then on must be used only
// within [Handler.Do]. A nil master or a negative limit is an error.
func NewHandler(master *mastertest.Master, options Options) (*Handler, error) {
	if master == nil {
		return nil, errors.New("new handler: the master is nil")
	}
	if options.MaxRequestBytes < 0 || options.MaxBacklogBytes < 0 || options.Timeout < 0 {
		return nil, errors.New("new handler: a limit is negative")
	}
	return &Handler{options: options, master: master}, nil
}

func (h *Handler) fillDefaults() {
	h.options.MaxRequestBytes = cmp.Or(h.options.MaxRequestBytes, 16<<20)
	h.options.MaxBacklogBytes = cmp.Or(h.options.MaxBacklogBytes, 64<<20)
	h.options.Timeout = cmp.Or(h.options.Timeout, 30*time.Second)
	if h.master == nil {
		h.master = &mastertest.Master{}
	}
}

// Do runs use while nothing else uses the master, and then sends the events that
// it caused. That is how a test plays the cluster or moves the clock.
func (h *Handler) Do(use func(*mastertest.Master)) {
	h.setUp.Do(h.fillDefaults)
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if use != nil {
		use(h.master)
	}
	for _, c := range h.clients {
		c.collect(h.options.MaxBacklogBytes)
	}
}

// tick is how far the master's clock may lag behind real time in [Handler.Run].
const tick = 20 * time.Millisecond

// Run moves the master's clock along with real time, until ctx is done.
func (h *Handler) Run(ctx context.Context) {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	last := time.Now()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			now := time.Now()
			h.Do(func(master *mastertest.Master) { master.Advance(now.Sub(last)) })
			last = now
		}
	}
}

// Close ends every stream, and has later requests get 503. Call it before closing
// a server that waits for its requests to end, as [net/http/httptest.Server] does.
func (h *Handler) Close() {
	h.Do(func(*mastertest.Master) {
		h.closed = true
		for _, c := range h.clients {
			c.stream.Close()
		}
	})
}

var errClosed = &requestError{http.StatusServiceUnavailable, errors.New("the master has stopped")}

// use is Do for a request, which fails once the handler is closed.
func (h *Handler) use(serve func(*mastertest.Master) error) error {
	var err error = errClosed
	h.Do(func(master *mastertest.Master) {
		if !h.closed {
			err = serve(master)
		}
	})
	return err
}

func (h *Handler) report(err error) {
	if h.options.OnError != nil {
		h.options.OnError(err)
	}
}
