package mastertest_test

import (
	"fmt"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/mastertest"
)

var killingState = capable(pb.FrameworkInfo_Capability_TASK_KILLING_STATE)

func behaving(behavior mastertest.Behavior) mastertest.Options {
	return mastertest.Options{OnLaunch: func(mastertest.Launch) mastertest.Behavior { return behavior }}
}

func command(id string, changes ...func(*pb.TaskInfo)) *pb.TaskInfo {
	task := sdk.NewCommandTask(id, "a1", small, "true")
	for _, change := range changes {
		change(task)
	}
	return task
}

func group(members ...*pb.TaskInfo) *pb.Offer_Operation {
	return sdk.LaunchGroupOp(sdk.NewDefaultExecutor("e1", frameworkID, sdk.MustParse("cpus:0.5; mem:32; disk:10")), members...)
}

func lengthOf(duration time.Duration) *pb.DurationInfo {
	return &pb.DurationInfo{Nanoseconds: proto.Int64(int64(duration))}
}

func grace(duration time.Duration) func(*pb.TaskInfo) {
	return func(task *pb.TaskInfo) { task.KillPolicy = &pb.KillPolicy{GracePeriod: lengthOf(duration)} }
}

// healthChecked leaves the times to Mesos: first after 15 s, then every 10 s.
func healthChecked(task *pb.TaskInfo) {
	task.HealthCheck = &pb.HealthCheck{Type: pb.HealthCheck_COMMAND.Enum(), Command: &pb.CommandInfo{Value: proto.String("true")}}
}

// launch runs operations, and asks for no more offers.
func (f *fixture) launch(operations ...*pb.Offer_Operation) {
	f.t.Helper()
	f.accept(operations...)
	f.send(sdk.SuppressCall(""))
}

// wantWithin acknowledges all that comes for a time, and compares it, as in "3s t1 KILLED".
func (f *fixture) wantWithin(duration time.Duration, want ...string) {
	f.t.Helper()
	start := f.Now()
	var got []string
	f.stream.OnEvent(func(event *pb.Event) {
		if event.GetType() == pb.Event_HEARTBEAT {
			return
		}
		line := fmt.Sprint(f.Now().Sub(start), " ", describe(event))
		if status := event.Update.GetStatus(); status != nil && status.Healthy != nil {
			line += fmt.Sprint(" healthy=", status.GetHealthy())
		}
		got = append(got, line)
		if ack := sdk.AcknowledgeCall("", event); ack != nil {
			f.send(ack)
		}
	})
	f.Advance(duration)
	f.stream.OnEvent(nil)
	same(f.t, "events", want, got)
}

func TestWhatACommandDoes(t *testing.T) {
	for name, c := range map[string]struct {
		behavior mastertest.Behavior
		want     []string
	}{
		"starts late":  {mastertest.Behavior{StartsAfter: 20 * time.Second}, []string{"20s t1 RUNNING"}},
		"too late":     {mastertest.Behavior{StartsAfter: time.Hour}, []string{"1m0s t1 FAILED"}},
		"never starts": {mastertest.Behavior{NeverStarts: true}, []string{"1m0s t1 FAILED"}},
		"no file":      {mastertest.Behavior{LaunchFails: true}, []string{"0s t1 FAILED"}},
		"no user":      {mastertest.Behavior{UnknownUser: true}, []string{"0s t1 DROPPED"}},
		"finishes":     {mastertest.Behavior{Exits: true, RunsFor: 5 * time.Second}, []string{"0s t1 RUNNING", "5s t1 FINISHED"}},
		"crashes":      {mastertest.Behavior{Exits: true, ExitCode: 1}, []string{"0s t1 RUNNING", "0s t1 FAILED"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, behaving(c.behavior))
			f.launch(sdk.LaunchOp(command("t1")))
			f.wantWithin(2*time.Minute, c.want...)
		})
	}
}

func TestRealTiming(t *testing.T) {
	f := newFixture(t, mastertest.Options{RealTiming: true}, killingState)
	f.launch(sdk.LaunchOp(command("t1"), command("t2")))
	f.send(sdk.KillCall("", "t2"))
	f.wantWithin(time.Second, "0s t2 KILLED", "200ms t1 STARTING", "200ms t1 RUNNING")
	f.send(sdk.KillCall("", "t1"))
	f.wantWithin(time.Second, "0s t1 KILLING", "100ms t1 KILLED")
}

