package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/allot/allot/internal/wire/jsondoc"
)

// Options are a client's settings. The zero value speaks protobuf over plain HTTP,
// with no credentials.
type Options struct {
	// Credentials go with every request.
	Credentials Credentials
	// Trusted lists more masters that may get the credentials if a redirect names
	// them, each as host:port, or as a host for any of its ports.
	Trusted []string
	// TLS holds the authorities to trust and the client's own certificate. If it is
	// set, every master is reached over https.
	TLS *tls.Config
	// HTTPClient sends the requests. Its Timeout and CheckRedirect are not used, since
	// the one would end streams and the other would bypass Trusted. If TLS is set too,
	// its Transport has to be nil or an [*http.Transport], which is then copied.
	// Without one, [Subscription.Send] is faster, since it can pipeline calls.
	HTTPClient *http.Client
	// JSON has calls and events sent as JSON, which is slower than protobuf.
	JSON bool

	// Timeout bounds a scheduler's call, the wait for SUBSCRIBED, and the question
	// whether a master leads. It never ends a stream. The default is 20 seconds.
	Timeout time.Duration
	// OperatorTimeout bounds an operator's call, whose reply may hold a whole
	// cluster. The default is 2 minutes.
	OperatorTimeout time.Duration
	// Patience is how long to go round the masters while none leads. The round that
	// is under way is finished, so each is always asked. The default is 30 seconds,
	// or 2 if nothing has ever been reached, since the address is then likely to be wrong.
	Patience time.Duration
	// MaxReplyBytes bounds a reply, or one event of a stream. The default is 1 GiB.
	MaxReplyBytes int

	// Logger is told of each new leader, and at the debug level of each master that
	// failed. If it is nil, nothing is logged.
	Logger *slog.Logger
}

// A Finder knows a cluster's masters, as ZooKeeper does.
type Finder interface {
	// Masters returns the masters as host:port, the leader first. changed is closed
	// when that answer may be out of date. It may be nil. The client asks again after
	// an error, unless that wraps [ErrUnauthenticated] or [ErrForbidden].
	Masters(ctx context.Context) (addresses []string, changed <-chan struct{}, err error)
}

// A Client speaks to the masters of one cluster. It is safe for concurrent use.
// Make one with [New] or [NewWithFinder].
type Client struct {
	// options has no credentials, and its defaults are filled in but for Patience.
	options  Options
	http     *http.Client
	encoding encoding
	identity *identity
	masters  *directory
	// hasReached says that some master or the finder has at least taken a connection.
	hasReached atomic.Bool

	// life ends with Close.
	life context.Context
	end  func()

	mutex sync.Mutex
	// subscriptions has the open stream of each framework, by its id.
	subscriptions map[string]*Subscription
}

// New returns a client for one master or several, which are set apart by commas.
// Each is a host, whose port is then 5050, a host:port, or a URL. A URL may have
// a path, for a master behind a proxy. New sends nothing.
func New(masters string, options Options) (*Client, error) {
	named, err := parseMasters(masters, options.TLS != nil)
	if err != nil {
		return nil, err
	}
	return newClient(&directory{named: named}, options)
}

// NewWithFinder returns a client for the masters that finder names. Its streams end
// as soon as finder names another leader. If finder is an [io.Closer], then
// [Client.Close] closes it.
func NewWithFinder(finder Finder, options Options) (*Client, error) {
	if finder == nil {
		return nil, errors.New("new client: the finder is nil")
	}
	return newClient(&directory{finder: finder, secure: options.TLS != nil}, options)
}

func newClient(masters *directory, options Options) (*Client, error) {
	if min(options.Timeout, options.OperatorTimeout, options.Patience) < 0 || options.MaxReplyBytes < 0 {
		return nil, errors.New("new client: a time or a limit is negative")
	}
	identity, err := newIdentity(options.Credentials, options.Trusted)
	if err != nil {
		return nil, fmt.Errorf("new client: %w", err)
	}
	sender, ownTransport, err := newHTTPClient(options)
	if err != nil {
		return nil, fmt.Errorf("new client: %w", err)
	}

	options.Credentials = Credentials{}
	options.TLS = options.TLS.Clone()
	options.Timeout = cmp.Or(options.Timeout, 20*time.Second)
	options.OperatorTimeout = cmp.Or(options.OperatorTimeout, 2*time.Minute)
	options.MaxReplyBytes = cmp.Or(options.MaxReplyBytes, jsondoc.MaxStreamMiB<<20)
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))

	life, cancel := context.WithCancel(context.Background())
	c := &Client{
		options:       options,
		http:          sender,
		encoding:      protobufEncoding,
		identity:      identity,
		masters:       masters,
		life:          life,
		subscriptions: map[string]*Subscription{},
	}
	if options.JSON {
		c.encoding = jsonEncoding
	}
	c.end = sync.OnceFunc(func() {
		cancel()
		if ownTransport != nil {
			ownTransport.CloseIdleConnections()
		}
		if closer, canClose := masters.finder.(io.Closer); canClose {
			_ = closer.Close()
		}
	})
	return c, nil
}

// newHTTPClient also returns the transport, if that is not the caller's.
func newHTTPClient(options Options) (*http.Client, *http.Transport, error) {
	var sender http.Client
	if options.HTTPClient != nil {
		sender = *options.HTTPClient
	}
	sender.Timeout = 0
	sender.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

	var own *http.Transport
	given, isStandard := sender.Transport.(*http.Transport)
	switch {
	case sender.Transport == nil:
		own = newTransport()
	case options.TLS == nil:
		return &sender, nil, nil
	case isStandard:
		own = given.Clone()
	default:
		return nil, nil, fmt.Errorf("TLS cannot be applied to a transport of the type %T; set it up there, and name the masters by https URLs", sender.Transport)
	}
	own.TLSClientConfig = options.TLS.Clone()
	sender.Transport = own
	return &sender, own, nil
}

const (
	maxHeaderBytes = 1 << 20
	// A call fails if it meets a connection just as that is closed, so the client lets
	// go before the 60 seconds that proxies commonly allow.
	idleTimeout = 45 * time.Second
)

var dialer = &net.Dialer{Timeout: 5 * time.Second}

func newTransport() *http.Transport {
	return &http.Transport{
		Proxy:                  http.ProxyFromEnvironment,
		DialContext:            dialer.DialContext,
		TLSHandshakeTimeout:    10 * time.Second,
		MaxIdleConnsPerHost:    16,
		MaxResponseHeaderBytes: maxHeaderBytes,
		IdleConnTimeout:        idleTimeout,
	}
}

// Principal returns that of the client's credentials. A framework that subscribes
// through the client has to have the same one, or none.
func (c *Client) Principal() string {
	if c == nil || c.identity == nil {
		return ""
	}
	return c.identity.principal
}

// Close ends the client's streams and lets go of its connections. Later calls fail
// with [ErrClosed].
func (c *Client) Close() {
	if c != nil && c.end != nil {
		c.end()
	}
}

func (c *Client) usable() error {
	if c == nil || c.life == nil {
		return permanentf("the client was not made by client.New")
	}
	if c.life.Err() != nil {
		return ErrClosed
	}
	return nil
}
