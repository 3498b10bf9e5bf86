package suite

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/sdktest"
)

// CheckHistoryDoesNotShow compares the result of arithmetic, which shares storage
// with an operand, with an equal value built afresh.
func CheckHistoryDoesNotShow(t *testing.T) {
	law(t, "in any answer", func(t *rapid.T) {
		a := sdktest.Resources().Draw(t, "a")
		derived := a.Add(a.Scalars()).Sub(sdktest.PartOf(a).Draw(t, "part").Scalars())
		fresh, other := sdk.Of(slices.Collect(derived.All())...), near(t, a)
		wantSame(t, "answers", answers(fresh, other), answers(derived, other))
		operation := sdktest.Operation(fresh).Draw(t, "operation")
		wantSame(t, "applied", fmt.Sprint(fresh.Apply(operation)), fmt.Sprint(derived.Apply(operation)))
	})
	law(t, "in a fit", func(t *rapid.T) {
		a := ok(sdk.OfferFromProto(sdktest.Offer().Draw(t, "offer")))(t).Resources()
		derived := a.Add(a.NonShared().Scalars().Filter(sdk.Resource.IsDivisible))
		task := sdk.MustParseRequest(rapid.SampledFrom([]string{"cpus:1", "cpus:3;mem:2", "disk:2;ports:1"}).Draw(t, "task"))
		fit := func(r sdk.Resources) string {
			got, err := ok(sdk.NewOffer(r))(t).Fit(task)
			return fmt.Sprint(got.Taken, got.Remaining, err)
		}
		wantSame(t, "fit", fit(sdk.Of(slices.Collect(derived.All())...)), fit(derived))
	})
}

// answers prints all that can be asked of r, alone and with o.
func answers(r, o sdk.Resources) []string {
	var sum sdk.Accumulator
	sum.Add(r)
	sum.Add(o)
	sum.Sub(r)
	counts := map[string]int{}
	for one, n := range r.Counts() {
		counts[one.String()] = n + r.Count(one)
	}
	pushed, err := r.Unreserved().PushReservation(sdk.DynamicReservation("db", "ops"))
	return []string{
		fmt.Sprint(r, r.Proto(), counts, r.Quantities(), r.ScalarQuantities(), r.CheckAgentFlag()),
		fmt.Sprint(r.Add(o), o.Add(r), r.Sub(o), o.Sub(r), r.Contains(o), o.Contains(r), r.Equal(o), o.Equal(r)),
		fmt.Sprint(r.Reserved(), r.Unreserved(), r.Shared(), r.NonShared(), r.Revocable(), r.NonRevocable(), r.Scalars()),
		fmt.Sprint(r.Named("disk"), r.PersistentVolumes(), r.AllocatableTo("db"), r.ReservedTo("db"), r.ReservedToSubtree("db")),
		fmt.Sprint(r.AllocatedToSubtree("db"), r.Unallocate(), r.ToUnreserved(), r.Spans("ports"), r.Items("zones")),
		fmt.Sprint(r.ByAllocationRole(), r.ByReservationRole()),
		fmt.Sprint(sum.Contains(r), sum.Resources(), pushed, err),
		fmt.Sprint(r.Allocate("db")),
		fmt.Sprint(r.Reserved().PopReservation()),
		fmt.Sprint(r.SubChecked(o)),
		fmt.Sprint(r.MarshalJSON()),
	}
}
