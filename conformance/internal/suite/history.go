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

// answers prints all that can be asked of a value, alone and with another.
func answers(value, other sdk.Resources) []string {
	var sum sdk.Accumulator
	sum.Add(value)
	sum.Add(other)
	sum.Sub(value)
	counts := map[string]int{}
	for one, n := range value.Counts() {
		counts[one.String()] = n + value.Count(one)
	}
	pushed, err := value.Unreserved().PushReservation(sdk.DynamicReservation("db", "ops"))
	return []string{
		fmt.Sprint(value, value.Proto(), counts, value.Quantities(), value.ScalarQuantities(), value.CheckAgentFlag()),
		fmt.Sprint(value.Add(other), other.Add(value), value.Sub(other), other.Sub(value), value.Contains(other), other.Contains(value), value.Equal(other), other.Equal(value)),
		fmt.Sprint(value.Reserved(), value.Unreserved(), value.Shared(), value.NonShared(), value.Revocable(), value.NonRevocable(), value.Scalars()),
		fmt.Sprint(value.Named("disk"), value.PersistentVolumes(), value.AllocatableTo("db"), value.ReservedTo("db"), value.ReservedToSubtree("db")),
		fmt.Sprint(value.AllocatedToSubtree("db"), value.Unallocate(), value.ToUnreserved(), value.Spans("ports"), value.Items("zones")),
		fmt.Sprint(value.ByAllocationRole(), value.ByReservationRole()),
		fmt.Sprint(sum.Contains(value), sum.Resources(), pushed, err),
		fmt.Sprint(value.Allocate("db")),
		fmt.Sprint(value.Reserved().PopReservation()),
		fmt.Sprint(value.SubChecked(other)),
		fmt.Sprint(value.MarshalJSON()),
	}
}
