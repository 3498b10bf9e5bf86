package placement_test

import (
	"slices"
	"testing"
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/placement"
)

// Most of these tests are mistakes that Marathon or dcos-commons once made.

const roomy = "cpus:4; mem:1024; disk:1000"

func TestAnUnreachableTaskKeepsItsVolume(t *testing.T) {
	r := newRig(t, roomy, roomy)
	r.start(database(100))
	before := r.reserved()
	r.after(r.master.LoseAgent("a1"))
	r.wantStatus("db unreachable on a1")
	r.after(r.master.ReconnectAgent("a1"))
	r.wantStatus("db running on a1")
	r.wantUnchanged(before)
}

func TestOnlyReplaceMovesATaskOffItsAgent(t *testing.T) {
	r := newRig(t, roomy, roomy)
	r.start(database(100))
	r.after(r.master.MarkAgentGone("a1"))
	r.wantStatus("db waiting")
	r.do(r.Replace("db"))
	r.wantStatus("db running on a2")
}

func TestANewSchedulerFindsTheVolumeAgain(t *testing.T) {
	r := newRig(t, roomy, roomy)
	r.start(database(100))
	before := r.reserved()
	r.stream.Close()
	r.after(r.master.RebootAgent("a1"))
	r.start(database(100))
	r.wantStatus("db running on a1")
	r.wantUnchanged(before)
}

func TestASchedulerThatLostItsStoreMakesNoSecondVolume(t *testing.T) {
	r := newRig(t, roomy, roomy)
	r.start(database(100), taskOf("web", "cpus:1"))
	before, framework := r.reserved(), r.FrameworkID()
	r.config.Framework.Id = r.Subscribe().GetFrameworkId()
	r.config.Store = &placement.MemoryStore{}
	r.start(database(100), taskOf("web", "cpus:1"))
	r.wantStatus("db running on a1", "web running on a1")
	r.wantUnchanged(before)
	if running := r.master.Tasks(framework); len(running) != 2 {
		t.Errorf("the master has the tasks %v", running)
	}
}

func TestAClaimFollowsAnAgentToItsNewID(t *testing.T) {
	first := must(placement.Place(placement.Problem{Offers: offers{offerOf("old", roomy)}, Waiting: tasks{database(100)}}))
	kept := describe("new").MustOffer(first.Placed[0].Resources)
	again := must(placement.Place(placement.Problem{
		Offers: offers{offerOf("other", roomy), kept}, Waiting: tasks{database(100)}, Claims: first.Claims,
	}))
	if where(again) != "db@new" || len(again.Claims) != 1 || again.Claims[0].Agent.ID != "new" {
		t.Errorf("got %q and the claims %v", where(again), again.Claims)
	}
}

func TestAMissingVolumeIsNotMadeAgain(t *testing.T) {
	first := must(placement.Place(placement.Problem{Offers: offers{offerOf("a", roomy)}, Waiting: tasks{database(100)}}))
	held := first.Placed[0].Resources.Unallocate()
	withoutVolume := held.Sub(held.PersistentVolumes()).Add(sdk.MustParse("disk:900"))
	again := must(placement.Place(placement.Problem{
		Offers: offers{describe("a").MustOffer(withoutVolume)}, Waiting: tasks{database(100)}, Claims: first.Claims,
	}))
	if len(again.Accepts) > 0 || again.Unplaced[0].Reason.Nearest.Cause != placement.CauseVolume {
		t.Errorf("got the calls %v, and left %v", again.Accepts, again.Unplaced)
	}
}

func TestAnOrphanStaysUntilItIsReleasedThoughOffersAreSuppressed(t *testing.T) {
	r := newRig(t, roomy)
	r.start(database(100))
	before := r.reserved()
	r.do(r.SetTasks(taskOf("greedy", "cpus:4")))
	r.wantStatus("greedy waiting")
	r.do(r.SetTasks())
	r.wantUnchanged(before)
	orphans := r.Orphans()
	if len(orphans) != 1 || orphans[0].Claim.TaskID != "db" {
		t.Fatalf("got the orphans %v", orphans)
	}
	r.do(r.Release(orphans[0].Claim))
	r.wantReserved("")
	if len(r.Orphans())+len(r.Releasing()) > 0 {
		t.Errorf("there are still the orphans %v and the releases %v", r.Orphans(), r.Releasing())
	}
}

