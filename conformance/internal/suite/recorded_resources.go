package suite

import (
	"encoding/json"
	"testing"

	"github.com/allot/allot/conformance/internal/model"
	"github.com/allot/allot/conformance/internal/recorded"
	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
)

// An outcome is a recorded result or failure.
type outcome struct {
	Result recordedResources
	Error  bool
}

func (o outcome) check(t *testing.T, got sdk.Resources, err error) {
	t.Helper()
	if (err != nil) != o.Error {
		t.Fatalf("got %v and error %v; want an error: %v", got, err, o.Error)
	}
	if err == nil {
		wantBag(t, "result", model.Of(o.Result...), got)
	}
}

// CheckRecordedAlgebra replays sums, differences, containment and equality.
func CheckRecordedAlgebra(t *testing.T) {
	recorded.Each(t, "resources/algebra", func(t *testing.T, c struct {
		A, B recordedResources
		Want struct {
			Sum, Difference recordedResources
			Contains, Equal bool
		}
	}) {
		a, b := c.A.value(t), c.B.value(t)
		wantBag(t, "sum", model.Of(c.Want.Sum...), a.Add(b))
		wantBag(t, "difference", model.Of(c.Want.Difference...), a.Sub(b))
		wantSame(t, "contains", c.Want.Contains, a.Contains(b))
		wantSame(t, "equal", c.Want.Equal, a.Equal(b))
	})
}

// CheckRecordedValidate replays which messages are valid.
func CheckRecordedValidate(t *testing.T) {
	recorded.Each(t, "resources/validate", func(t *testing.T, c struct {
		Resource recordedResource
		Want     struct{ Valid bool }
	}) {
		if _, err := sdk.FromProto(c.Resource.Resource); (err == nil) != c.Want.Valid {
			t.Fatalf("%v: error %v; want valid: %v", c.Resource, err, c.Want.Valid)
		}
	})
}

// CheckRecordedSelect replays selections and changes of metadata.
func CheckRecordedSelect(t *testing.T) {
	recorded.Each(t, "resources/select", func(t *testing.T, c struct {
		A           recordedResources
		Which, Role string
		Want        outcome
	}) {
		a := c.A.value(t)
		selections := map[string]sdk.Resources{
			"reserved": a.Reserved(), "unreserved": a.Unreserved(), "to_unreserved": a.ToUnreserved(),
			"reserved_to": a.ReservedTo(c.Role), "reserved_to_subtree": a.ReservedToSubtree(c.Role),
			"allocatable_to": a.AllocatableTo(c.Role), "allocated_to_subtree": a.AllocatedToSubtree(c.Role),
			"shared": a.Shared(), "non_shared": a.NonShared(), "revocable": a.Revocable(), "non_revocable": a.NonRevocable(),
			"scalars": a.Scalars(), "persistent_volumes": a.PersistentVolumes(), "unallocate": a.Unallocate(),
		}
		var err error
		got, known := selections[c.Which]
		switch {
		case c.Which == "allocate":
			got, err = a.Allocate(c.Role)
		case c.Which == "pop_reservation":
			got, err = a.PopReservation()
		case !known:
			t.Fatalf("unknown selection %q", c.Which)
		}
		c.Want.check(t, got, err)
	})
}

// CheckRecordedPushReservation replays refining reservations.
func CheckRecordedPushReservation(t *testing.T) {
	recorded.Each(t, "resources/push_reservation", func(t *testing.T, c struct {
		A           recordedResources
		Reservation json.RawMessage
		Want        outcome
	}) {
		reservation := &pb.Resource_ReservationInfo{}
		ok(reservation, decodeMessage(c.Reservation, reservation))(t)
		got, err := c.A.value(t).PushReservation(reservation)
		c.Want.check(t, got, err)
	})
}

// CheckRecordedApply replays the six conversions.
func CheckRecordedApply(t *testing.T) {
	recorded.Each(t, "resources/apply", func(t *testing.T, c struct {
		A         recordedResources
		Operation json.RawMessage
		Want      outcome
	}) {
		op := &pb.Offer_Operation{}
		got, err := c.A.value(t).Apply(ok(op, decodeMessage(c.Operation, op))(t))
		if c.Want.check(t, got, err); err != nil {
			wantBag(t, "holdings after a failure", model.Of(c.A...), got)
		}
	})
}

// CheckRecordedShrink replays cutting a scalar down.
func CheckRecordedShrink(t *testing.T) {
	recorded.Each(t, "resources/shrink", func(t *testing.T, c struct {
		Resource recordedResource
		To       float64
		Want     struct {
			Result recordedResource
			Error  bool
		}
	}) {
		got, err := ok(sdk.ResourceFromProto(c.Resource.Resource))(t).Shrink(c.To)
		outcome{recordedResources{c.Want.Result.Resource}, c.Want.Error}.check(t, sdk.Of(got), err)
	})
}

// CheckRecordedConvert replays the three reservation formats.
func CheckRecordedConvert(t *testing.T) {
	recorded.Each(t, "resources/convert", func(t *testing.T, c struct {
		Resource recordedResource
		Want     map[string]recordedResource
	}) {
		for name, format := range map[string]sdk.Format{"current": sdk.CurrentFormat, "legacy": sdk.LegacyFormat, "endpoint": sdk.EndpointFormat} {
			got, err := sdk.ConvertFormat(c.Resource.Resource, format)
			wantSame(t, name, c.Want[name].Resource, got)
			wantSame(t, name+" fails", c.Want[name].Resource == nil, err != nil)
		}
	})
}
