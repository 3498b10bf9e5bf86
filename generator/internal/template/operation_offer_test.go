package sdk_test

import (
	"errors"
	"testing"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

func applied(t *testing.T, offer sdk.Offer, operations ...*pb.Offer_Operation) sdk.Offer {
	t.Helper()
	offer, err := offer.Apply(operations...)
	if err != nil {
		t.Fatal(err)
	}
	return offer
}

func afterFitting(t *testing.T, offer sdk.Offer, request string) sdk.Offer {
	t.Helper()
	fit, err := offer.Fit(sdk.MustParseRequest(request))
	if err != nil {
		t.Fatal(err)
	}
	return fit.Remaining
}

func TestOfferApplyHasTheMastersRules(t *testing.T) {
	offer := offerToCheck()
	volume, shared := oneResource("disk(a/b, ops)[v:d]:10"), oneResource("disk(a/b, ops)[s:d]<SHARED>:10")
	sameID := sdk.CreateOp(oneResource("disk(a/b, ops)[v:d]:1"))
	merged, err := sdk.MergeOffers(afterFitting(t, offer, "disk(volume: s)"), sdk.OfferInfo{FrameworkID: "f", AgentID: "a1", Role: "a/b"}.MustOffer(sdk.Resources{}))
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		offer sdk.Offer
		op    *pb.Offer_Operation
		want  sdk.Cause
	}{
		"unreserve a volume":         {offer, sdk.UnreserveOp(sdk.Of(volume)), sdk.CauseHoldsVolume},
		"launch":                     {offer, sdk.LaunchOp(), sdk.CauseUnknownType},
		"id of a fitted volume":      {afterFitting(t, offer, "disk(volume: v)"), sameID, sdk.CauseVolumeIDTaken},
		"id of a resized volume":     {applied(t, offer, sdk.GrowVolumeOp(volume, 1)), sameID, sdk.CauseVolumeIDTaken},
		"destroy a fitted volume":    {afterFitting(t, offer, "disk(volume: s)"), sdk.DestroyOp(shared), sdk.CauseVolumeInUse},
		"destroy it after the merge": {merged, sdk.DestroyOp(shared), sdk.CauseVolumeInUse},
	} {
		after, err := c.offer.Apply(sdk.ReserveOp(sdk.MustParse("cpus(a/b, ops):1")), c.op)
		var refusal *sdk.OperationError
		if !errors.As(err, &refusal) || refusal.Cause != c.want || refusal.Index != 1 {
			t.Errorf("%s: got %v, want the cause %s", name, err, c.want)
		}
		if !after.Resources().Equal(c.offer.Resources()) {
			t.Errorf("%s: the offer became %v", name, after)
		}
	}
}

func TestOfferApplyGivesItsRoleToAnOperation(t *testing.T) {
	offer := applied(t, offerOf(t, "web", "cpus:2"), sdk.ReserveOp(sdk.MustParse("cpus(web, ops):2")))
	if want := sdk.MustParse("cpus(allocated: web)(web, ops):2"); !offer.Resources().Equal(want) {
		t.Errorf("the offer is %v, want %v", offer, want)
	}
}

func TestOfferWithholdsAResizedVolume(t *testing.T) {
	offer := offerOf(t, "db", "disk(db):5; disk(db)[v:d]:10; disk(db)[w:d]:10")
	offer = applied(t, offer, sdk.GrowVolumeOp(oneResource("disk(db)[v:d]:10"), 2))
	offer = applied(t, offer, sdk.ShrinkVolumeOp(oneResource("disk(db)[w:d]:10"), 4))
	wantUnallocated(t, "the offer", "disk(db):3", offer.Resources())
	wantUnallocated(t, "resized", "disk(db)[v:d]:12; disk(db)[w:d]:6; disk(db):4", offer.Resized())
}

func TestOfferLosesAUsedSharedVolumeAtTheNextCreate(t *testing.T) {
	offer := afterFitting(t, offerOf(t, "db", "cpus:1; disk(db):5; disk(db)[s:d]<SHARED>:10"), "disk(volume: s)")
	offer = applied(t, offer, sdk.ReserveOp(sdk.MustParse("cpus(db, ops):1")))
	wantUnallocated(t, "after a RESERVE", "disk(db)[s:d]<SHARED>:10", offer.Resources().Shared())
	offer = applied(t, offer, sdk.CreateOp(oneResource("disk(db)[v:d]:5")))
	wantUnallocated(t, "after a CREATE", "", offer.Resources().Shared())
}
