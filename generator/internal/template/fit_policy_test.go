package sdk_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	sdk "github.com/allot/allot/generator/internal/template"
)

func TestPolicyHoldsForTheNextTaskToo(t *testing.T) {
	id := func(r sdk.Resource) string { return r.Labels()["id"] }
	offer := offerOf(t, "db", labelledCPUs).WithPolicy(sdk.Policy{
		Allow:  func(r sdk.Resource) bool { return id(r) != "b" },
		Prefer: func(a, b sdk.Resource) int { return strings.Compare(id(b), id(a)) },
	})
	for _, want := range []string{"c", "a"} {
		fit := mustFit(t, offer, "cpus:1")
		wantValue(t, "what is taken", fit.Taken, "cpus(db, ops, {id: "+want+"}):1")
		offer = fit.Remaining
	}
	_, err := offer.Fit(sdk.MustParseRequest("cpus:1"))
	wantErrorWith(t, err, "available 0 (out of reach: 1 refused by policy)")
	mustFit(t, offer.WithPolicy(sdk.Policy{}), "cpus:1")
}

func TestPickedLeavesOutWhatWasNamed(t *testing.T) {
	fit := mustFit(t, offerOf(t, "a", "ports:[1-2, 7-10]; ports(a):[50-50]; cpus:3"), "ports:3; ports:[1-1]; cpus:1")
	if got := fit.Picked("ports"); !slices.Equal(got, []uint64{2, 7, 50}) {
		t.Errorf("picked the ports %v", got)
	}
	if got := fit.Picked("cpus"); got != nil {
		t.Errorf("picked the cpus %v", got)
	}
	if got := mustFit(t, offerOf(t, "", everyPort), everyPort).Picked("ports"); got != nil {
		t.Errorf("picked %v of a span that was named", got)
	}
}

// The reserved port always goes, with one of the 10 pairs of the 5 others.
func TestRandomPicksAreEven(t *testing.T) {
	const draws = 3000
	offer := offerOf(t, "a", "ports:[1-2, 7-10]; ports(a):[50-50]").WithPolicy(sdk.Policy{Rand: rand.NewPCG(1, 2)})
	times := map[string]int{}
	for range draws {
		picked := mustFit(t, offer, "ports:3; ports:[1-1]").Picked("ports")
		if len(picked) != 3 || picked[2] != 50 {
			t.Fatalf("picked %v", picked)
		}
		times[fmt.Sprint(picked)]++
	}
	for picked, count := range times {
		if len(times) != 10 || count < draws/10-75 || count > draws/10+75 {
			t.Fatalf("%s is one of %d picks, and came %d times in %d", picked, len(times), count, draws)
		}
	}
}

func TestRandomPicksFollowTheSeedAndReachEveryNumber(t *testing.T) {
	pick := func(seed uint64) []uint64 {
		offer := offerOf(t, "", everyPort).WithPolicy(sdk.Policy{Rand: rand.NewPCG(seed, 0)})
		return mustFit(t, offer, "ports:3").Picked("ports")
	}
	if !slices.Equal(pick(1), pick(1)) || slices.Equal(pick(1), pick(2)) || slices.Max(pick(1)) < math.MaxUint32 {
		t.Fatalf("seed 1 picks %v and %v, and seed 2 picks %v", pick(1), pick(1), pick(2))
	}
}

func TestAvailableIsExactlyWhatAmountsCanTake(t *testing.T) {
	offer := offerOf(t, "a", `cpus:1; cpus(a):0.5; cpus(b):8; cpus{REV}:8; ports:[1-3]; ports(a):[3-4]; zones(b):{x}; zones(c):{y};
		slots:1; slots:[1-5]; disk:10; disk[PATH:/p]:50; disk(a)[v:d]:8`)
	available := offer.Available()
	if want := sdk.MustParseQuantities("cpus:1.5; disk:10; ports:4; slots:5"); !available.Equal(want) {
		t.Fatalf("%v is available, want %v", available, want)
	}
	// The offer has port 3 twice, and one task takes it only once.
	left := mustFit(t, offer, "cpus:1.5; disk:10; ports:4").Remaining.Available()
	if left.String() != "ports:1; slots:5" {
		t.Errorf("%v is still available", left)
	}
	for name, amount := range available.All() {
		_, err := offer.Fit(sdk.MustParseRequest(fmt.Sprint(name, ":", amount+1)))
		wantErrorWith(t, err, fmt.Sprint("available ", amount))
	}
}
