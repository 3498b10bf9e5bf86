package mastertest_test

import (
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/mastertest"
)

func TestAnUpdateHoldsBackTheNextButNotTheResources(t *testing.T) {
	f := newFixture(t, mastertest.Options{})
	f.accept(sdk.LaunchOp(sdk.NewCommandTask("t1", "a1", small, "true")))
	running := f.stream.Events()[0]
	f.must(f.FinishTask(frameworkID, "t1"))
	f.wantEvents()
	f.wantUsed("")

	f.send(sdk.AcknowledgeCall("", running))
	finished := f.stream.Events()[0]
	same(t, "the next update", "t1 FINISHED", describe(finished))
	f.send(sdk.AcknowledgeCall("", running))
	same(t, "tasks before the last acknowledgement", 1, len(f.Tasks(frameworkID)))
	f.send(sdk.AcknowledgeCall("", finished))
	same(t, "tasks after it", 0, len(f.Tasks(frameworkID)))
}

func TestRetriesDoubleUpToTenMinutes(t *testing.T) {
	f := newFixture(t, mastertest.Options{})
	f.accept(sdk.LaunchOp(sdk.NewCommandTask("t1", "a1", small, "true")))
	start := f.Now()
	var seconds []float64
	f.stream.OnEvent(func(event *pb.Event) {
		if event.Update != nil {
			seconds = append(seconds, f.Now().Sub(start).Seconds())
		}
	})
	f.Advance(31 * time.Minute)
	same(t, "times", []float64{0, 10, 30, 70, 150, 310, 630, 1230, 1830}, seconds)
}

func TestAWrongAcknowledgementIsReportedAndStopsNothing(t *testing.T) {
	f := newFixture(t, mastertest.Options{})
	f.accept(sdk.LaunchOp(sdk.NewCommandTask("t1", "a1", small, "true")))
	update := f.stream.Events()[0]

	call := sdk.AcknowledgeCall("", update)
	call.Acknowledge.Uuid = []byte("sixteen bytes...")
	f.send(call)
	update.Update.Status.AgentId.Value = proto.String("a2")
	f.send(sdk.AcknowledgeCall("", update))
	f.wantRefusals(mastertest.CauseUnknownUpdate, sdk.CauseWrongAgent)
	f.Advance(10 * time.Second)
	f.wantEvents("t1 RUNNING")
}

func TestATaskIDIsTakenUntilItsEndIsAcknowledged(t *testing.T) {
	f := newFixture(t, mastertest.Options{})
	f.run("t1")
	f.must(f.FailTask(frameworkID, "t1"))
	f.wantEvents("t1 FAILED")
	f.accept(sdk.LaunchOp(sdk.NewCommandTask("t1", "a1", small, "true")))
	f.wantRefusals(sdk.CauseTaskIDTaken)
	f.wantAcknowledged("t1 ERROR")
	f.run("t1")
}

func TestKill(t *testing.T) {
	f := newFixture(t, mastertest.Options{}, capable(pb.FrameworkInfo_Capability_TASK_KILLING_STATE))
	f.run("t1")
	misdirected := sdk.KillCall("", "t1")
	misdirected.Kill.AgentId = &sdk.AgentID{Value: proto.String("a2")}
	f.send(misdirected)
	f.wantRefusals(sdk.CauseWrongAgent)
	f.wantUsed("cpus:1; mem:128")

	f.send(sdk.KillCall("", "t1"))
	f.wantAcknowledged("t1 KILLING", "t1 KILLED")
	f.wantUsed("")
	f.send(sdk.KillCall("", "t1"))
	f.wantEvents("t1 UNKNOWN")
}