func TestWithRealTimingTheMasterLearnsOfAnEndWithTheNextRetry(t *testing.T) {
	f := newFixture(t, mastertest.Options{RealTiming: true})
	f.launch(sdk.LaunchOp(command("t1")))
	f.Advance(time.Second)
	f.must(f.FinishTask(frameworkID, "t1"))
	f.wantUsed("cpus:1; mem:128")
	f.Advance(10 * time.Second)
	f.wantUsed("")
	f.send(sdk.ReconcileCall("", "t1"))
	f.wantEvents("t1 STARTING", "t1 STARTING", "t1 STARTING")
}

func TestGracePeriods(t *testing.T) {
	f := newFixture(t, behaving(mastertest.Behavior{StopsAfter: time.Hour}))
	f.launch(sdk.LaunchOp(command("t1"), command("t2", grace(time.Minute))), group(command("t3", grace(time.Minute))))
	f.wantAcknowledged("t1 RUNNING", "t2 RUNNING", "t3 RUNNING")
	f.send(sdk.KillCall("", "t1"))
	for _, id := range []string{"t2", "t3", "t3"} {
		kill := sdk.KillCall("", id)
		kill.Kill.KillPolicy = &pb.KillPolicy{GracePeriod: lengthOf(10 * time.Second)}
		f.send(kill)
	}
	same(t, "the state on the machine", pb.TaskState_TASK_KILLING, f.Machines()[0].Processes[0].State)
	f.wantWithin(time.Hour, "3s t1 KILLED", "10s t3 KILLED", "10s FAILURE e1", "1m0s t2 KILLED")
}

func TestAnHTTPCommandExecutorHeedsAShorterGracePeriodAndWaitsForItsAgent(t *testing.T) {
	f := newFixture(t, behaving(mastertest.Behavior{StopsAfter: time.Hour}), checkpoint)
	f.must(f.MarkAgentGone("a1"))
	f.must(f.AddAgent(mastertest.Agent{ID: "a2", Resources: sdk.MustParse(agentResources), HTTPCommandExecutor: true}))
	f.stream.Events()
	var tasks []*pb.TaskInfo
	for _, id := range []string{"t1", "t2", "t3"} {
		tasks = append(tasks, sdk.NewCommandTask(id, "a2", small, "true"))
	}
	f.launch(sdk.LaunchOp(tasks...))
	f.wantAcknowledged("t1 RUNNING", "t2 RUNNING", "t3 RUNNING")
	for _, period := range []time.Duration{time.Minute, 5 * time.Second, time.Minute} {
		kill := sdk.KillCall("", "t1")
		kill.Kill.KillPolicy = &pb.KillPolicy{GracePeriod: lengthOf(period)}
		f.send(kill)
	}
	f.wantWithin(time.Minute, "5s t1 KILLED")

	f.must(f.DisconnectAgent("a2"))
	f.must(f.FinishTask(frameworkID, "t2"))
	f.Advance(61 * time.Second)
	f.must(f.FinishTask(frameworkID, "t3"))
	f.must(f.ReconnectAgent("a2"))
	f.wantEvents("t2 FAILED", "t3 FINISHED", "t2 FAILED", "t3 FINISHED")
}

func TestHealthChecks(t *testing.T) {
	f := newFixture(t, mastertest.Options{})
	f.launch(sdk.LaunchOp(command("t1", healthChecked), command("t2")))
	f.wantWithin(time.Hour, "0s t1 RUNNING", "0s t2 RUNNING", "15s t1 RUNNING healthy=true")
	wantError(t, f.SetHealth(frameworkID, "t2", false), "no health check")

	f.must(f.SetHealth(frameworkID, "t1", false))
	f.wantWithin(20*time.Second, "5s t1 RUNNING healthy=false", "15s t1 RUNNING healthy=false")
	same(t, "health on the machine", false, f.Machines()[0].Processes[0].Healthy)
	f.must(f.SetHealth(frameworkID, "t1", true))
	f.wantWithin(20*time.Second, "5s t1 RUNNING healthy=true")
	f.must(f.SetHealth(frameworkID, "t1", false))
	f.wantWithin(time.Hour, "5s t1 RUNNING healthy=false", "15s t1 RUNNING healthy=false", "25s t1 RUNNING healthy=false", "25s t1 KILLED healthy=false")
	wantError(t, f.SetHealth(frameworkID, "t1", true), "not found")
}

func TestAHealthCheckThatHangsCountsAfterItsGracePeriod(t *testing.T) {
	f := newFixture(t, behaving(mastertest.Behavior{Unhealthy: true, ChecksHang: true}))
	f.launch(sdk.LaunchOp(command("t1", healthChecked, func(task *pb.TaskInfo) {
		task.HealthCheck.GracePeriodSeconds = proto.Float64(60)
		task.HealthCheck.ConsecutiveFailures = proto.Uint32(1)
	})))
	f.wantWithin(time.Hour, "0s t1 RUNNING", "1m5s t1 RUNNING healthy=false", "1m5s t1 KILLED healthy=false")
}

