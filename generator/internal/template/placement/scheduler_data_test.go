package placement_test

import (
	"bytes"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/mastertest"
	"github.com/allot/allot/generator/internal/template/placement"
)

func TestAChangeThatCannotWorkKillsNothing(t *testing.T) {
	mounted := placement.Volume{Path: "log", Size: 500, Disk: sdk.MountDisk}
	db := with(database(100), func(t *placement.Task) { t.Role, t.Volumes = "shop", append(t.Volumes, mounted) })
	w := newWorld(t)
	w.master.MustAddAgent("a1", machine+"; disk[MOUNT:/mnt/a]:1000")
	w.config.Framework = sdk.NewFrameworkInfo("shop", "shop", "other")
	w.start(db)
	for want, change := range map[string]func(*placement.Task){
		`role "nobody", which the framework lacks`: func(t *placement.Task) { t.Role = "nobody" },
		`cannot have the role "other"`:             func(t *placement.Task) { t.Role = "other" },
		`data in the volume "data"`:                func(t *placement.Task) { t.Volumes[0].Path = "date" },
		`data in the volume "log"`:                 func(t *placement.Task) { t.Volumes = t.Volumes[:1] },
		`no longer lists`:                          func(t *placement.Task) { t.Volumes = nil },
		`has a slash`:                              func(t *placement.Task) { t.Volumes[0].Path = "data/" },
		`needs MayShrink`:                          func(t *placement.Task) { t.Volumes[0].Size = 10 },
		`cannot get the size 2000`:                 func(t *placement.Task) { t.Volumes[1].Size = 2000 },
		`cannot move to another`:                   func(t *placement.Task) { t.Volumes[0].Disk = sdk.PathDisk },
		`is not UTF-8`:                             func(t *placement.Task) { t.ID = "d\xffb" },
		`negative`:                                 func(t *placement.Task) { t.Restart.Backoff = -1 },
	} {
		changed := db
		changed.Volumes = slices.Clone(db.Volumes)
		change(&changed)
		calls, err := w.SetTasks(changed)
		wantError(t, err, want)
		w.send(calls, nil)
		_, err = placement.NewScheduler(w.config, changed)
		wantError(t, err, want)
	}
	w.wait(time.Minute).want("db running on a1").wantCount("kills", w.sent["KILL"], 0)

	w.config.Framework = sdk.NewFrameworkInfo("shop", "other")
	_, err := placement.NewScheduler(w.config, with(db, func(t *placement.Task) { t.Role = "" }))
	wantError(t, err, `its reservation is for the role "shop", which the framework lacks`)
}

func TestAResizeThatFailsLeavesTheTaskRunning(t *testing.T) {
	old := sdk.AgentCapabilities{MultiRole: true, HierarchicalRole: true, ReservationRefinement: true}
	for want, changed := range map[string]placement.Task{
		"does not resize its volume": database(200),
		"disk*wanted 99900":          database(100000),
		"cpus*wanted 50":             with(database(100), func(t *placement.Task) { t.Request = sdk.MustParseRequest("cpus:50") }),
	} {
		w := newWorld(t)
		check(w.master.AddAgent(mastertest.Agent{ID: "a1", Resources: sdk.MustParse(machine), Capabilities: &old}))
		w.start(database(100)).set(changed).wait(time.Minute).start(changed)
		w.want("db running on a1, out of date: *"+want+"*").wantVolumes("a1/data:100").wantCount("kills", w.sent["KILL"], 1)
	}
}

func TestAClaimThatAHungAgentNeverMadeIsMadeAfresh(t *testing.T) {
	w := newWorld(t, "a1")
	w.lose = func(call *pb.Call) bool {
		if call.Accept != nil && w.sent["ACCEPT"] == 1 {
			check(w.master.HangAgent("a1"))
		}
		return false
	}
	w.start(database(100)).want("db starting on a1")
	w.after(w.master.DisconnectAgent("a1"), time.Second).after(w.master.ReconnectAgent("a1"), time.Minute)
	w.want("db running on a1").wantVolumes("a1/data:100")
}

