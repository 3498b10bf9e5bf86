package mastertest_test

import (
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
	"github.com/allot/allot/generator/internal/template/mastertest"
)

func TestWhatBecomesOfATaskWithItsAgent(t *testing.T) {
	type master = *mastertest.Master
	cases := map[string]struct {
		change          func(master, string) error
		plain, survivor []string // The second is for a framework that sets checkpoint.
		state           mastertest.AgentState
	}{
		"disconnect": {master.DisconnectAgent, []string{"t1 LOST"}, nil, mastertest.AgentDisconnected},
		"restart":    {master.RestartAgent, []string{"t1 LOST"}, nil, mastertest.AgentConnected},
		"reboot":     {master.RebootAgent, []string{"t1 LOST"}, []string{"t1 FAILED", "t1 FAILED"}, mastertest.AgentConnected},
		"deactivate": {master.DeactivateAgent, nil, nil, mastertest.AgentConnected},
		"drain":      {master.DrainAgent, []string{"t1 KILLED"}, []string{"t1 KILLED"}, mastertest.AgentConnected},
		"lose":       {master.LoseAgent, []string{"t1 UNREACHABLE", "FAILURE"}, []string{"t1 UNREACHABLE", "FAILURE"}, mastertest.AgentUnreachable},
		"remove":     {master.RemoveAgent, []string{"t1 LOST", "FAILURE"}, []string{"t1 LOST", "FAILURE"}, mastertest.AgentRemoved},
		"gone":       {master.MarkAgentGone, []string{"t1 GONE_BY_OPERATOR", "FAILURE"}, []string{"t1 GONE_BY_OPERATOR", "FAILURE"}, mastertest.AgentGone},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			plain, survivor := newFixture(t, mastertest.Options{}), newFixture(t, mastertest.Options{}, checkpoint)
			for f, want := range map[*fixture][]string{plain: c.plain, survivor: c.survivor} {
				f.run("t1")
				f.must(c.change(f.Master, "a1"))
				f.wantEvents(want...)
				same(t, "state", c.state, f.Agents()[0].State)
				wantError(t, c.change(f.Master, "a2"), `agent "a2": not found`)
			}
		})
	}
}

func TestAnAgentReturnsWithItsVolumes(t *testing.T) {
	f := newFixture(t, mastertest.Options{})
	volume := reservedDisk(100).Volume("v1", "data").MustBuild()
	f.accept(reserveDisk(200), sdk.CreateOp(volume))
	total := f.agent("a1").Total
	f.must(f.RebootAgent("a1"))
	f.must(f.LoseAgent("a1"))
	f.must(f.ReconnectAgent("a1"))
	f.wantEvents("OFFERS a1", "RESCIND", "FAILURE", "OFFERS a1")
	same(t, "the offer", total, f.stream.Offers()[0].Resources().Unallocate())
	same(t, "its volumes", sdk.Of(volume), total.PersistentVolumes())
}

func TestAPartitionHidesWhatHappensUntilItHeals(t *testing.T) {
	f := newFixture(t, mastertest.Options{}, checkpoint)
	f.run("t1")
	f.run("t2")
	f.must(f.HangAgent("a1"))
	f.must(f.FinishTask(frameworkID, "t1"))
	f.send(sdk.KillCall("", "t2"))
	f.Advance(74 * time.Second)
	f.wantEvents()
	f.wantUsed("cpus:2; mem:256")

	f.Advance(time.Second)
	f.wantEvents("t1 UNREACHABLE", "t2 UNREACHABLE", "FAILURE")
	same(t, "state", pb.TaskState_TASK_UNREACHABLE, f.Tasks(frameworkID)[1].State)
	wantError(t, f.LoseAgent("a1"), "is unreachable")

	f.must(f.ReconnectAgent("a1"))
	f.wantAcknowledged("t1 RUNNING", "t2 RUNNING", "t1 FINISHED", "t1 FINISHED")
	f.wantUsed("cpus:1; mem:128")
}

func TestReconcilingTheUnknownDependsOnTheAgent(t *testing.T) {
	f := newFixture(t, mastertest.Options{})
	f.send(sdk.SuppressCall(""))
	for _, id := range []string{"lost", "gone", "removed"} {
		f.MustAddAgent(id, agentResources)
	}
	f.must(f.LoseAgent("lost"))
	f.must(f.MarkAgentGone("gone"))
	f.must(f.RemoveAgent("removed"))
	f.stream.Events()
	for agentID, want := range map[string][]string{
		"a1":      {"x GONE", "x OPERATION_UNKNOWN"},
		"lost":    {"x UNREACHABLE", "x OPERATION_UNREACHABLE"},
		"gone":    {"x GONE_BY_OPERATOR", "x OPERATION_GONE_BY_OPERATOR"},
		"removed": {"x UNKNOWN", "x OPERATION_UNKNOWN"},
		"never":   {"x UNKNOWN", "x OPERATION_UNKNOWN"},
	} {
		tasks, operations := sdk.ReconcileCall("", "x"), sdk.ReconcileOperationsCall("", "x")
		tasks.Reconcile.Tasks[0].AgentId = &sdk.AgentID{Value: &agentID}
		operations.ReconcileOperations.Operations[0].AgentId = &sdk.AgentID{Value: &agentID}
		f.send(tasks)
		f.send(operations)
		f.wantEvents(want...)
	}
}

