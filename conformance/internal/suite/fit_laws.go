package suite

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/allot/allot/conformance/internal/brute"
	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/sdktest"
)

// fitOften runs a cheap property on five times the usual number of cases.
func fitOften(t *testing.T, property func(*rapid.T)) {
	rapid.Check(t, func(t *rapid.T) {
		for range 5 {
			property(t)
		}
	})
}

// fitWantMet fails unless taken is what request asks for and no more. disks are its whole pieces.
func fitWantMet(t tb, request sdk.Request, role string, taken sdk.Resources, disks []sdk.Resource) {
	t.Helper()
	var pooled []brute.Demand
	for _, need := range request.Needs() {
		if !fitIsOneDisk(need) {
			pooled = append(pooled, fitDemands(need)...)
			continue
		}
		disk := disks[0]
		if !brute.Fits(fitSupplies(sdk.Of(disk)), fitDemands(need), role) || disk.IsDivisible() && disk.Amount() != need.Amount {
			t.Fatalf("%v is not what %+v asks for", disk, need)
		}
		taken = ok(taken.SubChecked(sdk.Of(disk)))(t)
		disks = disks[1:]
	}
	size := 0
	for _, supply := range fitSupplies(taken) {
		size += supply.Size
	}
	if len(disks) > 0 || size != len(pooled) || !brute.Fits(fitSupplies(taken), pooled, role) {
		t.Fatalf("%v, with the spare disks %v, is not what %v asks for", taken, disks, request)
	}
}

// fitWantConserved fails unless a fit splits the offer, shared volumes aside.
func fitWantConserved(t tb, offer sdk.Offer, fit sdk.Fit) {
	t.Helper()
	taken := fit.Taken
	if fit.NewExecutor {
		taken = taken.NonShared().Add(fit.Executor)
	}
	held := bagOf(offer.Resources())
	if !held.Contains(bagOf(fit.Taken)) {
		t.Fatalf("%v does not contain %v", offer, fit.Taken)
	}
	wantBag(t, "what remains", held.Sub(bagOf(taken.NonShared())), fit.Remaining.Resources())
	wantBag(t, "taken plus remaining", held, taken.NonShared().Add(fit.Remaining.Resources()))
	wantSame(t, "the role of what remains", offer.Role(), fit.Remaining.Role())
}

// CheckFitAgainstBruteForce holds a fit to the oracle under any order and any picks.
func CheckFitAgainstBruteForce(t *testing.T) {
	reversed := func(a, b sdk.Resource) int { return strings.Compare(b.String(), a.String()) }
	fitOften(t, func(t *rapid.T) {
		offer, draw := fitDrawCase(t)
		request, before := draw(), offer.String()
		offer = offer.WithPolicy(fitOneOf(t, "policy", sdk.Policy{}, sdk.Policy{Prefer: reversed}, sdk.Policy{Rand: rand.NewPCG(1, 2)}))
		fit, err := offer.Fit(request)
		wantSame(t, "the offer afterwards", before, offer.String())
		if want := brute.Fits(fitSupplies(offer.Resources()), fitDemands(request.Needs()...), offer.Role()); want != (err == nil) {
			t.Fatalf("%v from %v: error %v, but brute force says %v", request, offer, err, want)
		}
		fitWantConserved(t, offer, fit)
		if err == nil {
			fitWantMet(t, request, offer.Role(), fit.Taken, fit.Disks)
		}
	})
}

