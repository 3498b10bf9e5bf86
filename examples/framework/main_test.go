package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/mastertest"
	"github.com/allot/allot/sdk/v1/placement"
)

func Example() {
	main()
	// Output:
	// web-0 running on a1
	// web-1 running on b1
	// web-2 running on c1
	// train-0 running on a1
	// train-1 running on a2
	// db running on a1
	// after both restarts: db running on a1 with the same volume: true
}

func TestIsUnderAHundredLines(t *testing.T) {
	source, err := os.ReadFile("main.go")
	if lines := strings.Count(string(source), "\n"); err != nil || lines >= 100 {
		t.Errorf("main.go has %d lines; error %v", lines, err)
	}
}

// For half an hour, tasks fail, agents are lost, offers are rescinded before the
// scheduler has answered them, and the scheduler crashes. Then all has to be well.
func TestSurvivesChaos(t *testing.T) {
	rescinded := 0
	for seed := range uint64(5) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			master, store := newMaster(), &placement.MemoryStore{}
			random := rand.New(rand.NewPCG(seed, 0))
			check(master.StartChaos(mastertest.Chaos{Seed: seed}))
			var volumes sdk.Resources
			for range 10 {
				scheduler, stream := start(master, store)
				stream.OnEvent(rescindingAtRandom(master, scheduler, stream, random))
				master.Advance(3 * time.Minute)
				stream.Close()
				volumes = wantSameVolume(t, master, volumes)
			}

			master.StopChaos()
			scheduler, _ := start(master, store)
			master.Advance(5 * time.Minute)
			wantAllRunning(t, master, scheduler)
			if db := scheduler.Status()[5]; !db.Resources.PersistentVolumes().Unallocate().Equal(wantSameVolume(t, master, volumes)) {
				t.Errorf("the database has %v, without the cluster's one volume", db.Resources)
			}
			for _, refusal := range master.Refusals() {
				if refusal.Cause != sdk.CauseOfferGone {
					t.Error(refusal)
				}
				rescinded++
			}
		})
	}
	if rescinded == 0 {
		t.Error("no call ever named a rescinded offer")
	}
}

// rescindingAtRandom handles events as start does, but now and then has an offer
// rescinded while the answer to it is on its way.
func rescindingAtRandom(master *mastertest.Master, scheduler *placement.Scheduler, stream *mastertest.Stream, random *rand.Rand) func(*pb.Event) {
	return func(event *pb.Event) {
		calls, err := scheduler.Handle(event)
		check(err)
		for _, offer := range event.GetOffers().GetOffers() {
			if agent := offer.GetAgentId().GetValue(); random.IntN(5) == 0 {
				check(master.DeactivateAgent(agent))
				check(master.ReactivateAgent(agent))
			}
		}
		for _, call := range calls {
			check(stream.Send(call))
		}
	}
}

// wantSameVolume returns the cluster's volumes: at most one, and the earlier one if there was any.
func wantSameVolume(t *testing.T, master *mastertest.Master, earlier sdk.Resources) sdk.Resources {
	t.Helper()
	var volumes sdk.Resources
	for _, agent := range master.Agents() {
		volumes = volumes.Add(agent.Total.PersistentVolumes())
	}
	if volumes.Len() > 1 || !volumes.Contains(earlier) {
		t.Fatalf("the volumes were %v, and are %v", earlier, volumes)
	}
	return volumes
}

func wantAllRunning(t *testing.T, master *mastertest.Master, scheduler *placement.Scheduler) {
	t.Helper()
	zones, racks := map[string]bool{}, map[string]bool{}
	for _, status := range scheduler.Status() {
		if status.State != placement.StateRunning {
			t.Error(status)
		}
		zone, _ := status.Agent.Field("zone")
		rack, _ := status.Agent.Field("rack")
		switch status.App {
		case "web":
			zones[zone] = true
		case "train":
			racks[rack] = true
		}
	}
	if len(zones) != 3 || len(racks) != 1 {
		t.Errorf("the web servers are in the zones %v, and the trainers in the racks %v", zones, racks)
	}
	if running := master.Tasks(scheduler.FrameworkID()); len(running) != len(tasks()) {
		t.Errorf("the master has the tasks %v", running)
	}
}
