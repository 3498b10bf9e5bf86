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

// Subscribe's fields have other numbers in each version, so copying the bytes would corrupt it.
func TestConvertersRenumberSubscribe(t *testing.T) {
	constraints := &pb1.OfferConstraints{RoleConstraints: map[string]*pb1.OfferConstraints_RoleConstraints{"web": {}}}
	call := &pb1.Call{
		Type:      pb1.Call_SUBSCRIBE.Enum(),
		Subscribe: &pb1.Call_Subscribe{SuppressedRoles: []string{"web", "db"}, OfferConstraints: constraints},
	}
	old := must(convert.CallToV0(call))
	wantEqual(t, "suppressed roles", []string{"web", "db"}, old.GetSubscribe().GetSuppressedRoles())
	wantEqual(t, "constrained roles", 1, len(old.GetSubscribe().GetOfferConstraints().GetRoleConstraints()))
	wantEqual(t, "force", nil, old.GetSubscribe().Force)
	wantEqual(t, "there and back", call, must(convert.CallToV1(old)))
	wantEqual(t, "by ConvertMessage", old, must(sdk0.ConvertMessage[pb0.Call](call)))

	old.Subscribe.Force = proto.Bool(true)
	forced := must(convert.CallToV1(old))
	wantEqual(t, "suppressed roles beside force", []string{"web", "db"}, forced.GetSubscribe().GetSuppressedRoles())
	wantEqual(t, "force, there and back", old, must(convert.CallToV0(forced)))
}

func TestConvertersRenameEnumValues(t *testing.T) {
	status := &pb1.TaskStatus{Source: sdk1.SourceAgent.Enum(), Reason: sdk1.ReasonAgentRemoved.Enum()}
	old := must(convert.TaskStatusToV0(status))
	wantEqual(t, "names", "SOURCE_SLAVE REASON_SLAVE_REMOVED", fmt.Sprint(old.GetSource(), old.GetReason()))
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
