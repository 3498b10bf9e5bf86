package sdktest_test

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/sdktest"
)

// In a test, draw inside rapid.Check. Example draws once, from a seed.
func ExamplePartOf() {
	held := sdktest.Resources().Example(1)
	fmt.Println(held.Contains(sdktest.PartOf(held).Example(2)))
	// Output: true
}

func TestOfferIsWhatAMasterSends(t *testing.T) {
	for seed := range 200 {
		offer := sdktest.Offer().Example(seed)
		role := offer.GetAllocationInfo().GetRole()
		offered, err := sdk.FromProto(offer.GetResources()...)
		if err != nil || offered.IsEmpty() || !offered.AllocatableTo(role).ByAllocationRole()[role].Equal(offered) {
			t.Fatalf("seed %d: %v is offered to %s, with error %v", seed, offered, role, err)
		}
	}
}

func TestEveryOperationIsDrawnAndApplies(t *testing.T) {
	held := sdk.MustParse("cpus:2; disk(db):500; disk(db)[v1:data]:200")
	applied := map[string]bool{}
	for _, op := range rapid.SliceOfN(sdktest.Operation(held), 200, 200).Example(1) {
		if _, err := held.Apply(op); err == nil {
			applied[op.GetType().String()] = true
		}
	}
	if len(applied) != 6 {
		t.Errorf("only %v applied", applied)
	}
}