func TestACheckReportsChangesAndKillsNothing(t *testing.T) {
	f := newFixture(t, mastertest.Options{})
	f.launch(sdk.LaunchOp(command("t1", func(task *pb.TaskInfo) {
		task.Check = &pb.CheckInfo{Type: pb.CheckInfo_HTTP.Enum(), Http: &pb.CheckInfo_Http{Port: proto.Uint32(80)}}
	})))
	f.wantWithin(time.Minute, "0s t1 RUNNING", "15s t1 RUNNING")
	failing := &pb.CheckStatusInfo{Type: pb.CheckInfo_HTTP.Enum(), Http: &pb.CheckStatusInfo_Http{StatusCode: proto.Uint32(500)}}
	f.must(f.SetCheckResult(frameworkID, "t1", failing))
	f.wantWithin(time.Hour, "5s t1 RUNNING")
	f.send(sdk.ReconcileCall("", "t1"))
	same(t, "the status code", 500, f.stream.Events()[0].Update.Status.CheckStatus.Http.GetStatusCode())
	wantError(t, f.SetCheckResult(frameworkID, "t1", &pb.CheckStatusInfo{Type: pb.CheckInfo_TCP.Enum()}), "no check of the type TCP")
	wantError(t, f.SetCheckResult(frameworkID, "t1", nil), "nil")
}

func TestAGroupEndsWithAMemberThatDoesNotFinishWell(t *testing.T) {
	f := newFixture(t, mastertest.Options{})
	unlimited := func(task *pb.TaskInfo) { task.MaxCompletionTime = lengthOf(0) }
	limited := func(task *pb.TaskInfo) { task.MaxCompletionTime = lengthOf(time.Minute) }
	f.launch(group(command("t1"), command("t2", limited), command("t3", unlimited)))
	f.wantAcknowledged("t1 RUNNING", "t2 RUNNING", "t3 RUNNING")
	f.must(f.FinishTask(frameworkID, "t1"))
	f.wantWithin(time.Hour, "0s t1 FINISHED", "1m0s t2 FAILED", "1m0s t3 KILLED", "1m0s FAILURE e1")
	f.wantUsed("")
}

func TestAnExecutorThatNeverRegistersIsKilled(t *testing.T) {
	f := newFixture(t, behaving(mastertest.Behavior{NeverStarts: true}))
	f.launch(sdk.LaunchOp(sdk.NewExecutorTask("t1", "a1", small, sdk.NewCustomExecutor("e1", frameworkID, small, "./run"))))
	f.wantWithin(time.Hour, "1m0s FAILURE e1", "1m0s t1 FAILED")
	f.wantUsed("")
}

func TestALaunchShowsItsTaskInfoAndTheVolumesThatItFinds(t *testing.T) {
	var found []string
	f := newFixture(t, mastertest.Options{OnLaunch: func(launch mastertest.Launch) mastertest.Behavior {
		for volume := range launch.Volumes.All() {
			found = append(found, launch.Task.TaskId.GetValue()+" "+volume.ContainerPath())
		}
		launch.Task.Name = proto.String("changed")
		return mastertest.Behavior{}
	}})
	plain, nested := reservedDisk(100).Volume("v1", "data").MustBuild(), reservedDisk(100).Volume("v2", "var/data").MustBuild()
	f.launch(reserveDisk(200), sdk.CreateOp(plain, nested), sdk.LaunchOp(sdk.NewCommandTask("t1", "a1", small.Add(sdk.Of(plain, nested)), "./db")))
	same(t, "volumes", []string{"t1 data"}, found)
	info, err := f.TaskInfo(frameworkID, "t1")
	f.must(err)
	same(t, "name and command", "t1 ./db", info.GetName()+" "+info.Command.GetValue())

	f.must(f.AddAgent(busyAgent(t)))
	_, err = f.TaskInfo("old", "t1")
	wantError(t, err, "came with its agent")
}

func TestAGroupStartsBeforeItsExecutorFindsThatAMemberCannot(t *testing.T) {
	f := newFixture(t, mastertest.Options{OnLaunch: func(launch mastertest.Launch) mastertest.Behavior {
		return mastertest.Behavior{LaunchFails: launch.Task.TaskId.GetValue() == "t1"}
	}})
	f.launch(group(command("t1"), command("t2")))
	f.wantWithin(time.Minute, "0s t2 RUNNING", "0s t1 FAILED", "0s t2 KILLED", "0s FAILURE e1")
}
