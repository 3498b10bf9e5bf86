package framework_test

import (
	"bytes"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/allot/allot/framework"
	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/mastertest"
	"github.com/allot/allot/sdk/v1/placement"
)

func TestTasksOutliveTheSchedulerAndTheMaster(t *testing.T) {
	c, store := newCluster(t), &testStore{}
	var log bytes.Buffer
	config := c.config(store)
	config.Logger = slog.New(slog.NewTextHandler(&log, nil))
	first := start(t, config, append(web(2), database())...)
	first.awaitRunning(3)
	launched := c.launched()
	first.stop()
	must(t, first.outcome())
	if !strings.Contains(log.String(), `msg="task running" task=db agent=a`) {
		t.Errorf("the log is:\n%s", &log)
	}

	second := start(t, c.config(store), append(web(2), database())...)
	second.awaitRunning(3)
	c.handler.Do(func(master *mastertest.Master) { master.FailOver() })
	must(t, second.AddTasks(web(3)[2]))
	second.awaitRunning(4)
	if now := c.launched(); len(now) != 4 || !slices.Equal(now[:3], launched) {
		t.Errorf("the master had %v, and now has %v", launched, now)
	}
}

func TestAnEmptyStoreInstallsNoTwin(t *testing.T) {
	c := newCluster(t)
	first := start(t, c.config(&testStore{}), web(2)...)
	id := first.awaitRunning(2).FrameworkID

	var duplicate *framework.DuplicateError
	for _, adopted := range []*pb.FrameworkID{nil, {Value: &[]string{"mistyped"}[0]}} {
		config := c.config(&testStore{})
		config.Framework.Id = adopted
		err := start(t, config, web(2)...).outcome()
		if !errors.As(err, &duplicate) || duplicate.ID != id || !strings.Contains(err.Error(), id) {
			t.Fatalf("got %v, want a duplicate of %s", err, id)
		}
	}

	// Another role is another framework.
	config := c.config(&testStore{})
	config.Framework = sdk.NewFrameworkInfo("shop", "staging")
	start(t, config, web(1)...).awaitRunning(1)

	config = c.config(&testStore{})
	config.Framework.Id = &pb.FrameworkID{Value: &id}
	start(t, config, web(2)...).awaitRunning(2)
	if err := first.outcome(); !errors.Is(err, placement.ErrTakenOver) {
		t.Errorf("the first returned %v", err)
	}
	if launched := c.launched(); len(launched) != 3 {
		t.Errorf("the master has %v", launched)
	}
}

func TestChangesFromOtherGoroutines(t *testing.T) {
	c := newCluster(t)
	config := c.config(&testStore{})
	var f *framework.Framework
	var told atomic.Int32
	config.OnChange = func(placement.Status) {
		if f.Status().Leading {
			told.Add(1)
		}
	}
	f, err := framework.New(config)
	must(t, err)
	if err := f.Restart("db"); !errors.Is(err, framework.ErrNotLeading) {
		t.Errorf("before Run, got %v", err)
	}
	must(t, f.SetTasks(database(), web(1)[0]))
	must(t, f.RemoveTasks("web-0"))
	r := launch(t, f)
	before := r.awaitRunning(1).Tasks[0]

	renamed := database()
	renamed.Volumes[0].Path = "other"
	if err := r.SetTasks(renamed); err == nil {
		t.Error("a volume was renamed")
	}
	for _, again := range []func(string) error{r.Restart, r.Replace} {
		must(t, again("db"))
		before = r.await("it runs again", func(status framework.Status) bool {
			return status.Tasks[0].State == placement.StateRunning && !slices.Equal(status.Tasks[0].LaunchIDs, before.LaunchIDs)
		}).Tasks[0]
	}

	must(t, r.RemoveTasks("db"))
	orphans := r.await("it is an orphan", func(status framework.Status) bool { return len(status.Tasks) == 0 && len(status.Orphans) == 1 }).Orphans
	must(t, r.Release(orphans[0].Claim))
	r.await("it is released", func(status framework.Status) bool { return len(status.Orphans) == 0 })
	if told.Load() < 6 {
		t.Errorf("OnChange was told %d times of three starts", told.Load())
	}
}

func TestUninstallLeavesNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("it looks for reservations for a quarter of a minute")
	}
	c, store := newCluster(t), &testStore{}
	first := start(t, c.config(store), append(web(1), database())...)
	first.awaitRunning(2)
	first.stop()
	must(t, first.outcome())

	// The second time there is nothing to do.
	for range 2 {
		f, err := framework.New(c.config(store), web(1)...)
		must(t, err)
		must(t, f.Uninstall())
		must(t, launch(t, f).outcome())
	}
	c.handler.Do(func(master *mastertest.Master) {
		for _, agent := range master.Operator().Agents() {
			if !agent.Total.Reserved().IsEmpty() || !agent.Used.IsEmpty() {
				t.Errorf("%s has %v, and uses %v", agent.ID, agent.Total, agent.Used)
			}
		}
		if all := master.Operator().Frameworks(); len(all) != 1 || !all[0].Removed {
			t.Errorf("the master has %+v", all)
		}
	})
	if records, _ := store.Load(); len(records) > 0 {
		t.Errorf("the Store has %s", records)
	}
}

func TestARemovedFramework(t *testing.T) {
	c, store := newCluster(t), &testStore{}
	first := start(t, c.config(store), database())
	before := first.awaitRunning(1)
	c.handler.Do(func(master *mastertest.Master) { must(t, master.Operator().Teardown(before.FrameworkID)) })
	if err := first.outcome(); !errors.Is(err, placement.ErrRemoved) {
		t.Fatalf("got %v", err)
	}

	config := c.config(store)
	config.NewIDIfRemoved = true
	after := start(t, config, database()).await("it runs under a new id", func(status framework.Status) bool {
		return status.Master != "" && status.FrameworkID != before.FrameworkID && status.Tasks[0].State == placement.StateRunning
	})
	if !after.Tasks[0].Resources.Equal(before.Tasks[0].Resources) {
		t.Errorf("it had %v, and has %v", before.Tasks[0].Resources, after.Tasks[0].Resources)
	}
}

func TestASlowStoreSlowsNothingElse(t *testing.T) {
	c := newCluster(t)
	var saves atomic.Int32
	var r *running
	ready := make(chan struct{})
	// The status can be read in the midst of each save, or this never ends.
	store := &testStore{onSave: func() error {
		<-ready
		r.Status()
		saves.Add(1)
		return nil
	}}
	const tasks = 300
	r = start(t, c.config(store), web(tasks)...)
	close(ready)
	r.awaitRunning(tasks)
	if saves.Load() > tasks/5 {
		t.Errorf("%d tasks took %d saves", tasks, saves.Load())
	}
}

func TestAFailedSaveEndsRunAndLaunchesNothing(t *testing.T) {
	c := newCluster(t)
	full := errors.New("the disk is full")
	err := start(t, c.config(&testStore{onSave: func() error { return full }}), web(1)...).outcome()
	if launched := c.launched(); !errors.Is(err, full) || len(launched) > 0 {
		t.Errorf("got %v, and the master has %v", err, launched)
	}
}

func TestBadConfigs(t *testing.T) {
	c := newCluster(t)
	for want, spoil := range map[string]func(*framework.Config){
		"no Client":       func(config *framework.Config) { config.Client = nil },
		"no Framework":    func(config *framework.Config) { config.Framework = nil },
		"needs a Store":   func(config *framework.Config) { config.Store = nil },
		"and an Election": func(config *framework.Config) { config.Election = &election{} },
		"takes no tasks":  func(config *framework.Config) { config.NewScheduler = (&echo{}).make },
		"no-such-folder":  func(config *framework.Config) { config.Store = placement.FileStore("no-such-folder/shop.json") },
	} {
		config := c.config(&testStore{})
		spoil(&config)
		if err := framework.Run(t.Context(), config, web(1)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	var zero framework.Framework
	if zero.Run(t.Context()) == nil || zero.SetTasks() == nil || zero.Replace("a") == nil || zero.Status().Leading {
		t.Error("the zero Framework does something")
	}
}