func TestAClaimThatWasNeverSentDoesNotWaitForItsAgent(t *testing.T) {
	w := newWorld(t, "a1").loseNext("ACCEPT", 1)
	w.Scheduler = must(placement.NewScheduler(w.config, database(100)))
	w.connect()
	w.wait(time.Second).after(w.master.DeactivateAgent("a1"), time.Second).master.MustAddAgent("b1", machine)
	w.wait(3 * time.Minute).want("db running on b1").wantVolumes("b1/data:100")
}

func TestATaskFollowsItsVolumeToANewAgentID(t *testing.T) {
	w := newWorld(t, "a1", "b1").start(database(100))
	w.after(w.master.StopMachine("a1"), 20*time.Minute).want("db unreachable on a1")
	w.after(w.master.ReplaceAgentID("a1", "again"), 10*time.Second).wantVolumes("a1/data:100", "again/data:100")
	if status := w.status("db"); status.State != placement.StateRunning || status.Agent.ID != "again" {
		t.Errorf("got %+v", status)
	}
}

func TestAReleaseOutlastsItsAgentsAbsence(t *testing.T) {
	w := newWorld(t, "a1", "b1").start(database(100))
	w.after(w.master.RemoveAgent("a1"), time.Second).send(w.Replace("db")).start(database(100)).wait(time.Hour)
	w.after(w.master.ReconnectAgent("a1"), 11*time.Minute).wantVolumes("b1/data:100").wantCount("releases", len(w.Releasing()), 0)
}

func TestAClaimCountsWhileItsTaskBacksOff(t *testing.T) {
	nodes := with(database(100), func(t *placement.Task) {
		t.Command, t.Constraints = "crash", placement.MustParseConstraints("rack:UNIQUE")
	})
	newWorld(t, "a1", "a2").start(nodes.Times(2)...).wait(5 * time.Minute).wantVolumes("a1/data:100")
}

func TestAStaticReservationIsNamed(t *testing.T) {
	w := newWorld(t)
	w.master.MustAddAgent("a1", "cpus(shop):4; mem(shop):4096; disk(shop):9000")
	w.start(database(100)).want("db waiting: *9000 reserved already, which a stateful task cannot claim*")
}

func TestARefusedReservationNamesThePrincipal(t *testing.T) {
	w := newWorld(t, "a1")
	w.lose = func(call *pb.Call) bool {
		// So does a master that has authenticated the framework, to a RESERVE without the principal.
		if call.Accept != nil {
			call.Accept.Operations = call.Accept.Operations[1:]
		}
		return false
	}
	w.start(database(100)).wait(10 * time.Second).want("db waiting: *unless the Framework has its principal*").wantVolumes()
}

func TestAMemberWithoutItsVolumeFailsWithThatCause(t *testing.T) {
	pod := placement.Task{ID: "pod", Volumes: []placement.Volume{{Path: "data", Size: 10}}}
	pod.Group = []placement.Member{{Name: "main", Request: sdk.MustParseRequest("cpus:1"), Command: "./db"}}
	w := newWorld(t, "a1").start(pod)
	if command := w.launches[0].Task.GetCommand().GetValue(); !matches(command, "test -d './data' || *exit 97; }\n./db") {
		t.Errorf("its command is %q", command)
	}
	id := &pb.TaskID{Value: &w.status("pod").LaunchIDs[0]}
	check(w.master.ReportStatus(w.FrameworkID(), &pb.TaskStatus{TaskId: id, State: pb.TaskState_TASK_FAILED.Enum(), Message: proto.String("Command exited with status 97")}))
	w.wait(0).want("pod waiting: *lacks the isolator volume/sandbox_path*")
}

