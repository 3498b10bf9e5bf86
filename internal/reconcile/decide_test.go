package reconcile

import (
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"
)

func TestDecideChangesNothingAndLooksOnlyAtWhatIsDue(t *testing.T) {
	b := newBench(t)
	for i := range 100 {
		b.want(specOf("web", "v1"), fmt.Sprint("web-", i))
	}
	b.runAll().wait(20 * time.Second)
	b.Unwant(b.Task("web-7"))
	b.fileAll(b.now)
	first, second := Decide(b.State, b.now), Decide(b.State, b.now)
	if !reflect.DeepEqual(first, second) || len(first.looked.tasks) != 1 || len(first.steps) != 1 || b.Task("web-7").Run.Stopping {
		t.Errorf("got %+v, and then %+v", first, second)
	}
}

func TestOffersAreWantedOnlyWhileSomethingWaits(t *testing.T) {
	b := newBench(t).want(specOf("web", "v1"), "web").wantOrders("", "revive")
	b.wait(23*time.Second).wantOrders("", "revive", "revive")
	b.offer("a").wait(time.Minute).wantOrders("")
	b.runAll().wantOrders("", "suppress").offer("a").wantOrders("", "suppress")
}

func TestAnOwnerThatNeverTicksGetsOffersAsItsClock(t *testing.T) {
	b := newBench(t)
	b.Ticks = false
	b.want(specOf("web", "v1"), "web").runAll().wantOrders("kill").report("web", HasFailed).wantOrders("", "revive")
	b.wantThat(b.Refusal(b.now).String(), "1s").wantThat(b.Task("web").Holdup(b.now), "backing off for 1s after it ended")
}

func TestWhatShowsNoEffectIsRepeated(t *testing.T) {
	b := newBench(t).want(specOf("web", "v1"), "web").launch("web", "a")
	b.wait(18*time.Second).wantOrders("reconcile", "reconcile web.1", "reconcile web.1")
	b.report("web", IsGone).wantOrders("decline", "decline [offer]")
	b.OfferEnded("offer")
	b.wait(time.Second).runAll().Unwant(b.Task("web"))
	b.report("stranger.1", IsRunning).wait(8 * time.Second)
	slices.Sort(b.ordered)
	b.wantOrders("kill", "kill stranger.1", "kill stranger.1", "kill web.2", "kill web.2")
	b.report("stranger.1", HasFailed).report("web", HasFailed).wait(time.Hour).wantOrders("kill").wantPhases("")

	b.Answered([]string{"unused"}, b.now)
	b.wait(time.Hour).wantOrders("decline", slices.Repeat([]string{"decline [unused]"}, declineRepeats)...)
}

func TestEndsAreCountedAndForgiven(t *testing.T) {
	b := newBench(t).want(specOf("web", "v1", func(s *Spec) { s.Attempts = 3 }), "web")
	web := b.Task("web")
	b.runAll().report("web", HasFailed).wait(time.Second).launch("web", "b").report("web", IsStaging).wait(10*time.Minute).wantOrders("kill", "kill web.2")
	b.report("web", HasFailed).wantThat(fmt.Sprint(web.Failures, web.FailedOn, web.NotBefore.Sub(b.now)), "2 [a b] 2s")
	b.wait(2*time.Second).runAll().wait(10*time.Minute).wantThat(fmt.Sprint(web.Failures, web.Ends), "0 0")
	for range 3 {
		b.Unlaunchable(web, "no call", b.now)
	}
	b.report("web", HasFailed).wantPhases("web:failed").wantThat(web.Holdup(b.now), "used up its attempts")
	b.Restart(web)
	b.settle().wantPhases("web:waiting")
}

func TestAnUnreachableJobMayYetFinish(t *testing.T) {
	b := newBench(t).want(specOf("job", "v1", once, func(s *Spec) { s.UnreachableAfter = time.Minute }), "job").runAll()
	b.AgentLost("a", b.now)
	b.settle().wantOrders("reconcile", "reconcile job.1").report("job", IsUnreachable).wait(59 * time.Second).wantPhases("job:unreachable")
	b.wait(time.Second).wantPhases("job:waiting").report("job.1", IsRunning).wantPhases("job:running")
	b.report("job", IsUnknown).report("job.1", HasFinished).wantPhases("job:finished")
}

func TestAGroupEndsWithItsFirstBadMember(t *testing.T) {
	b := newBench(t).want(specOf("pod", "v1", once), "pod")
	b.Launched(b.Task("pod"), &Run{Definition: "v1", LaunchIDs: []string{"x.1", "y.1", "z.1"}}, b.now)
	b.report("x.1", HasFinished).wantOrders("kill").report("y.1", HasFailed).wantOrders("kill", "kill z.1")
	b.report("z.1", HasFinished).wantPhases("pod:waiting")
}

func TestAGangStartsAgainWhole(t *testing.T) {
	b := newBench(t).want(specOf("job", "v1", once, ganged), "x", "y", "z").runAll()
	b.report("x", HasFinished).report("y", HasFailed).wantOrders("kill", "kill z.3").wantPhases("x:waiting y:waiting z:stopping")
	b.wantThat(b.Task("x").Holdup(b.now), "2 of the 3 tasks of its gang").report("z", HasFailed).wait(time.Second)
	b.wantThat(fmt.Sprint(b.Task("x").Class().Len(), b.Task("x").MayBePreempted()), "1 true")

	b.Placed(true, false)
	b.settle().wantThat(fmt.Sprint(b.IsHolding()), "true").wait(40*time.Second).wantThat(fmt.Sprint(b.IsHolding()), "false")
	b.runAll().Obstructs(b.Task("y"), "urgent")
	b.settle().wantPhases("x:stopping y:stopping z:stopping")
}

