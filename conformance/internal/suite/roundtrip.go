package suite

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"
	"pgregory.net/rapid"

	"github.com/allot/allot/conformance/internal/model"
	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/sdktest"
)

// wantRoundTrip writes a value as text and as JSON, and wants an equal value back from each.
func wantRoundTrip[T interface {
	encoding.TextMarshaler
	Equal(T) bool
}, P interface {
	*T
	encoding.TextUnmarshaler
}](t tb, value T) {
	t.Helper()
	var fromText, fromJSON, fromJSONString T
	text := ok(value.MarshalText())(t)
	if strings.ContainsFunc(string(text), func(r rune) bool { return !unicode.IsPrint(r) }) {
		t.Fatalf("%q holds a character that does not print", text)
	}
	wantSame(t, string(text), value, *ok(&fromText, P(&fromText).UnmarshalText(text))(t))
	wantSame(t, "JSON", value, *ok(&fromJSON, json.Unmarshal(ok(json.Marshal(value))(t), &fromJSON))(t))
	wantSame(t, "text in JSON", value, *ok(&fromJSONString, json.Unmarshal(ok(json.Marshal(string(text)))(t), &fromJSONString))(t))
}

// CheckRoundTrips reads back everything that the SDK writes.
func CheckRoundTrips(t *testing.T) {
	for name, messages := range map[string]*rapid.Generator[[]*pb.Resource]{"usual": sdktest.Messages(), "wild": wildMessages} {
		law(t, name+" resources", func(t *rapid.T) {
			list := messages.Draw(t, "messages")
			list = slices.Concat(list, list[:len(list)/2])
			resources := ok(sdk.FromProto(list...))(t)
			wantBag(t, "messages", model.Of(list...), resources)
			wantBag(t, "text", model.Of(list...), ok(sdk.Parse(resources.String()))(t))
			wantSame(t, "JSON", resources.Proto(), ok(sdk.Parse(string(ok(json.Marshal(resources))(t))))(t).Proto())
			wantSame(t, "quantities", model.Of(list...).Quantities(), thousandths(resources.Quantities()))
			wantRoundTrip(t, resources)
			wantRoundTrip(t, resources.Quantities())
			for resource := range resources.All() {
				var back sdk.Resource
				ok(resource, json.Unmarshal(ok(protojson.Marshal(resource.Proto()))(t), &back))(t)
				wantSame(t, "protobuf's canonical JSON", resource.Proto(), back.Proto())
			}
		})
	}
	law(t, "text does not depend on the order of input", func(t *rapid.T) {
		list := sdktest.Messages().Draw(t, "messages")
		shuffled := rapid.Permutation(list).Draw(t, "shuffled")
		wantSame(t, "text", ok(sdk.FromProto(list...))(t).String(), ok(sdk.FromProto(shuffled...))(t).String())
	})
	law(t, "quantities and limits", func(t *rapid.T) {
		quantities, limits := sdktest.Quantities().Draw(t, "quantities"), sdktest.Limits().Draw(t, "limits")
		wantRoundTrip(t, quantities)
		wantRoundTrip(t, limits)
		wantSame(t, "quantities", quantities, ok(sdk.QuantitiesFromProto(quantities.Proto()))(t))
		wantSame(t, "limits", limits, ok(sdk.LimitsFromProto(limits.Proto()))(t))
	})
	law(t, "offers", func(t *rapid.T) {
		offer := sdktest.Offer().Draw(t, "offer")
		data, _, err := sdk.EncodeJSON(offer)
		wantSame(t, "Mesos's JSON", []*pb.Offer{offer}, ok(sdk.ParseOffers(ok(data, err)(t)))(t))
		wantSame(t, "canonical JSON", []*pb.Offer{offer}, ok(sdk.ParseOffers(ok(protojson.Marshal(offer))(t)))(t))
	})
}

// CheckEdgesOfMembers holds spans at the ends of uint64, and odd set items, against the model.
func CheckEdgesOfMembers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x, y := wildValue(t), wildValue(t)
		x.Name, y.Name = ptr("n"), ptr("n")
		a, b := ok(sdk.FromProto(x))(t), ok(sdk.FromProto(y))(t)
		wantBag(t, "sum", model.Of(x, y), a.Add(b))
		wantBag(t, "difference", model.Of(x).Sub(model.Of(y)), a.Sub(b))
		wantSame(t, "contains", model.Of(x).Contains(model.Of(y)), a.Contains(b))
	})
}

// CheckNothingIsShared shows that no call changes its operands or a caller's
// message, and that no value changes when a message is later overwritten.
func CheckNothingIsShared(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in := &pb.Offer{Resources: slices.Concat(sdktest.Messages().Draw(t, "usual"), wildMessages.Draw(t, "wild"))}
		inBefore := proto.CloneOf(in)
		a := ok(sdk.FromProto(in.Resources...))(t)
		b := near(t, a)
		op := sdktest.Operation(ok(sdk.FromProto(sdktest.Messages().Draw(t, "held")...))(t)).Draw(t, "operation")
		reservation := sdk.DynamicReservation("web", "ops", sdk.Label("k", "v"))
		opBefore := proto.CloneOf(op)

		pushed := ok(a.Unreserved().PushReservation(reservation))(t)
		snapshot := func() string { return string(ok(json.Marshal([]sdk.Resources{a, b, pushed}))(t)) }
		before := snapshot()
		var running sdk.Accumulator
		running.Add(a)
		running.Add(b)
		running.Sub(a)
		_, _ = a.Add(b).Sub(a).Apply(op)
		_ = b.Sub(a).Add(a).Unallocate().ToUnreserved()
		converted := ok(sdk.ConvertFormat(in, sdk.EndpointFormat))(t)
		scribble(converted)
		wantSame(t, "the caller's messages", inBefore, in)
		wantSame(t, "the caller's operation", opBefore, op)

		scribble(in, reservation, &pb.Offer{Resources: a.Proto()})
		for r := range a.All() {
			scribble(&pb.Resource{Disk: r.Disk(), Reservations: r.Reservations()})
			clear(r.Items())
			clear(r.Spans())
			clear(a.Items(r.Name()))
		}
		wantSame(t, "operands", before, snapshot())
	})
}

// scribble overwrites, through their pointers, all the text and numbers that a resource can hold.
func scribble(messages ...proto.Message) {
	for _, m := range messages {
		_ = protorange.Range(m.ProtoReflect(), func(p protopath.Values) error {
			if inner, isMessage := p.Index(-1).Value.Interface().(protoreflect.Message); isMessage {
				overwrite(reflect.ValueOf(inner.Interface()).Elem())
			}
			return nil
		})
	}
}

func overwrite(message reflect.Value) {
	for i := range message.NumField() {
		if !message.Type().Field(i).IsExported() || message.Field(i).IsZero() {
			continue
		}
		switch field := message.Field(i).Interface().(type) {
		case *string:
			*field = "scribble"
		case *float64:
			*field = 7
		case *uint64:
			*field = 7
		case []string:
			clear(field)
		}
	}
}
