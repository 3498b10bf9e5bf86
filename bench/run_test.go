package bench

import (
	"context"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"

	"github.com/allot/allot/client"
	"github.com/allot/allot/framework"
	"github.com/allot/allot/masterhttp"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/mastertest"
	"github.com/allot/allot/sdk/v1/placement"
)

// BenchmarkRun times framework.Run with a FileStore, from its start until every task
// runs. The master is in the same process, behind HTTP, with an agent for ten tasks.
func BenchmarkRun(b *testing.B) {
	stateless := placement.Task{ID: "web", Command: "./serve", Request: sdk.MustParseRequest("cpus:1; mem:512; ports:1")}
	stateful := stateless
	stateful.ID, stateful.Volumes = "db", []placement.Volume{{Path: "data", Size: 1024}}
	for _, task := range []placement.Task{stateless, stateful} {
		for _, count := range []int{1000, 10_000} {
			b.Run(fmt.Sprintf("%s/%d", task.ID, count), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					runUntilRunning(b, task.Times(count))
				}
			})
		}
	}
}

func runUntilRunning(b *testing.B, tasks []placement.Task) {
	options := mastertest.Options{}
	options.Allocator.Interval = 20 * time.Millisecond
	master := mastertest.MustNew(options)
	for _, name := range numbered("a%04d", len(tasks)/10) {
		master.MustAddAgent(name, "cpus:12; mem:16384; disk:100000; ports:[31000-32000]")
	}
	handler, err := masterhttp.NewHandler(master, masterhttp.Options{})
	succeed(b, err)
	server := httptest.NewServer(handler)
	defer server.Close()
	defer handler.Close()
	masters, err := client.New(server.URL, client.Options{})
	succeed(b, err)
	defer masters.Close()

	ctx, stop := context.WithCancel(b.Context())
	defer stop()
	go handler.Run(ctx)
	running := map[string]bool{}
	succeed(b, framework.Run(ctx, framework.Config{
		Client:    masters,
		Framework: sdk.NewFrameworkInfo("shop", "shop"),
		Store:     placement.FileStore(filepath.Join(b.TempDir(), "shop.json")),
		Logger:    slog.New(slog.DiscardHandler),
		OnChange: func(status placement.Status) {
			if status.State == placement.StateRunning {
				running[status.ID] = true
			}
			if len(running) == len(tasks) {
				stop()
			}
		},
	}, tasks...))
}
