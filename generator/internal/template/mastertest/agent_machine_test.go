package mastertest_test

import (
	"reflect"
	"testing"
	"time"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/mastertest"
)

// sendClaimToHungAgent has a1 hang just as it is sent a reservation, a volume and a task.
func sendClaimToHungAgent(t *testing.T) *fixture {
	f := newFixture(t, mastertest.Options{}, checkpoint)
	f.must(f.HangAgent("a1"))
	volume := reservedDisk(100).Volume("v1", "data").MustBuild()
	f.launch(withID("r", reserveDisk(100)), sdk.CreateOp(volume), sdk.LaunchOp(sdk.NewCommandTask("t1", "a1", small.Add(sdk.Of(volume)), "true")))
	f.send(sdk.ReconcileCall("", "t1"))
	f.send(sdk.ReconcileOperationsCall("", "r"))
	f.wantEvents("t1 STAGING", "r OPERATION_PENDING")
	same(t, "volumes by the master and on the machine", []int{1, 0}, f.volumeCounts())
	wantError(t, f.FailTask(frameworkID, "t1"), "has not reached")
	wantError(t, f.HangAgent("a1"), "not running")
	return f
}

func (f *fixture) volumeCounts() []int {
	return []int{f.agent("a1").Total.PersistentVolumes().Len(), f.Machines()[0].Resources.PersistentVolumes().Len()}
}

func TestAHungAgentGoesOnWithWhatItWasSent(t *testing.T) {
	f := sendClaimToHungAgent(t)
	f.must(f.ReconnectAgent("a1"))
	f.wantWithin(time.Hour, "0s t1 RUNNING", "0s r OPERATION_FINISHED")
	same(t, "volumes", []int{1, 1}, f.volumeCounts())
}

func TestAHungAgentThatIsRestartedHasLostWhatItWasSent(t *testing.T) {
	f := sendClaimToHungAgent(t)
	f.must(f.RestartAgent("a1"))
	f.wantAcknowledged("r OPERATION_DROPPED", "t1 DROPPED", "t1 DROPPED")
	same(t, "volumes", []int{0, 0}, f.volumeCounts())
	f.send(sdk.ReviveCall(""))
	same(t, "the offer", sdk.MustParse(agentResources), f.stream.Offers()[0].Resources().Unallocate())
}

func TestAnAgentThatWasUnreachableSaysNothingOfWhatItLost(t *testing.T) {
	f := sendClaimToHungAgent(t)
	f.wantWithin(time.Hour, "1m15s t1 UNREACHABLE", "1m15s r OPERATION_UNREACHABLE", "1m15s FAILURE")
	f.must(f.RebootAgent("a1"))
	f.send(sdk.ReconcileCall("", "t1"))
	f.wantEvents("t1 UNKNOWN")
	same(t, "volumes", []int{0, 0}, f.volumeCounts())
}

func TestACommandThatEndsWhileItsAgentIsDownHasFailed(t *testing.T) {
	f := newFixture(t, mastertest.Options{}, checkpoint)
	f.launch(sdk.LaunchOp(command("t1")), group(command("t2")))
	f.wantAcknowledged("t1 RUNNING", "t2 RUNNING")
	f.must(f.DisconnectAgent("a1"))
	wantError(t, f.DisconnectAgent("a1"), "stopped already")
	f.must(f.FinishTask(frameworkID, "t1"))
	f.must(f.FinishTask(frameworkID, "t2"))
	f.must(f.ReconnectAgent("a1"))
	events := f.stream.Events()
	same(t, "events", []string{"FAILURE e1", "t1 FAILED", "t2 FINISHED", "t1 FAILED", "t2 FINISHED"}, describeAll(events))
	same(t, "the uuid of the repeat", events[1].Update.Status.Uuid, events[3].Update.Status.Uuid)
	same(t, "the reason", pb.TaskStatus_REASON_EXECUTOR_TERMINATED, events[1].Update.Status.GetReason())
	f.wantUsed("")
}

