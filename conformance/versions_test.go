package conformance_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"
	"pgregory.net/rapid"

	pb0 "github.com/allot/allot/gen/v0"
	pb1 "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/sdk/convert"
	sdk0 "github.com/allot/allot/sdk/v0"
	sdk1 "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/sdktest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func wantEqual[T any](t rapid.TB, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, protocmp.Transform()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func toV0(r sdk1.Resources) sdk0.Resources {
	return must(sdk0.FromProto(must(convert.OfferToV0(&pb1.Offer{Resources: r.Proto()})).Resources...))
}

func TestVersionsAgree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := sdktest.Resources().Draw(t, "a")
		b := sdktest.PartOf(a.Add(sdktest.Resources().Draw(t, "more"))).Draw(t, "b")
		a0, b0 := toV0(a), toV0(b)
		wantEqual(t, "sum", string(must(a.Add(b).MarshalJSON())), string(must(a0.Add(b0).MarshalJSON())))
		wantEqual(t, "difference", a.Sub(b).String(), a0.Sub(b0).String())
		wantEqual(t, "contains", a.Contains(b), a0.Contains(b0))
		wantEqual(t, "quantities", a.Quantities().String(), a0.Quantities().String())

		op := sdktest.Operation(a).Draw(t, "operation")
		after, err := a.Apply(op)
		after0, err0 := a0.Apply(must(convert.OfferOperationToV0(op)))
		wantEqual(t, "applied", fmt.Sprint(after, err), fmt.Sprint(after0, err0))
	})
}

func TestConvertersLoseNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		offer := sdktest.Offer().Draw(t, "offer")
		unknown := protowire.AppendString(protowire.AppendTag(nil, 999, protowire.BytesType), rapid.String().Draw(t, "unknown"))
		offer.ProtoReflect().SetUnknown(unknown)
		offer.Resources[0].ProtoReflect().SetUnknown(unknown)
		old := must(convert.OfferToV0(offer))
		wantEqual(t, "agent", offer.GetAgentId().GetValue(), old.GetSlaveId().GetValue())
		wantEqual(t, "there and back", offer, must(convert.OfferToV1(old)))
	})

	// v1 has no checkpoint, and the required hostname is unset.
	slave := &pb0.SlaveInfo{Checkpoint: proto.Bool(true)}
	wantEqual(t, "a field of v0 alone", slave, must(convert.AgentInfoToV0(must(convert.AgentInfoToV1(slave)))))
	wantEqual(t, "nil", nil, must(convert.OfferToV0(nil)))
}
