package placement_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/placement"
)

func TestAFailedTaskStartsAgainUnderANewID(t *testing.T) {
	r := newRig(t, roomy)
	r.start(taskOf("web", "cpus:1"))
	first := r.launchID(0)
	r.after(r.master.FailTask(r.FrameworkID(), first))
	r.wantStatus("web running on a1")
	if status := r.Status()[0]; r.launchID(0) == first || !strings.Contains(status.LastEnd, "TASK_FAILED") {
		t.Errorf("it ran as %s, and now has %+v", first, status)
	}
}

func TestATaskThatRunsOnceStaysFinished(t *testing.T) {
	once := with(taskOf("job", "cpus:1"), func(t *placement.Task) { t.Once = true })
	r := newRig(t, roomy)
	r.start(once)
	r.after(r.master.FinishTask(r.FrameworkID(), r.launchID(0)))
	r.start(once)
	r.wantStatus("job finished")
}

func TestAnUnreachableTaskIsReplacedAndKilledOnItsReturn(t *testing.T) {
	r := newRig(t, roomy, roomy)
	r.start(taskOf("web", "cpus:1"))
	r.after(r.master.LoseAgent("a1"))
	r.after(r.master.ReconnectAgent("a1"))
	r.wantStatus("web running on a2")
	if running := r.master.Tasks(r.FrameworkID()); len(running) != 1 {
		t.Errorf("the master has the tasks %v", running)
	}
}

func TestAGangStartsAgainAsAWhole(t *testing.T) {
	r := newRig(t, roomy, roomy)
	r.start(inGang("g", taskOf("x", "cpus:3").Times(2)...)...)
	other := r.launchID(1)
	r.after(r.master.FailTask(r.FrameworkID(), r.launchID(0)))
	r.wantStatus("x-0 running", "x-1 running")
	if r.launchID(1) == other {
		t.Error("the task that did not fail ran on")
	}
}

func TestOnlyChangedTasksStartAgain(t *testing.T) {
	r := newRig(t, roomy)
	r.start(taskOf("same", "cpus:1"), taskOf("grown", "cpus:1"), taskOf("removed", "cpus:2"))
	same := r.launchID(0)
	r.do(r.SetTasks(taskOf("same", "cpus:1"), taskOf("grown", "cpus:3")))
	r.wantStatus("same running", "grown running")
	if cpus := r.Status()[1].Resources.Quantities().Get("cpus"); r.launchID(0) != same || cpus != 3 {
		t.Errorf("got %+v", r.Status())
	}
}

func TestTasksOutlastANewLeader(t *testing.T) {
	r := newRig(t, roomy)
	r.start(taskOf("web", "cpus:1"))
	before := r.launchID(0)
	r.master.FailOver()
	r.start(taskOf("web", "cpus:1"))
	r.wantStatus("web running on a1")
	if r.launchID(0) != before {
		t.Errorf("it ran as %s, and now as %s", before, r.launchID(0))
	}
}

func TestAnExecutorWhoseLaunchWasNeverSentIsCharged(t *testing.T) {
	small := sdk.MustParseRequest("cpus:0.5; mem:32; ports:1")
	pooled := placement.Task{ID: "t", Request: small, Executor: placement.Executor{ID: "pool", Request: small, Command: "run"}}
	r := newRig(t, "cpus:4; mem:1024; ports:[1-9]")
	crashed := must(placement.NewScheduler(r.config, pooled.Times(1)...))
	r.stream = must(r.master.Connect(crashed.Subscribe()))
	r.stream.OnEvent(func(event *pb.Event) { must(crashed.Handle(event)) })
	r.master.Advance(time.Second)

	r.start(pooled.Times(4)...)
	r.wantStatus("t-0 running", "t-1 running", "t-2 running", "t-3 running")
}

func TestAnIdleSchedulerGetsNoOffers(t *testing.T) {
	r := newRig(t, roomy)
	r.start(taskOf("web", "cpus:1"))
	r.stream.OnEvent(func(event *pb.Event) {
		if event.GetType() == pb.Event_OFFERS {
			t.Error("it got an offer")
		}
		r.send(r.Handle(event))
	})
	r.master.Advance(time.Hour)
}

// A fullStore fails every save.
type fullStore struct{ placement.MemoryStore }

func (*fullStore) Save(map[string][]byte) error { return errors.New("the disk is full") }

func TestNothingIsSentThatWasNotStored(t *testing.T) {
	r := newRig(t, roomy)
	r.config.Store = &fullStore{}
	scheduler := must(placement.NewScheduler(r.config, database(100)))
	events := must(r.master.Connect(scheduler.Subscribe())).Events()
	for _, event := range events {
		calls, err := scheduler.Handle(event)
		wantError(t, err, "the disk is full")
		if len(calls) > 0 {
			t.Errorf("got the calls %v", calls)
		}
	}
	if !slices.ContainsFunc(events, func(event *pb.Event) bool { return event.GetType() == pb.Event_SUBSCRIBED }) {
		t.Errorf("got only the events %v", events)
	}
}

func TestSchedulerRefuses(t *testing.T) {
	r := newRig(t, roomy)
	r.start(database(100))

	_, err := placement.NewScheduler(placement.Config{})
	wantError(t, err, "no Framework")
	_, err = r.SetTasks(with(taskOf("web", "cpus:1"), func(t *placement.Task) { t.Command = "" }))
	wantError(t, err, `task "web": it has no Command`)
	_, err = r.Replace("web")
	wantError(t, err, `no task "web"`)
	_, err = r.Handle(nil)
	wantError(t, err, "the event is nil")
	r.wantStatus("db running on a1")

	check(r.config.Store.Save(map[string][]byte{"stray": []byte("{}")}))
	_, err = placement.NewScheduler(r.config)
	wantError(t, err, `record "stray"`)
}
