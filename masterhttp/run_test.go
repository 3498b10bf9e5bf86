//go:build go1.25

package masterhttp_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/allot/allot/masterhttp"
	"github.com/allot/allot/sdk/v1/mastertest"
)

func TestRunFollowsRealTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		master := mastertest.MustNew(mastertest.Options{})
		start := master.Now()
		ctx, stop := context.WithTimeout(t.Context(), time.Minute+time.Millisecond)
		defer stop()
		must(masterhttp.NewHandler(master, masterhttp.Options{}))(t).Run(ctx)
		if passed := master.Now().Sub(start); passed != time.Minute {
			t.Errorf("%v passed, want a minute", passed)
		}
	})
}
