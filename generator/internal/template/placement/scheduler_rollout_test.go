package placement_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/mastertest"
	"github.com/allot/allot/generator/internal/template/placement"
)

func replicas(count int, command string, policy placement.RolloutPolicy) []placement.Task {
	return with(service("web", command), func(t *placement.Task) { t.Rollout = policy }).Times(count)
}

func (w *world) wantRollout(patterns ...string) *world {
	w.t.Helper()
	if got := w.Rollouts(); !slices.EqualFunc(got, patterns, func(r placement.Rollout, pattern string) bool { return matches(r.String(), pattern) }) {
		w.t.Fatalf("got the rollouts %q, want %q; the tasks are %q", got, patterns, w.Status())
	}
	return w
}

func TestARolloutKeepsToItsFloorAndSurge(t *testing.T) {
	for _, test := range []struct {
		policy       placement.RolloutPolicy
		fewest, most int
	}{
		{placement.RolloutPolicy{}, 3, 4},
		{placement.RolloutPolicy{Floor: 2}, 2, 4},
		{placement.RolloutPolicy{Floor: -1}, 0, 4},
		{placement.RolloutPolicy{Surge: 2}, 4, 6},
		{placement.RolloutPolicy{Floor: 3, Surge: 1}, 3, 5},
	} {
		w := newWorld(t, "a1", "b1").start(replicas(4, "v1", test.policy)...).set(replicas(4, "slow", test.policy)...)
		if fewest, most := w.fewestRunning(3 * time.Minute); fewest != test.fewest || most != test.most {
			t.Errorf("%+v: from %d to %d ran, want %d to %d", test.policy, fewest, most, test.fewest, test.most)
		}
		w.wantRunning("slow", "slow", "slow", "slow").wantRollout().wantCount("launches", len(w.launches), 8)
	}
}

func TestARolloutWaitsForHealth(t *testing.T) {
	checked := func(command string) []placement.Task {
		return with(service("web", command), func(t *placement.Task) {
			t.Health = placement.HealthCheck{Command: "true", Delay: 20 * time.Second}
			t.Rollout.HealthyFor = time.Minute
		}).Times(2)
	}
	w := newWorld(t, "a1").start(checked("v1")...).set(checked("v2")...).wait(75*time.Second).wantRunning("v1", "v2")
	w.want("web-0 running on a1, healthy", "web-1 running on a1, healthy, out of date").wantRollout(`web rolling, 0 of 2 updated: waiting for "web-0" to come up`)
	w.wait(2*time.Minute).wantRunning("v2", "v2")
	w.set(checked("sick")...).wait(5 * time.Minute).wantRollout(`web stopped*failed its health check*`)
	w.wantCount("failures of the other", w.status("web-1").Failures, 0)
}

func TestTasksOfUnknownHealthGoOneAtATime(t *testing.T) {
	for _, floor := range []int{0, 2} {
		checked := func(command string) []placement.Task {
			return with(service("web", command), func(t *placement.Task) {
				t.Health = placement.HealthCheck{Command: "true", Delay: time.Hour}
				t.Rollout.Floor = floor
			}).Times(3)
		}
		newWorld(t, "a1").start(checked("v1")...).set(checked("v2")...).wait(time.Minute).wantRunning("v1", "v1", "v2")
	}
}

func TestABadVersionStopsAtOneTask(t *testing.T) {
	bad := replicas(3, "crash", placement.RolloutPolicy{})
	w := newWorld(t, "a1").start(replicas(3, "v1", placement.RolloutPolicy{})...).set(bad...).wait(time.Minute)
	w.start(bad...).wantRunning("v1", "v1").wantRollout(`web stopped, 0 of 3 updated: "web-0" has failed * times: TASK_FAILED*`)
	// A task that crashes meanwhile comes back as it was, though the scheduler is a new one.
	w.after(w.fail("web-2"), 5*time.Second).wantRunning("v1", "v1")
	w.want("web-0 waiting*", "web-1 running on a1, out of date: the rollout has stopped*", "web-2 running on a1, out of date*")
	w.set(replicas(3, "v3", placement.RolloutPolicy{})...).wait(time.Minute).wantRunning("v3", "v3", "v3").wantRollout()
}