// CheckFitWithExecutorAgainstBruteForce finds an executor that takes what only its task could use.
func CheckFitWithExecutorAgainstBruteForce(t *testing.T) {
	fitOften(t, func(t *rapid.T) {
		offer, draw := fitDrawCase(t)
		task, executor := draw(), draw()
		fit, err := offer.FitWithExecutor(task, sdk.Executor{ID: "e", Request: executor})
		demands := fitDemands(slices.Concat(task.Needs(), executor.Needs())...)
		if want := brute.Fits(fitSupplies(offer.Resources()), demands, offer.Role()); want != (err == nil) {
			t.Fatalf("%v and %v from %v: error %v, but brute force says %v", task, executor, offer, err, want)
		}
		fitWantConserved(t, offer, fit)
		if err != nil {
			fitShortfalls(t, err)
			return
		}
		fitWantMet(t, task, offer.Role(), fit.Taken, fit.Disks)
		if !brute.Fits(fitSupplies(fit.Executor), fitDemands(executor.Needs()...), offer.Role()) {
			t.Fatalf("%v is not enough for %v", fit.Executor, executor)
		}
	})
}

func fitShortfalls(t tb, err error) []sdk.Shortfall {
	t.Helper()
	var short *sdk.FitError
	if !errors.As(err, &short) || len(short.Shortfalls) == 0 {
		t.Fatalf("got the error %v, want shortfalls", err)
	}
	return short.Shortfalls
}

// CheckFitShortfallsAreComplete asks again for just what was said to be available.
func CheckFitShortfallsAreComplete(t *testing.T) {
	fitOften(t, func(t *rapid.T) {
		offer, draw := fitDrawCase(t)
		request := draw()
		_, err := offer.Fit(request)
		if err == nil {
			return
		}
		demands := fitDemands(request.Needs()...)
		for _, shortfall := range fitShortfalls(t, err) {
			if shortfall.Available >= shortfall.Wanted && shortfall.Need.Volume == "" {
				t.Fatalf("%v is no shortfall", shortfall)
			}
			lacking := shortfall.Need
			lacking.Spans, lacking.Items = shortfall.MissingSpans, shortfall.MissingItems
			if !fitIsOneDisk(lacking) && lacking.Amount > 0 {
				lacking.Amount = shortfall.Wanted - shortfall.Available
			}
			for _, demand := range fitDemands(lacking) {
				at := slices.Index(demands, demand)
				demands = slices.Delete(demands, at, at+1)
			}
		}
		if !brute.Fits(fitSupplies(offer.Resources()), demands, offer.Role()) {
			t.Fatalf("%v from %v lacks more than this: %v", request, offer, err)
		}
	})
}

// CheckFitOrder wants the most specific reservation first, and then the lowest port.
func CheckFitOrder(t *testing.T) {
	depth := map[string]int{"*": 0, "a": 1, "ab": 1, "a/b": 2}
	fitOften(t, func(t *rapid.T) {
		name := fitOneOf(t, "name", "ports", "cpus", "zones")
		offer := fitDrawOffer(t, name)
		if rapid.Bool().Draw(t, "with a policy that leaves every tie") {
			offer = offer.WithPolicy(sdk.Policy{Prefer: func(_, _ sdk.Resource) int { return 0 }})
		}
		need := sdk.Need{Name: name, Amount: float64(rapid.IntRange(1, 5).Draw(t, "amount"))}
		fit, _ := offer.Fit(ok(sdk.NewRequest(need))(t))
		for _, left := range fitSupplies(fit.Remaining.Resources()) {
			for _, taken := range fitSupplies(fit.Taken) {
				lower := left.Member < taken.Member
				if name == "ports" && len(left.Member) != len(taken.Member) {
					lower = len(left.Member) < len(taken.Member)
				}
				better := depth[left.Role] > depth[taken.Role] || depth[left.Role] == depth[taken.Role] && lower
				if better && fitDemands(need)[0].Accepts(left, offer.Role()) {
					t.Fatalf("took %+v and left %+v", taken, left)
				}
			}
		}
	})
}

