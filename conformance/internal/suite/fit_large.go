package suite

import (
	"fmt"
	"strings"
	"testing"

	sdk "github.com/allot/allot/sdk/v1"
)

// CheckFitIsNearLinear counts looks at an offer in which every entry has a
// reservation of its own. The benchmarks have the time.
func CheckFitIsNearLinear(t *testing.T) {
	looksAt := func(entries int) (looks int) {
		var text strings.Builder
		for i := range entries / 4 {
			fmt.Fprintf(&text, "cpus(r%[1]d):1; disk(r%[1]d)[PATH]:%[2]d; ports(r%[1]d):[%[2]d-%[2]d]; zones(r%[1]d):{%[2]d};", i, 1+i*7919%(entries/4))
		}
		offer := fitOffer(t, "", text.String()).WithPolicy(sdk.Policy{
			Allow:  func(sdk.Resource) bool { looks++; return true },
			Prefer: func(_, _ sdk.Resource) int { looks++; return 0 },
		})
		half := entries / 8
		fit := ok(offer.Fit(sdk.MustParseRequest(fmt.Sprintf("cpus:%[1]d; disk[PATH]:%[1]d; ports:%[1]d; zones:%[1]d", half))))(t)
		wantSame(t, "kinds taken", 3*half+1, fit.Taken.Len())
		wantSame(t, "ports taken", []sdk.Span{{Begin: 1, End: uint64(half)}}, fit.Taken.Spans("ports"))
		wantSame(t, "kinds left", entries-fit.Taken.Len(), fit.Remaining.Resources().Len())
		return looks
	}
	if few, many := looksAt(5000), looksAt(50000); many > 15*few {
		t.Fatalf("%d looks at 5,000 entries, and %d at 50,000", few, many)
	}
}

// CheckFitManyNames finds each name among more than are scanned for, in more pieces than the short way takes.
func CheckFitManyNames(t *testing.T) {
	var all []sdk.Resource
	for i := range 50 {
		all = append(all, sdk.Scalar(fmt.Sprint("r", i), 1).MustBuild())
	}
	offer := ok(sdk.NewOffer(sdk.Of(all...)))(t)
	for i := range all {
		want := sdk.Of(all[i:]...)
		wantSame(t, "taken", want.String(), ok(offer.Fit(sdk.MustParseRequest(want.String())))(t).Taken.String())
	}
}

// CheckFitGivesUpOnHopelessDisks would search for years without a bound.
func CheckFitGivesUpOnHopelessDisks(t *testing.T) {
	var offer, request strings.Builder
	for i := range 30 {
		fmt.Fprintf(&offer, "disk[MOUNT:/%d]:100;", i)
		fmt.Fprintf(&request, "disk[MOUNT]:%d;", i+2)
	}
	_, err := fitOffer(t, "", offer.String()).Fit(sdk.MustParseRequest(request.String() + "disk[MOUNT]:1"))
	wantSame(t, "shortfalls", "[disk[MOUNT]: wanted 1, available 0 (the search for another arrangement stopped at its limit)]", fmt.Sprint(fitShortfalls(t, err)))
}