func TestAdoptedTasksCountForConstraints(t *testing.T) {
	nodes := taskOf("node", "cpus:4; mem:4096", "rack:UNIQUE")
	w := newWorld(t)
	for _, name := range []string{"a1", "a2", "b1"} {
		w.master.MustAddAgent(name, "cpus:4; mem:4096", "rack:"+name[:1])
	}
	w.start(nodes.Times(2)...).loseStore().start(nodes.Times(3)...)
	w.after(w.fail("node-1"), time.Minute).want("node-0 running*", "node-1 running on b1", "node-2 waiting: its constraints count an adopted task*")
}

func TestAnAdoptedTasksVolumeIsKnown(t *testing.T) {
	adopted := func() *world { return newWorld(t, "a1", "b1").start(database(100)).loseStore().start(database(100)) }
	w := adopted()
	before := w.launches[0].Volumes
	w.send(w.Replace("db")).wait(time.Minute)
	if len(w.volumes()) != 1 || w.launches[1].Volumes.Equal(before) {
		t.Errorf("after Replace it has %v, among %v", w.launches[1].Volumes, w.volumes())
	}

	w = adopted().set().wait(time.Minute)
	w.wantCount("orphans", len(w.Orphans()), 1).send(w.Release(w.Orphans()[0].Claim)).wait(time.Minute).wantVolumes()

	renamed := with(database(100), func(t *placement.Task) { t.Volumes[0].Path = "date" })
	adopted().set(renamed).wait(time.Minute).want(`db waiting: it has data in the volume "data"*`).wantVolumes("a1/data:100")
}

func TestAnAdoptedTaskFollowsItsVolumeToANewAgentID(t *testing.T) {
	for _, away := range []time.Duration{time.Second, time.Hour} {
		w := newWorld(t, "a1", "b1").start(database(100)).loseStore().start(database(100))
		w.after(w.master.StopMachine("a1"), away).after(w.master.ReplaceAgentID("a1", "again"), time.Minute).want("db running*")
		if !w.launches[1].Volumes.Equal(w.launches[0].Volumes) {
			t.Errorf("it had %v, and has %v", w.launches[0].Volumes, w.launches[1].Volumes)
		}
	}
}

func TestNoLaunchIDIsUsedTwiceAfterALostStore(t *testing.T) {
	w := newWorld(t, "a1").start(taskOf("web", "cpus:1"), database(100)).add("b1")
	w.crash()
	w.after(w.master.LoseAgent("a1"), time.Second).loseStore().start(taskOf("web", "cpus:1"), database(100))
	w.want("web running on b1", "db waiting: it may have data*")
	w.after(w.master.ReconnectAgent("a1"), time.Minute).want("web running on b1", "db running on a1").wantRunning("run", "run")
	ids := map[string]bool{}
	for _, launch := range w.launches {
		ids[launch.Task.GetTaskId().GetValue()] = true
	}
	w.wantCount("launches", len(w.launches), 3).wantCount("ids", len(ids), 3)
}

func TestARemovedFrameworkGoesOnOnlyIfAsked(t *testing.T) {
	w := newWorld(t, "a1", "b1")
	w.config.Framework.FailoverTimeout = proto.Float64(60)
	w.start(database(100)).crash()
	first := w.wait(time.Hour).start(database(100)).FrameworkID()
	if !errors.Is(w.Err(), placement.ErrRemoved) || !errors.Is(errors.Join(w.errs...), placement.ErrRemoved) {
		t.Fatalf("got %v", w.errs)
	}

	w.config.NewIDIfRemoved = true
	w.start(database(100)).start(database(100)).start(database(100)).want("db running on a1").wantVolumes("a1/data:100")
	if w.FrameworkID() == first {
		t.Errorf("it is still %s", first)
	}
	w.send(w.Uninstall()).wait(time.Minute).wantVolumes()
}

