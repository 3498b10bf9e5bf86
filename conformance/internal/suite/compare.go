package suite

// Comparisons that do not lean on the SDK's own Equal, and recorded messages
// read without its JSON decoder.

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/allot/allot/conformance/internal/model"
	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
)

// tb is what *testing.T and *rapid.T share.
type tb interface {
	Helper()
	Fatalf(format string, args ...any)
}

// ok unwraps a result that the check relies on: ok(sdk.Parse(text))(t).
func ok[T any](v T, err error) func(tb) T {
	return func(t tb) T {
		t.Helper()
		if err != nil {
			t.Fatalf("unexpected error: %v", err)
		}
		return v
	}
}

func wantSame[T any](t tb, what string, want, got T) {
	t.Helper()
	if isPlainlySame(want, got) {
		return
	}
	if diff := cmp.Diff(want, got, protocmp.Transform()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// isPlainlySame settles the usual comparison at a small part of the cost of a
// diff. Where it says no, the two may still be equal.
func isPlainlySame(want, got any) bool {
	switch want := want.(type) {
	case proto.Message:
		message, isMessage := got.(proto.Message)
		return isMessage && proto.Equal(want, message)
	case []*pb.Resource:
		list, isList := got.([]*pb.Resource)
		return isList && (want == nil) == (list == nil) && slices.EqualFunc(want, list, func(a, b *pb.Resource) bool { return proto.Equal(a, b) })
	}
	return reflect.DeepEqual(want, got)
}

// wantError fails unless err's text holds every part.
func wantError(t tb, what string, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("%s: no error, want one that says %q", what, parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Fatalf("%s: error %q does not say %q", what, err, part)
		}
	}
}

func bagOf(r sdk.Resources) model.Bag { return model.Of(r.Proto()...) }

// wantBag fails unless got holds what want does, in as many kinds and spans.
func wantBag(t tb, what string, want model.Bag, got sdk.Resources) {
	t.Helper()
	if held := bagOf(got); !want.Equal(held) {
		t.Fatalf("%s (-want +got):\n%s", what, cmp.Diff(want.String(), held.String()))
	}
	if got.Len() != want.Len() {
		t.Fatalf("%s: %v has %d entries for %d kinds", what, got, got.Len(), want.Len())
	}
	for r := range got.All() {
		for list := r.Spans(); len(list) > 1; list = list[1:] {
			if list[1].Begin <= list[0].End || list[1].Begin-list[0].End == 1 {
				t.Fatalf("%s: the spans of %v touch, or are out of order", what, r)
			}
		}
	}
}

func wantResources(t tb, what string, want, got sdk.Resources) {
	t.Helper()
	wantBag(t, what, bagOf(want), got)
}

// decodeMessage reads recorded JSON, which may lack required fields.
func decodeMessage(data []byte, m proto.Message) error {
	return protojson.UnmarshalOptions{AllowPartial: true}.Unmarshal(data, m)
}

// A recordedResource is one resource in a recording. JSON's null leaves it nil.
type recordedResource struct{ *pb.Resource }

func (r *recordedResource) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	r.Resource = &pb.Resource{}
	return decodeMessage(data, r.Resource)
}

// recordedResources is a list of resources in a recording.
type recordedResources []*pb.Resource

func (list *recordedResources) UnmarshalJSON(data []byte) error {
	var items []recordedResource
	err := json.Unmarshal(data, &items)
	for _, item := range items {
		*list = append(*list, item.Resource)
	}
	return err
}

func (list recordedResources) value(t tb) sdk.Resources {
	t.Helper()
	return ok(sdk.FromProto(list...))(t)
}
