package zktest

import (
	"context"
	"io"
	"net"
	"sync"
	"testing"
)

// A Proxy stands between some clients and a server, so that a test can fail their
// network alone.
type Proxy struct {
	listener net.Listener
	target   string

	mutex sync.Mutex
	isCut bool
	// links ends when the present connections are to be broken.
	links      context.Context
	breakLinks context.CancelFunc
	// lost, unless it is nil, takes the place of the first reply once bytesLeft is spent.
	lost      func()
	bytesLeft int64
}

// Proxy returns a proxy to s that lasts as long as the test.
func (s *Server) Proxy(t testing.TB) *Proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	p := &Proxy{listener: listener, target: s.hostPort}
	p.links, p.breakLinks = context.WithCancel(context.Background())
	t.Cleanup(func() {
		_ = listener.Close()
		p.Cut()
	})
	go p.accept()
	return p
}

// HostPort returns where the proxy listens.
func (p *Proxy) HostPort() string { return p.listener.Addr().String() }

// Cut breaks every connection, and refuses new ones until [Proxy.Mend].
func (p *Proxy) Cut() { p.reset(true) }

// Mend lets clients connect again.
func (p *Proxy) Mend() { p.reset(false) }

func (p *Proxy) reset(isCut bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.isCut = isCut
	p.breakLinks()
	p.links, p.breakLinks = context.WithCancel(context.Background())
}

// LoseReply passes on so many more bytes from clients, and then calls lost in place of
// passing on the server's next reply. lost is to be [Proxy.Cut] or [Proxy.Mend].
func (p *Proxy) LoseReply(afterBytes int64, lost func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.bytesLeft = afterBytes
	p.lost = lost
}

func (p *Proxy) accept() {
	for {
		near, err := p.listener.Accept()
		if err != nil {
			return
		}
		go p.relay(near)
	}
}

func (p *Proxy) relay(near net.Conn) {
	defer func() { _ = near.Close() }()
	p.mutex.Lock()
	isCut, links := p.isCut, p.links
	p.mutex.Unlock()
	if isCut {
		return
	}
	far, err := net.Dial("tcp", p.target)
	if err != nil {
		return
	}
	hangUp := func() { _ = far.Close() }
	defer hangUp()
	defer context.AfterFunc(links, hangUp)()
	go func() {
		defer hangUp()
		_, _ = io.Copy(io.MultiWriter(tap(p.countRequest), far), near)
	}()
	_, _ = io.Copy(io.MultiWriter(tap(p.checkReply), near), far)
}

// A tap sees the size of each write, and may fail it.
type tap func(size int) error

func (t tap) Write(b []byte) (int, error) { return len(b), t(len(b)) }

func (p *Proxy) countRequest(size int) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.bytesLeft -= int64(size)
	return nil
}

func (p *Proxy) checkReply(int) error {
	p.mutex.Lock()
	lost := p.lost
	if lost == nil || p.bytesLeft > 0 {
		p.mutex.Unlock()
		return nil
	}
	p.lost = nil
	p.mutex.Unlock()
	lost()
	return io.ErrClosedPipe
}
