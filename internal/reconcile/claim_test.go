package reconcile

import (
	"fmt"
	"testing"
	"time"
)

func (b *bench) wantClaim(id, want string) *bench {
	b.t.Helper()
	t := b.Task(id)
	return b.wantThat(fmt.Sprint(t.Claim, " unconfirmed:", t.Unconfirmed), want)
}

func launchedDatabase(t *testing.T) *bench {
	return newBench(t).want(specOf("db", "v1", stateful), "db").launch("db", "a")
}

func TestOnlyAnAgentConfirmsAClaim(t *testing.T) {
	launchedDatabase(t).report("db", IsStaging).wantClaim("db", "unconfirmed:true").report("db", IsStarting).wantClaim("db", "unconfirmed:false")
}

func TestAClaimIsDroppedOnlyOnGoodEvidence(t *testing.T) {
	launchedDatabase(t).report("db", WasDropped).offer("a").wantClaim("db", "token").wait(5*time.Second).offer("a").wantClaim("db", "<nil>")

	// Feedback decides at once, either way.
	for succeeded, want := range map[bool]string{true: "token", false: "<nil>"} {
		b := launchedDatabase(t)
		b.Reserved(b.Task("db"), 1, succeeded)
		b.report("db", WasRefused).offer("a").wantClaim("db", want).wait(time.Hour).offer("a").wantClaim("db", want)
	}

	// A launch that may still run keeps the reservation out of the offers.
	b := launchedDatabase(t).report("db", IsUnknown).offer("a").wait(time.Minute).offer("a").wantClaim("db", "token")
	b.report("db.1", IsRunning).wantClaim("db", "unconfirmed:false").wantPhases("db:running")

	b = launchedDatabase(t).report("db", WasDropped).wait(unusedClaimWait).wantClaim("db", "<nil>")
	b.wantThat(fmt.Sprint(len(b.Orphans())), "1").offer("a").wait(5*time.Second).offer("a").wantThat(fmt.Sprint(len(b.Orphans())), "0")
}

func TestAClaimFollowsItsMachine(t *testing.T) {
	b := launchedDatabase(t).report("db", IsRunning).report("db", IsUnreachable).wait(time.Hour).wantPhases("db:unreachable")
	b.offer("again", claimOf("db", "again")).wait(time.Second).wantClaim("db", "again").wantThat(fmt.Sprint(b.Task("db").IsHomebound()), "true")
}

func TestADefinitionThatDoesNotFitItsReservationIsGivenUp(t *testing.T) {
	b := launchedDatabase(t).report("db", IsRunning).want(specOf("db", "v2", stateful), "db").report("db", HasFailed)
	for range misfitsToReject {
		b.wantThat(b.Task("db").NextDefinition(), "v2").wait(misfitTime/2).Misfit(b.Task("db"), "too large", b.now)
	}
	b.settle().wantThat(b.Task("db").NextDefinition()+b.Task("db").Why, "v1too large")
}

func TestAReleaseEndsOnlyWhenItIsKnownToBeGone(t *testing.T) {
	claim := claimOf("db", "a")
	b := launchedDatabase(t).report("db", IsRunning)
	b.Replace(b.Task("db"))
	b.settle().report("db", HasFailed).offer("a").wait(time.Minute).offer("a", claim)
	release := b.Release(claim.ClaimKey)
	b.TearingDown(release, claim, nil, "unreserve", b.now)
	b.wait(10*time.Second).wantOrders("ask", "ask about [{unreserve a}]").Unreserved("unreserve", false)
	b.offer("a").wait(time.Minute).offer("a").wantThat(fmt.Sprint(len(b.Releases()), release.IsDue(b.now)), "1 true")

	// Without feedback, the offers have to do.
	b.TearingDown(release, claim, nil, "", b.now)
	b.offer("a").wait(time.Minute).offer("a").wait(5*time.Second).offer("a").wantThat(fmt.Sprint(len(b.Releases())), "0")
}

func TestAReleaseOutlastsTheLostTeardownOfOnePart(t *testing.T) {
	claim, rest := claimOf("db", "a"), claimOf("db", "a")
	rest.Volumes = nil
	b := launchedDatabase(t).report("db", IsRunning)
	b.Replace(b.Task("db"))
	release := b.settle().Release(claim.ClaimKey)
	b.TearingDown(release, claim, nil, "lost", b.now)
	b.report("db", HasFailed).wait(time.Minute).wantThat(fmt.Sprint(release.IsDue(b.now)), "false").Unreserved("lost", false)
	b.TearingDown(release, rest, nil, "done", b.now)
	b.Unreserved("done", true)
	b.wait(time.Minute).offer("a").wait(time.Minute).offer("a").wantThat(fmt.Sprint(len(b.Releases())), "1")
}

func TestAnAdoptedTaskFindsItsOwnReservation(t *testing.T) {
	b := newBench(t).want(specOf("db", "v1", stateful), "db", "new")
	b.Recover("shop")
	b.SkipAttempts(b.now)
	b.Subscribed("shop", 0, b.now)
	b.Adopt(b.Task("db"), &Run{Attempt: 7, Definition: "v1", AgentID: "a", LaunchIDs: []string{"db.7"}}, b.now)
	other := Claim{ClaimKey: ClaimKey{TaskID: "db", Token: "older"}, AgentID: "a", Volumes: []string{"data"}}
	b.report("db", IsRunning).offer("a", other).wait(time.Minute).wantThat(b.Task("new").Holdup(b.now), "it may have data")
	b.report("db", HasFailed).offer("a", other, claimOf("db", "a"), claimOf("new", "a"))
	b.wantClaim("db", "token").wantClaim("new", "token").wantThat(fmt.Sprint(b.Orphans()), "[{{db older}")
}

func TestAnAdoptedTaskTakesAReservationThatWasOfferedBeforeItsEnd(t *testing.T) {
	b := newBench(t).want(specOf("db", "v1", stateful), "db")
	b.Recover("shop")
	b.SkipAttempts(b.now)
	b.Adopt(b.Task("db"), &Run{Attempt: 7, Definition: "v1", AgentID: "a", LaunchIDs: []string{"db.7"}}, b.now)
	b.report("db", IsRunning).offer("a", claimOf("db", "a")).report("db", HasFailed).offer("a", claimOf("db", "a"))
	b.wait(absenceOfAdopted).offer("a", claimOf("db", "a")).wantClaim("db", "token")
}

func TestAnUninstallTearsDownAllThatItFinds(t *testing.T) {
	b := launchedDatabase(t).report("db", IsRunning)
	b.Uninstall(b.now)
	b.settle().wantOrders("kill", "kill db.1").report("db", HasFailed)
	b.Offered(Offer{AgentID: "a", Reservations: []Claim{claimOf("db", "a"), claimOf("stranger", "a")}, Executors: []string{"idle"}}, b.now)
	b.settle().wantOrders("shut", "shut down [{idle a}]").wait(time.Minute).wantOrders("teardown")
	for _, release := range b.Releases() {
		b.TearingDown(release, release.Claim, nil, "unreserve", b.now)
		b.Unreserved("unreserve", true)
	}
	b.wait(8*time.Second).wantOrders("teardown", "teardown", "teardown")
}

func TestARemovedFrameworkKeepsItsClaims(t *testing.T) {
	before := launchedDatabase(t).report("db", IsRunning)
	b := newBench(t)
	b.Restore("db", before.Task("db").Record)
	b.want(specOf("db", "v1", stateful), "db").wantPhases("db:running").Removed(b.now)
	b.settle().wantPhases("db:waiting").wantClaim("db", "token").wantThat(b.Framework.ID, "")
}
