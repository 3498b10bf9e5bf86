package main

import (
	"context"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/allot/allot/masterhttp"
	"github.com/allot/allot/sdk/v1/mastertest"
)

func TestRunsAgainstAnAddress(t *testing.T) {
	t.Chdir(t.TempDir())
	handler, err := masterhttp.NewHandler(newMaster(), masterhttp.Options{})
	check(err)
	server := httptest.NewServer(handler)
	defer server.Close()
	defer handler.Close()

	ctx, stop := context.WithTimeout(t.Context(), 2*time.Minute)
	defer stop()
	go handler.Run(ctx)
	ended := make(chan error, 1)
	go func() { ended <- runOn(ctx, server.URL) }()
	launched := 0
	for ; launched < len(tasks()) && len(ended) == 0; time.Sleep(10 * time.Millisecond) {
		handler.Do(func(master *mastertest.Master) {
			for _, framework := range master.Operator().Frameworks() {
				launched = len(framework.Tasks)
			}
		})
	}
	stop()
	if err := <-ended; err != nil || launched != len(tasks()) {
		t.Errorf("it launched %d tasks, and ended with %v", launched, err)
	}
}