// roll ends each launch that is being stopped, starts what waits, and lets it prove itself.
func (b *bench) roll() *bench {
	for _, t := range b.sortedTasks() {
		for _, run := range t.Runs() {
			if run.Stopping {
				b.report(run.LaunchIDs[0], HasFailed)
			}
		}
	}
	return b.runAll().wait(10 * time.Second)
}

func TestARolloutGoesATaskAtATime(t *testing.T) {
	b := newBench(t).want(specOf("web", "v1"), "x", "y").roll()
	b.want(specOf("web", "v2"), "x", "y").wantOrders("kill", "kill x.1").wantThat(fmt.Sprint(b.Rollouts()), `0 2 false false waiting for "x"`)
	b.report("x", HasFailed).runAll().wait(9 * time.Second).wantOrders("kill")
	healthy := false
	b.Updated(Update{Launch: Launch{ID: "x.3"}, Outcome: IsRunning, Healthy: &healthy}, b.now)
	b.wait(time.Minute).wantOrders("kill")
	healthy = true
	b.Updated(Update{Launch: Launch{ID: "x.3"}, Outcome: IsRunning, Healthy: &healthy}, b.now)
	b.wait(10*time.Second).wantOrders("kill", "kill y.2").roll().wantThat(fmt.Sprint(b.Rollouts(), b.Task("x").Good), "[]v2")
}

func TestARolloutDoesNotTrustWhatItHasNotHeard(t *testing.T) {
	b := newBench(t).want(specOf("web", "v1"), "x", "y").roll()
	b.Unsubscribed()
	b.want(specOf("web", "v2"), "x", "y").Subscribed("shop", 0, b.now)
	b.report("x", IsRunning).wantOrders("kill").report("y", IsRunning).wantOrders("kill", "kill x.1")
}

func TestAFloorHoldsARolloutBack(t *testing.T) {
	floor := func(s *Spec) { s.Rollout.Floor = 2 }
	b := newBench(t).want(specOf("web", "v1", floor), "x", "y").roll().want(specOf("web", "v2", floor), "x", "y")
	b.wantOrders("kill").wantThat(b.Task("x").Progress().Reason, "2 tasks serve, and the floor is 2")
}

func TestASurgeThatFailsIsUndone(t *testing.T) {
	policy := func(s *Spec) { s.Rollout.Surge, s.Rollout.Revert = 1, true }
	b := newBench(t).want(specOf("web", "v1", policy), "x", "y").roll().want(specOf("web", "v2", policy), "x", "y")
	for range failuresToCondemn {
		b.wait(time.Minute).runAll().report("x", HasFailed).wantPhases("x:running y:running")
	}
	b.wait(time.Minute).wantOrders("kill").wantThat(fmt.Sprint(b.Rollouts(), b.HasWaiting()), `false true "x" has failed 3 times: it ended}] false`)
	b.want(specOf("web", "v3", policy), "x", "y").roll().wantOrders("kill", "kill x.1").roll().wantOrders("kill", "kill y.2")
}

func TestATaskLeavesItsAgentOnceThereIsRoom(t *testing.T) {
	b := newBench(t).want(specOf("web", "v1"), "web").roll()
	b.InverseOffered("a", "first", Window{Start: b.now.Add(time.Minute)})
	b.InverseOfferRescinded("first")
	b.InverseOffered("a", "second", Window{Start: b.now.Add(2 * time.Hour)})
	b.wait(59*time.Minute).wantThat(fmt.Sprint(len(b.Movers())), "0").wait(time.Minute).wantOrders("kill").FoundRoom(b.Movers()[0], b.now)
	b.settle().wantOrders("kill", "kill web.1").report("web", HasFailed).wantOrders("accept", "accept [second]")
	b.wantThat(fmt.Sprint(b.ForgetAgent("a")), "true")
}

func TestFewestVictims(t *testing.T) {
	victim := func(cost int, frees ...float64) Victim { return Victim{Cost: cost, Frees: frees} }
	for name, test := range map[string]struct {
		victims []Victim
		want    string
	}{
		"the most useful is not needed": {[]Victim{victim(1, 3, 3), victim(1, 4, 0), victim(1, 0, 4), victim(1, 1, 0)}, "true 2"},
		"a gang costs all its tasks":    {[]Victim{victim(3, 4, 4), victim(1, 2, 2), victim(1, 2, 2)}, "true 2"},
		"one will do":                   {[]Victim{victim(1, 2, 2), victim(1, 2, 2), victim(1, 4, 4)}, "true 1"},
		"all are too few":               {[]Victim{victim(1, 9, 1)}, "false 0"},
	} {
		chosen, found := FewestVictims(test.victims, []float64{4, 4}, func([]int) bool { return true })
		if got := fmt.Sprint(found, len(chosen)); got != test.want {
			t.Errorf("%s: got %v, want %s", name, chosen, test.want)
		}
	}
}