func TestABadVersionIsReverted(t *testing.T) {
	for _, surge := range []int{0, 1} {
		policy := placement.RolloutPolicy{Revert: true, Surge: surge}
		w := newWorld(t, "a1", "b1").start(replicas(3, "v1", policy)...).set(replicas(3, "v2", policy)...).wait(time.Minute)
		// The version is good for the first task only, and comes with a fourth.
		w.behave = func(l mastertest.Launch) mastertest.Behavior {
			return mastertest.Behavior{LaunchFails: l.Task.GetCommand().GetValue() == "v3" && strings.HasPrefix(l.Task.GetName(), "web-1")}
		}
		w.start(replicas(4, "v3", policy)...)
		if fewest, _ := w.fewestRunning(time.Minute); fewest < 3+surge {
			t.Errorf("with a surge of %d, only %d ran", surge, fewest)
		}
		w.start(replicas(4, "v3", policy)...).wantRunning("v2", "v2", "v2", "v2").wantRollout(`web reverted, 0 of 4 updated: "web-1" has failed 3 times*`)
		w.set(replicas(4, "v2", policy)...).wantRollout().wantCount("kills", w.sent["KILL"], w.wait(time.Minute).sent["KILL"])
	}
}

func TestAVersionThatCrashesLateIsReverted(t *testing.T) {
	policy := placement.RolloutPolicy{Revert: true}
	w := newWorld(t, "a1").start(replicas(3, "v1", policy)...)
	w.behave = func(l mastertest.Launch) mastertest.Behavior {
		return mastertest.Behavior{Exits: l.Task.GetCommand().GetValue() == "v2", RunsFor: 25 * time.Second, ExitCode: 1}
	}
	w.set(replicas(3, "v2", policy)...).wait(5*time.Minute).wantRunning("v1", "v1", "v1")
}

func TestAVersionThatFitsNowhereIsReverted(t *testing.T) {
	web := with(taskOf("web", "cpus:1"), func(t *placement.Task) { t.Rollout.Revert, t.Restart.StartTimeout = true, time.Minute })
	w := newWorld(t, "a1").start(web)
	web.Request = sdk.MustParseRequest("cpus:100")
	w.set(web).wait(2 * time.Minute).want("web running on a1, out of date: the wanted version was given up: *has not come up within 1m0s")
}

func TestGoingBackUsesTheEarlierPrepare(t *testing.T) {
	prepared := func(command string) placement.Task {
		return with(taskOf("web", "cpus:1"), func(t *placement.Task) {
			t.Version, t.Rollout.Revert = command, true
			t.Prepare = func(info *pb.TaskInfo, _ sdk.Resources) { info.Command.Value = &command }
		})
	}
	newWorld(t, "a1").start(prepared("v1")).set(prepared("crash")).wait(time.Minute).wantRunning("v1")
}

func TestARolloutWaitsWhileAnotherTaskIsDown(t *testing.T) {
	nodes := func(version string) []placement.Task {
		return with(database(100), func(t *placement.Task) {
			t.Version, t.Constraints = version, placement.MustParseConstraints("hostname:UNIQUE")
		}).Times(3)
	}
	w := newWorld(t, "a1", "b1", "c1").start(nodes("1")...)
	w.after(w.master.LoseAgent("c1"), time.Second).start(nodes("2")...).wantCount("kills", w.sent["KILL"], 0).wantRollout(`*"db-2", which is down`)
	w.after(w.master.ReconnectAgent("c1"), time.Minute).wantRollout().wantCount("kills", w.sent["KILL"], 3)
	w.wantVolumes("a1/data:100", "b1/data:100", "c1/data:100")
}

func TestWhatMakesATaskOutOfDate(t *testing.T) {
	for name, test := range map[string]struct {
		change   func(*placement.Task)
		restarts int
	}{
		"image":      {func(t *placement.Task) { t.Image.Name = "busybox" }, 1},
		"env":        {func(t *placement.Task) { t.Env = map[string]string{"A": ""} }, 1},
		"secret":     {func(t *placement.Task) { t.Secrets = map[string]placement.Secret{"A": {Name: "a"}} }, 1},
		"file":       {func(t *placement.Task) { t.Files = []placement.File{{URI: "/a"}} }, 1},
		"user":       {func(t *placement.Task) { t.User = "web" }, 1},
		"label":      {func(t *placement.Task) { t.Labels = map[string]string{"a": "b"} }, 1},
		"port":       {func(t *placement.Task) { t.Ports = []placement.Port{{Name: "a"}} }, 1},
		"health":     {func(t *placement.Task) { t.Health.TCP = true }, 1},
		"grace":      {func(t *placement.Task) { t.KillGrace = time.Minute }, 1},
		"version":    {func(t *placement.Task) { t.Version = "2" }, 1},
		"empty env":  {func(t *placement.Task) { t.Env = map[string]string{} }, 0},
		"constraint": {func(t *placement.Task) { t.Constraints = placement.MustParseConstraints("rack:IS:z") }, 0},
		"policies":   {func(t *placement.Task) { t.Priority, t.Restart.Attempts, t.Rollout.Surge = 1, 1, 1 }, 0},
	} {
		web := taskOf("web", "cpus:1; ports:1")
		w := newWorld(t, "a1").start(web)
		w.set(with(web, test.change)).wait(time.Second).wantCount("launches after a new "+name, len(w.launches), 1+test.restarts)
	}
}

