// Package zktest starts a real ZooKeeper on the loopback address, for tests. It is
// Debian's, from the package zookeeper. Without that a test is skipped, unless the
// environment has CI=true, where it fails.
package zktest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// jar names the libraries that it needs itself.
const jar = "/usr/share/java/zookeeper.jar"

// A Server is one ZooKeeper. It grants any session timeout from 200 ms to a minute.
type Server struct {
	folder   string
	hostPort string
	paths    atomic.Int64

	// lifeline is the standard input of the shell that runs the server.
	lifeline io.Closer
	exited   chan struct{}
}

var shared struct {
	once   sync.Once
	server *Server
	err    error
}

// Shared returns the test binary's one server, and starts it at the first call. Call
// [Stop] at the end of TestMain.
func Shared(t testing.TB) *Server {
	t.Helper()
	_, noJar := os.Stat(jar)
	_, noJava := exec.LookPath("java")
	if missing := errors.Join(noJar, noJava); missing != nil {
		if os.Getenv("CI") == "true" {
			t.Fatalf("CI has to install Debian's zookeeper: %v", missing)
		}
		t.Skip("this test needs Debian's package zookeeper")
	}
	shared.once.Do(func() { shared.server, shared.err = newServer() })
	if shared.err != nil {
		t.Fatal(shared.err)
	}
	return shared.server
}

// Stop stops the shared server, if it was started, and removes its data. No test may
// be using it.
func Stop() {
	if s := shared.server; s != nil {
		s.Kill()
		_ = os.RemoveAll(s.folder)
	}
	shared.once = sync.Once{}
	shared.server = nil
}

const configuration = `dataDir=%s
clientPortAddress=127.0.0.1
clientPort=%s
tickTime=100
maxSessionTimeout=60000
maxClientCnxns=0
admin.enableServer=false
forceSync=no
preAllocSize=1024
`

func newServer() (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	_ = listener.Close()
	folder, err := os.MkdirTemp("", "zktest")
	if err != nil {
		return nil, err
	}
	s := &Server{folder: folder, hostPort: listener.Addr().String()}
	_, port, _ := net.SplitHostPort(s.hostPort)
	if err := os.WriteFile(filepath.Join(folder, "zoo.cfg"), fmt.Appendf(nil, configuration, folder, port), 0o600); err != nil {
		return s, err
	}
	return s, s.start()
}

// script runs its arguments until its standard input ends, so that a test which
// crashes leaves no server behind.
const script = `exec 3<&0; "$@" & server=$!; (read -r _ <&3; kill -9 $server) >/dev/null 2>&1 & wait $server`

func (s *Server) start() error {
	command := exec.Command("sh", "-c", script, "sh",
		"java", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Dzookeeper.jmx.log4j.disable=true",
		"-cp", jar, "org.apache.zookeeper.server.ZooKeeperServerMain", filepath.Join(s.folder, "zoo.cfg"))
	var output bytes.Buffer
	command.Stdout = &output
	command.Stderr = &output
	lifeline, err := command.StdinPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	s.lifeline, s.exited = lifeline, exited
	go func() {
		_ = command.Wait()
		close(exited)
	}()

	giveUp := time.AfterFunc(2*time.Minute, func() { _ = lifeline.Close() })
	defer giveUp.Stop()
	for !s.isServing() {
		select {
		case <-exited:
			return fmt.Errorf("ZooKeeper did not start:\n%s", &output)
		case <-time.After(50 * time.Millisecond):
		}
	}
	return nil
}

func (s *Server) isServing() bool {
	connection, err := net.DialTimeout("tcp", s.hostPort, time.Second)
	if err != nil {
		return false
	}
	defer func() { _ = connection.Close() }()
	_ = connection.SetDeadline(time.Now().Add(time.Second))
	_, _ = io.WriteString(connection, "srvr")
	status, _ := io.ReadAll(connection)
	return strings.Contains(string(status), "Mode: standalone")
}

// HostPort returns the likes of 127.0.0.1:41234.
func (s *Server) HostPort() string { return s.hostPort }

// Path returns a path that no other test has.
func (s *Server) Path() string { return fmt.Sprintf("/test-%d", s.paths.Add(1)) }

// Address returns a zk:// address whose path no other test has.
func (s *Server) Address(testing.TB) string { return "zk://" + s.hostPort + s.Path() }

// Kill ends the server with SIGKILL. A test that calls it cannot be parallel.
func (s *Server) Kill() {
	if s.lifeline != nil {
		_ = s.lifeline.Close()
		<-s.exited
	}
}

// Restart starts a server that was killed, on its old port and data.
func (s *Server) Restart(t testing.TB) {
	t.Helper()
	if err := s.start(); err != nil {
		t.Fatal(err)
	}
}
