package placement_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/placement"
)

// finishUntil finishes the oldest of the running tasks until one starts, and returns how many that took.
func (w *world) finishUntil(id string) (finished int) {
	for w.wait(10 * time.Second); w.status(id).State != placement.StateRunning && finished < 30; finished++ {
		w.after(w.master.FinishTask(w.FrameworkID(), w.master.Tasks(w.FrameworkID())[0].ID), 10*time.Second)
	}
	return finished
}

func TestRoomIsKeptForAnImportantTask(t *testing.T) {
	w := newWorld(t, "a1").start(ranked(9, job("small", "cpus:1")).Times(40)...)
	w.send(w.AddTasks(taskOf("report", "cpus:3"))).after(w.finish("small-0"), time.Second)
	if reason := w.status("small-9").Reason.String(); !strings.Contains(reason, `room is kept for "report" on a1`) {
		t.Errorf("a small task waits with %q", reason)
	}
	w.wantCount("more jobs that had to end", w.finishUntil("report"), 2)
}

func TestRoomIsKeptForAGangAndForAVolume(t *testing.T) {
	for _, tasks := range [][]placement.Task{
		inGang("g", taskOf("rank", "cpus:3").Times(2)...),
		{with(database(5000), func(t *placement.Task) { t.Request = sdk.MustParseRequest("cpus:1") })},
	} {
		w := newWorld(t, "a1", "b1").start(ranked(9, job("small", "cpus:1; disk:2000")).Times(60)...)
		finished := w.send(w.AddTasks(tasks...)).finishUntil(tasks[0].ID)
		if finished > 10 {
			t.Errorf("%d jobs had to end before %v", finished, w.status(tasks[0].ID))
		}
	}
}

func TestNoMoreRoomIsKeptThanCouldHelp(t *testing.T) {
	small := ranked(9, job("small", "cpus:1"))
	w := newWorld(t, "a1").start(append(small.Times(9), taskOf("huge", "cpus:5"))...)
	w.wantCount("running", len(w.running()), 4)

	// A task that waits for memory keeps only the cpus that it will need.
	w = newWorld(t, "a1").start(ranked(9, job("hog", "cpus:1; mem:4000")))
	w.send(w.AddTasks(append(small.Times(9), taskOf("big", "cpus:2; mem:4000"))...)).wait(time.Minute).wantCount("running", len(w.running()), 2)
}

func TestALongWaitEarnsRoomAmongEquals(t *testing.T) {
	w := newWorld(t, "a1").start(job("first", "cpus:1").Times(4)...)
	w.send(w.AddTasks(job("big", "cpus:3"))).send(w.AddTasks(job("small", "cpus:1").Times(40)...)).wait(11 * time.Minute)
	w.wantCount("jobs that had to end", w.finishUntil("big"), 3)
}

func TestRoomThatAServiceHoldsIsNotKeptFromEquals(t *testing.T) {
	w := newWorld(t, "a1").start(ranked(9, taskOf("service", "cpus:1")))
	w.send(w.AddTasks(taskOf("big", "cpus:4"), ranked(9, taskOf("lesser", "cpus:1")))).wait(time.Hour)
	w.want("service running*", "big waiting*", "lesser waiting: room is kept*")
	// The large task can then never fit, so nothing more is kept for it.
	w.send(w.AddTasks(taskOf("equal", "cpus:1"))).wait(time.Minute)
	w.want("service running*", "big waiting*", "lesser running*", "equal running*")
}

func preempting(task placement.Task) placement.Task {
	task.Preempt = true
	return task
}

func TestPreemptionStopsAsFewAsWillDo(t *testing.T) {
	on := func(rack string, task placement.Task) placement.Task {
		task.Constraints = placement.MustParseConstraints("rack:IS:" + rack)
		return ranked(5, task)
	}
	cluster := slices.Concat(
		on("a", taskOf("tiny", "cpus:1")).Times(4),
		[]placement.Task{on("b", taskOf("one", "cpus:1")), on("b", taskOf("three", "cpus:3"))},
		[]placement.Task{on("c", with(taskOf("kept", "cpus:4"), func(t *placement.Task) { t.Keep = true }))},
	)
	for name, test := range map[string]struct {
		tasks []placement.Task
		kills int
		runs  bool
	}{
		"one large task":       {[]placement.Task{preempting(taskOf("x", "cpus:3"))}, 1, true},
		"within a constraint":  {[]placement.Task{preempting(taskOf("x", "cpus:2", "rack:IS:a"))}, 2, true},
		"a gang":               {inGang("g", preempting(taskOf("x", "cpus:3")).Times(2)...), 4, true},
		"not asked for":        {[]placement.Task{taskOf("x", "cpus:3")}, 0, false},
		"no more important":    {[]placement.Task{ranked(5, preempting(taskOf("x", "cpus:3")))}, 0, false},
		"too large":            {[]placement.Task{preempting(taskOf("x", "cpus:5"))}, 0, false},
		"a gang too large":     {inGang("g", preempting(taskOf("x", "cpus:3")).Times(3)...), 0, false},
		"only a stateful task": {[]placement.Task{preempting(taskOf("x", "cpus:1", "rack:IS:c"))}, 0, false},
		"room without it":      {[]placement.Task{preempting(taskOf("x", "mem:10"))}, 0, true},
	} {
		w := newWorld(t, "a1", "b1", "c1").start(cluster...).wait(time.Minute)
		status := w.send(w.AddTasks(test.tasks...)).wait(2 * time.Minute).status(test.tasks[0].ID)
		if w.sent["KILL"] != test.kills || (status.State == placement.StateRunning) != test.runs {
			t.Errorf("%s: got %d kills, want %d, and %q", name, w.sent["KILL"], test.kills, w.Status())
		}
	}
}