// CheckFitIsTheSameByEitherWay compares the quick path for plain amounts with
// the general one, which any policy forces, over tasks in turn.
func CheckFitIsTheSameByEitherWay(t *testing.T) {
	names := []string{"cpus", "disk", "ports", "zones"}
	rapid.Check(t, func(t *rapid.T) {
		all := sdktest.Resources().Draw(t, "others").Add(sdk.MustParse("ports:[20-29, 40-49]"))
		for _, name := range names {
			all = all.Add(fitDrawOffer(t, name).Resources())
		}
		quick := ok(sdk.NewOffer(ok(all.Allocate(fitOneOf(t, "role", "a/b", "c")))(t)))(t)
		general := quick.WithPolicy(sdk.Policy{Allow: func(sdk.Resource) bool { return true }})
		for range 10 {
			var needs []sdk.Need
			for _, name := range rapid.SliceOfN(rapid.SampledFrom(names), 1, 3).Draw(t, "names") {
				needs = append(needs, sdk.Need{Name: name, Amount: fitOneOf(t, "amount", 1, 2, 5, 0.5)})
			}
			request := ok(sdk.NewRequest(needs...))(t)
			got, err := quick.Fit(request)
			want, wantErr := general.Fit(request)
			wantSame(t, "outcome", fmt.Sprint(want.Taken, want.Remaining, wantErr), fmt.Sprint(got.Taken, got.Remaining, err))
			quick, general = got.Remaining, want.Remaining
		}
	})
}

// CheckFitPassesTheChecker launches tasks until an offer is used up, and has the checker agree.
func CheckFitPassesTheChecker(t *testing.T) {
	task := sdk.MustParseRequest("cpus:0.5; ports:1")
	rapid.Check(t, func(t *rapid.T) {
		whole := ok(sdk.OfferFromProto(sdktest.Offer().Draw(t, "offer")))(t)
		extra := ok(sdk.MustParse("cpus:2; ports:[7000-7003]").Allocate(whole.Role()))(t)
		whole = ok(sdk.NewOffer(whole.Resources().Filter(fitIsLaunchable).Add(extra)))(t)
		var tasks []*pb.TaskInfo
		for offer := whole; len(tasks) < 20; {
			executor := sdk.Executor{ID: fitOneOf(t, "executor", "e", "f"), Request: sdk.MustParseRequest("cpus:0.25; ports:1")}
			fit, err := offer.FitWithExecutor(task, executor)
			if err != nil {
				break
			}
			fitWantConserved(t, offer, fit)
			offer = fit.Remaining
			tasks = append(tasks, fitTask(fit.Taken, fitExecutor(executor.ID, fit.Executor)))
		}
		if err := (sdk.Checker{}).Check(whole, sdk.LaunchOp(tasks...)); err != nil || len(tasks) < 2 {
			t.Fatalf("%d tasks: %v", len(tasks), err)
		}
	})
}

// fitIsLaunchable drops ports, which a drawn offer may have under two reservations, unless they are unreserved.
func fitIsLaunchable(r sdk.Resource) bool { return r.Name() != "ports" || !r.IsReserved() }

// CheckRequestRoundTrip reads back what a request prints, and rebuilds it from its needs.
func CheckRequestRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		_, draw := fitDrawCase(t)
		odd := rapid.StringOfN(rapid.RuneFrom([]rune("a:;()[]{}<>\", \n\x1bé")), 1, 4, -1)
		needs := append(draw().Needs(),
			sdk.Need{Name: odd.Draw(t, "name"), Items: []string{odd.Draw(t, "item")}, Role: fitOneOf(t, "role", "volume:x", "a)b", "a,b", "*")},
			sdk.Need{Name: "disk", Disk: sdk.PathDisk, Root: odd.Draw(t, "root"), Profile: odd.Draw(t, "profile"), Volume: odd.Draw(t, "id")},
		)
		request := ok(sdk.NewRequest(needs...))(t)
		var parsed sdk.Request
		if err := parsed.UnmarshalText(ok(request.MarshalText())(t)); err != nil || !parsed.Equal(request) {
			t.Fatalf("%v reads back as %v, with the error %v", request, parsed, err)
		}
		wantSame(t, "needs", request.Needs(), parsed.Needs())
		if strings.ContainsAny(request.String(), "\n\x1b") {
			t.Fatalf("%q holds a control character", request)
		}
	})
}
