package sdk_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

func fullOfferInfo() sdk.OfferInfo {
	return sdk.OfferInfo{
		ID:             "o1",
		FrameworkID:    "f1",
		AgentID:        "a1",
		Hostname:       "a1.example",
		Role:           "web",
		Attributes:     sdk.MustParseAttributes("rack:r1;generation:3"),
		Domain:         sdk.Domain{Region: "eu", Zone: "a"},
		Unavailability: sdk.Unavailability{Start: time.Unix(100, 0), End: time.Unix(200, 0)},
		ExecutorIDs:    []string{"e1", "e2"},
	}
}

func TestOfferKeepsWhatItSaysThroughAMessageAndAFit(t *testing.T) {
	message := fullOfferInfo().MustOffer(sdk.MustParse("cpus:2")).Proto()
	offer, err := sdk.OfferFromProto(message)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(message, offer.Proto(), protocmp.Transform()); diff != "" {
		t.Errorf("the message (-want +got):\n%s", diff)
	}
	message.Attributes[0].Text.Value = nil // The offer must have its own copy.
	remaining := mustFit(t, offer, "cpus:1").Remaining
	if diff := cmp.Diff(fullOfferInfo(), remaining.Info()); diff != "" {
		t.Errorf("what remains (-want +got):\n%s", diff)
	}
	wantValue(t, "what remains", remaining.Resources(), "cpus(allocated: web):1")
	if !remaining.HasExecutor("e2") || remaining.HasExecutor("e3") {
		t.Errorf("the executors are %v", remaining.ExecutorIDs())
	}
}

func TestOfferRefusesBadInput(t *testing.T) {
	_, err := sdk.NewOffer(sdk.MustParse("cpus(allocated: a):1; disk:1; mem(allocated: b):1"))
	wantErrorWith(t, err, `both "a" and "b"`)
	_, err = sdk.OfferInfo{ID: "o1", Role: "a"}.Offer(sdk.MustParse("cpus(allocated: b):1"))
	wantErrorWith(t, err, `offer "o1"`, `allocated to "b"`)
	_, err = sdk.OfferFromProto(nil)
	wantErrorWith(t, err, "nil")
	if _, err := sdk.OfferFromProto(&pb.Offer{Resources: []*pb.Resource{nil}}); !errors.Is(err, sdk.ErrInvalid) {
		t.Errorf("an invalid resource gave %v", err)
	}
}

func TestGroupOffersMergesThoseOfOneAgentAndRole(t *testing.T) {
	offer := func(id, agent, role string) sdk.Offer {
		return sdk.OfferInfo{ID: id, FrameworkID: "f1", AgentID: agent, Role: role}.MustOffer(sdk.MustParse("cpus:1"))
	}
	described := fullOfferInfo().MustOffer(sdk.MustParse("cpus:2"))
	grouped, err := sdk.GroupOffers(
		offer("o0", "a1", "web"), offer("o2", "a2", "web"), offer("o3", "a1", "db"), described,
		offer("o4", "", "web"), offer("o5", "", "web"),
	)
	if err != nil {
		t.Fatal(err)
	}
	var ids [][]string
	for _, merged := range grouped {
		ids = append(ids, merged.IDs())
	}
	if want := [][]string{{"o0", "o1"}, {"o2"}, {"o3"}, {"o4"}, {"o5"}}; !slices.EqualFunc(ids, want, slices.Equal) {
		t.Fatalf("the ids are %v, want %v", ids, want)
	}
	want := fullOfferInfo()
	want.ID = "o0"
	if diff := cmp.Diff(want, mustFit(t, grouped[0], "cpus:3").Remaining.Info()); diff != "" {
		t.Errorf("the merged offer (-want +got):\n%s", diff)
	}
}

func TestMergeOffersRefusesWhatAMasterDoes(t *testing.T) {
	first := fullOfferInfo().MustOffer(sdk.Resources{})
	for want, change := range map[string]func(*sdk.OfferInfo){
		"the agent":     func(info *sdk.OfferInfo) { info.AgentID = "a2" },
		"the framework": func(info *sdk.OfferInfo) { info.FrameworkID = "f2" },
		"the role":      func(info *sdk.OfferInfo) { info.Role = "db" },
		"given twice":   func(info *sdk.OfferInfo) { info.ID = "o1" },
	} {
		info := fullOfferInfo()
		info.ID = "o2"
		change(&info)
		_, err := sdk.MergeOffers(first, info.MustOffer(sdk.Resources{}))
		wantErrorWith(t, err, want)
	}
}
