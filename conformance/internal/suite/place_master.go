package suite

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/mastertest"
	"github.com/allot/allot/sdk/v1/placement"
	"github.com/allot/allot/sdk/v1/sdktest"
)

func placeSucceeds(t tb, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("unexpected error: %v", err)
	}
}

func placeFramework() *pb.FrameworkInfo {
	info := sdk.NewFrameworkInfo("shop", "web", "batch")
	info.Capabilities = sdk.FrameworkCapabilities{
		MultiRole: true, ReservationRefinement: true, PartitionAware: true, GPUResources: true, SharedResources: true, RegionAware: true,
	}.Proto()
	return info
}

// CheckPlaceCallsAreAcceptedByAMaster runs several rounds on a plausible cluster, with
// tasks ending in between. The master has to do all that the calls ask.
func CheckPlaceCallsAreAcceptedByAMaster(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		master := mastertest.MustNew(mastertest.Options{})
		for _, agent := range sdktest.PlausibleCluster(1, 4, "web", "batch").Draw(t, "cluster") {
			placeSucceeds(t, master.AddAgent(mastertest.Agent{ID: agent.ID, Resources: agent.Resources, Attributes: agent.Attributes}))
		}
		stream := master.MustSubscribe(placeFramework())
		var problem placement.Problem
		for i := range rapid.IntRange(1, 4).Draw(t, "kinds of task") {
			task := placement.Task{ID: fmt.Sprint("t", i), Request: sdktest.PlausibleRequest().Draw(t, "request"), Command: "run"}
			isPlain := task.Request.IsAmountsOnly()
			placeDrawKind(t, &task)
			if !isPlain {
				task.Volumes = nil
			}
			problem.Waiting = append(problem.Waiting, task.Times(rapid.IntRange(1, 3).Draw(t, "count"))...)
		}

		for range 3 {
			problem.Offers = stream.Offers()
			result := ok(placement.Place(problem))(t)
			for _, call := range result.Calls() {
				placeSucceeds(t, stream.Send(call))
			}
			problem.Claims = append(problem.Claims, result.Claims...)
			for _, placed := range result.Placed {
				if placed.Executor != nil {
					problem.Executors = append(problem.Executors, placement.RunningExecutor{AgentID: placed.Agent.ID, Info: placed.Executor})
				}
				if rapid.Bool().Draw(t, "runs on") {
					problem.Running = append(problem.Running, placed.Running)
					problem.Waiting = slices.DeleteFunc(problem.Waiting, func(task placement.Task) bool { return task.ID == placed.ID })
					continue
				}
				for _, info := range placed.Infos {
					placeSucceeds(t, master.FinishTask(stream.FrameworkID(), info.GetTaskId().GetValue()))
				}
			}
			stream.AcknowledgeAll()
			master.Advance(6 * time.Second)
		}
		if refusals := master.Refusals(); len(refusals) > 0 {
			t.Fatalf("the master refused: %v", refusals)
		}
	})
}

// A placeRig is a scheduler that runs against a master.
type placeRig struct {
	t         *rapid.T
	master    *mastertest.Master
	store     placement.MemoryStore
	scheduler *placement.Scheduler
	stream    *mastertest.Stream
	// size is that of the stateful tasks, from 1 to 3.
	size int
}

func (r *placeRig) tasks() []placement.Task {
	small := sdk.MustParseRequest("cpus:0.5; mem:64; ports:1")
	sized := sdk.MustParseRequest(fmt.Sprintf("cpus:%d; mem:64; ports:%[1]d", r.size))
	volumes := []placement.Volume{{Path: "data", Size: float64(100 * r.size), MayShrink: true}}
	unique := placement.MustParseConstraints("hostname:UNIQUE")
	return slices.Concat(
		placement.Task{ID: "web", Request: small, Command: "run", Constraints: unique}.Times(2),
		placement.Task{ID: "gang", Request: small, Command: "run", Gang: "gang", Constraints: unique}.Times(2),
		placement.Task{ID: "pooled", Request: small, Executor: placement.Executor{ID: "pool", Request: small, Command: "run"}}.Times(2),
		placement.Task{ID: "db", Request: sized, Command: "run", Volumes: volumes, Constraints: unique}.Times(2),
		[]placement.Task{{ID: "pod", Volumes: volumes, Group: []placement.Member{{Name: "main", Request: sized, Command: "run"}, {Name: "side", Request: small, Command: "run"}}}},
	)
}

func (r *placeRig) send(calls []*pb.Call, err error) {
	placeSucceeds(r.t, err)
	for _, call := range calls {
		placeSucceeds(r.t, r.stream.Send(call))
	}
}

// start replaces the scheduler. The answer to the given number of OFFERS events
// is stored but never sent, as if the scheduler had crashed just then.
func (r *placeRig) start(crashAtOffers int) {
	if r.stream != nil {
		r.stream.Close()
	}
	r.scheduler = ok(placement.NewScheduler(placement.Config{Framework: placeFramework(), Store: &r.store, Now: r.master.Now}, r.tasks()...))(r.t)
	stream := ok(r.master.Connect(r.scheduler.Subscribe()))(r.t)
	r.stream = stream
	stream.OnEvent(func(event *pb.Event) {
		if stream.Closed() {
			return
		}
		calls, err := r.scheduler.Handle(event)
		if event.GetType() == pb.Event_OFFERS {
			crashAtOffers--
		}
		if crashAtOffers == 0 {
			stream.Close()
			return
		}
		r.send(calls, err)
	})
}

