package versions_test

import (
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	v0 "github.com/allot/allot/gen/v0"
	masterv0 "github.com/allot/allot/gen/v0/master"
	masterv1 "github.com/allot/allot/gen/v1/master"
	"github.com/allot/allot/internal/wire/versions"
)

var drainInV0, drainInV1 = descriptor(&masterv0.Call_DrainAgent{}), descriptor(&masterv1.Call_DrainAgent{})

func TestADurationChangesItsUnit(t *testing.T) {
	old := &masterv0.Call_DrainAgent{MaxGracePeriod: &v0.DurationInfo{Nanoseconds: proto.Int64(-2_000_000_003)}}
	recent := &masterv1.Call_DrainAgent{MaxGracePeriod: &durationpb.Duration{Seconds: -2, Nanos: -3}}
	wantEqual(t, recent, convert(t, old, drainInV0, drainInV1, &masterv1.Call_DrainAgent{}))
	wantEqual(t, old, convert(t, recent, drainInV1, drainInV0, &masterv0.Call_DrainAgent{}))
}

func TestAnUnknownFieldDoesNotBecomeNanos(t *testing.T) {
	old := &masterv0.Call_DrainAgent{MaxGracePeriod: &v0.DurationInfo{Nanoseconds: proto.Int64(1e9)}}
	old.MaxGracePeriod.ProtoReflect().SetUnknown([]byte{2 << 3, 7, 3 << 3, 8})
	recent := convert(t, old, drainInV0, drainInV1, &masterv1.Call_DrainAgent{})
	if nanos := recent.MaxGracePeriod.Nanos; nanos != 0 {
		t.Errorf("the nanos are %d", nanos)
	}
	wantEqual(t, old, convert(t, recent, drainInV1, drainInV0, &masterv0.Call_DrainAgent{}))
}

func TestABadDurationIsAnError(t *testing.T) {
	for what, duration := range map[string][]byte{
		"cut short":   {1 << 3},
		"not a count": {1<<3 | 2, 0},
		"too long":    protowire.AppendVarint([]byte{1 << 3}, 1e10),
	} {
		data := protowire.AppendBytes([]byte{2<<3 | 2}, duration)
		if _, err := versions.Rewrite(data, drainInV1, drainInV0); err == nil {
			t.Errorf("%s: no error", what)
		}
	}
}

func TestOnlyAnAPIsMessagesAreQualified(t *testing.T) {
	for want, got := range map[string]string{
		"master.Call.DrainAgent": versions.MessageName(drainInV0),
		"agent.Response":         versions.Qualify("agent", "Response"),
		"Offer":                  versions.Qualify("agent", "Offer"),
		"Call":                   versions.Qualify("scheduler", "Call"),
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
