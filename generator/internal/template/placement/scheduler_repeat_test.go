package placement_test

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/mastertest"
	"github.com/allot/allot/generator/internal/template/placement"
)

func TestALostCallIsMadeUpFor(t *testing.T) {
	for _, kind := range []string{"REVIVE", "KILL", "ACCEPT", "DECLINE", "SUPPRESS", "ACKNOWLEDGE"} {
		t.Run(kind, func(t *testing.T) {
			w := newWorld(t, "a1", "b1").start(service("web", "v1"))
			w.loseNext(kind, 2).set(service("web", "v2")).wait(3 * time.Minute)
			w.wantRunning("v2").wantCount("launches", len(w.launches), 2).wantCount("held offers", len(w.stream.Offers()), 0)
			if why := must(w.master.Explain(w.FrameworkID(), "shop", "b1")); !strings.Contains(why.String(), "suppress") {
				t.Errorf("an idle scheduler is not suppressed: %v", why)
			}
		})
	}
}

func TestALostAcceptIsNeverSentAgain(t *testing.T) {
	w := newWorld(t, "a1")
	used := map[string]bool{}
	w.lose = func(call *pb.Call) bool {
		for _, id := range call.GetAccept().GetOfferIds() {
			if used[id.GetValue()] {
				t.Errorf("the offer %s is accepted twice", id.GetValue())
			}
			used[id.GetValue()] = true
		}
		return call.Accept != nil && len(used) == 1
	}
	w.start(with(database(100), func(t *placement.Task) { t.Once, t.Restart.Attempts = true, 1 }))
	w.wait(time.Minute).want("db running on a1").wantVolumes("a1/data:100").wantCount("orphans", len(w.Orphans()), 0)
}

func TestALostReconciliationIsRepeated(t *testing.T) {
	w := newWorld(t, "a1").start(taskOf("web", "cpus:1")).add("b1")
	w.crash()
	w.after(w.master.MarkAgentGone("a1"), time.Second)
	w.loseNext("RECONCILE", 3).start(taskOf("web", "cpus:1")).wait(time.Minute).want("web running on b1")
}

func TestRepeatsBackOff(t *testing.T) {
	w := newWorld(t).start(taskOf("web", "cpus:1")).wait(time.Hour).want("web waiting: no offers")
	if revives := w.sent["REVIVE"]; revives < 10 || revives > 40 {
		t.Errorf("%d REVIVEs in an hour", revives)
	}
}

func TestALostDestroyIsRepeated(t *testing.T) {
	web := taskOf("web", "cpus:1")
	w := newWorld(t, "a1").start(database(100), web).set(web).wait(time.Minute)
	w.loseNext("DESTROY", 2).send(w.Release(w.Orphans()[0].Claim)).wait(2 * time.Second)
	// Other offers from that agent now lack the volume, though it is still there.
	w.after(w.fail("web"), 3*time.Minute).wantVolumes().wantCount("releases", len(w.Releasing()), 0)
}

func TestALostTeardownIsRepeated(t *testing.T) {
	w := newWorld(t, "a1").start(database(100))
	w.loseNext("TEARDOWN", 2).send(w.Uninstall()).wait(2 * time.Minute).wantVolumes()
	if !w.stream.Closed() || w.Removed() {
		t.Fatalf("closed: %t, removed: %t", w.stream.Closed(), w.Removed())
	}
	w.errs = nil
	w.connect()
	w.wait(time.Second).wantCount("records", len(must(w.config.Store.Load())), 0).wantCount("errors", len(w.errs), 0)
}

// A v0 driver passes on no heartbeat, and its master aborts it if it asks for feedback.
func TestADriverNeedsNoHeartbeatsAndNoTicks(t *testing.T) {
	master := mastertest.MustNew(mastertest.Options{})
	master.MustAddAgent("a1", machine)
	scheduler := must(placement.NewScheduler(placement.Config{Framework: sdk.NewFrameworkInfo("shop", "shop"), Now: master.Now}, database(100)))
	stream := must(master.Connect(scheduler.Subscribe()))
	stream.OnEvent(func(event *pb.Event) {
		if event.Subscribed != nil {
			event.Subscribed.HeartbeatIntervalSeconds = nil
		}
		if event.GetType() == pb.Event_UPDATE_OPERATION_STATUS {
			t.Error("it has asked for feedback")
		}
		if event.GetType() != pb.Event_HEARTBEAT {
			for _, call := range must(scheduler.Handle(event)) {
				check(stream.Send(call))
			}
		}
	})
	for range 7 {
		master.Advance(time.Minute)
		check(master.FailTask(scheduler.FrameworkID(), scheduler.Status()[0].LaunchIDs[0]))
	}
}

// A countingStore does not fence, like one that was written for an earlier release.
type countingStore struct {
	records      map[string][]byte
	saves, bytes int
}

func (c *countingStore) Load() (map[string][]byte, error) { return maps.Clone(c.records), nil }

func (c *countingStore) Save(changes map[string][]byte) error {
	if c.records == nil {
		c.records = map[string][]byte{}
	}
	c.saves++
	for key, value := range changes {
		c.bytes += len(value)
		c.records[key] = value
	}
	maps.DeleteFunc(c.records, func(_ string, value []byte) bool { return value == nil })
	return nil
}

func TestManyEventsTakeOneSaveOfWhatHasChanged(t *testing.T) {
	store := &countingStore{}
	w := newWorld(t, "a1", "b1")
	w.config.Store = store
	w.start(taskOf("web", "cpus:0.1").Times(40)...)
	w.stream.OnEvent(nil)
	whole := len(slices.Concat(slices.Collect(maps.Values(store.records))...))
	check(errors.Join(w.fail("web-1"), w.fail("web-2"), w.fail("web-3")))
	store.saves, store.bytes = 0, 0
	w.send(w.HandleAll(w.stream.Events()...)).wantCount("saves", store.saves, 1)
	if store.bytes > whole/10 || w.status("web-3").State != placement.StateWaiting {
		t.Errorf("it wrote %d of %d bytes, and has %v", store.bytes, whole, w.status("web-3"))
	}
}

func TestTheZeroSchedulerOnlyFails(t *testing.T) {
	var s placement.Scheduler
	for _, method := range []func() ([]*pb.Call, error){
		s.Tick, s.Uninstall,
		func() ([]*pb.Call, error) { return s.Handle(&pb.Event{}) },
		func() ([]*pb.Call, error) { return s.SetTasks() },
		func() ([]*pb.Call, error) { return s.AddTasks() },
		func() ([]*pb.Call, error) { return s.RemoveTasks() },
		func() ([]*pb.Call, error) { return s.Restart("x") },
		func() ([]*pb.Call, error) { return s.Replace("x") },
		func() ([]*pb.Call, error) { return s.Release() },
	} {
		_, err := method()
		wantError(t, err, "not made by NewScheduler")
	}
	_, found := s.StatusOf("x")
	if found || s.Subscribe() == nil || s.FrameworkID() != "" || !s.NextTick().IsZero() || s.Uninstalled() || s.Removed() ||
		len(s.Status())+len(s.Orphans())+len(s.Releasing())+len(s.Rollouts()) > 0 {
		t.Error("it knows of something")
	}
}