func TestAMachineReturnsUnderANewID(t *testing.T) {
	for name, c := range map[string]struct {
		away time.Duration
		want []string
	}{
		"registered":  {0, []string{"t1 LOST", "FAILURE"}},
		"unreachable": {time.Hour, []string{"t1 UNREACHABLE", "FAILURE"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, mastertest.Options{}, checkpoint)
			f.accept(reserveDisk(100))
			f.run("t1")
			f.must(f.StopMachine("a1"))
			f.Advance(c.away)
			wantError(t, f.ReplaceAgentID("a1", "a1"), "already exists")
			f.must(f.ReplaceAgentID("a1", "again"))
			f.wantEvents(c.want...)
			wantError(t, f.ReconnectAgent("a1"), `now has the id "again"`)
			same(t, "machines", []mastertest.Machine{{AgentID: "again", Hostname: "a1", Resources: f.agent("a1").Total}}, f.Machines())
			left, err := f.Leftovers(frameworkID)
			f.must(err)
			same(t, "where the reservation is", "again", left[0].AgentID)
		})
	}
}

func TestANewLeaderSaysNothingOfTasksOnAnAgentThatNeverReturns(t *testing.T) {
	f := newFixture(t, mastertest.Options{}, checkpoint)
	f.run("t1")
	f.must(f.HangAgent("a1"))
	f.FailOver()
	f.stream = f.MustSubscribe(f.info, "web")
	f.wantWithin(time.Hour, "0s SUBSCRIBED", "10m0s FAILURE")
	f.must(f.ReconnectAgent("a1"))
	f.wantEvents("t1 RUNNING")
}

func TestLostCallsAndBrokenStreams(t *testing.T) {
	f := newFixture(t, mastertest.Options{})
	f.run("t1")
	f.LoseCalls(func(call *pb.Call) bool { return call.Kill != nil })
	f.send(sdk.KillCall("", "t1"))
	f.wantUsed("cpus:1; mem:128")

	f.LoseCalls(nil)
	f.stream.Break()
	f.send(sdk.KillCall("", "t1"))
	f.wantUsed("")
	f.Advance(time.Minute)
	same(t, "events on a broken stream", 0, len(f.stream.Events()))
	same(t, "it is closed", false, f.stream.Closed())
}

func TestAfterFunc(t *testing.T) {
	var master mastertest.Master
	start := master.Now()
	var times []time.Duration
	note := func() { times = append(times, master.Now().Sub(start)) }
	master.AfterFunc(time.Minute, note)
	master.AfterFunc(-time.Minute, note)
	master.AfterFunc(time.Second, note)()
	master.Advance(time.Hour)
	same(t, "times", []time.Duration{0, time.Minute}, times)
}

func TestNoMethodOfAZeroValuePanics(t *testing.T) {
	for _, kind := range []reflect.Type{reflect.TypeFor[mastertest.Master](), reflect.TypeFor[mastertest.Operator](), reflect.TypeFor[mastertest.Stream]()} {
		for index := range reflect.PointerTo(kind).NumMethod() {
			name := reflect.PointerTo(kind).Method(index).Name
			if name == "MustAddAgent" || name == "MustSubscribe" {
				continue
			}
			t.Run(kind.Name()+"."+name, func(*testing.T) {
				method := reflect.New(kind).Method(index)
				var arguments []reflect.Value
				for position := range method.Type().NumIn() {
					arguments = append(arguments, reflect.Zero(method.Type().In(position)))
				}
				if method.Type().IsVariadic() {
					arguments = arguments[:len(arguments)-1]
				}
				method.Call(arguments)
			})
		}
	}
	var master mastertest.Master
	master.MustAddAgent("a1", agentResources)
	same(t, "offers from a zero master", 1, len(master.MustSubscribe(sdk.NewFrameworkInfo("test")).Offers()))
	wantError(t, new(mastertest.Stream).Send(sdk.ReviveCall("")), "no master")
}
