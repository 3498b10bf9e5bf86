// Package webserver has what all of allot's HTTP servers share: the limits on slow
// clients, an orderly stop, and the guard against foreign web pages.
package webserver

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// New returns a server that drops slow clients. A client has 5 seconds to send at
// most 64 KiB of headers, 15 for its whole request and 60 to take the reply. An
// idle connection is closed after 60 seconds. A handler that streams sets its own
// deadlines, with [http.ResponseController].
func New(handler http.Handler) *http.Server {
	return &http.Server{
		Handler:           handler,
		MaxHeaderBytes:    64 << 10,
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       15 * time.Second,
		WriteTimeout:      60 * time.Second,
		IdleTimeout:       60 * time.Second,
	}
}

// grace is how long the requests under way have to finish when a server stops.
const grace = 3 * time.Second

// Serve runs server on listener until ctx is done, with TLS if the server has a
// TLSConfig. It then lets the requests under way finish, for at most 3 seconds,
// and returns nil. It closes the listener.
func Serve(ctx context.Context, server *http.Server, listener net.Listener) error {
	if server.TLSConfig != nil {
		listener = tls.NewListener(listener, server.TLSConfig)
	}
	ended := make(chan error, 1)
	go func() { ended <- server.Serve(listener) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
	}

	stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	err := server.Shutdown(stopping)
	if err != nil {
		err = server.Close()
	}
	if last := <-ended; !errors.Is(last, http.ErrServerClosed) {
		return last
	}
	return err
}

// URL returns where a client reaches server when [Serve] runs it on listener. One
// that listens on every address is reached as localhost. Call it before Serve, since
// package http then fills in a TLSConfig of its own.
func URL(server *http.Server, listener net.Listener) string {
	served := url.URL{Scheme: "http", Host: listener.Addr().String()}
	if server.TLSConfig != nil {
		served.Scheme = "https"
	}
	if address, isTCP := listener.Addr().(*net.TCPAddr); isTCP && address.IP.IsUnspecified() {
		served.Host = net.JoinHostPort("localhost", strconv.Itoa(address.Port))
	}
	return served.String()
}
