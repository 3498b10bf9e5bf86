package masterhttp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/sdk/v1/mastertest"
)

// Path is where a master serves the scheduler API. A [Handler] answers on whatever
// path it is given.
const Path = "/api/v1/scheduler"

const streamIDHeader = "Mesos-Stream-Id"

// Options configures a [Handler]. A limit that is zero has its default.
type Options struct {
	// MaxRequestBytes is the size past which a request gets 413. The default is 16 MiB.
	MaxRequestBytes int64
	// MaxBacklogBytes is how much may wait for a client that is slow to read, as
	// measured in protobuf. Past it, the client is disconnected. The default is 64 MiB.
	MaxBacklogBytes int
	// Timeout is the time that a client has to send a request's body, or to take
	// each piece of its stream. The default is 30 seconds.
	Timeout time.Duration
	// OnError, if not nil, is told of each request that is refused before it reaches
	// the master, and of each client that the handler disconnects. It may be called
	// from several goroutines at once, and must not call the handler. For the rest,
	// see [mastertest.Options].OnRefusal.
	OnError func(error)
}

// A Handler serves one master. It is safe for concurrent use. The master's clock
// stands still unless [Handler.Run] or [Handler.Do] moves it.
type Handler struct {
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
	options.MaxRequestBytes = cmp.Or(options.MaxRequestBytes, 16<<20)
	options.MaxBacklogBytes = cmp.Or(options.MaxBacklogBytes, 64<<20)
	options.Timeout = cmp.Or(options.Timeout, 30*time.Second)
	return &Handler{options: options, master: master}, nil
}

// Do runs use while nothing else uses the master, and then sends the events that
// it caused. That is how a test plays the cluster or moves the clock.
func (h *Handler) Do(use func(*mastertest.Master)) {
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

// ServeHTTP answers one call, with the status that Mesos gives. For a SUBSCRIBE it
// returns only when the stream has ended.
func (h *Handler) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	call, err := h.readCall(w, request)
	switch {
	case err != nil:
	case call.GetType() == pb.Call_SUBSCRIBE:
		err = h.serveSubscribe(w, request, call)
	default:
		err = h.serveCall(w, request, call)
	}

	var refusal mastertest.Refusal
	var badRequest *requestError
	switch {
	case errors.As(err, &refusal):
		writeError(w, refusal.Status, refusal.Err)
	case errors.As(err, &badRequest):
		h.report(fmt.Errorf("%d %s: %w", badRequest.status, http.StatusText(badRequest.status), badRequest.err))
		writeError(w, badRequest.status, badRequest.err)
	}
}

func (h *Handler) serveCall(w http.ResponseWriter, request *http.Request, call *pb.Call) error {
	var err error = errClosed
	h.Do(func(master *mastertest.Master) {
		if !h.closed {
			err = master.Call(request.Header.Get(streamIDHeader), call)
		}
	})
	if err != nil {
		return err
	}
	if call.GetType() == pb.Call_UPDATE_FRAMEWORK {
		w.WriteHeader(http.StatusOK)
	} else {
		w.WriteHeader(http.StatusAccepted)
	}
	return nil
}

func (h *Handler) report(err error) {
	if h.options.OnError != nil {
		h.options.OnError(err)
	}
}

// writeError sends plain text, which a browser is told not to take for anything else.
func writeError(w http.ResponseWriter, status int, err error) {
	if status == http.StatusMethodNotAllowed {
		w.Header().Set("Allow", http.MethodPost)
	}
	http.Error(w, err.Error(), status)
}
