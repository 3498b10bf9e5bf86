package placement_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/mastertest"
	"github.com/allot/allot/generator/internal/template/placement"
)

func TestTheWaitDoublesAndOutlastsTheScheduler(t *testing.T) {
	task := with(service("web", "crash"), func(t *placement.Task) { t.Restart.MaxBackoff = 100 * time.Second })
	w := newWorld(t, "a1").start(task).wait(time.Minute).want("web waiting: backing off for *TASK_FAILED*")
	w.start(task).wait(5 * time.Minute)
	for i, want := range []time.Duration{1, 2, 4, 8, 16, 32, 64, 100, 100} {
		if got := w.launches[i+1].at.Sub(w.launches[i].at) - 2*time.Second; got != want*time.Second {
			t.Errorf("wait %d was %v, want %d s", i+1, got, want)
		}
	}

	w.behave = func(mastertest.Launch) mastertest.Behavior { return mastertest.Behavior{} }
	w.wait(12*time.Minute).wantCount("failures", w.status("web").Failures, 0)
	w.after(w.fail("web"), 2*time.Second).want("web running on a1")
}

func TestATaskStaysFailedAfterItsAttempts(t *testing.T) {
	for _, once := range []bool{false, true} {
		task := with(service("x", "crash"), func(t *placement.Task) { t.Once, t.Restart.Attempts = once, 3 })
		w := newWorld(t, "a1").start(task).start(task).wait(time.Minute).want("x failed: TASK_FAILED*")
		w.wantCount("launches", len(w.launches), 3)
		w.send(w.Restart("x")).wait(time.Minute).wantCount("launches", len(w.launches), 6)
		task.Command = "fixed"
		w.set(task).wait(time.Second).want("x running on a1")
	}
}

func TestALaunchThatHangsIsTriedAgain(t *testing.T) {
	w := newWorld(t, "a1").start(with(service("web", "slow"), func(t *placement.Task) { t.Restart.StartTimeout = 20 * time.Second }))
	if status := w.status("web"); len(w.launches) != 2 || status.Failures != 1 || !strings.Contains(status.LastEnd, "not running within 20s") {
		t.Errorf("got %d launches, and %+v", len(w.launches), status)
	}
}

func TestAFailingTaskTriesOtherAgentsAndPorts(t *testing.T) {
	for name, test := range map[string]struct {
		task  placement.Task
		fails func(mastertest.Launch) bool
	}{
		"agents":         {taskOf("x", "cpus:1"), func(l mastertest.Launch) bool { return l.AgentID != "c1" }},
		"ports":          {taskOf("x", "cpus:1; ports:1"), hasFirstPort},
		"reserved ports": {with(taskOf("x", "cpus:1; ports:1"), func(t *placement.Task) { t.Keep = true }), hasFirstPort},
	} {
		w := newWorld(t, "a1", "b1", "c1")
		w.behave = func(l mastertest.Launch) mastertest.Behavior { return mastertest.Behavior{LaunchFails: test.fails(l)} }
		w.start(test.task)
		if w.status("x").State != placement.StateRunning || len(w.launches) > 4 {
			t.Errorf("%s: got %v after %d launches", name, w.Status(), len(w.launches))
		}
	}
}

func TestALaunchThatAnAgentDropsIsAFailure(t *testing.T) {
	w := newWorld(t, "a1")
	w.behave = func(l mastertest.Launch) mastertest.Behavior {
		return mastertest.Behavior{UnknownUser: l.AgentID == "a1"}
	}
	w.start(taskOf("x", "cpus:1"), with(taskOf("y", "cpus:1"), func(t *placement.Task) { t.Restart.Attempts = 2 }))
	w.add("b1").wait(time.Minute).want("x running on b1", "y failed: TASK_DROPPED*")
}

func hasFirstPort(l mastertest.Launch) bool {
	return must(sdk.FromProto(l.Task.Resources...)).Spans("ports")[0].Begin == 31000
}

func TestAnUnreachableTaskGetsItsGrace(t *testing.T) {
	task := with(taskOf("web", "cpus:1"), func(t *placement.Task) { t.Restart.UnreachableAfter = 5 * time.Minute })
	w := newWorld(t, "a1").start(task).add("b1")
	w.after(w.master.LoseAgent("a1"), 4*time.Minute).start(task).want("web unreachable on a1")
	w.after(w.master.ReconnectAgent("a1"), time.Minute).want("web running on a1").wantCount("launches", len(w.launches), 1)
	w.after(w.master.LoseAgent("a1"), 6*time.Minute).want("web running on b1")
}

func TestAJobThatFinishesOutOfSightStaysFinished(t *testing.T) {
	for _, attempts := range []int{0, 1} {
		task := with(job("job", "cpus:1"), func(t *placement.Task) { t.Restart.Attempts = attempts })
		w := newWorld(t, "a1").start(task)
		id := w.status("job").LaunchIDs[0]
		w.after(w.master.LoseAgent("a1"), time.Minute).start(task)
		check(w.master.FinishTask(w.FrameworkID(), id))
		w.after(w.master.ReconnectAgent("a1"), time.Minute).want("job finished")
		task.Command = "edited"
		w.set(task).wait(time.Minute).want("job finished").wantCount("launches", len(w.launches), 1)
	}
}

func TestRestartKeepsTheData(t *testing.T) {
	w := newWorld(t, "a1", "b1").start(database(100))
	before := w.status("db")
	w.send(w.Restart("db")).wait(time.Second).want("db running on a1")
	if after := w.status("db"); len(w.launches) != 2 || !after.Resources.Equal(before.Resources) {
		t.Errorf("it had %v, and after %d launches has %v", before.Resources, len(w.launches), after.Resources)
	}
}

