package allocator_test

import (
	"strings"
	"testing"
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
)

func TestOnlyMaintenanceItselfStopsOffers(t *testing.T) {
	c := newCluster(t)
	c.agent("n1", "cpus:4")
	c.framework("f1", "a")
	start := time.Date(2030, 1, 2, 3, 0, 0, 0, time.UTC)
	c.now = start.Add(time.Minute)

	wantError(t, "a window that runs backwards", c.SetUnavailability("n1", sdk.Unavailability{Start: c.now, End: start}), "before its start")
	c.must(c.SetUnavailability("n1", sdk.Unavailability{Start: start, End: start.Add(time.Hour)}))
	if text := ok(c.Explain("f1", "a", "n1"))(t).String(); !strings.Contains(text, "planned from 2030-01-02T03:00:00Z until") {
		t.Errorf("%q does not give the window", text)
	}
	c.declineAll(c.offers("f1 n1 cpus:4"))

	c.must(c.StartMaintenance("n1"))
	c.offers()
	c.must(c.StopMaintenance("n1"))
	c.offers("f1 n1 cpus:4")
	if status := ok(c.Agent("n1"))(t); status.Down || !status.Unavailability.IsZero() {
		t.Errorf("after maintenance the agent is %+v", status)
	}
}
