package client

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
)

// windowCalls is the most calls that are on their way at once.
const windowCalls = 128

// A pipeline is a subscription's own connection for calls. It sends several without
// waiting for each answer, as Mesos's own library does and net/http cannot. A master
// takes them in order, so a thousand acknowledgements cost a few round trips.
type pipeline struct {
	client *Client
	master endpoint
	// head is how every request begins, up to the length of its body.
	head string

	mutex      sync.Mutex
	isClosed   bool
	connection net.Conn
	writer     *bufio.Writer
	// replies reads through limit, which is set anew for each reply.
	replies *bufio.Reader
	limit   io.LimitedReader
	// answered is when the last reply came. It is zero on a new connection.
	answered time.Time
}

// newPipeline returns nil if calls have to go through the caller's HTTP client, or
// through the proxy that the environment names.
func newPipeline(ctx context.Context, c *Client, master endpoint, streamID string) *pipeline {
	if c.options.HTTPClient != nil {
		return nil
	}
	sample, err := c.httpRequest(ctx, master, &request{path: schedulerPath, encoding: c.encoding, streamID: streamID})
	if err != nil {
		return nil
	}
	if proxy, err := http.ProxyFromEnvironment(sample); proxy != nil || err != nil {
		return nil
	}
	var head strings.Builder
	fmt.Fprintf(&head, "POST %s HTTP/1.1\r\nHost: %s\r\n", sample.URL.RequestURI(), sample.Host)
	_ = sample.Header.Write(&head)
	return &pipeline{client: c, master: master, head: head.String() + "Content-Length: "}
}

// send sends the first of some requests, and any after it that may follow at once. It
// returns how many have succeeded, and the error of the next if that has failed.
func (p *pipeline) send(ctx context.Context, requests []*request) (succeeded int, err error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if err := p.connect(ctx, requests[0]); err != nil {
		failure := p.client.networkError(ctx, p.master, requests[0], err)
		failure.isUnsent = true
		return 0, failure
	}
	connection := p.connection
	keep := context.AfterFunc(ctx, func() { _ = connection.Close() })
	succeeded, err = p.exchange(ctx, p.window(requests))
	if !keep() || err != nil || p.isClosed {
		p.disconnect()
	}
	return succeeded, err
}

// window returns the requests that go together. Only the first may be one that cannot be
// repeated, since a proxy can close the connection after any answer, and the rest are then
// sent again. Nothing follows the first call of a connection, in case each is closed at once.
func (p *pipeline) window(requests []*request) []*request {
	size := 1
	for !p.answered.IsZero() && size < min(len(requests), windowCalls) && !requests[size].isChange {
		size++
	}
	return requests[:size]
}

func (p *pipeline) exchange(ctx context.Context, window []*request) (succeeded int, err error) {
	// The writer keeps its first error for Flush.
	for _, r := range window {
		_, _ = p.writer.WriteString(p.head)
		_, _ = p.writer.WriteString(strconv.Itoa(len(r.body)))
		_, _ = p.writer.WriteString("\r\n\r\n")
		_, _ = p.writer.Write(r.body)
	}
	if err := p.writer.Flush(); err != nil {
		return 0, p.failure(ctx, window[0], err)
	}

	for i, r := range window {
		p.limit.N = maxHeaderBytes
		_ = p.connection.SetReadDeadline(time.Now().Add(r.timeout))
		reply, err := http.ReadResponse(p.replies, nil)
		if err != nil {
			return i, p.failure(ctx, r, err)
		}
		if reply.StatusCode/100 != 2 {
			return i, p.client.refusal(p.master, r, reply)
		}
		p.answered = time.Now()
		if _, err := io.Copy(io.Discard, reply.Body); err != nil || reply.Close {
			p.disconnect()
			return i + 1, nil //nolint:nilerr // The call has succeeded, and its reply's body is not needed.
		}
	}
	return len(window), nil
}

func (p *pipeline) failure(ctx context.Context, r *request, err error) error {
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = timeout(r.timeout)
	}
	return p.client.networkError(ctx, p.master, r, err)
}

func (p *pipeline) connect(ctx context.Context, r *request) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if p.connection != nil && !p.isAlive() {
		p.disconnect()
	}
	if p.connection == nil {
		dialling, cancel := r.bound(ctx)
		defer cancel()
		connection, err := p.dial(dialling)
		if err != nil {
			return err
		}
		p.connection = connection
		p.limit.R = connection
		p.replies = bufio.NewReader(&p.limit)
		p.writer = bufio.NewWriterSize(connection, 64<<10)
	}
	return p.connection.SetWriteDeadline(time.Now().Add(r.timeout))
}

func (p *pipeline) dial(ctx context.Context) (net.Conn, error) {
	if p.master.scheme == "http" {
		return dialer.DialContext(ctx, "tcp", p.master.host)
	}
	secure := &tls.Dialer{NetDialer: dialer, Config: p.client.options.TLS.Clone()}
	if secure.Config != nil {
		secure.Config.NextProtos = nil
	}
	return secure.DialContext(ctx, "tcp", p.master.host)
}

// isAlive reports whether a connection can be used again. One that has lain idle may
// have been closed from the other side, which only a read can show.
func (p *pipeline) isAlive() bool {
	idle := time.Since(p.answered)
	if idle < 100*time.Millisecond || idle > idleTimeout {
		return idle < idleTimeout
	}
	p.limit.N = maxHeaderBytes
	_ = p.connection.SetReadDeadline(time.Now().Add(time.Millisecond))
	_, err := p.replies.Peek(1)
	return errors.Is(err, os.ErrDeadlineExceeded)
}

func (p *pipeline) disconnect() {
	if p.connection != nil {
		_ = p.connection.Close()
	}
	p.connection = nil
	p.answered = time.Time{}
}

// close waits for the calls under way, since a TEARDOWN is answered only after the
// stream has ended.
func (p *pipeline) close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.isClosed = true
	p.disconnect()
}