func TestADrainedAgentIsOfferedOnlyOnceReactivated(t *testing.T) {
	f := newFixture(t, mastertest.Options{})
	f.must(f.DrainAgent("a1"))
	f.must(f.RestartAgent("a1"))
	f.Advance(time.Minute)
	f.wantEvents("RESCIND")
	f.must(f.ReactivateAgent("a1"))
	f.Advance(time.Second)
	f.wantEvents("OFFERS a1")
}

func TestMaintenance(t *testing.T) {
	f := newFixture(t, mastertest.Options{})
	wantError(t, f.StartMaintenance("a1"), "no maintenance window")
	window := sdk.Unavailability{Start: f.Now().Add(time.Minute), End: f.Now().Add(time.Hour)}
	wantError(t, f.ScheduleMaintenance(window, "a1", "a2"), `agent "a2"`)
	wantError(t, f.ScheduleMaintenance(sdk.Unavailability{Start: window.End, End: window.Start}, "a1"), "before its start")
	f.wantEvents()

	f.must(f.ScheduleMaintenance(window, "a1"))
	f.Advance(2 * time.Minute)
	f.wantEvents("RESCIND", "OFFERS a1", "INVERSE_OFFERS")
	same(t, "the offer's window", window, f.stream.Offers()[0].Unavailability())

	f.must(f.StartMaintenance("a1"))
	wantError(t, f.ReconnectAgent("a1"), "is down")
	f.wantRule(allocator.Maintenance)
	f.must(f.StopMaintenance("a1"))
	f.wantRule(allocator.AgentInactive)
	f.must(f.ReconnectAgent("a1"))
	f.wantEvents("RESCIND", "RESCIND_INVERSE_OFFER", "FAILURE", "OFFERS a1")
	same(t, "the window afterwards", sdk.Unavailability{}, f.stream.Offers()[0].Unavailability())
}

func busyAgent(t *testing.T) mastertest.Agent {
	t.Helper()
	held, err := small.Allocate("db")
	if err != nil {
		t.Fatal(err)
	}
	return mastertest.Agent{
		ID:        "a2",
		Resources: sdk.MustParse(agentResources),
		Tasks:     []mastertest.Task{{FrameworkID: "old", ID: "t1", ExecutorID: "e1", State: pb.TaskState_TASK_RUNNING, Resources: held}},
		Executors: []*pb.ExecutorInfo{sdk.NewCustomExecutor("e1", "old", held, "./run")},
	}
}

func TestAFrameworkFindsTheTasksThatAnAgentCameWith(t *testing.T) {
	f := newFixture(t, mastertest.Options{})
	info := sdk.NewFrameworkInfo("old", "db")
	info.Id = &pb.FrameworkID{Value: proto.String("old")}
	f.must(f.AddAgent(busyAgent(t)))
	f.must(f.AddFramework(info))
	wantError(t, f.AddFramework(info), "already exists")
	wantError(t, f.AddFramework(nil), "")
	same(t, "what is offered", sdk.MustParse("cpus:2; mem:3840; disk:1000"), f.agent("a2").Offered.Unallocate())

	f.stream = f.MustSubscribe(info)
	f.send(sdk.ReconcileCall(""))
	f.wantEvents("SUBSCRIBED", "t1 RUNNING")
	f.send(sdk.TeardownCall(""))
	same(t, "what is used after teardown", sdk.Resources{}, f.agent("a2").Used)
}

func TestABadAgentIsNotAdded(t *testing.T) {
	for part, spoil := range map[string]func(*mastertest.Agent){
		"already exists":      func(a *mastertest.Agent) { a.ID = "a1" },
		"Options.Domain":      func(a *mastertest.Agent) { a.Domain = sdk.Domain{Region: "east", Zone: "a"} },
		"listed twice":        func(a *mastertest.Agent) { a.Tasks = append(a.Tasks, a.Tasks[0]) },
		"has ended":           func(a *mastertest.Agent) { a.Tasks[0].State = pb.TaskState_TASK_FAILED },
		"needs an id":         func(a *mastertest.Agent) { a.Executors[0] = nil },
		"allocated to":        func(a *mastertest.Agent) { a.Tasks[0].Resources = small },
		`agent "": add agent`: func(a *mastertest.Agent) { a.ID = "" },
	} {
		f := newFixture(t, mastertest.Options{})
		agent := busyAgent(t)
		spoil(&agent)
		wantError(t, f.AddAgent(agent), part)
		same(t, part+": agents and tasks", 1, len(f.Agents())+len(f.Tasks("old")))
	}
}
