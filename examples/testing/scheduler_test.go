package scheduler

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/mastertest"
)

// start subscribes a scheduler to a new master, and lets a second pass.
func start(t rapid.TB) (*mastertest.Master, *mastertest.Stream) {
	master := mastertest.MustNew(mastertest.Options{})
	master.MustAddAgent("a1", "cpus:4; mem:4096; ports:[31000-32000]", "rack:r1")
	master.MustAddAgent("a2", "cpus:4; mem:4096; ports:[31000-32000]", "rack:r2")

	stream := master.MustSubscribe(sdk.NewFrameworkInfo("shop", "web"))
	scheduler := &Scheduler{Send: stream.Send}
	stream.OnEvent(func(event *pb.Event) {
		if err := scheduler.Handle(event); err != nil {
			t.Fatal(err)
		}
	})
	master.Advance(time.Second)
	return master, stream
}

func TestTheServerMovesWhenItsAgentIsDrained(t *testing.T) {
	master, stream := start(t)
	if err := master.DrainAgent("a1"); err != nil {
		t.Fatal(err)
	}
	master.Advance(time.Minute)

	tasks := master.Tasks(stream.FrameworkID())
	if len(tasks) != 1 || tasks[0].AgentID != "a2" {
		t.Errorf("got %v, want one task on a2", tasks)
	}
	for _, refusal := range master.Refusals() {
		t.Error(refusal)
	}
}

func TestOneServerRunsWhateverHappens(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		master, stream := start(t)
		if err := master.StartChaos(mastertest.Chaos{Seed: rapid.Uint64().Draw(t, "seed")}); err != nil {
			t.Fatal(err)
		}
		master.Advance(10 * time.Minute)
		master.StopChaos()
		master.Advance(time.Minute)

		if tasks := master.Tasks(stream.FrameworkID()); len(tasks) != 1 {
			t.Fatalf("got %v after %v, want one task", tasks, master.Incidents())
		}
	})
}

func TestOnlyTheBrokenVersionFails(t *testing.T) {
	master := mastertest.MustNew(mastertest.Options{
		RealTiming: true,
		OnLaunch: func(launch mastertest.Launch) mastertest.Behavior {
			isBroken := launch.Task.GetCommand().GetValue() == "./serve --v2"
			return mastertest.Behavior{Exits: isBroken, RunsFor: 3 * time.Second, ExitCode: 1}
		},
	})
	master.MustAddAgent("a1", "cpus:4; mem:4096")
	stream := master.MustSubscribe(sdk.NewFrameworkInfo("shop", "web"))
	small := sdk.MustParse("cpus:1; mem:128")
	launch := sdk.LaunchOp(sdk.NewCommandTask("old", "a1", small, "./serve"), sdk.NewCommandTask("new", "a1", small, "./serve --v2"))
	if err := stream.Send(sdk.AcceptCall(stream.Offers()[0], 0, launch)); err != nil {
		t.Fatal(err)
	}
	master.Advance(time.Minute)
	stream.AcknowledgeAll()

	if tasks := master.Tasks(stream.FrameworkID()); len(tasks) != 1 || tasks[0].ID != "old" {
		t.Errorf("got %v, want only the old version", tasks)
	}
}