func TestAnUninstallOutlastsACrash(t *testing.T) {
	for _, lost := range []string{"KILL", "DESTROY", "TEARDOWN"} {
		w := newWorld(t, "a1").start(database(100))
		w.loseNext(lost, 100).send(w.Uninstall()).wait(time.Minute).loseNext("", 0)
		w.start(database(100)).wait(time.Minute).start(database(100)).wantVolumes().wantCount("launches", len(w.launches), 1)
		if !w.Removed() {
			t.Errorf("after a lost %s, the framework is not removed", lost)
		}
	}
}

func TestAnUninstallOutlastsTheFrameworksRemoval(t *testing.T) {
	w := newWorld(t, "a1")
	w.config.Framework.FailoverTimeout = proto.Float64(60)
	w.start(database(100)).loseNext("KILL", 1).send(w.Uninstall()).crash()
	w.wait(time.Hour).connect()
	w.wait(time.Second).connect()
	w.wait(time.Minute).wantVolumes()
}

func stores(t *testing.T) map[string]placement.Store {
	return map[string]placement.Store{
		"memory": &placement.MemoryStore{},
		"file":   placement.FileStore(filepath.Join(t.TempDir(), "shop.json")),
		"plain":  &countingStore{},
	}
}

func TestADeposedSchedulerNeverActs(t *testing.T) {
	for _, isCutOff := range []bool{false, true} {
		for name, store := range stores(t) {
			old := newWorld(t, "a1", "b1")
			old.config.Store = store
			old.start(taskOf("web", "cpus:1"))
			if isCutOff {
				old.stream.Break()
			}
			leader := old.twin().start(taskOf("web", "cpus:1"), database(100))
			records := must(store.Load())
			if calls, err := old.Restart("web"); !errors.Is(err, placement.ErrTakenOver) || len(calls) > 0 {
				t.Errorf("%s: got %v and %v", name, calls, err)
			}
			old.connect()
			leader.wait(time.Second).wantRunning("run", "run").wantCount("errors", len(leader.errs), 0)
			if !maps.EqualFunc(records, must(store.Load()), bytes.Equal) || leader.stream.Closed() {
				t.Errorf("%s: it has changed the Store, or displaced the leader", name)
			}
		}
	}
}

func TestAStandbyCatchesUp(t *testing.T) {
	for _, store := range stores(t) {
		leader := newWorld(t, "a1", "b1")
		leader.config.Store = store
		standby := leader.twin()
		standby.Scheduler = must(placement.NewScheduler(standby.config))
		leader.start(database(100))
		must(standby.SetTasks(database(100)))
		leader.after(leader.fail("db"), time.Minute).wantCount("errors", len(leader.errs), 0).crash()
		standby.connect()
		standby.wait(time.Minute).want("db running on a1").wantVolumes("a1/data:100").wantCount("launches", len(leader.launches), 2)
	}
}

func TestOnlyOneOfTwoNewSchedulersGoesOn(t *testing.T) {
	first := newWorld(t, "a1", "b1")
	second := first.twin()
	for _, w := range []*world{first, second} {
		w.Scheduler = must(placement.NewScheduler(w.config, database(100)))
		w.connect()
	}
	first.wait(time.Minute).wantCount("volumes", len(first.volumes()), 1)
	if !errors.Is(second.Err(), placement.ErrStale) {
		t.Errorf("the second has the error %v", second.Err())
	}
}

func TestAnotherFrameworksStoreIsRefused(t *testing.T) {
	w := newWorld(t, "a1").start(database(100))
	config := w.config
	config.Options.Owner = "somebody"
	_, err := placement.NewScheduler(config)
	wantError(t, err, "were made with the Owner")

	w.config.Framework = sdk.NewFrameworkInfo("store", "shop")
	_, err = placement.NewScheduler(w.config)
	wantError(t, err, `the Store is of the framework "shop", not "store"`)
	w.config.Framework.Id = &pb.FrameworkID{Value: proto.String(w.FrameworkID())}
	w.start(database(100)).want("db running on a1")
}
