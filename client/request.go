package client

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/proto"
)

const streamIDHeader = "Mesos-Stream-Id"

// A request is what is sent to a master, whichever that turns out to be.
type request struct {
	// name is the call's type, or the likes of "GET /state".
	name string
	path string
	// encoding is that of the body and of the reply. It is empty for a GET.
	encoding encoding
	body     []byte
	streamID string
	timeout  time.Duration
	// isStream says that the reply goes on, and so must not be held back to be compressed.
	isStream bool
	// isChange says that to send it twice is not the same as to send it once.
	isChange bool
}

func newRequest(name, path string, e encoding, call proto.Message, limit time.Duration) (*request, error) {
	body, err := e.encode(call)
	if err != nil {
		return nil, permanentf("encode %s: %w", name, err)
	}
	return &request{name: name, path: path, encoding: e, body: body, timeout: limit}, nil
}

// A timeout is the error of a master that has not answered in so long.
type timeout time.Duration

func (t timeout) Error() string { return fmt.Sprintf("no answer in %v", time.Duration(t)) }

// bound returns a context that ends when the request's time is up.
func (r *request) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, r.timeout, timeout(r.timeout))
}

// A redirect is a follower's answer.
type redirect struct{ from, to endpoint }

func (r *redirect) Error() string { return fmt.Sprintf("%s redirects to %s", r.from, r.to) }

// A networkError says that a master was not reached, or that its answer broke off.
type networkError struct {
	request string
	master  endpoint
	cause   error
	// isUnsent says that there never was a connection, so nothing has arrived.
	isUnsent bool
}

func (e *networkError) Error() string {
	return fmt.Sprintf("%s to %s: %v", e.request, e.master, e.cause)
}
func (e *networkError) Unwrap() error { return e.cause }

// isMisconfigured reports whether the two sides cannot agree on TLS.
func (e *networkError) isMisconfigured() bool {
	// That is what package tls calls an alert, as for a client's certificate that is refused.
	var operation *net.OpError
	isAlert := errors.As(e.cause, &operation) && operation.Op == "remote error"
	return isAlert || errors.As(e.cause, new(*tls.CertificateVerificationError)) || errors.Is(e.cause, http.ErrSchemeMismatch)
}

func isDialFailure(err error) bool {
	var operation *net.OpError
	return errors.As(err, &operation) && operation.Op == "dial"
}

func (c *Client) networkError(ctx context.Context, to endpoint, r *request, err error) *networkError {
	var withURL *url.Error
	if errors.As(err, &withURL) {
		err = withURL.Err
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return &networkError{request: r.name, master: to, cause: c.identity.redactError(err)}
}

func (c *Client) badReply(from endpoint, r *request, cause error) error {
	return fmt.Errorf("%s to %s: %w: %w", r.name, from, ErrBadReply, c.identity.redactError(cause))
}

// open sends a request to one master, and returns its reply if that is a success.
// The caller bounds it with ctx, and closes the reply's body.
func (c *Client) open(ctx context.Context, to endpoint, r *request) (*http.Response, error) {
	var isDialling atomic.Bool
	if r.isChange {
		ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
			GetConn: func(string) { isDialling.Store(true) },
			GotConn: func(httptrace.GotConnInfo) { isDialling.Store(false) },
		})
	}
	outgoing, err := c.httpRequest(ctx, to, r)
	if err != nil {
		return nil, permanentf("%s to %s: %w", r.name, to, err)
	}
	reply, err := c.http.Do(outgoing)
	if err != nil {
		failure := c.networkError(ctx, to, r, err)
		failure.isUnsent = isDialling.Load() || isDialFailure(err)
		return nil, failure
	}
	if reply.StatusCode/100 == 2 {
		return reply, nil
	}
	return nil, c.refusal(to, r, reply)
}

func (c *Client) httpRequest(ctx context.Context, to endpoint, r *request) (*http.Request, error) {
	method := http.MethodPost
	if r.encoding == "" {
		method = http.MethodGet
	}
	outgoing, err := http.NewRequestWithContext(ctx, method, to.String()+r.path, bytes.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	header := outgoing.Header
	header.Set("User-Agent", "allot")
	if r.encoding != "" {
		// A master refuses a media type that has parameters.
		header.Set("Content-Type", string(r.encoding))
		header.Set("Accept", string(r.encoding))
	}
	if r.isStream {
		header.Set("Accept-Encoding", "identity")
	}
	if r.streamID != "" {
		header.Set(streamIDHeader, r.streamID)
	}
	if c.identity.authorization != "" {
		header.Set("Authorization", c.identity.authorization)
	}
	return outgoing, nil
}

const (
	// maxProseBytes is how much is read of a body that is not wanted for its own sake.
	maxProseBytes = 16 << 10
	// maxMessageBytes is how much of that an error keeps.
	maxMessageBytes = 500
)

// readProse reads and closes a short body, which frees its connection for the next call.
func readProse(reply *http.Response) []byte {
	defer func() { _ = reply.Body.Close() }()
	if reply.ContentLength == 0 {
		return nil
	}
	prose, _ := io.ReadAll(io.LimitReader(reply.Body, maxProseBytes))
	return prose
}

// refusal turns a reply that is no success into a redirect or a StatusError.
func (c *Client) refusal(from endpoint, r *request, reply *http.Response) error {
	message := c.identity.redact(strings.TrimSpace(string(readProse(reply))))
	if len(message) > maxMessageBytes {
		message = strings.ToValidUTF8(message[:maxMessageBytes], "") + "..."
	}
	if reply.StatusCode/100 != 3 {
		return &StatusError{Master: from.String(), Request: r.name, Status: reply.StatusCode, Message: message}
	}
	to, err := from.follow(reply.Header.Get("Location"))
	if err != nil {
		return c.badReply(from, r, fmt.Errorf("the Location of a redirect: %w", err))
	}
	return &redirect{from: from, to: to}
}

var errTooLarge = errors.New("it is past the limit")

// fetch sends a request to one master, and returns its whole reply.
func (c *Client) fetch(ctx context.Context, to endpoint, r *request) (body []byte, contentType string, err error) {
	ctx, cancel := r.bound(ctx)
	defer cancel()
	reply, err := c.open(ctx, to, r)
	if err != nil {
		return nil, "", err
	}
	defer func() { _ = reply.Body.Close() }()

	limit := int64(c.options.MaxReplyBytes)
	if reply.ContentLength <= limit {
		body, err = io.ReadAll(http.MaxBytesReader(nil, reply.Body, limit))
	}
	if reply.ContentLength > limit || errors.As(err, new(*http.MaxBytesError)) {
		return nil, "", c.badReply(to, r, fmt.Errorf("%w of %d bytes", errTooLarge, limit))
	}
	if err != nil {
		return nil, "", c.networkError(ctx, to, r, err)
	}
	return body, reply.Header.Get("Content-Type"), nil
}

// markUncertain adds ErrUncertain to the error of a call that may have been acted on.
// A master redirects, refuses or answers 503 before it acts.
func markUncertain(err error) error {
	var network *networkError
	isUnsent := errors.As(err, &network) && network.isUnsent
	status := statusOf(err)
	isRefused := status/100 == 4 || status == http.StatusServiceUnavailable || status == http.StatusNotImplemented
	if isUnsent || isRefused || errors.As(err, new(*redirect)) {
		return err
	}
	return fmt.Errorf("%w; %w", err, ErrUncertain)
}