func TestASecretIsStoredOnlyToGoBackTo(t *testing.T) {
	for _, revert := range []bool{false, true} {
		web := with(taskOf("web", "cpus:1"), func(t *placement.Task) {
			t.Secrets, t.Rollout.Revert = map[string]placement.Secret{"KEY": {Value: "hunter2"}}, revert
		})
		w := newWorld(t, "a1").start(web).start(web).want("web running on a1")
		if stored := fmt.Sprintf("%s", must(w.config.Store.Load())); strings.Contains(stored, "hunter2") != revert {
			t.Errorf("with Revert %t, the Store has %s", revert, stored)
		}
		if printed := fmt.Sprintf("%v %+v %#v", web, web, web); strings.Contains(printed, "hunter2") {
			t.Errorf("the task prints as %s", printed)
		}
		w.set().wait(time.Second).wantCount("records", len(must(w.config.Store.Load())), 2)
	}
}

// scheduleWindow has the agent a1 maintained for an hour.
func (w *world) scheduleWindow(in time.Duration) error {
	start := w.master.Now().Add(in)
	return w.master.ScheduleMaintenance(sdk.Unavailability{Start: start, End: start.Add(time.Hour)}, "a1")
}

func TestTasksLeaveAheadOfMaintenance(t *testing.T) {
	for _, surge := range []int{0, 1} {
		w := newWorld(t, "a1").start(replicas(3, "v1", placement.RolloutPolicy{Surge: surge})...)
		w.after(w.scheduleWindow(70*time.Minute), 9*time.Minute).wantCount("launches", len(w.launches), 3)
		// With nowhere to go, they stay.
		w.wait(5*time.Minute).wantRunning("v1", "v1", "v1").wantCount("answers", w.sent["ACCEPT_INVERSE_OFFERS"], 0)
		w.master.MustAddAgent("b1", machine)
		if fewest, _ := w.fewestRunning(2 * time.Minute); fewest < 2+surge {
			t.Errorf("with a surge of %d, only %d ran", surge, fewest)
		}
		w.want("web-0 running on b1", "web-1 running on b1", "web-2 running on b1")
		if w.sent["ACCEPT_INVERSE_OFFERS"] == 0 {
			t.Error("the inverse offer was not accepted")
		}
	}
}

func TestAMoveIsCalledOffWithItsWindow(t *testing.T) {
	w := newWorld(t, "a1").start(replicas(1, "v1", placement.RolloutPolicy{Surge: 1})...)
	w.after(w.scheduleWindow(30*time.Minute), time.Minute).want("web-0 running on a1: its next launch waits: *in maintenance*")
	w.after(w.master.SetMaintenanceSchedule(nil), time.Minute).want("web-0 running on a1").wantCount("launches", len(w.launches), 1)
}

func TestATaskMovesWhileItsRolloutIsStopped(t *testing.T) {
	policy := placement.RolloutPolicy{Surge: 2}
	w := newWorld(t, "a1").start(replicas(2, "v1", policy)...)
	w.send(w.AddTasks(replicas(1, "crash", policy)...)).wait(time.Minute).set(replicas(2, "crash", policy)...).add("b1")
	w.after(w.scheduleWindow(30*time.Minute), time.Minute)
	if status := w.status("web-1"); status.Agent.ID != "b1" || !status.OutOfDate || len(status.Surge) > 0 {
		t.Errorf("got %v, with the surge %v", status, status.Surge)
	}
}

func TestATaskMovesWithinItsUniqueRack(t *testing.T) {
	w := newWorld(t, "a1").start(taskOf("web", "cpus:1", "rack:UNIQUE")).add("a2")
	w.after(w.scheduleWindow(time.Minute), 30*time.Second).want("web running on a2")
}

func TestAStatefulTaskStaysThroughAWindow(t *testing.T) {
	w := newWorld(t, "a1", "b1").start(database(100))
	w.after(w.scheduleWindow(30*time.Minute), time.Minute).wantCount("answers", w.sent["ACCEPT_INVERSE_OFFERS"], 0)
	if w.status("db").Window.IsZero() {
		t.Error("its status shows no window")
	}
	w.set(with(database(100), func(t *placement.Task) { t.Constraints = placement.MustParseConstraints("rack:IS:b") }))
	w.after(w.fail("db"), 5*time.Second).want("db running on a1")
	w.after(w.master.SetMaintenanceSchedule(nil), time.Minute)
	if window := w.status("db").Window; !window.IsZero() {
		t.Errorf("its status still shows %v", window)
	}
}
