package sdk_test

import (
	"strings"
	"testing"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

func TestApplyConverts(t *testing.T) {
	volume := oneResource("disk(a)[v:d]:10")
	for _, c := range []struct {
		held string
		op   *pb.Offer_Operation
		want string
	}{
		{"cpus:3", sdk.ReserveOp(sdk.MustParse("cpus(a, ops):1")), "cpus:2; cpus(a, ops):1"},
		{"cpus(a, ops):1", sdk.ReserveFromOp(sdk.MustParse("cpus(a, ops):1"), sdk.MustParse("cpus(b, ops):1")), "cpus(b, ops):1"},
		{"ports(a, ops):[1-5]", sdk.UnreserveOp(sdk.MustParse("ports(a, ops):[2-3]")), "ports:[2-3]; ports(a, ops):[1-1, 4-5]"},
		{"disk(a):15", sdk.CreateOp(volume), "disk(a):5; disk(a)[v:d]:10"},
		{"disk(a)[v:d]:10", sdk.DestroyOp(volume), "disk(a):10"},
		{"disk(a):5; disk(a)[v:d]:10", sdk.GrowVolumeOp(volume, 2), "disk(a):3; disk(a)[v:d]:12"},
		{"disk(a)[v:d]:10", sdk.ShrinkVolumeOp(volume, 2), "disk(a):2; disk(a)[v:d]:8"},
	} {
		got, err := sdk.MustParse(c.held).Apply(c.op)
		if err != nil || !got.Equal(sdk.MustParse(c.want)) {
			t.Errorf("%v on %s gives %v and the error %v, want %s", c.op.GetType(), c.held, got, err, c.want)
		}
	}
}

func TestApplyChangesNothingWhenItFails(t *testing.T) {
	held := sdk.MustParse("cpus:1; ports:[1-2]; ports(a, ops):[2-3]; disk(a)[v:d]:10; disk(a)[s:d]<SHARED>:10<2>")
	first := sdk.ReserveOp(sdk.MustParse("cpus(a, ops):1"))
	for want, op := range map[string]*pb.Offer_Operation{
		"missing cpus:1":                 first,
		"not one of the six conversions": sdk.LaunchOp(),
		"another copy":                   sdk.DestroyOp(oneResource("disk(a)[s:d]<SHARED>:10")),
		"would change the quantities":    sdk.UnreserveOp(sdk.MustParse("ports(a, ops):[2-2]")),
		"is not a persistent volume":     sdk.CreateOp(oneResource("disk(a):1")),
		"is smaller than the 11":         sdk.ShrinkVolumeOp(oneResource("disk(a)[v:d]:10"), 11),
	} {
		got, err := held.Apply(first, op)
		if err == nil || !strings.Contains(err.Error(), want) || !got.Equal(held) {
			t.Errorf("got %v and the error %v, want no change and an error that says %q", got, err, want)
		}
	}
}
