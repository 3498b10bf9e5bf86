package masterhttp

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/wire/recordio"
	"github.com/allot/allot/sdk/v1/mastertest"
)

// A client is a framework's open request for its events. The handler moves events
// into its backlog, and its own goroutine writes them, so that a client which stops
// reading holds up nobody else.
type client struct {
	stream *mastertest.Stream
	// wake has a value when there may be something to write.
	wake chan struct{}

	backlog      []*pb.Event
	backlogBytes int
	// dropped says that the backlog grew past its limit, and interrupt then ends any
	// write that waits for the client.
	dropped   bool
	interrupt func()
}

func (h *Handler) serveSubscribe(w http.ResponseWriter, request *http.Request, call *pb.Call) error {
	encoding, err := replyEncoding(request)
	if err != nil {
		return err
	}
	if len(request.Header.Values(streamIDHeader)) > 0 {
		return refusef(http.StatusBadRequest, "a SUBSCRIBE opens a new stream, so it takes no %s header", streamIDHeader)
	}
	c, err := h.connect(call, http.NewResponseController(w))
	if err != nil {
		return err
	}

	w.Header().Set("Content-Type", string(encoding))
	w.Header().Set(streamIDHeader, c.stream.ID())
	w.WriteHeader(http.StatusOK)
	err = h.writeStream(request.Context(), w, c, encoding)
	// From here on nothing else touches the client.
	h.disconnect(c)
	if c.dropped {
		err = fmt.Errorf("it left more than %d bytes of events unread", h.options.MaxBacklogBytes)
	}
	if err != nil {
		h.report(fmt.Errorf("disconnected framework %.80q: %w", c.stream.FrameworkID(), err))
		return nil
	}
	// The server has yet to write the end of the stream.
	h.allowTimeToWrite(w)
	return nil
}

func (h *Handler) connect(call *pb.Call, connection *http.ResponseController) (*client, error) {
	c := &client{
		wake:      make(chan struct{}, 1),
		interrupt: func() { _ = connection.SetWriteDeadline(time.Now()) },
	}
	err := h.use(func(master *mastertest.Master) (err error) {
		c.stream, err = master.Connect(call)
		if err == nil {
			h.clients = append(h.clients, c)
		}
		return err
	})
	return c, err
}

func (h *Handler) disconnect(c *client) {
	h.Do(func(*mastertest.Master) {
		c.stream.Close()
		h.clients = slices.DeleteFunc(h.clients, func(other *client) bool { return other == c })
	})
}

// collect takes the stream's new events. The limit applies to what was waiting
// already, so that one large batch reaches a client that keeps up.
func (c *client) collect(limit int) {
	events := c.stream.Events()
	if len(events) > 0 && c.backlogBytes > limit {
		c.dropped = true
		c.backlog = nil
		c.stream.Close()
		c.interrupt()
	} else {
		c.backlog = append(c.backlog, events...)
		for _, event := range events {
			c.backlogBytes += proto.Size(event)
		}
	}
	if len(events) > 0 || c.stream.Closed() {
		select {
		case c.wake <- struct{}{}:
		default:
		}
	}
}

// takeBacklog returns the events to write, and whether they are the last.
func (h *Handler) takeBacklog(c *client) (events []*pb.Event, last bool) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	events = c.backlog
	c.backlog = nil
	c.backlogBytes = 0
	return events, c.stream.Closed()
}

// writeStream writes events as they come, until either side ends the stream.
func (h *Handler) writeStream(ctx context.Context, w http.ResponseWriter, c *client, encoding mediaType) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-c.wake:
		}
		events, last := h.takeBacklog(c)
		if err := h.writeEvents(w, events, encoding); err != nil || last {
			return err
		}
	}
}

// batchBytes is how much is gathered for one write.
const batchBytes = 64 << 10

func (h *Handler) writeEvents(w http.ResponseWriter, events []*pb.Event, encoding mediaType) error {
	var record, batch []byte
	for i, event := range events {
		var err error
		record, err = encoding.appendMessage(record[:0], event)
		if err != nil {
			return err
		}
		batch = recordio.Append(batch, record)
		if len(batch) < batchBytes && i < len(events)-1 {
			continue
		}
		if err := h.write(w, batch); err != nil {
			return err
		}
		batch = batch[:0]
	}
	connection := http.NewResponseController(w)
	if err := connection.Flush(); err != nil {
		return err
	}
	// A stream may be silent for longer than any timeout.
	_ = connection.SetWriteDeadline(time.Time{})
	return nil
}

// pieceBytes is how much a client has to take within the timeout.
const pieceBytes = 1 << 20

func (h *Handler) write(w http.ResponseWriter, data []byte) error {
	for piece := range slices.Chunk(data, pieceBytes) {
		h.allowTimeToWrite(w)
		if _, err := w.Write(piece); err != nil {
			return err
		}
	}
	return nil
}

// allowTimeToWrite does nothing for a writer that has no deadlines. A stream to one is
// still bounded by the backlog's limit.
func (h *Handler) allowTimeToWrite(w http.ResponseWriter) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(h.options.Timeout))
}