// volumeIDs returns the ids of the cluster's volumes, by task.
func (r *placeRig) volumeIDs() map[string]string {
	ids := map[string]string{}
	for _, agent := range r.master.Agents() {
		for volume := range agent.Total.PersistentVolumes().All() {
			task, _ := volume.Label(placement.TaskLabel)
			if ids[task] != "" {
				r.t.Fatalf("%s has a second volume: %v", task, volume)
			}
			ids[task] = volume.VolumeID()
		}
	}
	return ids
}

// CheckSchedulerKeepsDataAndCleansUp shows that through faults, crashes and changes of
// size, no volume is ever lost or made twice.
// In the end every task runs on just what is reserved, and an uninstall leaves nothing.
func CheckSchedulerKeepsDataAndCleansUp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := &placeRig{t: t, master: mastertest.MustNew(mastertest.Options{}), size: 1}
		for _, id := range []string{"a1", "a2", "a3"} {
			r.master.MustAddAgent(id, "cpus:16; mem:4096; disk:1000; ports:[31000-31100]")
		}
		chaos := mastertest.Chaos{Seed: rapid.Uint64().Draw(t, "seed"), Interval: 5 * time.Second, Outage: 20 * time.Second}
		placeSucceeds(t, r.master.StartChaos(chaos))
		volumes := map[string]string{}
		for range 3 {
			r.size = rapid.IntRange(1, 3).Draw(t, "size")
			r.start(rapid.IntRange(1, 8).Draw(t, "crash at"))
			r.master.Advance(16 * time.Second)
			now := r.volumeIDs()
			for task, id := range volumes {
				if now[task] != id {
					t.Fatalf("%s had the volume %s, and has %q", task, id, now[task])
				}
			}
			volumes = now
		}

		r.master.StopChaos()
		calmFrom := r.master.Now()
		r.start(-1)
		r.master.Advance(100 * time.Second)
		r.wantSettled()
		r.send(r.scheduler.Uninstall())
		r.master.Advance(50 * time.Second)
		leftovers := ok(r.master.Leftovers(r.scheduler.FrameworkID()))(t)
		// The master confirms the end only by refusing the next subscription.
		for _, event := range ok(r.master.Connect(r.scheduler.Subscribe()))(t).Events() {
			r.send(r.scheduler.Handle(event))
		}
		leftovers = slices.DeleteFunc(leftovers, func(l mastertest.Leftover) bool { return l.Reservations.IsEmpty() })
		if stored := ok(r.store.Load())(t); !r.scheduler.Removed() || len(leftovers) > 0 || len(stored) > 0 {
			t.Fatalf("removed: %t, leaving %v and the records %s", r.scheduler.Removed(), leftovers, stored)
		}
		// An executor that an offer lists may have ended by the time its SHUTDOWN arrives.
		// While faults happen, an offer may also be rescinded before its answer does.
		isLate := func(refusal mastertest.Refusal) bool {
			return refusal.Cause == mastertest.CauseUnknownExecutor || refusal.Cause == mastertest.CauseFrameworkRemoved || refusal.Cause == sdk.CauseOfferGone && !refusal.Time.After(calmFrom)
		}
		if refusals := slices.DeleteFunc(r.master.Refusals(), isLate); len(refusals) > 0 {
			t.Fatalf("the master refused: %v", refusals)
		}
	})
}

func (r *placeRig) wantSettled() {
	launched := 0
	partlyFinished := false
	for _, status := range r.scheduler.Status() {
		launched += len(status.LaunchIDs)
		partlyFinished = partlyFinished || status.ID == "pod" && len(status.LaunchIDs) == 1
		if status.State != placement.StateRunning {
			r.t.Fatalf("%v, after %v", status, r.master.Incidents())
		}
	}
	if tasks := r.master.Tasks(r.scheduler.FrameworkID()); len(tasks) != launched {
		r.t.Fatalf("the scheduler has %v, and the master %v", r.scheduler.Status(), tasks)
	}
	for _, agent := range r.master.Agents() {
		idle := agent.Total.Reserved().Sub(agent.Used.Unallocate())
		if partlyFinished {
			// A member that has finished well keeps its part while the rest of its group runs on.
			idle = idle.Sub(idle.Labelled(placement.TaskLabel, "pod"))
		}
		if !idle.IsEmpty() {
			r.t.Fatalf("%s has the unused reservations %v, with the tasks %v, after %v", agent.ID, idle.Quantities(), r.scheduler.Status(), r.master.Incidents())
		}
		for volume := range agent.Total.PersistentVolumes().All() {
			if volume.Amount() != float64(100*r.size) {
				r.t.Fatalf("at the size %d, there is the volume %v", r.size, volume)
			}
		}
	}
}