func TestAReservationWithNoVolumeIsFreedToo(t *testing.T) {
	r := newRig(t, roomy)
	r.start(with(taskOf("cache", "cpus:1; mem:128"), func(t *placement.Task) { t.Keep = true }))
	r.wantReserved("cpus:1; mem:128")
	r.do(r.Uninstall())
	r.wantReserved("")
}

func TestAnotherFrameworksVolumeIsLeftAlone(t *testing.T) {
	theirs := newRig(t, roomy)
	theirs.start(database(100))
	theirs.do(theirs.SetTasks())
	before := theirs.reserved()

	ours := joinMaster(t, theirs.master, "rival")
	ours.start(database(100))
	ours.wantReserved("cpus:2; mem:256; disk:200")
	ours.do(ours.Uninstall())
	ours.wantUnchanged(before)
}

func TestAMountDiskKeepsItsSourceWhenItIsFreed(t *testing.T) {
	const agent = "cpus:4; mem:1024; disk[MOUNT:/mnt/a]:500"
	r := newRig(t, agent)
	r.start(with(database(100), func(t *placement.Task) { t.Volumes[0].Disk = sdk.MountDisk }))
	r.wantReserved("cpus:1; mem:128; disk:500")
	r.do(r.Uninstall())
	r.wantStatus()
	if total := r.master.Agents()[0].Total; !total.Equal(sdk.MustParse(agent)) {
		t.Errorf("the agent is left with %v", total)
	}
}

func TestAGroupsExecutorIsReservedOnce(t *testing.T) {
	member := sdk.MustParseRequest("cpus:1; mem:128")
	r := newRig(t, roomy)
	r.start(placement.Task{
		ID:       "pod",
		Executor: placement.Executor{Request: sdk.MustParseRequest("cpus:0.5; mem:32; disk:10")},
		Group:    []placement.Member{{Name: "main", Request: member, Command: "run"}, {Name: "side", Request: member, Command: "run"}},
		Volumes:  []placement.Volume{{Path: "data", Size: 100, Member: "side"}},
	})
	r.after(r.master.FailTask(r.FrameworkID(), r.launchID(0)))
	r.wantStatus("pod running on a1")
	r.wantReserved("cpus:2.5; mem:288; disk:110")
}

func TestTasksThatStartTogetherCountTowardEachOther(t *testing.T) {
	unique := with(database(100), func(t *placement.Task) { t.Constraints = placement.MustParseConstraints("hostname:UNIQUE") })
	r := newRig(t, roomy, roomy)
	r.start(unique.Times(3)...)
	r.wantStatus("db-0 running on a1", "db-1 running on a2", "db-2 waiting")

	// While its task is down, a reservation still keeps the others away, but not its own.
	r.after(r.master.RebootAgent("a1"))
	r.wantStatus("db-0 running on a1", "db-1 running on a2", "db-2 waiting")
}

func TestAnUninstallDoesNotWaitForEverOnADeadAgent(t *testing.T) {
	r := newRig(t, roomy)
	r.start(database(100))
	r.after(r.master.LoseAgent("a1"))
	r.do(r.Uninstall())
	if r.Uninstalled() {
		t.Error("it gave up at once")
	}
	r.master.Advance(10 * time.Minute)
	if left := r.Releasing(); !r.Uninstalled() || len(left) != 1 || left[0].Agent.ID != "a1" {
		t.Errorf("uninstalled: %t, leaving %v", r.Uninstalled(), left)
	}
}

func TestAVolumeGrowsAndShrinksUnderItsID(t *testing.T) {
	r := newRig(t, roomy)
	r.start(database(100))
	volumeID := func() string { return slices.Collect(r.reserved().PersistentVolumes().All())[0].VolumeID() }
	id := volumeID()

	larger := database(300)
	larger.Request = sdk.MustParseRequest("cpus:2; mem:128")
	r.do(r.SetTasks(larger))
	r.wantReserved("cpus:2; mem:128; disk:300")
	r.do(r.SetTasks(with(database(50), func(t *placement.Task) { t.Volumes[0].MayShrink = true })))
	r.wantReserved("cpus:1; mem:128; disk:50")
	r.wantStatus("db running on a1")
	if volumeID() != id {
		t.Errorf("the volume was %s, and is %s", id, volumeID())
	}
}
