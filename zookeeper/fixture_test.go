package zookeeper

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/allot/allot/internal/dev/zktest"
	"github.com/allot/allot/sdk/v1/placement"
)

// leaderVariable has the test binary play a scheduler at that address.
const leaderVariable = "ALLOT_TEST_LEADER"

func TestMain(m *testing.M) {
	if address := os.Getenv(leaderVariable); address != "" {
		playLeader(address)
		return
	}
	status := m.Run()
	zktest.Stop()
	os.Exit(status)
}

// playLeader saves once when it is elected, and once more when its standard input has a line.
func playLeader(address string) {
	err := must(NewElection(address, Options{SessionTimeout: brief})).Lead(context.Background(), func(_ context.Context, store placement.Store) error {
		fmt.Println(store.Save(changes{"by": []byte("first")}))
		_, _ = fmt.Scanln()
		fmt.Println(errors.Is(store.Save(changes{"by": []byte("deposed")}), ErrDeposed))
		return nil
	})
	fmt.Println(errors.Is(err, ErrDeposed))
}

// brief is a session timeout that a test can wait out, and that a busy machine still meets.
const brief = 2 * time.Second

type changes = map[string][]byte

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// A candidate is a scheduler that stands in an election until it resigns or the test ends.
type candidate struct {
	t       *testing.T
	elected chan struct{}
	// ctx and store are set once elected is closed.
	ctx   context.Context
	store placement.Store

	leave    context.CancelFunc
	returned chan struct{}
	err      error
}

func stand(t *testing.T, address string, options Options) *candidate {
	ctx, leave := context.WithCancel(context.Background())
	c := &candidate{t: t, elected: make(chan struct{}), returned: make(chan struct{}), leave: leave}
	go func() {
		defer close(c.returned)
		c.err = must(NewElection(address, options)).Lead(ctx, func(leading context.Context, store placement.Store) error {
			c.ctx, c.store = leading, store
			close(c.elected)
			<-ctx.Done()
			return nil
		})
	}()
	t.Cleanup(func() { _ = c.resign() })
	return c
}

// wins waits until the candidate leads.
func (c *candidate) wins() *candidate {
	c.t.Helper()
	select {
	case <-c.elected:
	case <-c.returned:
		c.t.Fatalf("it was not elected: %v", c.err)
	}
	return c
}

func (c *candidate) resign() error {
	c.leave()
	<-c.returned
	return c.err
}

func (c *candidate) isRefused(text string) {
	c.t.Helper()
	select {
	case <-c.elected:
		c.t.Fatal("it was elected")
	case <-c.returned:
	}
	if !strings.Contains(c.err.Error(), text) {
		c.t.Errorf("got %v, want %q", c.err, text)
	}
}

func (c *candidate) holds(want changes) *candidate {
	c.t.Helper()
	if got := must(c.store.Load()); !maps.EqualFunc(want, got, isSame) {
		c.t.Errorf("the store has %d records, want %d; %.200q", len(got), len(want), fmt.Sprintf("%s", got))
	}
	return c
}

// isSame tells an empty value from nil, which would stand for a deletion.
func isSame(a, b []byte) bool { return bytes.Equal(a, b) && (a == nil) == (b == nil) }

// inspect returns a session of the test's own, and the path of an address.
func inspect(t *testing.T, address string) (*session, string) {
	at := must(newLocation(address, Options{}))
	s := must(openSession(t.Context(), at))
	t.Cleanup(s.close)
	return s, at.path
}

func childCount(s *session, path string) int {
	children, _, _ := s.Children(path)
	return len(children)
}

// noise returns bytes that cannot be compressed.
func noise(size int) []byte {
	data := make([]byte, size)
	must(rand.NewChaCha8([32]byte{byte(size)}).Read(data))
	return data
}