func TestATaskFailsAtItsTimeLimit(t *testing.T) {
	f := newFixture(t, mastertest.Options{ManualStart: true})
	task := sdk.NewCommandTask("t1", "a1", small, "true")
	task.MaxCompletionTime = &pb.DurationInfo{Nanoseconds: proto.Int64(int64(time.Minute))}
	f.accept(sdk.LaunchOp(task))
	f.Advance(time.Minute - 1)
	f.wantEvents()
	same(t, "state", pb.TaskState_TASK_STAGING, f.Tasks(frameworkID)[0].State)
	f.Advance(1)
	f.wantEvents("t1 FAILED", "OFFERS a1")
}

func TestReports(t *testing.T) {
	f := newFixture(t, mastertest.Options{})
	f.run("t1")
	f.must(f.ResendUpdate(frameworkID, "t1"))
	f.wantEvents("t1 RUNNING")

	sick := &pb.TaskStatus{TaskId: &pb.TaskID{Value: proto.String("t1")}, State: pb.TaskState_TASK_RUNNING.Enum(), Healthy: proto.Bool(false)}
	f.must(f.ReportStatus(frameworkID, sick))
	same(t, "health", proto.Bool(false), f.stream.Events()[0].Update.Status.Healthy)
	same(t, "the uuid of the caller's message", nil, sick.Uuid)

	wantError(t, f.ReportStatus(frameworkID, nil), "not found")
	wantError(t, f.FinishTask("other", "t1"), `framework "other"`)
	wantError(t, f.ResendUpdate(frameworkID, "t2"), `task "t2"`)
	wantError(t, f.ReportTask(frameworkID, "t1", pb.TaskState_TASK_UNREACHABLE), "an agent can report")
	f.must(f.FinishTask(frameworkID, "t1"))
	wantError(t, f.FailTask(frameworkID, "t1"), "ended already")
}

func TestAnExecutorIsChargedOnceAndUntilItExits(t *testing.T) {
	f := newFixture(t, mastertest.Options{})
	executor := sdk.NewCustomExecutor("e1", frameworkID, sdk.MustParse("cpus:0.5"), "./run")
	f.accept(sdk.LaunchOp(sdk.NewExecutorTask("t1", "a1", small, executor)))
	f.wantAcknowledged("t1 RUNNING")
	f.send(sdk.ReviveCall(""))
	same(t, "executors in the offer", []string{"e1"}, f.stream.Offers()[0].ExecutorIDs())
	f.accept(sdk.LaunchOp(sdk.NewExecutorTask("t2", "a1", small, executor)))
	f.must(f.FinishTask(frameworkID, "t1"))
	f.wantAcknowledged("OFFERS a1", "t2 RUNNING", "t1 FINISHED")
	f.wantUsed("cpus:1.5; mem:128")

	f.must(f.ExitExecutor(frameworkID, "a1", "e1", 1))
	f.wantEvents("FAILURE e1", "t2 FAILED")
	f.wantUsed("")
	wantError(t, f.ExitExecutor(frameworkID, "a1", "e1", 1), `executor "e1"`)
}

func TestShutdown(t *testing.T) {
	f := newFixture(t, mastertest.Options{})
	executor := sdk.NewDefaultExecutor("e1", frameworkID, sdk.MustParse("cpus:0.5; mem:32; disk:10"))
	f.accept(sdk.LaunchGroupOp(executor), sdk.LaunchGroupOp(executor, sdk.NewCommandTask("t1", "a1", small, "true")))
	f.wantAcknowledged("t1 RUNNING")
	f.wantUsed("cpus:1.5; mem:160; disk:10")
	f.run("t2")

	f.send(sdk.ShutdownCall("", "a1", "e1"))
	f.send(sdk.ShutdownCall("", "a1", "t2"))
	f.wantEvents("t1 KILLED", "FAILURE e1", "t2 KILLED")
	f.wantUsed("")
	f.send(sdk.ShutdownCall("", "a1", "e1"))
	f.send(sdk.ShutdownCall("", "a2", "e1"))
	f.wantRefusals(mastertest.CauseUnknownExecutor, mastertest.CauseUnknownExecutor)
}
