package webserver

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"
)

func TestGuard(t *testing.T) {
	loopback := &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}
	public := &net.TCPAddr{IP: net.IPv4(192, 0, 2, 1)}
	for _, c := range []struct {
		local               net.Addr
		host, header, value string
		want                int
	}{
		{local: loopback, host: "127.0.0.1:80", want: 200},
		{local: loopback, host: "[::1]:80", want: 200},
		{local: loopback, host: "0.0.0.0:80", want: 200},
		{local: loopback, host: "LocalHost", want: 200},
		{local: loopback, host: "elsewhere.example", want: 403},
		{local: loopback, host: "localhost.example:80", want: 403},
		{local: public, host: "master.example", want: 200},
		{local: &net.UnixAddr{}, host: "anything", want: 200},
		{loopback, "localhost:80", "Origin", "http://localhost:80", 200},
		{loopback, "localhost:80", "Origin", "http://localhost:81", 403},
		{loopback, "localhost:80", "Origin", "null", 403},
		{public, "master.example", "Origin", "https://elsewhere.example", 403},
		{loopback, "localhost", "Sec-Fetch-Site", "same-site", 403},
		{loopback, "localhost", "Sec-Fetch-Site", "none", 200},
	} {
		ctx := context.WithValue(t.Context(), http.LocalAddrContextKey, c.local)
		request := httptest.NewRequestWithContext(ctx, http.MethodPost, "/", nil)
		request.Host = c.host
		request.Header.Set(c.header, c.value)
		reply := httptest.NewRecorder()
		Guard(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})).ServeHTTP(reply, request)
		if reply.Code != c.want {
			t.Errorf("%+v: got %d", c, reply.Code)
		}
		if got, want := IsLocal(request), c.local != public; got != want {
			t.Errorf("%+v: IsLocal is %v", c, got)
		}
	}
}

func listen(t *testing.T) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	return listener
}

func TestARequestUnderWayOutlastsTheStop(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	stopping := make(chan struct{})
	server := New(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		stop()
		<-stopping
		w.WriteHeader(http.StatusAccepted)
	}))
	server.RegisterOnShutdown(func() { close(stopping) })
	listener := listen(t)
	address := URL(server, listener)
	served := make(chan error)
	go func() { served <- Serve(ctx, server, listener) }()

	reply, err := http.Get(address)
	if err != nil {
		t.Fatal(err)
	}
	_ = reply.Body.Close()
	if err := <-served; err != nil || reply.StatusCode != http.StatusAccepted {
		t.Errorf("got %s, and Serve returned %v", reply.Status, err)
	}
}

func TestAStalledClientIsDropped(t *testing.T) {
	server := New(http.NotFoundHandler())
	server.ReadHeaderTimeout /= 100
	listener := listen(t)
	go func() { _ = Serve(t.Context(), server, listener) }()

	connection, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = connection.Close() }()
	_ = connection.SetDeadline(time.Now().Add(10 * time.Second))
	_, _ = io.WriteString(connection, "GET / HTTP/1.1\r\n")
	if _, err := io.ReadAll(connection); err != nil {
		t.Errorf("the server kept the connection: %v", err)
	}
}
