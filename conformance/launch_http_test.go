//go:build go1.25

package conformance_test

import (
	"testing"
	"testing/synctest"

	"github.com/allot/allot/conformance/internal/recorded"
	"github.com/allot/allot/conformance/internal/suite"
	"github.com/allot/allot/masterhttp"
	"github.com/allot/allot/sdk/v1/mastertest"
)

func TestRecordedLaunchesOverHTTP(t *testing.T) {
	recorded.Each(t, "agents/tasks", func(t *testing.T, c suite.LaunchCase) {
		synctest.Test(t, func(t *testing.T) { c.Replay(t, launchOverHTTP(t)) })
	})
}

func TestCallsNeedTheirBodiesOverHTTP(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { suite.ReplayCallsWithoutBodies(t, launchOverHTTP(t)) })
}

// launchOverHTTP returns a function that puts a master behind its HTTP handler.
func launchOverHTTP(t *testing.T) func(*mastertest.Master) suite.SchedulerAPI {
	return func(master *mastertest.Master) suite.SchedulerAPI {
		handler, err := masterhttp.NewHandler(master, masterhttp.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return handlerAPI{Handler: handler, t: t}
	}
}
