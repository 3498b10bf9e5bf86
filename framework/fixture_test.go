package framework_test

import (
	"context"
	"log/slog"
	"maps"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/allot/allot/client"
	"github.com/allot/allot/framework"
	"github.com/allot/allot/masterhttp"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/mastertest"
	"github.com/allot/allot/sdk/v1/placement"
)

// A cluster is a master for tests, served on loopback, with two agents.
type cluster struct {
	t       *testing.T
	handler *masterhttp.Handler
	url     string
}

func newCluster(t *testing.T) *cluster {
	t.Parallel()
	options := mastertest.Options{Start: time.Now()}
	options.Allocator.Interval = 20 * time.Millisecond
	master := mastertest.MustNew(options)
	for _, name := range []string{"a1", "a2"} {
		master.MustAddAgent(name, "cpus:100; mem:65536; disk:10000; ports:[31000-32000]")
	}
	handler, err := masterhttp.NewHandler(master, masterhttp.Options{})
	must(t, err)
	server := httptest.NewServer(handler)
	go handler.Run(t.Context())
	t.Cleanup(server.Close)
	t.Cleanup(handler.Close)
	return &cluster{t, handler, server.URL}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// config returns one with a client of its own, as another process would have.
func (c *cluster) config(store placement.Store) framework.Config {
	master, err := client.New(c.url, client.Options{})
	must(c.t, err)
	c.t.Cleanup(master.Close)
	return framework.Config{
		Client:    master,
		Framework: sdk.NewFrameworkInfo("shop", "shop"),
		Store:     store,
		Options:   placement.Options{Refuse: 100 * time.Millisecond},
		Logger:    slog.New(slog.DiscardHandler),
	}
}

// launched returns the ids of the tasks that the master has, of any framework.
func (c *cluster) launched() []string {
	var ids []string
	c.handler.Do(func(master *mastertest.Master) {
		for _, view := range master.Operator().Frameworks() {
			for _, task := range view.Tasks {
				ids = append(ids, task.GetTaskId().GetValue())
			}
		}
	})
	slices.Sort(ids)
	return ids
}

// A running is a framework whose Run has been started.
type running struct {
	*framework.Framework
	t     *testing.T
	stop  context.CancelFunc
	ended chan struct{}
	err   error
}

func start(t *testing.T, config framework.Config, tasks ...placement.Task) *running {
	t.Helper()
	f, err := framework.New(config, tasks...)
	must(t, err)
	return launch(t, f)
}

func launch(t *testing.T, f *framework.Framework) *running {
	ctx, stop := context.WithCancel(t.Context())
	r := &running{Framework: f, t: t, stop: stop, ended: make(chan struct{})}
	go func() {
		defer close(r.ended)
		r.err = f.Run(ctx)
	}()
	t.Cleanup(func() { <-r.ended })
	return r
}

// patience only keeps a broken test from hanging.
const patience = 2 * time.Minute

// outcome waits for Run to return.
func (r *running) outcome() error {
	r.t.Helper()
	select {
	case <-r.ended:
	case <-time.After(patience):
		r.t.Fatalf("Run has not returned: %+v", r.Status())
	}
	return r.err
}

func (r *running) await(what string, holds func(framework.Status) bool) framework.Status {
	r.t.Helper()
	deadline := time.After(patience)
	for {
		status := r.Status()
		if holds(status) {
			return status
		}
		select {
		case <-r.ended:
			r.t.Fatalf("Run returned %v before %s", r.err, what)
		case <-deadline:
			r.t.Fatalf("waited in vain until %s: %+v", what, status)
		case <-time.After(5 * time.Millisecond):
		}
	}
}

func (r *running) awaitRunning(count int) framework.Status {
	r.t.Helper()
	return r.await("all tasks run", func(status framework.Status) bool {
		waits := func(task placement.Status) bool { return task.State != placement.StateRunning }
		return status.Master != "" && len(status.Tasks) == count && !slices.ContainsFunc(status.Tasks, waits)
	})
}

func web(count int) []placement.Task {
	return placement.Task{ID: "web", Command: "./serve", Request: sdk.MustParseRequest("cpus:0.1; mem:32")}.Times(count)
}

func database() placement.Task {
	return placement.Task{ID: "db", Command: "./db", Request: sdk.MustParseRequest("cpus:1; mem:32"), Volumes: []placement.Volume{{Path: "data", Size: 10}}}
}

// A testStore is safe for concurrent use, and shows each save to a test first.
type testStore struct {
	mutex   sync.Mutex
	records map[string][]byte
	onSave  func() error
}

func (s *testStore) Load() (map[string][]byte, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return maps.Clone(s.records), nil
}

func (s *testStore) Save(changes map[string][]byte) error {
	if s.onSave != nil {
		if err := s.onSave(); err != nil {
			return err
		}
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.records == nil {
		s.records = map[string][]byte{}
	}
	maps.Copy(s.records, changes)
	maps.DeleteFunc(s.records, func(_ string, value []byte) bool { return value == nil })
	return nil
}