func TestAGangStartsAgainWholeForAnyCause(t *testing.T) {
	for name, disturb := range map[string]func(*world){
		"a failure":     func(w *world) { check(w.fail("rank-1")) },
		"a restart":     func(w *world) { w.send(w.Restart("rank-1")) },
		"a replacement": func(w *world) { w.send(w.Replace("db")) },
		"a change":      func(w *world) { w.send(w.AddTasks(inGang("g", database(200))...)) },
		"a new member":  func(w *world) { w.send(w.AddTasks(inGang("g", job("more", "cpus:1"))...)) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "a1", "b1").start(inGang("g", append(job("rank", "cpus:1").Times(2), database(100))...)...)
			w.after(w.finish("rank-0"), time.Second)
			disturb(w)
			w.wait(time.Minute).wantCount("running", len(w.running()), len(w.Status())).wantCount("launches", len(w.launches), 3+len(w.Status()))
		})
	}
}

func TestAGangWaitsWholeForItsStatefulMember(t *testing.T) {
	w := newWorld(t, "a1", "b1", "c1").start(inGang("g", append(taskOf("rank", "cpus:4").Times(1), database(100))...)...)
	home := w.status("db").Agent.ID
	w.after(w.master.LoseAgent(home), 5*time.Minute).wantRunning()
	w.after(w.master.ReconnectAgent(home), time.Minute).wantRunning("run", "run").wantVolumes(home + "/data:100")
}

func TestAGangFailsWithOneOfItsTasks(t *testing.T) {
	bad := with(service("bad", "crash"), func(t *placement.Task) { t.Restart.Attempts = 2 })
	newWorld(t, "a1").start(inGang("g", bad, taskOf("good", "cpus:1"))...).want("bad failed*", "good failed*").wantRunning()
}

func TestTwoFrameworksDoNotStarveEachOthersGang(t *testing.T) {
	left := newWorld(t)
	right := left.twin()
	right.config.Framework, right.config.Store = sdk.NewFrameworkInfo("rival", "rival"), nil
	for _, w := range []*world{left, right} {
		w.Scheduler = must(placement.NewScheduler(w.config, inGang("g", taskOf("rank", "cpus:4").Times(3)...)...))
		w.connect()
	}
	for _, name := range []string{"n1", "n2", "n3", "n4"} {
		left.master.MustAddAgent(name, machine)
	}
	left.wait(2*time.Minute).wantCount("running", len(left.running())+len(right.running()), 3)
}

func TestTasksAreAddedAndRemovedSingly(t *testing.T) {
	var told []string
	w := newWorld(t, "a1")
	w.config.OnChange = func(status placement.Status) { told = append(told, status.ID+" "+string(status.State)) }
	w.start(taskOf("old", "cpus:1"))
	w.send(w.AddTasks(taskOf("new", "cpus:1"))).wait(time.Second).want("old running on a1", "new running on a1")
	w.loseNext("KILL", 1).send(w.RemoveTasks("old")).want("new running on a1", "old stopping on a1: since it was removed")
	w.wait(time.Minute).want("new running on a1")
	want := "old waiting, old starting, old running, new waiting, new starting, new running, old stopping, old finished"
	if got := strings.Join(told, ", "); got != want {
		t.Errorf("it told of %s, want %s", got, want)
	}

	_, err := w.RemoveTasks("old")
	wantError(t, err, `no task "old"`)
	w.send(w.AddTasks(inGang("g", taskOf("x", "cpus:1"))...))
	_, err = w.AddTasks(inGang("g", ranked(1, taskOf("y", "cpus:1")))...)
	wantError(t, err, `others of the gang "g" have another priority`)
}

func TestStatusHasHealthAndPorts(t *testing.T) {
	web := taskOf("web", "cpus:1; ports:2")
	web.Ports = []placement.Port{{Name: "admin"}, {Name: "http"}}
	web.Health = placement.HealthCheck{HTTP: "/", Port: "http", Failures: 100}
	w := newWorld(t, "a1").start(web).start(web).want("web running on a1, healthy")
	w.after(w.master.SetHealth(w.FrameworkID(), w.status("web").LaunchIDs[0], false), 20*time.Second).want("web running on a1, unhealthy")
	status := w.status("web")
	if fmt.Sprint(status.Ports) != "[admin:31000 http:31001]" || status.Address == "" || !status.Since.Equal(w.launches[0].at) || status.Last.GetHealthy() {
		t.Errorf("got %+v", status)
	}
}

func TestATaskWhoseCallIsInvalidHoldsUpNoOther(t *testing.T) {
	bad := with(taskOf("bad", "cpus:1"), func(t *placement.Task) {
		t.Prepare = func(info *pb.TaskInfo, _ sdk.Resources) { info.Resources = sdk.MustParse("gpus:1").Proto() }
	})
	newWorld(t, "a1").start(bad, taskOf("good", "cpus:1")).want("bad waiting: backing off*a master would refuse*", "good running on a1")
}

func TestCapabilitiesFollowTheTasks(t *testing.T) {
	w := newWorld(t)
	w.master.MustAddAgent("g1", "cpus:4; gpus:2")
	check(w.master.AddAgent(mastertest.Agent{ID: "far", Resources: sdk.MustParse("cpus:8"), Domain: sdk.Domain{Region: "west", Zone: "w1"}}))
	w.start(taskOf("train", "cpus:1; gpus:1")).want("train running on g1")
	w.loseNext("UPDATE_FRAMEWORK", 1).send(w.AddTasks(with(taskOf("big", "cpus:8"), func(t *placement.Task) { t.AllowRemote = true })))
	w.wait(6*time.Minute).want("train running on g1", "big running on far")
}
