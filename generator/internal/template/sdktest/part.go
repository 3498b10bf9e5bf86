package sdktest

import (
	"math"
	"slices"

	"pgregory.net/rapid"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// PartOf draws something that r contains, from nothing to all of it.
func PartOf(r sdk.Resources) *rapid.Generator[sdk.Resources] {
	return rapid.Custom(func(t *rapid.T) sdk.Resources {
		whole := sometimes(t, "whole")
		var parts []sdk.Resource
		for one := range r.All() {
			if whole {
				parts = append(parts, one)
			} else if rapid.Bool().Draw(t, "taken") {
				parts = append(parts, part(t, one))
			}
		}
		return sdk.Of(parts...)
	})
}

// part draws some of r, and never nothing.
func part(t *rapid.T, r sdk.Resource) sdk.Resource {
	if !r.IsDivisible() || sometimes(t, "all") {
		return r
	}
	m := r.Proto()
	switch r.Type() {
	case pb.Value_RANGES:
		s := pick(t, "span", m.Ranges.Range...)
		*s.Begin = rapid.Uint64Range(*s.Begin, *s.End).Draw(t, "begin")
		*s.End = rapid.Uint64Range(*s.Begin, *s.End).Draw(t, "end")
		m.Ranges.Range = []*pb.Value_Range{s}
	case pb.Value_SET:
		m.Set.Item = []string{pick(t, "item", m.Set.Item...)}
	default:
		return valid(r.Shrink(math.Ceil(amount.Draw(t, "amount"))))
	}
	return valid(sdk.ResourceFromProto(m))
}

// Operation draws one of the six conversions, about resources that held has.
// Most apply. The rest fail as real ones do, by asking for more disk than there
// is or destroying a volume of which another copy is held. If held is empty,
// the operation reserves nothing.
func Operation(held sdk.Resources) *rapid.Generator[*pb.Offer_Operation] {
	all := slices.Collect(held.All())
	return rapid.Custom(func(t *rapid.T) *pb.Offer_Operation {
		if len(all) == 0 {
			return pick(t, "operation", sdk.ReserveOp(held))
		}
		return pick(t, "operation", operations(t, part(t, pick(t, "resource", all...)))...)
	})
}

// operations lists what could be done to r.
func operations(t *rapid.T, r sdk.Resource) []*pb.Offer_Operation {
	if r.IsPersistentVolume() {
		by := size.Draw(t, "by")
		return []*pb.Offer_Operation{sdk.DestroyOp(r), sdk.GrowVolumeOp(r, by), sdk.ShrinkVolumeOp(r, by)}
	}
	role := r.ReservationRole() + "/sub"
	if !r.IsReserved() {
		role = Role().Draw(t, "role")
	}
	ops := []*pb.Offer_Operation{sdk.ReserveOp(sdk.Of(valid(r.Edit().Reserve(role, "ops").Build())))}
	if r.IsReserved() {
		ops = append(ops, sdk.UnreserveOp(sdk.Of(r)))
	}
	if r.IsReserved() && r.Name() == "disk" && r.Type() == pb.Value_SCALAR {
		b := r.Edit().Volume(pick(t, "id", "v1", "v2", "v3"), "data")
		ops = append(ops, sdk.CreateOp(valid(b.Build())), sdk.CreateOp(valid(b.Shared().Build())))
	}
	return ops
}
